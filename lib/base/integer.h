/* Small integer helpers. */
#ifndef RDZ_INTEGER_H
#define RDZ_INTEGER_H

#include <stdint.h>

#define RDZ_COUNT(array) (sizeof(array) / sizeof *(array))
#define RDZ_EACH_BYTE (UINT64_MAX / 255) /* multiply a byte by it to fill a word with that byte */

static inline int32_t rdz_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t rdz_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline int32_t rdz_clamp(int32_t value, int32_t low, int32_t high)
{
    return rdz_min(rdz_max(value, low), high);
}

/* Each byte becomes the number of its set bits: quick without a popcount instruction. */
static inline uint64_t rdz_count_by_byte(uint64_t bits)
{
    bits -= bits >> 1 & 0x55 * RDZ_EACH_BYTE;
    bits = (bits & 0x33 * RDZ_EACH_BYTE) + (bits >> 2 & 0x33 * RDZ_EACH_BYTE);
    return (bits + (bits >> 4)) & 0x0f * RDZ_EACH_BYTE;
}

/* Adds up the eight bytes of a word, whose sum must be under 256. The product has it in its top
 * byte. */
static inline int32_t rdz_sum_bytes(uint64_t bytes)
{
    return (int32_t)(bytes * RDZ_EACH_BYTE >> 56);
}

static inline unsigned rdz_round_up(unsigned value, unsigned multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
