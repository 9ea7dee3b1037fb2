/* What a WSQ file's frame header and tables say about its coefficients. The syntax of the file
 * fills it in, and the model of the coefficients reads it. */
#ifndef RDZ_WSQ_FRAME_H
#define RDZ_WSQ_FRAME_H

#include "lib/image/wsq/wsq.h"

enum {
    WSQ_MAX_COEFFICIENT = UINT16_MAX /* in magnitude: the most that an escape holds */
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

#endif
