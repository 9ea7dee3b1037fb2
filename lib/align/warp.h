/* The map from the pixels of a print X to places in a print Y: a pose and an elastic field.
 * It is all integers, since a decoder applies it. */
#ifndef RDZ_WARP_H
#define RDZ_WARP_H

#include <ridgez_types.h>

#include <stdbool.h>

enum {
    RDZ_WARP_LINEAR_BITS = 10, /* fraction bits of `linear` */
    RDZ_WARP_MAX_LINEAR = 8 << RDZ_WARP_LINEAR_BITS,
    RDZ_WARP_SHIFT_BITS = 3, /* fraction bits of `shift` */
    RDZ_WARP_MAX_SHIFT = 1 << 21,
    RDZ_WARP_BOX_UNIT = 16,
    RDZ_WARP_MAX_ORDER = 12,
    RDZ_WARP_MAX_STEP = 255,
    RDZ_WARP_MAX_WEIGHT = 4095,
    RDZ_WARP_INK = 127 /* a warped pixel runs from 0 for paper to this */
};

/* Pixel p of X lies in Y at  linear * (p - centre of X) + centre of Y + shift + field(p),
 * where a centre is (width / 2, height / 2) in whole pixels.
 *
 * The field is a sum of products of half cosines (a DCT-II basis) over a box of X, and keeps its
 * edge values outside. Skin stretches smoothly, so few weights are not zero and they code small. */
typedef struct {
    int32_t linear[4]; /* by rows */
    int32_t shift[2];
    int32_t box_start[2], box_size[2]; /* x and y, in RDZ_WARP_BOX_UNIT pixels */
    int32_t order[2];                  /* cosines along x and y; 0 for no field */
    int32_t step;                      /* of the weights, in 1/256 pixel */
    int16_t weights[2][RDZ_WARP_MAX_ORDER][RDZ_WARP_MAX_ORDER]; /* axis, y and x frequency */
    int32_t negated; /* 1 if ink and paper change places within Y; outside it is still paper */
} rdz_warp;

#define RDZ_IDENTITY_WARP                                                                          \
    ((rdz_warp){.linear = {1 << RDZ_WARP_LINEAR_BITS, 0, 0, 1 << RDZ_WARP_LINEAR_BITS}})

/* Whether every member is within its limits; the functions below take only such warps. */
bool rdz_warp_valid(const rdz_warp *warp);

/* Writes Y as X would see it: `width` by `height` bilinear greys, paper outside Y. */
ridgez_status rdz_warp_apply(const rdz_warp *warp, const ridgez_bitmap *y, uint32_t width,
                             uint32_t height, uint8_t *plane, size_t stride);

/* The same for a grey Y, in its own samples and white outside it. */
ridgez_status rdz_warp_apply_raster(const rdz_warp *warp, const ridgez_raster *y, uint32_t width,
                                    uint32_t height, uint16_t *plane, size_t stride);

/* Makes the part of X's finger area that lies within Y's. `negated` has no bearing on it. */
ridgez_status rdz_warp_overlap(const rdz_warp *warp, const ridgez_bitmap *x_area,
                               const ridgez_bitmap *y_area, ridgez_bitmap *overlap);

#endif
