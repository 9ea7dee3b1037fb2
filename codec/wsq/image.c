/* Takes one WSQ image through the steps of its code, in either direction. */
#include "codec/wsq/image.h"

#include "codec/wsq/wsq.h"
#include "lib/base/bitmap.h"
#include "lib/base/monitor.h"

#include <stdlib.h>

enum {
    SIDE_SCALE = 9 /* a print is some hundreds of pixels a side */
};

static const rdz_wsq_file no_file;

/* False if no image can have the size. */
static bool code_size(wsq_job *job)
{
    const wsq_frame *actual = &job->actual->frame;
    job->width = (uint32_t)rdz_code_signed(&job->coder, (int32_t)actual->width, SIDE_SCALE);
    job->height = (uint32_t)rdz_code_signed(&job->coder, (int32_t)actual->height, SIDE_SCALE);
    return rdz_check_size(job->width, job->height, WSQ_MAX_PIXELS) == RIDGEZ_OK;
}

/* An encoder's coefficients are there already. A blank image has none, and so needs no model. */
static ridgez_status code_coefficients(wsq_job *job, const wsq_model *model,
                                       const ridgez_monitor *monitor)
{
    rdz_wsq_tokens *tokens = &job->built.tokens;
    const size_t count = rdz_wsq_coefficient_count(&job->built.frame);
    if (!count)
        return RIDGEZ_OK;
    if (!tokens->items)
        tokens->items = calloc(count, sizeof *tokens->items);
    if (!tokens->items)
        return RIDGEZ_ERROR_MEMORY;
    return rdz_wsq_code_coefficients(&job->coder, model, &job->built.frame, monitor, tokens->items);
}

static ridgez_status code_image(wsq_job *job, const wsq_model *model, const ridgez_monitor *monitor)
{
    if (!code_size(job))
        return RIDGEZ_ERROR_DAMAGED;
    const char *stage = rdz_coder_encodes(&job->coder) ? "coding" : "decoding";
    ridgez_status status = rdz_progress(monitor, stage, 0, 1);
    if (!status)
        status = rdz_wsq_code_outline(job);
    if (!status)
        status = rdz_wsq_code_scans(job);
    if (!status)
        status = code_coefficients(job, model, monitor);
    if (!status)
        status = rdz_wsq_code_tokens(job);
    if (!status)
        status = rdz_wsq_code_tables(job);
    if (!status && !rdz_coder_finish(&job->coder))
        status = RIDGEZ_ERROR_DAMAGED;
    return status;
}

static void free_job(wsq_job *job)
{
    rdz_wsq_file_free(&job->built);
    rdz_writer_free(&job->contents);
}

ridgez_status rdz_wsq_encode_image(rdz_wsq_file *file, const wsq_model *model,
                                   const ridgez_monitor *monitor, ridgez_buffer *code)
{
    *code = (ridgez_buffer){0};
    rdz_writer writer = {0};
    wsq_job job = {.coder = rdz_encoder(&writer), .actual = file};
    bool are_usual;
    ridgez_status status = rdz_wsq_expand_tokens(file, &job.built.tokens.items, &are_usual);
    if (status)
        return status;
    if (are_usual) {
        free(file->tokens.items);
        file->tokens = (rdz_wsq_tokens){0};
    }
    status = code_image(&job, model, monitor);
    free_job(&job);
    if (!status || writer.failed)
        return rdz_writer_finish(&writer, code);
    rdz_writer_free(&writer);
    return status;
}

uint64_t rdz_wsq_claimed_pixels(const uint8_t *code, size_t size)
{
    wsq_job job = {.coder = rdz_decoder(code, size), .actual = &no_file};
    return code_size(&job) ? (uint64_t)job.width * job.height : 0;
}

ridgez_status rdz_wsq_decode_image(const uint8_t *code, size_t size, const wsq_model *model,
                                   const ridgez_monitor *monitor, const ridgez_buffer *image)
{
    wsq_job job = {.coder = rdz_decoder(code, size), .actual = &no_file};
    ridgez_status status = code_image(&job, model, monitor);
    if (!status)
        status = rdz_wsq_write(&job.built, image);
    free_job(&job);
    return status;
}

ridgez_status rdz_wsq_read_coefficients(const uint8_t *data, size_t size, wsq_frame *frame,
                                        int32_t **coefficients)
{
    *coefficients = NULL;
    if (ridgez_format_detect(data, size) != RIDGEZ_FORMAT_WSQ)
        return RIDGEZ_ERROR_FORMAT;
    rdz_wsq_file file;
    ridgez_status status = rdz_wsq_parse(data, size, &file);
    *frame = file.frame;
    if (!status)
        status = rdz_check_size(frame->width, frame->height, RIDGEZ_DEFAULT_MAX_PIXELS);
    bool are_usual;
    if (!status)
        status = rdz_wsq_expand_tokens(&file, coefficients, &are_usual);
    rdz_wsq_file_free(&file);
    return status;
}
