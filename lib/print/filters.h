/* The two filters that turn a picture of ridges into a wave. One smooths along the ridges, and the
 * other, a complex Gabor filter across them, gives the phase. Together they act as a Gabor filter
 * in two dimensions, for the cost of two filters in one dimension.
 *
 * The pixels of a flow cell share a filter. A picture must be whole cells wide and high, and its
 * edge pixels repeat outwards. Only the cells whose value in `wanted` is above 0 are filtered. */
#ifndef RDZ_FILTERS_H
#define RDZ_FILTERS_H

#include "lib/print/flow.h"

/* Smooths the picture in place, with a Gaussian of `sigma` pixels. */
ridgez_status rdz_filter_along(rdz_plane *picture, const rdz_flow *flow, const rdz_plane *wanted,
                               float sigma);

/* Writes each pixel's phase, RDZ_TURN to a ridge, and each cell's mean squared amplitude. A cell's
 * filter is tuned to its value in `periods`, within limits on either side of `mean_period`. */
ridgez_status rdz_filter_across(const rdz_plane *picture, const rdz_flow *flow,
                                const rdz_plane *wanted, const rdz_plane *periods,
                                float mean_period, uint8_t *phases, rdz_plane *power);

#endif
