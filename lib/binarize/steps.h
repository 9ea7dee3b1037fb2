/* The steps of the binarizer, which draw.c runs in this order: scale.c, survey.c, mask.c with
 * area.c, and for Otsu's method otsu.c. Decoders repeat them, so ridgez(5) fixes every result.
 *
 * A scale is a picture's resolution divided by 500 ppi, in fixed point. A cell is a square of 4x4
 * pixels at 500 ppi. */
#ifndef RDZ_BINARIZE_STEPS_H
#define RDZ_BINARIZE_STEPS_H

#include "lib/binarize/field.h"

/* scale.c */

/* Gives 0 unless the resolution is one that a fingerprint sensor could have. */
int rdz_scale_of(const ridgez_resolution *resolution);

/* Measures the ridges' period, and changes the scale if it is plainly wrong for them. */
ridgez_status rdz_check_scale(const rdz_field *grey, int *scale);

/* survey.c */

enum {
    RDZ_SURVEY_CELL = 4,        /* the side of a cell */
    RDZ_SURVEY_DIRECTIONS = 32, /* in half a turn */
    RDZ_COHERENT = 256          /* the coherence of parallel lines; without any direction it is 0 */
};

/* What is measured of a picture, once it has been reduced to about 500 ppi. */
typedef struct {
    /* By pixel. */
    rdz_field grey;
    rdz_field smooth; /* the grey without its noise */
    rdz_field relief; /* the smooth grey less its local mean, which is negative on a ridge */

    /* By cell. */
    rdz_field normal;    /* the direction across the ridges */
    rdz_field coherence; /* how well the gradients around the cell agree on that direction */
} rdz_survey;

/* Surveys the picture, reduced by `scale`. Free the survey even if this fails. */
ridgez_status rdz_survey_create(rdz_survey *survey, const rdz_field *grey, int scale);
void rdz_survey_free(rdz_survey *survey);

/* These make the survey's fields of the same names for a picture of any scale, without
 * reducing it. */
ridgez_status rdz_remove_noise(const rdz_field *picture, int scale, rdz_field *smooth);
ridgez_status rdz_find_relief(const rdz_field *grey, int scale, rdz_field *smooth,
                              rdz_field *relief);

/* A step of one pixel, in fixed point. */
typedef struct {
    int x, y;
} rdz_step;

/* Direction 0 is +x, and a quarter turn later comes +y. */
rdz_step rdz_step_towards(int direction);

/* mask.c */

typedef enum {
    RDZ_CELL_OUTSIDE = 0,
    RDZ_CELL_RIDGED,
    RDZ_CELL_FILLED /* a gap or a blot between ridged cells */
} rdz_cell_kind;

/* Gives each cell of the survey its rdz_cell_kind. */
ridgez_status rdz_find_fingers(const rdz_survey *survey, uint8_t *cells);

/* area.c */

/* Takes cells that are 1 where ridges were seen and 0 elsewhere, and gives each
 * its rdz_cell_kind. */
ridgez_status rdz_join_cells(uint8_t *cells, int width, int height);

/* Takes cells that are 0 or 1, and clears every patch of ones that is narrower than a blot. */
void rdz_keep_wide_patches(uint8_t *cells, int width, int height);

/* otsu.c */

/* Makes a field of cells, in which each has the threshold of the nearest finger. `cells` is from
 * rdz_find_fingers. If it has no finger, the whole picture counts as one. */
ridgez_status rdz_find_thresholds(const rdz_survey *survey, const uint8_t *cells,
                                  rdz_field *thresholds);

#endif
