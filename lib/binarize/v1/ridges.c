/* How the ridge method of release 0.1.0 smoothed the relief: by a Gaussian along a line, whose
 * direction is that of the pixel's cell. */
#include "lib/binarize/v1/analysis.h"

#include <stdlib.h>

#define ALONG_SIGMA 4.0F /* in pixels at 500 ppi */

enum {
    DIRECTIONS = 64, /* in half a turn */
    MAX_REACH = 24
};

typedef struct {
    float step_x, step_y; /* one of the two is 1 or -1 */
    int reach;            /* in steps each way */
    float taps[2 * MAX_REACH + 1];
} line_filter;

/* Makes the filter that runs at a right angle to the normal in a direction. */
static void make_filter(line_filter *filter, int direction, float sigma)
{
    float angle = mul((float)V1_PI, (float)direction / DIRECTIONS + 0.5F);
    float x = rounded(cosf(angle));
    float y = rounded(sinf(angle));
    float major = fmaxf(fabsf(x), fabsf(y));
    filter->step_x = divide(x, major);
    filter->step_y = divide(y, major);
    float two_sigmas = mul(2 * sigma, major); /* in steps */
    filter->reach = rdz_clamp((int)add(two_sigmas, 0.5F), 1, MAX_REACH);

    float step_length = divide(1, major);
    float total = 0;
    for (int i = 0; i <= 2 * filter->reach; i++) {
        float sigmas = divide(mul((float)(i - filter->reach), step_length), sigma);
        filter->taps[i] = rounded(expf(mul(-sigmas, sigmas) / 2));
        total = add(total, filter->taps[i]);
    }
    for (int i = 0; i <= 2 * filter->reach; i++)
        filter->taps[i] = divide(filter->taps[i], total);
}

/* Each tap falls between two pixels, and is shared between them. The release filtered a cell at a
 * time. It summed apart, and in another order, the taps that took the cell past the
 * picture's edge. */
static float filter_pixel(const line_filter *filter, const v1_plane *relief, int x, int y)
{
    const int bias = MAX_REACH + 1; /* keeps offsets positive, so that a cast rounds them down */
    const int second_down = fabsf(filter->step_x) == 1; /* from a tap's first pixel to its second */
    const int second_across = !second_down;
    float inner_sum = 0;
    float edge_sum = 0;
    for (int i = -filter->reach; i <= filter->reach; i++) {
        float u = add((float)bias, mul((float)i, filter->step_x));
        float v = add((float)bias, mul((float)i, filter->step_y));
        int dx = (int)u - bias;
        int dy = (int)v - bias;
        /* One of u and v is whole, so this is the fraction of the other. */
        float fraction = sub(add(sub(u, (float)(int)u), v), (float)(int)v);

        float tap = filter->taps[i + filter->reach];
        float second_tap = mul(tap, fraction);
        float first = mul(sub(tap, second_tap), nearest(relief, x + dx, y + dy));
        float second =
            mul(second_tap, nearest(relief, x + dx + second_across, y + dy + second_down));

        int left = x / V1_CELL * V1_CELL + dx;
        int top = y / V1_CELL * V1_CELL + dy;
        bool past_edge = left < 0 || top < 0 || left + second_across + V1_CELL > relief->width ||
                         top + second_down + V1_CELL > relief->height;
        if (past_edge)
            edge_sum = add(add(edge_sum, first), second);
        else
            inner_sum = add(inner_sum, add(first, second));
    }
    return add(inner_sum, edge_sum);
}

static int nearest_direction(float angle)
{
    float direction = mul(angle, (float)(DIRECTIONS / V1_PI));
    return (int)add(direction, 0.5F) % DIRECTIONS;
}

bool rdz_v1_smooth_along_ridges(v1_analysis *analysis)
{
    v1_plane smooth;
    if (!rdz_v1_create_plane(&smooth, analysis->grey.width, analysis->grey.height))
        return false;
    line_filter filters[DIRECTIONS];
    for (int i = 0; i < DIRECTIONS; i++)
        make_filter(&filters[i], i, mul(ALONG_SIGMA, analysis->scale));
    for (int y = 0; y < smooth.height; y++)
        for (int x = 0; x < smooth.width; x++) {
            float normal = *pixel_at(&analysis->normal, x / V1_CELL, y / V1_CELL);
            const line_filter *filter = &filters[nearest_direction(normal)];
            *pixel_at(&smooth, x, y) = filter_pixel(filter, &analysis->relief, x, y);
        }
    free(analysis->relief.values);
    analysis->relief = smooth;
    return true;
}
