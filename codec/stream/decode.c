/* Decodes a stream, and accounts for its bytes. */
#include "codec/stream/content.h"
#include "codec/stream/given_map.h"
#include "codec/stream/header.h"
#include "codec/stream/parts.h"
#include "codec/stream/payload/jobs.h"
#include "codec/stream/reference.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"

#include <stdlib.h>
#include <zlib.h>

static const ridgez_options defaults;

/* One call's arguments. All but the options may be NULL. */
typedef struct {
    const ridgez_options *options;
    const struct rdz_pattern *pattern;
    ridgez_cost *cost;
    float *pixel_costs; /* of the first page */
} decoding;

/* A page of the stream. Its header is read again where it is needed, since a header in memory is
 * far larger than the smallest page in a stream. */
typedef struct {
    rdz_reader at_header;
    ridgez_image *page;
    const ridgez_image *reference; /* if it is conditional */
    rdz_account account;           /* if the call measures */
} page_slot;

/* What the pages of a stream share while they are decoded. */
typedef struct {
    const decoding *call;
    page_slot *slots;
    size_t count;
} page_list;

/* All headers are checked before any page costs time or memory. */
static ridgez_status check_headers(rdz_reader reader, uint64_t max_pixels, rdz_header *first,
                                   size_t *page_count)
{
    *page_count = 0;
    ridgez_status status = rdz_header_read(&reader, first);
    if (status)
        return status;
    rdz_totals totals = {.pixels = first->wsq.totals.pixels};
    if (first->holds == RIDGEZ_CONTENT_BYTES)
        return totals.pixels > rdz_pixel_limit(max_pixels) ? RIDGEZ_ERROR_LIMIT : RIDGEZ_OK;
    rdz_header header = *first;
    while (!status) {
        if (!rdz_totals_add(&totals, &header.page, header.text_size, max_pixels))
            return RIDGEZ_ERROR_LIMIT;
        (*page_count)++;
        if (!header.more_pages)
            break;
        status = rdz_header_read(&reader, &header);
    }
    return status;
}

static ridgez_status verify_bytes(const ridgez_buffer *bytes, size_t size, uint32_t checksum)
{
    if (bytes->size != size || !rdz_checksum_matches(crc32_z(0, bytes->data, size), checksum))
        return RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}

static ridgez_status decode_text(const rdz_header *header, ridgez_buffer *text)
{
    if (!header->text_size)
        return RIDGEZ_OK;
    ridgez_status status =
        rdz_inflate(header->packed_text, header->packed_text_size, header->text_size, text);
    if (status)
        return status;
    return verify_bytes(text, header->text_size, header->text_checksum);
}

/* check_headers has read each header once, so reading one again cannot fail. */
static rdz_header header_of(const page_slot *slot)
{
    rdz_reader reader = slot->at_header;
    rdz_header header;
    rdz_header_read(&reader, &header);
    return header;
}

/* The job comes without its bands and its given map. */
static ridgez_status decode_payload(const rdz_header *header, rdz_page_job job, ridgez_image *page)
{
    rdz_bands bands;
    rdz_header_bands(header, &bands);
    job.bands = &bands;
    rdz_omap map = {0};
    ridgez_status status = RIDGEZ_OK;
    if (header->parts.map.present) {
        status = rdz_given_map_for_decoding(page, job.options, &header->parts.map, &map);
        job.given_map = &map;
    }
    if (!status)
        status = rdz_payload_decode(&header->coding, &job, page);
    rdz_omap_free(&map);
    return status;
}

static ridgez_status decode_page(void *context, size_t index, const ridgez_options *options)
{
    const page_list *list = context;
    page_slot *slot = &list->slots[index];
    ridgez_image *page = slot->page;
    const rdz_header header = header_of(slot);
    rdz_account account = {.costs = index == 0 ? list->call->pixel_costs : NULL};
    const rdz_page_job job = {.options = options,
                              .reference = slot->reference,
                              .pattern = list->call->pattern,
                              .account = list->call->cost ? &account : NULL};
    ridgez_status status = decode_payload(&header, job, page);
    if (!status && !rdz_checksum_matches(rdz_page_checksum(page), header.checksum))
        status = RIDGEZ_ERROR_DAMAGED;
    if (!status)
        status = rdz_appearance_decode(&header.parts, options, page, job.account);
    if (!status)
        status = decode_text(&header, &page->text);
    slot->account = account;
    return status;
}

static size_t nearest_bytes(double bits, size_t most)
{
    size_t bytes = (size_t)(bits / 8 + 0.5);
    return bytes < most ? bytes : most;
}

/* The cost starts with the whole stream as header bytes, and each page moves its share out. The
 * warp, the map and the pixels are one arithmetic code, so the pixels get what the others leave. */
static void add_cost(ridgez_cost *cost, const rdz_header *header, const rdz_account *account)
{
    const size_t payload = header->coding.payload_size;
    const size_t alpha = header->parts.alpha.coding.payload_size;
    const size_t warp = nearest_bytes(account->warp_bits, payload);
    const size_t map = nearest_bytes(account->map_bits, payload - warp);
    cost->header_bytes -= header->text_bytes + payload + alpha;
    cost->text_bytes += header->text_bytes;
    cost->recipe_bytes += header->recipe_bytes + header->parts.wsq.size;
    cost->warp_bytes += warp;
    cost->map_bytes += map;
    cost->pixel_bytes += payload - warp - map + alpha;
    cost->warp_bits += account->warp_bits;
    cost->map_bits += account->map_bits;
    cost->pixel_bits += account->pixel_bits;
}

static void add_page_costs(const page_list *list, ridgez_cost *cost)
{
    for (size_t i = 0; i < list->count; i++) {
        const rdz_header header = header_of(&list->slots[i]);
        add_cost(cost, &header, &list->slots[i].account);
    }
    const unsigned cell_bits = list->slots[0].account.cell_bits;
    if (cell_bits)
        cost->map_block = 1U << cell_bits;
}

/* Does all that one page must do before the next: it links the pages, which have no pixels yet, and
 * finds their references. */
static ridgez_status fill_slots(rdz_reader reader, rdz_resolved *resolved, ridgez_image *image,
                                page_slot *slot)
{
    for (ridgez_image *page = image; page; page = page->next, slot++) {
        *slot = (page_slot){.at_header = reader, .page = page};
        rdz_header header;
        rdz_header_read(&reader, &header);
        *page = header.page;
        if (header.coding.conditional) {
            ridgez_status status = rdz_reference_for_decoding(
                resolved, page, &header.parts.binarizer, header.coding.reference_checksum);
            if (status)
                return status;
            slot->reference = resolved->options.given_page;
        }
        if (header.more_pages) {
            page->next = calloc(1, sizeof *page);
            if (!page->next)
                return RIDGEZ_ERROR_MEMORY;
        }
    }
    return RIDGEZ_OK;
}

static ridgez_status decode_pages(rdz_reader reader, size_t count, const decoding *call,
                                  ridgez_image *image)
{
    page_list list = {.call = call, .slots = calloc(count, sizeof *list.slots), .count = count};
    if (!list.slots)
        return RIDGEZ_ERROR_MEMORY;
    rdz_resolved resolved;
    ridgez_status status = rdz_reference_resolve(&resolved, call->options);
    if (!status)
        status = fill_slots(reader, &resolved, image, list.slots);
    if (!status)
        status = rdz_run_coding_jobs(call->options, "decoding", count, decode_page, &list);
    if (!status && call->cost)
        add_page_costs(&list, call->cost);
    rdz_resolved_free(&resolved);
    free(list.slots);
    return status;
}

/* The rest follows the list. It is verified with the whole file, once that is joined. */
static ridgez_status decode_rest(const rdz_header *header, ridgez_buffer *rest)
{
    const uint8_t *packed = header->coding.payload + header->wsq.size;
    const size_t packed_size = header->coding.payload_size - header->wsq.size;
    const size_t size = rdz_wsq_rest_size(&header->wsq);
    if (packed_size == size)
        return rdz_buffer_copy(rest, packed, size);
    return rdz_inflate(packed, packed_size, size, rest);
}

static ridgez_status decode_bytes(const rdz_header *header, ridgez_cost *cost, ridgez_buffer *bytes)
{
    const rdz_coding *coding = &header->coding;
    if (cost)
        add_cost(cost, header, &(rdz_account){.pixel_bits = 8.0 * (double)coding->payload_size});
    if (coding->model == RDZ_BYTES_WITH_WSQ)
        return decode_rest(header, bytes);
    ridgez_status status;
    if (coding->model == RDZ_BYTES_DEFLATED)
        status = rdz_inflate(coding->payload, coding->payload_size, header->file_size, bytes);
    else
        status = rdz_buffer_copy(bytes, coding->payload, coding->payload_size);
    if (status)
        return status;
    return verify_bytes(bytes, header->file_size, header->file_checksum);
}

static ridgez_status fill_content(rdz_reader reader, const decoding *call, rdz_content *content)
{
    rdz_header first;
    size_t page_count;
    ridgez_status status = check_headers(reader, call->options->max_pixels, &first, &page_count);
    if (!status)
        status = rdz_buffer_copy(&content->wsq, first.wsq.data, first.wsq.size);
    if (status)
        return status;
    content->holds = first.holds;
    content->file_size = first.file_size;
    content->file_checksum = first.file_checksum;
    if (first.holds == RIDGEZ_CONTENT_BYTES)
        return decode_bytes(&first, call->cost, &content->bytes);
    status = decode_pages(reader, page_count, call, &content->image);
    if (status)
        return status;
    return rdz_buffer_copy(&content->recipe, first.recipe, first.recipe_size);
}

static ridgez_status decode_content(const uint8_t *stream, size_t size, const decoding *call,
                                    rdz_content *content)
{
    *content = (rdz_content){0};
    if (call->cost)
        *call->cost = (ridgez_cost){.header_bytes = size};
    ridgez_status status = fill_content((rdz_reader){.data = stream, .size = size}, call, content);
    if (status)
        rdz_content_free(content);
    if (status && call->cost)
        *call->cost = (ridgez_cost){0};
    return status;
}

ridgez_status rdz_content_decode(const uint8_t *stream, size_t size, const ridgez_options *options,
                                 rdz_content *content, ridgez_cost *cost, float *pixel_costs)
{
    const decoding call = {.options = options, .cost = cost, .pixel_costs = pixel_costs};
    return decode_content(stream, size, &call, content);
}

ridgez_status rdz_content_decode_with_pattern(const uint8_t *stream, size_t size,
                                              const ridgez_options *options,
                                              const struct rdz_pattern *pattern,
                                              rdz_content *content)
{
    const decoding call = {.options = options, .pattern = pattern};
    return decode_content(stream, size, &call, content);
}

static ridgez_status decode_image(const uint8_t *stream, size_t size, const ridgez_options *options,
                                  ridgez_image *image, ridgez_cost *cost)
{
    if (image)
        *image = (ridgez_image){0};
    if (!image || (!stream && size))
        return RIDGEZ_ERROR_ARGUMENT;
    if (!options)
        options = &defaults;
    rdz_content content;
    ridgez_status status = rdz_content_decode(stream, size, options, &content, cost, NULL);
    if (status)
        return status;
    return rdz_content_take_image(&content, options, image);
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
    if (!options)
        options = &defaults;
    rdz_content content;
    ridgez_status status = rdz_content_decode(stream, size, options, &content, NULL, NULL);
    if (!status)
        status = rdz_content_to_file(&content, options, file);
    rdz_content_free(&content);
    return status;
}
