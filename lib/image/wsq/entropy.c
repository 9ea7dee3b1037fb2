/* Decodes WSQ's entropy coding: Huffman codes for the quantized coefficients, and for runs of
 * zeros. */
#include "lib/image/wsq/wsq.h"

#include "lib/sys/array.h"

#include <string.h>

/* The symbols, fixed by the format. Those named with 8 or 16 are escapes: a number of so many bits
 * follows them. */
enum {
    LONGEST_SHORT_RUN = 100, /* up to here, a symbol is so many zeros */
    POSITIVE_8,
    NEGATIVE_8,
    POSITIVE_16,
    NEGATIVE_16,
    RUN_8,
    RUN_16,
    SYMBOL_OF_ZERO = 180, /* any other symbol is a coefficient with this added */
    LAST_SYMBOL = 254
};

bool rdz_wsq_read_huffman(rdz_reader *segment, rdz_wsq_huffman *table)
{
    uint32_t code = 0; /* the next that is free */
    uint32_t total = 0;
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++) {
        uint32_t count = (uint32_t)rdz_get_uint(segment, 1);
        table->index_offsets[length] = (int32_t)total - (int32_t)code;
        code += count;
        total += count;
        if (code > 1U << length || total > sizeof table->symbols)
            return false;
        table->limits[length] = code << (RDZ_WSQ_CODE_BITS - length);
        code *= 2;
    }
    const uint8_t *symbols = rdz_get_bytes(segment, total);
    if (!symbols)
        return false;
    memcpy(table->symbols, symbols, total);
    return true;
}

enum {
    WINDOW_BITS = 64,
    MAX_ESCAPE_BITS = 16
};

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

static uint32_t take_bits(bit_reader *bits, unsigned count)
{
    uint32_t value = (uint32_t)(bits->window >> (WINDOW_BITS - count));
    bits->window <<= count;
    bits->count -= count;
    return value;
}

static ridgez_status skip_zeros(rdz_wsq_coefficients *out, uint32_t count)
{
    out->position += count;
    return out->position > out->limit ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}

static inline ridgez_status put_value(rdz_wsq_coefficients *out, int32_t value)
{
    rdz_wsq_coefficient coefficient = {(uint32_t)out->position, value};
    out->position++;
    if (out->position > out->limit)
        return RIDGEZ_ERROR_DAMAGED;
    if (value && !ARRAY_APPEND(out->items, out->count, out->capacity, coefficient))
        return RIDGEZ_ERROR_MEMORY;
    return RIDGEZ_OK;
}

static ridgez_status put_escape(rdz_wsq_coefficients *out, unsigned symbol, bit_reader *bits)
{
    bool wide = symbol == POSITIVE_16 || symbol == NEGATIVE_16 || symbol == RUN_16;
    unsigned count = wide ? 16 : 8;
    if (count > bits->count)
        return RIDGEZ_ERROR_DAMAGED;
    uint32_t number = take_bits(bits, count);
    if (symbol == RUN_8 || symbol == RUN_16)
        return skip_zeros(out, number);
    bool negative = symbol == NEGATIVE_8 || symbol == NEGATIVE_16;
    return put_value(out, negative ? -(int32_t)number : (int32_t)number);
}

static ridgez_status put_symbol(rdz_wsq_coefficients *out, unsigned symbol, bit_reader *bits)
{
    if (symbol == 0 || symbol > LAST_SYMBOL)
        return RIDGEZ_ERROR_DAMAGED;
    if (symbol <= LONGEST_SHORT_RUN)
        return skip_zeros(out, symbol);
    if (symbol <= RUN_16)
        return put_escape(out, symbol, bits);
    return put_value(out, (int32_t)symbol - SYMBOL_OF_ZERO);
}

ridgez_status rdz_wsq_decode(rdz_reader *file, const rdz_wsq_huffman *table,
                             rdz_wsq_coefficients *coefficients)
{
    bit_reader bits = {0};
    ridgez_status status = RIDGEZ_OK;
    while (!status) {
        if (bits.count < RDZ_WSQ_CODE_BITS + MAX_ESCAPE_BITS)
            refill(&bits, file);
        uint32_t next = (uint32_t)(bits.window >> (WINDOW_BITS - RDZ_WSQ_CODE_BITS));
        unsigned length = 1;
        while (length <= RDZ_WSQ_CODE_BITS && next >= table->limits[length])
            length++;
        /* The data ends where no whole code is left. Only the padding of one byte may remain. */
        if (length > bits.count || length > RDZ_WSQ_CODE_BITS)
            return bits.count <= 8 ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
        int32_t code = (int32_t)take_bits(&bits, length);
        unsigned symbol = table->symbols[table->index_offsets[length] + code];
        status = put_symbol(coefficients, symbol, &bits);
    }
    return status;
}
