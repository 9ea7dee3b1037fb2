/* The public encoder. It makes up to three streams, and keeps the smallest: the pages alone, the
 * first page coded by the reference, and the file's own bytes deflated. */
#include "codec/stream/content.h"
#include "codec/stream/given_map.h"
#include "codec/stream/reference.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"

enum {
    RECIPE_SHARE = 4 /* see bytes_may_win */
};

static const ridgez_options defaults;

/* Frees whichever is larger; on a tie, the candidate. An empty buffer stands for no stream. */
static void keep_smaller(ridgez_buffer *stream, ridgez_buffer *candidate)
{
    if (candidate->data && (!stream->data || candidate->size < stream->size)) {
        ridgez_buffer_free(stream);
        *stream = *candidate;
    } else {
        ridgez_buffer_free(candidate);
    }
}

/* Makes no stream if the reference is of no use. */
static ridgez_status encode_by_reference(const rdz_content *content, rdz_resolved *resolved,
                                         ridgez_buffer *stream)
{
    const ridgez_image *page = &content->image;
    const ridgez_options *options = &resolved->options;
    const ridgez_image *reference = options->given_page;
    if (!reference)
        return RIDGEZ_OK;
    if (page->kind == RIDGEZ_KIND_GREY && reference->kind != RIDGEZ_KIND_GREY)
        return RIDGEZ_OK;
    if (reference->lossy)
        return rdz_report(options->monitor, RIDGEZ_ERROR_ARGUMENT,
                          "the reference comes from a lossy decoder, whose pixels may differ "
                          "between versions; convert it first, and keep that file");

    ridgez_status status = rdz_reference_for_encoding(resolved, page);
    if (status == RIDGEZ_ERROR_NO_FINGER) /* a blank reference tells nothing, and is no error */
        return RIDGEZ_OK;
    if (status)
        return status;

    rdz_warp warp;
    bool aligned;
    status = rdz_find_warp(page, options, &warp, &aligned);
    /* A stream must not come to need a stranger's print for the sake of a byte saved by chance. */
    if (status || !(aligned || options->force))
        return status;
    return rdz_encode_pages(content, options, &warp, stream);
}

/* `forced` tells whether `force` decided the stream, so that nothing may replace it. */
static ridgez_status encode_pixels(const rdz_content *content, const ridgez_options *options,
                                   ridgez_buffer *stream, bool *forced)
{
    *stream = (ridgez_buffer){0};
    ridgez_status status = rdz_check_request(&content->image, options);
    if (status)
        return status;

    ridgez_buffer conditional = {0};
    rdz_resolved resolved;
    status = rdz_reference_resolve(&resolved, options);
    if (!status)
        status = encode_by_reference(content, &resolved, &conditional);
    rdz_resolved_free(&resolved);

    *forced = options->force && conditional.data;
    if (!status && !*forced)
        status = rdz_encode_pages(content, options, NULL, stream);
    keep_smaller(stream, &conditional);
    if (status)
        ridgez_buffer_free(stream);
    return status;
}

ridgez_status rdz_content_encode_pixels(const rdz_content *content, const ridgez_options *options,
                                        ridgez_buffer *stream)
{
    bool forced;
    return encode_pixels(content, options, stream, &forced);
}

/* The models beat deflate on a print's pixels, so deflating the file is seldom worth its time. It
 * can win if the recipe is a large share of the stream, or if the picture is a drawing, as one with
 * alpha or tints often is. */
static bool bytes_may_win(const rdz_content *content, const ridgez_buffer *stream)
{
    const size_t size = stream->size - content->wsq.size; /* either stream has the WSQ images */
    return size > rdz_content_rest_size(content) || content->recipe.size > size / RECIPE_SHARE ||
           rdz_any_appearance(&content->image);
}

static ridgez_status try_bytes(const rdz_content *content, ridgez_buffer *stream)
{
    rdz_content as_bytes;
    ridgez_buffer candidate = {0};
    ridgez_status status = rdz_content_as_bytes(content, &as_bytes);
    if (!status)
        status = rdz_encode_bytes(&as_bytes, &candidate);
    keep_smaller(stream, &candidate);
    rdz_content_free(&as_bytes);
    if (status)
        ridgez_buffer_free(stream);
    return status;
}

ridgez_status rdz_content_encode(const rdz_content *content, const ridgez_options *options,
                                 ridgez_buffer *stream)
{
    if (content->holds == RIDGEZ_CONTENT_BYTES) {
        ridgez_status status = rdz_given_map_check(NULL, options);
        return status ? status : rdz_encode_bytes(content, stream);
    }
    bool forced;
    ridgez_status status = encode_pixels(content, options, stream, &forced);
    if (status || forced)
        return status;
    if (content->holds == RIDGEZ_CONTENT_FILE && bytes_may_win(content, stream))
        return try_bytes(content, stream);
    return RIDGEZ_OK;
}

ridgez_status ridgez_compress(const ridgez_image *image, const ridgez_options *options,
                              ridgez_buffer *stream)
{
    if (stream)
        *stream = (ridgez_buffer){0};
    if (!image || !stream)
        return RIDGEZ_ERROR_ARGUMENT;
    const rdz_content content = {.image = *image};
    return rdz_content_encode(&content, options ? options : &defaults, stream);
}

ridgez_status ridgez_compress_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                   ridgez_buffer *stream)
{
    if (stream)
        *stream = (ridgez_buffer){0};
    if ((!data && size) || !stream)
        return RIDGEZ_ERROR_ARGUMENT;
    if (!options)
        options = &defaults;
    rdz_content content;
    ridgez_status status = rdz_content_from_file(data, size, options, &content);
    if (!status)
        status = rdz_content_encode(&content, options, stream);
    rdz_content_free(&content);
    return status;
}
