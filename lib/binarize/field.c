/* Pictures of integers, and the filters that the binarizer builds on. */
#include "lib/binarize/field.h"

#include <stdlib.h>

enum {
    BELL_BITS = 12,
    TAP_BITS = 14 /* a blur's taps sum to 2^14, so that each fits 16 bits and a sum 32 */
};

ridgez_status rdz_field_create(rdz_field *field, int width, int height)
{
    int16_t *values = calloc((size_t)height, (size_t)width * sizeof *values);
    *field = values ? (rdz_field){width, height, values} : (rdz_field){0};
    return values ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

void rdz_field_free(rdz_field *field)
{
    free(field->values);
    *field = (rdz_field){0};
}

/* The triweight kernel, (1 - t^2)^3: a bell that needs no exponential. */
int rdz_bell(int distance, int radius)
{
    int64_t whole = (int64_t)radius * radius, rest = whole - (int64_t)distance * distance;
    int64_t height = rest > 0 ? (rest << BELL_BITS) / whole : 0;
    return (int)(height * height * height >> 2 * BELL_BITS);
}

/* The centre takes what rounding leaves over, so that a flat area keeps its value. */
static void fill_taps(int16_t *taps, int reach, int radius)
{
    int total = 1 << BELL_BITS, centre = 1 << TAP_BITS;
    for (int i = 1; i <= reach; i++)
        total += 2 * rdz_bell(i * RDZ_UNIT, radius);
    for (int i = 1; i <= reach; i++) {
        taps[i] = (int16_t)((rdz_bell(i * RDZ_UNIT, radius) << TAP_BITS) / total);
        centre -= 2 * taps[i];
    }
    taps[0] = (int16_t)centre;
}

static void accumulate(int32_t *restrict sums, const int16_t *values, int16_t tap, int count)
{
    for (int i = 0; i < count; i++)
        sums[i] += tap * values[i];
}

/* Also clears the sums for the next row. */
static void store(int32_t *restrict sums, int16_t *values, int count)
{
    for (int i = 0; i < count; i++) {
        values[i] = (int16_t)rdz_round_shift(sums[i], TAP_BITS);
        sums[i] = 0;
    }
}

ridgez_status rdz_field_blur(const rdz_field *field, int radius, rdz_field *blurred)
{
    int reach = (radius - 1) / RDZ_UNIT, width = field->width, last = field->height - 1;
    int16_t *taps = calloc((size_t)reach + 1, sizeof *taps);
    int16_t *padded = calloc((size_t)width + 2 * (size_t)reach, sizeof *padded);
    int32_t *sums = calloc((size_t)width, sizeof *sums);
    rdz_field result;
    ridgez_status status = taps && padded && sums ? rdz_field_create(&result, width, field->height)
                                                  : RIDGEZ_ERROR_MEMORY;
    if (!status) {
        fill_taps(taps, reach, radius);
        int16_t *line = padded + reach;
        for (int y = 0; y <= last; y++) {
            for (int i = -reach; i <= reach; i++)
                accumulate(sums, rdz_field_row(field, rdz_clamp(y + i, 0, last)), taps[abs(i)],
                           width);
            store(sums, line, width);
            for (int i = 1; i <= reach; i++) {
                line[-i] = line[0];
                line[width - 1 + i] = line[width - 1];
            }
            for (int i = -reach; i <= reach; i++)
                accumulate(sums, line + i, taps[abs(i)], width);
            store(sums, rdz_field_row(&result, y), width);
        }
        if (blurred == field)
            rdz_field_free(blurred);
        *blurred = result;
    }
    free(taps);
    free(padded);
    free(sums);
    return status;
}

ridgez_status rdz_field_reduce(const rdz_field *field, int scale, rdz_field *reduced)
{
    /* The blur is against aliasing. At a scale of 1 it is a plain copy, and all there is to do. */
    if (scale == RDZ_UNIT)
        return rdz_field_blur(field, scale, reduced);
    rdz_field blurred = {0};
    ridgez_status status = rdz_field_blur(field, scale, &blurred);
    if (!status)
        status = rdz_field_create(reduced, (field->width - 1) * RDZ_UNIT / scale + 1,
                                  (field->height - 1) * RDZ_UNIT / scale + 1);
    for (int y = 0; !status && y < reduced->height; y++)
        for (int x = 0; x < reduced->width; x++)
            rdz_field_row(reduced, y)[x] =
                (int16_t)rdz_field_sample(&blurred, x * scale, y * scale);
    rdz_field_free(&blurred);
    return status;
}

int rdz_square_root(uint64_t value)
{
    uint64_t root = 0;
    for (int bit = value ? (63 - __builtin_clzll(value)) / 2 : -1; bit >= 0; bit--) {
        uint64_t guess = root | UINT64_C(1) << bit;
        root = guess * guess <= value ? guess : root;
    }
    return (int)root;
}
