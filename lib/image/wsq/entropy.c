/* WSQ's entropy coding. */
#include "lib/image/wsq/entropy.h"

#include "lib/sys/array.h"

/* The symbols, fixed by the format. An escape is followed by a number of 8 or 16 bits. */
enum {
    LONGEST_SHORT_RUN = 100, /* up to here, a symbol is so many zeros */
    POSITIVE_8,
    NEGATIVE_8,
    POSITIVE_16,
    NEGATIVE_16,
    RUN_8,
    RUN_16,
    SYMBOL_OF_ZERO = 180, /* the rest are coefficients, with this added */
    LAST_SYMBOL = 254
};

bool rdz_wsq_read_huffman(rdz_reader *segment, rdz_wsq_huffman *table)
{
    uint32_t code = 0, total = 0;
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++) {
        uint32_t count = (uint32_t)rdz_get_uint(segment, 1);
        table->first[length] = (int32_t)total - (int32_t)code;
        code += count;
        total += count;
        if (code > 1U << length || total > sizeof table->symbols)
            return false;
        table->limits[length] = code << (RDZ_WSQ_CODE_BITS - length);
        code *= 2;
    }
    const uint8_t *symbols = rdz_get_bytes(segment, total);
    if (symbols)
        memcpy(table->symbols, symbols, total);
    return symbols;
}

typedef struct {
    uint64_t window; /* the next bits, from the highest down, and then zeros */
    unsigned count;
} bit_reader;

/* A byte of all ones is followed by a stuffed zero, or else begins a marker. */
static void refill(bit_reader *bits, rdz_reader *file)
{
    while (bits->count <= 56 && file->size - file->position >= 2) {
        const uint8_t *next = file->data + file->position;
        if (next[0] == 0xff && next[1])
            return;
        file->position += next[0] == 0xff ? 2 : 1;
        bits->window |= (uint64_t)next[0] << (56 - bits->count);
        bits->count += 8;
    }
}

static uint32_t take_bits(bit_reader *bits, unsigned count)
{
    uint32_t value = (uint32_t)(bits->window >> (64 - count));
    bits->window <<= count;
    bits->count -= count;
    return value;
}

static ridgez_status put_symbol(rdz_wsq_coefficients *out, unsigned symbol, bit_reader *bits)
{
    bool wide = symbol == POSITIVE_16 || symbol == NEGATIVE_16 || symbol == RUN_16;
    unsigned extra = symbol < POSITIVE_8 || symbol > RUN_16 ? 0 : wide ? 16 : 8;
    if (!symbol || symbol > LAST_SYMBOL || extra > bits->count)
        return RIDGEZ_ERROR_DAMAGED;
    int32_t number = (int32_t)(extra ? take_bits(bits, extra) : symbol);
    bool run = symbol <= LONGEST_SHORT_RUN || symbol == RUN_8 || symbol == RUN_16;
    uint32_t position = (uint32_t)out->position;
    out->position += run ? (uint32_t)number : 1;
    if (out->position > out->limit)
        return RIDGEZ_ERROR_DAMAGED;
    int32_t value = !extra                                          ? number - SYMBOL_OF_ZERO
                    : symbol == NEGATIVE_8 || symbol == NEGATIVE_16 ? -number
                                                                    : number;
    if (run || !value ||
        ARRAY_APPEND(out->items, out->count, out->capacity,
                     (struct rdz_wsq_coefficient){position, value}))
        return RIDGEZ_OK;
    return RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_wsq_decode(rdz_reader *file, const rdz_wsq_huffman *table,
                             rdz_wsq_coefficients *coefficients)
{
    bit_reader bits = {0};
    ridgez_status status = RIDGEZ_OK;
    while (!status) {
        if (bits.count < 2 * RDZ_WSQ_CODE_BITS)
            refill(&bits, file);
        uint32_t next = (uint32_t)(bits.window >> (64 - RDZ_WSQ_CODE_BITS));
        unsigned length = 1;
        while (length <= RDZ_WSQ_CODE_BITS && next >= table->limits[length])
            length++;
        /* What pads the last byte makes no whole code. */
        if (length > bits.count || length > RDZ_WSQ_CODE_BITS)
            return bits.count <= 8 ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
        int32_t code = (int32_t)take_bits(&bits, length);
        status = put_symbol(coefficients, table->symbols[table->first[length] + code], &bits);
    }
    return status;
}
