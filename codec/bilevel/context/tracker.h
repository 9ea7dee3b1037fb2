/* The tracker: it follows, row by row, the small displacement that the warp has left.
 *
 * Moving the given print by (dx, dy) would change it by about dx and dy times its slopes. So the
 * tracker adds the slopes to a pixel's logit, with two weights that stand for the displacement. It
 * learns them from the errors of the pixels nearby, and forgets them within some thirty rows. A
 * decoder does the same, so they cost no bits. The format fixes every number here. */
#ifndef RDZ_TRACKER_H
#define RDZ_TRACKER_H

#include "codec/bilevel/context/reference.h"

enum {
    RDZ_TRACK_WIDTH = 8, /* columns that share their sums */
    RDZ_TRACK_REACH = 2, /* tracks on each side whose sums count too */
    RDZ_TRACK_SUM_SHIFT = 8,
    RDZ_TRACK_LOGIT_SHIFT = 20,
    RDZ_TRACK_FADE_BITS = 5 /* a sum loses a 32nd with each row */
};

typedef struct {
    int32_t x, y;
} rdz_slope;

/* There is a sum of error times slope for each track, and for those just outside the page. */
static inline size_t rdz_track_count(uint32_t width)
{
    return width / RDZ_TRACK_WIDTH + 1 + 2 * RDZ_TRACK_REACH;
}

/* By Sobel's operator. */
RDZ_INLINE rdz_slope rdz_slope_at(const rdz_reference *reference, uint32_t x, uint32_t y)
{
    const uint8_t *row = reference->grey + (ptrdiff_t)y * reference->stride + (ptrdiff_t)x;
    const uint8_t *up = row - reference->stride, *down = row + reference->stride;
    return (rdz_slope){2 * (row[1] - row[-1]) + up[1] - up[-1] + down[1] - down[-1],
                       2 * (down[0] - up[0]) + down[-1] - up[-1] + down[1] - up[1]};
}

RDZ_INLINE int32_t rdz_tracker_logit(const rdz_slope *sums, uint32_t x, rdz_slope slope)
{
    const rdz_slope *first = sums + x / RDZ_TRACK_WIDTH;
    int64_t total = 0;
    for (const rdz_slope *sum = first; sum <= first + 2 * RDZ_TRACK_REACH; sum++)
        total += (int64_t)sum->x * slope.x + (int64_t)sum->y * slope.y;
    return (int32_t)(total >> RDZ_TRACK_LOGIT_SHIFT);
}

RDZ_INLINE void rdz_tracker_update(rdz_slope *sums, uint32_t x, rdz_slope slope, int32_t error)
{
    rdz_slope *sum = sums + x / RDZ_TRACK_WIDTH + RDZ_TRACK_REACH;
    sum->x += error * slope.x >> RDZ_TRACK_SUM_SHIFT;
    sum->y += error * slope.y >> RDZ_TRACK_SUM_SHIFT;
}

static inline void rdz_tracker_next_row(rdz_slope *sums, uint32_t width)
{
    for (size_t track = 0; track < rdz_track_count(width); track++) {
        sums[track].x -= sums[track].x >> RDZ_TRACK_FADE_BITS;
        sums[track].y -= sums[track].y >> RDZ_TRACK_FADE_BITS;
    }
}

#endif
