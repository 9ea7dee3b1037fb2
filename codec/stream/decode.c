/* Decodes the pages of a stream. */
#include "codec/stream/decode.h"

#include "codec/model/builtin.h"
#include "codec/stream/budget.h"
#include "codec/stream/header.h"
#include "codec/stream/payload.h"
#include "codec/stream/stored.h"
#include "lib/base/checksum.h"
#include "lib/base/deflate.h"

#include <stdlib.h>
#include <zlib.h>

static ridgez_status find_model(const rdz_header *header, const ridgez_options *options,
                                ridgez_model *model)
{
    if (header->model != RDZ_MODEL_FILE)
        return rdz_builtin_model(header->model, header->conditional, model);
    if (!options->model)
        return RIDGEZ_ERROR_NEED_MODEL;
    *model = *options->model;
    return rdz_checksum_matches(model->checksum, header->model_checksum) ? RIDGEZ_OK
                                                                         : RIDGEZ_ERROR_WRONG_MODEL;
}

static ridgez_status check_reference(const rdz_header *header, const ridgez_bitmap *given)
{
    if (!given)
        return RIDGEZ_ERROR_NEED_REFERENCE;
    if (!rdz_bitmap_valid(given))
        return RIDGEZ_ERROR_ARGUMENT;
    return rdz_checksum_matches(rdz_bitmap_checksum(given), header->reference_checksum)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_WRONG_REFERENCE;
}

static ridgez_status decode_modelled(const rdz_header *header, const ridgez_options *options,
                                     ridgez_bitmap *bitmap, rdz_account *account)
{
    ridgez_model model;
    rdz_engine engine = {0};
    ridgez_status status = find_model(header, options, &model);
    if (!status && rdz_shape_is_channel(&model.shape) != header->conditional)
        status = RIDGEZ_ERROR_DAMAGED;
    if (!status && header->conditional)
        status = check_reference(header, options->given);
    if (!status)
        status = rdz_engine_create(&engine, &model);
    if (!status)
        status = rdz_payload_decode(&engine, header->payload, header->payload_size,
                                    header->conditional ? options->given : NULL, bitmap, account);
    rdz_engine_free(&engine);
    return status;
}

static ridgez_status decode_copy(const rdz_header *header, const ridgez_bitmap *given,
                                 ridgez_bitmap *bitmap)
{
    ridgez_status status = check_reference(header, given);
    if (status)
        return status;
    if (header->payload_size != 1 || *header->payload != RDZ_COPY_PAYLOAD ||
        given->width != bitmap->width || given->height != bitmap->height)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_bitmap_free(bitmap);
    return rdz_bitmap_copy(bitmap, given);
}

static ridgez_status decode_stored(const rdz_header *header, const ridgez_options *options,
                                   ridgez_bitmap *bitmap, rdz_account *account)
{
    float cost = header->conditional ? 0 : 1;
    if (account) {
        account->pixel_bits = cost * (double)rdz_bitmap_pixels(bitmap);
        for (size_t i = 0; account->costs && i < rdz_bitmap_pixels(bitmap); i++)
            account->costs[i] = cost;
    }
    return header->conditional ? decode_copy(header, options->given, bitmap)
                               : rdz_stored_decode(header->payload, header->payload_size, bitmap);
}

static ridgez_status decode_text(const rdz_header *header, ridgez_buffer *text)
{
    ridgez_status status =
        rdz_inflate(header->packed_text, header->packed_text_size, header->text_size, text);
    if (!status && !rdz_checksum_matches(crc32_z(0, text->data, text->size), header->text_checksum))
        return RIDGEZ_ERROR_DAMAGED;
    return status;
}

static ridgez_status decode_page(const rdz_header *header, const ridgez_options *options,
                                 ridgez_image *page, rdz_account *account)
{
    *page = header->page;
    ridgez_bitmap *bitmap = &page->bitmap;
    ridgez_status status = rdz_bitmap_create(bitmap, bitmap->width, bitmap->height);
    if (!status)
        status = header->model == RDZ_MODEL_STORED
                     ? decode_stored(header, options, bitmap, account)
                     : decode_modelled(header, options, bitmap, account);
    if (!status && !rdz_checksum_matches(rdz_bitmap_checksum(bitmap), header->checksum))
        status = RIDGEZ_ERROR_DAMAGED;
    return status || !header->text_size ? status : decode_text(header, &page->text);
}

/* All headers are checked before any page costs time or memory. */
static ridgez_status check_headers(rdz_reader reader, uint64_t max_pixels)
{
    rdz_budget budget = rdz_budget_of(max_pixels);
    rdz_header header;
    do {
        ridgez_status status = rdz_header_read(&reader, &header);
        if (status)
            return status;
        if (!rdz_budget_spend(&budget, &header.page.bitmap, header.text_size))
            return RIDGEZ_ERROR_LIMIT;
    } while (header.more_pages);
    return RIDGEZ_OK;
}

static size_t nearest_bytes(double bits, size_t most)
{
    size_t bytes = (size_t)(bits / 8 + 0.5);
    return bytes < most ? bytes : most;
}

static void add_cost(ridgez_cost *cost, const rdz_header *header, const rdz_account *account)
{
    size_t warp = nearest_bytes(account->warp_bits, header->payload_size);
    size_t map = nearest_bytes(account->map_bits, header->payload_size - warp);
    cost->header_bytes -= header->text_bytes + header->payload_size;
    cost->text_bytes += header->text_bytes;
    cost->warp_bytes += warp;
    cost->map_bytes += map;
    cost->pixel_bytes += header->payload_size - warp - map;
    cost->warp_bits += account->warp_bits;
    cost->map_bits += account->map_bits;
    cost->pixel_bits += account->pixel_bits;
}

ridgez_status rdz_measure_pixels(const uint8_t *stream, size_t size, const ridgez_options *options,
                                 ridgez_image *image, ridgez_cost *cost, float *costs)
{
    static const ridgez_options defaults;
    if (image)
        *image = (ridgez_image){0};
    if (cost)
        *cost = (ridgez_cost){0};
    if (!image || (!stream && size))
        return RIDGEZ_ERROR_ARGUMENT;
    options = options ? options : &defaults;
    rdz_reader reader = {.data = stream, .size = size};
    ridgez_cost total = {.header_bytes = size};
    ridgez_status status = check_headers(reader, options->max_pixels);
    for (ridgez_image *page = image; page && !status; page = page->next) {
        rdz_header header;
        rdz_account account = {.costs = page == image ? costs : NULL};
        rdz_header_read(&reader, &header);
        status = decode_page(&header, options, page, cost ? &account : NULL);
        add_cost(&total, &header, &account);
        if (page == image && account.cell_bits)
            total.map_block = 1U << account.cell_bits;
        if (!status && header.more_pages && !(page->next = calloc(1, sizeof *page)))
            status = RIDGEZ_ERROR_MEMORY;
    }
    if (status)
        ridgez_image_free(image);
    else if (cost)
        *cost = total;
    return status;
}

ridgez_status ridgez_measure(const uint8_t *stream, size_t size, const ridgez_options *options,
                             ridgez_image *image, ridgez_cost *cost)
{
    return rdz_measure_pixels(stream, size, options, image, cost, NULL);
}

ridgez_status ridgez_decompress(const uint8_t *stream, size_t size, const ridgez_options *options,
                                ridgez_image *image)
{
    return rdz_measure_pixels(stream, size, options, image, NULL, NULL);
}
