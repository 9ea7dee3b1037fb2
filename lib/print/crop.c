/* Picks a random square within an area, and cuts it from a page.
 *
 * The side of the largest square that ends at a pixel follows from those at its three earlier
 * neighbours. So one pass over the area finds every place, whatever the side. */
#include "lib/print/crop.h"

#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/random.h"

#include <stdlib.h>

ridgez_status rdz_choose_square(const ridgez_bitmap *area, uint32_t side, uint64_t seed,
                                ridgez_square *square)
{
    *square = (ridgez_square){0};
    /* These are the largest sides in the row above, and then in this row. */
    int32_t *sides = calloc(area->width, sizeof *sides);
    if (!sides)
        return RIDGEZ_ERROR_MEMORY;
    rdz_random random = {seed};
    uint32_t places = 0;
    for (uint32_t row = 0; row < area->height; row++) {
        int32_t left = 0;
        int32_t above_left = 0;
        for (uint32_t column = 0; column < area->width; column++) {
            int32_t above = sides[column];
            int32_t largest = 0;
            if (ridgez_bitmap_get(area, column, row))
                largest = 1 + rdz_min(left, rdz_min(above, above_left));
            sides[column] = largest;
            left = largest;
            above_left = above;
            if ((uint32_t)largest < side)
                continue;
            /* The Nth place replaces the choice with a chance of 1 / N, so all are equally likely.
             */
            places++;
            if (rdz_random_below(&random, places) == 0)
                *square =
                    (ridgez_square){.left = column + 1 - side, .top = row + 1 - side, .side = side};
        }
    }
    free(sides);
    return places ? RIDGEZ_OK : RIDGEZ_ERROR_NO_FINGER;
}

uint64_t rdz_page_seed(const ridgez_image *page, uint32_t seed)
{
    return (uint64_t)rdz_page_checksum(page) << 32 | seed;
}

static ridgez_status cut_raster(const ridgez_raster *from, ridgez_square square, ridgez_image *crop)
{
    crop->raster = (ridgez_raster){square.side, square.side, from->maxval, NULL};
    ridgez_status status = rdz_page_allocate(crop);
    for (size_t row = 0; !status && row < square.side; row++)
        memcpy(crop->raster.samples + row * square.side,
               from->samples + (square.top + row) * from->width + square.left,
               square.side * sizeof *from->samples);
    return status;
}

ridgez_status rdz_cut_square(const ridgez_image *page, ridgez_square square, ridgez_image *crop)
{
    *crop = (ridgez_image){.kind = page->kind,
                           .resolution = page->resolution,
                           .format = page->format,
                           .binarized = page->binarized,
                           .lossy = page->lossy};
    ridgez_status status;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        status = rdz_bitmap_cut(&crop->bitmap, &page->bitmap, square.left, square.top, square.side);
    else
        status = cut_raster(&page->raster, square, crop);
    if (status)
        *crop = (ridgez_image){0};
    return status;
}

bool rdz_is_area_of(const ridgez_bitmap *area, const ridgez_image *page)
{
    return rdz_bitmap_valid(area) && area->width == ridgez_image_width(page) &&
           area->height == ridgez_image_height(page);
}

ridgez_status ridgez_crop(const ridgez_image *page, const ridgez_bitmap *area, uint32_t side,
                          uint32_t seed, ridgez_image *crop, ridgez_square *square)
{
    if (crop)
        *crop = (ridgez_image){0};
    if (square)
        *square = (ridgez_square){0};
    if (!page || !crop || !side || page->kind == RIDGEZ_KIND_COLOUR || !rdz_pixels_valid(page) ||
        (area && !rdz_is_area_of(area, page)))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_bitmap finger = {0};
    ridgez_square chosen;
    ridgez_status status = area ? RIDGEZ_OK : ridgez_page_area(page, &finger);
    if (!status)
        status = rdz_choose_square(area ? area : &finger, side, rdz_page_seed(page, seed), &chosen);
    if (!status)
        status = rdz_cut_square(page, chosen, crop);
    if (!status && square)
        *square = chosen;
    ridgez_bitmap_free(&finger);
    return status;
}
