/* Where the finger is, and the window around it.
 *
 * A finger is where ink and paper alternate. Cells that hold an edge are marked; a morphological
 * closing joins them across ridges and valleys, an opening removes specks and ruled lines, and a
 * wider closing fills blots. Each dilation or erosion is a threshold on a distance transform. */
#include "lib/print/area.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/base/vectorized.h"
#include "lib/print/flow.h"
#include <ridgez_print.h>

#include <stdlib.h>
#include <string.h>

enum {
    CELL = 4, /* pixels a side: half a byte of a row */
    /* The lengths of a step to a neighbouring cell. 3 to 4 is near 1 to the root of 2. */
    STRAIGHT = 3,
    DIAGONAL = 4,
    /* A cell holds its distance from the inside. Any distance beyond the radii below will do for
     * the outside, and this one leaves room in a byte to add a step. */
    INSIDE = 0,
    OUTSIDE = 127,
    /* Radii in those lengths, so in thirds of a cell. */
    VALLEY_RADIUS = 7, /* 9 pixels */
    SPECK_RADIUS = 13, /* 17 pixels */
    BLOT_RADIUS = 27   /* 36 pixels */
};

/* A border of one cell runs around the cells, so that each has eight neighbours. */
typedef struct {
    int width, height;
    ptrdiff_t stride;
    size_t size; /* with the border */
    uint8_t *bytes;
} grid;

static uint8_t *grid_row(const grid *area, int y)
{
    return area->bytes + (y + 1) * area->stride + 1;
}

/* The pixels of one byte that differ from the pixel to the left or the one above. */
static unsigned edges_at(const uint8_t *row, const uint8_t *above, size_t i)
{
    unsigned byte = row[i], carry = i ? (row[i - 1] & 1U) << 7 : byte & 0x80;
    return (byte ^ (byte >> 1 | carry)) | (byte ^ above[i]);
}

static void mark_edges(const ridgez_bitmap *print, grid *area)
{
    size_t stride = rdz_bitmap_stride(print);
    memset(area->bytes, OUTSIDE, area->size);
    for (uint32_t y = 0; y < print->height; y++) {
        const uint8_t *row = rdz_bitmap_row(print, y), *above = y ? row - stride : row;
        uint8_t *cells = grid_row(area, (int)(y / CELL));
        for (size_t i = 0; i < stride; i++) {
            unsigned edges = edges_at(row, above, i);
            if (i + 1 == stride)
                edges &= rdz_bitmap_tail_mask(print);
            cells[2 * i] &= edges & 0xf0 ? INSIDE : OUTSIDE;
            cells[2 * i + 1] &= edges & 0x0f ? INSIDE : OUTSIDE;
        }
    }
}

static inline uint8_t nearer(uint8_t distance, uint8_t neighbour, int step)
{
    uint8_t through = (uint8_t)(neighbour + step);
    return through < distance ? through : distance;
}

/* Half of a chamfer distance transform: carries distances down and to the right if `step` is 1, or
 * up and to the left if it is -1. */
static inline void sweep(const grid *area, int step)
{
    int width = area->width, height = area->height;
    for (int y = step > 0 ? 0 : height - 1; y >= 0 && y < height; y += step) {
        uint8_t *restrict row = grid_row(area, y);
        const uint8_t *done = grid_row(area, y - step);
        for (int x = 0; x < width; x++)
            row[x] = nearer(nearer(nearer(row[x], done[x], STRAIGHT), done[x - 1], DIAGONAL),
                            done[x + 1], DIAGONAL);
        int x = step > 0 ? 0 : width - 1;
        for (int distance = row[x - step]; x >= 0 && x < width; x += step) {
            distance = rdz_min(row[x], distance + STRAIGHT);
            row[x] = (uint8_t)distance;
        }
    }
}

/* Dilates the inside by `radius`, then swaps inside and outside; so twice is a closing. `border` is
 * what lies around the page. */
RDZ_VECTORIZED static void dilate_and_swap(const grid *area, uint8_t radius, uint8_t border)
{
    memset(grid_row(area, -1) - 1, border, (size_t)area->stride);
    memset(grid_row(area, area->height) - 1, border, (size_t)area->stride);
    for (int y = 0; y < area->height; y++)
        grid_row(area, y)[-1] = grid_row(area, y)[area->width] = border;
    sweep(area, 1);
    sweep(area, -1);
    for (uint8_t *cell = area->bytes, *end = cell + area->size; cell < end; cell++)
        *cell = *cell <= radius ? OUTSIDE : INSIDE;
}

/* Inks the cells that are inside either grid. */
static void paint(const grid *first, const grid *second, ridgez_bitmap *bitmap)
{
    size_t stride = rdz_bitmap_stride(bitmap);
    for (uint32_t y = 0; y < bitmap->height; y++) {
        uint8_t *row = rdz_bitmap_row(bitmap, y);
        if (y % CELL) {
            memcpy(row, row - stride, stride);
            continue;
        }
        const uint8_t *a = grid_row(first, (int)(y / CELL)), *b = grid_row(second, (int)(y / CELL));
        for (int x = 0; x < first->width; x++)
            if (a[x] == INSIDE || b[x] == INSIDE)
                row[x / 2] |= x % 2 ? 0x0f : 0xf0;
        row[stride - 1] &= rdz_bitmap_tail_mask(bitmap);
    }
}

ridgez_status ridgez_finger_area(const ridgez_bitmap *print, ridgez_bitmap *area)
{
    if (area)
        *area = (ridgez_bitmap){0};
    if (!area || !print || !rdz_bitmap_valid(print))
        return RIDGEZ_ERROR_ARGUMENT;
    grid ridged = {.width = ((int)print->width + CELL - 1) / CELL,
                   .height = ((int)print->height + CELL - 1) / CELL};
    ridged.stride = ridged.width + 2;
    ridged.size = (size_t)ridged.stride * (size_t)(ridged.height + 2);
    ridged.bytes = calloc(2, ridged.size);
    if (!ridged.bytes || rdz_bitmap_create(area, print->width, print->height)) {
        free(ridged.bytes);
        return RIDGEZ_ERROR_MEMORY;
    }
    mark_edges(print, &ridged);
    /* A closing and an opening, whose two erosions are done as one. */
    dilate_and_swap(&ridged, VALLEY_RADIUS, OUTSIDE);
    dilate_and_swap(&ridged, VALLEY_RADIUS + SPECK_RADIUS, OUTSIDE);
    dilate_and_swap(&ridged, SPECK_RADIUS, OUTSIDE);
    grid filled = ridged;
    filled.bytes += ridged.size;
    /* Three swaps have left the inside and the outside swapped. */
    for (size_t i = 0; i < ridged.size; i++)
        filled.bytes[i] = ridged.bytes[i] = (uint8_t)(OUTSIDE - ridged.bytes[i]);
    /* Blots and dry patches are filled, but not the margin between the finger and the frame. */
    dilate_and_swap(&filled, BLOT_RADIUS, OUTSIDE);
    dilate_and_swap(&filled, BLOT_RADIUS, INSIDE);
    paint(&filled, &ridged, area);
    free(ridged.bytes);
    return RIDGEZ_OK;
}

rdz_window rdz_window_around(const ridgez_bitmap *area, int least_reduction)
{
    int left = RIDGEZ_MAX_SIDE, top = RIDGEZ_MAX_SIDE, right = 0, bottom = 0;
    int stride = (int)rdz_bitmap_stride(area);
    for (int y = 0; y < (int)area->height; y += CELL) {
        const uint8_t *row = rdz_bitmap_row(area, (uint32_t)y);
        for (int i = 0; i < stride; i++) {
            if (!row[i])
                continue;
            left = rdz_min(left, 8 * i);
            right = rdz_max(right, rdz_min(8 * i + 8, (int)area->width));
            top = rdz_min(top, y);
            bottom = rdz_min(y + CELL, (int)area->height);
        }
    }
    for (int reduction = least_reduction;; reduction++) {
        int width = (right - left) / reduction / RDZ_FLOW_CELL * RDZ_FLOW_CELL;
        int height = (bottom - top) / reduction / RDZ_FLOW_CELL * RDZ_FLOW_CELL;
        if (width <= 0 || height <= 0)
            return (rdz_window){.reduction = 1};
        if (rdz_max(width, height) <= RDZ_WINDOW_MAX_SIDE &&
            width * height <= RDZ_WINDOW_MAX_PIXELS)
            return (rdz_window){left, top, reduction, width, height};
    }
}

/* A window starts at a whole byte and is whole half bytes wide, so four pixels are one look-up. */
static void read_unreduced(const rdz_window *window, const ridgez_bitmap *bitmap, rdz_plane *plane)
{
    float pixels[1 << CELL][CELL];
    for (int bits = 0; bits < 1 << CELL; bits++)
        for (int i = 0; i < CELL; i++)
            pixels[bits][i] = (float)(bits >> (CELL - 1 - i) & 1);
    for (int y = 0; y < plane->height; y++) {
        const uint8_t *bytes =
            rdz_bitmap_row(bitmap, (uint32_t)(window->top + y)) + window->left / 8;
        float *row = rdz_plane_row(plane, y);
        for (int x = 0; x < plane->width; x += CELL)
            memcpy(row + x, pixels[x % 8 ? bytes[x / 8] & 0x0f : bytes[x / 8] >> CELL],
                   sizeof *pixels);
    }
}

static void read_reduced(const rdz_window *window, const ridgez_bitmap *bitmap, rdz_plane *plane)
{
    int side = window->reduction;
    float share = 1 / (float)(side * side);
    for (int y = 0; y < plane->height * side; y++) {
        float *row = rdz_plane_row(plane, y / side);
        uint32_t from_y = (uint32_t)(window->top + y);
        for (int first = window->left; first < window->left + side; first++)
            for (int x = 0; x < plane->width; x++)
                row[x] +=
                    share * (float)ridgez_bitmap_get(bitmap, (uint32_t)(first + x * side), from_y);
    }
}

ridgez_status rdz_window_read(const rdz_window *window, const ridgez_bitmap *bitmap,
                              rdz_plane *plane)
{
    ridgez_status status = rdz_plane_create(plane, window->width, window->height);
    if (!status)
        (window->reduction == 1 ? read_unreduced : read_reduced)(window, bitmap, plane);
    return status;
}
