/* Random squares of a page. */
#include "lib/base/bitmap.h"
#include <ridgez.h>

#include <criterion/criterion.h>

enum {
    WIDTH = 9,
    HEIGHT = 7
};

Test(crop, takes_each_place_in_the_area_about_as_often)
{
    uint16_t samples[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        samples[i] = (uint16_t)i;
    const ridgez_image page = {.kind = RIDGEZ_KIND_GREY, .raster = {WIDTH, HEIGHT, 99, samples}};
    /* One hole leaves 8 of the 24 places for a square of 4. */
    ridgez_bitmap area;
    cr_assert_not(rdz_bitmap_create(&area, WIDTH, HEIGHT));
    rdz_bitmap_invert(&area);
    rdz_bitmap_set(&area, 3, 3, false);
    int counts[HEIGHT][WIDTH] = {0};
    for (uint32_t seed = 0; seed < 1600; seed++) {
        ridgez_image crop;
        ridgez_square square;
        cr_assert_not(ridgez_crop(&page, &area, 4, seed, &crop, &square));
        cr_assert(crop.raster.width == 4 && crop.raster.maxval == 99 && square.side == 4);
        cr_assert_eq(crop.raster.samples[4 * 3 + 2], (square.top + 3) * WIDTH + square.left + 2);
        counts[square.top][square.left]++;
        ridgez_image_free(&crop);
    }
    for (int top = 0; top < HEIGHT; top++) {
        for (int left = 0; left < WIDTH; left++) {
            bool fits = top <= 3 && (left == 4 || left == 5);
            cr_expect(fits ? abs(counts[top][left] - 200) < 50 : counts[top][left] == 0);
        }
    }
    ridgez_image crop;
    cr_expect_eq(ridgez_crop(&page, &area, 6, 1, &crop, NULL), RIDGEZ_ERROR_NO_FINGER);
    cr_expect_eq(ridgez_crop(&page, &area, UINT32_MAX, 1, &crop, NULL), RIDGEZ_ERROR_NO_FINGER);
    cr_expect_eq(ridgez_crop(&page, &area, 0, 1, &crop, NULL), RIDGEZ_ERROR_ARGUMENT);
    area.height--;
    cr_expect_eq(ridgez_crop(&page, &area, 2, 1, &crop, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_null(crop.raster.samples);
    ridgez_bitmap_free(&area);
}
