/* Flags and numbers through the arithmetic coder. */
#include "codec/coder/symbols.h"

#include "lib/base/integer.h"

enum {
    MAX_COUNT = 1 << 15, /* halving here forgets the distant past, and keeps sums in 32 bits */
    MAX_MAGNITUDE_BITS = 25
};

bool rdz_code_flag(rdz_coder *coder, rdz_flag *flag, bool bit)
{
    uint32_t *counts = flag->counts;
    uint32_t chance = (2 * counts[1] + 1) * (RDZ_CERTAIN / 2) / (counts[0] + counts[1] + 1);
    bit = rdz_code_bit(coder, bit, (uint32_t)rdz_clamp((int32_t)chance, 1, RDZ_CERTAIN - 1));
    if (++counts[bit] == MAX_COUNT) {
        counts[0] /= 2;
        counts[1] /= 2;
    }
    return bit;
}

uint32_t rdz_code_bits(rdz_coder *coder, uint32_t value, unsigned bits)
{
    uint32_t coded = 0;
    while (bits--)
        coded = coded << 1 | rdz_code_bit(coder, value >> bits & 1, RDZ_CERTAIN / 2);
    return coded;
}

int32_t rdz_code_signed(rdz_coder *coder, int32_t value, unsigned scale)
{
    uint32_t magnitude = (uint32_t)(value < 0 ? -value : value), base = 0;
    while (scale < MAX_MAGNITUDE_BITS && rdz_code_bits(coder, (magnitude - base) >> scale != 0, 1))
        base += 1U << scale++;
    int32_t coded = (int32_t)(base + rdz_code_bits(coder, magnitude - base, scale));
    return coded && rdz_code_bits(coder, value < 0, 1) ? -coded : coded;
}
