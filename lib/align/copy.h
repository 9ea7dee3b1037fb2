/* Copies: pictures that are one another's pixels, moved by whole pixels and quarter turns. One may
 * be a negative, or have a share of its pixels flipped at random.
 *
 * Any resampling would blur such a pair, so it gets a rigid alignment with an exact matrix. */
#ifndef RDZ_COPY_H
#define RDZ_COPY_H

#include "lib/align/print.h"

/* Tries the turns that lay y's whole frame on x's, whatever the two show. If one makes a copy, it
 * sets `rigid`, `negated`, the pose and the matrix, and says so. */
bool rdz_find_copy(const ridgez_bitmap *x, const ridgez_bitmap *y, ridgez_alignment *alignment);

/* Makes an elastic alignment rigid, if it is a whole-pixel pose but for the errors of fitting. */
void rdz_snap_to_pixels(const ridgez_print *x, const ridgez_print *y, ridgez_alignment *alignment);

#endif
