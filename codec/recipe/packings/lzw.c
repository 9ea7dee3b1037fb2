/* The LZW packing of TIFF.
 *
 * Every writer takes the longest string that its table has, so its only choice is when to clear the
 * table. A flag after each code says whether it does. Writers clear when the table has reached some
 * size, so the flag is chosen by whether the table is as large as at the previous clear. */
#include "codec/recipe/packings/packing.h"

#include <stdlib.h>

/* The codes below CLEAR stand for single bytes. */
enum {
    CLEAR = 256,
    END = 257,
    FIRST_STRING = 258,
    MIN_CODE_BITS = 9,
    MAX_CODE_BITS = 12,
    CODES = 1 << MAX_CODE_BITS,
    LIBTIFF_CLEARS = 4094 /* when this is the next free code; the format fixes it */
};

enum {
    SLOT_BITS = 14,
    SLOTS = 1 << SLOT_BITS
};
#define HASH_FACTOR 0x9e3779b1U

typedef struct {
    rdz_flag clears[2]; /* by whether a clear is expected */
    rdz_ending_model ending;
    /* A hash table of the strings. A string's key is the code of its prefix, and then its last
     * byte. A slot holds that key and then the string's own code, or 0 if it is free. */
    uint32_t slots[SLOTS];
} lzw_model;

/* A code gains a bit whenever the writer's next free code needs one. */
static unsigned code_width(uint32_t next_free)
{
    return (unsigned)MIN_CODE_BITS + (next_free >= 512) + (next_free >= 1024) + (next_free >= 2048);
}

static ridgez_status unpack(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    /* Each string is the output of one code and the first byte of the next. So the rows themselves
     * hold the strings: that of code c runs from starts[c] to starts[c + 1], inclusive. */
    size_t *starts = malloc((CODES + 1) * sizeof *starts);
    if (!starts)
        return RIDGEZ_ERROR_MEMORY;
    size_t at = 0;
    uint64_t bit = 0;
    uint32_t next_free = FIRST_STRING;
    while (at < rows->size && bit < 8 * (uint64_t)size) {
        unsigned width = code_width(next_free);
        uint32_t code = rdz_peek_bits(packed, size, bit, width);
        bit += width;
        if (code == CLEAR) {
            next_free = FIRST_STRING;
            continue;
        }
        if (code == END || code >= next_free)
            break;
        if (next_free <= CODES)
            starts[next_free++] = at;
        if (code < CLEAR) {
            rows->data[at++] = (uint8_t)code;
            continue;
        }
        for (size_t from = starts[code]; from <= starts[code + 1] && at < rows->size; from++)
            rows->data[at++] = rows->data[from];
    }
    free(starts);
    return at == rows->size ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

/* Gives the slot that has the key, or the free one where the key belongs. */
static uint32_t *find_slot(lzw_model *model, uint32_t key)
{
    uint32_t i = key * HASH_FACTOR >> (32 - SLOT_BITS);
    while (model->slots[i] && model->slots[i] >> MAX_CODE_BITS != key)
        i = (i + 1) % SLOTS;
    return &model->slots[i];
}

/* Moves `*at` past the longest string in the table, and gives its code. That string with the byte
 * after it enters the table as `next_free`, unless the table is full. */
static uint32_t take_string(lzw_model *model, const rdz_rows *rows, size_t *at, uint32_t next_free)
{
    uint32_t code = rows->data[*at];
    size_t end = *at + 1;
    for (; end < rows->size; end++) {
        uint32_t key = code << 8 | rows->data[end];
        uint32_t *slot = find_slot(model, key);
        if (!*slot) {
            if (next_free < CODES)
                *slot = key << MAX_CODE_BITS | next_free;
            break;
        }
        code = *slot % CODES;
    }
    *at = end;
    return code;
}

static void clear_table(rdz_packer *packer, lzw_model *model, uint32_t *next_free)
{
    rdz_emit_bits(packer, CLEAR, code_width(*next_free));
    memset(model->slots, 0, sizeof model->slots);
    *next_free = FIRST_STRING;
}

static ridgez_status pack(rdz_packer *packer, const rdz_rows *rows, void *state)
{
    lzw_model *model = state;
    uint32_t next_free = FIRST_STRING;
    uint32_t last_clear = LIBTIFF_CLEARS;
    clear_table(packer, model, &next_free);
    for (size_t at = 0; at < rows->size && !rdz_packer_overflows(packer);) {
        uint32_t code = take_string(model, rows, &at, next_free);
        rdz_emit_bits(packer, code, code_width(next_free));
        next_free++;

        bool expected = next_free == last_clear || next_free == LIBTIFF_CLEARS;
        bool actual = rdz_actual_bits(packer, code_width(next_free)) == CLEAR;
        if (rdz_code_flag(packer->coder, &model->clears[expected], actual)) {
            last_clear = next_free;
            clear_table(packer, model, &next_free);
        }
    }
    rdz_emit_ending(packer, &model->ending, END, code_width(next_free));
    return RIDGEZ_OK;
}

const rdz_packing rdz_lzw_packing = {
    .unpack = unpack, .pack = pack, .model_size = sizeof(lzw_model), .max_ratio = CODES};
