/* A binary arithmetic coder. One call codes a bit in either direction, so each syntax is written
 * once: an encoder gets its bit back, and a decoder ignores the bit that it passes. */
#ifndef RDZ_CODER_H
#define RDZ_CODER_H

#include "lib/base/bytes.h"

enum {
    RDZ_CHANCE_BITS = 16,
    RDZ_CERTAIN = 1 << RDZ_CHANCE_BITS, /* a chance runs from 1 to one less than this */
    RDZ_MIN_RANGE = 1 << 24
};

typedef struct {
    uint32_t range;
    uint64_t value;     /* encoding: the interval's start; decoding: the code's place in it */
    rdz_writer *writer; /* NULL when decoding */
    const uint8_t *code;
    size_t size, position;
    double *ideal_bits; /* if set, gathers the sum of -log2 q */
} rdz_coder;

/* Appends to the writer. */
rdz_coder rdz_encoder(rdz_writer *writer);
rdz_coder rdz_decoder(const uint8_t *code, size_t size);

/* Ends the code. For a decoder, false unless the code is exactly as long as its bits need. */
bool rdz_coder_finish(rdz_coder *coder);

/* Whether a decoder has run out of code, or an encoder out of memory. */
bool rdz_coder_failed(const rdz_coder *coder);

void rdz_coder_shift(rdz_coder *coder);
void rdz_coder_count(const rdz_coder *coder, bool bit, uint32_t chance);

/* `chance` is that of a 1. */
static inline bool rdz_code_bit(rdz_coder *coder, bool bit, uint32_t chance)
{
    uint32_t split = (uint32_t)((uint64_t)coder->range * chance >> RDZ_CHANCE_BITS);
    if (coder->writer) {
        coder->value += bit ? 0 : split;
    } else {
        bit = coder->value < split;
        coder->value -= bit ? 0 : split;
    }
    coder->range = bit ? split : coder->range - split;
    while (coder->range < RDZ_MIN_RANGE)
        rdz_coder_shift(coder);
    if (coder->ideal_bits)
        rdz_coder_count(coder, bit, chance);
    return bit;
}

#endif
