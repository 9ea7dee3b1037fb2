/* Reads the pixels of a WSQ file: parses it, and then undoes the quantization and the transform.
 *
 * No decoder of ridgez's own streams repeats this work, so it may use floating point. */
#include "lib/image/page_text.h"
#include "lib/image/wsq/syntax.h"

#include <math.h>
#include <stdlib.h>

static float to_float(wsq_decimal number)
{
    const float magnitude = (float)((double)number.digits / pow(10, number.places));
    return number.negative ? -magnitude : magnitude;
}

static rdz_wsq_filter to_float_filter(const wsq_filter *stated)
{
    rdz_wsq_filter filter = {.length = (int)stated->length};
    for (unsigned i = 0; i < (stated->length + 1) / 2; i++)
        filter.half[i] = to_float(stated->half[i]);
    return filter;
}

/* A place in the file's tokens. */
typedef struct {
    const rdz_wsq_token *next;
    uint32_t position; /* of the first coefficient that the next token stands for */
} cursor;

/* Takes the tokens that begin in a subband, whose coefficients lie from `start` up to `end`. The
 * plane starts zeroed, so only the coefficients that are not zero need a value. */
static void dequantize_subband(const wsq_frame *frame, unsigned subband, const rdz_wsq_region *band,
                               uint32_t start, uint32_t end, cursor *tokens, rdz_plane *plane)
{
    const float bin_centre = to_float(frame->bin_centre); /* where in its bin a value is rebuilt */
    const float bin_width = to_float(frame->bin_widths[subband]);
    const float zero_width = to_float(frame->zero_widths[subband]);
    while (tokens->position < end) {
        const rdz_wsq_stretch coded = rdz_wsq_stretch_of(*tokens->next++);
        const int offset = (int)(tokens->position - start);
        tokens->position += coded.count;
        if (!coded.value)
            continue;
        float *row = rdz_plane_row(plane, band->y + offset / band->width);
        const float bins = (float)abs(coded.value) - bin_centre;
        const float magnitude = bin_width * bins + zero_width / 2;
        row[band->x + offset % band->width] = coded.value < 0 ? -magnitude : magnitude;
    }
}

static void dequantize(const rdz_wsq_file *file, rdz_plane *plane)
{
    rdz_wsq_region subbands[RDZ_WSQ_SUBBANDS];
    uint32_t starts[RDZ_WSQ_SUBBANDS + 1];
    rdz_wsq_subbands(plane->width, plane->height, subbands);
    rdz_wsq_subband_starts(&file->frame, starts);
    cursor tokens = {.next = file->tokens.items};
    for (unsigned i = 0; i < RDZ_WSQ_SUBBANDS; i++)
        dequantize_subband(&file->frame, i, &subbands[i], starts[i], starts[i + 1], &tokens, plane);
}

static ridgez_status put_page(const wsq_frame *frame, const rdz_plane *plane, rdz_sink *sink)
{
    const rdz_layout layout = {frame->width, frame->height, .depth = 8, .channels = 1,
                               .maxval = UINT8_MAX};
    const float mean = to_float(frame->mean);
    const float scale = to_float(frame->scale);
    uint8_t *row = malloc(layout.width);
    ridgez_status status = row ? rdz_sink_begin(sink, &layout) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < layout.height && !status; y++) {
        const float *values = rdz_plane_row(plane, (int)y);
        for (size_t x = 0; x < layout.width; x++) {
            float grey = values[x] * scale + mean + 0.5F;
            grey = grey > 0 ? grey : 0; /* wild filters can give a NaN, which this catches too */
            row[x] = (uint8_t)(int)(grey < UINT8_MAX ? grey : UINT8_MAX);
        }
        status = rdz_sink_row(sink, row, y);
    }
    free(row);
    return status ? status : rdz_sink_end(sink);
}

static ridgez_status reconstruct(const rdz_wsq_file *file, rdz_sink *sink)
{
    const wsq_frame *frame = &file->frame;
    rdz_plane plane;
    ridgez_status status = rdz_plane_create(&plane, (int)frame->width, (int)frame->height);
    if (status)
        return status;
    dequantize(file, &plane);
    const rdz_wsq_filter lowpass = to_float_filter(&frame->lowpass);
    const rdz_wsq_filter highpass = to_float_filter(&frame->highpass);
    status = rdz_wsq_synthesize(&plane, &lowpass, &highpass, sink->messages->monitor);
    if (!status)
        status = put_page(frame, &plane, sink);
    rdz_plane_free(&plane);
    return status;
}

static ridgez_status take_comments(const rdz_wsq_file *file, rdz_sink *sink)
{
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < file->segments.count && !status; i++) {
        const rdz_wsq_segment *segment = &file->segments.items[i];
        if (segment->marker == RDZ_WSQ_COMMENT)
            status = rdz_take_comment(sink, file->bytes + segment->start, segment->size);
    }
    return status;
}

/* A size that is refused comes before any damage after the frame header. */
static ridgez_status judge_parsed(const rdz_wsq_file *file, ridgez_status parsed, rdz_sink *sink)
{
    ridgez_status status = RIDGEZ_OK;
    if (file->has_frame)
        status = rdz_sink_check_size(sink, file->frame.width, file->frame.height);
    if (!status && parsed == RIDGEZ_ERROR_DAMAGED)
        return rdz_fail(sink->messages, parsed, "damaged WSQ: %s", file->fault);
    return status ? status : parsed;
}

ridgez_status rdz_wsq_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    sink->page.format = RIDGEZ_FORMAT_WSQ;
    sink->page.lossy = true;
    rdz_wsq_file file;
    ridgez_status status = rdz_wsq_parse(data, size, &file);
    status = judge_parsed(&file, status, sink);
    if (!status)
        status = take_comments(&file, sink);
    if (!status)
        status = reconstruct(&file, sink);
    sink->bytes_read = file.size;
    rdz_wsq_file_free(&file);
    return status;
}
