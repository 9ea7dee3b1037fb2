/* The deformation search, for every pixel of a crop at once.
 *
 * The codec searches a pixel at a time, since a decoder must. With all of X at hand, each shift is
 * tried on the whole crop, which is ten times quicker and allows areas that no decoder could
 * compare. For the causal area the two searches agree, which a test checks. */
#ifndef PAPER_SEARCH_H
#define PAPER_SEARCH_H

#include "codec/bilevel/context/reference.h"
#include "tools/lab/paper/recipe.h"

/* Gives each pixel of X, by rows, the offset within Y's plane of the shift up to `deform` at which
 * the model's match area differs least. Of equal shifts the shortest wins, and then the first in
 * raster order. */
ridgez_status search_shifts(const ridgez_bitmap *x, const rdz_reference *y, const recipe *model,
                            int32_t deform, int32_t *offsets);

#endif
