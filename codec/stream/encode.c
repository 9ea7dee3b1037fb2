/* Writes a stream of pages, or of bytes. */
#include "codec/stream/content.h"

#include "codec/stream/codecs.h"
#include "codec/stream/given_map.h"
#include "codec/stream/header.h"
#include "codec/stream/parts.h"
#include "codec/stream/payload/jobs.h"
#include "codec/stream/reference.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"

#include <stdlib.h>
#include <zlib.h>

static bool options_in_range(const ridgez_options *options)
{
    return (unsigned)options->level <= RIDGEZ_LEVEL_BEST &&
           (unsigned)options->omap <= RIDGEZ_OMAP_GIVEN && options->deform >= RIDGEZ_DEFORM_NONE &&
           options->deform <= RIDGEZ_MAX_DEFORM;
}

/* Whether the caller's only model file is a channel model, which needs a reference to be used. */
static bool model_would_go_unused(const ridgez_options *options)
{
    if (rdz_has_reference(options))
        return false;
    if (options->model && options->second_model)
        return false;
    const ridgez_model *model = options->model ? options->model : options->second_model;
    return model && ridgez_model_is_channel(model);
}

ridgez_status rdz_check_request(const ridgez_image *image, const ridgez_options *options)
{
    if (!options_in_range(options))
        return RIDGEZ_ERROR_ARGUMENT;
    if (model_would_go_unused(options))
        return rdz_report(options->monitor, RIDGEZ_ERROR_WRONG_MODEL,
                          "wrong model: it codes a print by a reference, and none was given");
    rdz_totals totals = {0};
    for (const ridgez_image *page = image; page; page = page->next) {
        if (page->kind == RIDGEZ_KIND_COLOUR)
            return rdz_report(options->monitor, RIDGEZ_ERROR_NOT_BILEVEL,
                              "the image is neither bi-level nor grey");
        if (!rdz_codec_for(page) || !rdz_page_valid(page) || (page->text.size && !page->text.data))
            return RIDGEZ_ERROR_ARGUMENT;
        /* The limits come first, so that an oversized page is refused before it is read. */
        if (!rdz_totals_add(&totals, page, page->text.size, options->max_pixels))
            return RIDGEZ_ERROR_LIMIT;
        if (!rdz_pixels_valid(page))
            return RIDGEZ_ERROR_ARGUMENT;
    }
    return rdz_given_map_check(image, options);
}

/* A page that is coded and not yet written. Its header points into the buffers. */
typedef struct {
    rdz_header header;
    ridgez_buffer payload, band_table, appearance, text;
} coded_page;

/* What the pages of a stream share while they are coded. */
typedef struct {
    coded_page *pages;    /* each header has its page already */
    const rdz_warp *warp; /* of the first page, or NULL */
    unsigned band_count;  /* as for rdz_bands_plan */
} encoding;

static ridgez_status encode_text(const ridgez_buffer *text, coded_page *coded)
{
    if (!text->size)
        return RIDGEZ_OK;
    rdz_header *header = &coded->header;
    ridgez_status status = rdz_deflate(text->data, text->size, &coded->text);
    header->text_size = text->size;
    header->text_checksum = (uint32_t)crc32_z(0, text->data, text->size);
    header->packed_text = coded->text.data;
    header->packed_text_size = coded->text.size;
    return status;
}

/* The job comes without its given map. */
static ridgez_status encode_payload(rdz_page_job job, coded_page *coded)
{
    rdz_header *header = &coded->header;
    const ridgez_image *page = &header->page;
    rdz_omap map = {0};
    ridgez_status status = RIDGEZ_OK;
    if (job.options->given_map) {
        status = rdz_given_map_for_encoding(page, job.options, &map, &header->parts.map);
        job.given_map = &map;
    }
    if (!status)
        status =
            rdz_payload_encode(rdz_codec_for(page), page, &job, &header->coding, &coded->payload);
    rdz_omap_free(&map);
    if (status)
        return status;

    /* Raw pixels and copies need no map, and have no bands. */
    if (header->coding.model == RDZ_MODEL_STORED)
        header->parts.map = (rdz_map_part){0};
    else if (job.bands->count > 1)
        status = rdz_bands_write_table(job.bands, &coded->band_table);
    header->parts.bands = (rdz_raw_part){coded->band_table.data, coded->band_table.size};
    return status;
}

/* The options' reference is of the first page's kind by now. */
static ridgez_status encode_page(void *context, size_t index, const ridgez_options *options)
{
    const encoding *call = context;
    coded_page *coded = &call->pages[index];
    rdz_header *header = &coded->header;
    const ridgez_image *page = &header->page;
    rdz_bands bands;
    rdz_page_job job = {.options = options, .bands = &bands};
    if (index == 0) {
        job.reference = options->given_page;
        job.warp = call->warp;
    }
    header->checksum = rdz_page_checksum(page);
    header->more_pages = page->next != NULL;
    if (job.warp && page->kind == RIDGEZ_KIND_BILEVEL)
        header->parts.binarizer = options->binarizer;
    ridgez_status status = rdz_bands_plan(page, call->band_count, &bands);
    if (!status)
        status = encode_payload(job, coded);
    if (!status)
        status = rdz_appearance_encode(page, options, &header->parts, &coded->appearance);
    if (!status)
        status = encode_text(&page->text, coded);
    return status;
}

/* Every header gets the highest version that any page needs, so that an older reader knows from the
 * first one that the stream is newer. */
static void write_coded_pages(rdz_writer *writer, const coded_page *pages, size_t count)
{
    unsigned version = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned needed = rdz_header_version(&pages[i].header);
        if (needed > version)
            version = needed;
    }
    for (size_t i = 0; i < count; i++)
        rdz_header_write(writer, &pages[i].header, version);
}

static ridgez_status write_pages(rdz_writer *writer, const rdz_content *content,
                                 const ridgez_options *options, const rdz_warp *warp,
                                 unsigned band_count)
{
    size_t count = 1;
    for (const ridgez_image *page = content->image.next; page; page = page->next)
        count++;
    coded_page *pages = calloc(count, sizeof *pages);
    if (!pages)
        return RIDGEZ_ERROR_MEMORY;
    pages[0].header = (rdz_header){.holds = content->holds,
                                   .file_size = content->file_size,
                                   .file_checksum = content->file_checksum,
                                   .recipe = content->recipe.data,
                                   .recipe_size = content->recipe.size,
                                   .parts.wsq = {content->wsq.data, content->wsq.size}};
    coded_page *coded = pages;
    for (const ridgez_image *page = &content->image; page; page = page->next, coded++)
        coded->header.page = *page;

    encoding call = {.pages = pages, .warp = warp, .band_count = band_count};
    ridgez_status status = rdz_run_coding_jobs(options, "coding", count, encode_page, &call);
    if (!status)
        write_coded_pages(writer, pages, count);

    for (size_t i = 0; i < count; i++) {
        ridgez_buffer_free(&pages[i].payload);
        ridgez_buffer_free(&pages[i].band_table);
        ridgez_buffer_free(&pages[i].appearance);
        ridgez_buffer_free(&pages[i].text);
    }
    free(pages);
    return status;
}

ridgez_status rdz_encode_in_bands(const rdz_content *content, const ridgez_options *options,
                                  const rdz_warp *warp, unsigned band_count, ridgez_buffer *stream)
{
    *stream = (ridgez_buffer){0};
    rdz_writer writer = {0};
    rdz_resolved resolved;
    ridgez_status status = rdz_reference_resolve(&resolved, options);
    if (!status && warp)
        status = rdz_reference_for_encoding(&resolved, &content->image);
    if (!status)
        status = write_pages(&writer, content, &resolved.options, warp, band_count);
    if (!status)
        status = rdz_writer_finish(&writer, stream);
    rdz_resolved_free(&resolved);
    rdz_writer_free(&writer);
    return status;
}

/* The model's number tells whether the bytes are deflated. After a list of WSQ images it does not,
 * and a decoder then takes them to be deflated if they are fewer than the list leaves room for. */
static ridgez_status put_bytes_payload(const rdz_content *content, rdz_writer *payload,
                                       unsigned *model)
{
    const ridgez_buffer *bytes = &content->bytes;
    ridgez_buffer packed = {0};
    ridgez_status status = bytes->size ? rdz_deflate(bytes->data, bytes->size, &packed) : RIDGEZ_OK;
    if (status)
        return status;
    *model = RDZ_BYTES_STORED;
    if (packed.size < bytes->size) {
        *model = RDZ_BYTES_DEFLATED;
        bytes = &packed;
    }
    if (content->wsq.size)
        *model = RDZ_BYTES_WITH_WSQ;
    rdz_put_bytes(payload, content->wsq.data, content->wsq.size);
    rdz_put_bytes(payload, bytes->data, bytes->size);
    ridgez_buffer_free(&packed);
    return payload->failed ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

ridgez_status rdz_encode_bytes(const rdz_content *content, ridgez_buffer *stream)
{
    *stream = (ridgez_buffer){0};
    rdz_header header = {.holds = RIDGEZ_CONTENT_BYTES,
                         .file_size = content->file_size,
                         .file_checksum = content->file_checksum};
    if (!content->wsq.size) {
        header.file_size = (uint32_t)content->bytes.size;
        header.file_checksum = (uint32_t)crc32_z(0, content->bytes.data, content->bytes.size);
    }
    rdz_writer payload = {0};
    ridgez_status status = put_bytes_payload(content, &payload, &header.coding.model);
    if (!status) {
        header.coding.payload = payload.data;
        header.coding.payload_size = payload.size;
        rdz_writer writer = {0};
        rdz_header_write(&writer, &header, rdz_header_version(&header));
        status = rdz_writer_finish(&writer, stream);
    }
    rdz_writer_free(&payload);
    return status;
}
