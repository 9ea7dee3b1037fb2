/* Writes a stream of pages, or of bytes. */
#include "codec/stream/encode.h"

#include "codec/stream/appearance.h"
#include "codec/stream/codecs.h"
#include "codec/stream/given.h"
#include "codec/stream/header.h"
#include "lib/base/deflate.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"

#include <zlib.h>

/* A channel model alone would go unused without another print. */
static bool lacks_print(const ridgez_options *options)
{
    const ridgez_model *only = !options->model         ? options->second_model
                               : options->second_model ? NULL
                                                       : options->model;
    return only && ridgez_model_is_channel(only) && !options->given && !options->given_page &&
           !options->given_print;
}

ridgez_status rdz_check_request(const ridgez_image *image, const ridgez_options *options)
{
    if ((unsigned)options->level > RIDGEZ_LEVEL_BEST ||
        (unsigned)options->omap > RIDGEZ_OMAP_NONE || options->deform < RIDGEZ_DEFORM_NONE ||
        options->deform > RIDGEZ_MAX_DEFORM)
        return RIDGEZ_ERROR_ARGUMENT;
    if (lacks_print(options))
        return rdz_report(options->monitor, RIDGEZ_ERROR_WRONG_MODEL,
                          "wrong model: it codes one print given another, and there is no other");
    rdz_totals totals = {0};
    for (const ridgez_image *page = image; page; page = page->next) {
        const rdz_kind *kind = rdz_kind_of(page);
        if (!kind && page->kind <= RIDGEZ_KIND_COLOUR)
            return rdz_report(options->monitor, RIDGEZ_ERROR_NOT_BILEVEL,
                              "the image is neither bi-level nor grey");
        if (!kind || !rdz_page_valid(page) || (page->text.size && !page->text.data))
            return RIDGEZ_ERROR_ARGUMENT;
        if (!rdz_totals_add(&totals, page, page->text.size, options->max_pixels))
            return RIDGEZ_ERROR_LIMIT;
        if (!kind->valid(page))
            return RIDGEZ_ERROR_ARGUMENT;
    }
    return RIDGEZ_OK;
}

/* The header comes with what it says of the whole stream. */
static ridgez_status encode_page(rdz_writer *writer, rdz_header header, const ridgez_image *page,
                                 const ridgez_options *options, const rdz_warp *warp)
{
    const rdz_kind *kind = rdz_kind_of(page);
    header.page = *page;
    header.checksum = kind->checksum(page);
    header.text_size = page->text.size;
    header.more_pages = page->next;
    ridgez_buffer payload = {0}, text = {0}, appearance = {0};
    ridgez_status status = kind->encode(page, options, warp, &header.coding, &payload);
    if (!status)
        status = rdz_appearance_encode(page, options, &header.parts, &appearance);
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
    ridgez_buffer_free(&appearance);
    return status;
}

ridgez_status rdz_encode_pages(const rdz_content *content, const ridgez_options *options,
                               const rdz_warp *warp, ridgez_buffer *stream)
{
    const ridgez_image *image = &content->image;
    rdz_header first = {.holds = content->holds,
                        .file_size = content->file_size,
                        .file_checksum = content->file_checksum,
                        .recipe = content->recipe.data,
                        .recipe_size = content->recipe.size};
    *stream = (ridgez_buffer){0};
    rdz_writer writer = {0};
    rdz_given given;
    ridgez_status status = rdz_given_open(&given, options);
    if (!status)
        status = rdz_check_request(image, options);
    if (!status && warp)
        status = rdz_given_for_encoding(&given, image);
    if (warp && image->kind == RIDGEZ_KIND_BILEVEL)
        first.parts.binarizer = given.options.binarizer;
    first.stream_has_parts = first.parts.binarizer.scale || rdz_any_appearance(image);
    const rdz_header later = {.stream_has_parts = first.stream_has_parts};
    if (!status)
        status = encode_page(&writer, first, image, &given.options, warp);
    given.options.pattern = NULL; /* it is the first page's */
    for (const ridgez_image *page = image->next; page && !status; page = page->next)
        status = encode_page(&writer, later, page, &given.options, NULL);
    rdz_given_close(&given);
    if (!status)
        return rdz_writer_finish(&writer, stream);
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
    const ridgez_buffer *payload = packed.size < file->size ? &packed : file;
    const rdz_header header = {
        .holds = RIDGEZ_CONTENT_BYTES,
        .file_size = (uint32_t)file->size,
        .file_checksum = (uint32_t)crc32_z(0, file->data, file->size),
        .coding = {.model = payload == file ? RDZ_BYTES_STORED : RDZ_BYTES_DEFLATED,
                   .payload = payload->data,
                   .payload_size = payload->size}};
    rdz_writer writer = {0};
    rdz_header_write(&writer, &header);
    ridgez_buffer_free(&packed);
    return rdz_writer_finish(&writer, stream);
}
