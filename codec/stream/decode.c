/* Decodes the pages of a stream. */
#include "codec/stream/decode.h"

#include "codec/bilevel/bilevel.h"
#include "codec/stream/budget.h"
#include "codec/stream/header.h"
#include "lib/base/checksum.h"
#include "lib/base/deflate.h"

#include <stdlib.h>
#include <zlib.h>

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
        status = rdz_bilevel_decode(&header->coding, options, bitmap, account);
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
    size_t warp = nearest_bytes(account->warp_bits, header->coding.payload_size);
    size_t map = nearest_bytes(account->map_bits, header->coding.payload_size - warp);
    cost->header_bytes -= header->text_bytes + header->coding.payload_size;
    cost->text_bytes += header->text_bytes;
    cost->warp_bytes += warp;
    cost->map_bytes += map;
    cost->pixel_bytes += header->coding.payload_size - warp - map;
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
