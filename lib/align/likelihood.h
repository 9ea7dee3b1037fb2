/* The likeliest pose of two sets of minutiae, after He, Tian, Ren and Yang (2003).
 *
 * A minutia of Y, once mapped, is as likely as exp(-d), where d is its distance to the nearest of X
 * within the angle gate, in position gates; a difference of type adds to d. From d = 1 on it counts
 * as unmatched, and all such are equally likely. Logarithms are kept, and unmatched is 0. */
#ifndef RDZ_LIKELIHOOD_H
#define RDZ_LIKELIHOOD_H

#include "lib/align/pose.h"
#include "lib/print/minutiae.h"

enum {
    RDZ_DIRECTION_BINS = 16
};

/* The distance transform of X's minutiae, for each type and direction that one of Y may have. */
typedef struct {
    float gate; /* in pixels */
    rdz_point origin;
    int columns, rows;
    uint8_t (*cells)[2][RDZ_DIRECTION_BINS];
} rdz_likelihood;

ridgez_status rdz_likelihood_init(rdz_likelihood *field, const rdz_minutiae *x, float gate);
void rdz_likelihood_free(rdz_likelihood *field);

enum {
    RDZ_AXIS_X, /* where the pivot lands */
    RDZ_AXIS_Y,
    RDZ_AXIS_ANGLE,
    RDZ_AXIS_LOG_SCALE_X,
    RDZ_AXIS_LOG_SCALE_Y,
    RDZ_AXES
};

/* The poses within `reach` of `centre` on every axis. Y is scaled and turned about the pivot. */
typedef struct {
    rdz_point pivot;
    float centre[RDZ_AXES], reach[RDZ_AXES];
} rdz_pose_cell;

/* No pose of the cell has a higher log-likelihood. With no reach, it is that of the centre. */
float rdz_likelihood_bound(const rdz_likelihood *field, const rdz_minutiae *y,
                           const rdz_pose_cell *cell);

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

/* By branch and bound. Improves `best` if the grid has a likelier pose, and says so. While any
 * budget is left, the result is that of trying every pose. */
bool rdz_search_poses(const rdz_likelihood *field, const rdz_minutiae *y, const rdz_pose_grid *grid,
                      rdz_likeliest *best);

#endif
