/* Estimates the ridge period, the distance from one ridge to the next, in two ways.
 *
 * The first needs only a picture that is near a sine wave across the ridges, since the steeper a
 * wave is for its height, the shorter its period. That is good enough to tune the Gabor filters.
 * The second measures how fast the phase from those filters turns. It is the better one, since
 * blots make the first too long. */
#ifndef RDZ_PERIOD_H
#define RDZ_PERIOD_H

#include "lib/base/plane.h"

/* What is known of each flow cell. A cell counts more towards a mean period the more finger there
 * is around it, and the more coherent its flow is. */
typedef struct {
    const rdz_plane *finger; /* 1 on the finger, else 0 */
    const rdz_plane *nearby; /* `finger` after a blur */
    const rdz_plane *coherence;
} rdz_period_cells;

/* Both functions leave `mean_period` as it is if no cell counts. */

/* Also writes each cell's own period to `periods`, from the picture within `sigma` cells of it.
 * `nearby` must have been blurred by the same sigma. */
ridgez_status rdz_period_from_slopes(const rdz_plane *picture, const rdz_period_cells *cells,
                                     float sigma, rdz_plane *periods, float *mean_period);

/* `phases` has a byte for each pixel. */
void rdz_period_from_phases(const uint8_t *phases, const rdz_period_cells *cells,
                            float *mean_period);

#endif
