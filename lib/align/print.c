/* Analyses a page into a ridgez_print: step 1 in align.c. */
#include "lib/align/print.h"

#include "lib/align/align.h"
#include "lib/base/bitmap.h"

#include <stdlib.h>

/* A usable print shows about two ridges each way, or more. These are in window pixels. */
enum {
    LEAST_AREA = 256,
    LEAST_SIDE = 12
};

/* Copies a bi-level page, or binarizes a grey one. A grey page without a finger becomes blank. */
static ridgez_status make_bitmap(ridgez_print *print, const ridgez_image *page)
{
    ridgez_bitmap *bitmap = &print->bitmap;
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        if (!rdz_bitmap_valid(&page->bitmap))
            return RIDGEZ_ERROR_ARGUMENT;
        return rdz_bitmap_copy(bitmap, &page->bitmap);
    }
    ridgez_status status = ridgez_binarizer_choose(page, NULL, &print->binarizer);
    if (!status)
        status = ridgez_binarizer_draw(page, &print->binarizer, NULL, bitmap);
    if (status == RIDGEZ_ERROR_NO_FINGER)
        return rdz_bitmap_create(bitmap, page->raster.width, page->raster.height);
    return status;
}

static ridgez_status analyse(ridgez_print *print)
{
    const rdz_ridge_map *map = &print->map;
    ridgez_status status = rdz_ridge_map_create(&print->map, &print->bitmap);
    if (status)
        return status;
    print->usable = map->area >= LEAST_AREA && map->window.width >= LEAST_SIDE &&
                    map->window.height >= LEAST_SIDE;
    if (!print->usable)
        return RIDGEZ_OK;
    status = rdz_find_minutiae(map, &print->minutiae);
    if (status)
        return status;
    const rdz_point unscaled = {1, 1};
    print->neighbourhoods = rdz_minutia_neighbourhoods(map, &print->minutiae, unscaled);
    if (!print->neighbourhoods)
        return RIDGEZ_ERROR_MEMORY;
    status = rdz_ridge_blocks_create(&print->blocks, map);
    if (status)
        return status;
    return rdz_stretch_basis_create(&print->basis, map, &print->blocks);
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
    if (!ridgez_resolution_ppi(&page->resolution, &made->ppi_x, &made->ppi_y)) {
        made->ppi_x = 0;
        made->ppi_y = 0;
    }
    made->lossy = page->lossy;
    ridgez_status status = make_bitmap(made, page);
    if (!status)
        status = analyse(made);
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
    free(print->neighbourhoods);
    rdz_ridge_blocks_free(&print->blocks);
    rdz_stretch_basis_free(&print->basis);
    free(print);
}

const ridgez_bitmap *ridgez_print_bitmap(const ridgez_print *print)
{
    return print ? &print->bitmap : NULL;
}

void rdz_print_describe(const ridgez_print *print, rdz_descriptor *descriptor)
{
    rdz_describe_minutiae(&print->map, &print->minutiae, descriptor);
}

/* A window pixel stands for a square of the bitmap's pixels, and lies at the middle of it. */
rdz_affine rdz_window_to_bitmap(const ridgez_print *print)
{
    const rdz_window *window = &print->map.window;
    double side = window->reduction;
    double middle = (side - 1) / 2;
    return (rdz_affine){{side, 0, window->left + middle, 0, side, window->top + middle}};
}

rdz_affine rdz_bitmap_to_window(const ridgez_print *print)
{
    return rdz_affine_invert(rdz_window_to_bitmap(print));
}
