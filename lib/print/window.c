/* The part of a print that analysis looks at: the finger's bounding box, reduced if large. */
#include "lib/print/window.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

rdz_window rdz_window_around(const ridgez_bitmap *area, int least_reduction)
{
    int left = RIDGEZ_MAX_SIDE, top = RIDGEZ_MAX_SIDE, right = 0, bottom = 0;
    int stride = (int)rdz_bitmap_stride(area);
    for (int y = 0; y < (int)area->height; y++) {
        const uint8_t *row = rdz_bitmap_row(area, (uint32_t)y);
        for (int i = 0; i < stride; i++) {
            if (!row[i])
                continue;
            left = rdz_min(left, 8 * i);
            right = rdz_max(right, rdz_min(8 * i + 8, (int)area->width));
            top = rdz_min(top, y);
            bottom = y + 1;
        }
    }
    for (int reduction = least_reduction;; reduction++) {
        int width = (right - left) / reduction, height = (bottom - top) / reduction;
        if (width <= 0 || height <= 0)
            return (rdz_window){.reduction = 1};
        if (rdz_max(width, height) <= RDZ_WINDOW_MAX_SIDE &&
            width * height <= RDZ_WINDOW_MAX_PIXELS)
            return (rdz_window){left, top, reduction, width, height};
    }
}

ridgez_status rdz_window_read(const rdz_window *window, const ridgez_bitmap *bitmap,
                              rdz_plane *plane)
{
    ridgez_status status = rdz_plane_create(plane, window->width, window->height);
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
    return status;
}
