/* Poses and affine maps of the plane. */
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

rdz_affine rdz_affine_invert(rdz_affine map);
/* Applies `first`, then `second`. */
rdz_affine rdz_affine_chain(rdz_affine first, rdz_affine second);

rdz_affine rdz_pose_affine(const ridgez_pose *pose);
/* Sets the shift so that the pose takes `from` to `to`. */
void rdz_pose_pin(ridgez_pose *pose, rdz_point from, rdz_point to);

/* Weighted sums over pairs of points, from which a pose is fitted. Starts zeroed. */
typedef struct {
    double weight, from[2], to[2], from_square[2], cross[2][2];
} rdz_pose_sums;

void rdz_pose_add(rdz_pose_sums *sums, rdz_point from, rdz_point to, double weight);
/* By least squares. The points must spread in both axes. */
ridgez_pose rdz_pose_fit(const rdz_pose_sums *sums);

#endif
