/* Poses and affine maps of the plane. */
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

void rdz_pose_add(rdz_pose_sums *sums, rdz_point from, rdz_point to, double weight)
{
    const double source[] = {from.x, from.y}, target[] = {to.x, to.y};
    sums->weight += weight;
    for (int i = 0; i < 2; i++) {
        sums->from[i] += weight * source[i];
        sums->to[i] += weight * target[i];
        sums->from_square[i] += weight * source[i] * source[i];
        for (int j = 0; j < 2; j++)
            sums->cross[i][j] += weight * target[i] * source[j];
    }
}

/* The best angle for given scales, and the best scales for a given angle, have closed forms. */
ridgez_pose rdz_pose_fit(const rdz_pose_sums *sums)
{
    enum {
        ALTERNATIONS = 30
    };
    double weight = sums->weight, spread[2], cross[2][2];
    for (int i = 0; i < 2; i++) {
        spread[i] = sums->from_square[i] - sums->from[i] * sums->from[i] / weight;
        for (int j = 0; j < 2; j++)
            cross[i][j] = sums->cross[i][j] - sums->to[i] * sums->from[j] / weight;
    }
    ridgez_pose pose = {.scale_x = 1, .scale_y = 1};
    for (int i = 0; i < ALTERNATIONS; i++) {
        pose.angle = atan2(pose.scale_y * cross[0][1] - pose.scale_x * cross[1][0],
                           pose.scale_x * cross[0][0] + pose.scale_y * cross[1][1]);
        double cosine = cos(pose.angle), sine = sin(pose.angle);
        pose.scale_x = (cosine * cross[0][0] - sine * cross[1][0]) / spread[0];
        pose.scale_y = (sine * cross[0][1] + cosine * cross[1][1]) / spread[1];
    }
    rdz_pose_pin(&pose,
                 (rdz_point){(float)(sums->from[0] / weight), (float)(sums->from[1] / weight)},
                 (rdz_point){(float)(sums->to[0] / weight), (float)(sums->to[1] / weight)});
    return pose;
}
