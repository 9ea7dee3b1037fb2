/* The tracker follows, row by row, the small displacement that the warp has left.
 *
 * Moving the reference by a small (dx, dy) would change it by about dx and dy times its slopes. So
 * the tracker adds the slopes to a pixel's logit, with two weights that stand for the displacement.
 * It learns them from the errors of the pixels nearby, and forgets them within some thirty rows.
 * The format fixes every number here. */
#ifndef RDZ_TRACKER_H
#define RDZ_TRACKER_H

#include "codec/bilevel/context/warped.h"

enum {
    RDZ_TRACK_WIDTH = 8,        /* columns that share one track */
    RDZ_TRACK_REACH = 2,        /* tracks on each side of a pixel's own that it uses too */
    RDZ_TRACK_SUM_SHIFT = 8,    /* from error times slope to a track's sum */
    RDZ_TRACK_LOGIT_SHIFT = 20, /* from sum times slope to a logit */
    RDZ_TRACK_FADE_BITS = 5     /* a sum loses a 32nd with each row */
};

typedef struct {
    int32_t x, y;
} rdz_slope;

/* The sums of error times slope over the track's recent pixels. They start at zero. */
typedef struct {
    int32_t x, y;
} rdz_track;

/* The tracks of a page, with those that lie just outside it on both sides. */
static inline size_t rdz_track_count(uint32_t width)
{
    return width / RDZ_TRACK_WIDTH + 1 + 2 * RDZ_TRACK_REACH;
}

/* The reference's slopes, by Sobel's operator. */
RDZ_INLINE rdz_slope rdz_slope_at(const rdz_warped *warped, uint32_t x, uint32_t y)
{
    const uint8_t *row = warped->grey + (ptrdiff_t)y * warped->stride + (ptrdiff_t)x;
    const uint8_t *up = row - warped->stride;
    const uint8_t *down = row + warped->stride;
    return (rdz_slope){.x = 2 * (row[1] - row[-1]) + up[1] - up[-1] + down[1] - down[-1],
                       .y = 2 * (down[0] - up[0]) + down[-1] - up[-1] + down[1] - up[1]};
}

RDZ_INLINE int32_t rdz_tracker_logit(const rdz_track *tracks, uint32_t x, rdz_slope slope)
{
    const rdz_track *first = tracks + x / RDZ_TRACK_WIDTH;
    int64_t total = 0;
    for (const rdz_track *track = first; track <= first + 2 * RDZ_TRACK_REACH; track++)
        total += (int64_t)track->x * slope.x + (int64_t)track->y * slope.y;
    return (int32_t)(total >> RDZ_TRACK_LOGIT_SHIFT);
}

RDZ_INLINE void rdz_tracker_update(rdz_track *tracks, uint32_t x, rdz_slope slope, int32_t error)
{
    rdz_track *own = tracks + x / RDZ_TRACK_WIDTH + RDZ_TRACK_REACH;
    own->x += error * slope.x >> RDZ_TRACK_SUM_SHIFT;
    own->y += error * slope.y >> RDZ_TRACK_SUM_SHIFT;
}

static inline void rdz_tracker_next_row(rdz_track *tracks, uint32_t width)
{
    for (size_t i = 0; i < rdz_track_count(width); i++) {
        tracks[i].x -= tracks[i].x >> RDZ_TRACK_FADE_BITS;
        tracks[i].y -= tracks[i].y >> RDZ_TRACK_FADE_BITS;
    }
}

#endif
