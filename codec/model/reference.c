/* The given print as the channel model sees it. */
#include "codec/model/reference.h"

#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 8, /* the match area is this many rows, and this many columns on each side */
    SHIFT_PENALTY = 2
};

static size_t origin(const rdz_reference *reference)
{
    return ((size_t)reference->stride + 1) * RDZ_REFERENCE_MARGIN;
}

ridgez_status rdz_reference_create(rdz_reference *reference, uint32_t width, uint32_t height)
{
    size_t stride = width + 2 * RDZ_REFERENCE_MARGIN, rows = height + 2 * RDZ_REFERENCE_MARGIN;
    *reference = (rdz_reference){(int32_t)width, (int32_t)height, (ptrdiff_t)stride, NULL, NULL};
    uint8_t *planes = calloc(2 * rows, stride);
    if (!planes)
        return RIDGEZ_ERROR_MEMORY;
    reference->grey = planes + origin(reference);
    reference->columns = reference->grey + rows * stride;
    return RIDGEZ_OK;
}

void rdz_reference_index(rdz_reference *reference)
{
    ptrdiff_t stride = reference->stride, width = reference->width;
    for (ptrdiff_t y = 0; y < reference->height + SIDE; y++) {
        const uint8_t *grey = reference->grey + y * stride;
        uint8_t *columns = reference->columns + y * stride;
        for (ptrdiff_t x = 0; x < width; x++)
            columns[x] = (uint8_t)(columns[x - stride] << 1 | (grey[x] >= RDZ_MID_LEVEL));
    }
}

ridgez_status rdz_reference_warp(rdz_reference *reference, uint32_t width, uint32_t height,
                                 const rdz_warp *warp, const ridgez_bitmap *given)
{
    ridgez_status status = rdz_reference_create(reference, width, height);
    if (!status)
        status =
            rdz_warp_apply(warp, given, width, height, reference->grey, (size_t)reference->stride);
    if (!status)
        rdz_reference_index(reference);
    return status;
}

void rdz_reference_free(rdz_reference *reference)
{
    if (reference->grey)
        free(reference->grey - origin(reference));
    *reference = (rdz_reference){0};
}

static uint64_t eight_columns(const uint8_t *columns)
{
    uint64_t bits;
    memcpy(&bits, columns, sizeof bits);
    return bits;
}

/* A count of bits that is quick without a popcount instruction. */
static int32_t count_both(uint64_t a, uint64_t b)
{
    const uint64_t bytes = UINT64_MAX / 255;
    a -= a >> 1 & 0x55 * bytes;
    b -= b >> 1 & 0x55 * bytes;
    uint64_t nibbles =
        (a & 0x33 * bytes) + (a >> 2 & 0x33 * bytes) + (b & 0x33 * bytes) + (b >> 2 & 0x33 * bytes);
    return (int32_t)(((nibbles & 0x0f * bytes) + (nibbles >> 4 & 0x0f * bytes)) * bytes >> 56);
}

/* The Hamming distance over the pixels of `mask`, `reach` columns out on each side. */
static int32_t distance(const uint8_t *coded, const uint8_t *given, ptrdiff_t stride,
                        ptrdiff_t reach, uint64_t mask)
{
    uint64_t left = eight_columns(coded - SIDE - reach) ^ eight_columns(given - SIDE - reach);
    uint64_t right = eight_columns(coded + reach) ^ eight_columns(given - stride + reach);
    return count_both(left & mask, right & mask);
}

static uint8_t level(int32_t value)
{
    return (uint8_t)rdz_clamp(value, 0, RDZ_MAX_LEVEL);
}

void rdz_reference_levels(const rdz_reference *reference, const rdz_shape *shape, int32_t deform,
                          const uint8_t *columns, int32_t x, int32_t y, uint8_t *levels)
{
    const uint64_t all = UINT64_MAX, bottom_rows = UINT64_MAX / 255 * 7;
    ptrdiff_t stride = reference->stride;
    const uint8_t *given = reference->columns + y * stride + x;
    int32_t unshifted = distance(columns, given, stride, 0, all);
    int32_t best = unshifted, best_x = 0, best_y = 0;
    /* Any shift along the ridges matches by chance, so a shift has to earn its length. */
    for (int32_t dy = -deform; dy <= deform; dy++)
        for (int32_t dx = -deform; dx <= deform; dx++) {
            int32_t cost = SHIFT_PENALTY * (dx * dx + dy * dy);
            if (cost >= best)
                continue;
            cost += distance(columns, given + dy * stride + dx, stride, 0, all);
            if (cost < best) {
                best = cost;
                best_x = dx;
                best_y = dy;
            }
        }
    ptrdiff_t shift = best_y * stride + best_x;
    given += shift;
    int32_t shifted = distance(columns, given, stride, 0, all);
    int32_t beside = distance(columns, given, stride, SIDE, all);
    levels[0] = level(2 * shifted);
    levels[1] = level(2 * unshifted);
    levels[2] = level(2 * beside);
    levels[3] = level(5 * distance(columns, given, stride, 0, bottom_rows));
    levels[4] = level(RDZ_MID_LEVEL + 24 * best_x);
    levels[5] = level(RDZ_MID_LEVEL + 24 * best_y);
    levels[6] = level(2 * distance(columns, given, stride, (ptrdiff_t)2 * SIDE, all));
    levels[7] = level(count_both(eight_columns(given - SIDE), eight_columns(given - stride)));

    size_t width = rdz_shape_window_width(shape);
    const uint8_t *window = reference->grey + (y - (int32_t)shape->window_above) * stride + x +
                            shift - (int32_t)shape->window_side;
    levels += RDZ_MATCH_LEVELS;
    for (unsigned row = rdz_shape_window_height(shape); row--; levels += width, window += stride)
        memcpy(levels, window, width);
}
