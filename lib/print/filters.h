/* The two filters that turn a picture of ridges into a wave: one smooths along the ridges, and a
 * complex Gabor filter across them gives the phase. Together they act as a Gabor filter in two
 * dimensions, for the cost of two in one.
 *
 * The pixels of a flow cell share a filter. Pictures are whole cells wide and high, and their edge
 * pixels repeat outwards. Only cells whose `wanted` value is above 0 are filtered. */
#ifndef RDZ_FILTERS_H
#define RDZ_FILTERS_H

#include "lib/print/flow.h"

/* In place, with a Gaussian of `sigma` pixels. */
ridgez_status rdz_filter_along(rdz_plane *picture, const rdz_flow *flow, const rdz_plane *wanted,
                               float sigma);

/* Writes each pixel's phase, 256 to the turn, and each cell's mean squared amplitude. A cell's
 * filter is tuned to its value in `periods`, as far as that is near the mean. */
ridgez_status rdz_filter_across(const rdz_plane *picture, const rdz_flow *flow,
                                const rdz_plane *wanted, const rdz_plane *periods,
                                float mean_period, uint8_t *phases, rdz_plane *power);

#endif
