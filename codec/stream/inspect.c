/* Reports what a stream's headers say. */
#include "codec/recipe/recipe.h"
#include "codec/stream/header.h"
#include "lib/base/image.h"

static void describe_model(const rdz_header *header, ridgez_info *info)
{
    const rdz_coding *coding = &header->coding;
    if (header->holds == RIDGEZ_CONTENT_BYTES && header->wsq.model) {
        info->has_level = true;
        info->level = header->wsq.model->level;
        info->model = ridgez_level_name(info->level);
    } else if (header->holds == RIDGEZ_CONTENT_BYTES) {
        info->model = coding->model == RDZ_BYTES_DEFLATED ? "deflate" : "stored";
    } else if (coding->model == RDZ_MODEL_STORED) {
        info->model = "stored";
    } else if (coding->model == RDZ_MODEL_FILE) {
        info->model = "file";
    } else {
        info->has_level = coding->codec->level_of(coding->model, &info->level);
        info->model = ridgez_level_name(info->level);
    }
}

static ridgez_info describe_first_page(const rdz_header *header)
{
    const ridgez_image *page = &header->page;
    return (ridgez_info){.version = header->coding.version,
                         .width = ridgez_image_width(page),
                         .height = ridgez_image_height(page),
                         .palette = page->palette,
                         .resolution = page->resolution,
                         .format = page->format,
                         .checksum = header->checksum,
                         .model_checksum = header->coding.model_checksum,
                         .conditional = header->coding.conditional,
                         .reference_checksum = header->coding.reference_checksum,
                         .content = header->holds,
                         .kind = page->kind,
                         .maxval = page->raster.maxval,
                         .file_size = header->file_size,
                         .binarizer = header->parts.binarizer,
                         .needs_map = header->parts.map.present,
                         .map_checksum = header->parts.map.checksum,
                         .has_alpha = header->parts.alpha.coding.payload != NULL,
                         .has_tints = header->parts.tints.maxval != 0,
                         .wsq_images = header->wsq.totals.images,
                         .wsq_pixels = header->wsq.totals.pixels};
}

/* Adds what the first page, whose header this is, and all later pages come to. */
static ridgez_status add_up_pages(rdz_reader *reader, rdz_header header, ridgez_info *info)
{
    /* A file with no recipe does not state its size, which follows from its pages. */
    const bool is_netpbm = header.holds == RIDGEZ_CONTENT_FILE && !header.recipe_size;
    for (;;) {
        info->pages++;
        if (header.coding.version > info->version)
            info->version = header.coding.version;
        info->pixels += rdz_page_pixels(&header.page);
        info->text_bytes += header.text_bytes;
        info->binarized |= header.page.binarized;
        if (is_netpbm)
            info->file_size += rdz_recipe_plain_size(&header.page);
        if (!header.more_pages)
            return RIDGEZ_OK;
        ridgez_status status = rdz_header_read(reader, &header);
        if (status)
            return status;
    }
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
    ridgez_info found = describe_first_page(&header);
    describe_model(&header, &found);
    if (header.holds != RIDGEZ_CONTENT_BYTES)
        status = add_up_pages(&reader, header, &found);
    if (!status)
        *info = found;
    return status;
}
