/* Checks a warp, and redraws Y through it: step 7 in align.c.
 *
 * warp_rows.h gives the position in Y of each pixel of X, and this file reads Y there by bilinear
 * interpolation. The results are part of the stream format, to the last bit. */
#include "lib/align/warp.h"

#include "lib/align/warp_rows.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <stdlib.h>

enum {
    MAX_BOX = (RIDGEZ_MAX_SIDE + 1) / RDZ_WARP_BOX_UNIT,
    RUN = RDZ_WARP_RUN,
    POSITION_BITS = RDZ_WARP_POSITION_BITS,
    ONE = 1 << POSITION_BITS,
    /* An interpolated value is weighted by two fractions, one for each axis. */
    BLEND_BITS = 2 * POSITION_BITS,
    BLEND_HALF = 1 << (BLEND_BITS - 1),
    /* A bi-level Y is copied into a border of paper, so many rows high and bytes wide. */
    BORDER_ROWS = 2,
    BORDER_BYTES = 2
};

static bool within(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

static bool axis_valid(const rdz_warp *warp, int axis)
{
    for (int i = 0; i < RDZ_WARP_MAX_ORDER; i++)
        for (int j = 0; j < RDZ_WARP_MAX_ORDER; j++)
            if (abs(warp->weights[axis][i][j]) > RDZ_WARP_MAX_WEIGHT)
                return false;
    int32_t least_size = warp->order[axis] > 0 ? 1 : 0; /* the cosines divide by the size */
    return within(warp->shift[axis], -RDZ_WARP_MAX_SHIFT, RDZ_WARP_MAX_SHIFT) &&
           within(warp->order[axis], 0, RDZ_WARP_MAX_ORDER) &&
           within(warp->box_start[axis], 0, MAX_BOX) &&
           within(warp->box_size[axis], least_size, MAX_BOX);
}

bool rdz_warp_valid(const rdz_warp *warp)
{
    for (size_t i = 0; i < RDZ_COUNT(warp->linear); i++)
        if (!within(warp->linear[i], -RDZ_WARP_MAX_LINEAR, RDZ_WARP_MAX_LINEAR))
            return false;
    return within(warp->step, 0, RDZ_WARP_MAX_STEP) && axis_valid(warp, 0) && axis_valid(warp, 1);
}

/* The number of X's pixels in the run that starts at the column `first`. */
static uint32_t run_length(const rdz_warp_rows *rows, uint32_t first)
{
    return (uint32_t)rdz_min(RUN, (int32_t)(rows->x_size[0] - first));
}

/* Reads a bi-level Y through a warp. A position outside Y is moved onto a border of paper, so that
 * reading needs no branch. */
typedef struct {
    rdz_warp_rows rows;
    uint8_t *bordered;
    size_t stride;
} bitmap_sampler;

/* Free the sampler even if this fails. */
static ridgez_status sampler_create(bitmap_sampler *sampler, const rdz_warp *warp,
                                    const ridgez_bitmap *y, bool negated, uint32_t width,
                                    uint32_t height)
{
    size_t bytes = rdz_bitmap_stride(y);
    sampler->stride = bytes + 2 * BORDER_BYTES;
    sampler->bordered = calloc((size_t)y->height + 2 * BORDER_ROWS, sampler->stride);
    ridgez_status status =
        rdz_warp_rows_create(&sampler->rows, warp, width, height, y->width, y->height);
    if (status || !sampler->bordered)
        return RIDGEZ_ERROR_MEMORY;
    for (uint32_t row = 0; row < y->height; row++) {
        const uint8_t *from = rdz_bitmap_row(y, row);
        uint8_t *to = sampler->bordered + (row + BORDER_ROWS) * sampler->stride + BORDER_BYTES;
        for (size_t i = 0; i < bytes; i++)
            to[i] = negated ? (uint8_t)~from[i] : from[i];
        to[bytes - 1] &= rdz_bitmap_tail_mask(y);
    }
    return RIDGEZ_OK;
}

static void sampler_free(bitmap_sampler *sampler)
{
    rdz_warp_rows_free(&sampler->rows);
    free(sampler->bordered);
}

/* Returns `weight` if a bit of `pixels` is set, and else 0, without a branch. */
static inline int32_t if_ink(int32_t pixels, int bit, int32_t weight)
{
    return -(pixels >> bit & 1) & weight;
}

/* Only the middle one of the three loops reads Y, so that the other two can be vector code. */
RDZ_VECTORIZED static void sample_run(const bitmap_sampler *sampler, uint32_t first,
                                      uint8_t *restrict greys)
{
    enum {
        ALL_OUTSIDE = -2, /* at this column or row, the next one is outside Y too */
        /* Two bytes are shifted so that the two pixels to be read are these bits. */
        LEFT_BIT = 15,
        RIGHT_BIT = 14
    };
    int32_t width = (int32_t)sampler->rows.y_size[0];
    int32_t height = (int32_t)sampler->rows.y_size[1];
    int32_t stride = (int32_t)sampler->stride;
    int32_t u[RUN], v[RUN];
    rdz_warp_run(&sampler->rows, 0, first, u);
    rdz_warp_run(&sampler->rows, 1, first, v);

    int32_t bytes[RUN], bits[RUN]; /* where the top left one of each four pixels is */
    for (int i = 0; i < RUN; i++) {
        int32_t column = rdz_clamp(u[i] >> POSITION_BITS, ALL_OUTSIDE, width) + 8 * BORDER_BYTES;
        int32_t row = rdz_clamp(v[i] >> POSITION_BITS, ALL_OUTSIDE, height) + BORDER_ROWS;
        bytes[i] = row * stride + (column >> 3);
        bits[i] = column & 7;
    }

    const uint8_t *bordered = sampler->bordered;
    uint8_t upper[RUN][2], lower[RUN][2];
#pragma GCC unroll 4
    for (int i = 0; i < RUN; i++) {
        memcpy(upper[i], bordered + bytes[i], sizeof *upper);
        memcpy(lower[i], bordered + stride + bytes[i], sizeof *lower);
    }

    for (int i = 0; i < RUN; i++) {
        int32_t above = (upper[i][0] << 8 | upper[i][1]) << bits[i];
        int32_t below = (lower[i][0] << 8 | lower[i][1]) << bits[i];
        int32_t across = u[i] & (ONE - 1);
        int32_t down = v[i] & (ONE - 1);
        int32_t left = if_ink(above, LEFT_BIT, ONE - down) + if_ink(below, LEFT_BIT, down);
        int32_t right = if_ink(above, RIGHT_BIT, ONE - down) + if_ink(below, RIGHT_BIT, down);
        int32_t ink = left * ONE + (right - left) * across;
        greys[i] = (uint8_t)((ink * RDZ_WARP_INK + BLEND_HALF) >> BLEND_BITS);
    }
}

static void sample_row(const bitmap_sampler *sampler, uint32_t row, uint8_t *greys)
{
    const rdz_warp_rows *rows = &sampler->rows;
    rdz_warp_rows_select(rows, row);
    for (uint32_t first = 0; first < rows->x_size[0]; first += RUN) {
        uint8_t run[RUN];
        sample_run(sampler, first, run);
        memcpy(greys + first, run, run_length(rows, first));
    }
}

ridgez_status rdz_warp_apply(const rdz_warp *warp, const ridgez_bitmap *y, uint32_t width,
                             uint32_t height, uint8_t *plane, size_t stride)
{
    bitmap_sampler sampler;
    ridgez_status status = sampler_create(&sampler, warp, y, warp->negated, width, height);
    for (uint32_t row = 0; !status && row < height; row++)
        sample_row(&sampler, row, plane + row * stride);
    sampler_free(&sampler);
    return status;
}

ridgez_status rdz_warp_overlap(const rdz_warp *warp, const ridgez_bitmap *x_area,
                               const ridgez_bitmap *y_area, ridgez_bitmap *overlap)
{
    *overlap = (ridgez_bitmap){0};
    uint8_t *greys = calloc(x_area->width, 1);
    if (!greys)
        return RIDGEZ_ERROR_MEMORY;
    bitmap_sampler sampler;
    ridgez_status status =
        sampler_create(&sampler, warp, y_area, false, x_area->width, x_area->height);
    if (!status)
        status = rdz_bitmap_copy(overlap, x_area);
    for (uint32_t row = 0; !status && row < overlap->height; row++) {
        sample_row(&sampler, row, greys);
        for (uint32_t x = 0; x < overlap->width; x++)
            if (greys[x] <= RDZ_WARP_INK / 2)
                rdz_bitmap_set(overlap, x, row, false);
    }
    sampler_free(&sampler);
    free(greys);
    return status;
}

/* Outside the raster, a sample is white. */
static inline uint32_t raster_sample(const ridgez_raster *raster, bool negated, int32_t x,
                                     int32_t y)
{
    if ((uint32_t)x >= raster->width || (uint32_t)y >= raster->height)
        return raster->maxval;
    uint32_t sample = raster->samples[(size_t)y * raster->width + (size_t)x];
    return negated ? raster->maxval - sample : sample;
}

/* Even for samples of 16 bits, the sum with its rounding is under 2^32. */
static inline uint16_t interpolate_raster(const ridgez_raster *raster, bool negated, int32_t u,
                                          int32_t v)
{
    int32_t x = u >> POSITION_BITS;
    int32_t y = v >> POSITION_BITS;
    uint32_t across = (uint32_t)u % ONE;
    uint32_t down = (uint32_t)v % ONE;
    uint32_t left = raster_sample(raster, negated, x, y) * (ONE - down) +
                    raster_sample(raster, negated, x, y + 1) * down;
    uint32_t right = raster_sample(raster, negated, x + 1, y) * (ONE - down) +
                     raster_sample(raster, negated, x + 1, y + 1) * down;
    return (uint16_t)((left * (ONE - across) + right * across + BLEND_HALF) >> BLEND_BITS);
}

static void sample_raster_row(const rdz_warp_rows *rows, const ridgez_raster *y, uint32_t row,
                              uint16_t *samples)
{
    rdz_warp_rows_select(rows, row);
    for (uint32_t first = 0; first < rows->x_size[0]; first += RUN) {
        int32_t u[RUN], v[RUN];
        rdz_warp_run(rows, 0, first, u);
        rdz_warp_run(rows, 1, first, v);
        uint32_t length = run_length(rows, first);
        for (uint32_t i = 0; i < length; i++)
            samples[first + i] = interpolate_raster(y, rows->warp->negated, u[i], v[i]);
    }
}

ridgez_status rdz_warp_apply_raster(const rdz_warp *warp, const ridgez_raster *y, uint32_t width,
                                    uint32_t height, uint16_t *plane, size_t stride)
{
    rdz_warp_rows rows;
    ridgez_status status = rdz_warp_rows_create(&rows, warp, width, height, y->width, y->height);
    for (uint32_t row = 0; !status && row < height; row++)
        sample_raster_row(&rows, y, row, plane + row * stride);
    rdz_warp_rows_free(&rows);
    return status;
}
