/* The syntax of Deflate, RFC 1951, with no prediction: reading and writing the tokens of a block,
 * its Huffman codes, and the header that describes them.
 *
 * The readers check nothing. Only the encoder uses them, on a stream that zlib has inflated. */
#ifndef RDZ_DEFLATE_SYNTAX_H
#define RDZ_DEFLATE_SYNTAX_H

#include "codec/recipe/packings/packing.h"

/* The BTYPE of a block. */
enum {
    RDZ_BLOCK_STORED,
    RDZ_BLOCK_FIXED,
    RDZ_BLOCK_DYNAMIC,
    RDZ_BLOCK_TYPE_BITS = 2
};

enum {
    RDZ_ZLIB_HEADER_BITS = 16,
    RDZ_MIN_MATCH = 3,
    RDZ_MAX_MATCH = 258,
    RDZ_DISTANCE_BITS = 15,
    RDZ_WINDOW = 1 << RDZ_DISTANCE_BITS,
    RDZ_MAX_WORD_BITS = 15 /* of a Huffman code */
};

/* A block has one code for distances, and one for literals, its own end and lengths. */
enum {
    RDZ_BYTE_VALUES = 256,
    RDZ_END_OF_BLOCK = 256,
    RDZ_FIRST_LENGTH_SYMBOL = 257,
    RDZ_MAX_MATCH_SYMBOL = 285, /* stands for RDZ_MAX_MATCH alone */
    RDZ_LITERAL_SYMBOLS = 288,
    RDZ_DISTANCE_SYMBOLS = 32
};

/* The header of a dynamic block lists the word lengths of both codes. That list is run-length
 * coded, by a third Huffman code: the run code, which the RFC calls the code length code. Its
 * symbols 0 to 15 are a single length. */
enum {
    RDZ_REPEAT = 16,     /* the previous length, 3 to 6 times */
    RDZ_FEW_ZEROS = 17,  /* 3 to 10 */
    RDZ_MANY_ZEROS = 18, /* 11 to 138 */
    RDZ_RUN_SYMBOLS = 19
};

/* A header starts with how many lengths it lists of each code, less the minimum. The lengths of the
 * run code follow, in a special order. */
enum {
    RDZ_MIN_LISTED_LITERALS = 257,
    RDZ_LISTED_LITERALS_BITS = 5,
    RDZ_MIN_LISTED_DISTANCES = 1,
    RDZ_LISTED_DISTANCES_BITS = 5,
    RDZ_MIN_LISTED_RUNS = 4,
    RDZ_LISTED_RUNS_BITS = 4,
    RDZ_RUN_WORD_LENGTH_BITS = 3
};

extern const uint8_t rdz_run_code_order[RDZ_RUN_SYMBOLS];

/* A token is a match, a literal, or the end of a block. Only a match has a distance. A literal does
 * not hold its byte, since both directions know the uncompressed data. */
typedef struct {
    uint16_t length, distance;
} rdz_token;

#define RDZ_LITERAL ((rdz_token){.length = 1})
#define RDZ_END_TOKEN ((rdz_token){.length = 0})

static inline bool rdz_is_match(rdz_token token)
{
    return token.distance != 0;
}

static inline bool rdz_is_end(rdz_token token)
{
    return token.length == 0;
}

static inline bool rdz_same_token(rdz_token a, rdz_token b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* Unlike the other packings, Deflate fills each byte from its low bit. */

/* Gives at least the next 17 bits. Those past the end are 0. */
static inline uint32_t rdz_peek_low_bits(const rdz_bit_reader *in)
{
    uint32_t window = 0;
    for (uint64_t i = in->bit / 8 + 3; i-- > in->bit / 8;)
        window = window << 8 | (i < in->size ? in->data[i] : 0U);
    return window >> (in->bit % 8);
}

/* Reads up to 16 bits. */
static inline uint32_t rdz_read_low_bits(rdz_bit_reader *in, unsigned count)
{
    uint32_t value = rdz_peek_low_bits(in) & ((1U << count) - 1);
    in->bit += count;
    return value;
}

static inline void rdz_emit_low_bits(rdz_packer *packer, uint32_t value, unsigned count)
{
    packer->bits |= (uint64_t)value << packer->bit_count;
    packer->bit_count += count;
    while (packer->bit_count >= 8) {
        rdz_emit_byte(packer, (uint32_t)packer->bits);
        packer->bits >>= 8;
        packer->bit_count -= 8;
    }
}

enum {
    RDZ_LOOKUP_SIZE = 1 << 10
};

typedef struct {
    unsigned size;                        /* the number of symbols */
    uint8_t lengths[RDZ_LITERAL_SYMBOLS]; /* 0 for a symbol that has no word */
    uint16_t words[RDZ_LITERAL_SYMBOLS];  /* as they are written, first bit lowest */
    uint16_t lookup[RDZ_LOOKUP_SIZE]; /* by the next ten bits, the least symbol that fits them */
} rdz_huffman_code;

/* A symbol of the run code, with the extra bits that lengthen its run. */
typedef struct {
    uint8_t symbol, extra;
} rdz_length_run;

/* The two codes of a block and, for a dynamic block, all else that its header holds. */
typedef struct {
    rdz_huffman_code literals, distances, runs;
    unsigned listed_literals, listed_distances, listed_runs; /* HLIT, HDIST, HCLEN, plus minimum */
    unsigned run_count;
    rdz_length_run run_list[RDZ_LITERAL_SYMBOLS + RDZ_DISTANCE_SYMBOLS];
} rdz_block_codes;

static inline unsigned rdz_run_extra_bits(unsigned symbol)
{
    static const uint8_t bits[RDZ_RUN_SYMBOLS] = {
        [RDZ_REPEAT] = 2, [RDZ_FEW_ZEROS] = 3, [RDZ_MANY_ZEROS] = 7};
    return bits[symbol];
}

static inline unsigned rdz_shortest_run(unsigned symbol)
{
    if (symbol < RDZ_REPEAT)
        return 1;
    return symbol == RDZ_MANY_ZEROS ? 11 : 3;
}

/* The header lists the lengths of the literal code and of the distance code as one sequence. */
static inline uint8_t *rdz_listed_length(rdz_block_codes *codes, unsigned i)
{
    if (i < codes->listed_literals)
        return &codes->literals.lengths[i];
    return &codes->distances.lengths[i - codes->listed_literals];
}

/* A length or a distance, less its minimum, is written as a symbol and extra bits. The symbols come
 * in groups of 2^group_bits. The first two groups have no extra bits, and each later group has one
 * more than the group before it. */
enum {
    RDZ_LENGTH_GROUP_BITS = 2,
    RDZ_DISTANCE_GROUP_BITS = 1
};

typedef struct {
    unsigned symbol, extra, extra_bits;
} rdz_split_number;

static inline rdz_split_number rdz_split(unsigned value, unsigned group_bits)
{
    unsigned extra_bits = rdz_top_bit(value | 1U << group_bits) - group_bits;
    return (rdz_split_number){.symbol = (extra_bits << group_bits) + (value >> extra_bits),
                              .extra = value & ((1U << extra_bits) - 1),
                              .extra_bits = extra_bits};
}

static inline rdz_split_number rdz_split_length(unsigned length)
{
    if (length == RDZ_MAX_MATCH)
        return (rdz_split_number){.symbol = RDZ_MAX_MATCH_SYMBOL};
    rdz_split_number parts = rdz_split(length - RDZ_MIN_MATCH, RDZ_LENGTH_GROUP_BITS);
    parts.symbol += RDZ_FIRST_LENGTH_SYMBOL;
    return parts;
}

static inline rdz_split_number rdz_split_distance(unsigned distance)
{
    return rdz_split(distance - 1, RDZ_DISTANCE_GROUP_BITS);
}

/* Makes three codes in which no symbol has a word. */
void rdz_clear_codes(rdz_block_codes *codes);
/* Makes the codes of a block of type RDZ_BLOCK_FIXED. */
void rdz_fixed_codes(rdz_block_codes *codes);
/* Gives a code the canonical words for its lengths. */
void rdz_assign_words(rdz_huffman_code *code);

void rdz_read_block_header(rdz_bit_reader *in, rdz_block_codes *codes);
rdz_token rdz_read_token(rdz_bit_reader *in, const rdz_block_codes *codes);

void rdz_emit_block_header(rdz_packer *packer, const rdz_block_codes *codes);
/* Writes the tokens that stand for `bytes`, and then the end of the block. */
void rdz_emit_tokens(rdz_packer *packer, const rdz_block_codes *codes, const rdz_token *tokens,
                     size_t count, const uint8_t *bytes);

#endif
