/* STREAMS */
#include "stream.h"
#include "scene.h"
#include <stdio.h>

enum {
    STORED = 0,
    FROM_FILE = 127
};

typedef struct {
    bool conditional, more;
    Int model, checksum, model_bytes, given_checksum;
    Bytes payload;
} Header;

static void take_resolution(Bytes *in, Page *page)
{
    page->unit = take_unsigned(in, 8);
    require(page->unit <= 4, "unknown unit");
    for (Int i = 0; i < 4; i++)
        page->resolution[i] = take_varint_in(in, page->unit != 0 && i % 2 == 1, power(32) - 1);
}

static void take_palette(Bytes *in, Page *page)
{
    page->maxval = take_varint_in(in, 0, 65535);
    for (Int i = 0; i < 8; i++)
        page->colours[i / 2][i % 2] = take_varint_in(in, 0, page->maxval ? page->maxval : 65535);
}

static void take_text(Bytes *in, Page *page)
{
    Int size = take_varint_in(in, 0, power(20));
    Int n = take_varint_in(in, 0, power(32) - 1);
    Int check = take_unsigned(in, 32);
    Bytes deflated = take(in, n);
    if (size > 0) {
        page->text = inflated(deflated, size);
        require(crc(page->text.data, size) == check, "the text's CRC fails");
    }
}

static Header take_header(Bytes *in, Page *page)
{
    Int start = in->at;
    require(take_unsigned(in, 24) == 0x895A01, "not a stream of version 1");
    Int flags = take_unsigned(in, 8), coding = take_unsigned(in, 8);
    Header header = {.more = flags & 128, .model = coding % 128, .conditional = coding / 128};
    page->source = flags % 16;
    require(page->source <= 9, "unknown source format");
    Int width = take_unsigned(in, 16), height = take_unsigned(in, 16);
    header.checksum = take_unsigned(in, 32);
    if (header.model == FROM_FILE)
        header.model_bytes = take_unsigned(in, 32);
    if (header.conditional)
        header.given_checksum = take_unsigned(in, 32);
    if (flags & 16)
        take_resolution(in, page);
    if (flags & 32)
        take_palette(in, page);
    if (flags & 64)
        take_text(in, page);
    Int size = header.more ? take_varint_in(in, 0, power(32) - 1) : 0;
    take_crc(in, start, 16, "the header's CRC fails");
    header.payload = header.more ? take(in, size) : take_rest(in);
    require(header.payload.size > 0, "a payload is empty");
    page->bitmap = new_bitmap(width, height);
    return header;
}

static Model model_of(const Header *header, Supplies supplies)
{
    if (header->model == FROM_FILE) {
        require(supplies.model_file != NULL, "a model file is needed");
        Model model = read_model(supplies.model_file);
        require(model.last_bytes == header->model_bytes, "wrong model file");
        return model;
    }
    static const char *const names[] = {"stored", "fast", "default", "best"};
    require(header->model <= 3, "unknown model number");
    char path[4096];
    snprintf(path, sizeof path, "%s/%s_%s.rdzm", supplies.weights, names[header->model],
             header->conditional ? "channel" : "plain");
    return read_model(path);
}

static Bitmap decode_stored(Bytes payload, Bitmap page, const Bitmap *given)
{
    if (given) {
        require(payload.size == 1 && payload.data[0] == 0 && given->width == page.width &&
                    given->height == page.height,
                "bad copy of the given print");
        return *given;
    }
    require(payload.size == (page.width * page.height + 7) / 8, "bad size of a stored payload");
    for (Int i = 0; i < page.width * page.height; i++)
        page.pixels[i] = (payload.data[i / 8] >> (7 - i % 8)) & 1;
    return page;
}

static Bitmap decode_coded(Bytes payload, Bitmap page, const Bitmap *given, Model model)
{
    require(model.channel == (given != NULL), "the model is of the wrong kind");
    Scene scene = {.model = model, .page = page};
    Code code = start_code(payload);
    Int inverted = bits(&code, 1);
    if (given) {
        scene.deform = bits(&code, 3);
        Bitmap print = inverted ? swapped(*given) : *given;
        scene.warped = decode_warp(&code, print, page.width, page.height);
    }
    scene.map = decode_map(&code, page.width, page.height);
    decode_pixels(&code, &scene);
    finish_code(&code);
    return inverted ? swapped(page) : page;
}

static Bitmap decode_payload(const Header *header, Bitmap page, Supplies supplies)
{
    const Bitmap *given = header->conditional ? supplies.given : NULL;
    if (header->conditional) {
        require(given != NULL, "a given print is needed");
        require(bitmap_checksum(*given) == header->given_checksum, "wrong given print");
    }
    if (header->model == STORED)
        return decode_stored(header->payload, page, given);
    return decode_coded(header->payload, page, given, model_of(header, supplies));
}

Page *decode_stream(Bytes in, Supplies supplies)
{
    Page *first = allocate(1, sizeof *first);
    for (Page *page = first; page; page = page->next) {
        Header header = take_header(&in, page);
        page->bitmap = decode_payload(&header, page->bitmap, supplies);
        require(bitmap_checksum(page->bitmap) == header.checksum, "the page's checksum fails");
        if (header.more)
            page->next = allocate(1, sizeof *page);
    }
    return first;
}
