/* The ridge flow: the direction of the ridges over a picture, in floating point. The analysis of a
 * print uses it. The coder has a coarser map of its own, in integers (omap.h). */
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

#endif
