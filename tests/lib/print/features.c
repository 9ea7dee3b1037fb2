/* Finger area, ridge map and minutiae, on pictures whose answers are known. */
#include "lib/base/bitmap.h"
#include "lib/print/minutiae.h"
#include "tests/support/patterns.h"
#include <ridgez_print.h>

#include <criterion/criterion.h>

enum {
    SIDE = 160,
    MIDDLE = SIDE / 2,
    RADIUS = 60
};

/* Draws a disc of ridges whose phase gains `winding` turns around the middle. Just to the right of
 * the middle, the phase is `phase`. */
static ridgez_bitmap ridge_disc(double normal, double period, int winding, double phase)
{
    ridgez_bitmap disc = blank_bitmap(SIDE, SIDE);
    for (int y = -MIDDLE; y < MIDDLE; y++) {
        for (int x = -MIDDLE; x < MIDDLE; x++) {
            double wave = 2 * M_PI * (x * cos(normal) + y * sin(normal)) / period + phase +
                          winding * atan2(y, x);
            rdz_bitmap_set(&disc, (uint32_t)(x + MIDDLE), (uint32_t)(y + MIDDLE),
                           hypot(x, y) < RADIUS && cos(wave) > 0);
        }
    }
    return disc;
}

static void paint(ridgez_bitmap *bitmap, uint32_t left, uint32_t top, uint32_t width,
                  uint32_t height, bool ink)
{
    for (uint32_t i = 0; i < width * height; i++)
        rdz_bitmap_set(bitmap, left + i % width, top + i / width, ink);
}

static rdz_minutiae minutiae_of(ridgez_bitmap print)
{
    rdz_ridge_map map;
    rdz_minutiae found;
    cr_assert_not(rdz_ridge_map_create(&map, &print));
    cr_assert_not(rdz_find_minutiae(&map, &found));
    for (int i = 0; i < found.count; i++) {
        found.list[i].at.x += (float)map.window.left;
        found.list[i].at.y += (float)map.window.top;
    }
    rdz_ridge_map_free(&map);
    ridgez_bitmap_free(&print);
    return found;
}

Test(area, covers_the_finger_and_its_blots_but_no_specks)
{
    ridgez_bitmap print = ridge_disc(0.6, 9, 0, 0), area, of_inverse;
    paint(&print, 60, 60, 40, 40, true);
    paint(&print, 14, 14, 3, 3, true);
    cr_assert_not(ridgez_finger_area(&print, &area));
    int wrong = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        div_t at = div(i, SIDE);
        double beyond = hypot(at.rem - MIDDLE, at.quot - MIDDLE) - RADIUS;
        wrong += fabs(beyond) > 6 &&
                 ridgez_bitmap_get(&area, (uint32_t)at.rem, (uint32_t)at.quot) != (beyond < 0);
    }
    cr_expect_eq(wrong, 0);
    rdz_bitmap_invert(&print);
    cr_assert_not(ridgez_finger_area(&print, &of_inverse));
    cr_expect(rdz_bitmap_equal(&area, &of_inverse));
    ridgez_bitmap_free(&print);
    ridgez_bitmap_free(&area);
    ridgez_bitmap_free(&of_inverse);
}

Test(area, is_all_of_a_crop_and_none_of_a_blank)
{
    for (uint32_t width = 49; width <= 56; width++) {
        ridgez_bitmap crop = ridge_bitmap(width, 52, width), blank = blank_bitmap(width, 52), area;
        cr_assert_not(ridgez_finger_area(&crop, &area));
        cr_expect_eq(ridgez_bitmap_count_ink(&area), rdz_bitmap_pixels(&crop));
        ridgez_bitmap_free(&area);
        rdz_bitmap_invert(&blank);
        cr_assert_not(ridgez_finger_area(&blank, &area));
        cr_expect_eq(ridgez_bitmap_count_ink(&area), 0);
        ridgez_bitmap_free(&area);
        ridgez_bitmap_free(&crop);
        ridgez_bitmap_free(&blank);
    }
}

Test(ridges, have_the_period_direction_and_phase_drawn)
{
    for (int i = 0; i < 6; i++) {
        double normal = 0.2 + 0.5 * i, period = 5.5 + 2 * i;
        ridgez_bitmap print = ridge_disc(normal, period, 0, 1);
        rdz_ridge_map map;
        cr_assert_not(rdz_ridge_map_create(&map, &print));
        rdz_ridge_point middle =
            rdz_ridge_row(&map, MIDDLE - map.window.top)[MIDDLE - map.window.left];
        cr_expect_float_eq(map.period, period, 0.05 * period);
        cr_expect_float_eq(rdz_normal(middle) * RDZ_TURN_UNIT, normal, 0.06);
        cr_expect_float_eq(rdz_phase(middle) * RDZ_TURN_UNIT, 1, 0.25);
        rdz_ridge_map_free(&map);
        ridgez_bitmap_free(&print);
    }
}

Test(minutiae, have_the_place_direction_and_type_drawn)
{
    for (int i = 0; i < 4; i++) {
        bool leftwards = i % 2, bifurcation = i / 2;
        rdz_minutiae found = minutiae_of(
            ridge_disc(M_PI / 2, 9, leftwards ? -1 : 1, M_PI * (leftwards != bifurcation)));
        cr_assert_eq(found.count, 1);
        const rdz_minutia *minutia = &found.list[0];
        cr_expect_lt(hypotf(minutia->at.x - MIDDLE, minutia->at.y - MIDDLE), 3);
        cr_expect_lt(abs(rdz_turn_signed(minutia->direction - leftwards * RDZ_HALF_TURN)), 8);
        cr_expect_eq(minutia->bifurcation, bifurcation);
    }
}

Test(minutiae, are_not_pores_breaks_or_the_edge)
{
    ridgez_bitmap print = ridge_disc(M_PI / 2, 9, 0, 0);
    for (uint32_t i = 0; i < 30; i++)
        paint(&print, 40 + i * 29 % 80, MIDDLE - 37 + i % 9 * 9, 2, 2, false);
    paint(&print, 70, MIDDLE - 4, 5, 9, false);
    paint(&print, 95, 40, 3, 80, false);
    cr_expect_eq(minutiae_of(print).count, 0);
}
