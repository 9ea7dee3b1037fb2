/* Joins the cells in which ridges were seen into the area of the fingers, by morphology.
 *
 * Closing (growing, then shrinking) bridges the gaps between such cells, and opening (shrinking,
 * then growing) removes specks. Each is a threshold on a distance transform, so its time does not
 * depend on its radius. lib/print has a similar step for the aligner. That one may improve, but
 * this one is part of the format. */
#include "lib/binarize/steps.h"

#include <stdlib.h>
#include <string.h>

/* Distances and radii are in thirds of a cell. The format fixes them all. */
enum {
    STRAIGHT = 3,
    DIAGONAL = 4,
    FAR = 255,
    VALLEY_RADIUS = 7, /* gaps up to twice this are closed */
    SPECK_RADIUS = 13, /* what is thinner than twice this is dirt, or the edge of a frame */
    BLOT_RADIUS = 27   /* wet and dry patches within a finger are filled */
};

typedef struct {
    uint8_t *cells;
    int width, height;
} grid;

static size_t count_cells(const grid *area)
{
    return (size_t)area->width * (size_t)area->height;
}

/* One of the two passes of a chamfer distance transform. It starts from the top left corner if
 * `step` is 1, and from the bottom right if it is -1; rows and columns are counted from that
 * corner. `border` is the distance that the cells around the grid have. */
static void carry_distances(const grid *area, ptrdiff_t step, int border)
{
    const int width = area->width;
    uint8_t *corner = step > 0 ? area->cells : area->cells + count_cells(area) - 1;
    for (int row = 0; row < area->height; row++)
        for (int column = 0; column < width; column++) {
            uint8_t *cell = corner + step * ((ptrdiff_t)row * width + column);
            int before = column ? cell[-step] : border;
            int distance = rdz_min(*cell, before + STRAIGHT);
#pragma GCC unroll 3
            for (int side = -1; side <= 1; side++) {
                bool in_grid = row && column + side >= 0 && column + side < width;
                int above = in_grid ? cell[step * (side - width)] : border;
                distance = rdz_min(distance, above + (side ? DIAGONAL : STRAIGHT));
            }
            *cell = (uint8_t)distance;
        }
}

/* Gives `value` to every cell within `radius` of one that has it. With a `border` of 0 the cells
 * around the grid count as having it, and with FAR they do not. */
static void spread(const grid *area, bool value, int radius, int border)
{
    const size_t count = count_cells(area);
    uint8_t *cells = area->cells;
    for (size_t i = 0; i < count; i++)
        cells[i] = cells[i] == value ? 0 : FAR;
    carry_distances(area, 1, border);
    carry_distances(area, -1, border);
    for (size_t i = 0; i < count; i++)
        cells[i] = cells[i] <= radius ? value : !value;
}

static void grow(const grid *area, int radius)
{
    spread(area, true, radius, FAR);
}

static void shrink(const grid *area, int radius)
{
    spread(area, false, radius, FAR);
}

static void shrink_from_border_too(const grid *area, int radius)
{
    spread(area, false, radius, 0);
}

ridgez_status rdz_join_cells(uint8_t *cells, int width, int height)
{
    const grid ridged = {cells, width, height};
    const size_t count = count_cells(&ridged);
    const grid filled = {malloc(count), width, height};
    if (!filled.cells)
        return RIDGEZ_ERROR_MEMORY;

    /* A closing and then an opening, which share the shrinking between them. */
    grow(&ridged, VALLEY_RADIUS);
    shrink(&ridged, VALLEY_RADIUS + SPECK_RADIUS);
    grow(&ridged, SPECK_RADIUS);

    /* This closing fills blots, but leaves the margin between a finger and the frame empty. */
    memcpy(filled.cells, cells, count);
    grow(&filled, BLOT_RADIUS);
    shrink_from_border_too(&filled, BLOT_RADIUS);

    for (size_t i = 0; i < count; i++) {
        if (cells[i])
            cells[i] = RDZ_CELL_RIDGED;
        else if (filled.cells[i])
            cells[i] = RDZ_CELL_FILLED;
    }
    free(filled.cells);
    return RIDGEZ_OK;
}

void rdz_keep_wide_patches(uint8_t *cells, int width, int height)
{
    const grid patches = {cells, width, height};
    shrink(&patches, BLOT_RADIUS);
    grow(&patches, BLOT_RADIUS);
}
