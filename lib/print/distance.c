/* Chamfer distance transforms on a grid of bytes. */
#include "lib/print/distance.h"

#include "lib/base/integer.h"

#include <stddef.h>

/* Carries distances from the corner `first`, moving by `step`, which is 1 or -1. */
static void sweep(uint8_t *first, ptrdiff_t step, int width, int height, int outside)
{
    ptrdiff_t up = -step * width;
    for (int y = 0; y < height; y++) {
        uint8_t *row = first - y * up;
        int before = outside, above_before = outside, above = y ? row[up] : outside;
        for (int x = 0; x < width; x++) {
            uint8_t *cell = row + x * step;
            int above_after = y && x + 1 < width ? cell[up + step] : outside;
            int known = rdz_min(*cell, rdz_min(above_before, above_after) + RDZ_DISTANCE_DIAGONAL);
            before = rdz_min(known, rdz_min(before, above) + RDZ_DISTANCE_STRAIGHT);
            *cell = (uint8_t)before;
            above_before = above;
            above = above_after;
        }
    }
}

void rdz_distance_transform(uint8_t *cells, int width, int height, int outside)
{
    sweep(cells, 1, width, height, outside);
    sweep(cells + (size_t)width * (size_t)height - 1, -1, width, height, outside);
}
