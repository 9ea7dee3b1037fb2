/* Small integer helpers. */
#ifndef RDZ_INTEGER_H
#define RDZ_INTEGER_H

#include <stdint.h>

#define RDZ_COUNT(array) (sizeof(array) / sizeof *(array))
#define RDZ_EACH_BYTE (UINT64_MAX / 255) /* times a byte, it gives eight of them */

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

static inline unsigned rdz_round_up(unsigned value, unsigned multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
