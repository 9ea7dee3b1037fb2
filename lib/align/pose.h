/* Points, affine maps and poses of the plane, and fitting a pose to pairs of points. */
#ifndef RDZ_POSE_H
#define RDZ_POSE_H

#include "lib/align/align.h"

typedef struct {
    float x, y;
} rdz_point;

/* (u, v) goes to (m[0] u + m[1] v + m[2], m[3] u + m[4] v + m[5]). */
typedef struct {
    double m[6];
} rdz_affine;

static inline rdz_point rdz_affine_apply(const rdz_affine *map, rdz_point from)
{
    const double *m = map->m;
    return (rdz_point){(float)(m[0] * from.x + m[1] * from.y + m[2]),
                       (float)(m[3] * from.x + m[4] * from.y + m[5])};
}

static inline rdz_affine rdz_affine_of(const double m[6])
{
    return (rdz_affine){{m[0], m[1], m[2], m[3], m[4], m[5]}};
}

rdz_affine rdz_affine_invert(rdz_affine map);
/* Applies `first`, then `second`. */
rdz_affine rdz_affine_chain(rdz_affine first, rdz_affine second);

rdz_affine rdz_pose_affine(const ridgez_pose *pose);
/* The pose nearest to a map, which may shear as no pose does. The two agree at the origin. */
ridgez_pose rdz_affine_pose(const rdz_affine *map);
/* Sets the shift so that the pose takes `from` to `to`. */
void rdz_pose_pin(ridgez_pose *pose, rdz_point from, rdz_point to);

/* Weighted sums over pairs of points, each of a side 0 and a side 1. Starts zeroed. */
typedef struct {
    double weight, sum[2][2], square[2][2]; /* by side and axis */
    double product[2][2];                   /* by the axis of side 0 and that of side 1 */
} rdz_pose_sums;

static inline void rdz_pose_add(rdz_pose_sums *sums, rdz_point side_0, rdz_point side_1,
                                double weight)
{
    const double at[2][2] = {{side_0.x, side_0.y}, {side_1.x, side_1.y}};
    sums->weight += weight;
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            sums->sum[i][j] += weight * at[i][j];
            sums->square[i][j] += weight * at[i][j] * at[i][j];
            sums->product[i][j] += weight * at[0][i] * at[1][j];
        }
    }
}

/* The pose that takes the points of one side to those of the other, by least squares. They must
 * spread in both axes. */
ridgez_pose rdz_pose_fit(const rdz_pose_sums *sums, int from_side);

#endif
