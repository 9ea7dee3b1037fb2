/* A binary arithmetic coder. One call codes a bit in either direction, so each syntax is written
 * once: an encoder gets its bit back, and a decoder ignores the bit that it passes.
 *
 * The code is a binary fraction inside an interval. Each bit splits the interval in proportion to
 * its chance, and keeps its own part. The coder holds only a window of 32 bits of the interval, and
 * moves that window on by a byte whenever the interval's width falls below 2^24. So a split is off
 * by less than 2^-24 of the width, and a code is hardly longer than its ideal length. */
#ifndef RDZ_CODER_H
#define RDZ_CODER_H

#include "lib/base/bytes.h"
#include "lib/base/integer.h"

enum {
    RDZ_CHANCE_BITS = 16,
    RDZ_CERTAIN = 1 << RDZ_CHANCE_BITS, /* a chance runs from 1 to one less than this */
    RDZ_MIN_RANGE = 1 << 24
};

typedef struct {
    uint32_t range;        /* the interval's width */
    uint64_t value;        /* encoding: the interval's start; decoding: the code's place in it */
    rdz_writer *writer;    /* NULL when decoding */
    const uint8_t *code;   /* what a decoder reads */
    size_t size, position; /* of that code; the bytes past its end read as zeros */
    double *ideal_bits;    /* if set, gathers the sum of -log2(each coded bit's probability) */
} rdz_coder;

/* The encoder appends its code to what the writer holds. */
rdz_coder rdz_encoder(rdz_writer *writer);
rdz_coder rdz_decoder(const uint8_t *code, size_t size);

static inline bool rdz_coder_encodes(const rdz_coder *coder)
{
    return coder->writer != NULL;
}

/* Ends the code. For a decoder, false unless the code is exactly as long as its bits need. */
bool rdz_coder_finish(rdz_coder *coder);

/* Whether a decoder has run out of code, or an encoder out of memory. */
bool rdz_coder_failed(const rdz_coder *coder);

/* A point to which an encoder can go back, to code the same data in another way. A later carry can
 * change the FF bytes at the end of the code and the byte before them, so the mark notes those. */
typedef struct {
    rdz_coder coder;
    size_t size;       /* of the code */
    size_t ff_start;   /* where its closing run of FF bytes starts */
    uint8_t before_ff; /* the byte before that run, if there is one */
} rdz_coder_mark;

rdz_coder_mark rdz_mark_encoder(const rdz_coder *coder);
void rdz_rewind_encoder(rdz_coder *coder, const rdz_coder_mark *mark);

/* The slow parts of rdz_code_bit. Neither takes the coder's address, so that a loop can keep a copy
 * of the coder in registers. The first writes the top byte of `value`, and gives the rest, moved up
 * by a byte. */
uint64_t rdz_coder_put_top_byte(rdz_writer *writer, uint64_t value);
double rdz_ideal_bits(bool bit, uint32_t chance);

RDZ_INLINE void rdz_coder_read_byte(rdz_coder *coder)
{
    size_t position = coder->position++;
    coder->value =
        (uint32_t)(coder->value << 8 | (position < coder->size ? coder->code[position] : 0));
}

/* Moves the window on until the interval is wide enough to be split again. */
RDZ_INLINE void rdz_coder_renormalize(rdz_coder *coder)
{
    while (__builtin_expect(coder->range < RDZ_MIN_RANGE, 0)) {
        if (coder->writer)
            coder->value = rdz_coder_put_top_byte(coder->writer, coder->value);
        else
            rdz_coder_read_byte(coder);
        coder->range <<= 8;
    }
}

/* rdz_code_bit for a caller that adds to `ideal_bits` itself. */
RDZ_INLINE bool rdz_code_unmeasured_bit(rdz_coder *coder, bool bit, uint32_t chance)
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
    rdz_coder_renormalize(coder);
    return bit;
}

/* `chance` is that of a 1. A 1 takes the lower part of the interval, and is the quicker to code. */
RDZ_INLINE bool rdz_code_bit(rdz_coder *coder, bool bit, uint32_t chance)
{
    bit = rdz_code_unmeasured_bit(coder, bit, chance);
    if (coder->ideal_bits)
        *coder->ideal_bits += rdz_ideal_bits(bit, chance);
    return bit;
}

#endif
