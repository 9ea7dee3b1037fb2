/* WSQ, the FBI's wavelet scalar quantization (IAFIS-IC-0110), which ridgez only reads.
 *
 * An encoder splits the image into 64 subbands by a wavelet transform, quantizes each, and codes
 * the result by Huffman codes. A file is a sequence of markers, as in JPEG: each is 0xff and a
 * code, and most begin a segment that states its length. */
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

/* Fixed by the format. */
enum {
    RDZ_WSQ_SUBBANDS = 64,
    RDZ_WSQ_MAX_TAPS = 255,
    RDZ_WSQ_CODE_BITS = 16 /* of the longest Huffman code */
};

/* entropy.c */

/* A canonical Huffman code, as in JPEG. The first two arrays go by the length of a code. Seen as
 * the high bits of a 16-bit number, a code lies below the limit of its length, and not below the
 * limit of any shorter length. */
typedef struct {
    uint32_t limits[RDZ_WSQ_CODE_BITS + 1];
    int32_t index_offsets[RDZ_WSQ_CODE_BITS + 1]; /* a code plus this is its symbol's index */
    uint8_t symbols[256];
} rdz_wsq_huffman;

typedef struct {
    uint32_t position; /* counted through the coded subbands, each in reading order */
    int32_t value;
} rdz_wsq_coefficient;

/* Only the coefficients that are not zero are kept, so that the memory follows the file's size and
 * not its header. */
typedef struct {
    rdz_wsq_coefficient *items;
    size_t count, capacity;
    uint64_t position; /* of the next one */
    uint64_t limit;    /* how many there may be, zeros included */
} rdz_wsq_coefficients;

/* Reads the counts of the codes by length, and their symbols. False if they make no code. */
bool rdz_wsq_read_huffman(rdz_reader *segment, rdz_wsq_huffman *table);

/* Decodes up to the next marker, and leaves the reader there. */
ridgez_status rdz_wsq_decode(rdz_reader *file, const rdz_wsq_huffman *table,
                             rdz_wsq_coefficients *coefficients);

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
