/* Numbers through the arithmetic coder, with an even chance for each of their bits. */
#include "codec/coder/symbols.h"

enum {
    MAX_MAGNITUDE_BITS = 25
};

uint32_t rdz_code_bits(rdz_coder *coder, uint32_t value, unsigned bits)
{
    uint32_t coded = 0;
    for (unsigned place = bits; place-- > 0;) {
        bool bit = rdz_code_bit(coder, value >> place & 1, RDZ_CERTAIN / 2);
        coded = coded << 1 | bit;
    }
    return coded;
}

/* The magnitudes fall into buckets. The first holds 2^scale of them, and each later one twice as
 * many. The code is the bucket in unary, the place within it, and a sign unless the number is 0. */
int32_t rdz_code_signed(rdz_coder *coder, int32_t value, unsigned scale)
{
    uint32_t magnitude = (uint32_t)(value < 0 ? -value : value);
    uint32_t bucket_start = 0;
    unsigned bucket_bits = scale;
    while (bucket_bits < MAX_MAGNITUDE_BITS) {
        bool beyond = (magnitude - bucket_start) >> bucket_bits != 0;
        if (!rdz_code_bits(coder, beyond, 1))
            break;
        bucket_start += 1U << bucket_bits;
        bucket_bits++;
    }
    magnitude = bucket_start + rdz_code_bits(coder, magnitude - bucket_start, bucket_bits);
    if (!magnitude)
        return 0;
    bool negative = rdz_code_bits(coder, value < 0, 1);
    return negative ? -(int32_t)magnitude : (int32_t)magnitude;
}
