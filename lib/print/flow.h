/* The ridge flow: the direction of the ridges over a picture, in floating point. The analysis of a
 * print uses it. The coder has a coarser map of its own, in integers (omap.h).
 *
 * The filters that follow the flow, and the period across it, are declared here too. */
#ifndef RDZ_FLOW_H
#define RDZ_FLOW_H

#include "lib/base/plane.h"

enum {
    RDZ_FLOW_CELL = 4 /* the side in pixels of the squares that share a direction */
};

/* Each plane has one value for each cell. */
typedef struct {
    rdz_plane normal;    /* the angle across the ridges, from +x towards +y, from 0 to pi */
    rdz_plane coherence; /* from 0 for no direction to 1 for parallel ridges */
} rdz_flow;

/* Averages over a Gaussian of `sigma` pixels, which should be about one ridge period. The caller
 * should first blur a bi-level picture by about a pixel. */
ridgez_status rdz_flow_estimate(rdz_flow *flow, const rdz_plane *picture, float sigma);
void rdz_flow_free(rdz_flow *flow);

/* filters.c: the two filters that turn a picture of ridges into a wave. One smooths along the
 * ridges, and the other, a complex Gabor filter across them, gives the phase. Together they act as
 * a Gabor filter in two dimensions, for the cost of two filters in one dimension.
 *
 * The pixels of a flow cell share a filter. A picture must be whole cells wide and high, and its
 * edge pixels repeat outwards. Only the cells whose value in `wanted` is above 0 are filtered. */

/* Smooths the picture in place, with a Gaussian of `sigma` pixels. */
ridgez_status rdz_filter_along(rdz_plane *picture, const rdz_flow *flow, const rdz_plane *wanted,
                               float sigma);

/* Writes each pixel's phase, RDZ_TURN to a ridge, and each cell's mean squared amplitude. A cell's
 * filter is tuned to its value in `periods`, within limits on either side of `mean_period`. */
ridgez_status rdz_filter_across(const rdz_plane *picture, const rdz_flow *flow,
                                const rdz_plane *wanted, const rdz_plane *periods,
                                float mean_period, uint8_t *phases, rdz_plane *power);

/* period.c: estimates the ridge period, the distance from one ridge to the next, in two ways.
 *
 * The first needs only a picture that is near a sine wave across the ridges, since the steeper a
 * wave is for its height, the shorter its period. That is good enough to tune the Gabor filters.
 * The second measures how fast the phase from those filters turns. It is the better one, since
 * blots make the first too long. */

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
