/* Finding near copies: images that share a large part of their pixels, as an altered, annotated or
 * cropped print does with its original. This needs no ridges, so it works at any size.
 *
 * Every small window of a page is hashed. The hash puts the window into one of a few slots, and
 * each slot keeps the window with the greatest hash, as a *landmark*. That is MinHash: two pages
 * have the same landmark in a slot as often as a window of either is a window of both. A landmark
 * also has a position, so those that two pages share tell how far one is shifted on the other.
 *
 * A grey pixel counts only by whether it is lighter than the one to its left. So a copy is still
 * found if its brightness has changed without clipping. One that is turned or scaled is not. */
#ifndef RDZ_LANDMARKS_H
#define RDZ_LANDMARKS_H

#include <ridgez_types.h>

#include <stdbool.h>

enum {
    RDZ_LANDMARKS = 32,
    RDZ_WHOLE_SHARE = 1 << 16
};

typedef struct {
    uint32_t hash; /* 0 if the slot is empty */
    uint16_t column, row;
} rdz_landmark;

typedef struct {
    rdz_landmark at[RDZ_LANDMARKS];
} rdz_landmarks;

/* What is added to a position in Y to give the same place in X. */
typedef struct {
    int columns, rows;
} rdz_shift;

/* The page is bi-level or grey. This takes one pass over its pixels. */
ridgez_status rdz_find_landmarks(const ridgez_image *page, rdz_landmarks *landmarks);

/* Finds the shift at which the most landmarks are the same, and returns how many. By chance there
 * are hardly ever more than two. If there are none, the shift is left as it is. */
unsigned rdz_match_landmarks(const rdz_landmarks *x, const rdz_landmarks *y, rdz_shift *shift);

/* The share of X's detail that Y repeats at this shift, from 0 to RDZ_WHOLE_SHARE. Flat areas do
 * not count. */
uint32_t rdz_repeated_share(const ridgez_image *x, const ridgez_image *y, rdz_shift shift);

#endif
