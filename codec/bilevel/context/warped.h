/* The warped reference: the reference resampled to lie over the page, so that a channel model finds
 * the same spot of the finger at the same coordinates in both. */
#ifndef RDZ_WARPED_H
#define RDZ_WARPED_H

#include "codec/bilevel/context/shape.h"
#include "lib/align/warp.h"

enum {
    RDZ_WARPED_MARGIN = 32 /* pixels of paper on every side, so that no read needs a bounds test */
};

/* Two planes with a byte for each pixel of the page. The pointers are to pixel (0, 0). */
typedef struct {
    int32_t width, height;
    ptrdiff_t stride;
    uint8_t *grey; /* from 0 for paper to RDZ_MAX_INPUT for ink */
    /* `grey` thresholded to bits. Each byte has its own pixel in bit 0, and the seven pixels above
     * that in the higher bits. */
    uint8_t *columns;
} rdz_warped;

RDZ_INLINE const uint8_t *rdz_warped_columns(const rdz_warped *warped, uint32_t x, uint32_t y)
{
    return warped->columns + (ptrdiff_t)y * warped->stride + (ptrdiff_t)x;
}

/* Warps the reference over a page of that size. Free the result even after a failure. */
ridgez_status rdz_warped_from_reference(rdz_warped *warped, uint32_t width, uint32_t height,
                                        const rdz_warp *warp, const ridgez_bitmap *reference);

/* Makes one that is all paper. A caller that then changes `grey` must call the next function. */
ridgez_status rdz_warped_create(rdz_warped *warped, uint32_t width, uint32_t height);
void rdz_warped_fill_columns(rdz_warped *warped);

void rdz_warped_free(rdz_warped *warped);

#endif
