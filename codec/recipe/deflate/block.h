/* The syntax of a Deflate block, RFC 1951: its Huffman codes, its header and its tokens. */
#ifndef RDZ_DEFLATE_BLOCK_H
#define RDZ_DEFLATE_BLOCK_H

#include "codec/recipe/packing.h"

enum {
    RDZ_BLOCK_STORED,
    RDZ_BLOCK_FIXED,
    RDZ_BLOCK_DYNAMIC
};

enum {
    RDZ_ZLIB_HEADER_BITS = 16,
    RDZ_MIN_MATCH = 3,
    RDZ_MAX_MATCH = 258,
    RDZ_DISTANCE_BITS = 15,
    RDZ_MAX_CODE_BITS = 15,
    RDZ_DISTANCE_SYMBOLS = 32,
    RDZ_LITERAL_SYMBOLS = 288, /* with the end of the block and the lengths */
    RDZ_END_OF_BLOCK = 256,
    RDZ_FIRST_LENGTH_SYMBOL,
    RDZ_LONGEST_SYMBOL = 285 /* stands for RDZ_MAX_MATCH alone */
};

/* A header gives the code lengths by a code of its own, with three symbols for runs. */
enum {
    RDZ_REPEAT = 16, /* the last length, 3 to 6 times */
    RDZ_FEW_ZEROS,   /* 3 to 10 */
    RDZ_MANY_ZEROS,  /* 11 to 138 */
    RDZ_RUN_SYMBOLS,
    RDZ_MIN_LITERAL_COUNT = 257,
    RDZ_MIN_RUN_CODE_COUNT = 4
};

extern const uint8_t rdz_run_code_order[RDZ_RUN_SYMBOLS];

/* A literal has length 1 and distance 0, and the end of a block has length 0. */
typedef struct {
    uint16_t length, distance;
} rdz_token;

#define RDZ_LITERAL ((rdz_token){1, 0})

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

static inline unsigned rdz_run_extra_bits(unsigned symbol)
{
    return symbol < RDZ_REPEAT ? 0 : symbol == RDZ_MANY_ZEROS ? 7 : symbol - RDZ_REPEAT + 2;
}

static inline unsigned rdz_shortest_run(unsigned symbol)
{
    return symbol < RDZ_REPEAT ? 1 : symbol == RDZ_MANY_ZEROS ? 11 : 3;
}

/* The header lists the lengths of both codes as one sequence. */
static inline uint8_t *rdz_listed_length(rdz_block_codes *codes, unsigned i)
{
    return i < codes->literal_count ? &codes->literals.lengths[i]
                                    : &codes->distances.lengths[i - codes->literal_count];
}

/* A length or distance, less its least value, is a symbol and extra bits. The symbols come in
 * groups of 2^group_bits, and each group after the second has one more extra bit. */
typedef struct {
    unsigned symbol, extra, extra_bits;
} rdz_split_number;

static inline rdz_split_number rdz_split(unsigned value, unsigned group_bits)
{
    unsigned width = 32 - (unsigned)__builtin_clz(value | 1U << group_bits);
    unsigned bits = width - group_bits - 1;
    return (rdz_split_number){(bits << group_bits) + (value >> bits), value & ((1U << bits) - 1),
                              bits};
}

static inline rdz_split_number rdz_split_length(unsigned length)
{
    rdz_split_number parts = rdz_split(length - RDZ_MIN_MATCH, 2);
    parts.symbol += RDZ_FIRST_LENGTH_SYMBOL;
    return length == RDZ_MAX_MATCH ? (rdz_split_number){RDZ_LONGEST_SYMBOL, 0, 0} : parts;
}

static inline rdz_split_number rdz_split_distance(unsigned distance)
{
    return rdz_split(distance - 1, 1);
}

void rdz_clear_codes(rdz_block_codes *codes);
void rdz_fixed_codes(rdz_block_codes *codes);
/* Gives the code the canonical words for its lengths. */
void rdz_assign_words(rdz_huffman_code *code);

void rdz_read_header(rdz_bit_reader *in, rdz_block_codes *codes);
rdz_token rdz_read_token(rdz_bit_reader *in, const rdz_block_codes *codes);

void rdz_emit_header(rdz_packer *packer, const rdz_block_codes *codes);
/* The tokens that stand for `bytes`, and the end of the block. */
void rdz_emit_tokens(rdz_packer *packer, const rdz_block_codes *codes, const rdz_token *tokens,
                     size_t count, const uint8_t *bytes);

#endif
