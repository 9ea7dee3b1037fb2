/* An alignment as a function from X's window to Y's.
 *
 * A ridgez_alignment has three forms: a matrix alone, a stretch from X to Y, or a stretch from Y to
 * X. A mapping hides the difference from the code that only asks where a point of X lies in Y. */
#ifndef RDZ_MAPPING_H
#define RDZ_MAPPING_H

#include "lib/align/print.h"

typedef enum {
    RDZ_MAPPING_RIGID,   /* `to_y` is the map, and there is no stretch */
    RDZ_MAPPING_FORWARD, /* the stretch is the map */
    RDZ_MAPPING_INVERSE  /* the stretch runs from Y to X, and `to_y` is near its inverse */
} rdz_mapping_form;

typedef struct {
    const ridgez_print *x, *y;
    bool negated;
    rdz_mapping_form form;
    rdz_affine to_y; /* the inverse of the alignment's matrix, between the windows */
    rdz_stretch stretch;
} rdz_mapping;

/* Both prints must be usable. */
rdz_mapping rdz_mapping_of(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_alignment *alignment);

rdz_point rdz_mapping_apply(const rdz_mapping *mapping, rdz_point in_x);

#endif
