/* The correlation of a square of X's pixels with Y, and how it changes as Y shifts. */
#include "lib/align/patch.h"

#include "lib/base/integer.h"

#include <string.h>

#define WORTH 0.05F /* the share of the Gaussian information that the coder gains */

enum {
    SIDE = RDZ_PATCH + 2 /* with a rim, for gradients */
};

typedef struct {
    float x[SIDE][SIDE], y[SIDE][SIDE];
    float shared[SIDE][SIDE]; /* 1 where both show the finger */
} pixels;

static rdz_point between(rdz_point from, rdz_point to, int pixel)
{
    float share = (float)pixel / RDZ_PATCH;
    return (rdz_point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

/* False outside the finger. */
static bool sample(const rdz_ridge_map *map, rdz_point at, float *value)
{
    if (!(at.x >= 0 && at.y >= 0 && at.x < (float)(map->window.width - 1) &&
          at.y < (float)(map->window.height - 1)))
        return false;
    const rdz_ridge_point *upper = rdz_ridge_row(map, (int)at.y) + (int)at.x;
    const rdz_ridge_point *lower = upper + map->window.width;
    float across = at.x - (float)(int)at.x, down = at.y - (float)(int)at.y;
    float above = (float)upper->grey * (1 - across) + (float)upper[1].grey * across;
    float below = (float)lower->grey * (1 - across) + (float)lower[1].grey * across;
    *value = above + (below - above) * down;
    return upper->quality;
}

static void gather(const rdz_ridge_map *x, const rdz_ridge_map *y, int left, int top,
                   const rdz_point corners[4], pixels *square)
{
    memset(square, 0, sizeof *square);
    for (int j = rdz_max(-1, -top); j < rdz_min(SIDE - 1, x->window.height - top); j++) {
        rdz_point first = between(corners[0], corners[2], j);
        rdz_point last = between(corners[1], corners[3], j);
        const rdz_ridge_point *row = rdz_ridge_row(x, top + j) + left;
        for (int i = rdz_max(-1, -left); i < rdz_min(SIDE - 1, x->window.width - left); i++) {
            square->x[j + 1][i + 1] = (float)row[i].grey;
            square->shared[j + 1][i + 1] =
                (float)(row[i].quality &&
                        sample(y, between(first, last, i), &square->y[j + 1][i + 1]));
        }
    }
}

enum {
    COUNT,
    X,
    Y,
    XX,
    XY,
    YY,
    GRADIENT,                  /* of Y, by axis */
    X_GRADIENT = GRADIENT + 2, /* that times X */
    Y_GRADIENT = X_GRADIENT + 2,
    CROSS = Y_GRADIENT + 2, /* the product of both gradients: xx, xy, yy */
    SUMS = CROSS + 3
};

/* Only detail that both prints show holds the fit, so the curvature is mostly the product of the
 * two gradients; a little of Y's own square damps the steps. */
static void add_up(const pixels *restrict square, float *sums)
{
    float damping = 0.07F, columns[SUMS][RDZ_PATCH] = {0};
    const float(*x)[SIDE] = square->x, (*y)[SIDE] = square->y, (*in)[SIDE] = square->shared;
    for (int j = 1; j <= RDZ_PATCH; j++) {
        for (int k = 0; k < RDZ_PATCH; k++) {
            int i = k + 1;
            float on = in[j][i - 1] * in[j][i + 1] * in[j - 1][i] * in[j + 1][i];
            float a = on * x[j][i], b = on * y[j][i];
            float bx = on * (y[j][i + 1] - y[j][i - 1]) / 2,
                  by = on * (y[j + 1][i] - y[j - 1][i]) / 2;
            float ax = (x[j][i + 1] - x[j][i - 1]) / 2 + damping * bx;
            float ay = (x[j + 1][i] - x[j - 1][i]) / 2 + damping * by;
            columns[COUNT][k] += on;
            columns[X][k] += a;
            columns[Y][k] += b;
            columns[XX][k] += a * a;
            columns[XY][k] += a * b;
            columns[YY][k] += b * b;
            columns[GRADIENT][k] += bx;
            columns[GRADIENT + 1][k] += by;
            columns[X_GRADIENT][k] += a * bx;
            columns[X_GRADIENT + 1][k] += a * by;
            columns[Y_GRADIENT][k] += b * bx;
            columns[Y_GRADIENT + 1][k] += b * by;
            columns[CROSS][k] += ax * bx;
            columns[CROSS + 1][k] += (ax * by + ay * bx) / 2;
            columns[CROSS + 2][k] += ay * by;
        }
    }
    for (int sum = 0; sum < SUMS; sum++)
        for (int k = 0; k < RDZ_PATCH; k++)
            sums[sum] += columns[sum][k];
}

/* Raises a negative eigenvalue to zero, and the other with it. */
static void make_convex(float *curvature)
{
    float least =
        (curvature[0] + curvature[2]) / 2 - hypotf((curvature[0] - curvature[2]) / 2, curvature[1]);
    curvature[0] -= fminf(least, 0);
    curvature[2] -= fminf(least, 0);
}

/* Restates shifts of the square in X as shifts in Y. */
static rdz_patch in_y(const rdz_patch *patch, const rdz_point corners[4])
{
    rdz_affine steps = {
        {(corners[1].x - corners[0].x) / RDZ_PATCH, (corners[2].x - corners[0].x) / RDZ_PATCH, 0,
         (corners[1].y - corners[0].y) / RDZ_PATCH, (corners[2].y - corners[0].y) / RDZ_PATCH, 0}};
    if (steps.m[0] * steps.m[4] - steps.m[1] * steps.m[3] < 0.01)
        return (rdz_patch){0};
    rdz_affine back = rdz_affine_invert(steps);
    float a = (float)back.m[0], b = (float)back.m[1], c = (float)back.m[3], d = (float)back.m[4];
    float xx = patch->curvature[0], xy = patch->curvature[1], yy = patch->curvature[2];
    return (rdz_patch){
        patch->bits,
        {a * patch->slope[0] + c * patch->slope[1], b * patch->slope[0] + d * patch->slope[1]},
        {a * a * xx + 2 * a * c * xy + c * c * yy, a * b * xx + (a * d + b * c) * xy + c * d * yy,
         b * b * xx + 2 * b * d * xy + d * d * yy}};
}

rdz_patch rdz_patch_compare(const rdz_ridge_map *x, const rdz_ridge_map *y, int left, int top,
                            const rdz_point corners[4])
{
    enum {
        LEAST_VARIANCE = 400
    };
    bool on_finger = false;
    for (int i = 0; i < 4; i++)
        on_finger = on_finger || rdz_ridge_at(y, corners[i].x, corners[i].y)->quality;
    if (!on_finger)
        return (rdz_patch){0};
    pixels square;
    float sums[SUMS] = {0};
    gather(x, y, left, top, corners, &square);
    add_up(&square, sums);
    float count = sums[COUNT];
    if (count < 2 * RDZ_PATCH)
        return (rdz_patch){0};
    float mean_x = sums[X] / count, mean_y = sums[Y] / count;
    float xx = sums[XX] - mean_x * sums[X] + LEAST_VARIANCE * count;
    float yy = sums[YY] - mean_y * sums[Y] + LEAST_VARIANCE * count;
    float xy = sums[XY] - mean_x * sums[Y], scale = 1 / sqrtf(xx * yy), correlation = xy * scale;
    if (correlation <= 0)
        return (rdz_patch){0};
    /* As for Gaussian signals, but most of what Y tells, X's own context has told already. */
    float worth = WORTH * count, unexplained = 1 - correlation * correlation;
    rdz_patch patch = {.bits = -worth * log2f(unexplained) / 2};
    scale *= worth * (float)M_LOG2E * correlation / unexplained;
    for (int axis = 0; axis < 2; axis++)
        patch.slope[axis] =
            scale * (sums[X_GRADIENT + axis] - mean_x * sums[GRADIENT + axis] -
                     xy / yy * (sums[Y_GRADIENT + axis] - mean_y * sums[GRADIENT + axis]));
    for (int i = 0; i < 3; i++)
        patch.curvature[i] = scale * sums[CROSS + i];
    make_convex(patch.curvature);
    return in_y(&patch, corners);
}
