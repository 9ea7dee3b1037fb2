/* Reads and writes the parts of a Deflate block. */
#include "codec/recipe/deflate/block.h"

#include "lib/base/integer.h"

const uint8_t rdz_run_code_order[RDZ_RUN_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};

static inline void emit_symbol(rdz_packer *packer, const rdz_huffman_code *code, unsigned symbol)
{
    rdz_emit_low_bits(packer, code->words[symbol], code->lengths[symbol]);
}

void rdz_assign_words(rdz_huffman_code *code)
{
    uint32_t next[RDZ_MAX_CODE_BITS + 1] = {0};
    for (unsigned s = 0; s < code->size; s++)
        next[code->lengths[s]]++;
    for (uint32_t length = 1, first = 0; length <= RDZ_MAX_CODE_BITS; length++) {
        next[length] += first; /* one past its last word */
        first = 2 * next[length];
    }
    memset(code->quick, 0, sizeof code->quick);
    for (unsigned s = code->size; s--;) {
        uint32_t length = code->lengths[s], word = --next[length], reversed = 0;
        for (uint32_t i = 0; i < length; i++)
            reversed = reversed << 1 | (word >> i & 1);
        code->words[s] = (uint16_t)reversed;
        for (size_t i = reversed % RDZ_COUNT(code->quick); length && i < RDZ_COUNT(code->quick);
             i += (size_t)1 << length)
            code->quick[i] = (uint16_t)s;
    }
}

static inline unsigned read_symbol(rdz_bit_reader *in, const rdz_huffman_code *code)
{
    uint32_t window = rdz_peek_low_bits(in);
    for (unsigned s = code->quick[window % RDZ_COUNT(code->quick)]; s < code->size; s++)
        if (code->lengths[s] && (window & ((1U << code->lengths[s]) - 1)) == code->words[s]) {
            in->bit += code->lengths[s];
            return s;
        }
    return 0;
}

void rdz_clear_codes(rdz_block_codes *codes)
{
    memset(codes, 0, sizeof *codes);
    codes->literals.size = RDZ_LITERAL_SYMBOLS;
    codes->distances.size = RDZ_DISTANCE_SYMBOLS;
    codes->runs.size = RDZ_RUN_SYMBOLS;
}

void rdz_fixed_codes(rdz_block_codes *codes)
{
    rdz_clear_codes(codes);
    for (unsigned s = 0; s < RDZ_LITERAL_SYMBOLS; s++)
        codes->literals.lengths[s] = s < 144 ? 8 : s < 256 ? 9 : s < 280 ? 7 : 8;
    memset(codes->distances.lengths, 5, RDZ_DISTANCE_SYMBOLS);
    rdz_assign_words(&codes->literals);
    rdz_assign_words(&codes->distances);
}

void rdz_read_header(rdz_bit_reader *in, rdz_block_codes *codes)
{
    rdz_clear_codes(codes);
    codes->literal_count = RDZ_MIN_LITERAL_COUNT + rdz_read_low_bits(in, 5);
    codes->distance_count = 1 + rdz_read_low_bits(in, 5);
    codes->run_code_count = RDZ_MIN_RUN_CODE_COUNT + rdz_read_low_bits(in, 4);
    for (unsigned i = 0; i < codes->run_code_count; i++)
        codes->runs.lengths[rdz_run_code_order[i]] = (uint8_t)rdz_read_low_bits(in, 3);
    rdz_assign_words(&codes->runs);
    unsigned total = codes->literal_count + codes->distance_count, length = 0;
    for (unsigned i = 0; i < total;) {
        unsigned symbol = read_symbol(in, &codes->runs);
        unsigned extra = rdz_read_low_bits(in, rdz_run_extra_bits(symbol));
        codes->run_list[codes->run_count].symbol = (uint8_t)symbol;
        codes->run_list[codes->run_count++].extra = (uint8_t)extra;
        length = symbol < RDZ_REPEAT ? symbol : symbol == RDZ_REPEAT ? length : 0;
        for (unsigned end = i + rdz_shortest_run(symbol) + extra; i < end && i < total; i++)
            *rdz_listed_length(codes, i) = (uint8_t)length;
    }
    rdz_assign_words(&codes->literals);
    rdz_assign_words(&codes->distances);
}

void rdz_emit_header(rdz_packer *packer, const rdz_block_codes *codes)
{
    rdz_emit_low_bits(packer, codes->literal_count - RDZ_MIN_LITERAL_COUNT, 5);
    rdz_emit_low_bits(packer, codes->distance_count - 1, 5);
    rdz_emit_low_bits(packer, codes->run_code_count - RDZ_MIN_RUN_CODE_COUNT, 4);
    for (unsigned i = 0; i < codes->run_code_count; i++)
        rdz_emit_low_bits(packer, codes->runs.lengths[rdz_run_code_order[i]], 3);
    for (unsigned i = 0; i < codes->run_count; i++) {
        unsigned symbol = codes->run_list[i].symbol;
        emit_symbol(packer, &codes->runs, symbol);
        rdz_emit_low_bits(packer, codes->run_list[i].extra, rdz_run_extra_bits(symbol));
    }
}

static unsigned read_number(rdz_bit_reader *in, unsigned symbol, unsigned group_bits)
{
    unsigned bits = symbol >> group_bits ? (symbol >> group_bits) - 1 : 0;
    return (symbol - (bits << group_bits)) << bits | rdz_read_low_bits(in, bits);
}

rdz_token rdz_read_token(rdz_bit_reader *in, const rdz_block_codes *codes)
{
    unsigned symbol = read_symbol(in, &codes->literals);
    if (symbol <= RDZ_END_OF_BLOCK)
        return (rdz_token){symbol < RDZ_END_OF_BLOCK, 0};
    unsigned length = symbol == RDZ_LONGEST_SYMBOL
                          ? RDZ_MAX_MATCH
                          : RDZ_MIN_MATCH + read_number(in, symbol - RDZ_FIRST_LENGTH_SYMBOL, 2);
    symbol = read_symbol(in, &codes->distances);
    return (rdz_token){(uint16_t)length, (uint16_t)(1 + read_number(in, symbol, 1))};
}

void rdz_emit_tokens(rdz_packer *packer, const rdz_block_codes *codes, const rdz_token *tokens,
                     size_t count, const uint8_t *bytes)
{
    rdz_packer copy = *packer; /* it stays in registers */
    for (size_t i = 0; i < count; bytes += tokens[i++].length) {
        rdz_token token = tokens[i];
        if (!token.distance) {
            emit_symbol(&copy, &codes->literals, *bytes);
            continue;
        }
        rdz_split_number length = rdz_split_length(token.length),
                         distance = rdz_split_distance(token.distance);
        emit_symbol(&copy, &codes->literals, length.symbol);
        rdz_emit_low_bits(&copy, length.extra, length.extra_bits);
        emit_symbol(&copy, &codes->distances, distance.symbol);
        rdz_emit_low_bits(&copy, distance.extra, distance.extra_bits);
    }
    emit_symbol(&copy, &codes->literals, RDZ_END_OF_BLOCK);
    *packer = copy;
}
