/* Affine maps and poses of the plane, and fitting a pose to pairs of points.
 *
 * A pose (ridgez_pose) is an affine map without shear: it scales each axis, turns, and shifts. */
#ifndef RDZ_POSE_H
#define RDZ_POSE_H

#include "lib/print/geometry.h"

#include <ridgez_print.h>

/* Takes (u, v) to (m[0] u + m[1] v + m[2], m[3] u + m[4] v + m[5]), like an alignment's matrix. */
typedef struct {
    double m[6];
} rdz_affine;

static inline rdz_affine rdz_affine_of(const double m[6])
{
    return (rdz_affine){{m[0], m[1], m[2], m[3], m[4], m[5]}};
}

static inline rdz_point rdz_affine_apply(const rdz_affine *map, rdz_point from)
{
    const double *m = map->m;
    return (rdz_point){(float)(m[0] * from.x + m[1] * from.y + m[2]),
                       (float)(m[3] * from.x + m[4] * from.y + m[5])};
}

rdz_affine rdz_affine_invert(rdz_affine map);
/* Returns the map that applies `first`, and then `second`. */
rdz_affine rdz_affine_chain(rdz_affine first, rdz_affine second);

rdz_affine rdz_pose_affine(const ridgez_pose *pose);
/* Returns the pose that is nearest to a map, which may have shear. The two agree at the origin. */
ridgez_pose rdz_affine_pose(const rdz_affine *map);
/* Changes the pose's shift so that the pose takes `from` to `to`. */
void rdz_pose_pin(ridgez_pose *pose, rdz_point from, rdz_point to);

/* Each pair has a point in each of two prints. */
typedef enum {
    RDZ_POINTS_OF_X,
    RDZ_POINTS_OF_Y
} rdz_pair_side;

/* The weighted sums over pairs of points that a fit needs. They start at zero. */
typedef struct {
    double weight;
    double sum[2][2], square[2][2]; /* by side and axis */
    double product[2][2];           /* by the axis in X and the axis in Y */
} rdz_pose_sums;

static inline void rdz_pose_add(rdz_pose_sums *sums, rdz_point in_x, rdz_point in_y, double weight)
{
    const double at[2][2] = {
        [RDZ_POINTS_OF_X] = {in_x.x, in_x.y}, [RDZ_POINTS_OF_Y] = {in_y.x, in_y.y}};
    sums->weight += weight;
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            sums->sum[i][j] += weight * at[i][j];
            sums->square[i][j] += weight * at[i][j] * at[i][j];
            sums->product[i][j] += weight * at[RDZ_POINTS_OF_X][i] * at[RDZ_POINTS_OF_Y][j];
        }
    }
}

/* Returns the pose that takes the points of one side to those of the other, by least squares. The
 * points must spread along both axes. */
ridgez_pose rdz_pose_fit(const rdz_pose_sums *sums, rdz_pair_side from_side);

#endif
