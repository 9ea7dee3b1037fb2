/* Encodes the pages of an image into a stream. */
#include "codec/stream/encode.h"

#include "codec/model/builtin.h"
#include "codec/stream/budget.h"
#include "codec/stream/header.h"
#include "codec/stream/search.h"
#include "codec/stream/stored.h"
#include "lib/base/deflate.h"

#include <string.h>
#include <zlib.h>

/* An elastic field leaves the search nothing to find but chance matches. */
static int32_t deform_radius(const ridgez_options *options, const rdz_warp *warp)
{
    if (options->deform)
        return options->deform == RIDGEZ_DEFORM_NONE ? 0 : options->deform;
    return warp->order[0] ? 0 : 2;
}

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

static ridgez_status choose_model(const ridgez_options *options, rdz_header *header,
                                  ridgez_model *model)
{
    if (options->model && rdz_shape_is_channel(&options->model->shape) == header->conditional) {
        *model = *options->model;
        header->model = RDZ_MODEL_FILE;
        header->model_checksum = model->checksum;
        return RIDGEZ_OK;
    }
    header->model = rdz_model_of_level(options->level);
    return rdz_builtin_model(header->model, header->conditional, model);
}

/* Of the built-in models, only the default plain one gains enough to code a print twice. */
static ridgez_omap map_mode(const ridgez_options *options, const rdz_header *header)
{
    bool tries = header->model == RDZ_MODEL_FILE ||
                 (header->model == RDZ_MODEL_DEFAULT && !header->conditional);
    return options->omap == RIDGEZ_OMAP_AUTO && !tries ? RIDGEZ_OMAP_NONE : options->omap;
}

static bool is_copy(const ridgez_bitmap *bitmap, const ridgez_options *options,
                    const rdz_warp *warp)
{
    return warp && !options->model && memcmp(warp, &RDZ_IDENTITY_WARP, sizeof *warp) == 0 &&
           rdz_bitmap_equal(bitmap, options->given);
}

static ridgez_status encode_copy(rdz_header *header, ridgez_buffer *payload)
{
    rdz_writer writer = {0};
    header->model = RDZ_MODEL_STORED;
    rdz_put_uint(&writer, RDZ_COPY_PAYLOAD, 1);
    return rdz_writer_finish(&writer, payload);
}

static ridgez_status encode_pixels(const ridgez_bitmap *bitmap, const ridgez_options *options,
                                   const rdz_warp *warp, rdz_header *header, ridgez_buffer *payload)
{
    ridgez_model model;
    rdz_engine engine = {0};
    rdz_plan plan = {0};
    if (warp) {
        plan.warp = *warp;
        plan.deform = deform_radius(options, warp);
    }
    ridgez_status status = choose_model(options, header, &model);
    if (!status)
        status = rdz_engine_create(&engine, &model);
    if (!status)
        status = rdz_search_payload(&engine, bitmap, warp ? options->given : NULL,
                                    map_mode(options, header), &plan, payload);
    rdz_engine_free(&engine);
    if (status || warp || payload->size <= rdz_stored_size(bitmap))
        return status;
    ridgez_buffer_free(payload);
    header->model = RDZ_MODEL_STORED;
    return rdz_stored_encode(bitmap, payload);
}

static ridgez_status encode_page(rdz_writer *writer, const ridgez_image *page,
                                 const ridgez_options *options, const rdz_warp *warp)
{
    rdz_header header = {.page = *page,
                         .checksum = rdz_bitmap_checksum(&page->bitmap),
                         .conditional = warp,
                         .reference_checksum = warp ? rdz_bitmap_checksum(options->given) : 0,
                         .text_size = page->text.size,
                         .more_pages = page->next};
    ridgez_buffer payload = {0}, text = {0};
    ridgez_status status = is_copy(&page->bitmap, options, warp)
                               ? encode_copy(&header, &payload)
                               : encode_pixels(&page->bitmap, options, warp, &header, &payload);
    if (!status && page->text.size) {
        status = rdz_deflate(page->text.data, page->text.size, &text);
        header.text_checksum = (uint32_t)crc32_z(0, page->text.data, page->text.size);
    }
    header.packed_text = text.data;
    header.packed_text_size = text.size;
    header.payload = payload.data;
    header.payload_size = payload.size;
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
