/* What the binarizer measures of a grey picture before it judges it: the ridges' relief and their
 * direction. ridgez(5) fixes the results. */
#ifndef RDZ_BINARIZE_SURVEY_H
#define RDZ_BINARIZE_SURVEY_H

#include "lib/binarize/field.h"

enum {
    RDZ_SURVEY_CELL = 4,        /* the side in pixels of the squares that share a direction */
    RDZ_SURVEY_DIRECTIONS = 32, /* over half a turn */
    RDZ_COHERENT = 256          /* the coherence of parallel lines; that of no direction is 0 */
};

/* Of a picture at about 500 ppi. */
typedef struct {
    rdz_field grey, smooth, relief; /* by pixel */
    rdz_field normal, coherence;    /* by cell; the normal is the direction across the ridges */
} rdz_survey;

/* A step of one pixel, in fixed point. Direction 0 is +x, and a quarter turn later comes +y. */
typedef struct {
    int x, y;
} rdz_step;

rdz_step rdz_step_towards(int direction);

/* `smooth` is the picture rid of noise, and `relief` is that less its local mean: below zero on a
 * ridge. The scale is the resolution over 500 ppi. */
ridgez_status rdz_find_relief(const rdz_field *grey, int scale, rdz_field *smooth,
                              rdz_field *relief);
ridgez_status rdz_remove_noise(const rdz_field *picture, int scale, rdz_field *smooth);

/* Surveys the picture reduced by `scale`. Free the survey even if this fails. */
ridgez_status rdz_survey_create(rdz_survey *survey, const rdz_field *grey, int scale);
void rdz_survey_free(rdz_survey *survey);

#endif
