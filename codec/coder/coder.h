/* A binary arithmetic coder. One call codes a bit in either direction, so each syntax is written
 * once: an encoder gets its bit back, and a decoder ignores the bit that it passes. */
#ifndef RDZ_CODER_H
#define RDZ_CODER_H

#include "lib/base/bytes.h"
#include "lib/base/inline.h"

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

/* No call takes the coder's address, so that a loop can keep a copy of it in registers. */
uint64_t rdz_coder_put_top_byte(rdz_writer *writer, uint64_t value);
double rdz_ideal_bits(bool bit, uint32_t chance);

RDZ_INLINE void rdz_coder_read_byte(rdz_coder *coder)
{
    size_t position = coder->position++;
    coder->value =
        (uint32_t)(coder->value << 8 | (position < coder->size ? coder->code[position] : 0));
}

/* `chance` is that of a 1, which is also the quicker way through. */
RDZ_INLINE bool rdz_code_bit(rdz_coder *coder, bool bit, uint32_t chance)
{
    uint32_t split = (uint32_t)((uint64_t)coder->range * chance >> RDZ_CHANCE_BITS);
    if (!coder->writer)
        bit = coder->value < split;
    if (__builtin_expect(bit, 1)) {
        coder->range = split;
    } else {
        coder->value = coder->writer ? coder->value + split : coder->value - split;
        coder->range -= split;
    }
    for (; __builtin_expect(coder->range < RDZ_MIN_RANGE, 0); coder->range <<= 8)
        if (coder->writer)
            coder->value = rdz_coder_put_top_byte(coder->writer, coder->value);
        else
            rdz_coder_read_byte(coder);
    if (coder->ideal_bits)
        *coder->ideal_bits += rdz_ideal_bits(bit, chance);
    return bit;
}

#endif
