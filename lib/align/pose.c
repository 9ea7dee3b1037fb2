/* Affine maps and poses of the plane, and fitting a pose to pairs of points. */
#include "lib/align/pose.h"

#include <math.h>

#define CONVERGED_ANGLE 1e-7 /* a fit ends when a round turns it by less, in radians */

enum {
    MAX_ROUNDS = 30
};

rdz_affine rdz_affine_invert(rdz_affine map)
{
    const double *m = map.m;
    double determinant = m[0] * m[4] - m[1] * m[3];
    double a = m[4] / determinant;
    double b = -m[1] / determinant;
    double d = -m[3] / determinant;
    double e = m[0] / determinant;
    double shift_x = -a * m[2] - b * m[5];
    double shift_y = -d * m[2] - e * m[5];
    return (rdz_affine){{a, b, shift_x, d, e, shift_y}};
}

rdz_affine rdz_affine_chain(rdz_affine first, rdz_affine second)
{
    rdz_affine both = {{0, 0, second.m[2], 0, 0, second.m[5]}};
    for (size_t axis = 0; axis < 2; axis++) {
        const double *row = second.m + 3 * axis;
        for (size_t i = 0; i < 3; i++)
            both.m[3 * axis + i] += row[0] * first.m[i] + row[1] * first.m[3 + i];
    }
    return both;
}

rdz_affine rdz_pose_affine(const ridgez_pose *pose)
{
    double cosine = cos(pose->angle);
    double sine = sin(pose->angle);
    return (rdz_affine){{pose->scale_x * cosine, pose->scale_y * sine, pose->shift_x,
                         -pose->scale_x * sine, pose->scale_y * cosine, pose->shift_y}};
}

void rdz_pose_pin(ridgez_pose *pose, rdz_point from, rdz_point to)
{
    rdz_affine map = rdz_pose_affine(pose);
    rdz_point reached = rdz_affine_apply(&map, from);
    pose->shift_x += to.x - reached.x;
    pose->shift_y += to.y - reached.y;
}

ridgez_pose rdz_affine_pose(const rdz_affine *map)
{
    /* These are the sums for any points of Y that spread evenly about the origin. */
    const double *m = map->m;
    const rdz_pose_sums sums = {.weight = 1,
                                .square = {[RDZ_POINTS_OF_Y] = {1, 1}},
                                .product = {{m[0], m[1]}, {m[3], m[4]}}};
    ridgez_pose pose = rdz_pose_fit(&sums, RDZ_POINTS_OF_Y);
    pose.shift_x = m[2];
    pose.shift_y = m[5];
    return pose;
}

static rdz_point centroid(const rdz_pose_sums *sums, rdz_pair_side side)
{
    return (rdz_point){(float)(sums->sum[side][0] / sums->weight),
                       (float)(sums->sum[side][1] / sums->weight)};
}

/* The best angle for known scales has a closed form, and so have the best scales for a known angle.
 * The two are found in turn until the angle settles. The shift then joins the two centroids. */
ridgez_pose rdz_pose_fit(const rdz_pose_sums *sums, rdz_pair_side from_side)
{
    bool from_y = from_side == RDZ_POINTS_OF_Y;
    rdz_pair_side to_side = from_y ? RDZ_POINTS_OF_X : RDZ_POINTS_OF_Y;
    const double *from = sums->sum[from_side];
    const double *to = sums->sum[to_side];
    double variance[2];      /* by the axis of `from` */
    double covariance[2][2]; /* by the axis of `to`, and that of `from` */
    for (int i = 0; i < 2; i++) {
        variance[i] = sums->square[from_side][i] - from[i] * from[i] / sums->weight;
        for (int j = 0; j < 2; j++) {
            double product = from_y ? sums->product[i][j] : sums->product[j][i];
            covariance[i][j] = product - to[i] * from[j] / sums->weight;
        }
    }
    ridgez_pose pose = {.angle = INFINITY, .scale_x = 1, .scale_y = 1};
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double before = pose.angle;
        pose.angle = atan2(pose.scale_y * covariance[0][1] - pose.scale_x * covariance[1][0],
                           pose.scale_x * covariance[0][0] + pose.scale_y * covariance[1][1]);
        double cosine = cos(pose.angle);
        double sine = sin(pose.angle);
        pose.scale_x = (cosine * covariance[0][0] - sine * covariance[1][0]) / variance[0];
        pose.scale_y = (sine * covariance[0][1] + cosine * covariance[1][1]) / variance[1];
        if (fabs(pose.angle - before) < CONVERGED_ANGLE)
            break;
    }
    rdz_pose_pin(&pose, centroid(sums, from_side), centroid(sums, to_side));
    return pose;
}
