/* Crops, turning and the bootstrap. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/paper/view.h"
#include "tools/study/figures.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Straight ridges at an angle, all finger from the column `first` on. */
static paper_print stripes(double angle, uint32_t first)
{
    paper_print print = {0};
    cr_assert(!rdz_bitmap_create(&print.bitmap, 240, 200));
    cr_assert(!rdz_bitmap_create(&print.area, 240, 200));
    for (uint32_t y = 0; y < 200; y++)
        for (uint32_t x = first; x < 240; x++) {
            rdz_bitmap_set(&print.bitmap, x, y, sin(0.7 * (y * cos(angle) - x * sin(angle))) > 0);
            rdz_bitmap_set(&print.area, x, y, true);
        }
    return print;
}

static void free_print(paper_print *print)
{
    ridgez_bitmap_free(&print->bitmap);
    ridgez_bitmap_free(&print->area);
}

Test(crops, lie_on_the_finger)
{
    paper_print print = stripes(0, 100);
    const paper_set set = {&print, 1, NULL, 0};
    rdz_random random = {1};
    int32_t leftmost = 240, rightmost = 0;
    for (int i = 0; i < 200; i++) {
        crop cut = crop_of_print(0, 120);
        cr_assert(!crop_place(&set, &cut, &random));
        cr_expect(cut.top >= 0 && cut.top <= 80);
        leftmost = cut.left < leftmost ? cut.left : leftmost;
        rightmost = cut.left > rightmost ? cut.left : rightmost;
    }
    cr_expect(leftmost == 100 && rightmost == 120);
    cr_expect(crop_place(&set, &(crop){.side = 160}, &random) == RIDGEZ_ERROR_NOT_FOUND);
    free_print(&print);
}

static unsigned middle_angle(const rdz_omap *map)
{
    return map->angles[map->rows / 2 * map->columns + map->columns / 2];
}

Test(crops, free_and_paid_maps_agree_and_a_table_sees_level_ridges)
{
    const rdz_shape network = recipe_shape(&BEST_MODEL);
    const rdz_shape table = recipe_shape(&(recipe){.kind = KIND_LUT, .radius = 2});
    for (unsigned angle = 0; angle < RDZ_OMAP_ANGLES; angle += 2) {
        paper_print print = stripes(angle * M_PI / RDZ_OMAP_ANGLES, 0);
        const paper_set set = {&print, 1, NULL, 0};
        const crop cut = {.left = 80, .top = 60, .side = 80};
        crop_view view;
        for (int map = FREE_MAP; map <= RDZ_OMAP_FINEST; map += RDZ_OMAP_FINEST - FREE_MAP) {
            cr_assert(!view_create(&view, &set, &cut, &network, map, 0));
            cr_expect_eq(middle_angle(&view.map), angle);
            cr_expect_eq(ridgez_bitmap_count_ink(&view.counted), 80 * 80);
            view_free(&view);
        }
        rdz_omap turned;
        cr_assert(!view_create(&view, &set, &cut, &table, FREE_MAP, 0));
        cr_assert(!rdz_omap_estimate(&turned, &view.pixels, RDZ_OMAP_COARSEST));
        cr_expect_eq(middle_angle(&turned), 0);
        rdz_omap_free(&turned);
        view_free(&view);
        free_print(&print);
    }
}

Test(bootstrap, resamples_fingers_and_pairs_the_terms)
{
    enum {
        FINGERS = 100,
        COUNT = 4 * FINGERS
    };
    sample first[COUNT], second[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        first[i] = (sample){i / 4, 10, .sums = {i / 4 % 2 ? 10 : 0}};
        second[i] = first[i];
        second[i].sums[BITS] += 2;
    }
    quantity a = mean_of(&(measurement){.count = COUNT, .samples = first}, BITS);
    quantity b = mean_of(&(measurement){.count = COUNT, .samples = second}, BITS);
    interval mean = quantity_interval(a, 1), gap = quantity_interval(quantity_add(b, -1, a), 1);
    cr_expect(mean.value == 0.5 && mean.pixels == 10 * COUNT);
    /* Resampling the crops would give half this width. */
    cr_expect_float_eq(mean.high - mean.low, 2 * 1.96 * 0.5 / sqrt(FINGERS), 0.025);
    cr_expect_float_eq(gap.low, 0.2, 1e-12);
    cr_expect_float_eq(gap.high, 0.2, 1e-12);
    a.terms[0].count = 4;
    cr_expect(isnan(quantity_interval(a, 1).value));
}
