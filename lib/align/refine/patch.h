/* A patch: a small square of X's pixels, compared with the pixels of Y that a map lays under it.
 *
 * The comparison tells about how many bits Y would save in coding the patch, and how that would
 * change if the patch were shifted in Y. It works on the greys of the ridge maps, in which 0 means
 * that a pixel is off the finger. */
#ifndef RDZ_ALIGN_PATCH_H
#define RDZ_ALIGN_PATCH_H

#include "lib/print/ridges.h"

enum {
    RDZ_PATCH_SIDE = 16 /* in pixels; a row of them is one vector */
};

typedef struct {
    /* Where the corners lie in Y. The top left is the patch's first pixel, and the other three are
     * the first pixels of the neighbouring patches. */
    rdz_point top_left, top_right, bottom_left, bottom_right;
    const uint8_t *x; /* X's greys, from the patch's first pixel */
    uint8_t *drawn;   /* room for Y's greys, laid out in the same way */
    ptrdiff_t stride; /* of both */
} rdz_pixel_patch;

/* A symmetric matrix of second derivatives. */
typedef struct {
    float xx, xy, yy;
} rdz_curvature;

/* Shifting the patch by d in Y would save about  slope . d - d . curvature d / 2  more bits. */
typedef struct {
    float bits; /* a rough estimate of what Y saves as it lies now */
    rdz_point slope;
    rdz_curvature curvature; /* never negative in any direction */
} rdz_patch_gain;

/* Draws Y's greys into `drawn`, by bilinear interpolation. If the patch's corners are all off X's
 * finger, or all off Y's, it draws nothing and returns false. */
bool rdz_patch_draw(const rdz_pixel_patch *patch, const rdz_ridge_map *y, bool negated);

/* Compares X's greys with the drawn ones. It also reads a border of one pixel around both. The
 * result is all zero if the two overlap too little or do not correlate. */
rdz_patch_gain rdz_patch_compare(const rdz_pixel_patch *patch);

#endif
