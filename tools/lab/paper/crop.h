/* Random square crops that are at least 99% finger. */
#ifndef PAPER_CROP_H
#define PAPER_CROP_H

#include "lib/base/random.h"
#include "tools/lab/paper/set.h"

typedef struct {
    size_t x, y; /* prints of the set */
    bool paired;
    rdz_affine to_y;       /* from the whole of X */
    square x_part, y_part; /* of a pair that was cropped before it was aligned */
    int32_t left, top, side;
} crop;

/* These have no place yet. A side is a multiple of 4. */
crop crop_of_print(size_t print, int32_t side);
crop crop_of_pair(const paper_pair *pair, bool swapped, int32_t side);

/* Gives it a random place, or RIDGEZ_ERROR_NOT_FOUND if there is none. A pair's crop takes the
 * largest overlap of a few such places: a choice by outline, not by how the pixels match. */
ridgez_status crop_place(const paper_set *set, crop *cut, rdz_random *random);

/* Whether a pixel of X counts. All do, or for a pair those in both finger areas and parts. */
bool crop_counts(const paper_set *set, const crop *cut, int32_t x, int32_t y);

/* The pixels, with a margin of their surroundings on all sides. */
ridgez_status crop_cut(const paper_set *set, const crop *cut, int32_t margin,
                       ridgez_bitmap *pixels);

/* Takes the whole of a pair's Y onto pixels that were cut with that margin. */
rdz_affine crop_pose(const crop *cut, int32_t margin);

#endif
