/* The likeliest pose of a grid, by branch and bound. */
#ifndef RDZ_HIERARCHY_H
#define RDZ_HIERARCHY_H

#include "lib/align/likelihood.h"

/* The poses  first + i * step  for i from 0 to count - 1, on each axis. */
typedef struct {
    rdz_point pivot;
    float first[RDZ_AXES], step[RDZ_AXES];
    int count[RDZ_AXES];
} rdz_pose_grid;

typedef struct {
    float likelihood; /* the one to beat, at first */
    ridgez_pose pose;
    int budget; /* of bounds that may still be computed */
} rdz_likeliest;

/* Improves `best` if the grid has a likelier pose, and says so. While any budget is left, the
 * result is that of trying every pose. */
bool rdz_search_poses(const rdz_likelihood *field, const rdz_minutiae *y, const rdz_pose_grid *grid,
                      rdz_likeliest *best);

#endif
