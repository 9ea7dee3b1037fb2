/* The direction of the ridges over a picture, and filters that follow it. */
#ifndef RDZ_FLOW_H
#define RDZ_FLOW_H

#include "lib/base/plane.h"

enum {
    RDZ_FLOW_CELL = 4,      /* the side in pixels of the squares that share a direction */
    RDZ_FLOW_MAX_REACH = 24 /* of a filter, in pixels each way */
};

/* One value for each cell. */
typedef struct {
    rdz_plane normal;    /* the angle across the ridges from +x towards +y, 0 to pi */
    rdz_plane coherence; /* from 0 for no direction to 1 for parallel ridges */
} rdz_flow;

/* Averages squared gradients over a Gaussian of `sigma` pixels; about a ridge period suits.
 * Blur a bi-level picture by a pixel first. */
ridgez_status rdz_flow_estimate(rdz_flow *flow, const rdz_plane *picture, float sigma);
void rdz_flow_free(rdz_flow *flow);

/* Smooths in place along the ridges, with a Gaussian of `sigma` pixels. */
ridgez_status rdz_smooth_along_ridges(rdz_plane *picture, const rdz_flow *flow, float sigma);

/* Filters the cell at (column, row) along a line. taps[i] weighs the point i - reach steps away,
 * where a step is (step_x, step_y) and one of those is 1 or -1. Edge pixels repeat outwards. */
typedef struct {
    float step_x, step_y, step_length;
    int reach;
    float taps[2 * RDZ_FLOW_MAX_REACH + 1];
} rdz_line_filter;

/* Sets all but the taps, for a line at `angle` that reaches `radius` pixels each way. */
void rdz_line_filter_aim(rdz_line_filter *filter, float angle, float radius);
void rdz_line_filter_apply(const rdz_line_filter *filter, const rdz_plane *picture, int column,
                           int row, float cell[RDZ_FLOW_CELL][RDZ_FLOW_CELL]);

#endif
