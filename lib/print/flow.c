/* Estimates the ridge flow by averaging squared gradients (the structure tensor).
 *
 * The gradients on the two sides of a ridge point opposite ways, so their plain mean is zero.
 * Squaring each as a complex number doubles its angle, and then they add up. Half the angle of the
 * mean is the normal to the ridges, and its length over the mean energy is the coherence. */
#include "lib/print/flow.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include "lib/print/geometry.h"

#define LEAST_ENERGY 1e-12F /* avoids 0 / 0 where the picture is flat */

enum {
    CELL = RDZ_FLOW_CELL
};

/* The planes of sums: the two parts of the squared gradient, and its length. */
enum {
    REAL,
    IMAGINARY,
    ENERGY,
    SUMS
};

/* The integers from `first` to before `end`. */
typedef struct {
    int first, end;
} range;

/* Adds the squared gradients of one row of pixels to some cells of a row of sums. `pixels` says
 * which of each cell's pixels count. */
static inline void add_to_cells(const float *row, int width, range cells, range pixels,
                                float *restrict real, float *restrict imaginary,
                                float *restrict energy)
{
    for (ptrdiff_t cell = cells.first; cell < cells.end; cell++) {
        float xx = 0, yy = 0, xy = 0;
#pragma GCC unroll 4
        for (int i = pixels.first; i < pixels.end; i++) {
            const float *pixel = row + cell * CELL + i;
            float by_x = pixel[1] - pixel[-1];
            float by_y = pixel[width] - pixel[-width];
            xx += by_x * by_x;
            yy += by_y * by_y;
            xy += by_x * by_y;
        }
        real[cell] += xx - yy;
        imaginary[cell] += 2 * xy;
        energy[cell] += xx + yy;
    }
}

/* The pixels on the picture's edge have no gradient, so a row's two end cells are partial. */
RDZ_VECTORIZED static void add_squared_gradients(const rdz_plane *picture, rdz_plane sums[SUMS])
{
    int width = picture->width;
    int last = sums->width - 1;
    const range of_first_cell = {1, rdz_min(CELL, width - 1)};
    const range of_whole_cell = {0, CELL};
    const range of_last_cell = {0, width - 1 - last * CELL};
    for (int y = 1; y < picture->height - 1; y++) {
        const float *row = rdz_plane_row(picture, y);
        float *real = rdz_plane_row(&sums[REAL], y / CELL);
        float *imaginary = rdz_plane_row(&sums[IMAGINARY], y / CELL);
        float *energy = rdz_plane_row(&sums[ENERGY], y / CELL);
        add_to_cells(row, width, (range){0, 1}, of_first_cell, real, imaginary, energy);
        add_to_cells(row, width, (range){1, last}, of_whole_cell, real, imaginary, energy);
        if (last > 0)
            add_to_cells(row, width, (range){last, last + 1}, of_last_cell, real, imaginary,
                         energy);
    }
}

/* Works in place: on entry, `normals` holds the real parts and `coherences` the imaginary ones. */
RDZ_VECTORIZED static void halve_angles(float *restrict normals, float *restrict coherences,
                                        const float *energies, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float real = normals[i];
        float imaginary = coherences[i];
        /* The opposite vector's angle, plus pi, runs from 0 to 2 pi without a branch. */
        float doubled_angle = rdz_radians_of(-real, -imaginary) + RDZ_PI;
        normals[i] = doubled_angle / 2;
        coherences[i] = sqrtf(real * real + imaginary * imaginary) / (energies[i] + LEAST_ENERGY);
    }
}

ridgez_status rdz_flow_estimate(rdz_flow *flow, const rdz_plane *picture, float sigma)
{
    int columns = (picture->width + CELL - 1) / CELL;
    int rows = (picture->height + CELL - 1) / CELL;
    rdz_plane sums[SUMS] = {0};
    ridgez_status status = RIDGEZ_OK;
    for (int i = 0; i < SUMS && !status; i++)
        status = rdz_plane_create(&sums[i], columns, rows);
    if (!status)
        add_squared_gradients(picture, sums);
    for (int i = 0; i < SUMS && !status; i++)
        status = rdz_plane_blur(&sums[i], sigma / CELL);
    *flow = (rdz_flow){.normal = sums[REAL], .coherence = sums[IMAGINARY]};
    if (status)
        rdz_flow_free(flow);
    else
        halve_angles(flow->normal.values, flow->coherence.values, sums[ENERGY].values,
                     rdz_plane_count(&sums[ENERGY]));
    rdz_plane_free(&sums[ENERGY]);
    return status;
}

void rdz_flow_free(rdz_flow *flow)
{
    rdz_plane_free(&flow->normal);
    rdz_plane_free(&flow->coherence);
}
