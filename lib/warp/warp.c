/* Applying a warp, in integers: this is part of the stream format. */
#include "lib/warp/warp.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    MAX_BOX = (RIDGEZ_MAX_SIDE + 1) / RDZ_WARP_BOX_UNIT,
    COSINE_BITS = 14,
    PLACE_BITS = 8, /* fraction bits of a place in Y */
    KNOT_BITS = 2,  /* places are exact at every fourth column, and linear between */
    KNOT = 1 << KNOT_BITS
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

typedef struct {
    const rdz_warp *warp;
    const ridgez_bitmap *y;
    uint32_t width, height;
    cosines columns[]; /* at each knot */
} warper;

static warper *warper_create(const rdz_warp *warp, const ridgez_bitmap *y, uint32_t width,
                             uint32_t height)
{
    size_t knots = width / KNOT + 2;
    warper *made = malloc(sizeof *made + knots * sizeof *made->columns);
    if (!made)
        return NULL;
    *made = (warper){warp, y, width, height};
    for (size_t i = 0; i < knots; i++)
        made->columns[i] = cosines_at(warp, 0, (int32_t)i * KNOT);
    return made;
}

/* One coordinate of the places along one row of X. */
typedef struct {
    int64_t start, slope;              /* with RDZ_WARP_LINEAR_BITS of fraction */
    int64_t field[RDZ_WARP_MAX_ORDER]; /* by x frequency */
} track;

static track track_row(const warper *from, size_t axis, uint32_t row)
{
    const rdz_warp *warp = from->warp;
    const int32_t *linear = warp->linear + 2 * axis;
    int64_t centre = (axis ? from->y->height : from->y->width) / 2;
    track result = {.slope = linear[0]};
    result.start = linear[1] * ((int64_t)row - from->height / 2) -
                   result.slope * (from->width / 2) + centre * (1 << RDZ_WARP_LINEAR_BITS) +
                   (int64_t)warp->shift[axis] * (1 << (RDZ_WARP_LINEAR_BITS - RDZ_WARP_SHIFT_BITS));
    cosines down = cosines_at(warp, 1, (int32_t)row);
    for (int i = 0; i < warp->order[1]; i++)
        for (int j = 0; j < warp->order[0]; j++)
            result.field[j] += (int64_t)warp->weights[axis][i][j] * down.at[i] * warp->step;
    return result;
}

/* Under 2^29 for the pose plus 2^28 for the field. */
static int32_t place_at(const warper *from, const track *along, uint32_t knot)
{
    int64_t field = 0;
    for (int i = 0; i < from->warp->order[0]; i++)
        field += along->field[i] * from->columns[knot].at[i];
    int64_t pose = along->start + along->slope * knot * KNOT;
    return (int32_t)(round_shift(pose, RDZ_WARP_LINEAR_BITS - PLACE_BITS) +
                     round_shift(field, 2 * COSINE_BITS));
}

/* Pixels x and x + 1 of a row, as bits 1 and 0. */
static inline int32_t inner_pair(const uint8_t *row, int32_t x)
{
    return (row[x >> 3] << 8 | row[(x + 1) >> 3]) >> (14 - (x & 7)) & 3;
}

static inline int32_t bordered_pixel(const ridgez_bitmap *bitmap, int32_t x, int32_t y)
{
    return (uint32_t)x < bitmap->width && (uint32_t)y < bitmap->height &&
           ridgez_bitmap_get(bitmap, (uint32_t)x, (uint32_t)y);
}

static inline uint8_t sample(const ridgez_bitmap *bitmap, int32_t u, int32_t v)
{
    enum {
        ONE = 1 << PLACE_BITS
    };
    int32_t x = u >> PLACE_BITS, y = v >> PLACE_BITS;
    int32_t upper, lower;
    if ((uint32_t)x < bitmap->width - 1 && (uint32_t)y < bitmap->height - 1) {
        const uint8_t *row = rdz_bitmap_row(bitmap, (uint32_t)y);
        upper = inner_pair(row, x);
        lower = inner_pair(row + rdz_bitmap_stride(bitmap), x);
    } else {
        upper = bordered_pixel(bitmap, x, y) << 1 | bordered_pixel(bitmap, x + 1, y);
        lower = bordered_pixel(bitmap, x, y + 1) << 1 | bordered_pixel(bitmap, x + 1, y + 1);
    }
    if (!(upper | lower))
        return 0;
    int32_t across = u & (ONE - 1), down = v & (ONE - 1);
    int32_t left = (upper >> 1) * (ONE - down) + (lower >> 1) * down;
    int32_t right = (upper & 1) * (ONE - down) + (lower & 1) * down;
    int32_t ink = left * (ONE - across) + right * across;
    return (uint8_t)round_shift((int64_t)ink * RDZ_WARP_INK, 2 * PLACE_BITS);
}

static void warp_row(const warper *from, uint32_t row, uint8_t *greys)
{
    const ridgez_bitmap y = *from->y;
    track along_u = track_row(from, 0, row), along_v = track_row(from, 1, row);
    int32_t u = place_at(from, &along_u, 0), v = place_at(from, &along_v, 0);
    for (uint32_t x = 0; x < from->width; x += KNOT) {
        int32_t next_u = place_at(from, &along_u, x / KNOT + 1);
        int32_t next_v = place_at(from, &along_v, x / KNOT + 1);
        int32_t count = rdz_min(KNOT, (int32_t)(from->width - x));
        for (int32_t i = 0; i < count; i++)
            *greys++ = sample(&y, u + ((next_u - u) * i >> KNOT_BITS),
                              v + ((next_v - v) * i >> KNOT_BITS));
        u = next_u;
        v = next_v;
    }
}

ridgez_status rdz_warp_apply(const rdz_warp *warp, const ridgez_bitmap *y, uint32_t width,
                             uint32_t height, uint8_t *plane, size_t stride)
{
    ridgez_bitmap negative = {0};
    warper *from = warper_create(warp, warp->negated ? &negative : y, width, height);
    ridgez_status status = from ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    if (!status && warp->negated)
        status = rdz_bitmap_copy(&negative, y);
    if (negative.bits)
        rdz_bitmap_invert(&negative);
    for (uint32_t row = 0; !status && row < height; row++)
        warp_row(from, row, plane + row * stride);
    ridgez_bitmap_free(&negative);
    free(from);
    return status;
}

ridgez_status rdz_warp_overlap(const rdz_warp *warp, const ridgez_bitmap *x_area,
                               const ridgez_bitmap *y_area, ridgez_bitmap *overlap)
{
    *overlap = (ridgez_bitmap){0};
    warper *from = warper_create(warp, y_area, x_area->width, x_area->height);
    uint8_t *greys = calloc(x_area->width, 1);
    ridgez_status status = from && greys ? rdz_bitmap_copy(overlap, x_area) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t row = 0; !status && row < overlap->height; row++) {
        warp_row(from, row, greys);
        for (uint32_t x = 0; x < overlap->width; x++)
            if (greys[x] <= RDZ_WARP_INK / 2)
                rdz_bitmap_set(overlap, x, row, false);
    }
    free(greys);
    free(from);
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
    const ridgez_bitmap size = {y->width, y->height, NULL};
    warper *from = warper_create(warp, &size, width, height);
    if (!from)
        return RIDGEZ_ERROR_MEMORY;
    for (uint32_t row = 0; row < height; row++, plane += stride) {
        track along_u = track_row(from, 0, row), along_v = track_row(from, 1, row);
        for (uint32_t x = 0; x < width; x += KNOT) {
            int32_t u = place_at(from, &along_u, x / KNOT), v = place_at(from, &along_v, x / KNOT);
            int32_t step_u = place_at(from, &along_u, x / KNOT + 1) - u;
            int32_t step_v = place_at(from, &along_v, x / KNOT + 1) - v;
            for (int32_t i = 0; i < rdz_min(KNOT, (int32_t)(width - x)); i++)
                plane[x + (uint32_t)i] = sample_raster(
                    y, warp->negated, u + (step_u * i >> KNOT_BITS), v + (step_v * i >> KNOT_BITS));
        }
    }
    free(from);
    return RIDGEZ_OK;
}
