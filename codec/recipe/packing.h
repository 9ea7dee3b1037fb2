/* A packing is one way in which files compress rows. This is what they all share. */
#ifndef RDZ_PACKING_H
#define RDZ_PACKING_H

#include "codec/coder/symbols.h"

#include <string.h>

/* The numbers are part of the format. */
typedef enum {
    RDZ_PACKING_RAW,
    RDZ_PACKING_DECIMAL,
    RDZ_PACKING_PACKBITS,
    RDZ_PACKING_RLE8,
    RDZ_PACKING_LZW,
    RDZ_PACKING_DEFLATE,
    RDZ_PACKING_FAX_RUNS, /* each row starts a byte, and is coded by its runs */
    RDZ_PACKING_G3,       /* each follows an end-of-line code instead */
    RDZ_PACKING_G3_2D,    /* and a bit, which is 0 if it is coded by the row above */
    RDZ_PACKING_G4,       /* all are coded by the row above, with nothing in between */
    RDZ_PACKINGS
} rdz_packing_number;

typedef struct {
    uint8_t *data;
    size_t size, stride;
    uint32_t row_bits, depth; /* without padding; of a sample */
    rdz_packing_number packing;
} rdz_rows;

/* A packing at work. A decoder writes bytes. An encoder has no room and only counts them, which
 * tells it where in `actual` to look for the writer's next choice. */
typedef struct {
    rdz_coder *coder;
    const uint8_t *actual;
    size_t actual_size; /* 0 for a decoder */
    bool hopeful;       /* the encoder may skip slow checks, at the risk that the proof fails */
    uint8_t *bytes;
    uint64_t size, room;
    uint64_t bits; /* those that do not yet fill a byte */
    unsigned bit_count;
} rdz_packer;

typedef struct {
    /* Fills zeroed rows. RIDGEZ_ERROR_DAMAGED if the bytes do not reach. */
    ridgez_status (*unpack)(const uint8_t *packed, size_t size, const rdz_rows *rows);
    /* The model starts zeroed, and lasts for the recipe. */
    ridgez_status (*pack)(rdz_packer *packer, const rdz_rows *rows, void *model);
    size_t model_size;
    uint32_t max_ratio; /* no packed byte stands for more bytes of rows */
} rdz_packing;

extern const rdz_packing rdz_decimal_packing, rdz_packbits_packing, rdz_rle8_packing,
    rdz_lzw_packing, rdz_deflate_packing, rdz_fax_packing;

static inline bool rdz_packer_encodes(const rdz_packer *packer)
{
    return packer->coder->writer;
}

/* A number below 2^31: its width in five bits, and its bits. */
static inline uint32_t rdz_code_number(rdz_coder *coder, uint32_t value)
{
    unsigned width = value ? 32 - (unsigned)__builtin_clz(value) : 0;
    return rdz_code_bits(coder, value, rdz_code_bits(coder, width, 5));
}

/* A flag says whether the prediction holds. If not, the value follows in so many bits, or, if that
 * is 0, as a number. */
static inline uint32_t rdz_correct(rdz_coder *coder, rdz_flag *holds, uint32_t value,
                                   uint32_t predicted, unsigned bits)
{
    if (rdz_code_flag(coder, holds, value == predicted))
        return predicted;
    return bits ? rdz_code_bits(coder, value, bits) : rdz_code_number(coder, value);
}

/* Up to 25 bits, high bit first. Those past the end are 0. */
static inline uint32_t rdz_peek_bits(const uint8_t *data, size_t size, uint64_t at, unsigned count)
{
    uint32_t window = 0;
    for (uint64_t i = at / 8; i < at / 8 + 4; i++)
        window = window << 8 | (i < size ? data[i] : 0U);
    return count ? window << at % 8 >> (32 - count) : 0;
}

/* Sets bits that are 0: up to 16, high bit first. */
static inline void rdz_set_bits(uint8_t *data, size_t at, uint32_t value, unsigned count)
{
    size_t end = at + count;
    value <<= -end & 7;
    for (size_t i = (end + 7) / 8; i-- > at / 8; value >>= 8)
        data[i] |= (uint8_t)value;
}

/* The bits that the file has next. */
static inline uint32_t rdz_actual_bits(const rdz_packer *packer, unsigned count)
{
    return rdz_peek_bits(packer->actual, packer->actual_size, 8 * packer->size + packer->bit_count,
                         count);
}

static inline void rdz_emit_byte(rdz_packer *packer, uint32_t byte)
{
    if (packer->size < packer->room)
        packer->bytes[packer->size] = (uint8_t)byte;
    packer->size++;
}

static inline void rdz_emit_bytes(rdz_packer *packer, const uint8_t *bytes, size_t count)
{
    if (count && packer->size + count <= packer->room)
        memcpy(packer->bytes + packer->size, bytes, count);
    packer->size += count;
}

/* High bit first. */
static inline void rdz_emit_bits(rdz_packer *packer, uint32_t value, unsigned count)
{
    packer->bits = packer->bits << count | value;
    for (packer->bit_count += count; packer->bit_count >= 8;)
        rdz_emit_byte(packer, (uint32_t)(packer->bits >> (packer->bit_count -= 8)));
}

/* Whether it is no use going on: the bytes are more than the file has. */
static inline bool rdz_packer_overflows(const rdz_packer *packer)
{
    return packer->size > packer->room + packer->actual_size;
}

/* Ends the bits with a marker, unless the writer left it out, and fills the last byte. */
static inline void rdz_emit_end(rdz_packer *packer, rdz_flag flags[2], uint32_t marker,
                                unsigned width)
{
    bool fits = 8 * packer->size + packer->bit_count + width <= 8 * (uint64_t)packer->actual_size;
    if (rdz_code_flag(packer->coder, &flags[0], fits && rdz_actual_bits(packer, width) == marker))
        rdz_emit_bits(packer, marker, width);
    unsigned spare = -packer->bit_count & 7;
    if (spare)
        rdz_emit_bits(
            packer, rdz_correct(packer->coder, &flags[1], rdz_actual_bits(packer, spare), 0, spare),
            spare);
}

#endif
