/* The public encoder: the smallest of a plain stream, one given the other print, and one of the
 * file's own bytes. */
#include "codec/stream/encode.h"
#include "codec/stream/given.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"

/* The pixel models beat deflate on pixels, so the file's bytes can win only where the recipe is a
 * fair part of the stream: more than one in this many bytes. */
enum {
    RECIPE_SHARE = 4
};

static const ridgez_options defaults;

static void keep_smaller(ridgez_buffer *stream, ridgez_buffer *other)
{
    if (other->data && (!stream->data || other->size < stream->size)) {
        ridgez_buffer_free(stream);
        *stream = *other;
    } else {
        ridgez_buffer_free(other);
    }
}

/* Makes no stream unless the prints align: it must not come to need a stranger's print for the
 * sake of a chance byte. A grey page gains nothing from a print that is not grey. */
static ridgez_status try_given(const rdz_content *content, const ridgez_options *options,
                               ridgez_buffer *stream)
{
    const ridgez_image *page = &content->image;
    rdz_given given;
    rdz_warp warp;
    bool aligned = false;
    ridgez_status status = rdz_given_open(&given, options);
    const ridgez_image *other = given.options.given_page;
    bool usable = other && (page->kind == RIDGEZ_KIND_BILEVEL || other->kind == page->kind);
    if (!status && usable && other->lossy)
        status = rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                            "the other print comes from a lossy decoder, whose pixels may differ "
                            "between versions; convert it first, and keep that file");
    if (!status && usable)
        status = rdz_given_for_encoding(&given, page);
    if (!status && usable)
        status = rdz_find_warp(page, &given.options, &warp, &aligned);
    ridgez_buffer candidate = {0};
    if (!status && usable && (aligned || options->force))
        status = rdz_encode_pages(content, &given.options, &warp, &candidate);
    keep_smaller(stream, &candidate);
    rdz_given_close(&given);
    return status == RIDGEZ_ERROR_NO_FINGER ? RIDGEZ_OK : status;
}

static ridgez_status try_bytes(const rdz_content *content, const ridgez_options *options,
                               ridgez_buffer *stream)
{
    /* A picture with alpha or tints is often a drawing, on which deflate may win too. */
    if (!rdz_any_appearance(&content->image) && stream->size <= rdz_content_file_size(content) &&
        content->recipe.size <= stream->size / RECIPE_SHARE)
        return RIDGEZ_OK;
    ridgez_buffer file, candidate = {0};
    ridgez_status status = rdz_content_to_file(content, options, &file);
    if (!status)
        status = rdz_encode_bytes(&file, &candidate);
    keep_smaller(stream, &candidate);
    ridgez_buffer_free(&file);
    return status;
}

ridgez_status rdz_content_encode(const rdz_content *content, const ridgez_options *options,
                                 ridgez_buffer *stream)
{
    *stream = (ridgez_buffer){0};
    if (content->holds == RIDGEZ_CONTENT_BYTES)
        return rdz_encode_bytes(&content->bytes, stream);
    ridgez_buffer given = {0};
    ridgez_status status = rdz_check_request(&content->image, options);
    if (!status)
        status = try_given(content, options, &given);
    if (!status && !(options->force && given.data))
        status = rdz_encode_pages(content, options, NULL, stream);
    keep_smaller(stream, &given);
    if (!status && content->holds == RIDGEZ_CONTENT_FILE && !options->force)
        status = try_bytes(content, options, stream);
    if (status)
        ridgez_buffer_free(stream);
    return status;
}

ridgez_status ridgez_compress(const ridgez_image *image, const ridgez_options *options,
                              ridgez_buffer *stream)
{
    if (stream)
        *stream = (ridgez_buffer){0};
    if (!image || !stream)
        return RIDGEZ_ERROR_ARGUMENT;
    return rdz_content_encode(&(rdz_content){.image = *image}, options ? options : &defaults,
                              stream);
}

ridgez_status ridgez_compress_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                   ridgez_buffer *stream)
{
    if (stream)
        *stream = (ridgez_buffer){0};
    if ((!data && size) || !stream)
        return RIDGEZ_ERROR_ARGUMENT;
    options = options ? options : &defaults;
    rdz_content content;
    ridgez_status status = rdz_content_from_file(data, size, options, &content);
    if (!status)
        status = rdz_content_encode(&content, options, stream);
    rdz_content_free(&content);
    return status;
}
