/* Recompresses one WSQ image, judges whether that saves bytes, and proves the code. */
#include "codec/wsq/candidate.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ENTRY_FIELDS = 16, /* the bytes that the list takes for an image, beside its code */

    /* Deflate gains about 1% on a print's WSQ, so it is tried only where it can win: if the code
     * saves less than one part in so many, or if the comments are long. */
    LEAST_SAVING_PARTS = 16,
    LONG_COMMENTS = 1024
};

static bool has_long_comments(const rdz_wsq_file *parsed)
{
    size_t bytes = 0;
    for (size_t i = 0; i < parsed->segments.count; i++)
        if (parsed->segments.items[i].marker == RDZ_WSQ_COMMENT)
            bytes += parsed->segments.items[i].size;
    return bytes > LONG_COMMENTS;
}

static ridgez_status judge_saving(const wsq_candidate *image, bool has_comments, bool *pays)
{
    const size_t size = image->place.size;
    const size_t cost = image->code.size + MAX_ENTRY_FIELDS;
    *pays = cost < size;
    const bool deflate_may_win = cost > size - size / LEAST_SAVING_PARTS || has_comments;
    if (!*pays || !deflate_may_win)
        return RIDGEZ_OK;
    ridgez_buffer deflated;
    ridgez_status status = rdz_deflate(image->bytes, size, &deflated);
    *pays = cost < deflated.size;
    ridgez_buffer_free(&deflated);
    return status;
}

/* RIDGEZ_ERROR_DAMAGED unless the code gives exactly the image. */
static ridgez_status prove(const wsq_candidate *image, const wsq_model *model,
                           const ridgez_monitor *monitor)
{
    const ridgez_buffer *code = &image->code;
    ridgez_buffer rebuilt = {malloc(image->place.size), image->place.size};
    if (!rebuilt.data)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = rdz_wsq_decode_image(code->data, code->size, model, monitor, &rebuilt);
    if (!status && memcmp(rebuilt.data, image->bytes, rebuilt.size) != 0)
        status = RIDGEZ_ERROR_DAMAGED;
    ridgez_buffer_free(&rebuilt);
    return status;
}

ridgez_status rdz_wsq_recompress(wsq_candidate *image, const wsq_model *model,
                                 const ridgez_monitor *monitor)
{
    if (image->is_recompressed)
        return RIDGEZ_OK;
    image->is_recompressed = true;
    const bool has_comments = has_long_comments(&image->parsed);
    ridgez_status status = rdz_wsq_encode_image(&image->parsed, model, monitor, &image->code);
    rdz_wsq_file_free(&image->parsed); /* the proof needs as much memory again */
    bool pays = false;
    if (!status)
        status = judge_saving(image, has_comments, &pays);
    if (!status && pays)
        status = prove(image, model, monitor);
    if (status || !pays)
        ridgez_buffer_free(&image->code);
    /* An image that no code describes is no damage to the caller's file. It stays in the rest. */
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

void rdz_wsq_candidate_free(wsq_candidate *image)
{
    rdz_wsq_file_free(&image->parsed);
    ridgez_buffer_free(&image->code);
}
