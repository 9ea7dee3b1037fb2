/* The given print as the channel model sees it: warped onto the print being coded. */
#ifndef RDZ_REFERENCE_H
#define RDZ_REFERENCE_H

#include "codec/bilevel/context/shape.h"
#include "lib/align/warp.h"

enum {
    RDZ_REFERENCE_MARGIN = 32
};

/* Both planes have a margin of paper on all sides; the pointers are to pixel (0, 0). */
typedef struct {
    int32_t width, height;
    ptrdiff_t stride;
    uint8_t *grey;    /* 0 for paper to RDZ_MAX_INPUT */
    uint8_t *columns; /* the eight pixels that end at each one, thresholded, the lowest in bit 0 */
} rdz_reference;

RDZ_INLINE const uint8_t *rdz_reference_columns(const rdz_reference *reference, uint32_t x,
                                                uint32_t y)
{
    return reference->columns + (ptrdiff_t)y * reference->stride + (ptrdiff_t)x;
}

/* All paper. Fill `grey`, then index it. */
ridgez_status rdz_reference_create(rdz_reference *reference, uint32_t width, uint32_t height);
void rdz_reference_index(rdz_reference *reference);
/* Creates, fills and indexes it. */
ridgez_status rdz_reference_warp(rdz_reference *reference, uint32_t width, uint32_t height,
                                 const rdz_warp *warp, const ridgez_bitmap *given);
void rdz_reference_free(rdz_reference *reference);

#endif
