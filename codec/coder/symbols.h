/* Flags and numbers through the arithmetic coder. Like rdz_code_bit, each call works in either
 * direction: it gives back what an encoder passed, or what a decoder read. */
#ifndef RDZ_SYMBOLS_H
#define RDZ_SYMBOLS_H

#include "codec/coder/coder.h"

/* A flag learns its chance by counting the 0s and 1s that it has coded. It starts zeroed. */
typedef struct {
    uint32_t counts[2];
} rdz_flag;

/* The chance of a 1 is (ones + 1/2) / (all + 1), the Krichevsky-Trofimov estimate. */
RDZ_INLINE bool rdz_code_flag(rdz_coder *coder, rdz_flag *flag, bool bit)
{
    /* Halving the counts here forgets the distant past, and keeps the product below in 32 bits. */
    const uint32_t max_count = 1 << 15;
    uint32_t *counts = flag->counts;
    uint32_t chance = (2 * counts[1] + 1) * (RDZ_CERTAIN / 2) / (counts[0] + counts[1] + 1);
    chance += chance == 0; /* the coder needs a chance of at least 1 */
    bit = rdz_code_bit(coder, bit, chance);
    uint32_t count;
    if (__builtin_expect(bit, 1))
        count = ++counts[1];
    else
        count = ++counts[0];
    if (count == max_count) {
        counts[0] /= 2;
        counts[1] /= 2;
    }
    return bit;
}

/* A choice that is seldom made: it takes 4 bits if so, and under a tenth of a bit if not. */
static inline bool rdz_code_rare(rdz_coder *coder, bool chosen)
{
    return rdz_code_bit(coder, chosen, RDZ_CERTAIN / 16);
}

/* The low `bits` bits of a number, high bit first. Each costs one bit of code. */
uint32_t rdz_code_bits(rdz_coder *coder, uint32_t value, unsigned bits);

/* A signed number whose magnitude is about 2^scale, and below 2^24, by an exponential Golomb code.
 * A damaged code may give any number below 2^26. */
int32_t rdz_code_signed(rdz_coder *coder, int32_t value, unsigned scale);

#endif
