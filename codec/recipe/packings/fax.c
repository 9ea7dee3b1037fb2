/* The fax packings of TIFF: ITU-T T.4 (Group 3) and T.6 (Group 4).
 *
 * A row is coded either by the lengths of its runs, or by how its changes of colour differ from
 * those of the row above. The standards leave a writer no choice within a row, so the recipe codes
 * only what comes between the rows and after the last.
 *
 * This file holds a row as the list of columns where its colour changes, starting from white. The
 * names are the standards' own: a0 is the column that coding has reached, a1 and a2 are the next
 * two changes in this row, and b1 and b2 are the next two in the row above. */
#include "codec/recipe/packings/packing.h"

#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    WHITE,
    BLACK
};

/* A run is coded as "make-up" codes for multiples of 64, and then a code for the rest. A table of
 * run codes has the 64 codes for the rest first. */
enum {
    MAKE_UP = 64,
    MAX_MAKE_UP = 2560,
    RUN_CODES = MAKE_UP + MAX_MAKE_UP / MAKE_UP,
    MAX_CODE_BITS = 13,
    BAD_CODE = -1
};

/* The modes of coding by the row above. The first seven are the vertical ones. */
enum {
    MAX_SHIFT = 3,
    VERTICAL = MAX_SHIFT,            /* plus a1 - b1 */
    PASS = VERTICAL + MAX_SHIFT + 1, /* this row's colour holds at least as far as b2 */
    HORIZONTAL,                      /* two runs follow */
    MODES
};

enum {
    END_OF_LINE = 0x001, /* a writer may put more zeros before it, so that it ends a byte */
    END_OF_LINE_BITS = 12,
    END_OF_BLOCK = 0x001001,
    END_OF_BLOCK_BITS = 24,
    ROW_CYCLE = 4, /* G3_2D writers code every second or fourth row by its runs */
    SENTINELS = 3  /* the copies of the width that end a list of changes */
};

typedef struct {
    rdz_flag fills_byte;
    rdz_flag by_runs[ROW_CYCLE];
    rdz_ending_model ending;
} fax_model;

/* Each entry is a 1 bit, which marks the length, and then the code. */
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

static unsigned code_length(uint32_t entry)
{
    return rdz_top_bit(entry);
}

static void end_changes(int32_t *changes, int32_t width)
{
    for (int i = 0; i < SENTINELS; i++)
        changes[i] = width;
}

static void find_changes(const uint8_t *row, int32_t width, int32_t *changes)
{
    unsigned last_pixel = WHITE;
    for (int32_t x = 0; x < width; x += 8) {
        unsigned pixels = row[x / 8];
        unsigned left_neighbours = last_pixel << 7 | pixels >> 1;
        unsigned edges = pixels ^ left_neighbours;
        last_pixel = pixels & 1;
        while (edges) {
            unsigned place = rdz_top_bit(edges);
            edges ^= 1U << place;
            int32_t column = x + 7 - (int32_t)place;
            if (column < width)
                *changes++ = column;
        }
    }
    end_changes(changes, width);
}

/* Finds b1, the first change in the row above that lies right of a0 and ends a run of `colour`. The
 * next entry is b2. The cursor remembers the first change right of a0, and only moves forward. */
static const int32_t *find_b1(const int32_t *above, size_t *cursor, int32_t a0, unsigned colour)
{
    while (above[*cursor] <= a0)
        ++*cursor;
    bool ends_colour = *cursor % 2 == colour;
    return above + *cursor + !ends_colour;
}

/* Gives the index in the table of the next code, or BAD_CODE. */
static int32_t read_code(rdz_bit_reader *in, const uint16_t *codes, int32_t count)
{
    uint32_t bits = rdz_peek_bits(in->data, in->size, in->bit, MAX_CODE_BITS);
    uint32_t marked_bits = 1U << MAX_CODE_BITS | bits;
    for (int32_t i = 0; i < count; i++) {
        unsigned length = code_length(codes[i]);
        if (marked_bits >> (MAX_CODE_BITS - length) == codes[i]) {
            in->bit += length;
            return i;
        }
    }
    return BAD_CODE;
}

/* Reads a run that starts at x, and gives where it ends. That is past the width if a code
 * is bad. */
static int32_t read_run(rdz_bit_reader *in, unsigned colour, int32_t x, int32_t width)
{
    while (x <= width) {
        int32_t index = read_code(in, run_codes[colour], RUN_CODES);
        if (index == BAD_CODE)
            return width + 1;
        if (index < MAKE_UP)
            return x + index;
        x += (index - MAKE_UP + 1) * MAKE_UP;
    }
    return x;
}

/* Paints a run into a white row. Returns false if the run goes backwards or leaves the row. */
static bool paint(uint8_t *row, int32_t from, int32_t to, int32_t width, unsigned colour)
{
    if (to < from || to > width)
        return false;
    if (colour == BLACK)
        for (int32_t x = rdz_max(from, 0); x < to; x++)
            row[x / 8] |= (uint8_t)(0x80 >> x % 8);
    return true;
}

static bool unpack_by_row_above(rdz_bit_reader *in, uint8_t *row, int32_t width,
                                const int32_t *above)
{
    size_t cursor = 0;
    unsigned colour = WHITE;
    for (int32_t a0 = -1; a0 < width;) {
        const int32_t *b1 = find_b1(above, &cursor, a0, colour);
        int32_t mode = read_code(in, mode_codes, MODES);
        if (mode == BAD_CODE)
            return false;
        if (mode == HORIZONTAL) {
            int32_t a1 = read_run(in, colour, rdz_max(a0, 0), width);
            int32_t a2 = read_run(in, !colour, a1, width);
            if (!paint(row, a0, a1, width, colour) || !paint(row, a1, a2, width, !colour))
                return false;
            a0 = a2;
            continue;
        }
        int32_t end = mode == PASS ? b1[1] : *b1 + mode - VERTICAL;
        if (!paint(row, a0, end, width, colour))
            return false;
        a0 = end;
        if (mode != PASS)
            colour = !colour;
    }
    return true;
}

static bool unpack_by_runs(rdz_bit_reader *in, uint8_t *row, int32_t width)
{
    unsigned colour = WHITE;
    for (int32_t x = 0; x < width; colour = !colour) {
        int32_t end = read_run(in, colour, x, width);
        if (!paint(row, x, end, width, colour))
            return false;
        x = end;
    }
    return true;
}

static bool read_bit(rdz_bit_reader *in)
{
    return rdz_peek_bits(in->data, in->size, in->bit++, 1);
}

/* Skips what comes before a row, and tells whether the row is coded by its runs. */
static bool read_row_start(rdz_bit_reader *in, rdz_packing_number packing)
{
    if (packing == RDZ_PACKING_G4)
        return false;
    if (packing == RDZ_PACKING_FAX_RUNS) {
        in->bit += rdz_bits_to_byte(in->bit);
        return true;
    }
    bool line_ended = false; /* its only 1 ends an END_OF_LINE */
    while (!line_ended && in->bit / 8 < in->size)
        line_ended = read_bit(in);
    if (packing == RDZ_PACKING_G3)
        return true;
    return read_bit(in);
}

static ridgez_status unpack(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    int32_t width = (int32_t)rows->row_bits;
    int32_t *above = malloc((rows->row_bits + SENTINELS) * sizeof *above);
    if (!above)
        return RIDGEZ_ERROR_MEMORY;
    end_changes(above, width); /* all is white above the first row */
    rdz_bit_reader in = {.data = packed, .size = size};
    bool valid = true;
    for (uint8_t *row = rows->data; valid && row < rows->data + rows->size; row += rows->stride) {
        if (read_row_start(&in, rows->packing))
            valid = unpack_by_runs(&in, row, width);
        else
            valid = unpack_by_row_above(&in, row, width, above);
        find_changes(row, width, above);
    }
    free(above);
    return valid ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

static void emit_code(rdz_packer *packer, uint32_t entry)
{
    unsigned length = code_length(entry);
    rdz_emit_bits(packer, entry ^ 1U << length, length);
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

static void pack_by_row_above(rdz_packer *packer, const int32_t *changes, int32_t width,
                              const int32_t *above)
{
    size_t cursor = 0;
    size_t next = 0; /* the index of a1 */
    for (int32_t a0 = -1; a0 < width;) {
        unsigned colour = (unsigned)(next % 2);
        int32_t a1 = changes[next];
        const int32_t *b1 = find_b1(above, &cursor, a0, colour);
        int32_t b2 = b1[1];
        if (b2 < a1) {
            emit_code(packer, mode_codes[PASS]);
            a0 = b2;
        } else if (abs(a1 - *b1) <= MAX_SHIFT) {
            emit_code(packer, mode_codes[VERTICAL + a1 - *b1]);
            a0 = a1;
            next++;
        } else {
            int32_t a2 = changes[next + 1];
            emit_code(packer, mode_codes[HORIZONTAL]);
            emit_run(packer, colour, a1 - rdz_max(a0, 0));
            emit_run(packer, !colour, a2 - a1);
            a0 = a2;
            next += 2;
        }
    }
}

static void pack_by_runs(rdz_packer *packer, const int32_t *changes, int32_t width)
{
    int32_t x = 0;
    for (unsigned i = 0; x < width; i++) {
        emit_run(packer, i % 2, changes[i] - x);
        x = changes[i];
    }
}

static void code_end_of_line(rdz_packer *packer, fax_model *model)
{
    unsigned fill = rdz_bits_to_byte(packer->bit_count + END_OF_LINE_BITS);
    bool actual = rdz_actual_bits(packer, END_OF_LINE_BITS) == 0;
    if (fill && rdz_code_flag(packer->coder, &model->fills_byte, actual))
        rdz_emit_bits(packer, 0, fill);
    rdz_emit_bits(packer, END_OF_LINE, END_OF_LINE_BITS);
}

/* Emits what comes before row y, and tells whether the row is coded by its runs. */
static bool code_row_start(rdz_packer *packer, fax_model *model, rdz_packing_number packing,
                           size_t y)
{
    if (packing == RDZ_PACKING_G4)
        return false;
    if (packing == RDZ_PACKING_FAX_RUNS) {
        rdz_emit_bits(packer, 0, rdz_bits_to_byte(packer->bit_count));
        return true;
    }
    code_end_of_line(packer, model);
    if (packing == RDZ_PACKING_G3)
        return true;
    bool actual = rdz_actual_bits(packer, 1);
    bool by_runs = rdz_code_flag(packer->coder, &model->by_runs[y % ROW_CYCLE], actual);
    rdz_emit_bits(packer, by_runs, 1);
    return by_runs;
}

static ridgez_status pack(rdz_packer *packer, const rdz_rows *rows, void *state)
{
    fax_model *model = state;
    int32_t width = (int32_t)rows->row_bits;
    size_t list_size = rows->row_bits + SENTINELS;
    int32_t *lists = malloc(2 * list_size * sizeof *lists); /* the rows take turns in these two */
    if (!lists)
        return RIDGEZ_ERROR_MEMORY;
    int32_t *above = lists + list_size;
    end_changes(above, width);
    for (size_t y = 0; y < rows->size / rows->stride && !rdz_packer_overflows(packer); y++) {
        int32_t *changes = lists + y % 2 * list_size;
        find_changes(rows->data + y * rows->stride, width, changes);
        if (code_row_start(packer, model, rows->packing, y))
            pack_by_runs(packer, changes, width);
        else
            pack_by_row_above(packer, changes, width, above);
        above = changes;
    }
    free(lists);
    rdz_emit_ending(packer, &model->ending, END_OF_BLOCK, END_OF_BLOCK_BITS);
    return RIDGEZ_OK;
}

/* A row that equals the one above it may take a single bit, so the ratio has no useful bound. */
const rdz_packing rdz_fax_packing = {
    .unpack = unpack, .pack = pack, .model_size = sizeof(fax_model), .max_ratio = UINT32_MAX};
