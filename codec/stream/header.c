/* The header of a page in a stream. */
#include "codec/stream/header.h"

#include "codec/model/builtin.h"
#include "lib/base/checksum.h"

#include <string.h>
#include <zlib.h>

static const uint8_t signature[] = {0x89, 'Z', RDZ_STREAM_VERSION};

enum {
    FORMAT_MASK = 15,
    HAS_RESOLUTION = 16,
    HAS_PALETTE = 32,
    HAS_TEXT = 64,
    HAS_NEXT = 128,
    CONDITIONAL = 128, /* in the model's byte */
    CHANNELS = 4
};

/* A later version may add to these lists. */
static bool labels_known(const ridgez_image *page)
{
    return (unsigned)page->format <= RIDGEZ_FORMAT_PLAIN_PPM &&
           (unsigned)page->resolution.unit <= RIDGEZ_UNIT_ASPECT;
}

static bool numbers_valid(const ridgez_image *page)
{
    const ridgez_resolution *resolution = &page->resolution;
    const ridgez_palette *palette = &page->palette;
    for (int i = 0; palette->maxval && i < CHANNELS; i++)
        if (palette->paper[i] > palette->maxval || palette->ink[i] > palette->maxval)
            return false;
    return page->bitmap.width && page->bitmap.height &&
           (!resolution->unit || (resolution->x.denominator && resolution->y.denominator));
}

bool rdz_page_valid(const ridgez_image *page)
{
    return labels_known(page) && numbers_valid(page);
}

/* Covers the signature as it should be, and so tells a damaged one from another file's. */
static uint16_t header_check(const uint8_t *fields, size_t size)
{
    return (uint16_t)crc32_z(crc32_z(0, signature, sizeof signature), fields, size);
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

void rdz_header_write(rdz_writer *writer, const rdz_header *header)
{
    const ridgez_image *page = &header->page;
    unsigned flags = page->format | (page->resolution.unit ? HAS_RESOLUTION : 0) |
                     (page->palette.maxval ? HAS_PALETTE : 0) | (header->text_size ? HAS_TEXT : 0) |
                     (header->more_pages ? HAS_NEXT : 0);
    rdz_put_bytes(writer, signature, sizeof signature);
    size_t start = writer->size;
    rdz_put_uint(writer, flags, 1);
    rdz_put_uint(writer, header->coding.model | (header->coding.conditional ? CONDITIONAL : 0), 1);
    rdz_put_uint(writer, page->bitmap.width, 2);
    rdz_put_uint(writer, page->bitmap.height, 2);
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
    if (!writer->failed)
        rdz_put_uint(writer, header_check(writer->data + start, writer->size - start), 2);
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

static void get_fields(rdz_reader *reader, rdz_header *header)
{
    ridgez_image *page = &header->page;
    unsigned flags = (unsigned)rdz_get_uint(reader, 1), model = (unsigned)rdz_get_uint(reader, 1);
    page->format = (ridgez_format)(flags & FORMAT_MASK);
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
}

static bool get_checked_fields(rdz_reader *reader, rdz_header *header)
{
    size_t start = reader->position;
    get_fields(reader, header);
    if (reader->failed)
        return false;
    uint16_t check = header_check(reader->data + start, reader->position - start);
    return rdz_checksum_matches(check, rdz_get_uint(reader, 2)) && numbers_valid(&header->page);
}

/* What a file is whose first header is not whole. Version 0 begins a model file. */
static ridgez_status diagnose(const uint8_t *data, size_t size)
{
    if (!size || memcmp(data, signature, size < 2 ? size : 2) != 0 || (size > 2 && data[2] == 0))
        return RIDGEZ_ERROR_FORMAT;
    return size > 2 && data[2] > RDZ_STREAM_VERSION ? RIDGEZ_ERROR_UNSUPPORTED
                                                    : RIDGEZ_ERROR_DAMAGED;
}

ridgez_status rdz_header_read(rdz_reader *reader, rdz_header *header)
{
    *header = (rdz_header){0};
    bool first = reader->position == 0;
    const uint8_t *found = rdz_get_bytes(reader, sizeof signature);
    if (!get_checked_fields(reader, header))
        return first ? diagnose(reader->data, reader->size) : RIDGEZ_ERROR_DAMAGED;
    if (memcmp(found, signature, sizeof signature) != 0)
        return RIDGEZ_ERROR_DAMAGED;
    if (!header->more_pages)
        header->coding.payload_size = reader->size - reader->position;
    header->coding.payload = rdz_get_bytes(reader, header->coding.payload_size);
    if (reader->failed || !header->coding.payload_size)
        return RIDGEZ_ERROR_DAMAGED;
    return rdz_model_name(header->coding.model) && labels_known(&header->page)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_UNSUPPORTED;
}
