/* A warp, as a stream stores it. It maps the coordinates of a print X to those of its reference Y.
 * So it tells where in Y to look for each pixel of X, and applying it redraws Y's pixels over X.
 *
 * The decoder must redraw Y exactly as the encoder did, so a warp and all the arithmetic on it are
 * in integers, and are part of the format. "THE WARP" in ridgez(5) specifies them. */
#ifndef RDZ_WARP_H
#define RDZ_WARP_H

#include <ridgez_types.h>

#include <stdbool.h>

enum {
    RDZ_WARP_LINEAR_BITS = 10, /* fraction bits of `linear` */
    RDZ_WARP_SHIFT_BITS = 3,   /* fraction bits of `shift` */
    RDZ_WARP_STEP_BITS = 8,    /* fraction bits of `step` */
    RDZ_WARP_BOX_UNIT = 16,    /* the unit of `box_start` and `box_size`, in pixels */
    /* The greatest magnitudes of the members. */
    RDZ_WARP_MAX_LINEAR = 8 << RDZ_WARP_LINEAR_BITS,
    RDZ_WARP_MAX_SHIFT = 1 << 21,
    RDZ_WARP_MAX_ORDER = 12,
    RDZ_WARP_MAX_STEP = 255,
    RDZ_WARP_MAX_WEIGHT = 4095,
    RDZ_WARP_INK = 127 /* a warped bi-level pixel runs from 0 for paper to this for ink */
};

/* The rows of X that lie above and below a band of it. Both are 0 for all of X. */
typedef struct {
    uint32_t rows_above, rows_below;
} rdz_warp_band;

/* Pixel p of X lies in Y at  linear * (p - centre of X) + centre of Y + shift + field(p),  where a
 * centre is (width / 2, height / 2) in whole pixels. `linear` and `shift` are the warp's pose.
 *
 * The field is the skin's stretch. It is a weighted sum of products of half cosines (a DCT-II
 * basis) over a box of X, and keeps its edge values outside the box. Skin stretches smoothly, so
 * most weights are zero or small, and they take few bits. An array of two holds x and then y. */
typedef struct {
    int32_t linear[4]; /* a 2 by 2 matrix, by rows */
    int32_t shift[2];
    int32_t box_start[2], box_size[2];
    int32_t order[2]; /* the number of frequencies along each axis; 0 if there is no field */
    int32_t step;     /* the displacement that a weight of 1 stands for */
    /* By the axis of the displacement, the y frequency, and the x frequency. */
    int16_t weights[2][RDZ_WARP_MAX_ORDER][RDZ_WARP_MAX_ORDER];
    int32_t negated; /* 1 if ink and paper are swapped within Y; outside Y there is still paper */
    /* 1 if the encoder has fitted the warp to the pixels. No stream stores this. */
    int32_t fitted;
    /* The frame that the functions below are given is this band of X. No warp's code has it. */
    rdz_warp_band band;
} rdz_warp;

/* The steps that a stream names by a short index, and so the ones that the aligner tries. The
 * format fixes them. */
static const int32_t rdz_usual_steps[] = {32, 48, 64, 96, 128, 176, 255};

#define RDZ_IDENTITY_WARP                                                                          \
    ((rdz_warp){.linear = {1 << RDZ_WARP_LINEAR_BITS, 0, 0, 1 << RDZ_WARP_LINEAR_BITS}})

/* Whether every member is within its limits. The functions below take only valid warps. */
bool rdz_warp_valid(const rdz_warp *warp);

/* Redraws a bi-level Y in X's frame, which is `width` by `height`. Each pixel is interpolated from
 * the four nearest of Y, and runs up to RDZ_WARP_INK. */
ridgez_status rdz_warp_apply(const rdz_warp *warp, const ridgez_bitmap *y, uint32_t width,
                             uint32_t height, uint8_t *plane, size_t stride);

/* Does the same for a grey Y. The result has Y's range of samples, and is white outside Y. */
ridgez_status rdz_warp_apply_raster(const rdz_warp *warp, const ridgez_raster *y, uint32_t width,
                                    uint32_t height, uint16_t *plane, size_t stride);

/* Creates the part of X's finger area that the warp lays on Y's. It ignores `negated`. */
ridgez_status rdz_warp_overlap(const rdz_warp *warp, const ridgez_bitmap *x_area,
                               const ridgez_bitmap *y_area, ridgez_bitmap *overlap);

#endif
