/* WSQ FILES: The outline and The frame. */
#include "wsq.h"

enum {
    FBI_FILTERS_SIZE = 2 + 9 * 6
};

static const char *const fbi_filters[2] = {"\x09\x07"
                                           "\x00\x09\x32\xD3\x25\xCD"
                                           "\x00\x0A\xE0\xF3\x19\x9A"
                                           "\x01\x0A\x41\xEF\xF1\x9A"
                                           "\x01\x0B\x8E\x27\x64\xCD"
                                           "\x00\x0B\xE1\x79\xA3\x33"
                                           "\x00\x09\x2E\xFF\x56\x00"
                                           "\x01\x0A\xF9\x33\xD3\x33"
                                           "\x01\x0B\xF2\x87\x21\x9A"
                                           "\x00\x0A\x26\x77\xDA\x33",

                                           "\x09\x07"
                                           "\x00\x09\x32\xD3\x26\x3C"
                                           "\x00\x0A\xE0\xF3\x1A\x84"
                                           "\x01\x0A\x41\xEF\xF1\xBC"
                                           "\x01\x0B\x8E\x27\x65\x3F"
                                           "\x00\x0B\xE1\x79\xA4\xDD"
                                           "\x00\x09\x2E\xFF\x55\xD3"
                                           "\x01\x0A\xF9\x33\xD1\xB6"
                                           "\x01\x0B\xF2\x87\x1F\x37"
                                           "\x00\x0A\x26\x77\xDA\x0C"};

static Bytes like(Code *code, const uint8_t *T, Int size_of_T)
{
    Flag SAME = likely;
    Int size = fix(code, &SAME, size_of_T, 16);
    uint8_t *content = allocate(size, 1);
    for (Int i = 0; i < size; i++)
        content[i] = (uint8_t)(i < size_of_T ? fix(code, &SAME, T[i], 8) : bits(code, 8));
    return (Bytes){content, size, 0};
}

static Bytes read_frame_header(Code *code, const Frame *frame)
{
    Output T = {0};
    put(&T, 0x00FF, 16);
    put(&T, frame->H, 16);
    put(&T, frame->W, 16);
    put_bytes(&T, (const uint8_t[]){2, 0, 0, 4, 0, 0, 2, 0, 0}, 9);
    return like(code, T.data, T.bits / 8);
}

static Bytes read_content(Code *code, Int marker, const Frame *frame, Int blocks)
{
    switch (marker) {
    case FRAME_HEADER:
        return read_frame_header(code, frame);
    case BLOCK_HEADER:
        return like(code, (const uint8_t[]){blocks > 0}, 1);
    case FILTERS:
        return like(code, (const uint8_t *)fbi_filters[bits(code, 1)], FBI_FILTERS_SIZE);
    case QUANTIZATION_TABLE:
        return rare(code) ? like(code, NULL, 0) : read_quantization_table(code);
    case RESTART_INTERVAL:
        return like(code, (const uint8_t[]){0, 0}, 2);
    case COMMENT:
        return read_comment(code, frame->W, frame->H);
    default:
        require(marker == END_OF_IMAGE || marker == HUFFMAN_TABLES || is_restart(marker),
                "unknown WSQ marker");
        return (Bytes){0};
    }
}

static void read_slots(Code *code, Flag *SLOT, Outline *outline, Marker *marker)
{
    marker->first_table = outline->tables;
    marker->tables = rare(code) ? number(code) : 1;
    require(outline->tables + marker->tables <= MAX_TABLES, "too many Huffman tables");
    for (Int i = 0; i < marker->tables; i++) {
        outline->table[outline->tables].slot = fix(code, SLOT, outline->tables % 8, 3);
        outline->tables++;
    }
}

static void read_markers(Code *code, Outline *outline)
{
    static const Int U[10] = {0xA8, 0xA4, 0xA5, 0xA2, 0xA6, 0xA3, 0xA6, 0xA3, 0xA3, 0xA1};
    Flag MARKER = likely, FILL = likely, SLOT = likely, RESTART = {{0, 0}};
    Int u = 0, blocks = 0, restarts = 0, total = 0;
    Marker *marker = NULL, **next = &outline->markers;
    do {
        bool follows_scan = marker && marker->scan;
        marker = allocate(1, sizeof *marker);
        *next = marker;
        next = &marker->next;
        if (follows_scan && flag(code, &RESTART))
            marker->code = FIRST_RESTART + restarts % 8;
        else
            marker->code = 0xA0 + fix(code, &MARKER, U[u] - 0xA0, 5);
        marker->fill = fix(code, &FILL, 0, 0);
        marker->content = read_content(code, marker->code, &outline->frame, blocks);
        if (marker->code == HUFFMAN_TABLES)
            read_slots(code, &SLOT, outline, marker);
        total += 2 + marker->fill + marker->content.size;
        require(marker->content.size <= MAX_CONTENT && total <= 16384 + 64 * code->payload.size,
                "a WSQ outline is too large");

        Int i = u;
        while (i < 10 && U[i] != marker->code)
            i++;
        if (i < 10)
            u = i + 1;
        if (is_restart(marker->code))
            restarts++;
        if (marker->code == BLOCK_HEADER) {
            blocks++;
            restarts = 0;
        }
        if (marker->code == BLOCK_HEADER || is_restart(marker->code)) {
            marker->scan = allocate(1, sizeof *marker->scan);
            marker->scan->block = blocks;
        }
    } while (marker->code != END_OF_IMAGE);
}

static Decimal take_decimal(Bytes *in, Int bits_of_digits)
{
    Int places = take_unsigned(in, 8);
    return (Decimal){take_unsigned(in, bits_of_digits), places};
}

static void take_frame_header(Bytes in, Frame *frame)
{
    take(&in, 2);
    require(take_unsigned(&in, 16) == frame->H && take_unsigned(&in, 16) == frame->W,
            "a frame header has another size");
    frame->mean = take_decimal(&in, 16);
    frame->scale = take_decimal(&in, 16);
}

static void take_filters(Bytes in, Filter filter[2])
{
    filter[0].length = take_unsigned(&in, 8);
    filter[1].length = take_unsigned(&in, 8);
    require(filter[0].length >= 1 && filter[1].length >= 1 &&
                filter[0].length % 2 == filter[1].length % 2,
            "bad lengths of filters");
    for (Int b = 0; b <= 1; b++)
        for (Int i = 0; i < (filter[b].length + 1) / 2; i++) {
            filter[b].negative[i] = take_unsigned(&in, 8) != 0;
            filter[b].tap[i] = take_decimal(&in, 32);
        }
}

static void take_widths(Bytes in, Frame *frame)
{
    take_decimal(&in, 16);
    for (Int k = 0; k < SUBBANDS; k++) {
        frame->bin[k] = take_decimal(&in, 16);
        frame->zero[k] = take_decimal(&in, 16);
    }
}

/* Also gives each scan its table. */
static void find_frame(Outline *outline)
{
    Table *latest[8] = {NULL};
    Int seen[LAST_RESTART + 1] = {0}, slot = 0;
    for (const Marker *marker = outline->markers; marker; marker = marker->next) {
        Bytes content = marker->content;
        seen[marker->code]++;
        if (marker->code == FRAME_HEADER)
            take_frame_header(content, &outline->frame);
        if (marker->code == BLOCK_HEADER)
            slot = take_unsigned(&content, 8);
        if (marker->code == FILTERS)
            take_filters(content, outline->frame.filter);
        if (marker->code == QUANTIZATION_TABLE)
            take_widths(content, &outline->frame);
        for (Int i = marker->first_table; i < marker->first_table + marker->tables; i++)
            latest[outline->table[i].slot] = &outline->table[i];
        if (marker->scan) {
            require(seen[FRAME_HEADER] > 0 && seen[BLOCK_HEADER] > 0 && slot < 8 && latest[slot],
                    "a scan lacks a header or its table");
            marker->scan->table = latest[slot];
        }
    }
    require(seen[FRAME_HEADER] == 1 && seen[FILTERS] > 0 && seen[QUANTIZATION_TABLE] > 0,
            "a WSQ image lacks its frame");
}

void read_outline(Code *code, Outline *outline)
{
    read_markers(code, outline);
    outline->frame.subbands = rare(code) ? 64 : 60;
    find_frame(outline);
}
