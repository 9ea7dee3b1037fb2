/* Deflate's Huffman codes, and the header of a dynamic block, which describes them. */
#ifndef RDZ_HUFFMAN_H
#define RDZ_HUFFMAN_H

#include "codec/file/packing.h"

enum {
    RDZ_LITERAL_SYMBOLS = 288, /* with the end of the block and the lengths */
    RDZ_DISTANCE_SYMBOLS = 32,
    RDZ_RUN_SYMBOLS = 19, /* of the code for the code lengths */
    RDZ_END_OF_BLOCK = 256,
    RDZ_MAX_CODE_BITS = 15
};

/* A reader of bits, low bit first, for a stream that zlib has found to be valid. */
typedef struct {
    const uint8_t *data;
    size_t size;
    uint64_t bit;
} rdz_bit_reader;

static inline uint32_t rdz_peek_low_bits(const rdz_bit_reader *in)
{
    uint32_t window = 0;
    for (uint64_t i = in->bit / 8 + 3; i-- > in->bit / 8;)
        window = window << 8 | (i < in->size ? in->data[i] : 0U);
    return window >> in->bit % 8;
}

/* 16 at most. */
static inline uint32_t rdz_read_low_bits(rdz_bit_reader *in, unsigned count)
{
    uint32_t value = rdz_peek_low_bits(in) & ((1U << count) - 1);
    in->bit += count;
    return value;
}

static inline void rdz_emit_low_bits(rdz_packer *packer, uint32_t value, unsigned count)
{
    packer->bits |= (uint64_t)value << packer->bit_count;
    for (packer->bit_count += count; packer->bit_count >= 8; packer->bit_count -= 8) {
        rdz_emit_byte(packer, (uint32_t)packer->bits);
        packer->bits >>= 8;
    }
}

enum {
    RDZ_QUICK_CODE_BITS = 10
};

typedef struct {
    unsigned size;
    uint8_t lengths[RDZ_LITERAL_SYMBOLS];
    uint16_t words[RDZ_LITERAL_SYMBOLS];      /* as they are written, first bit lowest */
    uint16_t quick[1 << RDZ_QUICK_CODE_BITS]; /* the first symbol whose word may start so */
} rdz_huffman_code;

/* The two codes of a block, and for a dynamic one all else that its header holds. */
typedef struct {
    rdz_huffman_code literals, distances, runs;
    unsigned literal_count, distance_count, run_code_count, run_count;
    struct {
        uint8_t symbol, extra;
    } run_list[RDZ_LITERAL_SYMBOLS + RDZ_DISTANCE_SYMBOLS];
} rdz_block_codes;

typedef struct {
    rdz_flag same_length[2], same_count, same_run, same_extra;
} rdz_header_model;

void rdz_fixed_codes(rdz_block_codes *codes);
void rdz_read_header(rdz_bit_reader *in, rdz_block_codes *codes);
/* Corrects the header that a writer would make from the counts of a block's symbols. False if it
 * cannot be written, or lacks a symbol. */
bool rdz_code_header(rdz_coder *coder, rdz_header_model *model, bool libdeflate,
                     const uint32_t *literal_counts, const uint32_t *distance_counts,
                     rdz_block_codes *codes);
void rdz_emit_header(rdz_packer *packer, const rdz_block_codes *codes);

unsigned rdz_read_symbol(rdz_bit_reader *in, const rdz_huffman_code *code);

static inline void rdz_emit_symbol(rdz_packer *packer, const rdz_huffman_code *code,
                                   unsigned symbol)
{
    rdz_emit_low_bits(packer, code->words[symbol], code->lengths[symbol]);
}

#endif
