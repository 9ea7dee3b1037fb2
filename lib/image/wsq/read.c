/* Reads a WSQ file: its tables, its frame header and its blocks of coded coefficients, which run
 * through the subbands in order. Then it undoes the quantization and the transform.
 *
 * No decoder of ridgez's own streams repeats this work, so it may use floating point. */
#include "lib/image/page_text.h"
#include "lib/image/parsing.h"
#include "lib/image/wsq/wsq.h"

#include <math.h>
#include <stdlib.h>

enum {
    MARKER_SIZE = 2,
    LENGTH_SIZE = 2, /* of a segment */
    HUFFMAN_SLOTS = 8,
    USUAL_SUBBANDS = 60 /* encoders leave out the finest four, and not all say so */
};

typedef struct {
    rdz_reader file;
    rdz_sink *sink;
    int width, height;
    float mean, scale; /* undo the encoder's normalization */
    rdz_wsq_filter lowpass, highpass;
    bool has_quantizer;
    float bin_centre;                    /* where in its bin a value is rebuilt, from 0 to 1 */
    float bin_widths[RDZ_WSQ_SUBBANDS];  /* 0 for a subband that is not coded */
    float zero_widths[RDZ_WSQ_SUBBANDS]; /* of the wider bin around zero */
    rdz_wsq_huffman huffman[HUFFMAN_SLOTS];
    bool has_huffman[HUFFMAN_SLOTS]; /* a table may be empty, if its block has no coefficients */
    const rdz_wsq_huffman *block_table;
    rdz_wsq_coefficients coefficients;
} decoder;

static ridgez_status damaged(const decoder *in, const char *cause)
{
    /* Coded data that is cut short leaves one byte, which is too little for a marker. */
    bool cut = in->file.failed || in->file.position + 1 == in->file.size;
    return rdz_fail(in->sink->messages, RIDGEZ_ERROR_DAMAGED, "damaged WSQ: %s",
                    cut ? "the file is truncated" : cause);
}

/* A byte gives the number of decimal places, and a whole number of so many bytes follows. */
static float read_decimal(rdz_reader *segment, unsigned bytes)
{
    double divisor = pow(10, (double)rdz_get_uint(segment, 1));
    return (float)((double)rdz_get_uint(segment, bytes) / divisor);
}

static ridgez_status read_frame(decoder *in, rdz_reader *segment)
{
    if (in->width)
        return damaged(in, "it has two frames");
    rdz_get_uint(segment, 2); /* the scanner's black and white, for information only */
    in->height = (int)rdz_get_uint(segment, 2);
    in->width = (int)rdz_get_uint(segment, 2);
    in->mean = read_decimal(segment, 2);
    in->scale = read_decimal(segment, 2);
    in->coefficients.limit = (uint64_t)in->width * (uint64_t)in->height;
    return rdz_sink_check_size(in->sink, (uint64_t)in->width, (uint64_t)in->height);
}

static void read_taps(rdz_reader *segment, rdz_wsq_filter *filter)
{
    for (int i = 0; i < (filter->length + 1) / 2; i++) {
        float sign = rdz_get_uint(segment, 1) ? -1 : 1;
        filter->half[i] = sign * read_decimal(segment, 4);
    }
}

static ridgez_status read_filters(decoder *in, rdz_reader *segment)
{
    in->lowpass.length = (int)rdz_get_uint(segment, 1);
    in->highpass.length = (int)rdz_get_uint(segment, 1);
    read_taps(segment, &in->lowpass);
    read_taps(segment, &in->highpass);
    bool valid = in->lowpass.length && in->highpass.length &&
                 in->lowpass.length % 2 == in->highpass.length % 2;
    return valid ? RIDGEZ_OK : damaged(in, "its filters do not make a pair");
}

static void read_quantizer(decoder *in, rdz_reader *segment)
{
    in->has_quantizer = true;
    in->bin_centre = read_decimal(segment, 2);
    for (int i = 0; i < RDZ_WSQ_SUBBANDS; i++) {
        in->bin_widths[i] = read_decimal(segment, 2);
        in->zero_widths[i] = read_decimal(segment, 2);
    }
}

static ridgez_status read_huffman_tables(decoder *in, rdz_reader *segment)
{
    while (segment->position < segment->size) {
        uint64_t slot = rdz_get_uint(segment, 1);
        if (slot >= HUFFMAN_SLOTS || !rdz_wsq_read_huffman(segment, &in->huffman[slot]))
            return damaged(in, "a Huffman table is malformed");
        in->has_huffman[slot] = true;
    }
    return RIDGEZ_OK;
}

/* Reads the codes after a block's header, or after a restart marker. Such a marker only brings the
 * codes back to the start of a byte. */
static ridgez_status read_codes(decoder *in)
{
    if (!in->width || !in->block_table)
        return damaged(in, "coded data comes before its header");
    ridgez_status status = rdz_wsq_decode(&in->file, in->block_table, &in->coefficients);
    return status == RIDGEZ_ERROR_DAMAGED ? damaged(in, "its coded data is corrupt") : status;
}

static ridgez_status read_block(decoder *in, rdz_reader *segment)
{
    uint64_t slot = rdz_get_uint(segment, 1);
    if (slot >= HUFFMAN_SLOTS || !in->has_huffman[slot])
        return damaged(in, "a block has no Huffman table");
    in->block_table = &in->huffman[slot];
    return read_codes(in);
}

static ridgez_status parse_segment(decoder *in, unsigned marker, rdz_reader *segment)
{
    switch (marker) {
    case RDZ_WSQ_START_OF_FRAME:
        return read_frame(in, segment);
    case RDZ_WSQ_START_OF_BLOCK:
        return read_block(in, segment);
    case RDZ_WSQ_TRANSFORM_TABLE:
        return read_filters(in, segment);
    case RDZ_WSQ_QUANTIZATION_TABLE:
        read_quantizer(in, segment);
        return RIDGEZ_OK;
    case RDZ_WSQ_HUFFMAN_TABLES:
        return read_huffman_tables(in, segment);
    case RDZ_WSQ_COMMENT:
        return rdz_take_comment(in->sink, segment->data, segment->size);
    default: /* the restart interval is not needed, since the markers show it */
        return RIDGEZ_OK;
    }
}

/* Any number of 0xff may come before a marker. Gives 0 if there is none. */
static unsigned read_marker(decoder *in)
{
    if (in->file.position < in->file.size && in->file.data[in->file.position] != 0xff)
        return 0;
    unsigned marker = 0xff;
    while (marker == 0xff)
        marker = (unsigned)rdz_get_uint(&in->file, 1);
    return marker;
}

static ridgez_status read_segment(decoder *in, unsigned marker)
{
    if (marker >= RDZ_WSQ_FIRST_RESTART && marker <= RDZ_WSQ_LAST_RESTART)
        return read_codes(in);
    if (!rdz_wsq_starts_segment(marker))
        return damaged(in, "a marker is missing or unknown");
    rdz_reader segment = rdz_get_segment(&in->file, LENGTH_SIZE);
    ridgez_status status = RIDGEZ_OK;
    if (!segment.failed)
        status = parse_segment(in, marker, &segment);
    if (!status && segment.failed)
        return damaged(in, "a segment is too short");
    return status;
}

static ridgez_status read_segments(decoder *in)
{
    for (;;) {
        unsigned marker = read_marker(in);
        if (marker == RDZ_WSQ_END_OF_IMAGE)
            return RIDGEZ_OK;
        ridgez_status status = read_segment(in, marker);
        if (status)
            return status;
    }
}

/* How many coefficients the file has for a subband. */
static uint64_t coded_size(const decoder *in, const rdz_wsq_region *subbands, int index)
{
    if (in->bin_widths[index] == 0)
        return 0;
    return (uint64_t)subbands[index].width * (uint64_t)subbands[index].height;
}

static bool fills_the_subbands(const decoder *in, const rdz_wsq_region *subbands)
{
    uint64_t usual = 0;
    uint64_t all = 0;
    for (int i = 0; i < RDZ_WSQ_SUBBANDS; i++) {
        all += coded_size(in, subbands, i);
        if (i < USUAL_SUBBANDS)
            usual = all;
    }
    return in->coefficients.position == usual || in->coefficients.position == all;
}

/* The plane starts zeroed, so only the coefficients that are not zero need a value. */
static void dequantize(const decoder *in, const rdz_wsq_region *subbands, rdz_plane *plane)
{
    int index = 0;      /* of the current subband */
    uint64_t start = 0; /* the position of its first coefficient */
    for (size_t i = 0; i < in->coefficients.count; i++) {
        rdz_wsq_coefficient coded = in->coefficients.items[i];
        while (coded.position >= start + coded_size(in, subbands, index)) {
            start += coded_size(in, subbands, index);
            index++;
        }
        const rdz_wsq_region *band = &subbands[index];
        int offset = (int)(coded.position - start);
        float *row = rdz_plane_row(plane, band->y + offset / band->width);
        float bins = (float)abs(coded.value) - in->bin_centre;
        float magnitude = in->bin_widths[index] * bins + in->zero_widths[index] / 2;
        row[band->x + offset % band->width] = coded.value < 0 ? -magnitude : magnitude;
    }
}

static ridgez_status put_page(const decoder *in, const rdz_plane *plane)
{
    const rdz_layout layout = {(uint32_t)in->width, (uint32_t)in->height, .depth = 8, .channels = 1,
                               .maxval = UINT8_MAX};
    const float mean = in->mean;
    const float scale = in->scale;
    uint8_t *row = malloc(layout.width);
    ridgez_status status = row ? rdz_sink_begin(in->sink, &layout) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < layout.height && !status; y++) {
        const float *values = rdz_plane_row(plane, (int)y);
        for (size_t x = 0; x < layout.width; x++) {
            float grey = values[x] * scale + mean + 0.5F;
            grey = grey > 0 ? grey : 0; /* wild filters can give a NaN, which this catches too */
            row[x] = (uint8_t)(int)(grey < UINT8_MAX ? grey : UINT8_MAX);
        }
        status = rdz_sink_row(in->sink, row, y);
    }
    free(row);
    return status ? status : rdz_sink_end(in->sink);
}

static ridgez_status reconstruct(const decoder *in)
{
    if (!in->width || !in->lowpass.length || !in->has_quantizer)
        return damaged(in, "its frame header or a table is missing");
    rdz_wsq_region subbands[RDZ_WSQ_SUBBANDS];
    rdz_wsq_subbands(in->width, in->height, subbands);
    if (!fills_the_subbands(in, subbands))
        return damaged(in, "its coded data does not match its size");
    rdz_plane plane;
    ridgez_status status = rdz_plane_create(&plane, in->width, in->height);
    if (status)
        return status;
    dequantize(in, subbands, &plane);
    status = rdz_wsq_synthesize(&plane, &in->lowpass, &in->highpass, in->sink->messages->monitor);
    if (!status)
        status = put_page(in, &plane);
    rdz_plane_free(&plane);
    return status;
}

ridgez_status rdz_wsq_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    decoder in = {.file = {.data = data, .size = size, .position = MARKER_SIZE}, .sink = sink};
    sink->page.format = RIDGEZ_FORMAT_WSQ;
    sink->page.lossy = true;
    ridgez_status status = read_segments(&in);
    if (!status)
        status = reconstruct(&in);
    sink->bytes_read = in.file.position;
    free(in.coefficients.items);
    return status;
}
