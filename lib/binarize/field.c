/* Pictures of integers, and the filters that the binarizer builds on. */
#include "lib/binarize/field.h"

#include "lib/base/vectorized.h"

#include <stdlib.h>

enum {
    BELL_BITS = 12,
    TAP_BITS = 14 /* a blur's taps sum to 2^14, so that each fits 16 bits and a sum 32 */
};

ridgez_status rdz_field_create(rdz_field *field, int width, int height)
{
    *field = (rdz_field){0};
    int16_t *values = calloc((size_t)height, (size_t)width * sizeof *values);
    if (!values)
        return RIDGEZ_ERROR_MEMORY;
    *field = (rdz_field){width, height, values};
    return RIDGEZ_OK;
}

void rdz_field_free(rdz_field *field)
{
    free(field->values);
    *field = (rdz_field){0};
}

/* This is the triweight kernel, (1 - t^2)^3 for t = distance / radius. It needs no exponential. */
int rdz_bell(int distance, int radius)
{
    int64_t radius_squared = (int64_t)radius * radius;
    int64_t difference = radius_squared - (int64_t)distance * distance;
    if (difference <= 0)
        return 0;
    int64_t base = (difference << BELL_BITS) / radius_squared;
    return (int)(base * base * base >> 2 * BELL_BITS);
}

/* A blur is separable, so each row of it is made down the columns and then along the row. */
typedef struct {
    int reach;       /* the taps on each side of the centre */
    int16_t *taps;   /* by distance from the centre */
    int16_t *padded; /* a row after the first pass, with `reach` more pixels at each end */
    int32_t *sums;   /* of one row */
} blur_filter;

/* The centre takes what rounding leaves over, so that a flat area keeps its value. */
static void fill_taps(int16_t *taps, int reach, int radius)
{
    int total = 1 << BELL_BITS; /* the height of the bell at its centre */
    for (int i = 1; i <= reach; i++)
        total += 2 * rdz_bell(i * RDZ_UNIT, radius);
    int centre = 1 << TAP_BITS;
    for (int i = 1; i <= reach; i++) {
        taps[i] = (int16_t)((rdz_bell(i * RDZ_UNIT, radius) << TAP_BITS) / total);
        centre -= 2 * taps[i];
    }
    taps[0] = (int16_t)centre;
}

/* Starts the sums with the centre's tap. */
static inline void start_sums(int32_t *restrict sums, const int16_t *values, int32_t tap, int count)
{
    for (int i = 0; i < count; i++)
        sums[i] = tap * values[i];
}

/* The values at one distance before and after the centre have the same tap. */
static inline void add_pairs(int32_t *restrict sums, const int16_t *before, const int16_t *after,
                             int32_t tap, int count)
{
    for (int i = 0; i < count; i++)
        sums[i] += tap * (before[i] + after[i]);
}

static inline void store_sums(const int32_t *restrict sums, int16_t *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = (int16_t)rdz_round_shift(sums[i], TAP_BITS);
}

RDZ_VECTORIZED static void blur_row(const blur_filter *filter, const rdz_field *field, int y,
                                    int16_t *out)
{
    const int reach = filter->reach;
    const int width = field->width;
    int32_t *sums = filter->sums;
    int16_t *line = filter->padded + reach;
    start_sums(sums, rdz_field_row(field, y), filter->taps[0], width);
    for (int i = 1; i <= reach; i++) {
        const int16_t *above = rdz_field_row(field, rdz_max(y - i, 0));
        const int16_t *below = rdz_field_row(field, rdz_min(y + i, field->height - 1));
        add_pairs(sums, above, below, filter->taps[i], width);
    }
    store_sums(sums, line, width);
    for (int i = 1; i <= reach; i++) {
        line[-i] = line[0];
        line[width - 1 + i] = line[width - 1];
    }
    start_sums(sums, line, filter->taps[0], width);
    for (int i = 1; i <= reach; i++)
        add_pairs(sums, line - i, line + i, filter->taps[i], width);
    store_sums(sums, out, width);
}

ridgez_status rdz_field_blur(const rdz_field *field, int radius, rdz_field *blurred)
{
    const int reach = (radius - 1) / RDZ_UNIT;
    const size_t width = (size_t)field->width;
    const blur_filter filter = {.reach = reach,
                                .taps = calloc((size_t)reach + 1, sizeof(int16_t)),
                                .padded = calloc(width + 2 * (size_t)reach, sizeof(int16_t)),
                                .sums = calloc(width, sizeof(int32_t))};
    rdz_field result;
    ridgez_status status = RIDGEZ_ERROR_MEMORY;
    if (filter.taps && filter.padded && filter.sums)
        status = rdz_field_create(&result, field->width, field->height);
    if (!status) {
        fill_taps(filter.taps, reach, radius);
        for (int y = 0; y < result.height; y++)
            blur_row(&filter, field, y, rdz_field_row(&result, y));
        if (blurred == field)
            rdz_field_free(blurred);
        *blurred = result;
    }
    free(filter.taps);
    free(filter.padded);
    free(filter.sums);
    return status;
}

static int reduced_side(int side, int scale)
{
    return (side - 1) * RDZ_UNIT / scale + 1;
}

ridgez_status rdz_field_reduce(const rdz_field *field, int scale, rdz_field *reduced)
{
    /* The blur prevents aliasing. At a scale of 1 it is a plain copy, and nothing more
     * is needed. */
    if (scale == RDZ_UNIT)
        return rdz_field_blur(field, scale, reduced);
    rdz_field blurred = {0};
    ridgez_status status = rdz_field_blur(field, scale, &blurred);
    if (status)
        return status;
    status = rdz_field_create(reduced, reduced_side(field->width, scale),
                              reduced_side(field->height, scale));
    for (int y = 0; !status && y < reduced->height; y++)
        for (int x = 0; x < reduced->width; x++)
            rdz_field_row(reduced, y)[x] =
                (int16_t)rdz_field_sample(&blurred, x * scale, y * scale);
    rdz_field_free(&blurred);
    return status;
}

/* Finds the root's bits one by one, from the highest that it can have. */
int rdz_square_root(uint64_t value)
{
    if (!value)
        return 0;
    int top_bit = 63 - __builtin_clzll(value);
    uint64_t root = 0;
    for (int bit = top_bit / 2; bit >= 0; bit--) {
        uint64_t guess = root | UINT64_C(1) << bit;
        if (guess * guess <= value)
            root = guess;
    }
    return (int)root;
}
