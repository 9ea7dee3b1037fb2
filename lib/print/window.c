/* Chooses the window around a finger area, and reads a print's pixels through it (see area.h). */
#include "lib/print/area.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/print/flow.h"

#include <string.h>

/* `right` and `bottom` are exclusive. */
typedef struct {
    int left, top, right, bottom;
} box;

/* The box is rounded outwards to whole bytes. An area without ink gives one of negative size. */
static box bounding_box(const ridgez_bitmap *area)
{
    box bounds = {.left = RIDGEZ_MAX_SIDE, .top = RIDGEZ_MAX_SIDE};
    int stride = (int)rdz_bitmap_stride(area);
    for (int y = 0; y < (int)area->height; y += RDZ_AREA_CELL) {
        const uint8_t *row = rdz_bitmap_row(area, (uint32_t)y);
        for (int i = 0; i < stride; i++) {
            if (!row[i])
                continue;
            bounds.left = rdz_min(bounds.left, 8 * i);
            bounds.right = rdz_max(bounds.right, rdz_min(8 * i + 8, (int)area->width));
            bounds.top = rdz_min(bounds.top, y);
            bounds.bottom = rdz_min(y + RDZ_AREA_CELL, (int)area->height);
        }
    }
    return bounds;
}

static int whole_cells(int pixels)
{
    return pixels / RDZ_FLOW_CELL * RDZ_FLOW_CELL;
}

rdz_window rdz_window_around(const ridgez_bitmap *area, int least_reduction)
{
    box bounds = bounding_box(area);
    for (int reduction = least_reduction;; reduction++) {
        int width = whole_cells((bounds.right - bounds.left) / reduction);
        int height = whole_cells((bounds.bottom - bounds.top) / reduction);
        if (width <= 0 || height <= 0)
            return (rdz_window){.reduction = 1};
        if (rdz_max(width, height) <= RDZ_WINDOW_MAX_SIDE &&
            width * height <= RDZ_WINDOW_MAX_PIXELS)
            return (rdz_window){bounds.left, bounds.top, reduction, width, height};
    }
}

/* A window starts at a whole byte and is whole nibbles wide, so one look-up gives four pixels. */
static void read_unreduced(const rdz_window *window, const ridgez_bitmap *bitmap, rdz_plane *plane)
{
    enum {
        NIBBLE = 4
    };
    float pixels_of[1 << NIBBLE][NIBBLE];
    for (int nibble = 0; nibble < 1 << NIBBLE; nibble++)
        for (int i = 0; i < NIBBLE; i++)
            pixels_of[nibble][i] = (float)(nibble >> (NIBBLE - 1 - i) & 1);
    for (int y = 0; y < plane->height; y++) {
        const uint8_t *bytes =
            rdz_bitmap_row(bitmap, (uint32_t)(window->top + y)) + window->left / 8;
        float *row = rdz_plane_row(plane, y);
        for (int x = 0; x < plane->width; x += NIBBLE) {
            int nibble = x % 8 ? bytes[x / 8] & 0x0f : bytes[x / 8] >> NIBBLE;
            memcpy(row + x, pixels_of[nibble], sizeof *pixels_of);
        }
    }
}

/* Each window pixel is the mean of a square of the bitmap's pixels. */
static void read_reduced(const rdz_window *window, const ridgez_bitmap *bitmap, rdz_plane *plane)
{
    int side = window->reduction;
    float share = 1 / (float)(side * side);
    for (int y = 0; y < plane->height * side; y++) {
        float *row = rdz_plane_row(plane, y / side);
        uint32_t from_y = (uint32_t)(window->top + y);
        for (int first_x = window->left; first_x < window->left + side; first_x++) {
            for (int x = 0; x < plane->width; x++) {
                uint32_t from_x = (uint32_t)(first_x + x * side);
                row[x] += share * (float)ridgez_bitmap_get(bitmap, from_x, from_y);
            }
        }
    }
}

ridgez_status rdz_window_read(const rdz_window *window, const ridgez_bitmap *bitmap,
                              rdz_plane *plane)
{
    ridgez_status status = rdz_plane_create(plane, window->width, window->height);
    if (status)
        return status;
    if (window->reduction == 1)
        read_unreduced(window, bitmap, plane);
    else
        read_reduced(window, bitmap, plane);
    return RIDGEZ_OK;
}
