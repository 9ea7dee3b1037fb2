/* Reads a page's header, and says what a header may hold.
 *
 * A header that fails a check is damaged. One that passes its checks, and names a form, model, part
 * or format that this version does not know, is from a newer version: RIDGEZ_ERROR_UNSUPPORTED. */
#include "codec/stream/codecs.h"
#include "codec/stream/header.h"
#include "codec/stream/header_fields.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"
#include "lib/image/formats.h"

#include <string.h>

enum {
    MAX_STREAM_TEXT = 16 * RIDGEZ_MAX_TEXT /* over all pages; the format fixes it */
};

/* A later version may add formats and units. */
static bool enums_known(const ridgez_image *page)
{
    const rdz_format_entry *unknown = rdz_format_entry_of(RIDGEZ_FORMAT_UNKNOWN);
    if (page->format != RIDGEZ_FORMAT_UNKNOWN && rdz_format_entry_of(page->format) == unknown)
        return false;
    return (unsigned)page->resolution.unit <= RIDGEZ_UNIT_ASPECT;
}

static bool palette_valid(const ridgez_palette *palette)
{
    for (int channel = 0; palette->maxval && channel < RDZ_CHANNELS; channel++)
        if (palette->paper[channel] > palette->maxval || palette->ink[channel] > palette->maxval)
            return false;
    return true;
}

static bool numbers_valid(const ridgez_image *page)
{
    const ridgez_resolution *resolution = &page->resolution;
    if (resolution->unit && (!resolution->x.denominator || !resolution->y.denominator))
        return false;
    if (page->kind != RIDGEZ_KIND_BILEVEL && !page->raster.maxval)
        return false;
    return rdz_page_pixels(page) && palette_valid(&page->palette);
}

bool rdz_page_valid(const ridgez_image *page)
{
    return enums_known(page) && numbers_valid(page);
}

bool rdz_totals_add(rdz_totals *totals, const ridgez_image *page, size_t text_size,
                    uint64_t max_pixels)
{
    totals->pixels += rdz_page_pixels(page);
    totals->text += text_size;
    if (rdz_check_size(ridgez_image_width(page), ridgez_image_height(page), max_pixels))
        return false;
    if (text_size > RIDGEZ_MAX_TEXT || totals->text > MAX_STREAM_TEXT)
        return false;
    return totals->pixels <= rdz_pixel_limit(max_pixels);
}

/* Reads a varint. One over the limit fails the reader. */
static uint32_t get_at_most(rdz_reader *reader, uint32_t limit)
{
    uint64_t value = rdz_get_varint(reader);
    if (value > limit)
        reader->failed = true;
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
    for (int channel = 0; channel < RDZ_CHANNELS; channel++) {
        palette->paper[channel] = (uint16_t)get_at_most(reader, UINT16_MAX);
        palette->ink[channel] = (uint16_t)get_at_most(reader, UINT16_MAX);
    }
}

static void get_text(rdz_reader *reader, rdz_header *header)
{
    const size_t start = reader->position;
    header->text_size = get_at_most(reader, RIDGEZ_MAX_TEXT);
    header->packed_text_size = get_at_most(reader, UINT32_MAX);
    header->text_checksum = (uint32_t)rdz_get_uint(reader, 4);
    header->packed_text = rdz_get_bytes(reader, header->packed_text_size);
    header->text_bytes = reader->position - start;
}

/* Reads the fields as those of a bi-level page, as version 1 would; the form may then change that.
 * Returns their first byte: the form and the flags. */
static unsigned get_fields(rdz_reader *reader, rdz_header *header)
{
    ridgez_image *page = &header->page;
    rdz_coding *coding = &header->coding;
    const unsigned flags = (unsigned)rdz_get_uint(reader, 1);
    const unsigned model = (unsigned)rdz_get_uint(reader, 1);
    header->more_pages = flags & HAS_NEXT;
    coding->codec = &rdz_bilevel_codec;
    coding->model = model & MODEL_MASK;
    coding->conditional = model & IS_CONDITIONAL;
    page->bitmap.width = (uint32_t)rdz_get_uint(reader, 2);
    page->bitmap.height = (uint32_t)rdz_get_uint(reader, 2);
    header->checksum = (uint32_t)rdz_get_uint(reader, 4);
    if (coding->model == RDZ_MODEL_FILE)
        coding->model_checksum = (uint32_t)rdz_get_uint(reader, 4);
    if (coding->conditional)
        coding->reference_checksum = (uint32_t)rdz_get_uint(reader, 4);
    if (flags & HAS_RESOLUTION)
        get_resolution(reader, &page->resolution);
    if (flags & HAS_PALETTE)
        get_palette(reader, &page->palette);
    if (flags & HAS_TEXT)
        get_text(reader, header);
    if (flags & HAS_NEXT)
        coding->payload_size = get_at_most(reader, UINT32_MAX);
    return flags;
}

/* Makes the page a grey one of the size that the fields gave. */
static void get_grey_fields(rdz_reader *reader, rdz_header *header)
{
    ridgez_image *page = &header->page;
    header->coding.codec = &rdz_grey_codec;
    page->kind = RIDGEZ_KIND_GREY;
    page->raster.width = page->bitmap.width;
    page->raster.height = page->bitmap.height;
    page->raster.maxval = (uint16_t)rdz_get_uint(reader, 2);
    page->bitmap = (ridgez_bitmap){0};
}

static void get_recipe(rdz_reader *reader, rdz_header *header)
{
    const size_t start = reader->position;
    header->file_size = get_at_most(reader, RIDGEZ_MAX_FILE);
    header->file_checksum = (uint32_t)rdz_get_uint(reader, 4);
    header->recipe_size = get_at_most(reader, UINT32_MAX);
    header->recipe = rdz_get_bytes(reader, header->recipe_size);
    header->recipe_bytes = reader->position - start;
}

static bool extension_flags_valid(unsigned flags, const rdz_header *header)
{
    if (flags & HAS_RECIPE && (!(flags & IS_FILE) || !header->recipe_size))
        return false;
    if (flags & HAS_PARTS && header->coding.version <= VERSION_WITHOUT_PARTS)
        return false;
    return flags <= KNOWN_EXTENSION_FLAGS;
}

static ridgez_status get_extension(rdz_reader *reader, rdz_header *header)
{
    const size_t start = reader->position;
    const unsigned flags = (unsigned)rdz_get_uint(reader, 1);
    header->page.format = (ridgez_format)rdz_get_uint(reader, 1);
    header->page.binarized = flags & IS_BINARIZED;
    header->holds = flags & IS_FILE ? RIDGEZ_CONTENT_FILE : RIDGEZ_CONTENT_IMAGE;
    if (flags & IS_GREY)
        get_grey_fields(reader, header);
    if (flags & HAS_RECIPE)
        get_recipe(reader, header);
    ridgez_status parts_status = RIDGEZ_OK;
    if (flags & HAS_PARTS)
        parts_status = rdz_parts_read(reader, &header->parts);
    if (reader->failed || !extension_flags_valid(flags, header))
        return RIDGEZ_ERROR_DAMAGED;

    /* An unknown part counts as newer only if the check shows that it is no damage. */
    const uint16_t check = rdz_extension_check(reader->data + start, reader->position - start);
    if (!rdz_checksum_matches(check, rdz_get_uint(reader, 2)))
        return RIDGEZ_ERROR_DAMAGED;
    return parts_status;
}

/* A stream of bytes has the file's size and checksum in the fields where a page has its own. */
static ridgez_status reread_as_bytes(rdz_header *header, unsigned flags)
{
    header->holds = RIDGEZ_CONTENT_BYTES;
    header->file_size = header->page.bitmap.width << 16 | header->page.bitmap.height;
    header->file_checksum = header->checksum;
    header->page = (ridgez_image){0};
    header->coding.codec = NULL;
    if (flags != FORM_BYTES || header->coding.conditional)
        return RIDGEZ_ERROR_DAMAGED;
    const bool may_have_wsq = header->coding.version >= VERSION_WITH_WSQ;
    const unsigned models = may_have_wsq ? RDZ_BYTES_MODELS : RDZ_BYTES_WITH_WSQ;
    return header->coding.model < models ? RIDGEZ_OK : RIDGEZ_ERROR_UNSUPPORTED;
}

static ridgez_status apply_form(rdz_reader *reader, rdz_header *header, unsigned flags)
{
    const unsigned form = flags & FORM_MASK;
    if (form <= LAST_SHORT_FORM) {
        header->page.format = (ridgez_format)form;
        return RIDGEZ_OK;
    }
    if (header->coding.version == 1) /* it has only the short forms */
        return RIDGEZ_ERROR_UNSUPPORTED;
    switch (form) {
    case FORM_PBM_FILE:
        header->page.format = RIDGEZ_FORMAT_PBM;
        header->holds = RIDGEZ_CONTENT_FILE;
        return RIDGEZ_OK;
    case FORM_BYTES:
        return reread_as_bytes(header, flags);
    case FORM_EXTENDED:
        return get_extension(reader, header);
    default:
        return RIDGEZ_ERROR_UNSUPPORTED;
    }
}

/* Reads the check of the fields that began at `start`. Returns the version whose check they pass,
 * or 0 if it is none that we know. The version that the signature claims is tried first. */
static unsigned get_checked_version(rdz_reader *reader, size_t start, unsigned claimed)
{
    const uint8_t *fields = reader->data + start;
    const size_t size = reader->position - start;
    const uint64_t check = rdz_get_uint(reader, 2);
    if (reader->failed)
        return 0;
    bool is_known = claimed >= 1 && claimed <= RDZ_STREAM_VERSION;
    if (is_known && rdz_checksum_matches(rdz_fields_check(fields, size, claimed), check))
        return claimed;
    unsigned version = (uint16_t)(check - rdz_fields_check(fields, size, 0));
    return version <= RDZ_STREAM_VERSION ? version : 0;
}

/* Tells from its signature why a file's first header failed its check. */
static ridgez_status diagnose(const uint8_t *data, size_t size)
{
    const size_t magic_size = size < MAGIC_SIZE ? size : MAGIC_SIZE;
    if (!size || memcmp(data, rdz_v1_signature, magic_size) != 0)
        return RIDGEZ_ERROR_FORMAT;
    if (size <= MAGIC_SIZE)
        return RIDGEZ_ERROR_DAMAGED;
    const unsigned version = data[MAGIC_SIZE];
    if (version == 0) /* a model file starts so */
        return RIDGEZ_ERROR_FORMAT;
    return version > RDZ_STREAM_VERSION ? RIDGEZ_ERROR_UNSUPPORTED : RIDGEZ_ERROR_DAMAGED;
}

/* A binarizer belongs on a first page that is bi-level and conditional, and a given map on one that
 * a plain bi-level model codes. A grey page may have alpha or tints, but not both. */
static bool parts_belong(const rdz_header *header, bool is_first)
{
    const bool is_grey = header->page.kind == RIDGEZ_KIND_GREY;
    const bool has_binarizer = header->parts.binarizer.scale != 0;
    const bool has_alpha = header->parts.alpha.coding.payload != NULL;
    const bool has_tints = header->parts.tints.maxval != 0;
    if (has_binarizer && (is_grey || !is_first || !header->coding.conditional))
        return false;
    const bool has_plain_model =
        !header->coding.conditional && header->coding.model != RDZ_MODEL_STORED;
    if (header->parts.map.present && (is_grey || !is_first || !has_plain_model))
        return false;
    if (has_alpha && has_tints)
        return false;
    return is_grey || !(has_alpha || has_tints);
}

/* The list fills its part, which stands only beside a recipe. */
static ridgez_status read_wsq_part(rdz_header *header)
{
    rdz_reader part = {.data = header->parts.wsq.data, .size = header->parts.wsq.size};
    if (!part.size)
        return RIDGEZ_OK;
    if (!header->recipe_size)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status status = rdz_wsq_list_read(&part, header->file_size, &header->wsq);
    return !status && part.position < part.size ? RIDGEZ_ERROR_DAMAGED : status;
}

static ridgez_status read_wsq_payload(rdz_header *header)
{
    if (header->coding.model != RDZ_BYTES_WITH_WSQ)
        return RIDGEZ_OK;
    rdz_reader payload = {.data = header->coding.payload, .size = header->coding.payload_size};
    return rdz_wsq_list_read(&payload, header->file_size, &header->wsq);
}

bool rdz_header_bands(const rdz_header *header, rdz_bands *bands)
{
    const rdz_raw_part *part = &header->parts.bands;
    if (part->size && header->coding.model == RDZ_MODEL_STORED)
        return false;
    return rdz_bands_read_table(part->data, part->size, ridgez_image_height(&header->page),
                                header->coding.payload_size, bands);
}

static ridgez_status check_page(const rdz_header *header, bool is_first)
{
    if (!header->coding.payload_size || !numbers_valid(&header->page))
        return RIDGEZ_ERROR_DAMAGED;
    rdz_bands bands;
    if (!parts_belong(header, is_first) || !rdz_header_bands(header, &bands))
        return RIDGEZ_ERROR_DAMAGED;
    if (!rdz_model_is_known(&header->coding) || !enums_known(&header->page))
        return RIDGEZ_ERROR_UNSUPPORTED;
    return RIDGEZ_OK;
}

ridgez_status rdz_header_read(rdz_reader *reader, rdz_header *header)
{
    *header = (rdz_header){0};
    rdz_coding *coding = &header->coding;
    const bool is_first = reader->position == 0;
    const uint8_t *signature = rdz_get_bytes(reader, sizeof rdz_v1_signature);
    const size_t start = reader->position;
    const unsigned flags = get_fields(reader, header);
    if (signature)
        coding->version = get_checked_version(reader, start, signature[MAGIC_SIZE]);
    if (!signature || !coding->version)
        return is_first ? diagnose(reader->data, reader->size) : RIDGEZ_ERROR_DAMAGED;
    if (memcmp(signature, rdz_v1_signature, MAGIC_SIZE) != 0 ||
        signature[MAGIC_SIZE] != coding->version)
        return RIDGEZ_ERROR_DAMAGED;

    ridgez_status status = apply_form(reader, header, flags);
    if (status)
        return status;
    if (!is_first && header->holds != RIDGEZ_CONTENT_IMAGE)
        return RIDGEZ_ERROR_DAMAGED;

    if (!header->more_pages)
        coding->payload_size = reader->size - reader->position;
    coding->payload = rdz_get_bytes(reader, coding->payload_size);
    if (reader->failed)
        return RIDGEZ_ERROR_DAMAGED;
    if (header->holds == RIDGEZ_CONTENT_BYTES)
        return read_wsq_payload(header);
    status = check_page(header, is_first);
    return status ? status : read_wsq_part(header);
}
