/* What a stream's header and the coder of a kind of pixels tell each other about a page. */
#ifndef RDZ_PAGE_H
#define RDZ_PAGE_H

#include <ridgez.h>

/* How a page's pixels are coded. */
typedef struct {
    unsigned version; /* of the stream; set on reading */
    unsigned model;
    uint32_t model_checksum; /* of a model file */
    bool conditional;
    uint32_t reference_checksum;
    const uint8_t *payload;
    size_t payload_size;
} rdz_coding;

/* Where a decoder found the bits to go. */
typedef struct {
    double warp_bits, map_bits, pixel_bits;
    unsigned cell_bits;
    float *costs; /* set by the caller: NULL, or room for the bits of each pixel */
} rdz_account;

#endif
