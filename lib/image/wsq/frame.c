/* Reads the three segments that describe a WSQ file's coefficients, and counts those. */
#include "lib/image/wsq/frame.h"

/* A byte gives the number of decimal places, and a whole number of so many bytes follows. */
static wsq_decimal read_decimal(rdz_reader *content, unsigned bytes)
{
    wsq_decimal number = {0};
    number.places = (uint8_t)rdz_get_uint(content, 1);
    number.digits = (uint32_t)rdz_get_uint(content, bytes);
    return number;
}

void rdz_wsq_read_frame_header(rdz_reader *content, wsq_frame *frame)
{
    rdz_get_uint(content, 2); /* the scanner's black and white, for information only */
    frame->height = (uint32_t)rdz_get_uint(content, 2);
    frame->width = (uint32_t)rdz_get_uint(content, 2);
    frame->mean = read_decimal(content, 2);
    frame->scale = read_decimal(content, 2);
}

static void read_taps(rdz_reader *content, wsq_filter *filter)
{
    for (unsigned i = 0; i < (filter->length + 1) / 2; i++) {
        const bool negative = rdz_get_uint(content, 1) != 0;
        filter->half[i] = read_decimal(content, 4);
        filter->half[i].negative = negative;
    }
}

void rdz_wsq_read_filters(rdz_reader *content, wsq_frame *frame)
{
    frame->lowpass = (wsq_filter){.length = (unsigned)rdz_get_uint(content, 1)};
    frame->highpass = (wsq_filter){.length = (unsigned)rdz_get_uint(content, 1)};
    read_taps(content, &frame->lowpass);
    read_taps(content, &frame->highpass);
}

void rdz_wsq_read_quantizer(rdz_reader *content, wsq_frame *frame)
{
    frame->bin_centre = read_decimal(content, 2);
    for (int i = 0; i < RDZ_WSQ_SUBBANDS; i++) {
        frame->bin_widths[i] = read_decimal(content, 2);
        frame->zero_widths[i] = read_decimal(content, 2);
    }
}

void rdz_wsq_subband_starts(const wsq_frame *frame, uint32_t starts[RDZ_WSQ_SUBBANDS + 1])
{
    rdz_wsq_region regions[RDZ_WSQ_SUBBANDS];
    rdz_wsq_subbands((int)frame->width, (int)frame->height, regions);
    starts[0] = 0;
    for (unsigned i = 0; i < RDZ_WSQ_SUBBANDS; i++) {
        starts[i + 1] = starts[i];
        if (wsq_is_coded(frame, i))
            starts[i + 1] += (uint32_t)regions[i].width * (uint32_t)regions[i].height;
    }
}
