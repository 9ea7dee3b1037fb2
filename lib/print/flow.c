/* The direction of the ridges over a picture, and filters that follow it. */
#include "lib/print/flow.h"

#include "lib/base/integer.h"

#include <math.h>
#include <string.h>

enum {
    CELL = RDZ_FLOW_CELL,
    DIRECTIONS = 64
};

static void add_squared_gradients(const rdz_plane *picture, rdz_plane sums[3])
{
    int last_x = picture->width - 1, last_y = picture->height - 1;
    for (int y = 1; y < last_y; y++) {
        const float *row = rdz_plane_row(picture, y);
        const float *above = row - picture->width, *below = row + picture->width;
        for (int column = 0; column < sums->width; column++) {
            float xx = 0, yy = 0, xy = 0;
            int end = rdz_min((column + 1) * CELL, last_x);
            for (int x = rdz_max(column * CELL, 1); x < end; x++) {
                float gx = row[x + 1] - row[x - 1], gy = below[x] - above[x];
                xx += gx * gx;
                yy += gy * gy;
                xy += gx * gy;
            }
            rdz_plane_row(&sums[0], y / CELL)[column] += xx - yy;
            rdz_plane_row(&sums[1], y / CELL)[column] += 2 * xy;
            rdz_plane_row(&sums[2], y / CELL)[column] += xx + yy;
        }
    }
}

ridgez_status rdz_flow_estimate(rdz_flow *flow, const rdz_plane *picture, float sigma)
{
    rdz_plane sums[3] = {0};
    ridgez_status status = RIDGEZ_OK;
    for (int i = 0; i < 3 && !status; i++)
        status = rdz_plane_create(&sums[i], (picture->width + CELL - 1) / CELL,
                                  (picture->height + CELL - 1) / CELL);
    if (!status)
        add_squared_gradients(picture, sums);
    for (int i = 0; i < 3 && !status; i++)
        status = rdz_plane_blur(&sums[i], sigma / CELL);
    for (size_t i = 0; !status && i < rdz_plane_count(sums); i++) {
        float cosine = sums[0].values[i], sine = sums[1].values[i], energy = sums[2].values[i];
        sums[0].values[i] = (atan2f(-sine, -cosine) + (float)M_PI) / 2;
        sums[1].values[i] = energy > 1e-12F ? sqrtf(cosine * cosine + sine * sine) / energy : 0;
    }
    rdz_plane_free(&sums[2]);
    *flow = (rdz_flow){sums[0], sums[1]};
    if (status)
        rdz_flow_free(flow);
    return status;
}

void rdz_flow_free(rdz_flow *flow)
{
    rdz_plane_free(&flow->normal);
    rdz_plane_free(&flow->coherence);
}

void rdz_line_filter_aim(rdz_line_filter *filter, float angle, float radius)
{
    float x = cosf(angle), y = sinf(angle), major = fmaxf(fabsf(x), fabsf(y));
    filter->step_x = x / major;
    filter->step_y = y / major;
    filter->step_length = 1 / major;
    filter->reach = rdz_clamp((int)(radius * major + 0.5F), 1, RDZ_FLOW_MAX_REACH);
}

static void add_clamped(float cell[CELL][CELL], const rdz_plane *picture, int left, int top,
                        float weight)
{
    int at[CELL];
    for (int x = 0; x < CELL; x++)
        at[x] = rdz_clamp(left + x, 0, picture->width - 1);
    for (int y = 0; y < CELL; y++) {
        const float *row = rdz_plane_row(picture, rdz_clamp(top + y, 0, picture->height - 1));
        for (int x = 0; x < CELL; x++)
            cell[y][x] += weight * row[at[x]];
    }
}

void rdz_line_filter_apply(const rdz_line_filter *filter, const rdz_plane *picture, int column,
                           int row, float cell[CELL][CELL])
{
    enum {
        BIAS = RDZ_FLOW_MAX_REACH + 1 /* makes truncation round down */
    };
    float sum[CELL][CELL] = {0}, clamped[CELL][CELL] = {0};
    int down = fabsf(filter->step_x) == 1, across = !down;
    for (int i = -filter->reach; i <= filter->reach; i++) {
        float x = BIAS + (float)i * filter->step_x, y = BIAS + (float)i * filter->step_y;
        int left = column * CELL + (int)x - BIAS, top = row * CELL + (int)y - BIAS;
        float tap = filter->taps[i + filter->reach];
        float far = tap * (x - (float)(int)x + y - (float)(int)y), near = tap - far;
        if (left < 0 || top < 0 || left + across + CELL > picture->width ||
            top + down + CELL > picture->height) {
            add_clamped(clamped, picture, left, top, near);
            add_clamped(clamped, picture, left + across, top + down, far);
            continue;
        }
#pragma GCC unroll 4
        for (int v = 0; v < CELL; v++) {
            const float *first = rdz_plane_row(picture, top + v) + left;
            const float *second = rdz_plane_row(picture, top + v + down) + left + across;
            for (int u = 0; u < CELL; u++)
                sum[v][u] += near * first[u] + far * second[u];
        }
    }
    for (int v = 0; v < CELL; v++)
        for (int u = 0; u < CELL; u++)
            cell[v][u] = sum[v][u] + clamped[v][u];
}

static void make_gaussian(rdz_line_filter *filter, float angle, float sigma)
{
    rdz_line_filter_aim(filter, angle, 2 * sigma);
    float total = 0;
    for (int i = 0; i <= 2 * filter->reach; i++) {
        float distance = (float)(i - filter->reach) * filter->step_length / sigma;
        total += filter->taps[i] = expf(-distance * distance / 2);
    }
    for (int i = 0; i <= 2 * filter->reach; i++)
        filter->taps[i] /= total;
}

ridgez_status rdz_smooth_along_ridges(rdz_plane *picture, const rdz_flow *flow, float sigma)
{
    rdz_plane smooth;
    ridgez_status status = rdz_plane_create(&smooth, picture->width, picture->height);
    if (status)
        return status;
    rdz_line_filter filters[DIRECTIONS];
    for (int i = 0; i < DIRECTIONS; i++)
        make_gaussian(&filters[i], (float)M_PI * ((float)i / DIRECTIONS + 0.5F), sigma);
    for (int row = 0; row < flow->normal.height; row++) {
        for (int column = 0; column < flow->normal.width; column++) {
            float cell[CELL][CELL], angle = rdz_plane_row(&flow->normal, row)[column];
            int direction = (int)(angle * (float)(DIRECTIONS / M_PI) + 0.5F) % DIRECTIONS;
            rdz_line_filter_apply(&filters[direction], picture, column, row, cell);
            int left = column * CELL, top = row * CELL;
            for (int y = 0; y < rdz_min(CELL, smooth.height - top); y++)
                memcpy(rdz_plane_row(&smooth, top + y) + left, cell[y],
                       (size_t)rdz_min(CELL, smooth.width - left) * sizeof(float));
        }
    }
    rdz_plane_free(picture);
    *picture = smooth;
    return RIDGEZ_OK;
}
