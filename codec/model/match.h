/* Compares the pixels already coded with the given print, to find the local deformation that the
 * warp missed and to tell the network how far to trust it. A decoder repeats this, so it is free.
 */
#ifndef RDZ_MATCH_H
#define RDZ_MATCH_H

#include "codec/model/reference.h"

/* The last 16 coded pixels of each column, the latest in bit 0 of `lower`. Both have margins. */
typedef struct {
    uint8_t *lower, *upper;
} rdz_coded_columns;

RDZ_INLINE void rdz_columns_add(const rdz_coded_columns *coded, uint32_t x, uint32_t pixels,
                                unsigned count)
{
    uint8_t *lower = coded->lower + x, *upper = coded->upper + x;
    for (unsigned i = 0; i < count; i++) {
        upper[i] = (uint8_t)(upper[i] << 1 | lower[i] >> 7);
        lower[i] = (uint8_t)((unsigned)lower[i] << 1 | (pixels >> (count - 1 - i) & 1));
    }
}

/* Shifts the reference by up to `deform` pixels to fit at (x, y), and writes RDZ_MATCH_FEATURES
 * measures of the fit and then the window there. */
void rdz_match_features(const rdz_reference *reference, const rdz_shape *shape, int32_t deform,
                        const rdz_coded_columns *coded, int32_t x, int32_t y, uint8_t *features);

#endif
