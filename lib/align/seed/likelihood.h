/* The likeliest pose between two sets of minutiae, after He, Tian, Ren and Yang (2003).
 *
 * Under a pose, each minutia of Y has the likelihood exp(-d). Here d is its distance to the nearest
 * minutia of X with about its direction, in units of a length called the gate. A difference of type
 * adds a little to d. From d = 1 on, the minutia is unmatched, and d counts as 1. All likelihoods
 * here are logarithms, offset so that an unmatched minutia adds 0 and a perfect match adds 1.
 *
 * A distance transform of X's minutiae makes each d a look-up, and also bounds it over a whole box
 * of poses. The search is branch and bound: it halves boxes, and drops those whose bound is no
 * higher than the best pose so far. */
#ifndef RDZ_LIKELIHOOD_H
#define RDZ_LIKELIHOOD_H

#include "lib/align/pose.h"
#include "lib/print/minutiae.h"

enum {
    RDZ_MINUTIA_TYPES = 2, /* ending and bifurcation */
    RDZ_DIRECTION_BINS = 16
};

/* The distance transform of X's minutiae, on a grid of cells. Each cell has a distance for each
 * type and direction that a minutia of Y may have. */
typedef struct {
    float gate;       /* in pixels */
    rdz_point origin; /* the position of the first cell */
    int columns, rows;
    uint8_t (*cells)[RDZ_MINUTIA_TYPES * RDZ_DIRECTION_BINS];
} rdz_likelihood_table;

ridgez_status rdz_likelihood_table_create(rdz_likelihood_table *table, const rdz_minutiae *x,
                                          float gate);
void rdz_likelihood_table_free(rdz_likelihood_table *table);

/* The parameters of a pose. Y is scaled and turned about a point of its own, the pivot, which is
 * then moved to a position in X. */
enum {
    RDZ_POSE_X,
    RDZ_POSE_Y,
    RDZ_POSE_ANGLE,
    RDZ_POSE_LOG_SCALE_X,
    RDZ_POSE_LOG_SCALE_Y,
    RDZ_POSE_PARAMETERS
};

/* The poses whose every parameter is within `reach` of `centre`. */
typedef struct {
    rdz_point pivot;
    float centre[RDZ_POSE_PARAMETERS];
    float reach[RDZ_POSE_PARAMETERS];
} rdz_pose_box;

/* Returns a likelihood that no pose of the box exceeds. For a box with no reach, that is exactly
 * the likelihood of its centre. */
float rdz_likelihood_bound(const rdz_likelihood_table *table, const rdz_minutiae *y,
                           const rdz_pose_box *box);

/* The values  first + i * step  for i from 0 to count - 1. */
typedef struct {
    float first, step;
    int count;
} rdz_pose_range;

/* The poses that combine any values of the five ranges. */
typedef struct {
    rdz_point pivot;
    rdz_pose_range ranges[RDZ_POSE_PARAMETERS];
} rdz_pose_grid;

typedef struct {
    float likelihood; /* the caller sets this to the likelihood that a pose must beat */
    ridgez_pose pose;
    int budget; /* the number of bounds that the search may still compute */
} rdz_likeliest;

/* Returns whether the grid has a pose that beats `best`, and if so updates `best`. Unless the
 * budget runs out, the result is the same as that of trying every pose. */
bool rdz_search_poses(const rdz_likelihood_table *table, const rdz_minutiae *y,
                      const rdz_pose_grid *grid, rdz_likeliest *best);

#endif
