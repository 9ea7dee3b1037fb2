/* Random square crops that are at least 99% finger. The paper trains and measures on these, so that
 * blank paper around a print does not lower its entropy. */
#ifndef PAPER_CROP_H
#define PAPER_CROP_H

#include "codec/bilevel/context/warped.h"
#include "lib/base/random.h"
#include "tools/lab/paper/set.h"

typedef struct {
    size_t x, y;           /* indexes into the set: the print that is cropped, and its reference */
    bool paired;           /* it has a reference */
    rdz_affine to_y;       /* takes a point of the whole of X to Y */
    square x_part, y_part; /* of a pair that was cropped before it was aligned */
    int32_t left, top, side;
} crop;

/* These make a crop that has no place yet. A side is a multiple of 4. */
crop crop_of_print(size_t print, int32_t side);
crop crop_of_pair(const paper_pair *pair, bool swapped, int32_t side);

/* Gives the crop a random place, or RIDGEZ_ERROR_NOT_FOUND if there is none. Of a few such places,
 * a pair's crop takes the one with the largest overlap. That choice looks only at the outlines, and
 * not at how well the pixels match, so it does not inflate the mutual information. */
ridgez_status crop_place(const paper_set *set, crop *cut, rdz_random *random);

/* Whether a pixel of X is measured. For a pair it must lie in both finger areas, and in both parts.
 */
bool crop_counts(const paper_set *set, const crop *cut, int32_t x, int32_t y);

/* The pixels, with a margin of their surroundings on all sides. */
ridgez_status crop_cut(const paper_set *set, const crop *cut, int32_t margin,
                       ridgez_bitmap *pixels);

/* Takes the whole of a pair's Y onto pixels that were cut with that margin. */
rdz_affine crop_pose(const crop *cut, int32_t margin);

/* In search.c. Gives each pixel of X, by rows, the shift up to `deform` at which the model's match
 * area differs least from Y. A shift is an offset within Y's plane. Of equally good shifts the
 * shortest wins, and then the first in raster order. */
ridgez_status search_shifts(const ridgez_bitmap *x, const rdz_warped *y, const recipe *model,
                            int32_t deform, int32_t *offsets);

#endif
