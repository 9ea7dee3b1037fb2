/* WSQ's entropy coding: Huffman codes for the quantized coefficients and for runs of zeros. */
#ifndef RDZ_WSQ_ENTROPY_H
#define RDZ_WSQ_ENTROPY_H

#include "lib/base/bytes.h"

enum {
    RDZ_WSQ_CODE_BITS = 16 /* of the longest code; fixed by the format */
};

/* Canonical, as in JPEG. With a code in the high bits of 16, those of each length lie below that
 * length's limit and not below the limit before it. */
typedef struct {
    uint32_t limits[RDZ_WSQ_CODE_BITS + 1];
    int32_t first[RDZ_WSQ_CODE_BITS + 1]; /* added to a code, it gives its symbol's index */
    uint8_t symbols[256];
} rdz_wsq_huffman;

/* Only those that are not zero, so that memory follows the file's size and not its header. */
typedef struct {
    struct rdz_wsq_coefficient {
        uint32_t position;
        int32_t value;
    } * items;
    size_t count, capacity;
    uint64_t position, limit; /* of the next one, and how many there may be, zeros included */
} rdz_wsq_coefficients;

/* Reads the counts of the codes by length, and their symbols. False if they make no code. */
bool rdz_wsq_read_huffman(rdz_reader *segment, rdz_wsq_huffman *table);

/* Decodes up to the next marker, and leaves the reader there. */
ridgez_status rdz_wsq_decode(rdz_reader *file, const rdz_wsq_huffman *table,
                             rdz_wsq_coefficients *coefficients);

#endif
