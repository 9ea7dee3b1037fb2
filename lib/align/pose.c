/* Points, affine maps and poses of the plane, and fitting a pose to pairs of points. */
#include "lib/align/pose.h"

#include <math.h>

rdz_affine rdz_affine_invert(rdz_affine map)
{
    const double *m = map.m;
    double determinant = m[0] * m[4] - m[1] * m[3];
    double a = m[4] / determinant, b = -m[1] / determinant;
    double d = -m[3] / determinant, e = m[0] / determinant;
    return (rdz_affine){{a, b, -a * m[2] - b * m[5], d, e, -d * m[2] - e * m[5]}};
}

rdz_affine rdz_affine_chain(rdz_affine first, rdz_affine second)
{
    rdz_affine both = {{0, 0, second.m[2], 0, 0, second.m[5]}};
    for (int row = 0; row < 6; row += 3)
        for (int i = 0; i < 3; i++)
            both.m[row + i] += second.m[row] * first.m[i] + second.m[row + 1] * first.m[3 + i];
    return both;
}

rdz_affine rdz_pose_affine(const ridgez_pose *pose)
{
    double cosine = cos(pose->angle), sine = sin(pose->angle);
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
    /* The sums over any points that spread evenly about the origin. */
    const double *m = map->m;
    const rdz_pose_sums sums = {
        .weight = 1, .square = {{0, 0}, {1, 1}}, .product = {{m[0], m[1]}, {m[3], m[4]}}};
    ridgez_pose pose = rdz_pose_fit(&sums, 1);
    pose.shift_x = m[2];
    pose.shift_y = m[5];
    return pose;
}

/* The best angle for given scales, and the best scales for a given angle, have closed forms. So the
 * two are found in turn, until the angle stands still. */
ridgez_pose rdz_pose_fit(const rdz_pose_sums *sums, int from_side)
{
    enum {
        MOST_ROUNDS = 30
    };
    const double still = 1e-7; /* radians */
    const double *from = sums->sum[from_side], *to = sums->sum[!from_side];
    double weight = sums->weight, variance[2],
           covariance[2][2]; /* by the axes of `to` and `from` */
    for (int i = 0; i < 2; i++) {
        variance[i] = sums->square[from_side][i] - from[i] * from[i] / weight;
        for (int j = 0; j < 2; j++)
            covariance[i][j] =
                (from_side ? sums->product[i][j] : sums->product[j][i]) - to[i] * from[j] / weight;
    }
    ridgez_pose pose = {.angle = INFINITY, .scale_x = 1, .scale_y = 1};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double before = pose.angle;
        pose.angle = atan2(pose.scale_y * covariance[0][1] - pose.scale_x * covariance[1][0],
                           pose.scale_x * covariance[0][0] + pose.scale_y * covariance[1][1]);
        double cosine = cos(pose.angle), sine = sin(pose.angle);
        pose.scale_x = (cosine * covariance[0][0] - sine * covariance[1][0]) / variance[0];
        pose.scale_y = (sine * covariance[0][1] + cosine * covariance[1][1]) / variance[1];
        if (fabs(pose.angle - before) < still)
            break;
    }
    rdz_pose_pin(&pose, (rdz_point){(float)(from[0] / weight), (float)(from[1] / weight)},
                 (rdz_point){(float)(to[0] / weight), (float)(to[1] / weight)});
    return pose;
}
