/* Synthetic prints for the tests of alignment. These abort the test on failure. */
#ifndef TEST_FINGERS_H
#define TEST_FINGERS_H

#include "lib/align/align.h"
#include "lib/align/pose.h"

/* Draws one impression of a synthetic finger, in 288 by 384 pixels. */
ridgez_bitmap impression_of(uint32_t finger, uint32_t impression);

ridgez_print *print_of(const ridgez_bitmap *bitmap);
void paste(ridgez_bitmap *page, const ridgez_bitmap *picture, uint32_t left, uint32_t top);

/* Also makes the warp, unless `warp` is NULL. */
ridgez_alignment align_bitmaps(const ridgez_bitmap *x, const ridgez_bitmap *y, rdz_warp *warp);

#endif
