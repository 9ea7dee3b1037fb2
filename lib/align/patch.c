/* The correlation of a square of X's pixels with Y, and how it changes as Y shifts. The loops over
 * pixels are in integers and of fixed length, so that they become vector code. */
#include "lib/align/patch.h"

#include "lib/base/vectorized.h"

#include <string.h>

/* Two Gaussian signals with a correlation r share -log2(1 - r^2) / 2 bits a sample. The coder gains
 * only this share of that, since most of what Y tells, X's own context has told already. */
#define WORTH 0.04F
#define COLLAPSED 0.01 /* a square that maps to this share of its area says nothing */

enum {
    SIDE = RDZ_PATCH,
    PIXELS = SIDE * SIDE,
    FEWEST_PIXELS = 2 * SIDE,
    LEAST_VARIANCE = 100, /* added to that of the greys, so that flat squares do not correlate */
    FRACTION_BITS = 7,    /* of a place between pixels */
    ONE = 1 << FRACTION_BITS,
    DAMPING = 9 /* in 128ths; see gather */
};

static inline float between(float from, float to, int pixel)
{
    return from + (to - from) * ((float)pixel / SIDE);
}

/* In fixed point, counted from the 0 that lies before the first grey. */
static inline int clamped_place(float at, int size)
{
    return (int)(rdz_lesser(rdz_greater(at + 1, 0), (float)size + 1) * ONE + 0.5F);
}

RDZ_VECTORIZED bool rdz_patch_draw(const rdz_ridge_map *y, bool negated, const rdz_point corners[4],
                                   uint8_t *drawn, ptrdiff_t stride)
{
    bool on_finger = false;
    for (int i = 0; i < 4; i++)
        on_finger = on_finger || rdz_quality(rdz_ridge_at(y, corners[i].x, corners[i].y));
    if (!on_finger)
        return false;
    int y_stride = rdz_grey_stride(y), indices[PIXELS];
    uint16_t across[PIXELS], down[PIXELS];
    for (int j = 0; j < SIDE; j++) {
        rdz_point first = {between(corners[0].x, corners[2].x, j),
                           between(corners[0].y, corners[2].y, j)};
        rdz_point last = {between(corners[1].x, corners[3].x, j),
                          between(corners[1].y, corners[3].y, j)};
        for (int i = 0; i < SIDE; i++) {
            int u = clamped_place(between(first.x, last.x, i), y->window.width);
            int v = clamped_place(between(first.y, last.y, i), y->window.height);
            indices[j * SIDE + i] = (v >> FRACTION_BITS) * y_stride + (u >> FRACTION_BITS);
            across[j * SIDE + i] = u & (ONE - 1);
            down[j * SIDE + i] = v & (ONE - 1);
        }
    }
    const uint8_t *greys = rdz_grey_row(y, -1) - 1;
    uint8_t upper[PIXELS][2], lower[PIXELS][2], square[PIXELS];
#pragma GCC unroll 4
    for (int i = 0; i < PIXELS; i++) {
        memcpy(upper[i], greys + indices[i], sizeof *upper);
        memcpy(lower[i], greys + y_stride + indices[i], sizeof *lower);
    }
    uint8_t flip = negated ? UINT8_MAX : 0;
    for (int i = 0; i < PIXELS; i++) {
        uint16_t rest = (uint16_t)(ONE - across[i]), half = ONE / 2;
        uint16_t above = (uint16_t)(upper[i][0] * rest + upper[i][1] * across[i] + half) / ONE;
        uint16_t below = (uint16_t)(lower[i][0] * rest + lower[i][1] * across[i] + half) / ONE;
        uint16_t grey = (uint16_t)(above * (ONE - down[i]) + below * down[i] + half) / ONE;
        bool inside = (upper[i][0] > 0) & (upper[i][1] > 0) & (lower[i][0] > 0) & (lower[i][1] > 0);
        /* The negative of a grey from 1 to 255 is 256 less it. */
        square[i] = inside ? (uint8_t)((grey ^ flip) - flip) : 0;
    }
    for (ptrdiff_t j = 0; j < SIDE; j++)
        memcpy(drawn + j * stride, square + j * SIDE, SIDE);
    return true;
}

/* A pixel counts if both prints show the finger on its four sides; any other has all of these 0.
 * Gradients are central differences, so twice the true ones. */
typedef struct {
    int16_t counts[PIXELS], x[PIXELS], y[PIXELS];
    int16_t x_gradient[2][PIXELS], y_gradient[2][PIXELS];
} pixels;

/* Only detail that both prints show holds the fit, so the curvature is the product of X's gradient
 * with Y's, and not the square of Y's as is usual. A little of Y's added to X's damps the steps. */
static inline void gather(const uint8_t *x, const uint8_t *y, ptrdiff_t stride,
                          pixels *restrict square)
{
    for (int j = 0; j < SIDE; j++, x += stride, y += stride) {
        for (int i = 0; i < SIDE; i++) {
            bool in_x = (x[i - 1] > 0) & (x[i + 1] > 0) & (x[i - stride] > 0) & (x[i + stride] > 0);
            bool in_y = (y[i - 1] > 0) & (y[i + 1] > 0) & (y[i - stride] > 0) & (y[i + stride] > 0);
            int16_t on = (int16_t)(in_x & in_y);
            int16_t across = (int16_t)(y[i + 1] - y[i - 1]),
                    down = (int16_t)(y[i + stride] - y[i - stride]);
            int at = j * SIDE + i;
            square->counts[at] = on;
            square->x[at] = (int16_t)(on * x[i]);
            square->y[at] = (int16_t)(on * y[i]);
            square->y_gradient[0][at] = (int16_t)(on * across);
            square->y_gradient[1][at] = (int16_t)(on * down);
            square->x_gradient[0][at] =
                (int16_t)(on *
                          (x[i + 1] - x[i - 1] + ((int16_t)(across * DAMPING) >> FRACTION_BITS)));
            square->x_gradient[1][at] =
                (int16_t)(on * (x[i + stride] - x[i - stride] +
                                ((int16_t)(down * DAMPING) >> FRACTION_BITS)));
        }
    }
}

static inline float dot(const int16_t *a, const int16_t *b)
{
    int32_t sum = 0;
#pragma GCC unroll 4
    for (int i = 0; i < PIXELS; i++)
        sum += a[i] * b[i];
    return (float)sum;
}

/* Raises a negative eigenvalue to zero, and the other with it. */
static inline void make_convex(float *curvature)
{
    float half_gap = (curvature[0] - curvature[2]) / 2;
    float least = (curvature[0] + curvature[2]) / 2 -
                  sqrtf(half_gap * half_gap + curvature[1] * curvature[1]);
    curvature[0] -= rdz_lesser(least, 0);
    curvature[2] -= rdz_lesser(least, 0);
}

/* Restates shifts of the square in X as shifts in Y. */
static inline rdz_patch in_y(const rdz_patch *patch, const rdz_point corners[4])
{
    rdz_point by_x = {(corners[1].x - corners[0].x) / SIDE, (corners[1].y - corners[0].y) / SIDE};
    rdz_point by_y = {(corners[2].x - corners[0].x) / SIDE, (corners[2].y - corners[0].y) / SIDE};
    float area = by_x.x * by_y.y - by_y.x * by_x.y;
    if (!(area > COLLAPSED))
        return (rdz_patch){0};
    /* The matrix that takes a shift in Y to one in X, by rows. */
    float a = by_y.y / area, b = -by_y.x / area, c = -by_x.y / area, d = by_x.x / area;
    float xx = patch->curvature[0], xy = patch->curvature[1], yy = patch->curvature[2];
    return (rdz_patch){
        patch->bits,
        {a * patch->slope[0] + c * patch->slope[1], b * patch->slope[0] + d * patch->slope[1]},
        {a * a * xx + 2 * a * c * xy + c * c * yy, a * b * xx + (a * d + b * c) * xy + c * d * yy,
         b * b * xx + 2 * b * d * xy + d * d * yy}};
}

RDZ_VECTORIZED rdz_patch rdz_patch_compare(const uint8_t *x, const uint8_t *drawn, ptrdiff_t stride,
                                           const rdz_point corners[4])
{
    pixels square;
    gather(x, drawn, stride, &square);
    float count = dot(square.counts, square.counts);
    if (count < FEWEST_PIXELS)
        return (rdz_patch){0};
    float mean_x = dot(square.x, square.counts) / count,
          mean_y = dot(square.y, square.counts) / count;
    float xx = dot(square.x, square.x) + (LEAST_VARIANCE - mean_x * mean_x) * count;
    float yy = dot(square.y, square.y) + (LEAST_VARIANCE - mean_y * mean_y) * count;
    float xy = dot(square.x, square.y) - mean_x * mean_y * count;
    float scale = 1 / sqrtf(xx * yy), correlation = xy * scale;
    if (correlation <= 0)
        return (rdz_patch){0};
    float worth = WORTH * count, unexplained = 1 - correlation * correlation;
    rdz_patch patch = {.bits = -worth * log2f(unexplained) / 2};
    /* From a change in xy to one in the correlation, and from that to one in bits. */
    scale *= worth * (float)M_LOG2E * correlation / unexplained;
    for (int axis = 0; axis < 2; axis++) {
        /* The gradient of Y against what of X the best linear fit by Y leaves. */
        const int16_t *gradient = square.y_gradient[axis];
        float total = dot(gradient, square.counts);
        patch.slope[axis] = scale / 2 *
                            (dot(gradient, square.x) - mean_x * total -
                             xy / yy * (dot(gradient, square.y) - mean_y * total));
    }
    const int16_t *x_across = square.x_gradient[0], *x_down = square.x_gradient[1];
    const int16_t *y_across = square.y_gradient[0], *y_down = square.y_gradient[1];
    patch.curvature[0] = scale / 4 * dot(x_across, y_across);
    patch.curvature[1] = scale / 4 * (dot(x_across, y_down) + dot(x_down, y_across)) / 2;
    patch.curvature[2] = scale / 4 * dot(x_down, y_down);
    make_convex(patch.curvature);
    return in_y(&patch, corners);
}
