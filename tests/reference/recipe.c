/* RECIPES, up to the packings. */
#include "recipe.h"
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

typedef struct {
    Int page, packing, filter, depth, channels;
    Int aligned, swapped, reversed, transposed, mirrored, flipped, TW, TH;
    const Page *pixels;
    Int index, first, slope[4], (*table)[5]; /* four samples, and whether they are entered */
    Int first_level, alpha_channel;
    uint8_t *before; /* the rows of the piece before */
} Layout;

typedef struct {
    Code code;
    const Page *pages;
    Int budget, stale[2], fill[2], usual;
    Layout layout;
    Flag MORE, GAP, LAYOUT, PAGE, INDEX, SAMPLE, PADDING[2], ROW, BYTE[4], TYPE[5][2], CHUNK;
    Packing packings[10];
    Deflate deflate;
} Recipe;

typedef struct {
    Int x, y, dx, columns, size;
    bool starts_pass;
    Int at; /* among the unfiltered bytes of the piece */
} Row;

Int number(Code *code)
{
    return bits(code, bits(code, 5));
}

Int fix(Code *code, Flag *counts, Int predicted, Int n)
{
    return flag(code, counts) ? predicted : n ? bits(code, n) : number(code);
}

static void put_bit(Output *out, Int value, bool from_high)
{
    if (out->bits == 8 * out->room) {
        out->room = 2 * out->room + 64;
        require(out->room < power(33), "the file is too large");
        uint8_t *data = allocate(out->room, 1);
        out->data = out->bits ? memcpy(data, out->data, (size_t)out->bits / 8) : data;
    }
    out->data[out->bits / 8] |= (uint8_t)(value << (from_high ? 7 - out->bits % 8 : out->bits % 8));
    out->bits++;
}

void put(Output *out, Int value, Int n)
{
    while (n--)
        put_bit(out, value >> n & 1, true);
}

void put_low(Output *out, Int value, Int n)
{
    for (Int i = 0; i < n; i++)
        put_bit(out, value >> i & 1, false);
}

void put_bytes(Output *out, const uint8_t *bytes, Int count)
{
    for (Int i = 0; i < count; i++)
        put(out, bytes[i], 8);
}

Bytes bytes_of(Output out)
{
    return (Bytes){out.data, out.bits / 8, 0};
}

Int bits_at(const uint8_t *bytes, Int start, Int n)
{
    Int value = 0;
    for (Int i = start; i < start + n; i++)
        value = 2 * value + (bytes[i / 8] >> (7 - i % 8) & 1);
    return value;
}

static void set_bits(uint8_t *bytes, Int start, Int n, Int value)
{
    for (Int i = start + n - 1; i >= start; i--, value /= 2)
        bytes[i / 8] = (uint8_t)((bytes[i / 8] & ~(128 >> i % 8)) | (value % 2) << (7 - i % 8));
}

static void spend(Recipe *r, Int cost)
{
    r->budget -= cost;
    require(r->budget >= 0, "the recipe costs too much");
}

/* Of transparency. */
static Int degrees(Bitmap page)
{
    return !page.alpha ? 1 : page.maxval <= 255 ? page.maxval + 1 : 2;
}

static void read_layout(Recipe *r)
{
    Code *code = &r->code;
    Layout *l = &r->layout;
    if (l->pixels && flag(code, &r->LAYOUT))
        return;
    Int page = fix(code, &r->PAGE, l->pixels ? l->page + 1 : 0, 0);
    *l =
        (Layout){.page = page, .pixels = r->pages, .index = -1, .first = -1, .slope = {1, 1, 1, 1}};
    l->packing = bits(code, 4);
    l->filter = bits(code, 2);
    l->depth = 1 + bits(code, 4);
    l->channels = 1 + bits(code, 2);
    Int *options[] = {&l->aligned,    &l->swapped,  &l->reversed,
                      &l->transposed, &l->mirrored, &l->flipped};
    for (Int i = 0; i < 6; i++)
        *options[i] = bits(code, 1);
    l->TW = number(code);
    l->TH = number(code);
    for (; page > 0 && l->pixels; page--)
        l->pixels = l->pixels->next;
    require(l->pixels && l->packing <= 9 && l->TW < power(16) && l->TH < power(16) &&
                (!l->swapped || l->depth == 16) && (l->filter != 1 || l->depth % 8 == 0) &&
                (l->filter < 2 || (l->packing == 5 && !l->swapped)),
            "bad layout");
    Int values = (max(l->pixels->grey_maxval, 1) + 1) * degrees(l->pixels->bitmap);
    spend(r, values);
    l->table = allocate(values, sizeof *l->table);
}

static Int frame_width(const Layout *l)
{
    return l->transposed ? l->pixels->bitmap.height : l->pixels->bitmap.width;
}

static Int frame_height(const Layout *l)
{
    return l->transposed ? l->pixels->bitmap.width : l->pixels->bitmap.height;
}

/* `page` is the layout's, or its alpha. */
static Int frame_value(const Layout *l, Bitmap page, Int frame_x, Int frame_y)
{
    Int x = l->transposed ? frame_y : frame_x, y = l->transposed ? frame_x : frame_y;
    return pixel_at(page, l->mirrored ? page.width - 1 - x : x,
                    l->flipped ? page.height - 1 - y : y);
}

/* Lists the rows of the next piece, and after them one that has only its `at`. */
static Row *read_place(Recipe *r, Int *w)
{
    static const Int passes[8][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                     {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    Layout *l = &r->layout;
    *w = l->TW ? l->TW : frame_width(l);
    Int h = l->TH ? l->TH : frame_height(l), across = (frame_width(l) + *w - 1) / *w;
    l->index = fix(&r->code, &r->INDEX, l->index + 1, 0);
    Int left = l->index % across * *w, top = l->index / across * h;
    require(top < frame_height(l), "a piece lies outside its page");
    if (!l->TW)
        h = min(h, frame_height(l) - top);
    spend(r, *w * h * l->channels);
    l->alpha_channel = l->pixels->bitmap.alpha ? bits(&r->code, 3) : 4;
    require(l->alpha_channel < l->channels || l->alpha_channel == 4, "bad alpha channel");

    Row *rows = allocate(7 * h + 1, sizeof *rows), *row = rows;
    for (Int i = l->filter == 3; i <= (l->filter == 3 ? 7 : 0); i++) {
        const Int *pass = passes[i], unit = l->aligned ? 4 : 1;
        Int columns = (*w - pass[0] + pass[2] - 1) / pass[2];
        Int size = (columns * l->channels * l->depth + 8 * unit - 1) / (8 * unit) * unit;
        for (Int y = pass[1]; y < h && columns > 0; y += pass[3], row++) {
            *row = (Row){left + pass[0], top + y, pass[2], columns, size, y == pass[1], row->at};
            row[1].at = row->at + size;
        }
    }
    return rows;
}

static const Int *samples_of(Recipe *r, Int v, Int g, bool hidden)
{
    Layout *l = &r->layout;
    Int u = l->first, *entry = l->table[v];
    bool on_line = u >= 0 && !hidden;
    for (Int c = 0; c < l->channels && !entry[4]; c++) {
        if (c == l->alpha_channel)
            continue;
        Int p = on_line ? l->table[u][c] + l->slope[c] * (g - l->first_level) : g;
        p = mod(p, power(l->depth));
        entry[c] = fix(&r->code, &r->SAMPLE, p, l->depth);
        if (on_line && entry[c] != p && g != l->first_level)
            l->slope[c] = (entry[c] - l->table[u][c]) / (g - l->first_level);
    }
    entry[4] = 1;
    if (u < 0 && !hidden)
        l->first = v, l->first_level = g;
    return entry;
}

static Int sample_of(Recipe *r, Int x, Int y, Int c)
{
    Layout *l = &r->layout;
    Bitmap page = l->pixels->bitmap, alphas = page;
    Int g = frame_value(l, page, x, y);
    if (!page.alpha)
        return samples_of(r, g, g, false)[c];
    alphas.pixels = page.alpha;
    Int a = frame_value(l, alphas, x, y), M = page.maxval;
    if (c == l->alpha_channel)
        return mod(a, power(l->depth));
    Int t = M <= 255 ? M - a : a == 0;
    return samples_of(r, g + (M + 1) * t, g, a == 0)[c];
}

static void make_row(Recipe *r, Row row, uint8_t *bytes)
{
    Layout *l = &r->layout;
    Int used = 0;
    for (Int i = 0, x = row.x; i < row.columns; i++, x += row.dx)
        for (Int c = 0; c < l->channels && x < frame_width(l) && row.y < frame_height(l); c++) {
            set_bits(bytes, used, l->depth, sample_of(r, x, row.y, c));
            used += l->depth;
        }
    for (Int i = used / 8; i < row.size; i++) {
        Int k = 8 * i >= used, start = max(used, 8 * i);
        if (!flag(&r->code, &r->PADDING[k])) {
            r->stale[k] = bits(&r->code, 1);
            if (!r->stale[k])
                r->fill[k] = bits(&r->code, 8);
        }
        Int old = l->TW && l->before ? l->before[row.at + i] : 0;
        set_bits(bytes, start, 8 * i + 8 - start, r->stale[k] ? old : r->fill[k]);
    }
    if (!flag(&r->code, &r->ROW))
        for (Int i = 0; 8 * i < used; i++)
            bytes[i] = (uint8_t)fix(&r->code, &r->BYTE[i % l->channels], bytes[i], 8);
}

static Int filtered_byte(const Layout *l, Row row, const uint8_t *bytes, Int type, Int i)
{
    Int pixel = (l->depth * l->channels + 7) / 8;
    Int a = i >= pixel ? bytes[i - pixel] : 0, b = row.starts_pass ? 0 : bytes[i - row.size];
    Int c = i >= pixel && !row.starts_pass ? bytes[i - row.size - pixel] : 0;
    Int pa = magnitude(b - c), pb = magnitude(a - c), pc = magnitude(a + b - 2 * c);
    Int predictions[] = {0, a, b, (a + b) / 2, pa <= pb && pa <= pc ? a : pb <= pc ? b : c};
    return mod(bytes[i] - predictions[type], 256);
}

static Int choose_type(Recipe *r, Row row, const uint8_t *bytes)
{
    Int cost[5] = {0};
    for (Int type = 0; type < 5; type++)
        for (Int i = 0; i < row.size; i++) {
            Int b = filtered_byte(&r->layout, row, bytes, type, i);
            cost[type] += min(b, 256 - b);
        }
    for (Int left = 5;; left--) {
        Int t = 0, equals = 0;
        for (Int type = 1; type < 5; type++)
            t = cost[type] < cost[t] ? type : t;
        for (Int type = 0; type < 5; type++)
            equals += cost[type] == cost[t];
        if (left == 1 || flag(&r->code, &r->TYPE[t][equals > 1]))
            return t;
        cost[t] = INT64_MAX;
    }
}

static Output filter_rows(Recipe *r, const Row *rows, const uint8_t *unfiltered)
{
    const Layout *l = &r->layout;
    Output out = {0};
    Int t = l->filter >= 2 ? bits(&r->code, 3) : 0, pixel = l->channels * l->depth;
    require(t <= 5, "bad filter type");
    for (const Row *row = rows; row->size; row++) {
        const uint8_t *bytes = unfiltered + row->at;
        Int type = t == 5 ? choose_type(r, *row, bytes) : t;
        if (l->filter >= 2)
            put(&out, type, 8);
        for (Int i = 0; i < row->size; i++)
            put(&out, filtered_byte(l, *row, bytes, type, i), 8);
        for (Int i = pixel; out.data && l->filter == 1 && i < row->columns * pixel; i += l->depth)
            set_bits(out.data + row->at, i, l->depth,
                     mod(bits_at(bytes, i, l->depth) - bits_at(bytes, i - pixel, l->depth),
                         power(l->depth)));
    }
    require(out.data != NULL, "a piece has no rows");
    for (Int i = 0; l->swapped && i < out.bits / 8; i += 2)
        set_bits(out.data, 8 * i, 16, out.data[i] + 256 * out.data[i + 1]);
    return out;
}

static Output pack(Recipe *r, Data data)
{
    static void (*const simple[])(Code *, Packing *, Data, Output *) = {
        NULL, pack_decimal, pack_packbits, pack_rle8, pack_lzw};
    Int packing = r->layout.packing;
    Output out = {0};
    if (packing == 0)
        put_bytes(&out, data.D, data.N);
    else if (packing < 5)
        simple[packing](&r->code, &r->packings[packing], data, &out);
    else if (packing == 5)
        pack_deflate(&r->code, &r->deflate, data, &out);
    else
        pack_fax(&r->code, &r->packings[packing], data, &out, packing);
    return out;
}

static void put_chunks(Recipe *r, Bytes packed, Output *file)
{
    for (Int left = packed.size; left > 0; left = packed.size - packed.at) {
        Int n = fix(&r->code, &r->CHUNK, r->usual ? min(r->usual, left) : left, 0);
        if (n < left)
            r->usual = n;
        put(file, n, 32);
        put_bytes(file, (const uint8_t *)"IDAT", 4);
        put_bytes(file, take(&packed, n).data, n);
        put(file, crc(file->data + file->bits / 8 - n - 4, n + 4), 32);
    }
}

static void put_piece(Recipe *r, Output *file)
{
    Layout *l = &r->layout;
    Int w, count = 0;
    read_layout(r);
    const Row *rows = read_place(r, &w);
    while (rows[count].size)
        count++;
    uint8_t *unfiltered = allocate(rows[count].at, 1);
    for (Int i = 0; i < count; i++)
        make_row(r, rows[i], unfiltered + rows[i].at);
    l->before = unfiltered;
    Output data = filter_rows(r, rows, unfiltered);
    Output packed = pack(r, (Data){data.data, data.bits / 8, rows->size + (l->filter >= 2),
                                   w * l->channels * l->depth, l->depth});
    if (l->reversed) {
        Output turned = {0};
        for (Int i = 0; i < packed.bits; i++)
            put_low(&turned, bits_at(packed.data, i, 1), 1);
        packed = turned;
    }
    Bytes bytes = {packed.data, packed.bits / 8, 0};
    if (l->filter >= 2)
        put_chunks(r, bytes, file);
    else
        put_bytes(file, bytes.data, bytes.size);
}

static Bytes inflate_skeleton(Bytes deflated, const Page *pages)
{
    Output dictionary = {0};
    for (Int kind = 0; kind < 3; kind++)
        for (Int g = 0; g < 256; g++) {
            put(&dictionary, g * 0x010101, 24);
            put(&dictionary, kind == 1 ? g : 0, kind ? 8 : 0);
        }
    static const uint8_t png[] = {0x89, 0x50, 0x4E, 0x47, 0x0D, 0x0A, 0x1A, 0x0A, 0,    0,
                                  0,    0x0D, 0x49, 0x48, 0x44, 0x52, 0,    0,    0,    0,
                                  0,    0,    0x49, 0x45, 0x4E, 0x44, 0xAE, 0x42, 0x60, 0x82};
    put_bytes(&dictionary, png, sizeof png);
    put_bytes(&dictionary, pages->text.data, min(pages->text.size, 4096));
    uint8_t *data = allocate(pages->file_size, 1);
    z_stream z = {.next_in = deflated.data,
                  .avail_in = (uInt)deflated.size,
                  .next_out = data,
                  .avail_out = (uInt)pages->file_size};
    require(inflateInit2(&z, -15) == Z_OK &&
                inflateSetDictionary(&z, dictionary.data, (uInt)(dictionary.bits / 8)) == Z_OK &&
                inflate(&z, Z_FINISH) == Z_STREAM_END && z.avail_in == 0,
            "bad skeleton");
    inflateEnd(&z);
    return (Bytes){data, pages->file_size - z.avail_out, 0};
}

Bytes run_recipe(const Page *pages)
{
    Bytes in = pages->recipe;
    Recipe *r = allocate(1, sizeof *r);
    r->code = start_code(take(&in, take_varint_in(&in, 0, power(31))));
    r->pages = pages;
    r->budget = power(22);
    for (const Page *page = pages; page; page = page->next)
        r->budget += 8 * page->bitmap.width * page->bitmap.height;
    Bytes skeleton = inflate_skeleton(take_rest(&in), pages);
    Output file = {0};
    while (flag(&r->code, &r->MORE)) {
        Bytes gap = take(&skeleton, fix(&r->code, &r->GAP, 0, 0));
        put_bytes(&file, gap.data, gap.size);
        put_piece(r, &file);
    }
    finish_code(&r->code);
    put_bytes(&file, skeleton.data + skeleton.at, skeleton.size - skeleton.at);
    return file_from_rest(pages, bytes_of(file));
}
