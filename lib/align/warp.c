/* Applying a warp, in integers: this is part of the stream format. */
#include "lib/align/warp.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <stdlib.h>

enum {
    MAX_BOX = (RIDGEZ_MAX_SIDE + 1) / RDZ_WARP_BOX_UNIT,
    COSINE_BITS = 14,
    PLACE_BITS = 8, /* fraction bits of a place in Y */
    KNOT_BITS = 2,  /* places are exact at every fourth column, and linear between */
    KNOT = 1 << KNOT_BITS,
    RUN = 64, /* pixels of a row that are warped together; the format does not fix it */
    RUN_KNOTS = RUN / KNOT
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
    return within(warp->shift[axis], -RDZ_WARP_MAX_SHIFT, RDZ_WARP_MAX_SHIFT) &&
           within(warp->order[axis], 0, RDZ_WARP_MAX_ORDER) &&
           within(warp->box_start[axis], 0, MAX_BOX) &&
           within(warp->box_size[axis], warp->order[axis] > 0, MAX_BOX);
}

bool rdz_warp_valid(const rdz_warp *warp)
{
    for (size_t i = 0; i < RDZ_COUNT(warp->linear); i++)
        if (!within(warp->linear[i], -RDZ_WARP_MAX_LINEAR, RDZ_WARP_MAX_LINEAR))
            return false;
    return within(warp->step, 0, RDZ_WARP_MAX_STEP) && axis_valid(warp, 0) && axis_valid(warp, 1);
}

static int64_t round_shift(int64_t value, int bits)
{
    return (value + (INT64_C(1) << (bits - 1))) >> bits;
}

/* cos(pi * numerator / denominator), by a polynomial in the square of the quarter turns. */
static int32_t cosine(int64_t numerator, int64_t denominator)
{
    int64_t quarters = (numerator << 17) / denominator % (4 << 16);
    quarters = quarters > 2 << 16 ? (4 << 16) - quarters : quarters;
    bool negative = quarters > 1 << 16;
    quarters = negative ? (2 << 16) - quarters : quarters;
    int64_t square = quarters * quarters >> 16;
    int64_t drop = square * (80841 - (square * (16557 - (square * 1252 >> 16)) >> 16)) >> 16;
    int32_t value = (int32_t)round_shift(65536 - drop, 16 - COSINE_BITS);
    return negative ? -value : value;
}

typedef struct {
    int32_t at[RDZ_WARP_MAX_ORDER];
} cosines;

static cosines cosines_at(const rdz_warp *warp, int axis, int32_t pixel)
{
    cosines result = {0};
    int32_t size = warp->box_size[axis] * RDZ_WARP_BOX_UNIT;
    int64_t inside = rdz_clamp(pixel - warp->box_start[axis] * RDZ_WARP_BOX_UNIT, 0, size - 1);
    for (int i = 0; i < warp->order[axis]; i++)
        result.at[i] = cosine(i * (2 * inside + 1), 2 * (int64_t)size);
    return result;
}

/* Finds the places in Y of one row of X after another. Rows are rounded up to whole runs. */
typedef struct {
    const rdz_warp *warp;
    uint32_t x_size[2], y_size[2];
    size_t knots;
    int64_t *field;     /* at each knot of a row */
    int32_t *places[2]; /* of each knot of the row, by axis */
    int32_t *columns;   /* for each x frequency, its cosine at each knot */
} warper;

static void warper_free(warper *from)
{
    free(from->field);
    free(from->places[0]);
    free(from->places[1]);
    free(from->columns);
}

/* Free it even if this fails. */
static ridgez_status warper_create(warper *from, const rdz_warp *warp, uint32_t y_width,
                                   uint32_t y_height, uint32_t width, uint32_t height)
{
    size_t knots = rdz_round_up(width, RUN) / KNOT + 1;
    *from = (warper){
        .warp = warp, .x_size = {width, height}, .y_size = {y_width, y_height}, .knots = knots};
    from->field = calloc(knots, sizeof *from->field);
    for (int axis = 0; axis < 2; axis++)
        from->places[axis] = calloc(knots, sizeof *from->places[axis]);
    from->columns = calloc(knots * RDZ_WARP_MAX_ORDER, sizeof *from->columns);
    if (!from->field || !from->places[0] || !from->places[1] || !from->columns)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t knot = 0; knot < knots; knot++) {
        cosines across = cosines_at(warp, 0, (int32_t)knot * KNOT);
        for (size_t i = 0; i < RDZ_WARP_MAX_ORDER; i++)
            from->columns[i * knots + knot] = across.at[i];
    }
    return RIDGEZ_OK;
}

/* A place is under 2^29 for the pose plus 2^28 for the field. */
static inline void place_axis(const warper *from, size_t axis, uint32_t row, const cosines *down)
{
    const rdz_warp *warp = from->warp;
    size_t knots = from->knots;
    int64_t *restrict field = from->field;
    memset(field, 0, knots * sizeof *field);
    for (int j = 0; j < warp->order[0]; j++) {
        int32_t weight = 0; /* of this x frequency in this row; under 2^30 */
        for (int i = 0; i < warp->order[1]; i++)
            weight += warp->weights[axis][i][j] * down->at[i];
        const int32_t *across = from->columns + (size_t)j * knots;
        for (size_t knot = 0; weight && knot < knots; knot++)
            field[knot] += (int64_t)weight * across[knot];
    }
    const int32_t *linear = warp->linear + 2 * axis;
    int64_t pose = linear[1] * ((int64_t)row - from->x_size[1] / 2) -
                   (int64_t)linear[0] * (from->x_size[0] / 2) +
                   (int64_t)(from->y_size[axis] / 2) * (1 << RDZ_WARP_LINEAR_BITS) +
                   (int64_t)warp->shift[axis] * (1 << (RDZ_WARP_LINEAR_BITS - RDZ_WARP_SHIFT_BITS));
    int64_t slope = (int64_t)linear[0] * KNOT, step = warp->step;
    int32_t *restrict places = from->places[axis];
    for (size_t knot = 0; knot < knots; knot++, pose += slope)
        places[knot] = (int32_t)(round_shift(pose, RDZ_WARP_LINEAR_BITS - PLACE_BITS) +
                                 round_shift(field[knot] * step, 2 * COSINE_BITS));
}

RDZ_VECTORIZED static void place_row(const warper *from, uint32_t row)
{
    cosines down = cosines_at(from->warp, 1, (int32_t)row);
    place_axis(from, 0, row, &down);
    place_axis(from, 1, row, &down);
}

/* The places on one axis of the run that starts at column x. */
static inline void place_run(const warper *from, int axis, uint32_t x, int32_t *restrict places)
{
    const int32_t *knots = from->places[axis] + x / KNOT;
    for (int knot = 0; knot < RUN_KNOTS; knot++) {
#pragma GCC unroll 4
        for (int i = 0; i < KNOT; i++)
            places[knot * KNOT + i] =
                knots[knot] + ((knots[knot + 1] - knots[knot]) * i >> KNOT_BITS);
    }
}

/* A place beyond Y is moved onto this border of paper, so that sampling needs no branch. */
enum {
    BORDER_ROWS = 2,
    BORDER_BYTES = 2
};

static ridgez_status add_border(const ridgez_bitmap *y, bool negated, uint8_t **bordered)
{
    size_t bytes = rdz_bitmap_stride(y), stride = bytes + 2 * BORDER_BYTES;
    *bordered = calloc((size_t)y->height + 2 * BORDER_ROWS, stride);
    for (uint32_t row = 0; *bordered && row < y->height; row++) {
        const uint8_t *from = rdz_bitmap_row(y, row);
        uint8_t *to = *bordered + (row + BORDER_ROWS) * stride + BORDER_BYTES;
        for (size_t i = 0; i < bytes; i++)
            to[i] = negated ? (uint8_t)~from[i] : from[i];
        to[bytes - 1] &= rdz_bitmap_tail_mask(y);
    }
    return *bordered ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

/* The loop that reads Y is kept apart, so that the two others become vector code. */
RDZ_VECTORIZED static void sample_run(const warper *from, const uint8_t *bordered, uint32_t x,
                                      uint8_t *restrict greys)
{
    enum {
        ONE = 1 << PLACE_BITS
    };
    int32_t width = (int32_t)from->y_size[0], height = (int32_t)from->y_size[1];
    int32_t stride = (width + 7) / 8 + 2 * BORDER_BYTES, u[RUN], v[RUN], bytes[RUN], bits[RUN];
    place_run(from, 0, x, u);
    place_run(from, 1, x, v);
    for (int i = 0; i < RUN; i++) {
        int32_t column = rdz_clamp(u[i] >> PLACE_BITS, -2, width) + 8 * BORDER_BYTES;
        int32_t row = rdz_clamp(v[i] >> PLACE_BITS, -2, height) + BORDER_ROWS;
        bytes[i] = row * stride + (column >> 3);
        bits[i] = column & 7;
    }
    uint8_t upper[RUN][2], lower[RUN][2]; /* the bytes that hold the four pixels */
#pragma GCC unroll 4
    for (int i = 0; i < RUN; i++) {
        memcpy(upper[i], bordered + bytes[i], sizeof *upper);
        memcpy(lower[i], bordered + stride + bytes[i], sizeof *lower);
    }
    for (int i = 0; i < RUN; i++) {
        int32_t above = (upper[i][0] << 8 | upper[i][1]) << bits[i];
        int32_t below = (lower[i][0] << 8 | lower[i][1]) << bits[i];
        int32_t across = u[i] & (ONE - 1), down = v[i] & (ONE - 1);
        int32_t left = (-(above >> 15 & 1) & (ONE - down)) + (-(below >> 15 & 1) & down);
        int32_t right = (-(above >> 14 & 1) & (ONE - down)) + (-(below >> 14 & 1) & down);
        int32_t ink = left * ONE + (right - left) * across;
        greys[i] = (uint8_t)((ink * RDZ_WARP_INK + ONE * ONE / 2) >> 2 * PLACE_BITS);
    }
}

static void warp_row(const warper *from, const uint8_t *bordered, uint32_t row, uint8_t *greys)
{
    place_row(from, row);
    for (uint32_t x = 0; x < from->x_size[0]; x += RUN) {
        uint8_t run[RUN];
        sample_run(from, bordered, x, run);
        memcpy(greys + x, run, (size_t)rdz_min(RUN, (int32_t)(from->x_size[0] - x)));
    }
}

ridgez_status rdz_warp_apply(const rdz_warp *warp, const ridgez_bitmap *y, uint32_t width,
                             uint32_t height, uint8_t *plane, size_t stride)
{
    warper from;
    uint8_t *bordered = NULL;
    ridgez_status status = warper_create(&from, warp, y->width, y->height, width, height);
    if (!status)
        status = add_border(y, warp->negated, &bordered);
    for (uint32_t row = 0; !status && row < height; row++)
        warp_row(&from, bordered, row, plane + row * stride);
    free(bordered);
    warper_free(&from);
    return status;
}

ridgez_status rdz_warp_overlap(const rdz_warp *warp, const ridgez_bitmap *x_area,
                               const ridgez_bitmap *y_area, ridgez_bitmap *overlap)
{
    *overlap = (ridgez_bitmap){0};
    warper from;
    uint8_t *bordered = NULL, *greys = calloc(x_area->width, 1);
    ridgez_status status =
        warper_create(&from, warp, y_area->width, y_area->height, x_area->width, x_area->height);
    if (!status)
        status = greys ? add_border(y_area, false, &bordered) : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = rdz_bitmap_copy(overlap, x_area);
    for (uint32_t row = 0; !status && row < overlap->height; row++) {
        warp_row(&from, bordered, row, greys);
        for (uint32_t x = 0; x < overlap->width; x++)
            if (greys[x] <= RDZ_WARP_INK / 2)
                rdz_bitmap_set(overlap, x, row, false);
    }
    free(greys);
    free(bordered);
    warper_free(&from);
    return status;
}

static inline uint32_t bordered_sample(const ridgez_raster *raster, bool negated, int32_t x,
                                       int32_t y)
{
    if ((uint32_t)x >= raster->width || (uint32_t)y >= raster->height)
        return raster->maxval;
    uint32_t sample = raster->samples[(size_t)y * raster->width + (size_t)x];
    return negated ? raster->maxval - sample : sample;
}

static inline uint16_t sample_raster(const ridgez_raster *raster, bool negated, int32_t u,
                                     int32_t v)
{
    const uint32_t one = 1 << PLACE_BITS;
    uint32_t across = (uint32_t)u % one, down = (uint32_t)v % one, sides[2];
    for (int32_t i = 0, x = u >> PLACE_BITS, y = v >> PLACE_BITS; i < 2; i++)
        sides[i] = bordered_sample(raster, negated, x + i, y) * (one - down) +
                   bordered_sample(raster, negated, x + i, y + 1) * down;
    return (uint16_t)round_shift(sides[0] * (one - across) + sides[1] * across, 2 * PLACE_BITS);
}

ridgez_status rdz_warp_apply_raster(const rdz_warp *warp, const ridgez_raster *y, uint32_t width,
                                    uint32_t height, uint16_t *plane, size_t stride)
{
    warper from;
    ridgez_status status = warper_create(&from, warp, y->width, y->height, width, height);
    for (uint32_t row = 0; !status && row < height; row++, plane += stride) {
        place_row(&from, row);
        for (uint32_t x = 0; x < width; x += RUN) {
            int32_t u[RUN], v[RUN];
            place_run(&from, 0, x, u);
            place_run(&from, 1, x, v);
            for (int32_t i = 0; i < rdz_min(RUN, (int32_t)(width - x)); i++)
                plane[x + (uint32_t)i] = sample_raster(y, warp->negated, u[i], v[i]);
        }
    }
    warper_free(&from);
    return status;
}
