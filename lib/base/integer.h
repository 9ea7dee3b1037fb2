/* What the integer inner loops share: small helpers, and the macros that force inlining. */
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

/* These force inlining and unrolling inside the vector kernels.
 *
 * A kernel's work on one pixel spans many functions. Only when all of them are inlined into one
 * loop does its state stay in registers. In any other file, and under sanitizers, that would only
 * make compiling slow, so there these are ordinary inline functions. */

#if defined(RDZ_VECTOR_KERNEL) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define RDZ_INLINE static inline __attribute__((always_inline))
#define RDZ_UNROLLED _Pragma("GCC unroll 16")
#else
#define RDZ_INLINE static inline
#define RDZ_UNROLLED
#endif

/* Only a vector kernel is sure to have an instruction for this. Elsewhere the compiler's own count
 * would be a slow call. */
RDZ_INLINE int32_t rdz_count_bits(uint64_t bits)
{
#ifdef RDZ_VECTOR_KERNEL
    return __builtin_popcountll(bits);
#else
    return rdz_sum_bytes(rdz_count_by_byte(bits));
#endif
}

#endif
