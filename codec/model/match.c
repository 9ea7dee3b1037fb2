/* Compares the pixels already coded with the given print. */
#include "codec/model/match.h"

#include "codec/ridgez.h"
#include "lib/base/integer.h"

#include <string.h>

enum {
    SIDE = 8,
    /* Shifts along the ridges match by chance, so one has to earn its place and its length. */
    SHIFT_TOLL = 8,
    SHIFT_PENALTY = 2
};

/* Eight columns of eight pixels on each side of a step. The left ones end in the step's row, and
 * the right ones in the row above, so all are coded already. */
typedef struct {
    uint64_t left, right;
} patch;

/* `lag` is the distance back to the row above, where `columns` does not hold that row already.
 * Both halves move `gap` columns away from the step. */
static patch patch_at(const uint8_t *columns, ptrdiff_t lag, ptrdiff_t gap)
{
    patch result;
    memcpy(&result.left, columns - gap - SIDE, SIDE);
    memcpy(&result.right, columns + gap - lag, SIDE);
    return result;
}

/* The paper's causal context. */
static patch context_mask(unsigned radius)
{
    uint8_t columns[2 * SIDE] = {0};
    memset(columns + SIDE - radius, (1 << (radius + 1)) - 1, radius);
    memset(columns + SIDE, (1 << radius) - 1, radius + 1);
    return patch_at(columns + SIDE, 0, 0);
}

/* The set bits of both. */
static int32_t count(uint64_t a, uint64_t b)
{
    return rdz_sum_bytes(rdz_count_by_byte(a) + rdz_count_by_byte(b));
}

static int32_t ink(patch a)
{
    return count(a.left, a.right);
}

static int32_t distance(patch a, patch b)
{
    return count(a.left ^ b.left, a.right ^ b.right);
}

static int32_t distance_within(patch a, patch b, patch mask)
{
    return count((a.left ^ b.left) & mask.left, (a.right ^ b.right) & mask.right);
}

typedef struct {
    int32_t x, y;
} shift;

/* Of equally good shifts, the shortest wins, and then the first in raster order. */
static shift search(patch coded, const uint8_t *given, ptrdiff_t stride, int32_t deform,
                    unsigned match_radius)
{
    const int32_t per_pixel = 2 * RIDGEZ_MAX_DEFORM * RIDGEZ_MAX_DEFORM + 1;
    patch mask = match_radius ? context_mask(match_radius) : (patch){UINT64_MAX, UINT64_MAX};
    int32_t toll = match_radius ? 0 : SHIFT_TOLL * per_pixel;
    int32_t penalty = match_radius ? 1 : SHIFT_PENALTY * per_pixel;
    int32_t least = per_pixel * distance_within(coded, patch_at(given, stride, 0), mask);
    shift best = {0, 0};
    for (int32_t y = -deform; y <= deform && least > toll; y++)
        for (int32_t x = -deform; x <= deform; x++) {
            int32_t cost = toll + penalty * (x * x + y * y);
            if (cost >= least)
                continue;
            cost += per_pixel *
                    distance_within(coded, patch_at(given + y * stride + x, stride, 0), mask);
            if (cost < least) {
                least = cost;
                best = (shift){x, y};
            }
        }
    return best;
}

/* Each is a sum of products of the two prints, which a small network would learn only slowly. */
static void measure_fit(const uint8_t *lower, const uint8_t *upper, const uint8_t *given,
                        ptrdiff_t stride, shift moved, uint8_t *features)
{
    const patch last_rows = {7 * RDZ_EACH_BYTE, 7 * RDZ_EACH_BYTE};
    patch near = patch_at(lower, 0, 0), near_given = patch_at(given, stride, 0);
    patch beside = patch_at(lower, 0, SIDE), beside_given = patch_at(given, stride, SIDE);
    const uint8_t *higher = given - SIDE * stride;
    int32_t here = distance(near, near_given), sideways = distance(beside, beside_given);
    int32_t above = distance(patch_at(upper, 0, 0), patch_at(higher, stride, 0));
    int32_t corners = distance(patch_at(upper, 0, SIDE), patch_at(higher, stride, SIDE));
    int32_t left = distance(near, patch_at(given - 1, stride, 0));
    int32_t right = distance(near, patch_at(given + 1, stride, 0));
    int32_t up = distance(near, patch_at(given - stride, stride, 0));
    int32_t down = distance(near, patch_at(given + stride, stride, 0));
    int32_t given_ink = ink(near_given), thicker = ink(near) - given_ink;
    const int32_t values[RDZ_MATCH_FEATURES] = {
        3 * here,
        (here + sideways + above + corners) * 3 / 4,
        6 * distance_within(near, near_given, last_rows),
        RDZ_MID_INPUT + 2 * (right - left),
        RDZ_MID_INPUT + 2 * (down - up),
        RDZ_MID_INPUT / 2 + 2 * (left + right - 2 * here),
        RDZ_MID_INPUT / 2 + 2 * (up + down - 2 * here),
        RDZ_MID_INPUT + 2 * thicker,
        RDZ_MID_INPUT + thicker + ink(beside) - ink(beside_given),
        4 * given_ink,
        RDZ_MID_INPUT + 24 * moved.x,
        RDZ_MID_INPUT + 24 * moved.y,
    };
    for (int i = 0; i < RDZ_MATCH_FEATURES; i++)
        features[i] = (uint8_t)rdz_clamp(values[i], 0, RDZ_MAX_INPUT);
}

void rdz_match_features(const rdz_reference *reference, const rdz_shape *shape, int32_t deform,
                        const rdz_coded_columns *coded, int32_t x, int32_t y, uint8_t *features)
{
    ptrdiff_t stride = reference->stride, at = y * stride + x;
    shift moved = search(patch_at(coded->lower + x, 0, 0), reference->columns + at, stride, deform,
                         shape->match_radius);
    at += moved.y * stride + moved.x;
    if (shape->flags & RDZ_SHAPE_BARE)
        memset(features, RDZ_MID_INPUT, RDZ_MATCH_FEATURES);
    else
        measure_fit(coded->lower + x, coded->upper + x, reference->columns + at, stride, moved,
                    features);

    size_t width = rdz_shape_window_width(shape);
    const uint8_t *window =
        reference->grey + at - (ptrdiff_t)shape->window_above * stride - shape->window_side;
    features += RDZ_MATCH_FEATURES;
    for (unsigned row = rdz_shape_window_height(shape); row--; features += width, window += stride)
        memcpy(features, window, width);
}
