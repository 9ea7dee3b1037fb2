/* The warps that alignments and matrices become. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/lib/align/fingers.h"
#include "tests/support/patterns.h"
#include "tools/lab/match/known_pose.h"
#include <ridgez_print.h>

#include <criterion/criterion.h>
#include <math.h>

/* The share of X's finger on which Y, once warped, has the other colour. */
static double mismatch(const ridgez_bitmap *x, const ridgez_bitmap *y, const rdz_warp *warp)
{
    ridgez_bitmap area;
    uint8_t *greys = malloc(rdz_bitmap_pixels(x));
    cr_assert(greys);
    cr_assert_not(rdz_warp_apply(warp, y, x->width, x->height, greys, x->width));
    cr_assert_not(ridgez_finger_area(x, &area));
    double wrong = 0;
    for (uint32_t i = 0; i < rdz_bitmap_pixels(x); i++)
        wrong += ridgez_bitmap_get(&area, i % x->width, i / x->width) &&
                 ridgez_bitmap_get(x, i % x->width, i / x->width) != (greys[i] > RDZ_WARP_INK / 2);
    wrong /= (double)ridgez_bitmap_count_ink(&area);
    free(greys);
    ridgez_bitmap_free(&area);
    return wrong;
}

Test(to_warp, a_print_on_itself_is_the_identity)
{
    ridgez_bitmap print = impression_of(1, 2);
    rdz_warp warp, identity = RDZ_IDENTITY_WARP;
    align_bitmaps(&print, &print, &warp);
    cr_expect_arr_eq(&warp, &identity, sizeof warp);
    ridgez_bitmap_free(&print);
}

Test(to_warp, the_field_undoes_a_stretch_of_a_whole_ridge)
{
    ridgez_bitmap y = impression_of(2, 2), x = blank_bitmap(y.width, y.height);
    for (uint32_t row = 0; row < x.height; row++) {
        for (uint32_t column = 0; column < x.width; column++) {
            int u = (int)lround(column + 8 * sin(row / 70.0)),
                v = (int)lround(row + 7 * cos(column / 60.0));
            rdz_bitmap_set(&x, column, row,
                           ridgez_bitmap_get(&y, (uint32_t)rdz_clamp(u, 0, (int)y.width - 1),
                                             (uint32_t)rdz_clamp(v, 0, (int)y.height - 1)));
        }
    }
    rdz_warp elastic, rigid;
    ridgez_alignment found = align_bitmaps(&x, &y, &elastic);
    cr_assert_not(rdz_matrix_warp(found.matrix, &x, &y, &rigid));
    cr_expect_gt(mismatch(&x, &y, &rigid), 0.25);
    cr_expect_lt(mismatch(&x, &y, &elastic), 0.05);
    ridgez_bitmap_free(&x);
    ridgez_bitmap_free(&y);
}

Test(to_warp, prints_that_are_analysed_reduced_fit_at_full_size)
{
    ridgez_bitmap print = impression_of(3, 2), large;
    cr_assert_not(known_pose_draw(&print, &(ridgez_pose){0.3, 0.4, 0.4}, &large));
    rdz_warp warp;
    align_bitmaps(&print, &large, &warp);
    cr_expect_lt(mismatch(&print, &large, &warp), 0.01);
    align_bitmaps(&large, &print, &warp);
    cr_expect_lt(mismatch(&large, &print, &warp), 0.02);
    ridgez_bitmap_free(&print);
    ridgez_bitmap_free(&large);
}

Test(to_warp, a_reversed_alignment_fits_as_well_as_a_found_one)
{
    ridgez_bitmap first = impression_of(2, 1), second = impression_of(2, 2),
                  other = impression_of(3, 1);
    ridgez_print *x = print_of(&first), *y = print_of(&second), *non_mate = print_of(&other);
    ridgez_alignment found;
    rdz_warp direct, reversed;
    align_bitmaps(&first, &second, &direct);
    cr_assert_not(rdz_align_quickly(y, x, &found));
    rdz_alignment_reverse(&found);
    cr_assert_not(rdz_alignment_warp(x, y, &found, &reversed));
    cr_expect_float_eq(mismatch(&first, &second, &reversed), mismatch(&first, &second, &direct),
                       0.005);
    double by_mate, by_non_mate;
    cr_assert_not(rdz_alignment_saving(x, y, &found, &by_mate) ||
                  rdz_align_quickly(x, non_mate, &found) ||
                  rdz_alignment_saving(x, non_mate, &found, &by_non_mate));
    cr_expect_gt(by_mate, 3 * by_non_mate);
    ridgez_print_free(x);
    ridgez_print_free(y);
    ridgez_print_free(non_mate);
    ridgez_bitmap_free(&first);
    ridgez_bitmap_free(&second);
    ridgez_bitmap_free(&other);
}

Test(to_warp, a_matrix_is_kept_as_given)
{
    ridgez_bitmap print = impression_of(1, 1), crop = crop_of(&print, 90, 120, 75, 75);
    rdz_warp warp;
    cr_assert_not(rdz_matrix_warp((double[]){1, 0, -90, 0, 1, -120}, &crop, &print, &warp));
    cr_expect_eq(mismatch(&crop, &print, &warp), 0);
    ridgez_bitmap_free(&print);
    ridgez_bitmap_free(&crop);
}

Test(to_warp, impossible_matrices_are_refused)
{
    const double matrices[][6] = {{1, 2, 0, 2, 4, 0},        {NAN, 0, 0, 0, 1, 0},
                                  {1, 0, INFINITY, 0, 1, 0}, {0.01, 0, 0, 0, 1, 0},
                                  {1e9, 0, 0, 0, 1, 0},      {1, 0, 0, 0, 1, 1e9}};
    const ridgez_bitmap size = {100, 100, NULL};
    rdz_warp warp;
    for (size_t i = 0; i < RDZ_COUNT(matrices); i++)
        cr_expect_eq(rdz_matrix_warp(matrices[i], &size, &size, &warp), RIDGEZ_ERROR_ARGUMENT,
                     "%zu", i);
}

Test(to_warp, draws_y_by_a_given_matrix_in_either_polarity)
{
    ridgez_bitmap print = ridge_bitmap(90, 80, 1), crop = crop_of(&print, 20, 30, 40, 45);
    ridgez_print *x, *y;
    ridgez_alignment given;
    cr_assert_not(ridgez_print_create(&(ridgez_image){.bitmap = crop}, &x) ||
                  ridgez_print_create(&(ridgez_image){.bitmap = print}, &y) ||
                  ridgez_alignment_from_matrix((double[]){1, 0, -20, 0, 1, -30}, &given));
    cr_expect(given.aligned && given.rigid && given.pose.scale_x == 1 && given.pose.shift_y == -30);
    for (int negated = 0; negated < 2; negated++) {
        ridgez_image warped;
        given.negated = negated;
        cr_assert_not(ridgez_warp(x, y, &given, &warped));
        int wrong = 0;
        for (uint32_t i = 0; i < rdz_bitmap_pixels(&crop); i++) {
            bool ink = ridgez_bitmap_get(&crop, i % crop.width, i / crop.width) != negated;
            wrong += warped.raster.samples[i] != (ink ? 0 : warped.raster.maxval);
        }
        cr_expect_eq(wrong, 0);
        ridgez_image_free(&warped);
    }
    ridgez_print_free(x);
    ridgez_print_free(y);
    ridgez_bitmap_free(&print);
    ridgez_bitmap_free(&crop);
}
