/* Reads and writes the parts of a Deflate block, as RFC 1951 defines them. */
#include "codec/recipe/packings/deflate/syntax.h"

const uint8_t rdz_run_code_order[RDZ_RUN_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};

static uint32_t reverse_word(uint32_t word, unsigned length)
{
    uint32_t reversed = 0;
    for (unsigned i = 0; i < length; i++)
        reversed = reversed << 1 | (word >> i & 1);
    return reversed;
}

void rdz_assign_words(rdz_huffman_code *code)
{
    uint32_t counts[RDZ_MAX_WORD_BITS + 1] = {0};
    for (unsigned symbol = 0; symbol < code->size; symbol++)
        counts[code->lengths[symbol]]++;

    /* The words of one length are consecutive numbers. This holds the one after the last. */
    uint32_t ends[RDZ_MAX_WORD_BITS + 1] = {0};
    for (unsigned length = 1; length <= RDZ_MAX_WORD_BITS; length++)
        ends[length] = 2 * ends[length - 1] + counts[length];

    /* The symbols are taken from last to first, so that the least one stays in the lookup table. */
    memset(code->lookup, 0, sizeof code->lookup);
    for (unsigned symbol = code->size; symbol-- > 0;) {
        unsigned length = code->lengths[symbol];
        code->words[symbol] = 0;
        if (!length)
            continue;
        uint32_t word = reverse_word(--ends[length], length);
        code->words[symbol] = (uint16_t)word;
        for (uint32_t bits = word % RDZ_LOOKUP_SIZE; bits < RDZ_LOOKUP_SIZE; bits += 1U << length)
            code->lookup[bits] = (uint16_t)symbol;
    }
}

/* The lookup finds a word of up to ten bits at once. For a longer word it gives the symbol at which
 * to start searching. */
static inline unsigned read_symbol(rdz_bit_reader *in, const rdz_huffman_code *code)
{
    uint32_t window = rdz_peek_low_bits(in);
    for (unsigned symbol = code->lookup[window % RDZ_LOOKUP_SIZE]; symbol < code->size; symbol++) {
        unsigned length = code->lengths[symbol];
        if (length && (window & ((1U << length) - 1)) == code->words[symbol]) {
            in->bit += length;
            return symbol;
        }
    }
    return 0;
}

static inline void emit_symbol(rdz_packer *packer, const rdz_huffman_code *code, unsigned symbol)
{
    rdz_emit_low_bits(packer, code->words[symbol], code->lengths[symbol]);
}

void rdz_clear_codes(rdz_block_codes *codes)
{
    memset(codes, 0, sizeof *codes);
    codes->literals.size = RDZ_LITERAL_SYMBOLS;
    codes->distances.size = RDZ_DISTANCE_SYMBOLS;
    codes->runs.size = RDZ_RUN_SYMBOLS;
}

/* The lengths are those of section 3.2.6 of the RFC. */
void rdz_fixed_codes(rdz_block_codes *codes)
{
    static const struct {
        uint16_t first, last;
        uint8_t length;
    } ranges[] = {{0, 143, 8}, {144, 255, 9}, {256, 279, 7}, {280, 287, 8}};
    const uint8_t distance_length = 5;

    rdz_clear_codes(codes);
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        for (unsigned symbol = ranges[i].first; symbol <= ranges[i].last; symbol++)
            codes->literals.lengths[symbol] = ranges[i].length;
    memset(codes->distances.lengths, distance_length, RDZ_DISTANCE_SYMBOLS);
    rdz_assign_words(&codes->literals);
    rdz_assign_words(&codes->distances);
}

/* Reads the lengths of the literal and distance codes, and keeps the runs that gave them. */
static void read_length_runs(rdz_bit_reader *in, rdz_block_codes *codes)
{
    unsigned total = codes->listed_literals + codes->listed_distances;
    unsigned length = 0;
    for (unsigned i = 0; i < total;) {
        unsigned symbol = read_symbol(in, &codes->runs);
        unsigned extra = rdz_read_low_bits(in, rdz_run_extra_bits(symbol));
        codes->run_list[codes->run_count++] = (rdz_length_run){(uint8_t)symbol, (uint8_t)extra};
        if (symbol < RDZ_REPEAT)
            length = symbol;
        else if (symbol != RDZ_REPEAT)
            length = 0;
        unsigned end = i + rdz_shortest_run(symbol) + extra;
        for (; i < end && i < total; i++)
            *rdz_listed_length(codes, i) = (uint8_t)length;
    }
}

void rdz_read_block_header(rdz_bit_reader *in, rdz_block_codes *codes)
{
    rdz_clear_codes(codes);
    codes->listed_literals =
        RDZ_MIN_LISTED_LITERALS + rdz_read_low_bits(in, RDZ_LISTED_LITERALS_BITS);
    codes->listed_distances =
        RDZ_MIN_LISTED_DISTANCES + rdz_read_low_bits(in, RDZ_LISTED_DISTANCES_BITS);
    codes->listed_runs = RDZ_MIN_LISTED_RUNS + rdz_read_low_bits(in, RDZ_LISTED_RUNS_BITS);
    for (unsigned i = 0; i < codes->listed_runs; i++)
        codes->runs.lengths[rdz_run_code_order[i]] =
            (uint8_t)rdz_read_low_bits(in, RDZ_RUN_WORD_LENGTH_BITS);
    rdz_assign_words(&codes->runs);
    read_length_runs(in, codes);
    rdz_assign_words(&codes->literals);
    rdz_assign_words(&codes->distances);
}

void rdz_emit_block_header(rdz_packer *packer, const rdz_block_codes *codes)
{
    rdz_emit_low_bits(packer, codes->listed_literals - RDZ_MIN_LISTED_LITERALS,
                      RDZ_LISTED_LITERALS_BITS);
    rdz_emit_low_bits(packer, codes->listed_distances - RDZ_MIN_LISTED_DISTANCES,
                      RDZ_LISTED_DISTANCES_BITS);
    rdz_emit_low_bits(packer, codes->listed_runs - RDZ_MIN_LISTED_RUNS, RDZ_LISTED_RUNS_BITS);
    for (unsigned i = 0; i < codes->listed_runs; i++)
        rdz_emit_low_bits(packer, codes->runs.lengths[rdz_run_code_order[i]],
                          RDZ_RUN_WORD_LENGTH_BITS);
    for (unsigned i = 0; i < codes->run_count; i++) {
        rdz_length_run run = codes->run_list[i];
        emit_symbol(packer, &codes->runs, run.symbol);
        rdz_emit_low_bits(packer, run.extra, rdz_run_extra_bits(run.symbol));
    }
}

/* The reverse of rdz_split: reads a symbol's extra bits, and gives the number. */
static unsigned read_number(rdz_bit_reader *in, unsigned symbol, unsigned group_bits)
{
    unsigned group = symbol >> group_bits;
    unsigned extra_bits = group ? group - 1 : 0;
    unsigned high_bits = symbol - (extra_bits << group_bits);
    return high_bits << extra_bits | rdz_read_low_bits(in, extra_bits);
}

rdz_token rdz_read_token(rdz_bit_reader *in, const rdz_block_codes *codes)
{
    unsigned symbol = read_symbol(in, &codes->literals);
    if (symbol < RDZ_END_OF_BLOCK)
        return RDZ_LITERAL;
    if (symbol == RDZ_END_OF_BLOCK)
        return RDZ_END_TOKEN;
    unsigned length = RDZ_MAX_MATCH;
    if (symbol != RDZ_MAX_MATCH_SYMBOL)
        length = RDZ_MIN_MATCH +
                 read_number(in, symbol - RDZ_FIRST_LENGTH_SYMBOL, RDZ_LENGTH_GROUP_BITS);
    symbol = read_symbol(in, &codes->distances);
    unsigned distance = 1 + read_number(in, symbol, RDZ_DISTANCE_GROUP_BITS);
    return (rdz_token){(uint16_t)length, (uint16_t)distance};
}

static inline void emit_number(rdz_packer *packer, const rdz_huffman_code *code,
                               rdz_split_number number)
{
    emit_symbol(packer, code, number.symbol);
    rdz_emit_low_bits(packer, number.extra, number.extra_bits);
}

void rdz_emit_tokens(rdz_packer *packer, const rdz_block_codes *codes, const rdz_token *tokens,
                     size_t count, const uint8_t *bytes)
{
    rdz_packer local = *packer; /* the compiler can keep a local copy in registers */
    for (size_t i = 0; i < count; i++) {
        rdz_token token = tokens[i];
        if (rdz_is_match(token)) {
            emit_number(&local, &codes->literals, rdz_split_length(token.length));
            emit_number(&local, &codes->distances, rdz_split_distance(token.distance));
        } else {
            emit_symbol(&local, &codes->literals, *bytes);
        }
        bytes += token.length;
    }
    emit_symbol(&local, &codes->literals, RDZ_END_OF_BLOCK);
    *packer = local;
}
