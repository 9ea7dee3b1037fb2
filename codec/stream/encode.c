/* Encodes the pages of an image into a stream. */
#include "codec/stream/encode.h"

#include "codec/bilevel/bilevel.h"
#include "codec/model/builtin.h"
#include "codec/stream/budget.h"
#include "codec/stream/header.h"
#include "lib/base/deflate.h"

#include <zlib.h>

static ridgez_status check_request(const ridgez_image *image, const ridgez_options *options)
{
    const ridgez_bitmap *given = options->given;
    if (!image || (unsigned)options->level > RIDGEZ_LEVEL_BEST ||
        (unsigned)options->omap > RIDGEZ_OMAP_NONE || options->deform < RIDGEZ_DEFORM_NONE ||
        options->deform > RIDGEZ_MAX_DEFORM || (given && !rdz_bitmap_valid(given)))
        return RIDGEZ_ERROR_ARGUMENT;
    if (options->model && rdz_shape_is_channel(&options->model->shape) && !given)
        return RIDGEZ_ERROR_WRONG_MODEL;
    rdz_budget budget = rdz_budget_of(options->max_pixels);
    for (const ridgez_image *page = image; page; page = page->next) {
        if (!page->bitmap.bits || !rdz_page_valid(page) || (page->text.size && !page->text.data))
            return RIDGEZ_ERROR_ARGUMENT;
        if (!rdz_budget_spend(&budget, &page->bitmap, page->text.size))
            return RIDGEZ_ERROR_LIMIT;
    }
    return RIDGEZ_OK;
}

static ridgez_status encode_page(rdz_writer *writer, const ridgez_image *page,
                                 const ridgez_options *options, const rdz_warp *warp)
{
    rdz_header header = {.page = *page,
                         .checksum = rdz_bitmap_checksum(&page->bitmap),
                         .text_size = page->text.size,
                         .more_pages = page->next};
    ridgez_buffer payload = {0}, text = {0};
    ridgez_status status =
        rdz_bilevel_encode(&page->bitmap, options, warp, &header.coding, &payload);
    if (!status && page->text.size) {
        status = rdz_deflate(page->text.data, page->text.size, &text);
        header.text_checksum = (uint32_t)crc32_z(0, page->text.data, page->text.size);
    }
    header.packed_text = text.data;
    header.packed_text_size = text.size;
    header.coding.payload = payload.data;
    header.coding.payload_size = payload.size;
    if (!status)
        rdz_header_write(writer, &header);
    ridgez_buffer_free(&payload);
    ridgez_buffer_free(&text);
    return status;
}

ridgez_status rdz_compress_warped(const ridgez_image *image, const ridgez_options *options,
                                  const rdz_warp *warp, ridgez_buffer *stream)
{
    *stream = (ridgez_buffer){0};
    rdz_writer writer = {0};
    ridgez_status status =
        warp && !options->given ? RIDGEZ_ERROR_ARGUMENT : check_request(image, options);
    for (const ridgez_image *page = image; page && !status; page = page->next)
        status = encode_page(&writer, page, options, page == image ? warp : NULL);
    if (!status)
        return rdz_writer_finish(&writer, stream);
    rdz_writer_free(&writer);
    return status;
}
