/* The correlation of a square of X's pixels with Y, and how it changes as Y shifts. */
#ifndef RDZ_PATCH_H
#define RDZ_PATCH_H

#include "lib/align/pose.h"
#include "lib/print/ridges.h"

enum {
    RDZ_PATCH = 16 /* pixels a side; a row of them is one vector */
};

/* Moving the square by d in Y gains about  slope . d - d . curvature d / 2  bits. */
typedef struct {
    float bits; /* a rough guess at what Y saves on the square now */
    float slope[2];
    float curvature[3]; /* xx, xy and yy; never negative in any direction */
} rdz_patch;

/* In both functions, the corners are where the square's first pixel, and those of the squares to
 * the right, below, and both, lie in Y. Greys are as in a ridge map, in rows `stride` apart. */

/* Draws Y's greys on a square of X. False if they would all be 0. */
bool rdz_patch_draw(const rdz_ridge_map *y, bool negated, const rdz_point corners[4],
                    uint8_t *drawn, ptrdiff_t stride);

/* Compares X's greys with those drawn. It also reads the pixels that border on both squares. */
rdz_patch rdz_patch_compare(const uint8_t *x, const uint8_t *drawn, ptrdiff_t stride,
                            const rdz_point corners[4]);

#endif
