/* TIFF's LZW. Every writer takes the longest string, so its one choice is when to clear the table.
 */
#include "codec/recipe/packing.h"

#include <stdlib.h>

enum {
    CLEAR = 256,
    END = 257,
    FIRST_STRING = 258,
    CODE_BITS = 12,
    CODES = 1 << CODE_BITS,
    USUAL_CLEAR = 4094, /* of the format: libtiff clears when this is the next free code */
    SLOT_BITS = 14,
    SLOTS = 1 << SLOT_BITS
};

typedef struct {
    rdz_flag clears[2], end[2];
    uint32_t slots[SLOTS]; /* a hash table of prefix, byte and code; 0 is free */
} lzw_model;

/* `next` is the next free code, as the writer counts. */
static unsigned code_width(uint32_t next)
{
    return 9U + (next >= 512) + (next >= 1024) + (next >= 2048);
}

static ridgez_status unpack(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    /* A string is the output of one code and the first byte of the next. */
    size_t *starts = malloc((CODES + 1) * sizeof *starts), at = 0;
    if (!starts)
        return RIDGEZ_ERROR_MEMORY;
    uint32_t next = FIRST_STRING;
    for (uint64_t bit = 0; at < rows->size && bit < 8 * (uint64_t)size;) {
        uint32_t code = rdz_peek_bits(packed, size, bit, code_width(next));
        bit += code_width(next);
        if (code == CLEAR) {
            next = FIRST_STRING;
            continue;
        }
        if (code == END || code >= next)
            break;
        if (next <= CODES)
            starts[next++] = at;
        if (code < CLEAR)
            rows->data[at++] = (uint8_t)code;
        else
            for (size_t from = starts[code]; from <= starts[code + 1] && at < rows->size;)
                rows->data[at++] = rows->data[from++];
    }
    free(starts);
    return at == rows->size ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

/* The string's slot, or the free one where it belongs. */
static uint32_t *find_slot(lzw_model *model, uint32_t string)
{
    uint32_t i = string * 0x9e3779b1U >> (32 - SLOT_BITS);
    while (model->slots[i] && model->slots[i] >> CODE_BITS != string)
        i = (i + 1) % SLOTS;
    return &model->slots[i];
}

static uint32_t clear(rdz_packer *packer, lzw_model *model, uint32_t next)
{
    rdz_emit_bits(packer, CLEAR, code_width(next));
    memset(model->slots, 0, sizeof model->slots);
    return FIRST_STRING;
}

static ridgez_status pack(rdz_packer *packer, const rdz_rows *rows, void *state)
{
    lzw_model *model = state;
    uint32_t next = clear(packer, model, FIRST_STRING), usual = USUAL_CLEAR;
    for (size_t at = 0; at < rows->size && !rdz_packer_overflows(packer);) {
        uint32_t code = rows->data[at++];
        for (; at < rows->size; at++) {
            uint32_t string = code << 8 | rows->data[at], *slot = find_slot(model, string);
            if (!*slot) {
                *slot = next < CODES ? string << CODE_BITS | next : 0;
                break;
            }
            code = *slot % CODES;
        }
        rdz_emit_bits(packer, code, code_width(next++));
        if (rdz_code_flag(packer->coder, &model->clears[next == usual || next == USUAL_CLEAR],
                          rdz_actual_bits(packer, code_width(next)) == CLEAR)) {
            usual = next;
            next = clear(packer, model, next);
        }
    }
    rdz_emit_end(packer, model->end, END, code_width(next));
    return RIDGEZ_OK;
}

const rdz_packing rdz_lzw_packing = {unpack, pack, sizeof(lzw_model), CODES};
