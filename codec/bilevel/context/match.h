/* Compares the pixels already coded with the given print, to tell the network how far to trust it
 * and which way it is off. A decoder repeats this, so it costs no bits.
 *
 * Both prints are kept by columns, eight pixels to a byte, so that a patch of 8x8 pixels is one
 * word and two patches are compared by counting the bits that differ. */
#ifndef RDZ_MATCH_H
#define RDZ_MATCH_H

#include "codec/bilevel/context/reference.h"
#include "codec/bilevel/context/texture.h"

#include <string.h>

enum {
    RDZ_PATCH_SIDE = 8
};

/* The last 16 coded pixels of each column, the latest in bit 0 of `lower`. Both have margins. */
typedef struct {
    uint8_t *lower, *upper;
} rdz_coded_columns;

RDZ_INLINE void rdz_columns_add(const rdz_coded_columns *coded, uint32_t x, uint32_t pixels,
                                unsigned count)
{
    uint8_t *restrict lower = coded->lower + x, *restrict upper = coded->upper + x;
    for (unsigned i = 0; i < count; i++) {
        upper[i] = (uint8_t)(upper[i] << 1 | lower[i] >> 7);
        lower[i] = (uint8_t)((unsigned)lower[i] << 1 | (pixels >> (count - 1 - i) & 1));
    }
}

/* A square on each side of a step's first pixel. The left one ends in the step's row, and the right
 * one in the row above, so all their pixels are coded already. */
typedef struct {
    uint64_t left, right;
} rdz_patch;

/* `lag` is the distance back to the row above: the stride for the given print, and 0 for the coded
 * columns, which end there already. Both squares move `gap` columns away from the step. */
RDZ_INLINE rdz_patch rdz_patch_at(const uint8_t *columns, ptrdiff_t lag, ptrdiff_t gap)
{
    rdz_patch patch;
    memcpy(&patch.left, columns - gap - RDZ_PATCH_SIDE, RDZ_PATCH_SIDE);
    memcpy(&patch.right, columns + gap - lag, RDZ_PATCH_SIDE);
    return patch;
}

RDZ_INLINE int32_t rdz_patch_ink(rdz_patch patch)
{
    return rdz_count_bits(patch.left) + rdz_count_bits(patch.right);
}

RDZ_INLINE int32_t rdz_misses_within(rdz_patch a, rdz_patch b, rdz_patch mask)
{
    return rdz_patch_ink(
        (rdz_patch){(a.left ^ b.left) & mask.left, (a.right ^ b.right) & mask.right});
}

/* The pixels in which two patches differ. */
RDZ_INLINE int32_t rdz_misses(rdz_patch a, rdz_patch b)
{
    return rdz_misses_within(a, b, (rdz_patch){UINT64_MAX, UINT64_MAX});
}

typedef struct {
    int32_t x, y;
} rdz_shift;

/* The deformation search: the shift of the given print, by up to `deform` pixels along each axis,
 * that fits the coded patch best. `given` points into its columns. */
rdz_shift rdz_match_search(rdz_patch coded, const uint8_t *given, ptrdiff_t stride, int32_t deform,
                           unsigned match_radius);

/* Each measure is a sum of products of the two prints, which a small network would learn only
 * slowly. Their scales and offsets fit them into an input's range, and the format fixes them. */
RDZ_INLINE void rdz_measure_fit(const uint8_t *lower, const uint8_t *upper, const uint8_t *given,
                                ptrdiff_t stride, rdz_shift moved, uint8_t *features)
{
    const ptrdiff_t side = RDZ_PATCH_SIDE;
    const rdz_patch last_three_rows = {7 * RDZ_EACH_BYTE, 7 * RDZ_EACH_BYTE};
    rdz_patch near = rdz_patch_at(lower, 0, 0), near_given = rdz_patch_at(given, stride, 0);
    rdz_patch beside = rdz_patch_at(lower, 0, side),
              beside_given = rdz_patch_at(given, stride, side);
    const uint8_t *higher = given - side * stride;
    int32_t here = rdz_misses(near, near_given), sideways = rdz_misses(beside, beside_given);
    int32_t above = rdz_misses(rdz_patch_at(upper, 0, 0), rdz_patch_at(higher, stride, 0));
    int32_t corners = rdz_misses(rdz_patch_at(upper, 0, side), rdz_patch_at(higher, stride, side));
    /* With the given print moved by a pixel. */
    int32_t left = rdz_misses(near, rdz_patch_at(given - 1, stride, 0));
    int32_t right = rdz_misses(near, rdz_patch_at(given + 1, stride, 0));
    int32_t up = rdz_misses(near, rdz_patch_at(given - stride, stride, 0));
    int32_t down = rdz_misses(near, rdz_patch_at(given + stride, stride, 0));
    int32_t given_ink = rdz_patch_ink(near_given), thicker = rdz_patch_ink(near) - given_ink;
    const int32_t values[RDZ_MATCH_FEATURES] = {
        /* The misfit near, far and very near. */
        3 * here,
        (here + sideways + above + corners) * 3 / 4,
        6 * rdz_misses_within(near, near_given, last_three_rows),
        /* Its slope and curvature along each axis, which show a shift of less than a pixel. */
        RDZ_MID_INPUT + 2 * (right - left),
        RDZ_MID_INPUT + 2 * (down - up),
        RDZ_MID_INPUT / 2 + 2 * (left + right - 2 * here),
        RDZ_MID_INPUT / 2 + 2 * (up + down - 2 * here),
        /* How much thicker the ridges are than the given ones, and how thick those are. */
        RDZ_MID_INPUT + 2 * thicker,
        RDZ_MID_INPUT + thicker + rdz_patch_ink(beside) - rdz_patch_ink(beside_given),
        4 * given_ink,
        RDZ_MID_INPUT + 24 * moved.x,
        RDZ_MID_INPUT + 24 * moved.y,
    };
    RDZ_UNROLLED
    for (int i = 0; i < RDZ_MATCH_FEATURES; i++)
        features[i] = (uint8_t)rdz_clamp(values[i], 0, RDZ_MAX_INPUT);
}

/* Shifts the reference by up to `deform` pixels to fit at (x, y), and writes RDZ_MATCH_FEATURES
 * measures of the fit and then the window there. */
RDZ_INLINE void rdz_match_features(const rdz_reference *reference, const rdz_shape *shape,
                                   int32_t deform, const rdz_coded_columns *coded, int32_t x,
                                   int32_t y, uint8_t *features)
{
    ptrdiff_t stride = reference->stride, at = y * stride + x;
    rdz_shift moved = {0, 0};
    if (deform)
        moved = rdz_match_search(rdz_patch_at(coded->lower + x, 0, 0), reference->columns + at,
                                 stride, deform, shape->match_radius);
    at += moved.y * stride + moved.x;
    if (shape->flags & RDZ_SHAPE_BARE)
        memset(features, RDZ_MID_INPUT, RDZ_MATCH_FEATURES);
    else
        rdz_measure_fit(coded->lower + x, coded->upper + x, reference->columns + at, stride, moved,
                        features);

    size_t width = rdz_shape_window_width(shape);
    const uint8_t *window =
        reference->grey + at - (ptrdiff_t)shape->window_above * stride - shape->window_side;
    features += RDZ_MATCH_FEATURES;
    for (unsigned row = rdz_shape_window_height(shape); row--; features += width, window += stride)
        memcpy(features, window, width);
}

#endif
