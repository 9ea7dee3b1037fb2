/* The two run-length packings: TIFF's PackBits and BMP's RLE8.
 *
 * Both are made of packets, each a run of one byte or some bytes as they are. Writers differ in
 * what they do with a short run, so the flags learn that from the lengths of the runs ahead. */
#include "codec/recipe/packing.h"

enum {
    PACKBITS_MAX = 128,
    RLE8_MAX = 255,
    RLE8_MIN_LITERAL = 3, /* smaller counts are commands */
    SHORT_RUN = 3,        /* of the format: the contexts tell lengths up to this */
    CONTEXTS = (SHORT_RUN + 1) * SHORT_RUN
};

typedef struct {
    rdz_flag is_run[CONTEXTS], ends[2][CONTEXTS], whole_run, row_ends;
} run_model;

typedef struct {
    bool is_run;
    size_t length;
} packet;

static size_t run_length(const uint8_t *bytes, size_t most)
{
    size_t length = 0;
    while (length < most && bytes[length] == bytes[0])
        length++;
    return length;
}

/* From the length of the run here, and of the one after it. */
static size_t context(const uint8_t *bytes, size_t left)
{
    size_t first = run_length(bytes, left < SHORT_RUN ? left : SHORT_RUN);
    left = first < SHORT_RUN ? left - first : 0;
    return SHORT_RUN * run_length(bytes + first, left < SHORT_RUN ? left : SHORT_RUN) + first - 1;
}

/* The packet at `at` has `most` bytes at most. It is expected to end with its row. */
static packet code_packet(rdz_coder *coder, run_model *model, packet actual, const uint8_t *bytes,
                          size_t at, size_t row_size, size_t most)
{
    size_t left = row_size - at % row_size;
    bytes += at;
    if (rdz_code_flag(coder, &model->is_run[context(bytes, left)], actual.is_run)) {
        size_t whole = run_length(bytes, left < most ? left : most);
        return (packet){true, rdz_correct(coder, &model->whole_run, (uint32_t)actual.length,
                                          (uint32_t)whole, 8)};
    }
    size_t length = 1;
    for (; length < most; length++) {
        left = left > 1 ? left - 1 : row_size;
        if (rdz_code_flag(coder, &model->ends[left == row_size][context(bytes + length, left)],
                          length == actual.length))
            break;
    }
    return (packet){false, length};
}

static packet packbits_packet(uint32_t header)
{
    return (packet){header >= PACKBITS_MAX, header >= PACKBITS_MAX ? 257 - header : header + 1};
}

/* The two bytes of its header. */
static packet rle8_packet(uint32_t header)
{
    return (packet){header > 255, header > 255 ? header >> 8 : header};
}

static ridgez_status unpack_packbits(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    rdz_reader in = {.data = packed, .size = size};
    for (size_t at = 0; at < rows->size;) {
        packet next = packbits_packet((uint32_t)rdz_get_uint(&in, 1));
        const uint8_t *bytes = rdz_get_bytes(&in, next.is_run ? 1 : next.length);
        if (!bytes || next.length > rows->size - at)
            return RIDGEZ_ERROR_DAMAGED;
        for (size_t i = 0; i < next.length; i++)
            rows->data[at++] = bytes[next.is_run ? 0 : i];
    }
    return RIDGEZ_OK;
}

static ridgez_status pack_packbits(rdz_packer *packer, const rdz_rows *rows, void *model)
{
    for (size_t at = 0; at < rows->size && !rdz_packer_overflows(packer);) {
        size_t most = rows->size - at < PACKBITS_MAX ? rows->size - at : PACKBITS_MAX;
        packet next = code_packet(packer->coder, model, packbits_packet(rdz_actual_bits(packer, 8)),
                                  rows->data, at, rows->stride, most);
        if (!next.length || next.length > most)
            return RIDGEZ_ERROR_DAMAGED;
        rdz_emit_byte(packer, (uint32_t)(next.is_run ? 257 - next.length : next.length - 1));
        rdz_emit_bytes(packer, rows->data + at, next.is_run ? 1 : next.length);
        at += next.length;
    }
    return RIDGEZ_OK;
}

static ridgez_status unpack_rle8(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    rdz_reader in = {.data = packed, .size = size};
    for (uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride)
        for (size_t x = 0;;) {
            uint32_t header = (uint32_t)rdz_get_uint(&in, 2);
            packet next = rle8_packet(header);
            if (header < RLE8_MIN_LITERAL && 8 * x >= rows->row_bits)
                break;
            const uint8_t *bytes = rdz_get_bytes(&in, next.is_run ? 0 : (next.length + 1) / 2 * 2);
            if (!bytes || header < RLE8_MIN_LITERAL || next.length > rows->stride - x)
                return RIDGEZ_ERROR_DAMAGED;
            for (size_t i = 0; i < next.length; i++)
                row[x++] = next.is_run ? (uint8_t)header : bytes[i];
        }
    return RIDGEZ_OK;
}

/* Some writers pack a row's padding too. The commands after the last row are not in the piece. */
static ridgez_status pack_rle8(rdz_packer *packer, const rdz_rows *rows, void *state)
{
    run_model *model = state;
    size_t row_size = rows->stride; /* where the last row ended */
    for (const uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride) {
        if (row > rows->data)
            rdz_emit_bits(packer, 0, 16);
        size_t x = 0;
        while (x < rows->stride) {
            uint32_t header = rdz_actual_bits(packer, 16);
            if (8 * x >= rows->row_bits &&
                rdz_code_flag(packer->coder, &model->row_ends, header < RLE8_MIN_LITERAL))
                break;
            size_t end = x < row_size ? row_size : rows->stride;
            size_t most = end - x < RLE8_MAX ? end - x : RLE8_MAX;
            packet next = code_packet(packer->coder, model, rle8_packet(header), row, x, end, most);
            if (!next.length || next.length > most || rdz_packer_overflows(packer))
                return RIDGEZ_ERROR_DAMAGED;
            rdz_emit_bits(packer, (uint32_t)next.length, next.is_run ? 8 : 16);
            rdz_emit_bytes(packer, row + x, next.is_run ? 1 : next.length);
            if (!next.is_run && next.length % 2)
                rdz_emit_byte(packer, 0);
            x += next.length;
        }
        row_size = x;
    }
    return RIDGEZ_OK;
}

const rdz_packing rdz_packbits_packing = {unpack_packbits, pack_packbits, sizeof(run_model),
                                          PACKBITS_MAX / 2};
const rdz_packing rdz_rle8_packing = {unpack_rle8, pack_rle8, sizeof(run_model), RLE8_MAX};
