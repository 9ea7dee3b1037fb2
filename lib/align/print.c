/* Analysing a print, and reading an alignment of two. */
#include "lib/align/print.h"

#include "lib/align/seeds.h"
#include "lib/base/bitmap.h"
#include <ridgez_binarize.h>

#include <stdlib.h>

/* A usable print has at least about two ridges each way. */
enum {
    LEAST_AREA = 256,
    LEAST_SIDE = 12
};

static ridgez_status take_bitmap(ridgez_print *print, const ridgez_image *page)
{
    ridgez_bitmap *bitmap = &print->bitmap;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_valid(&page->bitmap) ? rdz_bitmap_copy(bitmap, &page->bitmap)
                                               : RIDGEZ_ERROR_ARGUMENT;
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
    print->usable = map->area >= LEAST_AREA && map->window.width >= LEAST_SIDE &&
                    map->window.height >= LEAST_SIDE;
    if (status || !print->usable)
        return status;
    status = rdz_find_minutiae(map, &print->minutiae);
    if (!status)
        status = rdz_survey_minutiae(print, 1, 1, &print->surroundings);
    return status ? status : rdz_blocks_create(&print->blocks, map);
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
    made->lossy = page->lossy;
    ridgez_status status = take_bitmap(made, page);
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
    free(print->surroundings);
    rdz_blocks_free(&print->blocks);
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

rdz_mapping rdz_mapping_of(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_alignment *alignment)
{
    rdz_affine to_y = rdz_affine_invert(rdz_affine_of(alignment->matrix));
    to_y = rdz_affine_chain(rdz_affine_chain(rdz_print_frame(x), to_y),
                            rdz_affine_invert(rdz_print_frame(y)));
    rdz_mapping mapping = {.x = x,
                           .y = y,
                           .negated = alignment->negated,
                           .rigid = alignment->rigid,
                           .reversed = alignment->reversed,
                           .to_y = to_y};
    memcpy(&mapping.stretch, alignment->stretch, sizeof mapping.stretch);
    return mapping;
}

rdz_point rdz_mapping_apply(const rdz_mapping *mapping, rdz_point at)
{
    enum {
        CORRECTIONS = 4
    };
    if (!mapping->rigid && !mapping->reversed)
        return rdz_stretch_place(&mapping->x->blocks, &mapping->stretch, at).at;
    /* A stretch is inverted by correcting the pose's guess by how far it lands from `at`. The pose
     * is near the stretch, so each correction leaves about a tenth of the error. */
    rdz_point guess = rdz_affine_apply(&mapping->to_y, at);
    const double *m = mapping->to_y.m;
    for (int i = 0; !mapping->rigid && i < CORRECTIONS; i++) {
        rdz_point landed = rdz_stretch_place(&mapping->y->blocks, &mapping->stretch, guess).at;
        guess.x += (float)(m[0] * (at.x - landed.x) + m[1] * (at.y - landed.y));
        guess.y += (float)(m[3] * (at.x - landed.x) + m[4] * (at.y - landed.y));
    }
    return guess;
}
