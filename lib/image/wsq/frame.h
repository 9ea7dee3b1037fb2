/* What a WSQ file's frame header and tables say about its coefficients, in the file's own numbers.
 */
#ifndef RDZ_IMAGE_WSQ_FRAME_H
#define RDZ_IMAGE_WSQ_FRAME_H

#include "lib/base/bytes.h"
#include "lib/image/wsq/wsq.h"

enum {
    RDZ_WSQ_USUAL_SUBBANDS = 60 /* encoders leave out the finest four, and not all say so */
};

/* A number as the file states it: digits / 10^places. */
typedef struct {
    uint32_t digits;
    uint8_t places;
    bool negative; /* only a filter's taps have a sign */
} wsq_decimal;

/* An analysis filter, from its centre to the right. */
typedef struct {
    unsigned length;
    wsq_decimal half[(RDZ_WSQ_MAX_TAPS + 1) / 2];
} wsq_filter;

/* The width, the height and the filters' lengths are at least 1, and those lengths are both odd or
 * both even. Every decimal may have any value. */
typedef struct {
    uint32_t width, height;
    wsq_decimal mean, scale;
    wsq_filter lowpass, highpass;
    wsq_decimal bin_centre;
    wsq_decimal bin_widths[RDZ_WSQ_SUBBANDS], zero_widths[RDZ_WSQ_SUBBANDS];
    unsigned subbands; /* the file has no coefficients for any later ones; 60 or 64 */
} wsq_frame;

/* Whether the file has coefficients for a subband. */
static inline bool wsq_is_coded(const wsq_frame *frame, unsigned subband)
{
    return subband < frame->subbands && frame->bin_widths[subband].digits != 0;
}

static inline uint64_t wsq_pixels(const wsq_frame *frame)
{
    return (uint64_t)frame->width * frame->height;
}

/* How many coefficients the file has before each subband. The last of these numbers is of all. */
void rdz_wsq_subband_starts(const wsq_frame *frame, uint32_t starts[RDZ_WSQ_SUBBANDS + 1]);

/* Each reads the content of one segment into the frame, and checks nothing. */
void rdz_wsq_read_frame_header(rdz_reader *content, wsq_frame *frame);
void rdz_wsq_read_filters(rdz_reader *content, wsq_frame *frame);
void rdz_wsq_read_quantizer(rdz_reader *content, wsq_frame *frame);

#endif
