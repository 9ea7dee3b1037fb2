/* The features of one print. */
#include "lib/align/print.h"

#include "lib/ridgez_types.h"

#include <stdlib.h>

ridgez_status rdz_print_create(ridgez_print **print, const ridgez_bitmap *bitmap,
                               const ridgez_resolution *resolution)
{
    ridgez_print *made = *print = calloc(1, sizeof *made);
    if (!made)
        return RIDGEZ_ERROR_MEMORY;
    made->width = bitmap->width;
    made->height = bitmap->height;
    if (!resolution || !ridgez_resolution_ppi(resolution, &made->ppi_x, &made->ppi_y))
        made->ppi_x = made->ppi_y = 0;
    ridgez_status status = rdz_ridge_map_create(&made->map, bitmap);
    if (!status)
        status = rdz_find_minutiae(&made->map, &made->minutiae);
    if (status) {
        ridgez_print_free(made);
        *print = NULL;
    }
    return status;
}

void ridgez_print_free(ridgez_print *print)
{
    if (print)
        rdz_ridge_map_free(&print->map);
    free(print);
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
