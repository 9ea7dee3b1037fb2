/* The header of a page in a stream.
 *
 * Every version starts with the fields of version 1 and their check, so that any reader can tell a
 * newer stream from a damaged one. What those fields cannot say follows in an extension. */
#include "codec/stream/header.h"

#include "codec/bilevel/model/builtin.h"
#include "codec/stream/codecs.h"
#include "lib/base/bitmap.h"
#include "lib/base/checksum.h"
#include "lib/base/image.h"

#include <string.h>
#include <zlib.h>

static const uint8_t first_signature[] = {0x89, 'Z', 1};

/* The format fixes all these numbers. */
enum {
    MAGIC_SIZE = 2, /* the signature without its version */
    CHANNELS = 4,

    /* The first byte of the fields: a form, and flags. */
    LAST_SHORT_SOURCE = RIDGEZ_FORMAT_PLAIN_PPM, /* up to here: a bi-level image of that source */
    FORM_PLAIN_PBM = 13,
    FORM_BYTES = 14,
    FORM_EXTENDED = 15,
    FORM_MASK = 15,
    HAS_RESOLUTION = 16,
    HAS_PALETTE = 32,
    HAS_TEXT = 64,
    HAS_NEXT = 128,

    CONDITIONAL = 128, /* in the model's byte */

    /* The flags of an extension. */
    IS_FILE = 1,
    HAS_RECIPE = 2,
    IS_GREY = 4,
    IS_BINARIZED = 8,
    HAS_PARTS = 16,
    KNOWN_FLAGS = 31,

    VERSION_WITHOUT_PARTS = 2,

    PAGES_OF_TEXT = 16 /* a stream has at most this many times a page's text */
};

/* A later version may add to these lists. */
static bool labels_known(const ridgez_image *page)
{
    return (unsigned)page->format <= RIDGEZ_FORMAT_RAW &&
           (unsigned)page->resolution.unit <= RIDGEZ_UNIT_ASPECT;
}

static bool numbers_valid(const ridgez_image *page)
{
    const ridgez_resolution *resolution = &page->resolution;
    const ridgez_palette *palette = &page->palette;
    for (int i = 0; palette->maxval && i < CHANNELS; i++)
        if (palette->paper[i] > palette->maxval || palette->ink[i] > palette->maxval)
            return false;
    return rdz_page_pixels(page) && (page->kind == RIDGEZ_KIND_BILEVEL || page->raster.maxval) &&
           (!resolution->unit || (resolution->x.denominator && resolution->y.denominator));
}

bool rdz_page_valid(const ridgez_image *page)
{
    return labels_known(page) && numbers_valid(page);
}

bool rdz_totals_add(rdz_totals *totals, const ridgez_image *page, size_t text_size,
                    uint64_t max_pixels)
{
    totals->pixels += rdz_page_pixels(page);
    totals->text += text_size;
    return !rdz_check_size(ridgez_image_width(page), ridgez_image_height(page), max_pixels) &&
           totals->pixels <= (max_pixels ? max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS) &&
           text_size <= RIDGEZ_MAX_TEXT &&
           totals->text <= (uint64_t)PAGES_OF_TEXT * RIDGEZ_MAX_TEXT;
}

/* The check is that of version 1 plus the versions since, so it names the version even when the
 * signature is damaged, and no newer header passes for an older one. */
static uint16_t fields_check(const uint8_t *fields, size_t size, unsigned version)
{
    uLong crc = crc32_z(crc32_z(0, first_signature, sizeof first_signature), fields, size);
    return (uint16_t)(crc + version - 1);
}

static unsigned form_of(const rdz_header *header)
{
    const ridgez_image *page = &header->page;
    if (header->holds == RIDGEZ_CONTENT_BYTES)
        return FORM_BYTES;
    if (page->kind != RIDGEZ_KIND_BILEVEL || page->binarized || header->recipe_size ||
        rdz_parts_count(&header->parts))
        return FORM_EXTENDED;
    if (header->holds == RIDGEZ_CONTENT_FILE)
        return page->format == RIDGEZ_FORMAT_PBM ? FORM_PLAIN_PBM : FORM_EXTENDED;
    return (unsigned)page->format <= LAST_SHORT_SOURCE ? page->format : FORM_EXTENDED;
}

static void put_resolution(rdz_writer *writer, const ridgez_resolution *resolution)
{
    rdz_put_uint(writer, resolution->unit, 1);
    rdz_put_varint(writer, resolution->x.numerator);
    rdz_put_varint(writer, resolution->x.denominator);
    rdz_put_varint(writer, resolution->y.numerator);
    rdz_put_varint(writer, resolution->y.denominator);
}

static void put_palette(rdz_writer *writer, const ridgez_palette *palette)
{
    rdz_put_varint(writer, palette->maxval);
    for (int i = 0; i < CHANNELS; i++) {
        rdz_put_varint(writer, palette->paper[i]);
        rdz_put_varint(writer, palette->ink[i]);
    }
}

static void put_fields(rdz_writer *writer, const rdz_header *header, unsigned form)
{
    const ridgez_image *page = &header->page;
    unsigned flags = form | (page->resolution.unit ? HAS_RESOLUTION : 0) |
                     (page->palette.maxval ? HAS_PALETTE : 0) | (header->text_size ? HAS_TEXT : 0) |
                     (header->more_pages ? HAS_NEXT : 0);
    rdz_put_uint(writer, flags, 1);
    rdz_put_uint(writer, header->coding.model | (header->coding.conditional ? CONDITIONAL : 0), 1);
    if (form == FORM_BYTES) {
        rdz_put_uint(writer, header->file_size, 4);
        rdz_put_uint(writer, header->file_checksum, 4);
        return;
    }
    rdz_put_uint(writer, ridgez_image_width(page), 2);
    rdz_put_uint(writer, ridgez_image_height(page), 2);
    rdz_put_uint(writer, header->checksum, 4);
    if (header->coding.model == RDZ_MODEL_FILE)
        rdz_put_uint(writer, header->coding.model_checksum, 4);
    if (header->coding.conditional)
        rdz_put_uint(writer, header->coding.reference_checksum, 4);
    if (flags & HAS_RESOLUTION)
        put_resolution(writer, &page->resolution);
    if (flags & HAS_PALETTE)
        put_palette(writer, &page->palette);
    if (flags & HAS_TEXT) {
        rdz_put_varint(writer, header->text_size);
        rdz_put_varint(writer, header->packed_text_size);
        rdz_put_uint(writer, header->text_checksum, 4);
        rdz_put_bytes(writer, header->packed_text, header->packed_text_size);
    }
    if (flags & HAS_NEXT)
        rdz_put_varint(writer, header->coding.payload_size);
}

static void put_extension(rdz_writer *writer, const rdz_header *header)
{
    const ridgez_image *page = &header->page;
    unsigned flags = (header->holds == RIDGEZ_CONTENT_FILE ? IS_FILE : 0) |
                     (header->recipe_size ? HAS_RECIPE : 0) |
                     (page->kind == RIDGEZ_KIND_GREY ? IS_GREY : 0) |
                     (page->binarized ? IS_BINARIZED : 0);
    if (rdz_parts_count(&header->parts))
        flags |= HAS_PARTS;
    size_t start = writer->size;
    rdz_put_uint(writer, flags, 1);
    rdz_put_uint(writer, page->format, 1);
    if (flags & IS_GREY)
        rdz_put_uint(writer, page->raster.maxval, 2);
    if (flags & HAS_RECIPE) {
        rdz_put_varint(writer, header->file_size);
        rdz_put_uint(writer, header->file_checksum, 4);
        rdz_put_varint(writer, header->recipe_size);
        rdz_put_bytes(writer, header->recipe, header->recipe_size);
    }
    if (flags & HAS_PARTS)
        rdz_parts_write(writer, &header->parts);
    if (!writer->failed)
        rdz_put_uint(writer, (uint16_t)crc32_z(0, writer->data + start, writer->size - start), 2);
}

void rdz_header_write(rdz_writer *writer, const rdz_header *header)
{
    unsigned form = form_of(header);
    unsigned version = header->stream_has_parts ? RDZ_STREAM_VERSION : VERSION_WITHOUT_PARTS;
    rdz_put_bytes(writer, first_signature, MAGIC_SIZE);
    rdz_put_uint(writer, version, 1);
    size_t start = writer->size;
    put_fields(writer, header, form);
    if (!writer->failed)
        rdz_put_uint(writer, fields_check(writer->data + start, writer->size - start, version), 2);
    if (form == FORM_EXTENDED)
        put_extension(writer, header);
    rdz_put_bytes(writer, header->coding.payload, header->coding.payload_size);
}

static uint32_t get_at_most(rdz_reader *reader, uint32_t limit)
{
    uint64_t value = rdz_get_varint(reader);
    reader->failed = reader->failed || value > limit;
    return (uint32_t)value;
}

static void get_resolution(rdz_reader *reader, ridgez_resolution *resolution)
{
    resolution->unit = (ridgez_unit)rdz_get_uint(reader, 1);
    resolution->x.numerator = get_at_most(reader, UINT32_MAX);
    resolution->x.denominator = get_at_most(reader, UINT32_MAX);
    resolution->y.numerator = get_at_most(reader, UINT32_MAX);
    resolution->y.denominator = get_at_most(reader, UINT32_MAX);
}

static void get_palette(rdz_reader *reader, ridgez_palette *palette)
{
    palette->maxval = (uint16_t)get_at_most(reader, UINT16_MAX);
    for (int i = 0; i < CHANNELS; i++) {
        palette->paper[i] = (uint16_t)get_at_most(reader, UINT16_MAX);
        palette->ink[i] = (uint16_t)get_at_most(reader, UINT16_MAX);
    }
}

static void get_text(rdz_reader *reader, rdz_header *header)
{
    size_t start = reader->position;
    header->text_size = get_at_most(reader, RIDGEZ_MAX_TEXT);
    header->packed_text_size = get_at_most(reader, UINT32_MAX);
    header->text_checksum = (uint32_t)rdz_get_uint(reader, 4);
    header->packed_text = rdz_get_bytes(reader, header->packed_text_size);
    header->text_bytes = reader->position - start;
}

/* Returns the form and its flags. The size goes to the bitmap, whatever the kind. */
static unsigned get_fields(rdz_reader *reader, rdz_header *header)
{
    ridgez_image *page = &header->page;
    unsigned flags = (unsigned)rdz_get_uint(reader, 1), model = (unsigned)rdz_get_uint(reader, 1);
    header->more_pages = flags & HAS_NEXT;
    header->coding.model = model % CONDITIONAL;
    header->coding.conditional = model & CONDITIONAL;
    page->bitmap.width = (uint32_t)rdz_get_uint(reader, 2);
    page->bitmap.height = (uint32_t)rdz_get_uint(reader, 2);
    header->checksum = (uint32_t)rdz_get_uint(reader, 4);
    if (header->coding.model == RDZ_MODEL_FILE)
        header->coding.model_checksum = (uint32_t)rdz_get_uint(reader, 4);
    if (header->coding.conditional)
        header->coding.reference_checksum = (uint32_t)rdz_get_uint(reader, 4);
    if (flags & HAS_RESOLUTION)
        get_resolution(reader, &page->resolution);
    if (flags & HAS_PALETTE)
        get_palette(reader, &page->palette);
    if (flags & HAS_TEXT)
        get_text(reader, header);
    if (flags & HAS_NEXT)
        header->coding.payload_size = get_at_most(reader, UINT32_MAX);
    return flags;
}

static ridgez_status get_extension(rdz_reader *reader, rdz_header *header)
{
    ridgez_image *page = &header->page;
    size_t start = reader->position;
    unsigned flags = (unsigned)rdz_get_uint(reader, 1);
    page->format = (ridgez_format)rdz_get_uint(reader, 1);
    page->binarized = flags & IS_BINARIZED;
    header->holds = flags & IS_FILE ? RIDGEZ_CONTENT_FILE : RIDGEZ_CONTENT_IMAGE;
    if (flags & IS_GREY) {
        page->kind = RIDGEZ_KIND_GREY;
        page->raster = (ridgez_raster){page->bitmap.width, page->bitmap.height,
                                       (uint16_t)rdz_get_uint(reader, 2), NULL};
        page->bitmap = (ridgez_bitmap){0};
    }
    if (flags & HAS_RECIPE) {
        size_t before = reader->position;
        header->file_size = get_at_most(reader, RIDGEZ_MAX_FILE);
        header->file_checksum = (uint32_t)rdz_get_uint(reader, 4);
        header->recipe_size = get_at_most(reader, UINT32_MAX);
        header->recipe = rdz_get_bytes(reader, header->recipe_size);
        header->recipe_bytes = reader->position - before;
    }
    ridgez_status status = RIDGEZ_OK;
    if (flags & HAS_PARTS) {
        if (header->coding.version <= VERSION_WITHOUT_PARTS)
            return RIDGEZ_ERROR_DAMAGED;
        status = rdz_parts_read(reader, &header->parts);
    }
    if (reader->failed)
        return RIDGEZ_ERROR_DAMAGED;
    uint16_t check = (uint16_t)crc32_z(0, reader->data + start, reader->position - start);
    bool sound = rdz_checksum_matches(check, rdz_get_uint(reader, 2)) && flags <= KNOWN_FLAGS &&
                 (!(flags & HAS_RECIPE) || (flags & IS_FILE && header->recipe_size));
    return sound ? status : RIDGEZ_ERROR_DAMAGED;
}

/* A stream of bytes has the file's size and checksum where a page has its own. */
static ridgez_status take_as_bytes(rdz_header *header, unsigned flags)
{
    header->holds = RIDGEZ_CONTENT_BYTES;
    header->file_size = header->page.bitmap.width << 16 | header->page.bitmap.height;
    header->file_checksum = header->checksum;
    header->page = (ridgez_image){0};
    return flags != FORM_BYTES || header->coding.conditional ? RIDGEZ_ERROR_DAMAGED
           : header->coding.model > RDZ_BYTES_DEFLATED       ? RIDGEZ_ERROR_UNSUPPORTED
                                                             : RIDGEZ_OK;
}

static ridgez_status take_form(rdz_reader *reader, rdz_header *header, unsigned flags)
{
    unsigned form = flags & FORM_MASK;
    if (form <= LAST_SHORT_SOURCE) {
        header->page.format = (ridgez_format)form;
        return RIDGEZ_OK;
    }
    if (header->coding.version == 1 || form < FORM_PLAIN_PBM)
        return RIDGEZ_ERROR_UNSUPPORTED;
    if (form == FORM_PLAIN_PBM) {
        header->page.format = RIDGEZ_FORMAT_PBM;
        header->holds = RIDGEZ_CONTENT_FILE;
        return RIDGEZ_OK;
    }
    return form == FORM_BYTES ? take_as_bytes(header, flags) : get_extension(reader, header);
}

/* The version whose check the fields pass, or 0. The one that the signature claims goes first. */
static unsigned checked_version(rdz_reader *reader, size_t start, unsigned claimed)
{
    size_t size = reader->position - start;
    uint64_t check = rdz_get_uint(reader, 2);
    if (reader->failed)
        return 0;
    if (claimed && claimed <= RDZ_STREAM_VERSION &&
        rdz_checksum_matches(fields_check(reader->data + start, size, claimed), check))
        return claimed;
    unsigned version = (uint16_t)(check - fields_check(reader->data + start, size, 0));
    return version <= RDZ_STREAM_VERSION ? version : 0;
}

/* What a file is whose first header fails its check. Version 0 begins a model file. */
static ridgez_status diagnose(const uint8_t *data, size_t size)
{
    if (!size || memcmp(data, first_signature, size < MAGIC_SIZE ? size : MAGIC_SIZE) != 0 ||
        (size > MAGIC_SIZE && data[MAGIC_SIZE] == 0))
        return RIDGEZ_ERROR_FORMAT;
    return size > MAGIC_SIZE && data[MAGIC_SIZE] > RDZ_STREAM_VERSION ? RIDGEZ_ERROR_UNSUPPORTED
                                                                      : RIDGEZ_ERROR_DAMAGED;
}

/* Whether each part belongs on this page. */
static bool parts_fit(const rdz_header *header, bool first)
{
    const rdz_parts *parts = &header->parts;
    bool grey = header->page.kind == RIDGEZ_KIND_GREY;
    bool alpha = parts->alpha.coding.payload, tints = parts->tints.maxval;
    if (parts->binarizer.scale && (grey || !first || !header->coding.conditional))
        return false;
    return grey ? !(alpha && tints) : !(alpha || tints);
}

static ridgez_status check_page(const rdz_header *header, bool first)
{
    const rdz_kind *kind = rdz_kind_of(&header->page);
    if (!header->coding.payload_size || !numbers_valid(&header->page) || !parts_fit(header, first))
        return RIDGEZ_ERROR_DAMAGED;
    return kind && kind->model_name(header->coding.model) && labels_known(&header->page)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_UNSUPPORTED;
}

ridgez_status rdz_header_read(rdz_reader *reader, rdz_header *header)
{
    *header = (rdz_header){0};
    bool first = reader->position == 0;
    const uint8_t *signature = rdz_get_bytes(reader, sizeof first_signature);
    size_t start = reader->position;
    unsigned flags = get_fields(reader, header);
    header->coding.version = signature ? checked_version(reader, start, signature[MAGIC_SIZE]) : 0;
    if (!header->coding.version)
        return first ? diagnose(reader->data, reader->size) : RIDGEZ_ERROR_DAMAGED;
    if (memcmp(signature, first_signature, MAGIC_SIZE) != 0 ||
        signature[MAGIC_SIZE] != header->coding.version)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status status = take_form(reader, header, flags);
    if (status)
        return status;
    if (!header->more_pages)
        header->coding.payload_size = reader->size - reader->position;
    header->coding.payload = rdz_get_bytes(reader, header->coding.payload_size);
    if (reader->failed || (!first && header->holds))
        return RIDGEZ_ERROR_DAMAGED;
    return header->holds == RIDGEZ_CONTENT_BYTES ? RIDGEZ_OK : check_page(header, first);
}
