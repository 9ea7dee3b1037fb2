/* The fixed-point arithmetic that the network and its users share.
 *
 * A decoder must repeat every step of the encoder's learning exactly, on any CPU, so nothing here
 * uses floating point. A number "with n fraction bits" is an integer that stands for itself over
 * 2^n. A constant named ..._BITS gives the n of one such format. */
#ifndef RDZ_LEARN_FIXED_H
#define RDZ_LEARN_FIXED_H

#include "lib/base/integer.h"

enum {
    LEARN_ONE_BITS = 10, /* of the network's inputs, activations and outputs, and of a logarithm */
    LEARN_ONE = 1 << LEARN_ONE_BITS
};

/* Drops the low bits, rounding halves up. The value must have room for the half that is added. */
RDZ_INLINE int32_t learn_round(int32_t value, int bits)
{
    return (value + (1 << (bits - 1))) >> bits;
}

/* The same for any value, such as a sum that may have wrapped, at the cost of one more shift. */
RDZ_INLINE int32_t learn_round_any(int32_t value, int bits)
{
    return ((value >> (bits - 1)) + 1) >> 1;
}

RDZ_INLINE int64_t learn_round_wide(int64_t value, int bits)
{
    return (value + (INT64_C(1) << (bits - 1))) >> bits;
}

/* Clamps to -bound..bound. */
RDZ_INLINE int32_t learn_limit(int32_t value, int32_t bound)
{
    return rdz_clamp(value, -bound, bound);
}

RDZ_INLINE int learn_bit_length(uint32_t positive)
{
    return 32 - __builtin_clz(positive);
}

#endif
