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

/* Shifts the reference by up to `deform` pixels to fit at (x, y), and writes RDZ_MATCH_LEVELS
 * measures of the fit and then the window there. */
void rdz_match_levels(const rdz_reference *reference, const rdz_shape *shape, int32_t deform,
                      const rdz_coded_columns *coded, int32_t x, int32_t y, uint8_t *levels);

#endif
