/* Writes a page's header, in the shortest form that can say all of it. */
#include "codec/stream/codecs.h"
#include "codec/stream/header.h"
#include "codec/stream/header_fields.h"
#include "lib/base/image.h"

static unsigned choose_form(const rdz_header *header)
{
    const ridgez_image *page = &header->page;
    if (header->holds == RIDGEZ_CONTENT_BYTES)
        return FORM_BYTES;
    if (header->coding.codec != &rdz_bilevel_codec || page->binarized)
        return FORM_EXTENDED;
    if (header->recipe_size || rdz_parts_count(&header->parts))
        return FORM_EXTENDED;
    if (header->holds == RIDGEZ_CONTENT_FILE)
        return page->format == RIDGEZ_FORMAT_PBM ? FORM_PBM_FILE : FORM_EXTENDED;
    return (unsigned)page->format <= LAST_SHORT_FORM ? page->format : FORM_EXTENDED;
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
    for (int channel = 0; channel < RDZ_CHANNELS; channel++) {
        rdz_put_varint(writer, palette->paper[channel]);
        rdz_put_varint(writer, palette->ink[channel]);
    }
}

static void put_text(rdz_writer *writer, const rdz_header *header)
{
    rdz_put_varint(writer, header->text_size);
    rdz_put_varint(writer, header->packed_text_size);
    rdz_put_uint(writer, header->text_checksum, 4);
    rdz_put_bytes(writer, header->packed_text, header->packed_text_size);
}

static unsigned field_flags(const rdz_header *header)
{
    unsigned flags = 0;
    if (header->page.resolution.unit)
        flags |= HAS_RESOLUTION;
    if (header->page.palette.maxval)
        flags |= HAS_PALETTE;
    if (header->text_size)
        flags |= HAS_TEXT;
    if (header->more_pages)
        flags |= HAS_NEXT;
    return flags;
}

static void put_fields(rdz_writer *writer, const rdz_header *header, unsigned form)
{
    const ridgez_image *page = &header->page;
    const rdz_coding *coding = &header->coding;
    const unsigned flags = field_flags(header);
    rdz_put_uint(writer, form | flags, 1);
    rdz_put_uint(writer, coding->model | (coding->conditional ? IS_CONDITIONAL : 0), 1);
    if (form == FORM_BYTES) {
        rdz_put_uint(writer, header->file_size, 4);
        rdz_put_uint(writer, header->file_checksum, 4);
        return;
    }
    rdz_put_uint(writer, ridgez_image_width(page), 2);
    rdz_put_uint(writer, ridgez_image_height(page), 2);
    rdz_put_uint(writer, header->checksum, 4);
    if (coding->model == RDZ_MODEL_FILE)
        rdz_put_uint(writer, coding->model_checksum, 4);
    if (coding->conditional)
        rdz_put_uint(writer, coding->reference_checksum, 4);
    if (flags & HAS_RESOLUTION)
        put_resolution(writer, &page->resolution);
    if (flags & HAS_PALETTE)
        put_palette(writer, &page->palette);
    if (flags & HAS_TEXT)
        put_text(writer, header);
    /* The last page's payload runs to the end of the stream, so it needs no size. */
    if (flags & HAS_NEXT)
        rdz_put_varint(writer, coding->payload_size);
}

static unsigned extension_flags(const rdz_header *header)
{
    unsigned flags = 0;
    if (header->holds == RIDGEZ_CONTENT_FILE)
        flags |= IS_FILE;
    if (header->recipe_size)
        flags |= HAS_RECIPE;
    if (header->coding.codec == &rdz_grey_codec)
        flags |= IS_GREY;
    if (header->page.binarized)
        flags |= IS_BINARIZED;
    if (rdz_parts_count(&header->parts))
        flags |= HAS_PARTS;
    return flags;
}

static void put_extension(rdz_writer *writer, const rdz_header *header)
{
    const unsigned flags = extension_flags(header);
    const size_t start = writer->size;
    rdz_put_uint(writer, flags, 1);
    rdz_put_uint(writer, header->page.format, 1);
    if (flags & IS_GREY)
        rdz_put_uint(writer, header->page.raster.maxval, 2);
    if (flags & HAS_RECIPE) {
        rdz_put_varint(writer, header->file_size);
        rdz_put_uint(writer, header->file_checksum, 4);
        rdz_put_varint(writer, header->recipe_size);
        rdz_put_bytes(writer, header->recipe, header->recipe_size);
    }
    if (flags & HAS_PARTS)
        rdz_parts_write(writer, &header->parts);
    if (!writer->failed)
        rdz_put_uint(writer, rdz_extension_check(writer->data + start, writer->size - start), 2);
}

/* Older readers call an unknown model, part or form newer by themselves. Anything else that is new,
 * such as a flag or a packing, would look damaged to them, and so must raise the version here. */
unsigned rdz_header_version(const rdz_header *header)
{
    if (header->holds == RIDGEZ_CONTENT_BYTES && header->coding.model == RDZ_BYTES_WITH_WSQ)
        return VERSION_WITH_WSQ;
    return rdz_parts_count(&header->parts) ? VERSION_WITH_PARTS : VERSION_WITHOUT_PARTS;
}

void rdz_header_write(rdz_writer *writer, const rdz_header *header, unsigned version)
{
    const unsigned form = choose_form(header);
    rdz_put_bytes(writer, rdz_v1_signature, MAGIC_SIZE);
    rdz_put_uint(writer, version, 1);

    const size_t start = writer->size;
    put_fields(writer, header, form);
    if (writer->failed)
        return;
    rdz_put_uint(writer, rdz_fields_check(writer->data + start, writer->size - start, version), 2);

    if (form == FORM_EXTENDED)
        put_extension(writer, header);
    rdz_put_bytes(writer, header->coding.payload, header->coding.payload_size);
}
