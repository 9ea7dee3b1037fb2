/* The fax codings of TIFF: ITU-T T.4 (Group 3) and T.6 (Group 4). They leave a writer no choice
 * within a row.
 *
 * A row is held as the columns where its colour changes, starting from white, which is 0. */
#include "codec/recipe/packing.h"

#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    MAKE_UP = 64,       /* a longer run starts with the code of a multiple of this */
    MAX_MAKE_UP = 2560, /* and one longer still, with several of these */
    RUN_CODES = MAKE_UP + MAX_MAKE_UP / MAKE_UP,
    MAX_CODE_BITS = 13,
    MAX_SHIFT = 3, /* of the vertical mode, whose codes come first among the modes */
    PASS = 2 * MAX_SHIFT + 1,
    HORIZONTAL,
    MODES,
    END_OF_LINE_BITS = 12, /* zeros and a 1, after any more zeros that fill a byte */
    END_OF_BLOCK = 0x001001,
    END_OF_BLOCK_BITS = 24,
    SENTINELS = 3 /* copies of the width after a row's changes */
};

typedef struct {
    rdz_flag filled, by_runs[4], end[2];
} fax_model;

/* Each code follows a leading 1, which tells its length. */
static const uint16_t mode_codes[MODES] = {0x82, 0x42, 0xa, 0x3, 0xb, 0x43, 0x83, 0x11, 0x9};
static const uint16_t run_codes[2][RUN_CODES] = {
    {0x135,  0x47,   0x17,   0x18,   0x1b,   0x1c,   0x1e,   0x1f,  0x33,  0x34,  0x27,   0x28,
     0x48,   0x43,   0x74,   0x75,   0x6a,   0x6b,   0xa7,   0x8c,  0x88,  0x97,  0x83,   0x84,
     0xa8,   0xab,   0x93,   0xa4,   0x98,   0x102,  0x103,  0x11a, 0x11b, 0x112, 0x113,  0x114,
     0x115,  0x116,  0x117,  0x128,  0x129,  0x12a,  0x12b,  0x12c, 0x12d, 0x104, 0x105,  0x10a,
     0x10b,  0x152,  0x153,  0x154,  0x155,  0x124,  0x125,  0x158, 0x159, 0x15a, 0x15b,  0x14a,
     0x14b,  0x132,  0x133,  0x134,  0x3b,   0x32,   0x57,   0xb7,  0x136, 0x137, 0x164,  0x165,
     0x168,  0x167,  0x2cc,  0x2cd,  0x2d2,  0x2d3,  0x2d4,  0x2d5, 0x2d6, 0x2d7, 0x2d8,  0x2d9,
     0x2da,  0x2db,  0x298,  0x299,  0x29a,  0x58,   0x29b,  0x808, 0x80c, 0x80d, 0x1012, 0x1013,
     0x1014, 0x1015, 0x1016, 0x1017, 0x101c, 0x101d, 0x101e, 0x101f},
    {0x437,  0xa,    0x7,    0x6,    0xb,    0x13,   0x12,   0x23,   0x45,   0x44,   0x84,   0x85,
     0x87,   0x104,  0x107,  0x218,  0x417,  0x418,  0x408,  0x867,  0x868,  0x86c,  0x837,  0x828,
     0x817,  0x818,  0x10ca, 0x10cb, 0x10cc, 0x10cd, 0x1068, 0x1069, 0x106a, 0x106b, 0x10d2, 0x10d3,
     0x10d4, 0x10d5, 0x10d6, 0x10d7, 0x106c, 0x106d, 0x10da, 0x10db, 0x1054, 0x1055, 0x1056, 0x1057,
     0x1064, 0x1065, 0x1052, 0x1053, 0x1024, 0x1037, 0x1038, 0x1027, 0x1028, 0x1058, 0x1059, 0x102b,
     0x102c, 0x105a, 0x1066, 0x1067, 0x40f,  0x10c8, 0x10c9, 0x105b, 0x1033, 0x1034, 0x1035, 0x206c,
     0x206d, 0x204a, 0x204b, 0x204c, 0x204d, 0x2072, 0x2073, 0x2074, 0x2075, 0x2076, 0x2077, 0x2052,
     0x2053, 0x2054, 0x2055, 0x205a, 0x205b, 0x2064, 0x2065, 0x808,  0x80c,  0x80d,  0x1012, 0x1013,
     0x1014, 0x1015, 0x1016, 0x1017, 0x101c, 0x101d, 0x101e, 0x101f}};

typedef struct {
    const uint8_t *data;
    size_t size;
    uint64_t bit;
} bit_reader;

static unsigned code_length(uint32_t code)
{
    return 31 - (unsigned)__builtin_clz(code);
}

static void find_changes(const uint8_t *row, int32_t width, int32_t *changes)
{
    unsigned before = 0;
    for (int32_t x = 0; x < width; x += 8) {
        unsigned byte = row[x / 8], edges = byte ^ (before << 7 | byte >> 1);
        before = byte & 1;
        for (; edges; edges ^= 1U << code_length(edges)) {
            int32_t column = x + 7 - (int32_t)code_length(edges);
            if (column < width)
                *changes++ = column;
        }
    }
    for (int i = 0; i < SENTINELS; i++)
        changes[i] = width;
}

/* b1, the first change in the row above that lies right of a0 and ends `colour`. The cursor only
 * moves forward. */
static const int32_t *find_b1(const int32_t *above, size_t *cursor, int32_t a0, unsigned colour)
{
    while (above[*cursor] <= a0)
        ++*cursor;
    return above + *cursor + (*cursor % 2 != colour);
}

/* The index of the next code in the table, or -1. */
static int32_t read_code(bit_reader *in, const uint16_t *codes, int32_t count)
{
    uint32_t window =
        1U << MAX_CODE_BITS | rdz_peek_bits(in->data, in->size, in->bit, MAX_CODE_BITS);
    for (int32_t i = 0; i < count; i++)
        if (window >> (MAX_CODE_BITS - code_length(codes[i])) == codes[i]) {
            in->bit += code_length(codes[i]);
            return i;
        }
    return -1;
}

/* Where a run from x ends; past the width if the code is bad. */
static int32_t read_run(bit_reader *in, unsigned colour, int32_t x, int32_t width)
{
    for (int32_t i = MAKE_UP; i >= MAKE_UP && x <= width;) {
        i = read_code(in, run_codes[colour], RUN_CODES);
        x += i < 0 ? width + 1 : i < MAKE_UP ? i : (i - MAKE_UP + 1) * MAKE_UP;
    }
    return x;
}

static bool paint(uint8_t *row, int32_t from, int32_t to, int32_t width, unsigned colour)
{
    for (int32_t x = rdz_max(from, 0); colour && x < to && x < width; x++)
        row[x / 8] |= (uint8_t)(0x80 >> x % 8);
    return to >= from && to <= width;
}

static bool unpack_row(bit_reader *in, uint8_t *row, int32_t width, const int32_t *above)
{
    size_t cursor = 0;
    unsigned colour = 0;
    for (int32_t a0 = -1, a1; a0 < width; a0 = a1) {
        const int32_t *b1 = find_b1(above, &cursor, a0, colour);
        int32_t mode = read_code(in, mode_codes, MODES);
        a1 = mode == PASS         ? b1[1]
             : mode == HORIZONTAL ? read_run(in, colour, rdz_max(a0, 0), width)
                                  : *b1 + mode - MAX_SHIFT;
        if (mode < 0 || !paint(row, a0, a1, width, colour))
            return false;
        if (mode == HORIZONTAL) {
            a0 = a1;
            a1 = read_run(in, !colour, a0, width);
            if (!paint(row, a0, a1, width, !colour))
                return false;
        }
        colour ^= mode < PASS;
    }
    return true;
}

static bool unpack_runs(bit_reader *in, uint8_t *row, int32_t width)
{
    unsigned colour = 0;
    for (int32_t x = 0, end; x < width; x = end, colour ^= 1) {
        end = read_run(in, colour, x, width);
        if (!paint(row, x, end, width, colour))
            return false;
    }
    return true;
}

static bool read_bit(bit_reader *in)
{
    return rdz_peek_bits(in->data, in->size, in->bit++, 1);
}

/* Passes what comes before a row, and tells whether the row is coded by its runs. */
static bool read_row_start(bit_reader *in, rdz_packing_number kind)
{
    if (kind == RDZ_PACKING_FAX_RUNS)
        in->bit += -in->bit & 7;
    while ((kind == RDZ_PACKING_G3 || kind == RDZ_PACKING_G3_2D) && in->bit / 8 < in->size &&
           !read_bit(in))
        continue;
    return kind == RDZ_PACKING_G3_2D ? read_bit(in) : kind != RDZ_PACKING_G4;
}

static ridgez_status unpack(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    int32_t width = (int32_t)rows->row_bits;
    int32_t *above = malloc((rows->row_bits + SENTINELS) * sizeof *above);
    if (!above)
        return RIDGEZ_ERROR_MEMORY;
    find_changes(rows->data, width, above); /* the row is still white */
    bit_reader in = {packed, size, 0};
    uint8_t *row = rows->data, *end = row + rows->size;
    for (; row < end; row += rows->stride) {
        if (!(read_row_start(&in, rows->packing) ? unpack_runs(&in, row, width)
                                                 : unpack_row(&in, row, width, above)))
            break;
        find_changes(row, width, above);
    }
    free(above);
    return row == end ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

static void emit_code(rdz_packer *packer, uint32_t code)
{
    rdz_emit_bits(packer, code ^ 1U << code_length(code), code_length(code));
}

static void emit_run(rdz_packer *packer, unsigned colour, int32_t length)
{
    while (length >= MAKE_UP) {
        int32_t multiple = rdz_min(length, MAX_MAKE_UP) / MAKE_UP;
        emit_code(packer, run_codes[colour][MAKE_UP - 1 + multiple]);
        length -= multiple * MAKE_UP;
    }
    emit_code(packer, run_codes[colour][length]);
}

static void pack_row(rdz_packer *packer, const int32_t *row, int32_t width, const int32_t *above)
{
    size_t cursor = 0;
    const int32_t *a1 = row;
    for (int32_t a0 = -1; a0 < width;) {
        unsigned colour = (unsigned)(a1 - row) % 2;
        const int32_t *b1 = find_b1(above, &cursor, a0, colour);
        if (b1[1] < *a1) {
            emit_code(packer, mode_codes[PASS]);
            a0 = b1[1];
        } else if (abs(*a1 - *b1) <= MAX_SHIFT) {
            emit_code(packer, mode_codes[MAX_SHIFT + *a1 - *b1]);
            a0 = *a1++;
        } else {
            emit_code(packer, mode_codes[HORIZONTAL]);
            emit_run(packer, colour, *a1 - rdz_max(a0, 0));
            emit_run(packer, !colour, a1[1] - *a1);
            a0 = a1[1];
            a1 += 2;
        }
    }
}

static void pack_runs(rdz_packer *packer, const int32_t *row, int32_t width)
{
    for (int32_t i = 0, x = 0; x < width; x = row[i++])
        emit_run(packer, (unsigned)i % 2, row[i] - x);
}

/* Writers of RDZ_PACKING_G3_2D code every second or fourth row by its runs. */
static bool code_row_start(rdz_packer *packer, fax_model *model, rdz_packing_number kind, size_t y)
{
    if (kind == RDZ_PACKING_FAX_RUNS)
        rdz_emit_bits(packer, 0, -packer->bit_count & 7);
    if (kind == RDZ_PACKING_FAX_RUNS || kind == RDZ_PACKING_G4)
        return kind == RDZ_PACKING_FAX_RUNS;
    unsigned fill = -(packer->bit_count + END_OF_LINE_BITS) & 7;
    if (fill &&
        rdz_code_flag(packer->coder, &model->filled, !rdz_actual_bits(packer, END_OF_LINE_BITS)))
        rdz_emit_bits(packer, 0, fill);
    rdz_emit_bits(packer, 1, END_OF_LINE_BITS);
    if (kind == RDZ_PACKING_G3)
        return true;
    bool by_runs = rdz_code_flag(packer->coder, &model->by_runs[y % 4], rdz_actual_bits(packer, 1));
    rdz_emit_bits(packer, by_runs, 1);
    return by_runs;
}

static ridgez_status pack(rdz_packer *packer, const rdz_rows *rows, void *state)
{
    fax_model *model = state;
    int32_t width = (int32_t)rows->row_bits;
    size_t span = rows->row_bits + SENTINELS;
    int32_t *changes = malloc(2 * span * sizeof *changes);
    if (!changes)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < SENTINELS; i++)
        changes[span + i] = width;
    for (size_t y = 0; y < rows->size / rows->stride && !rdz_packer_overflows(packer); y++) {
        int32_t *row = changes + y % 2 * span;
        find_changes(rows->data + y * rows->stride, width, row);
        if (code_row_start(packer, model, rows->packing, y))
            pack_runs(packer, row, width);
        else
            pack_row(packer, row, width, changes + (y + 1) % 2 * span);
    }
    free(changes);
    rdz_emit_end(packer, model->end, END_OF_BLOCK, END_OF_BLOCK_BITS);
    return RIDGEZ_OK;
}

/* A row that equals the one above it may take a single bit. */
const rdz_packing rdz_fax_packing = {unpack, pack, sizeof(fax_model), UINT32_MAX};
