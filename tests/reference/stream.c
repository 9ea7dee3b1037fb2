/* STREAMS */
#include "stream.h"
#include "adaptive.h"
#include "parts.h"
#include <stdio.h>
#include <string.h>

enum {
    STORED = 0,
    WITH_WSQ = 2, /* a model of form 14 */
    FROM_FILE = 127,
    PLAIN_PBM = 13,
    BYTES = 14,
    EXTENDED = 15
};

typedef struct {
    bool conditional, more;
    Int version, model, checksum, model_bytes, given_checksum;
    Bytes payload;
    Parts parts;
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

static void take_check(Bytes *in, Int start, Int version)
{
    Int size = in->at - start;
    uint8_t *as_version_1 = memcpy(allocate(size, 1), in->data + start, (size_t)size);
    as_version_1[2] = 1;
    require(take_unsigned(in, 16) == mod(crc(as_version_1, size) + version - 1, power(16)),
            "the header's CRC fails");
}

static void take_extension(Bytes *in, Header *header, Page *page)
{
    Int start = in->at, flags = take_unsigned(in, 8);
    page->source = take_unsigned(in, 8);
    page->is_file = flags & 1;
    page->binarized = flags & 8;
    require(flags < (header->version >= 3 ? 32 : 16) && flags % 4 != 2 && page->source <= 16,
            "bad flags or source in an extension");
    if (flags & 4) {
        page->grey_maxval = take_unsigned(in, 16);
        require(page->grey_maxval > 0, "a grey page has no maxval");
    }
    if (flags & 2) {
        page->file_size = take_varint_in(in, 0, power(31) - 1);
        page->file_crc = take_unsigned(in, 32);
        page->recipe = take(in, take_varint_in(in, 1, power(32) - 1));
    }
    if (flags & 16)
        header->parts = take_parts(in);
    take_crc(in, start, 16, "the extension's CRC fails");
}

static Header take_header(Bytes *in, Page *page)
{
    Int start = in->at;
    require(take_unsigned(in, 16) == 0x895A, "not a stream");
    Int version = take_unsigned(in, 8);
    require(version >= 1 && version <= 3, "unknown version");
    Int flags = take_unsigned(in, 8), coding = take_unsigned(in, 8);
    Header header = {.version = version,
                     .more = flags & 128,
                     .model = coding % 128,
                     .conditional = coding / 128};
    Int form = flags % 16;
    require(form <= 9 || (version >= 2 && form >= PLAIN_PBM), "unknown form");
    page->source = form == PLAIN_PBM ? 1 : form;
    page->is_file = form == PLAIN_PBM || form == BYTES;
    page->is_bytes = form == BYTES;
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
    take_check(in, start, version);
    if (form == EXTENDED)
        take_extension(in, &header, page);
    require(start == 0 || !page->is_file, "a later page claims the file");
    require(!header.parts.binarizer.data ||
                (start == 0 && header.conditional && !page->grey_maxval),
            "a binarizer part is out of place");
    require(!header.parts.map.data ||
                (start == 0 && !header.conditional && !page->grey_maxval && header.model != STORED),
            "a map part is out of place");
    require(!header.parts.wsq.data || page->recipe.size > 0, "a wsq part is out of place");
    header.payload = header.more ? take(in, size) : take_rest(in);
    if (page->is_bytes) {
        require(flags == BYTES && coding <= (version >= 3 ? WITH_WSQ : 1),
                "bad header of a stream of bytes");
        page->file_size = width * power(16) + height;
        page->file_crc = header.checksum;
        return header;
    }
    require(header.payload.size > 0, "a payload is empty");
    page->bitmap = new_bitmap(width, height);
    page->bitmap.maxval = page->grey_maxval;
    return header;
}

static Model model_of(const Header *header, Supplies supplies)
{
    if (header->model == FROM_FILE) {
        require(supplies.model_file != NULL, "a model file is needed");
        Model model = read_model(supplies.model_file);
        require(model.last_bytes == header->model_bytes, "wrong model file");
        return header->version >= 2 ? revised_model(model) : model;
    }
    static const char *const names[] = {"stored",  "fast", "default", "best",     "fast",
                                        "default", "best", "map",     "distilled"};
    require(header->model <= 6 || header->model == (header->conditional ? 8 : 7),
            "unknown model number");
    char path[4096];
    snprintf(path, sizeof path, "%s/%s_%s.rdzm", supplies.weights, names[header->model],
             header->conditional ? "channel" : "plain");
    Model model = read_model(path);
    model.short_sums = header->model == 6 || (header->model >= 4 && header->conditional);
    return header->model >= 4 ? revised_model(model) : model;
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

static Bitmap decode_coded(Bytes payload, Bitmap page, const Bitmap *given, GivenMap given_map,
                           Model model)
{
    require(model.given_map == (given_map.angles != NULL), "the model and the map part disagree");
    require(model.channel == (given != NULL), "the model is of the wrong kind");
    Scene scene = {.model = model, .page = page, .given_map = given_map};
    Code code = start_code(payload);
    scene.statistics = model.adapts && bits(&code, 1);
    if (scene.statistics && !model.channel && !model.learns) {
        decode_by_counts(&code, page);
        finish_code(&code);
        return page;
    }
    Int inverted = model.revised ? rare(&code) : bits(&code, 1);
    if (given) {
        scene.deform = !model.revised || rare(&code) ? bits(&code, 3) : 0;
        Bitmap print = inverted ? swapped(*given) : *given;
        scene.warped = decode_warp(&code, model.revised, print, page);
    }
    if (!model.revised || rare(&code))
        scene.map = decode_map(&code, page.width, page.height);
    decode_pixels(&code, &scene);
    finish_code(&code);
    return inverted ? swapped(page) : page;
}

static GivenMap given_map_of(const Header *header, Bitmap page, Supplies supplies)
{
    Bytes part = header->parts.map;
    if (!part.data)
        return (GivenMap){0};
    require(part.size == 4, "bad map part");
    require(supplies.map != NULL, "a given map is needed");
    return read_given_map(*supplies.map, page.width, page.height, take_unsigned(&part, 32));
}

/* Decodes a page, or a band as a page of its own. */
static Bitmap decode_rows(const Header *header, Bytes payload, Bitmap page, GivenMap map,
                          Supplies supplies)
{
    const Bitmap *given = header->conditional ? supplies.given : NULL;
    if (page.maxval)
        return decode_grey(payload, header->model, page, given, supplies);
    if (header->model == STORED)
        return decode_stored(payload, page, given);
    return decode_coded(payload, page, given, map, model_of(header, supplies));
}

static Bitmap decode_bands(const Header *header, Bitmap page, GivenMap map, Supplies supplies)
{
    Bytes table = header->parts.bands, payload = header->payload;
    require(header->model != STORED && table.size > 0, "bad bands part");
    supplies.pattern = NULL;
    for (Int top = 0, count = 1; top < page.height; count++) {
        Int h = page.height - top, n = payload.size - payload.at;
        if (table.at < table.size) {
            h = 4 * take_varint_in(&table, 1, (h - 1) / 4);
            n = take_varint_in(&table, 1, n - 1);
        }
        require(count <= 256, "too many bands");
        Bitmap band = new_bitmap(page.width, h);
        band.maxval = page.maxval;
        band.above = top;
        band.below = page.height - top - h;
        GivenMap rows = map;
        if (map.angles)
            rows = (GivenMap){map.columns, (h + 3) / 4, map.angles + top / 4 * map.columns};
        band = decode_rows(header, take(&payload, n), band, rows, supplies);
        memcpy(page.pixels + top * page.width, band.pixels,
               (size_t)(h * page.width) * sizeof *band.pixels);
        top += h;
    }
    return page;
}

static Bitmap decode_payload(const Header *header, Bitmap page, Supplies supplies)
{
    const Bitmap *given = header->conditional ? supplies.given : NULL;
    if (header->conditional) {
        require(given != NULL, "a given print is needed");
        require(bitmap_checksum(*given) == header->given_checksum, "wrong given print");
    }
    require(!given || !given->maxval == !page.maxval, "the given print is of another kind");
    GivenMap map = given_map_of(header, page, supplies);
    if (header->parts.bands.data)
        return decode_bands(header, page, map, supplies);
    return decode_rows(header, header->payload, page, map, supplies);
}

static uint16_t *decode_alpha(const Header *header, Bitmap page, Supplies supplies)
{
    Bytes in = header->parts.alpha;
    Header own = {.version = header->version};
    own.model = take_unsigned(&in, 8);
    own.checksum = take_unsigned(&in, 32);
    own.payload = take_rest(&in);
    require(own.model != FROM_FILE && own.payload.size > 0, "bad alpha part");
    bool is_mask = header->parts.alpha_codec == 0;
    Bitmap plane = new_bitmap(page.width, page.height);
    plane.maxval = is_mask ? 0 : page.maxval;
    plane = decode_payload(&own, plane, (Supplies){.weights = supplies.weights});
    require(bitmap_checksum(plane) == own.checksum, "the alpha's checksum fails");
    for (Int i = 0; is_mask && i < page.width * page.height; i++)
        plane.pixels[i] = (uint16_t)(plane.pixels[i] ? 0 : page.maxval);
    return plane.pixels;
}

/* A page that copies the given print takes only its samples. */
static Bitmap with_parts(const Header *header, Bitmap decoded, Supplies supplies)
{
    const Parts *parts = &header->parts;
    Bitmap page = {decoded.width, decoded.height, decoded.pixels, .maxval = decoded.maxval};
    require((parts->alpha.data != NULL) + (parts->tints.data != NULL) <= (page.maxval > 0),
            "alpha or tints are out of place");
    if (parts->alpha.data)
        page.alpha = decode_alpha(header, page, supplies);
    if (parts->tints.data)
        decode_tints(parts->tints, &page);
    return page;
}

Bytes file_from_rest(const Page *first, Bytes rest)
{
    Bytes file = with_wsq_images(first->wsq, rest);
    require(crc(file.data, file.size) == first->file_crc, "the file's CRC fails");
    return file;
}

static void decode_bytes(const Header *header, Page *page, Supplies supplies)
{
    Bytes in = header->payload;
    if (header->model == WITH_WSQ)
        page->wsq = take_wsq_list(&in, page->file_size, supplies.weights);
    Bytes rest = take_rest(&in);
    bool is_stored =
        header->model == STORED || (header->model == WITH_WSQ && rest.size == page->wsq.rest_size);
    page->bytes = file_from_rest(page, is_stored ? rest : inflated(rest, page->wsq.rest_size));
}

static WsqList decode_wsq_part(Bytes part, Int file_size, Supplies supplies)
{
    WsqList list = take_wsq_list(&part, file_size, supplies.weights);
    require(part.at == part.size, "bytes follow a list of WSQ images");
    return list;
}

Page *decode_stream(Bytes in, Supplies supplies)
{
    Page *first = allocate(1, sizeof *first);
    Bitmap drawn;
    for (Page *page = first; page; page = page->next) {
        Header header = take_header(&in, page);
        page->wsq = (WsqList){.rest_size = page->file_size};
        if (page->is_bytes) {
            decode_bytes(&header, page, supplies);
            break;
        }
        if (header.parts.wsq.data)
            page->wsq = decode_wsq_part(header.parts.wsq, page->file_size, supplies);
        if (header.parts.binarizer.data && supplies.given && supplies.given->maxval) {
            drawn = draw_given(header.parts.binarizer, *supplies.given);
            supplies.given = &drawn;
        }
        page->bitmap =
            with_parts(&header, decode_payload(&header, page->bitmap, supplies), supplies);
        require(bitmap_checksum(page->bitmap) == header.checksum, "the page's checksum fails");
        if (header.more)
            page->next = allocate(1, sizeof *page);
    }
    return first;
}
