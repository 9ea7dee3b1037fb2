/* Writes a WSQ file from its parts: the reverse of lib/image/wsq/syntax.c. */
#include "codec/wsq/image.h"

#include <string.h>

enum {
    WORD_BITS = 32, /* which no token exceeds */
    WORD_BYTES = WORD_BITS / 8,
    TABLE_FIELDS_SIZE = 1 + RDZ_WSQ_CODE_BITS /* the slot, and the counts of the codes */
};

/* Room of a fixed size. A failure is sticky. */
typedef struct {
    uint8_t *next, *end;
    bool failed;
} output;

static inline void put_byte(output *out, uint32_t byte)
{
    if (out->next == out->end)
        out->failed = true;
    else
        *out->next++ = (uint8_t)byte;
}

static void put_bytes(output *out, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_byte(out, bytes[i]);
}

/* A table laid out for writing. Both arrays go by the symbol, and include an escape's number. */
typedef struct {
    uint32_t codes[RDZ_WSQ_SYMBOLS];  /* with zeros in the place of that number */
    uint8_t lengths[RDZ_WSQ_SYMBOLS]; /* 0 if the table lacks the symbol */
} code_book;

/* A symbol that the table lists twice gets the first of its codes. */
static void prepare_book(const rdz_wsq_table *table, code_book *book)
{
    memset(book, 0, sizeof *book);
    uint32_t first_codes[RDZ_WSQ_CODE_BITS + 1];
    rdz_wsq_first_codes(table, first_codes);
    const uint8_t *symbol = table->symbols;
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++) {
        for (unsigned i = 0; i < table->counts[length]; i++, symbol++) {
            if (book->lengths[*symbol])
                continue;
            const unsigned number_bits = rdz_wsq_number_bits(*symbol);
            book->codes[*symbol] = (first_codes[length] + i) << number_bits;
            book->lengths[*symbol] = (uint8_t)(length + number_bits);
        }
    }
}

/* A zero is stuffed after each 0xff, which would otherwise begin a marker. */
static inline void put_coded_byte(output *out, uint32_t byte)
{
    put_byte(out, byte);
    if ((uint8_t)byte == 0xff)
        put_byte(out, 0);
}

/* Adding 1 to a byte of 0xff is the only way to clear its high bit. */
static inline bool has_byte_of_ones(uint32_t word)
{
    const uint32_t ones = (uint32_t)RDZ_EACH_BYTE;
    return (word & ~(word + ones) & 0x80 * ones) != 0;
}

static inline void put_coded_word(output *out, uint32_t word)
{
    if (has_byte_of_ones(word) || out->end - out->next < WORD_BYTES) {
        for (int shift = WORD_BITS - 8; shift >= 0; shift -= 8)
            put_coded_byte(out, word >> shift);
        return;
    }
    out->next[0] = (uint8_t)(word >> 24);
    out->next[1] = (uint8_t)(word >> 16);
    out->next[2] = (uint8_t)(word >> 8);
    out->next[3] = (uint8_t)word;
    out->next += WORD_BYTES;
}

/* The output goes in and out by value, so that the loop can keep it in registers. */
static output put_scan(output out, const rdz_wsq_file *file, const rdz_wsq_scan *scan,
                       size_t first_token)
{
    code_book book;
    prepare_book(&file->tables.items[scan->table], &book);
    const rdz_wsq_token *tokens = file->tokens.items;
    const size_t end = first_token + scan->token_count;
    uint64_t window = 0; /* its lowest `count` bits are not written yet */
    unsigned count = 0;
    for (size_t i = first_token; i < end; i++) {
        const int32_t symbol = rdz_wsq_symbol(tokens[i]);
        const unsigned length = book.lengths[symbol];
        out.failed |= length == 0;
        window = window << length | book.codes[symbol] | (uint32_t)rdz_wsq_number(tokens[i]);
        count += length;
        if (count >= WORD_BITS) {
            count -= WORD_BITS;
            put_coded_word(&out, (uint32_t)(window >> count));
        }
    }
    for (; count >= 8; count -= 8)
        put_coded_byte(&out, (uint32_t)(window >> (count - 8)));
    if (count || scan->has_spare_byte) {
        const unsigned padding_bits = 8 - count;
        const uint32_t padding = scan->padding & ((1U << padding_bits) - 1);
        put_coded_byte(&out, (uint32_t)window << padding_bits | padding);
    }
    return out;
}

static void put_marker(output *out, uint8_t code, size_t fill)
{
    for (size_t i = 0; i <= fill; i++)
        put_byte(out, 0xff);
    put_byte(out, code);
}

static void put_length(output *out, size_t content_size)
{
    const uint32_t length = (uint32_t)content_size + RDZ_WSQ_LENGTH_SIZE;
    put_byte(out, length >> 8);
    put_byte(out, length);
}

static void put_tables(output *out, const rdz_wsq_file *file, size_t first, size_t end)
{
    size_t size = 0;
    for (size_t i = first; i < end; i++)
        size += TABLE_FIELDS_SIZE + rdz_wsq_table_size(&file->tables.items[i]);
    put_length(out, size);
    for (size_t i = first; i < end; i++) {
        const rdz_wsq_table *table = &file->tables.items[i];
        put_byte(out, table->slot);
        put_bytes(out, table->counts + 1, RDZ_WSQ_CODE_BITS);
        put_bytes(out, table->symbols, rdz_wsq_table_size(table));
    }
}

ridgez_status rdz_wsq_write(const rdz_wsq_file *file, const ridgez_buffer *image)
{
    output out = {.next = image->data, .end = image->data + image->size};
    size_t next_table = 0;
    size_t next_token = 0;
    put_marker(&out, RDZ_WSQ_START_OF_IMAGE, 0);
    for (size_t i = 0; i < file->segments.count; i++) {
        const rdz_wsq_segment *segment = &file->segments.items[i];
        put_marker(&out, segment->marker, segment->fill);
        if (segment->marker == RDZ_WSQ_HUFFMAN_TABLES) {
            put_tables(&out, file, next_table, next_table + segment->table_count);
            next_table += segment->table_count;
        } else if (rdz_wsq_starts_segment(segment->marker)) {
            put_length(&out, segment->size);
            put_bytes(&out, file->bytes + segment->start, segment->size);
        }
        if (rdz_wsq_has_scan(segment)) {
            out = put_scan(out, file, &segment->scan, next_token);
            next_token += segment->scan.token_count;
        }
    }
    return out.failed || out.next != out.end ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}
