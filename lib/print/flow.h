/* The direction of the ridges over a picture. */
#ifndef RDZ_FLOW_H
#define RDZ_FLOW_H

#include "lib/base/plane.h"

enum {
    RDZ_FLOW_CELL = 4 /* the side in pixels of the squares that share a direction */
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

#endif
