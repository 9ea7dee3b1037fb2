/* Flags and numbers through the arithmetic coder. */
#ifndef RDZ_SYMBOLS_H
#define RDZ_SYMBOLS_H

#include "codec/coder/coder.h"

/* A flag that learns its odds by counting. Zeroed, it knows nothing. */
typedef struct {
    uint32_t counts[2];
} rdz_flag;

bool rdz_code_flag(rdz_coder *coder, rdz_flag *flag, bool bit);

/* The low `bits` of a number, at one bit each. */
uint32_t rdz_code_bits(rdz_coder *coder, uint32_t value, unsigned bits);

/* A signed number whose magnitude is about 2^scale, and below 2^24, by an exponential Golomb code.
 * A damaged code may give any number below 2^26. */
int32_t rdz_code_signed(rdz_coder *coder, int32_t value, unsigned scale);

#endif
