/* Copies: two pictures with the same pixels, apart from a shift by whole pixels and quarter turns.
 * One may be a negative, or have some of its pixels flipped at random.
 *
 * A fitted warp would be off by a fraction of a pixel, and would blur a reference that could have
 * been exact. So a copy gets a rigid alignment with a matrix of whole numbers. */
#ifndef RDZ_COPY_H
#define RDZ_COPY_H

#include "lib/align/print.h"

/* Runs before the search, and finds copies that fill the same frame, whatever they show. If y is
 * one, this sets the alignment's `rigid`, `negated`, pose and matrix, and returns true. */
bool rdz_find_copy(const ridgez_bitmap *x, const ridgez_bitmap *y, ridgez_alignment *alignment);

/* Runs after the search, and finds copies that are cropped or shifted. It makes an elastic
 * alignment rigid if that differs from a whole-pixel pose only by the errors of fitting. */
void rdz_snap_to_pixels(const ridgez_print *x, const ridgez_print *y, ridgez_alignment *alignment);

#endif
