/* The features of a channel model: how well the page matches the reference, and a window on it.
 *
 * The warp is never exact, and the two prints do not agree equally well everywhere. So the pixels
 * already coded are compared with the warped reference, which tells the network how far to trust
 * the reference and which way it is off. A decoder repeats the comparison, so it costs no bits.
 *
 * Both prints are kept by columns, eight pixels to a byte. A square of 8x8 pixels is then one word,
 * and two squares are compared by counting the bits that differ. */
#ifndef RDZ_MATCH_H
#define RDZ_MATCH_H

#include "codec/bilevel/context/texture.h"
#include "codec/bilevel/context/warped.h"

#include <string.h>

enum {
    RDZ_PATCH_SIDE = 8
};

/* The match features, in order. A miss is a pixel in which the two prints differ. */
enum {
    RDZ_MATCH_MISSES_NEAR,
    RDZ_MATCH_MISSES_FAR,
    RDZ_MATCH_MISSES_LAST_ROWS,
    /* How the misses change as the reference moves. This shows a shift of less than a pixel. */
    RDZ_MATCH_SLOPE_X,
    RDZ_MATCH_SLOPE_Y,
    RDZ_MATCH_CURVATURE_X,
    RDZ_MATCH_CURVATURE_Y,
    /* How much thicker the page's ridges are than the reference's, and how thick those are. */
    RDZ_MATCH_EXTRA_INK_NEAR,
    RDZ_MATCH_EXTRA_INK_FAR,
    RDZ_MATCH_REFERENCE_INK,
    /* What the deformation search found. */
    RDZ_MATCH_SHIFT_X,
    RDZ_MATCH_SHIFT_Y
};

/* The last 16 coded pixels of each column of the page, the latest in bit 0 of `lower`. Both arrays
 * have the margins of the warped reference. */
typedef struct {
    uint8_t *lower, *upper;
} rdz_coded_columns;

/* Adds `count` pixels of the current row, from column x on. The last is in bit 0 of `pixels`. */
RDZ_INLINE void rdz_columns_add(const rdz_coded_columns *coded, uint32_t x, uint32_t pixels,
                                unsigned count)
{
    uint8_t *restrict lower = coded->lower + x;
    uint8_t *restrict upper = coded->upper + x;
    for (unsigned i = 0; i < count; i++) {
        uint32_t pixel = pixels >> (count - 1 - i) & 1;
        upper[i] = (uint8_t)(upper[i] << 1 | lower[i] >> 7);
        lower[i] = (uint8_t)((unsigned)lower[i] << 1 | pixel);
    }
}

/* A square on each side of a step's first pixel. The left one ends in the step's row, and the right
 * one in the row above, so all their pixels are coded already. */
typedef struct {
    uint64_t left, right;
} rdz_patch;

#define RDZ_WHOLE_PATCH ((rdz_patch){UINT64_MAX, UINT64_MAX})

/* The patch around the column at `columns`, with both squares moved `gap` columns outwards.
 * `row_back` leads to the bytes that end a row higher. It is the stride in the reference, and 0 in
 * the coded columns, where those right of the step still end in the row above. */
RDZ_INLINE rdz_patch rdz_patch_at(const uint8_t *columns, ptrdiff_t row_back, ptrdiff_t gap)
{
    rdz_patch patch;
    memcpy(&patch.left, columns - gap - RDZ_PATCH_SIDE, RDZ_PATCH_SIDE);
    memcpy(&patch.right, columns + gap - row_back, RDZ_PATCH_SIDE);
    return patch;
}

RDZ_INLINE int32_t rdz_patch_ink(rdz_patch patch)
{
    return rdz_count_bits(patch.left) + rdz_count_bits(patch.right);
}

RDZ_INLINE int32_t rdz_misses_within(rdz_patch a, rdz_patch b, rdz_patch mask)
{
    const rdz_patch differences = {(a.left ^ b.left) & mask.left, (a.right ^ b.right) & mask.right};
    return rdz_patch_ink(differences);
}

RDZ_INLINE int32_t rdz_misses(rdz_patch a, rdz_patch b)
{
    return rdz_misses_within(a, b, RDZ_WHOLE_PATCH);
}

typedef struct {
    int32_t x, y;
} rdz_shift;

/* The deformation search. It finds the shift of the reference, by up to `deform` pixels along each
 * axis, that fits the coded patch best. `reference` points into the warped reference's columns. */
rdz_shift rdz_match_search(rdz_patch coded, const uint8_t *reference, ptrdiff_t stride,
                           int32_t deform, unsigned match_radius);

/* Writes the match features. A small network would learn such measures only slowly by itself. Their
 * scales and offsets fit them into an input's range, and the format fixes them. The three pointers
 * are to the step's column, and `reference` has moved by `shift` already. */
RDZ_INLINE void rdz_measure_match(const uint8_t *lower, const uint8_t *upper,
                                  const uint8_t *reference, ptrdiff_t stride, rdz_shift shift,
                                  uint8_t *features)
{
    const ptrdiff_t side = RDZ_PATCH_SIDE;
    const rdz_patch last_three_rows = {7 * RDZ_EACH_BYTE, 7 * RDZ_EACH_BYTE};
    rdz_patch near = rdz_patch_at(lower, 0, 0);
    rdz_patch near_reference = rdz_patch_at(reference, stride, 0);
    rdz_patch beside = rdz_patch_at(lower, 0, side);
    rdz_patch beside_reference = rdz_patch_at(reference, stride, side);
    const uint8_t *higher = reference - side * stride;

    /* The misses in the nearest patch, and in three further ones. */
    int32_t here = rdz_misses(near, near_reference);
    int32_t sideways = rdz_misses(beside, beside_reference);
    int32_t above = rdz_misses(rdz_patch_at(upper, 0, 0), rdz_patch_at(higher, stride, 0));
    int32_t corners = rdz_misses(rdz_patch_at(upper, 0, side), rdz_patch_at(higher, stride, side));
    /* The misses in the nearest patch, with the reference moved by a pixel. */
    int32_t left = rdz_misses(near, rdz_patch_at(reference - 1, stride, 0));
    int32_t right = rdz_misses(near, rdz_patch_at(reference + 1, stride, 0));
    int32_t up = rdz_misses(near, rdz_patch_at(reference - stride, stride, 0));
    int32_t down = rdz_misses(near, rdz_patch_at(reference + stride, stride, 0));

    int32_t reference_ink = rdz_patch_ink(near_reference);
    int32_t extra_ink = rdz_patch_ink(near) - reference_ink;
    int32_t extra_ink_beside = rdz_patch_ink(beside) - rdz_patch_ink(beside_reference);

    const int32_t values[RDZ_MATCH_FEATURES] = {
        [RDZ_MATCH_MISSES_NEAR] = 3 * here,
        [RDZ_MATCH_MISSES_FAR] = (here + sideways + above + corners) * 3 / 4,
        [RDZ_MATCH_MISSES_LAST_ROWS] = 6 * rdz_misses_within(near, near_reference, last_three_rows),
        [RDZ_MATCH_SLOPE_X] = RDZ_MID_INPUT + 2 * (right - left),
        [RDZ_MATCH_SLOPE_Y] = RDZ_MID_INPUT + 2 * (down - up),
        [RDZ_MATCH_CURVATURE_X] = RDZ_MID_INPUT / 2 + 2 * (left + right - 2 * here),
        [RDZ_MATCH_CURVATURE_Y] = RDZ_MID_INPUT / 2 + 2 * (up + down - 2 * here),
        [RDZ_MATCH_EXTRA_INK_NEAR] = RDZ_MID_INPUT + 2 * extra_ink,
        [RDZ_MATCH_EXTRA_INK_FAR] = RDZ_MID_INPUT + extra_ink + extra_ink_beside,
        [RDZ_MATCH_REFERENCE_INK] = 4 * reference_ink,
        [RDZ_MATCH_SHIFT_X] = RDZ_MID_INPUT + 24 * shift.x,
        [RDZ_MATCH_SHIFT_Y] = RDZ_MID_INPUT + 24 * shift.y,
    };
    RDZ_UNROLLED
    for (int i = 0; i < RDZ_MATCH_FEATURES; i++)
        features[i] = (uint8_t)rdz_clamp(values[i], 0, RDZ_MAX_INPUT);
}

/* Shifts the reference by up to `deform` pixels to fit at (x, y). Then it writes the match features
 * there, followed by the window's pixels in raster order. */
RDZ_INLINE void rdz_match_features(const rdz_warped *warped, const rdz_shape *shape, int32_t deform,
                                   const rdz_coded_columns *coded, int32_t x, int32_t y,
                                   uint8_t *features)
{
    const ptrdiff_t stride = warped->stride;
    ptrdiff_t at = y * stride + x;
    rdz_shift shift = {0, 0};
    if (deform)
        shift = rdz_match_search(rdz_patch_at(coded->lower + x, 0, 0), warped->columns + at, stride,
                                 deform, shape->match_radius);
    at += shift.y * stride + shift.x;

    if (shape->flags & RDZ_SHAPE_BARE)
        memset(features, RDZ_MID_INPUT, RDZ_MATCH_FEATURES);
    else
        rdz_measure_match(coded->lower + x, coded->upper + x, warped->columns + at, stride, shift,
                          features);
    features += RDZ_MATCH_FEATURES;

    const size_t width = rdz_shape_window_width(shape);
    const uint8_t *window =
        warped->grey + at - (ptrdiff_t)shape->window_above * stride - shape->window_side;
    for (unsigned rows_left = rdz_shape_window_height(shape); rows_left > 0; rows_left--) {
        memcpy(features, window, width);
        features += width;
        window += stride;
    }
}

#endif
