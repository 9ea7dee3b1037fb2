/* Crops, maps, the search, intervals, and the names of the paper's sets. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/lab/paper/view.h"
#include "tools/lab/study/figures.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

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
    const paper_set set = {.prints = &print, .count = 1};
    rdz_random random = {1};
    int32_t leftmost = 240, rightmost = 0;
    for (int i = 0; i < 200; i++) {
        crop cut = crop_of_print(0, 120);
        cr_assert(!crop_place(&set, &cut, &random));
        cr_expect(cut.top >= 0 && cut.top <= 80);
        leftmost = rdz_min(leftmost, cut.left);
        rightmost = rdz_max(rightmost, cut.left);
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
    const int maps[] = {FREE_MAP, RDZ_OMAP_FINEST};
    const recipe network = BEST_MODEL;
    const recipe full = {.radius = 1, .map = MAP_IN_CONTEXT};
    const recipe table = {.kind = KIND_LUT, .radius = 2, .turned = true};
    for (unsigned angle = 0; angle < RDZ_OMAP_ANGLES; angle += 2) {
        paper_print print = stripes(angle * M_PI / RDZ_OMAP_ANGLES, 0);
        const paper_set set = {.prints = &print, .count = 1};
        const crop cut = {.left = 80, .top = 60, .side = 80};
        crop_view view;
        for (size_t i = 0; i < RDZ_COUNT(maps); i++) {
            cr_assert(!view_create(&view, &set, &cut, &network, maps[i], 0));
            cr_expect_eq(middle_angle(&view.map), angle);
            cr_expect_eq(ridgez_bitmap_count_ink(&view.counted), 80 * 80);
            view_free(&view);
        }
        cr_assert(!view_create(&view, &set, &cut, &full, FREE_MAP, 0));
        size_t middle = view.pixels.width / 2;
        double degrees = view.degrees[middle * view.pixels.width + middle];
        cr_expect_leq(fabs(remainder(degrees - 180.0 * angle / RDZ_OMAP_ANGLES, 180)), 3);
        view_free(&view);
        rdz_omap turned;
        cr_assert(!view_create(&view, &set, &cut, &table, FREE_MAP, 0));
        cr_assert(!rdz_omap_estimate(&turned, &view.pixels, RDZ_OMAP_COARSEST));
        cr_expect_eq(middle_angle(&turned), 0);
        rdz_omap_free(&turned);
        view_free(&view);
        free_print(&print);
    }
}

static paper_print noise(rdz_random *random)
{
    paper_print print = stripes(0, 0);
    for (size_t i = 0; i < rdz_bitmap_size(&print.bitmap); i++)
        print.bitmap.bits[i] = (uint8_t)rdz_random_next(random);
    return print;
}

/* Noise gives many ties, which the view's search and the codec's must break alike. */
Test(crops, give_the_inputs_that_the_codec_would)
{
    rdz_random random = {1};
    paper_print prints[] = {noise(&random), noise(&random)};
    const paper_set set = {.prints = prints, .count = 2};
    crop cut = crop_of_pair(&(paper_pair){0, 1, .pose = {{1, 0, 3, 0, 1, -2}}}, false, 44);
    cut.left = cut.top = 40;
    for (int deform = 0; deform <= PAPER_MAX_DEFORM; deform++) {
        const recipe model = CHANNEL_MODEL(deform ? deform + 2 : 0);
        const rdz_shape shape = recipe_shape(&model);
        crop_view view;
        example_pool ours, theirs;
        size_t filled = 0, count = 44 * 44;
        cr_assert(!view_create(&view, &set, &cut, &model, RDZ_OMAP_FINEST, deform));
        cr_assert(examples_create(&ours, &shape, 0, count) &&
                  examples_create(&theirs, &shape, 0, count));
        cr_assert(!view_examples(&view, &ours, &filled, NULL) && filled == count);
        const rdz_scene scene = {.width = 44,
                                 .height = 44,
                                 .map = &view.map,
                                 .reference = &view.reference,
                                 .deform = deform};
        rdz_walk walk;
        cr_assert(!rdz_walk_start(&walk, &shape, &scene));
        for (filled = 0; walk.y < scene.height; rdz_walk_next_row(&walk))
            for (rdz_walk_cursor at = rdz_walk_row_start(&walk); at.x < scene.width;) {
                unsigned pixel = ridgez_bitmap_get(&view.pixels, at.x, walk.y);
                examples_add(&theirs, filled++, &walk, at, pixel, NULL);
                rdz_walk_advance(&walk, &shape, &at, pixel, 1);
            }
        cr_expect_arr_eq(ours.records, theirs.records, count * ours.record_size, "R = %d", deform);
        rdz_walk_free(&walk);
        examples_free(&ours);
        examples_free(&theirs);
        view_free(&view);
    }
    free_print(prints);
    free_print(prints + 1);
}

/* Y is X moved by (-12, 8), and its part lies 40 pixels further right. */
Test(crops, that_were_aligned_count_their_overlap_alone)
{
    paper_print prints[] = {stripes(0, 0), stripes(0, 0)};
    const paper_set set = {.prints = prints, .count = 2};
    const paper_pair pair = {0,
                             1,
                             PAIRS_CROPPED,
                             .x_part = {40, 20, 120},
                             .y_part = {68, 28, 120},
                             .pose = {{1, 0, 12, 0, 1, -8}}};
    for (int swapped = 0; swapped < 2; swapped++) {
        crop cut = crop_of_pair(&pair, swapped, 120);
        crop_view view;
        cr_assert(!crop_place(&set, &cut, &(rdz_random){1}));
        cr_expect_eq(cut.left, swapped ? 68 : 40);
        cr_assert(!view_create(&view, &set, &cut, &BEST_MODEL, FREE_MAP, 0));
        cr_expect_eq(ridgez_bitmap_count_ink(&view.counted), 80 * 120);
        view_free(&view);
    }
    free_print(prints);
    free_print(prints + 1);
}

Test(published, sets_are_found_by_their_names)
{
    cr_expect_str_eq(published_find("data/FVC2002/Dbs/Db3_b/")->name, "FVC2002 DB3");
    cr_expect_str_eq(published_find("fvc2002/sets/fvc_2004-db1.csv")->name, "FVC2004 DB1");
    cr_expect_null(published_find("fvc2002-db4"));
    cr_expect_null(published_find("fvc2000/DB1_B"));
    cr_expect_null(published_find("DB1_B"));
}

Test(intervals, are_over_fingers_and_pair_the_terms)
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
    reading mean = quantity_read(a), gap = quantity_read(quantity_add(b, -1, a));
    cr_expect(mean.value == 0.5 && mean.pixels == 10 * COUNT);
    /* Leaving out single crops would give half this width. */
    cr_expect_float_eq(mean.high - mean.low, 2 * 1.96 * 0.5 / sqrt(FINGERS), 0.025);
    cr_expect_float_eq(gap.low, 0.2, 1e-12);
    cr_expect_float_eq(gap.high, 0.2, 1e-12);
    a.terms[0].count = 4;
    cr_expect(isnan(quantity_read(a).value));
}
