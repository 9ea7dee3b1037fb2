/* Draws and compares patches (see patch.h).
 *
 * Two Gaussian signals with the correlation r share -log2(1 - r^2) / 2 bits for each sample. That
 * turns a patch's correlation, and its derivatives by a shift, into bits.
 *
 * The loops over pixels have a fixed length, no branches, and the narrowest integers that will do,
 * so that they become vector code. */
#include "lib/align/refine/patch.h"

#include "lib/base/vectorized.h"

#include <string.h>

/* The coder saves only this share of the shared bits, since X's own context has already told it
 * most of what Y can tell. */
#define SAVED_SHARE 0.04F
#define COLLAPSED_AREA 0.01 /* a patch that shrinks to this share of its area means nothing */

enum {
    SIDE = RDZ_PATCH_SIDE,
    PIXELS = SIDE * SIDE,
    FEWEST_PIXELS = 2 * SIDE, /* that must be on both fingers */
    ADDED_VARIANCE = 100,     /* to that of the greys, so that flat patches do not correlate */
    FRACTION_BITS = 7,        /* of the fixed-point numbers here; with a grey, they fit 16 bits */
    ONE = 1 << FRACTION_BITS,
    DAMPING = 9 /* in fixed point; see damped_gradient() */
};

static inline bool x_shows_finger(const rdz_pixel_patch *patch)
{
    const uint8_t *top = patch->x;
    const uint8_t *bottom = top + (SIDE - 1) * patch->stride;
    return top[0] || top[SIDE - 1] || bottom[0] || bottom[SIDE - 1];
}

static inline bool y_shows_finger(const rdz_pixel_patch *patch, const rdz_ridge_map *y)
{
    return rdz_on_finger(y, patch->top_left) || rdz_on_finger(y, patch->top_right) ||
           rdz_on_finger(y, patch->bottom_left) || rdz_on_finger(y, patch->bottom_right);
}

/* The point that lies so many pixels along a side of the patch. */
static inline rdz_point between(rdz_point from, rdz_point to, int pixels)
{
    float share = (float)pixels / SIDE;
    return (rdz_point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

/* Converts a coordinate to fixed point, counted from the margin pixel before the first grey. One
 * that is outside the window is moved onto the margin, whose greys are 0. */
static inline int clamped_coordinate(float coordinate, int size)
{
    float clamped = rdz_lesser(rdz_greater(coordinate + 1, 0), (float)size + 1);
    return (int)(clamped * ONE + 0.5F);
}

/* Interpolates between two greys; `share` is that of the second, in fixed point. */
static inline uint16_t blend(uint16_t first, uint16_t second, uint16_t share)
{
    uint16_t rest = (uint16_t)(ONE - share);
    return (uint16_t)(first * rest + second * share + ONE / 2) / ONE;
}

/* Only the middle one of the three loops reads Y, and only that one is not vector code. */
RDZ_VECTORIZED bool rdz_patch_draw(const rdz_pixel_patch *patch, const rdz_ridge_map *y,
                                   bool negated)
{
    if (!x_shows_finger(patch) || !y_shows_finger(patch, y))
        return false;
    int y_stride = rdz_grey_stride(y);
    int indices[PIXELS];
    uint16_t across[PIXELS], down[PIXELS]; /* the fractions of each position */
    for (int j = 0; j < SIDE; j++) {
        rdz_point left = between(patch->top_left, patch->bottom_left, j);
        rdz_point right = between(patch->top_right, patch->bottom_right, j);
        for (int i = 0; i < SIDE; i++) {
            rdz_point in_y = between(left, right, i);
            int u = clamped_coordinate(in_y.x, y->window.width);
            int v = clamped_coordinate(in_y.y, y->window.height);
            indices[j * SIDE + i] = (v >> FRACTION_BITS) * y_stride + (u >> FRACTION_BITS);
            across[j * SIDE + i] = u & (ONE - 1);
            down[j * SIDE + i] = v & (ONE - 1);
        }
    }

    const uint8_t *greys = rdz_grey_row(y, -1) - 1;
    uint8_t upper[PIXELS][2], lower[PIXELS][2]; /* the four greys around each position */
#pragma GCC unroll 4
    for (int i = 0; i < PIXELS; i++) {
        memcpy(upper[i], greys + indices[i], sizeof *upper);
        memcpy(lower[i], greys + y_stride + indices[i], sizeof *lower);
    }

    /* The negative of a grey from 1 to 255 is 256 less it, which is its two's complement. */
    uint8_t flip = negated ? UINT8_MAX : 0;
    uint8_t square[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        uint16_t above = blend(upper[i][0], upper[i][1], across[i]);
        uint16_t below = blend(lower[i][0], lower[i][1], across[i]);
        uint16_t grey = blend(above, below, down[i]);
        bool inside = (upper[i][0] > 0) & (upper[i][1] > 0) & (lower[i][0] > 0) & (lower[i][1] > 0);
        square[i] = inside ? (uint8_t)((grey ^ flip) - flip) : 0;
    }
    uint8_t *drawn = patch->drawn;
    ptrdiff_t stride = patch->stride;
    for (ptrdiff_t j = 0; j < SIDE; j++)
        memcpy(drawn + j * stride, square + j * SIDE, SIDE);
    return true;
}

/* The greys of one print in a patch, and their gradients. The gradients are differences over two
 * pixels, and so twice the true ones. */
typedef struct {
    int16_t greys[PIXELS];
    int16_t across[PIXELS], down[PIXELS];
} patch_signal;

/* A pixel counts if both prints show the finger on all four sides of it. Any other is all zero. */
typedef struct {
    int16_t counts[PIXELS]; /* 1 or 0 */
    patch_signal x, y;
} patch_pixels;

static inline bool is_surrounded(const uint8_t *grey, ptrdiff_t stride)
{
    return (grey[-1] > 0) & (grey[1] > 0) & (grey[-stride] > 0) & (grey[stride] > 0);
}

/* Gauss-Newton usually takes the square of Y's gradient for the curvature. But only what both
 * prints show holds the fit in place, so here it is X's gradient times Y's. That alone could be
 * near zero, and make a step too long, so a little of Y's gradient is added to X's. */
static inline int damped_gradient(int of_x, int16_t of_y)
{
    return of_x + ((int16_t)(of_y * DAMPING) >> FRACTION_BITS);
}

static inline void gather(const rdz_pixel_patch *patch, patch_pixels *restrict pixels)
{
    ptrdiff_t stride = patch->stride;
    const uint8_t *x = patch->x;
    const uint8_t *y = patch->drawn;
    for (int j = 0; j < SIDE; j++, x += stride, y += stride) {
        for (int i = 0; i < SIDE; i++) {
            bool in_x = is_surrounded(x + i, stride);
            bool in_y = is_surrounded(y + i, stride);
            int16_t counts = (int16_t)(in_x & in_y);
            int16_t y_across = (int16_t)(y[i + 1] - y[i - 1]);
            int16_t y_down = (int16_t)(y[i + stride] - y[i - stride]);
            int x_across = damped_gradient(x[i + 1] - x[i - 1], y_across);
            int x_down = damped_gradient(x[i + stride] - x[i - stride], y_down);
            int at = j * SIDE + i;
            pixels->counts[at] = counts;
            pixels->x.greys[at] = (int16_t)(counts * x[i]);
            pixels->x.across[at] = (int16_t)(counts * x_across);
            pixels->x.down[at] = (int16_t)(counts * x_down);
            pixels->y.greys[at] = (int16_t)(counts * y[i]);
            pixels->y.across[at] = (int16_t)(counts * y_across);
            pixels->y.down[at] = (int16_t)(counts * y_down);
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

/* The means of the two prints' greys, and the sums of their products about those means. */
typedef struct {
    float mean_x, mean_y;
    float xx, yy, xy;
} grey_moments;

static inline grey_moments moments_of(const patch_pixels *pixels, float count)
{
    const int16_t *x = pixels->x.greys;
    const int16_t *y = pixels->y.greys;
    float mean_x = dot(x, pixels->counts) / count;
    float mean_y = dot(y, pixels->counts) / count;
    return (grey_moments){.mean_x = mean_x,
                          .mean_y = mean_y,
                          .xx = dot(x, x) + (ADDED_VARIANCE - mean_x * mean_x) * count,
                          .yy = dot(y, y) + (ADDED_VARIANCE - mean_y * mean_y) * count,
                          .xy = dot(x, y) - mean_x * mean_y * count};
}

/* Returns the product of one of Y's gradients with the residual of X: what is left of X after the
 * best linear prediction from Y. A shift along it raises the correlation in proportion. */
static inline float dot_residual(const patch_pixels *pixels, const grey_moments *moments,
                                 const int16_t *gradient)
{
    float total = dot(gradient, pixels->counts);
    float with_x = dot(gradient, pixels->x.greys) - moments->mean_x * total;
    float with_y = dot(gradient, pixels->y.greys) - moments->mean_y * total;
    return with_x - moments->xy / moments->yy * with_y;
}

/* If the lesser eigenvalue is negative, this raises both by as much as makes it zero. */
static inline rdz_curvature made_convex(rdz_curvature curvature)
{
    float mean = (curvature.xx + curvature.yy) / 2;
    float half_gap = (curvature.xx - curvature.yy) / 2;
    float least = mean - sqrtf(half_gap * half_gap + curvature.xy * curvature.xy);
    curvature.xx -= rdz_lesser(least, 0);
    curvature.yy -= rdz_lesser(least, 0);
    return curvature;
}

/* The gradients were taken along X's axes. This restates the gain for shifts along Y's. */
static inline rdz_patch_gain in_axes_of_y(const rdz_patch_gain *gain, const rdz_pixel_patch *patch)
{
    rdz_point top_side = rdz_point_minus(patch->top_right, patch->top_left);
    rdz_point left_side = rdz_point_minus(patch->bottom_left, patch->top_left);
    rdz_point by_x = {top_side.x / SIDE, top_side.y / SIDE};
    rdz_point by_y = {left_side.x / SIDE, left_side.y / SIDE};
    float area = by_x.x * by_y.y - by_y.x * by_x.y;
    if (!(area > COLLAPSED_AREA))
        return (rdz_patch_gain){0};
    /* The matrix with the rows (a, b) and (c, d) takes a shift in Y to the same shift in X. */
    float a = by_y.y / area, b = -by_y.x / area;
    float c = -by_x.y / area, d = by_x.x / area;
    rdz_point slope = gain->slope;
    float xx = gain->curvature.xx, xy = gain->curvature.xy, yy = gain->curvature.yy;
    return (rdz_patch_gain){.bits = gain->bits,
                            .slope = {a * slope.x + c * slope.y, b * slope.x + d * slope.y},
                            .curvature = {.xx = a * a * xx + 2 * a * c * xy + c * c * yy,
                                          .xy = a * b * xx + (a * d + b * c) * xy + c * d * yy,
                                          .yy = b * b * xx + 2 * b * d * xy + d * d * yy}};
}

RDZ_VECTORIZED rdz_patch_gain rdz_patch_compare(const rdz_pixel_patch *patch)
{
    patch_pixels pixels;
    gather(patch, &pixels);
    float count = dot(pixels.counts, pixels.counts);
    if (count < FEWEST_PIXELS)
        return (rdz_patch_gain){0};
    grey_moments moments = moments_of(&pixels, count);
    float correlation_per_xy = 1 / sqrtf(moments.xx * moments.yy);
    float correlation = moments.xy * correlation_per_xy;
    if (correlation <= 0)
        return (rdz_patch_gain){0};
    float samples = SAVED_SHARE * count;
    float unexplained = 1 - correlation * correlation;
    rdz_patch_gain gain = {.bits = -samples * log2f(unexplained) / 2};

    /* The chain rule leads from a change in xy to one in bits. Each gradient that a product holds
     * is twice the true one, which the divisions by 2 and by 4 make up for. */
    float bits_per_correlation = samples * (float)M_LOG2E * correlation / unexplained;
    float bits_per_xy = correlation_per_xy * bits_per_correlation;
    const patch_signal *x = &pixels.x, *y = &pixels.y;
    gain.slope.x = bits_per_xy / 2 * dot_residual(&pixels, &moments, y->across);
    gain.slope.y = bits_per_xy / 2 * dot_residual(&pixels, &moments, y->down);
    float mixed = dot(x->across, y->down) + dot(x->down, y->across);
    rdz_curvature curvature = {.xx = bits_per_xy / 4 * dot(x->across, y->across),
                               .xy = bits_per_xy / 4 * mixed / 2,
                               .yy = bits_per_xy / 4 * dot(x->down, y->down)};
    gain.curvature = made_convex(curvature);
    return in_axes_of_y(&gain, patch);
}
