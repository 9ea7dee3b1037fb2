/* Reports what a stream's headers say. */
#include "codec/recipe/recipe.h"
#include "codec/stream/codecs.h"
#include "codec/stream/header.h"
#include "lib/base/image.h"

static const char *model_name(const rdz_header *header)
{
    if (header->holds == RIDGEZ_CONTENT_BYTES)
        return header->coding.model == RDZ_BYTES_DEFLATED ? "deflate" : "stored";
    return rdz_kind_of(&header->page)->model_name(header->coding.model);
}

static ridgez_info describe(const rdz_header *header)
{
    const ridgez_image *page = &header->page;
    return (ridgez_info){.version = header->coding.version,
                         .width = ridgez_image_width(page),
                         .height = ridgez_image_height(page),
                         .palette = page->palette,
                         .resolution = page->resolution,
                         .format = page->format,
                         .checksum = header->checksum,
                         .model = model_name(header),
                         .model_checksum = header->coding.model_checksum,
                         .conditional = header->coding.conditional,
                         .reference_checksum = header->coding.reference_checksum,
                         .content = header->holds,
                         .kind = page->kind,
                         .maxval = page->raster.maxval,
                         .file_size = header->file_size,
                         .binarizer = header->parts.binarizer,
                         .has_alpha = header->parts.alpha.coding.payload != NULL,
                         .has_tints = header->parts.tints.maxval != 0};
}

ridgez_status ridgez_inspect(const uint8_t *stream, size_t size, ridgez_info *info)
{
    if (info)
        *info = (ridgez_info){0};
    if (!info || (!stream && size))
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_reader reader = {.data = stream, .size = size};
    rdz_header header;
    ridgez_status status = rdz_header_read(&reader, &header);
    if (status)
        return status;
    ridgez_info found = describe(&header);
    bool plain = header.holds == RIDGEZ_CONTENT_FILE && !header.recipe_size;
    while (found.content != RIDGEZ_CONTENT_BYTES) {
        found.pages++;
        if (header.coding.version > found.version)
            found.version = header.coding.version;
        found.pixels += rdz_page_pixels(&header.page);
        found.text_bytes += header.text_bytes;
        found.binarized |= header.page.binarized;
        if (plain)
            found.file_size += rdz_recipe_plain_size(&header.page);
        if (!header.more_pages)
            break;
        status = rdz_header_read(&reader, &header);
        if (status)
            return status;
    }
    *info = found;
    return RIDGEZ_OK;
}
