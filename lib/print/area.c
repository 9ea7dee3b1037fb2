/* The finger area: cells of 4x4 pixels that hold an edge, joined and rid of specks and lines. */
#include "lib/ridgez_print.h"

#include "lib/base/bitmap.h"
#include "lib/print/distance.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELL = 4,
    INSIDE = 0,
    OUTSIDE = RDZ_DISTANCE_FAR,
    /* Radii, in thirds of a cell. */
    VALLEY_RADIUS = 7,
    SPECK_RADIUS = 13,
    BLOT_RADIUS = 27
};

typedef struct {
    int width, height;
    size_t count;
    uint8_t *cells;
} grid;

/* The pixels of one byte that differ from the pixel to the left or the one above. */
static unsigned edges_at(const uint8_t *row, const uint8_t *above, size_t i)
{
    unsigned byte = row[i], carry = i ? (row[i - 1] & 1U) << 7 : byte & 0x80;
    return (byte ^ (byte >> 1 | carry)) | (byte ^ above[i]);
}

static void mark_edges(const ridgez_bitmap *print, grid *area)
{
    size_t stride = rdz_bitmap_stride(print);
    memset(area->cells, OUTSIDE, area->count);
    for (uint32_t y = 0; y < print->height; y++) {
        const uint8_t *row = rdz_bitmap_row(print, y), *above = y ? row - stride : row;
        uint8_t *cells = area->cells + (size_t)(y / CELL) * (size_t)area->width;
        for (size_t i = 0; i < stride; i++) {
            unsigned edges = edges_at(row, above, i);
            if (i + 1 == stride)
                edges &= rdz_bitmap_tail_mask(print);
            if (edges & 0xf0)
                cells[2 * i] = INSIDE;
            if (edges & 0x0f)
                cells[2 * i + 1] = INSIDE;
        }
    }
}

/* Grows the inside by `radius`, then swaps inside and outside. Twice is a closing. */
static void grow_and_swap(grid *area, int radius, int surroundings)
{
    rdz_distance_transform(area->cells, area->width, area->height, surroundings);
    for (size_t i = 0; i < area->count; i++)
        area->cells[i] = area->cells[i] <= radius ? OUTSIDE : INSIDE;
}

static void paint(const grid *area, const uint8_t *ridged, ridgez_bitmap *bitmap)
{
    for (uint32_t y = 0; y < bitmap->height; y++) {
        uint8_t *row = rdz_bitmap_row(bitmap, y);
        size_t first = (size_t)(y / CELL) * (size_t)area->width;
        for (size_t x = 0; x < (size_t)area->width; x++)
            if (area->cells[first + x] == INSIDE || ridged[first + x] == INSIDE)
                row[x / 2] |= x % 2 ? 0x0f : 0xf0;
        row[rdz_bitmap_stride(bitmap) - 1] &= rdz_bitmap_tail_mask(bitmap);
    }
}

ridgez_status ridgez_finger_area(const ridgez_bitmap *print, ridgez_bitmap *area)
{
    if (area)
        *area = (ridgez_bitmap){0};
    if (!area || !print || !rdz_bitmap_valid(print))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_bitmap_create(area, print->width, print->height);
    if (status)
        return status;
    grid found = {.width = ((int)print->width + CELL - 1) / CELL,
                  .height = ((int)print->height + CELL - 1) / CELL};
    found.count = (size_t)found.width * (size_t)found.height;
    found.cells = calloc(2, found.count);
    if (!found.cells) {
        ridgez_bitmap_free(area);
        return RIDGEZ_ERROR_MEMORY;
    }
    mark_edges(print, &found);
    grow_and_swap(&found, VALLEY_RADIUS, OUTSIDE);
    grow_and_swap(&found, VALLEY_RADIUS + SPECK_RADIUS, OUTSIDE);
    grow_and_swap(&found, SPECK_RADIUS, OUTSIDE);
    uint8_t *ridged = found.cells + found.count;
    for (size_t i = 0; i < found.count; i++)
        ridged[i] = found.cells[i] = (uint8_t)~found.cells[i];
    /* Blots and dry patches are filled, but not the margin between the finger and the frame. */
    grow_and_swap(&found, BLOT_RADIUS, OUTSIDE);
    grow_and_swap(&found, BLOT_RADIUS, INSIDE);
    paint(&found, ridged, area);
    free(found.cells);
    return RIDGEZ_OK;
}
