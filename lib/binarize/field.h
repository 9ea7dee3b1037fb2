/* A field is a picture of 16-bit integers. These are its filters, on which the binarizer builds.
 * Decoders repeat them, so ridgez(5) fixes every result. */
#ifndef RDZ_BINARIZE_FIELD_H
#define RDZ_BINARIZE_FIELD_H

#include "lib/base/integer.h"
#include <ridgez_types.h>

#include <string.h>

/* Positions, radii, scales and greys are fixed-point numbers, in which RDZ_UNIT stands for 1. */
enum {
    RDZ_UNIT_BITS = 6,
    RDZ_UNIT = 1 << RDZ_UNIT_BITS,
    RDZ_WHITE = 255 * RDZ_UNIT
};

typedef struct {
    int width, height;
    int16_t *values;
} rdz_field;

static inline size_t rdz_field_count(const rdz_field *field)
{
    return (size_t)field->width * (size_t)field->height;
}

static inline int16_t *rdz_field_row(const rdz_field *field, int y)
{
    return field->values + (size_t)y * (size_t)field->width;
}

/* Here and in the filters, the edge pixels repeat outwards. */
static inline int rdz_field_at(const rdz_field *field, int x, int y)
{
    const int16_t *row = rdz_field_row(field, rdz_clamp(y, 0, field->height - 1));
    return row[rdz_clamp(x, 0, field->width - 1)];
}

/* Reads `count` pixels of a row, from (x, y) on. */
static inline void rdz_field_read(const rdz_field *field, int x, int y, int count, int16_t *values)
{
    if (x >= 0 && x + count <= field->width) {
        const int16_t *row = rdz_field_row(field, rdz_clamp(y, 0, field->height - 1));
        memcpy(values, row + x, (size_t)count * sizeof *values);
        return;
    }
    for (int i = 0; i < count; i++)
        values[i] = (int16_t)rdz_field_at(field, x + i, y);
}

/* Divides by 2^bits, and rounds to the nearest integer. A half is rounded up. */
static inline int rdz_round_shift(int value, int bits)
{
    return (value + (1 << (bits - 1))) >> bits;
}

/* Interpolates bilinearly at a fixed-point position. */
static inline int rdz_field_sample(const rdz_field *field, int x, int y)
{
    int left = x >> RDZ_UNIT_BITS;
    int top = y >> RDZ_UNIT_BITS;
    int across = x & (RDZ_UNIT - 1);
    int down = y & (RDZ_UNIT - 1);
    int upper = (RDZ_UNIT - across) * rdz_field_at(field, left, top) +
                across * rdz_field_at(field, left + 1, top);
    int lower = (RDZ_UNIT - across) * rdz_field_at(field, left, top + 1) +
                across * rdz_field_at(field, left + 1, top + 1);
    return rdz_round_shift((RDZ_UNIT - down) * upper + down * lower, 2 * RDZ_UNIT_BITS);
}

/* Makes a field of zeros. If this fails, the field is empty. */
ridgez_status rdz_field_create(rdz_field *field, int width, int height);
void rdz_field_free(rdz_field *field);

/* The weight, from 0 to 4096, of a point at some distance from the centre of a blur. */
int rdz_bell(int distance, int radius);

/* Makes a blurred copy, or blurs in place if `blurred` is `field`. The blur is close to a Gaussian
 * whose sigma is a third of the radius. */
ridgez_status rdz_field_blur(const rdz_field *field, int radius, rdz_field *blurred);

/* Makes a copy in which a pixel stands for `scale` pixels each way. */
ridgez_status rdz_field_reduce(const rdz_field *field, int scale, rdz_field *reduced);

/* The root is rounded down. */
int rdz_square_root(uint64_t value);

#endif
