/* The correlation of a square of X's pixels with Y, and how it changes as Y shifts. */
#ifndef RDZ_PATCH_H
#define RDZ_PATCH_H

#include "lib/align/pose.h"
#include "lib/print/ridges.h"

enum {
    RDZ_PATCH = 12 /* pixels a side */
};

/* Moving the square by d in Y gains about  slope . d - d . curvature d / 2  bits. */
typedef struct {
    float bits; /* a rough guess at what Y saves on the square now */
    float slope[2];
    float curvature[3]; /* xx, xy and yy; never negative in any direction */
} rdz_patch;

/* The corners are where the square's first pixel, and those of the squares to the right, below,
 * and both, lie in Y. */
rdz_patch rdz_patch_compare(const rdz_ridge_map *x, const rdz_ridge_map *y, int left, int top,
                            const rdz_point corners[4]);

#endif
