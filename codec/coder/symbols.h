/* Flags and numbers through the arithmetic coder. */
#ifndef RDZ_SYMBOLS_H
#define RDZ_SYMBOLS_H

#include "codec/coder/coder.h"

/* A flag that learns its odds by counting. Zeroed, it knows nothing. */
typedef struct {
    uint32_t counts[2];
} rdz_flag;

RDZ_INLINE bool rdz_code_flag(rdz_coder *coder, rdz_flag *flag, bool bit)
{
    const uint32_t most = 1 << 15; /* halving forgets the distant past, and keeps sums in 32 bits */
    uint32_t *counts = flag->counts;
    uint32_t chance = (2 * counts[1] + 1) * (RDZ_CERTAIN / 2) / (counts[0] + counts[1] + 1);
    bit = rdz_code_bit(coder, bit, chance + !chance);
    if ((__builtin_expect(bit, 1) ? ++counts[1] : ++counts[0]) == most) {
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

/* The low `bits` of a number, at one bit each. */
uint32_t rdz_code_bits(rdz_coder *coder, uint32_t value, unsigned bits);

/* A signed number whose magnitude is about 2^scale, and below 2^24, by an exponential Golomb code.
 * A damaged code may give any number below 2^26. */
int32_t rdz_code_signed(rdz_coder *coder, int32_t value, unsigned scale);

#endif
