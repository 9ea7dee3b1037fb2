/* The features of one print. */
#include "lib/align/print.h"

#include "lib/base/bitmap.h"

#include <stdlib.h>

static ridgez_status bilevel_view(const ridgez_image *page, ridgez_bitmap *bitmap)
{
    if (page->kind != RIDGEZ_KIND_BILEVEL)
        return RIDGEZ_ERROR_NOT_BILEVEL;
    return rdz_bitmap_valid(&page->bitmap) ? rdz_bitmap_copy(bitmap, &page->bitmap)
                                           : RIDGEZ_ERROR_ARGUMENT;
}

ridgez_status ridgez_print_create(const ridgez_image *page, ridgez_print **print)
{
    if (print)
        *print = NULL;
    if (!page || !print)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_print *made = calloc(1, sizeof *made);
    if (!made)
        return RIDGEZ_ERROR_MEMORY;
    if (!ridgez_resolution_ppi(&page->resolution, &made->ppi_x, &made->ppi_y))
        made->ppi_x = made->ppi_y = 0;
    ridgez_status status = bilevel_view(page, &made->bitmap);
    if (!status)
        status = rdz_ridge_map_create(&made->map, &made->bitmap);
    if (!status)
        status = rdz_find_minutiae(&made->map, &made->minutiae);
    if (status)
        ridgez_print_free(made);
    else
        *print = made;
    return status;
}

void ridgez_print_free(ridgez_print *print)
{
    if (!print)
        return;
    ridgez_bitmap_free(&print->bitmap);
    rdz_ridge_map_free(&print->map);
    free(print);
}

const ridgez_bitmap *ridgez_print_bitmap(const ridgez_print *print)
{
    return print ? &print->bitmap : NULL;
}

rdz_affine rdz_print_frame(const ridgez_print *print)
{
    const rdz_window *window = &print->map.window;
    double side = window->reduction, middle = (side - 1) / 2;
    return (rdz_affine){{side, 0, window->left + middle, 0, side, window->top + middle}};
}

bool rdz_print_usable(const ridgez_print *print)
{
    enum {
        LEAST_AREA = 256,
        LEAST_SIDE = 12
    };
    const rdz_ridge_map *map = &print->map;
    return map->area >= LEAST_AREA && map->window.width >= LEAST_SIDE &&
           map->window.height >= LEAST_SIDE;
}
