/* The two run-length packings: TIFF's PackBits and BMP's RLE8.
 *
 * Both are made of packets. A packet is either a run, which repeats one byte, or a literal, which
 * holds some bytes as they are. Writers agree about long runs, but differ in whether a run of two
 * or three gets a packet of its own. So the flags that say where a packet starts and ends are
 * chosen by the lengths of the next two runs, and soon learn the writer's rule. */
#include "codec/recipe/packings/packing.h"

/* The format fixes these. */
enum {
    LONG_RUN = 3, /* a context does not tell longer runs from this */
    CONTEXTS = (LONG_RUN + 1) * LONG_RUN,
    RUN_LENGTH_BITS = 8
};

/* A PackBits header is a byte: a literal's length less 1, or 257 less a run's length. */
enum {
    PACKBITS_MAX_LENGTH = 128,
    PACKBITS_FIRST_RUN_HEADER = 128,
    PACKBITS_RUN_BASE = 257
};

/* An RLE8 header is two bytes: a run's length and its byte, or 0 and a literal's length. After a 0,
 * the numbers below 3 are commands. A literal is padded to an even length. */
enum {
    RLE8_HEADER_BITS = 16,
    RLE8_MAX_LENGTH = 255,
    RLE8_MIN_LITERAL = 3,
    RLE8_END_OF_ROW = 0
};

typedef struct {
    rdz_flag is_run[CONTEXTS];
    rdz_flag run_is_whole;
    rdz_flag literal_ends[2][CONTEXTS]; /* first by whether a row ends there */
    rdz_flag row_ends;                  /* only for RLE8 */
} run_model;

typedef struct {
    bool is_run;
    size_t length;
} packet;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t run_length(const uint8_t *bytes, size_t max_length)
{
    size_t length = 0;
    while (length < max_length && bytes[length] == bytes[0])
        length++;
    return length;
}

/* A context is the length of the run here and, if that is short, of the run after it. */
static size_t context(const uint8_t *bytes, size_t left_in_row)
{
    size_t first = run_length(bytes, smaller(left_in_row, LONG_RUN));
    size_t second = 0;
    if (first < LONG_RUN)
        second = run_length(bytes + first, smaller(left_in_row - first, LONG_RUN));
    return LONG_RUN * second + first - 1;
}

/* Codes the packet that starts at data[at]. A run is predicted to be as long as its row allows. A
 * literal has a flag after each byte, which says whether it ends there. */
static packet code_packet(rdz_coder *coder, run_model *model, packet actual, const uint8_t *data,
                          size_t at, size_t row_size, size_t max_length)
{
    const uint8_t *bytes = data + at;
    size_t left_in_row = row_size - at % row_size;
    if (rdz_code_flag(coder, &model->is_run[context(bytes, left_in_row)], actual.is_run)) {
        size_t whole = run_length(bytes, smaller(left_in_row, max_length));
        uint32_t length = rdz_correct(coder, &model->run_is_whole, (uint32_t)actual.length,
                                      (uint32_t)whole, RUN_LENGTH_BITS);
        return (packet){.is_run = true, .length = length};
    }
    size_t length = 1;
    for (; length < max_length; length++) {
        bool row_ends = left_in_row == 1;
        left_in_row = row_ends ? row_size : left_in_row - 1;
        rdz_flag *ends = &model->literal_ends[row_ends][context(bytes + length, left_in_row)];
        if (rdz_code_flag(coder, ends, length == actual.length))
            break;
    }
    return (packet){.length = length};
}

static packet packbits_packet(uint32_t header)
{
    if (header >= PACKBITS_FIRST_RUN_HEADER)
        return (packet){.is_run = true, .length = PACKBITS_RUN_BASE - header};
    return (packet){.length = header + 1};
}

static ridgez_status unpack_packbits(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    rdz_reader in = {.data = packed, .size = size};
    for (size_t at = 0; at < rows->size;) {
        packet next = packbits_packet((uint32_t)rdz_get_uint(&in, 1));
        const uint8_t *bytes = rdz_get_bytes(&in, next.is_run ? 1 : next.length);
        if (!bytes || next.length > rows->size - at)
            return RIDGEZ_ERROR_DAMAGED;
        if (next.is_run)
            memset(rows->data + at, bytes[0], next.length);
        else
            memcpy(rows->data + at, bytes, next.length);
        at += next.length;
    }
    return RIDGEZ_OK;
}

/* A packet may run on into the next row. */
static ridgez_status pack_packbits(rdz_packer *packer, const rdz_rows *rows, void *model)
{
    for (size_t at = 0; at < rows->size && !rdz_packer_overflows(packer);) {
        size_t max_length = smaller(rows->size - at, PACKBITS_MAX_LENGTH);
        packet actual = packbits_packet(rdz_actual_bits(packer, 8));
        packet next =
            code_packet(packer->coder, model, actual, rows->data, at, rows->stride, max_length);
        if (!next.length || next.length > max_length)
            return RIDGEZ_ERROR_DAMAGED;
        if (next.is_run) {
            rdz_emit_byte(packer, (uint32_t)(PACKBITS_RUN_BASE - next.length));
            rdz_emit_byte(packer, rows->data[at]);
        } else {
            rdz_emit_byte(packer, (uint32_t)(next.length - 1));
            rdz_emit_bytes(packer, rows->data + at, next.length);
        }
        at += next.length;
    }
    return RIDGEZ_OK;
}

const rdz_packing rdz_packbits_packing = {.unpack = unpack_packbits,
                                          .pack = pack_packbits,
                                          .model_size = sizeof(run_model),
                                          .max_ratio = PACKBITS_MAX_LENGTH / 2};

static bool is_rle8_command(uint32_t header)
{
    return header < RLE8_MIN_LITERAL;
}

static packet rle8_packet(uint32_t header)
{
    uint32_t first_byte = header >> 8;
    if (first_byte)
        return (packet){.is_run = true, .length = first_byte};
    return (packet){.length = header};
}

/* A row ends at a command, which must not come before its last pixel. */
static bool unpack_rle8_row(rdz_reader *in, const rdz_rows *rows, uint8_t *row)
{
    for (size_t x = 0;;) {
        uint32_t header = (uint32_t)rdz_get_uint(in, RLE8_HEADER_BITS / 8);
        if (is_rle8_command(header))
            return 8 * x >= rows->row_bits;
        packet next = rle8_packet(header);
        if (next.length > rows->stride - x)
            return false;
        if (next.is_run) {
            memset(row + x, (uint8_t)header, next.length);
        } else {
            const uint8_t *bytes = rdz_get_bytes(in, next.length + next.length % 2);
            if (!bytes)
                return false;
            memcpy(row + x, bytes, next.length);
        }
        x += next.length;
    }
}

static ridgez_status unpack_rle8(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    rdz_reader in = {.data = packed, .size = size};
    for (uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride)
        if (!unpack_rle8_row(&in, rows, row))
            return RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}

static void emit_rle8_packet(rdz_packer *packer, packet next, const uint8_t *bytes)
{
    if (next.is_run) {
        rdz_emit_byte(packer, (uint32_t)next.length);
        rdz_emit_byte(packer, bytes[0]);
        return;
    }
    rdz_emit_bits(packer, (uint32_t)next.length, RLE8_HEADER_BITS);
    rdz_emit_bytes(packer, bytes, next.length);
    if (next.length % 2)
        rdz_emit_byte(packer, 0);
}

/* Some writers pack a row's padding too, and some stop at its last pixel. So a row is predicted to
 * end where the one before it did. `row_size` passes that length in, and this row's out. */
static bool pack_rle8_row(rdz_packer *packer, run_model *model, const rdz_rows *rows,
                          const uint8_t *row, size_t *row_size)
{
    size_t x = 0;
    while (x < rows->stride) {
        uint32_t header = rdz_actual_bits(packer, RLE8_HEADER_BITS);
        bool in_padding = 8 * x >= rows->row_bits;
        if (in_padding && rdz_code_flag(packer->coder, &model->row_ends, is_rle8_command(header)))
            break;
        size_t end = x < *row_size ? *row_size : rows->stride;
        size_t max_length = smaller(end - x, RLE8_MAX_LENGTH);
        packet next =
            code_packet(packer->coder, model, rle8_packet(header), row, x, end, max_length);
        if (!next.length || next.length > max_length || rdz_packer_overflows(packer))
            return false;
        emit_rle8_packet(packer, next, row + x);
        x += next.length;
    }
    *row_size = x;
    return true;
}

/* The commands after the last row belong to the skeleton. */
static ridgez_status pack_rle8(rdz_packer *packer, const rdz_rows *rows, void *model)
{
    size_t row_size = rows->stride;
    for (const uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride) {
        if (row > rows->data)
            rdz_emit_bits(packer, RLE8_END_OF_ROW, RLE8_HEADER_BITS);
        if (!pack_rle8_row(packer, model, rows, row, &row_size))
            return RIDGEZ_ERROR_DAMAGED;
    }
    return RIDGEZ_OK;
}

const rdz_packing rdz_rle8_packing = {.unpack = unpack_rle8,
                                      .pack = pack_rle8,
                                      .model_size = sizeof(run_model),
                                      .max_ratio = RLE8_MAX_LENGTH};
