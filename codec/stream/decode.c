/* Decodes a stream. */
#include "codec/stream/appearance.h"
#include "codec/stream/codecs.h"
#include "codec/stream/content.h"
#include "codec/stream/given.h"
#include "codec/stream/header.h"
#include "lib/base/checksum.h"
#include "lib/base/deflate.h"

#include <stdlib.h>
#include <zlib.h>

static const ridgez_options defaults;

/* All headers are checked before any page costs time or memory. */
static ridgez_status check_headers(rdz_reader reader, uint64_t max_pixels, rdz_header *first)
{
    ridgez_status status = rdz_header_read(&reader, first);
    if (status || first->holds == RIDGEZ_CONTENT_BYTES)
        return status;
    rdz_totals totals = {0};
    for (rdz_header header = *first; !status; status = rdz_header_read(&reader, &header)) {
        if (!rdz_totals_add(&totals, &header.page, header.text_size, max_pixels))
            return RIDGEZ_ERROR_LIMIT;
        if (!header.more_pages)
            break;
    }
    return status;
}

static ridgez_status decode_text(const rdz_header *header, ridgez_buffer *text)
{
    ridgez_status status =
        rdz_inflate(header->packed_text, header->packed_text_size, header->text_size, text);
    if (!status && !rdz_checksum_matches(crc32_z(0, text->data, text->size), header->text_checksum))
        return RIDGEZ_ERROR_DAMAGED;
    return status;
}

static ridgez_status decode_page(const rdz_header *header, rdz_given *given, ridgez_image *page,
                                 rdz_account *account)
{
    *page = header->page;
    const rdz_kind *kind = rdz_kind_of(page);
    ridgez_status status = kind->allocate(page);
    if (!status && header->coding.conditional)
        status = rdz_given_for_decoding(given, page, &header->parts.binarizer,
                                        header->coding.reference_checksum);
    if (!status)
        status = kind->decode(&header->coding, &given->options, page, account);
    if (!status && !rdz_checksum_matches(kind->checksum(page), header->checksum))
        status = RIDGEZ_ERROR_DAMAGED;
    if (!status)
        status = rdz_appearance_decode(&header->parts, &given->options, page, account);
    return status || !header->text_size ? status : decode_text(header, &page->text);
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
    size_t alpha = header->parts.alpha.coding.payload_size;
    cost->header_bytes -= header->text_bytes + header->coding.payload_size + alpha;
    cost->text_bytes += header->text_bytes;
    cost->recipe_bytes += header->recipe_bytes;
    cost->warp_bytes += warp;
    cost->map_bytes += map;
    cost->pixel_bytes += header->coding.payload_size - warp - map + alpha;
    cost->warp_bits += account->warp_bits;
    cost->map_bits += account->map_bits;
    cost->pixel_bits += account->pixel_bits;
}

static ridgez_status decode_pages(rdz_reader reader, const ridgez_options *options,
                                  ridgez_image *image, ridgez_cost *cost, float *pixel_costs)
{
    rdz_given given;
    ridgez_status status = rdz_given_open(&given, options);
    for (ridgez_image *page = image; page && !status; page = page->next) {
        rdz_header header;
        rdz_account account = {.costs = page == image ? pixel_costs : NULL};
        rdz_header_read(&reader, &header);
        status = decode_page(&header, &given, page, cost ? &account : NULL);
        if (cost)
            add_cost(cost, &header, &account);
        if (cost && page == image && account.cell_bits)
            cost->map_block = 1U << account.cell_bits;
        if (!status && header.more_pages && !(page->next = calloc(1, sizeof *page)))
            status = RIDGEZ_ERROR_MEMORY;
    }
    rdz_given_close(&given);
    return status;
}

static ridgez_status decode_bytes(const rdz_header *header, ridgez_buffer *bytes)
{
    const rdz_coding *coding = &header->coding;
    ridgez_status status =
        coding->model == RDZ_BYTES_DEFLATED
            ? rdz_inflate(coding->payload, coding->payload_size, header->file_size, bytes)
            : rdz_buffer_copy(bytes, coding->payload, coding->payload_size);
    if (status)
        return status;
    return bytes->size == header->file_size &&
                   rdz_checksum_matches(crc32_z(0, bytes->data, bytes->size), header->file_checksum)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_DAMAGED;
}

ridgez_status rdz_content_decode(const uint8_t *stream, size_t size, const ridgez_options *options,
                                 rdz_content *content, ridgez_cost *cost, float *pixel_costs)
{
    const rdz_reader reader = {.data = stream, .size = size};
    rdz_header first;
    ridgez_cost total = {.header_bytes = size};
    ridgez_status status = check_headers(reader, options->max_pixels, &first);
    *content = (rdz_content){
        .holds = first.holds, .file_size = first.file_size, .file_checksum = first.file_checksum};
    if (!status && first.holds == RIDGEZ_CONTENT_BYTES) {
        status = decode_bytes(&first, &content->bytes);
        add_cost(&total, &first,
                 &(rdz_account){.pixel_bits = 8.0 * (double)first.coding.payload_size});
    } else if (!status) {
        status = decode_pages(reader, options, &content->image, cost ? &total : NULL, pixel_costs);
        if (!status)
            status = rdz_buffer_copy(&content->recipe, first.recipe, first.recipe_size);
    }
    if (status)
        rdz_content_free(content);
    if (cost)
        *cost = status ? (ridgez_cost){0} : total;
    return status;
}

static ridgez_status decode_image(const uint8_t *stream, size_t size, const ridgez_options *options,
                                  ridgez_image *image, ridgez_cost *cost)
{
    if (image)
        *image = (ridgez_image){0};
    if (!image || (!stream && size))
        return RIDGEZ_ERROR_ARGUMENT;
    options = options ? options : &defaults;
    rdz_content content;
    ridgez_status status = rdz_content_decode(stream, size, options, &content, cost, NULL);
    return status ? status : rdz_content_take_image(&content, options, image);
}

ridgez_status ridgez_decompress(const uint8_t *stream, size_t size, const ridgez_options *options,
                                ridgez_image *image)
{
    return decode_image(stream, size, options, image, NULL);
}

ridgez_status ridgez_measure(const uint8_t *stream, size_t size, const ridgez_options *options,
                             ridgez_image *image, ridgez_cost *cost)
{
    if (!cost) {
        if (image)
            *image = (ridgez_image){0};
        return RIDGEZ_ERROR_ARGUMENT;
    }
    ridgez_status status = decode_image(stream, size, options, image, cost);
    if (status)
        *cost = (ridgez_cost){0};
    return status;
}

ridgez_status ridgez_decompress_file(const uint8_t *stream, size_t size,
                                     const ridgez_options *options, ridgez_buffer *file)
{
    if (file)
        *file = (ridgez_buffer){0};
    if (!file || (!stream && size))
        return RIDGEZ_ERROR_ARGUMENT;
    options = options ? options : &defaults;
    rdz_content content;
    ridgez_status status = rdz_content_decode(stream, size, options, &content, NULL, NULL);
    if (!status)
        status = rdz_content_to_file(&content, options, file);
    rdz_content_free(&content);
    return status;
}
