/* Reads WSQ's Huffman tables, and decodes a scan into tokens. */
#include "lib/image/wsq/entropy.h"

#include "lib/sys/array.h"

#include <string.h>

enum {
    WINDOW_BITS = 64,
    MAX_TOKEN_BITS = 2 * RDZ_WSQ_CODE_BITS,
    LOOKUP_BITS = 8,
    LOOKUP_SHIFT = RDZ_WSQ_CODE_BITS - LOOKUP_BITS
};

unsigned rdz_wsq_table_size(const rdz_wsq_table *table)
{
    unsigned size = 0;
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++)
        size += table->counts[length];
    return size;
}

bool rdz_wsq_first_codes(const rdz_wsq_table *table, uint32_t codes[RDZ_WSQ_CODE_BITS + 1])
{
    uint32_t code = 0; /* the next that is free */
    bool fits = rdz_wsq_table_size(table) <= RDZ_WSQ_SYMBOLS;
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++) {
        codes[length] = code;
        code += table->counts[length];
        if (code > 1U << length)
            fits = false;
        code *= 2;
    }
    return fits;
}

bool rdz_wsq_read_table(rdz_reader *content, rdz_wsq_table *table)
{
    *table = (rdz_wsq_table){.slot = (uint8_t)rdz_get_uint(content, 1)};
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++)
        table->counts[length] = (uint8_t)rdz_get_uint(content, 1);
    uint32_t codes[RDZ_WSQ_CODE_BITS + 1];
    if (!rdz_wsq_first_codes(table, codes))
        return false;
    const unsigned size = rdz_wsq_table_size(table);
    const uint8_t *symbols = rdz_get_bytes(content, size);
    if (!symbols)
        return false;
    memcpy(table->symbols, symbols, size);
    return true;
}

/* A table laid out for decoding. The first two arrays go by the length of a code. Seen as the high
 * bits of a 16-bit number, a code lies below the limit of its length, and not below the limit of
 * any shorter length. One more length stands for no code, and ends every search. */
typedef struct {
    uint32_t limits[RDZ_WSQ_CODE_BITS + 2];
    int32_t index_offsets[RDZ_WSQ_CODE_BITS + 1]; /* a code plus this is its symbol's index */
    uint8_t least_lengths[1 << LOOKUP_BITS];      /* of a code that begins with these bits */
} lookup;

static void prepare_lookup(const rdz_wsq_table *table, lookup *codes)
{
    uint32_t first_codes[RDZ_WSQ_CODE_BITS + 1];
    rdz_wsq_first_codes(table, first_codes);
    int32_t index = 0;
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++) {
        const uint32_t end = first_codes[length] + table->counts[length];
        codes->limits[length] = end << (RDZ_WSQ_CODE_BITS - length);
        codes->index_offsets[length] = index - (int32_t)first_codes[length];
        index += table->counts[length];
    }
    codes->limits[RDZ_WSQ_CODE_BITS + 1] = UINT32_MAX;

    uint8_t length = 1;
    for (uint32_t start = 0; start < sizeof codes->least_lengths; start++) {
        while (start << LOOKUP_SHIFT >= codes->limits[length])
            length++;
        codes->least_lengths[start] = length;
    }
}

typedef struct {
    uint64_t window; /* the next bits, from the highest down, and then zeros */
    unsigned count;
} bit_reader;

/* Stops at a marker. A byte of 0xff that is coded data has a zero stuffed after it. */
static void refill(bit_reader *bits, rdz_reader *file)
{
    while (bits->count <= WINDOW_BITS - 8 && file->size - file->position >= 2) {
        const uint8_t *next = file->data + file->position;
        if (next[0] == 0xff && next[1])
            return;
        file->position += next[0] == 0xff ? 2 : 1;
        bits->window |= (uint64_t)next[0] << (WINDOW_BITS - 8 - bits->count);
        bits->count += 8;
    }
}

static int32_t take_bits(bit_reader *bits, unsigned count)
{
    const int32_t value = (int32_t)(bits->window >> (WINDOW_BITS - count));
    bits->window <<= count;
    bits->count -= count;
    return value;
}

/* The length of the next code, or 0 if no whole code is left. */
static unsigned next_length(const bit_reader *bits, const lookup *codes)
{
    const uint32_t next = (uint32_t)(bits->window >> (WINDOW_BITS - RDZ_WSQ_CODE_BITS));
    unsigned length = codes->least_lengths[next >> LOOKUP_SHIFT];
    while (next >= codes->limits[length])
        length++;
    return length <= bits->count && length <= RDZ_WSQ_CODE_BITS ? length : 0;
}

/* Only the padding of one byte may remain. */
static ridgez_status take_padding(bit_reader *bits, rdz_wsq_scan *scan)
{
    if (bits->count > 8)
        return RIDGEZ_ERROR_DAMAGED;
    scan->has_spare_byte = bits->count == 8;
    scan->padding = (uint8_t)(UINT8_MAX << bits->count);
    if (bits->count)
        scan->padding |= (uint8_t)take_bits(bits, bits->count);
    return RIDGEZ_OK;
}

ridgez_status rdz_wsq_read_scan(rdz_reader *file, const rdz_wsq_table *table,
                                uint64_t max_coefficients, rdz_wsq_tokens *tokens,
                                rdz_wsq_scan *scan)
{
    lookup codes;
    prepare_lookup(table, &codes);
    const size_t first_token = tokens->count;
    uint64_t position = tokens->coefficient_count;
    bit_reader bits = {0};
    for (;;) {
        if (bits.count < MAX_TOKEN_BITS)
            refill(&bits, file);
        const unsigned length = next_length(&bits, &codes);
        if (!length)
            break;
        const int32_t code = take_bits(&bits, length);
        const int32_t symbol = table->symbols[codes.index_offsets[length] + code];
        const unsigned number_bits = rdz_wsq_number_bits(symbol);
        if (!rdz_wsq_is_symbol(symbol) || number_bits > bits.count)
            return RIDGEZ_ERROR_DAMAGED;
        const int32_t number = number_bits ? take_bits(&bits, number_bits) : 0;
        const rdz_wsq_token token = rdz_wsq_token_of(symbol, number);
        position += rdz_wsq_stretch_of(token).count;
        if (position > max_coefficients)
            return RIDGEZ_ERROR_DAMAGED;
        if (!ARRAY_APPEND(tokens->items, tokens->count, tokens->capacity, token))
            return RIDGEZ_ERROR_MEMORY;
    }
    scan->token_count = tokens->count - first_token;
    scan->coefficient_count = (uint32_t)position - tokens->coefficient_count;
    tokens->coefficient_count = (uint32_t)position;
    return take_padding(&bits, scan);
}
