/* WSQ's entropy coding: Huffman codes for the quantized coefficients, and for runs of zeros.
 *
 * A SCAN is the coded data between two markers. It is a sequence of tokens, and then some bits that
 * pad it to a whole byte. A TOKEN is one symbol and, if that is an escape, the number after it. */
#ifndef RDZ_WSQ_ENTROPY_H
#define RDZ_WSQ_ENTROPY_H

#include "lib/base/bytes.h"
#include "lib/image/wsq/wsq.h"

/* The symbols, fixed by the format. Those named with 8 or 16 are escapes: a number of so many bits
 * follows them. */
enum {
    RDZ_WSQ_LONGEST_SHORT_RUN = 100, /* from 1 up to here, a symbol is so many zeros */
    RDZ_WSQ_POSITIVE_8,
    RDZ_WSQ_NEGATIVE_8,
    RDZ_WSQ_POSITIVE_16,
    RDZ_WSQ_NEGATIVE_16,
    RDZ_WSQ_RUN_8,
    RDZ_WSQ_RUN_16,
    RDZ_WSQ_FIRST_VALUE,
    RDZ_WSQ_SYMBOL_OF_ZERO = 180, /* a symbol from the first value on is a coefficient plus this */
    RDZ_WSQ_LAST_SYMBOL = 254,
    RDZ_WSQ_SYMBOLS = 256 /* a table may list any byte */
};

/* The symbol is in the low byte, and an escape's number above it. */
typedef int32_t rdz_wsq_token;

static inline rdz_wsq_token rdz_wsq_token_of(int32_t symbol, int32_t number)
{
    return number << 8 | symbol;
}

static inline int32_t rdz_wsq_symbol(rdz_wsq_token token)
{
    return token & UINT8_MAX;
}

static inline int32_t rdz_wsq_number(rdz_wsq_token token)
{
    return token >> 8;
}

static inline bool rdz_wsq_is_symbol(int32_t symbol)
{
    return symbol >= 1 && symbol <= RDZ_WSQ_LAST_SYMBOL;
}

static inline bool rdz_wsq_is_escape(int32_t symbol)
{
    return symbol > RDZ_WSQ_LONGEST_SHORT_RUN && symbol < RDZ_WSQ_FIRST_VALUE;
}

static inline bool rdz_wsq_is_run_escape(int32_t symbol)
{
    return symbol == RDZ_WSQ_RUN_8 || symbol == RDZ_WSQ_RUN_16;
}

/* The bits of the number that follows a symbol. */
static inline unsigned rdz_wsq_number_bits(int32_t symbol)
{
    if (!rdz_wsq_is_escape(symbol))
        return 0;
    const bool is_narrow =
        symbol == RDZ_WSQ_POSITIVE_8 || symbol == RDZ_WSQ_NEGATIVE_8 || symbol == RDZ_WSQ_RUN_8;
    return is_narrow ? 8 : 16;
}

/* What a token stands for: so many coefficients, which all have one value. */
typedef struct {
    uint32_t count;
    int32_t value;
} rdz_wsq_stretch;

static inline rdz_wsq_stretch rdz_wsq_stretch_of(rdz_wsq_token token)
{
    const int32_t symbol = rdz_wsq_symbol(token);
    if (__builtin_expect(!rdz_wsq_is_escape(symbol), 1)) {
        /* Runs and values alternate at random, so a mask is quicker than a branch. */
        const int32_t if_value = -(symbol >= RDZ_WSQ_FIRST_VALUE);
        const int32_t count = symbol - ((symbol - 1) & if_value);
        return (rdz_wsq_stretch){(uint32_t)count, (symbol - RDZ_WSQ_SYMBOL_OF_ZERO) & if_value};
    }
    const int32_t number = rdz_wsq_number(token);
    if (rdz_wsq_is_run_escape(symbol))
        return (rdz_wsq_stretch){(uint32_t)number, 0};
    const bool is_negative = symbol == RDZ_WSQ_NEGATIVE_8 || symbol == RDZ_WSQ_NEGATIVE_16;
    return (rdz_wsq_stretch){1, is_negative ? -number : number};
}

/* A Huffman table as the file states it. The code is canonical, as in JPEG. */
typedef struct {
    uint8_t slot;                          /* by which a block names it */
    uint8_t counts[RDZ_WSQ_CODE_BITS + 1]; /* of the codes of each length, from 1 */
    uint8_t symbols[RDZ_WSQ_SYMBOLS];      /* in the order of their codes */
} rdz_wsq_table;

/* The number of its symbols. */
unsigned rdz_wsq_table_size(const rdz_wsq_table *table);

/* Gives the first code of each length. False if the counts make no code. */
bool rdz_wsq_first_codes(const rdz_wsq_table *table, uint32_t codes[RDZ_WSQ_CODE_BITS + 1]);

/* Reads one table of a segment. False if it is cut short or makes no code. */
bool rdz_wsq_read_table(rdz_reader *content, rdz_wsq_table *table);

typedef struct {
    size_t table; /* its index among all the file's tables */
    size_t token_count;
    uint32_t coefficient_count;
    uint8_t padding;     /* the bits after the last token, with ones above them */
    bool has_spare_byte; /* the last token ends a byte, and all eight bits of padding follow */
} rdz_wsq_scan;

/* Tokens, and not coefficients, are kept, so that the memory follows the file's size and not its
 * header. Starts zeroed; free the items. */
typedef struct {
    rdz_wsq_token *items;
    size_t count, capacity;
    uint32_t coefficient_count; /* for which they stand */
} rdz_wsq_tokens;

/* Decodes up to the next marker, and leaves the reader there. It appends to the tokens, which may
 * not come to stand for more than `max_coefficients`, and fills in all of the scan but its table.
 */
ridgez_status rdz_wsq_read_scan(rdz_reader *file, const rdz_wsq_table *table,
                                uint64_t max_coefficients, rdz_wsq_tokens *tokens,
                                rdz_wsq_scan *scan);

#endif
