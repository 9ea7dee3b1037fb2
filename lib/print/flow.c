/* The direction of the ridges over a picture, from the mean of its squared gradients. */
#include "lib/print/flow.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include "lib/print/turn.h"

#define LEAST_ENERGY 1e-12F /* below this a picture is flat */

enum {
    CELL = RDZ_FLOW_CELL
};

/* Adds one row's gradients to the cells from `first` to before `end`, over the pixels of each from
 * `from` to before `to`. Squaring a gradient, as a complex number, doubles its angle, so that those
 * on the two sides of a ridge add up and do not cancel. */
static inline void add_to_cells(const float *row, int width, int first, int end, int from, int to,
                                float *restrict cosine, float *restrict sine,
                                float *restrict energy)
{
    for (ptrdiff_t column = first; column < end; column++) {
        float xx = 0, yy = 0, xy = 0;
#pragma GCC unroll 4
        for (int i = from; i < to; i++) {
            const float *pixel = row + column * CELL + i;
            float gx = pixel[1] - pixel[-1], gy = pixel[width] - pixel[-width];
            xx += gx * gx;
            yy += gy * gy;
            xy += gx * gy;
        }
        cosine[column] += xx - yy;
        sine[column] += 2 * xy;
        energy[column] += xx + yy;
    }
}

/* The pixels on the picture's edge have no gradient, so the first and last cells are partial. */
RDZ_VECTORIZED static void add_squared_gradients(const rdz_plane *picture, rdz_plane sums[3])
{
    int width = picture->width, last = sums->width - 1;
    for (int y = 1; y < picture->height - 1; y++) {
        const float *row = rdz_plane_row(picture, y);
        float *cosine = rdz_plane_row(&sums[0], y / CELL),
              *sine = rdz_plane_row(&sums[1], y / CELL);
        float *energy = rdz_plane_row(&sums[2], y / CELL);
        add_to_cells(row, width, 0, 1, 1, rdz_min(CELL, width - 1), cosine, sine, energy);
        add_to_cells(row, width, 1, last, 0, CELL, cosine, sine, energy);
        if (last)
            add_to_cells(row, width, last, last + 1, 0, width - 1 - last * CELL, cosine, sine,
                         energy);
    }
}

/* Turns the cosines into normals, and the sines into coherences. */
RDZ_VECTORIZED static void halve_angles(float *restrict cosines, float *restrict sines,
                                        const float *energies, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float cosine = cosines[i], sine = sines[i];
        cosines[i] = (rdz_radians_of(-cosine, -sine) + RDZ_PI) / 2;
        sines[i] = sqrtf(cosine * cosine + sine * sine) / (energies[i] + LEAST_ENERGY);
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
    if (!status)
        halve_angles(sums[0].values, sums[1].values, sums[2].values, rdz_plane_count(sums));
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
