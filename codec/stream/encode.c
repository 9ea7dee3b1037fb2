/* Writes a stream of pages, or of bytes. */
#include "codec/stream/encode.h"

#include "codec/stream/appearance.h"
#include "codec/stream/codecs.h"
#include "codec/stream/header.h"
#include "codec/stream/reference.h"
#include "lib/base/deflate.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"

#include <zlib.h>

static bool options_in_range(const ridgez_options *options)
{
    return (unsigned)options->level <= RIDGEZ_LEVEL_BEST &&
           (unsigned)options->omap <= RIDGEZ_OMAP_NONE && options->deform >= RIDGEZ_DEFORM_NONE &&
           options->deform <= RIDGEZ_MAX_DEFORM;
}

/* Whether the caller's only model file is a channel model, which needs a reference to be used. */
static bool model_would_go_unused(const ridgez_options *options)
{
    if (options->given || options->given_page || options->given_print)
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
    return RIDGEZ_OK;
}

/* The header points into `packed`, which the caller frees. */
static ridgez_status encode_text(const ridgez_buffer *text, rdz_header *header,
                                 ridgez_buffer *packed)
{
    if (!text->size)
        return RIDGEZ_OK;
    ridgez_status status = rdz_deflate(text->data, text->size, packed);
    header->text_size = text->size;
    header->text_checksum = (uint32_t)crc32_z(0, text->data, text->size);
    header->packed_text = packed->data;
    header->packed_text_size = packed->size;
    return status;
}

/* `header` comes with what it has to say of the whole stream, and the page's own is added here. */
static ridgez_status encode_page(rdz_writer *writer, rdz_header header, const ridgez_image *page,
                                 const rdz_page_job *job)
{
    header.page = *page;
    header.checksum = rdz_page_checksum(page);
    header.more_pages = page->next != NULL;
    ridgez_buffer payload = {0};
    ridgez_buffer appearance = {0};
    ridgez_buffer text = {0};
    ridgez_status status =
        rdz_payload_encode(rdz_codec_for(page), page, job, &header.coding, &payload);
    if (!status)
        status = rdz_appearance_encode(page, job->options, &header.parts, &appearance);
    if (!status)
        status = encode_text(&page->text, &header, &text);
    if (!status)
        rdz_header_write(writer, &header);
    ridgez_buffer_free(&payload);
    ridgez_buffer_free(&appearance);
    ridgez_buffer_free(&text);
    return status;
}

/* The options' reference is of the first page's kind by now. */
static ridgez_status write_pages(rdz_writer *writer, const rdz_content *content,
                                 const ridgez_options *options, const rdz_warp *warp)
{
    const ridgez_image *image = &content->image;
    rdz_header first = {.holds = content->holds,
                        .file_size = content->file_size,
                        .file_checksum = content->file_checksum,
                        .recipe = content->recipe.data,
                        .recipe_size = content->recipe.size};
    if (warp && image->kind == RIDGEZ_KIND_BILEVEL)
        first.parts.binarizer = options->binarizer;
    first.stream_has_parts = rdz_parts_count(&first.parts) || rdz_any_appearance(image);
    const rdz_page_job first_job = {
        .options = options, .reference = options->given_page, .warp = warp};
    ridgez_status status = encode_page(writer, first, image, &first_job);

    const rdz_header later = {.stream_has_parts = first.stream_has_parts};
    const rdz_page_job alone = {.options = options};
    for (const ridgez_image *page = image->next; page && !status; page = page->next)
        status = encode_page(writer, later, page, &alone);
    return status;
}

ridgez_status rdz_encode_pages(const rdz_content *content, const ridgez_options *options,
                               const rdz_warp *warp, ridgez_buffer *stream)
{
    *stream = (ridgez_buffer){0};
    rdz_writer writer = {0};
    rdz_resolved resolved;
    ridgez_status status = rdz_reference_resolve(&resolved, options);
    if (!status)
        status = rdz_check_request(&content->image, options);
    if (!status && warp)
        status = rdz_reference_for_encoding(&resolved, &content->image);
    if (!status)
        status = write_pages(&writer, content, &resolved.options, warp);
    if (!status)
        status = rdz_writer_finish(&writer, stream);
    rdz_resolved_free(&resolved);
    rdz_writer_free(&writer);
    return status;
}

ridgez_status rdz_encode_bytes(const ridgez_buffer *file, ridgez_buffer *stream)
{
    *stream = (ridgez_buffer){0};
    ridgez_buffer packed;
    ridgez_status status = rdz_deflate(file->data, file->size, &packed);
    if (status)
        return status;
    const bool is_smaller = packed.size < file->size;
    const ridgez_buffer *payload = is_smaller ? &packed : file;
    const rdz_header header = {
        .holds = RIDGEZ_CONTENT_BYTES,
        .file_size = (uint32_t)file->size,
        .file_checksum = (uint32_t)crc32_z(0, file->data, file->size),
        .coding = {.model = is_smaller ? RDZ_BYTES_DEFLATED : RDZ_BYTES_STORED,
                   .payload = payload->data,
                   .payload_size = payload->size}};
    rdz_writer writer = {0};
    rdz_header_write(&writer, &header);
    ridgez_buffer_free(&packed);
    return rdz_writer_finish(&writer, stream);
}
