/* Joins the cells in which ridges were seen into the area of the fingers, by closing and opening.
 * The aligner has a like step in lib/print. That one may improve, but this one is frozen. */
#include "lib/binarize/area.h"

#include "lib/base/integer.h"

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

/* One of the two passes of a chamfer distance transform: from the top left corner if `step` is 1,
 * and from the bottom right if it is -1. `border` is the distance of the cells around the grid. */
static void carry_distances(const grid *area, int step, int border)
{
    for (int row = 0; row < area->height; row++)
        for (int column = 0; column < area->width; column++) {
            ptrdiff_t at = (ptrdiff_t)row * area->width + column;
            ptrdiff_t last = (ptrdiff_t)area->width * area->height - 1;
            uint8_t *cell = area->cells + (step > 0 ? at : last - at);
            int distance = rdz_min(*cell, (column ? cell[-step] : border) + STRAIGHT);
            for (int side = -1; side <= 1; side++) {
                bool within = row && column + side >= 0 && column + side < area->width;
                int above = within ? cell[(ptrdiff_t)step * (side - area->width)] : border;
                distance = rdz_min(distance, above + (side ? DIAGONAL : STRAIGHT));
            }
            *cell = (uint8_t)distance;
        }
}

/* Gives `value` to every cell within `radius` of one that has it. */
static void spread(const grid *area, bool value, int radius, bool from_border)
{
    size_t count = (size_t)area->width * (size_t)area->height;
    for (size_t i = 0; i < count; i++)
        area->cells[i] = area->cells[i] == value ? 0 : FAR;
    carry_distances(area, 1, from_border ? 0 : FAR);
    carry_distances(area, -1, from_border ? 0 : FAR);
    for (size_t i = 0; i < count; i++)
        area->cells[i] = (area->cells[i] <= radius) == value;
}

ridgez_status rdz_join_cells(uint8_t *cells, int width, int height)
{
    size_t count = (size_t)width * (size_t)height;
    grid ridged = {cells, width, height}, filled = {malloc(count), width, height};
    if (!filled.cells)
        return RIDGEZ_ERROR_MEMORY;
    spread(&ridged, true, VALLEY_RADIUS, false);
    spread(&ridged, false, VALLEY_RADIUS + SPECK_RADIUS, false);
    spread(&ridged, true, SPECK_RADIUS, false);
    /* Shrinking from the border too leaves the margin between a finger and the frame empty. */
    memcpy(filled.cells, cells, count);
    spread(&filled, true, BLOT_RADIUS, false);
    spread(&filled, false, BLOT_RADIUS, true);
    for (size_t i = 0; i < count; i++)
        cells[i] = cells[i]          ? RDZ_CELL_RIDGED
                   : filled.cells[i] ? RDZ_CELL_FILLED
                                     : RDZ_CELL_OUTSIDE;
    free(filled.cells);
    return RIDGEZ_OK;
}

void rdz_keep_wide_patches(uint8_t *cells, int width, int height)
{
    grid patches = {cells, width, height};
    spread(&patches, false, BLOT_RADIUS, false);
    spread(&patches, true, BLOT_RADIUS, false);
}
