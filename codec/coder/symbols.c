/* Flags and numbers through the arithmetic coder. */
#include "codec/coder/symbols.h"

enum {
    MAX_MAGNITUDE_BITS = 25
};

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
