/* WSQ, the FBI's wavelet scalar quantization (IAFIS-IC-0110).
 *
 * An encoder splits the image into 64 subbands by a wavelet transform, quantizes each, and codes
 * the result by Huffman codes. A file is a sequence of markers, as in JPEG: each is 0xff and a
 * code, and most begin a segment that states its length.
 *
 * syntax.h takes a file apart, in integers. read.c turns those parts into pixels, and codec/wsq
 * recompresses them. */
#ifndef RDZ_WSQ_H
#define RDZ_WSQ_H

#include "lib/base/plane.h"
#include "lib/image/page_sink.h"

rdz_format_reader rdz_wsq_read;

/* The codes of the markers. */
enum {
    RDZ_WSQ_START_OF_IMAGE = 0xa0,
    RDZ_WSQ_END_OF_IMAGE,
    RDZ_WSQ_START_OF_FRAME,
    RDZ_WSQ_START_OF_BLOCK,
    RDZ_WSQ_TRANSFORM_TABLE,
    RDZ_WSQ_QUANTIZATION_TABLE,
    RDZ_WSQ_HUFFMAN_TABLES,
    RDZ_WSQ_RESTART_INTERVAL,
    RDZ_WSQ_COMMENT,
    RDZ_WSQ_FIRST_RESTART = 0xb0,
    RDZ_WSQ_LAST_RESTART = 0xb7
};

static inline bool rdz_wsq_starts_segment(unsigned code)
{
    return code >= RDZ_WSQ_START_OF_FRAME && code <= RDZ_WSQ_COMMENT;
}

static inline bool rdz_wsq_is_restart(unsigned code)
{
    return code >= RDZ_WSQ_FIRST_RESTART && code <= RDZ_WSQ_LAST_RESTART;
}

/* Fixed by the format. */
enum {
    RDZ_WSQ_MARKER_SIZE = 2,
    RDZ_WSQ_LENGTH_SIZE = 2, /* of a segment */
    RDZ_WSQ_SUBBANDS = 64,
    RDZ_WSQ_MAX_TAPS = 255,
    RDZ_WSQ_CODE_BITS = 16 /* of the longest Huffman code */
};

/* wavelet.c */

/* A symmetric or antisymmetric analysis filter, given from its centre to the right. */
typedef struct {
    int length;
    float half[(RDZ_WSQ_MAX_TAPS + 1) / 2];
} rdz_wsq_filter;

typedef struct {
    int x, y, width, height;
} rdz_wsq_region;

/* The subbands tile a plane of the image's size. In a small image some are empty. */
void rdz_wsq_subbands(int width, int height, rdz_wsq_region subbands[RDZ_WSQ_SUBBANDS]);

/* Turns the subbands into the image, in place. The filters' lengths are both odd or both even. */
ridgez_status rdz_wsq_synthesize(rdz_plane *plane, const rdz_wsq_filter *lowpass,
                                 const rdz_wsq_filter *highpass, const ridgez_monitor *monitor);

#endif
