/* Aligning small prints, limiting the angle, and refining a pose that is given. */
#include "lib/base/bitmap.h"
#include "tests/lib/align/fingers.h"
#include "tests/support/patterns.h"
#include "tools/lab/match/known_pose.h"

#include <criterion/criterion.h>
#include <math.h>

enum {
    SIDE = 52,
    FINGERS = 4,
    PLACES = 4 /* of crops, in each print */
};

static const rdz_point CORNERS[PLACES] = {{90, 130}, {145, 130}, {90, 190}, {145, 190}};

static ridgez_bitmap crop_at(const ridgez_bitmap *print, uint32_t place)
{
    return crop_of(print, (uint32_t)CORNERS[place].x, (uint32_t)CORNERS[place].y, SIDE, SIDE);
}

/* How far an alignment of a crop puts its middle from where the whole print's alignment does. */
static double miss(const ridgez_alignment *of_crop, const ridgez_alignment *whole, uint32_t place)
{
    rdz_affine from_crop = rdz_affine_invert(rdz_affine_of(of_crop->matrix));
    rdz_affine from_whole = rdz_affine_invert(rdz_affine_of(whole->matrix));
    rdz_point middle = {SIDE / 2.0F, SIDE / 2.0F};
    rdz_point in_whole = {middle.x + CORNERS[place].x, middle.y + CORNERS[place].y};
    rdz_point gap = rdz_point_minus(rdz_affine_apply(&from_crop, middle),
                                    rdz_affine_apply(&from_whole, in_whole));
    return hypotf(gap.x, gap.y);
}

Test(small, is_found_in_a_mate_and_not_in_another_finger)
{
    int found = 0;
    for (uint32_t finger = 1; finger <= FINGERS; finger++) {
        ridgez_bitmap x = impression_of(finger, 2), mate = impression_of(finger, 1);
        ridgez_bitmap other = impression_of(finger + FINGERS, 1);
        ridgez_alignment whole = align_bitmaps(&x, &mate, NULL);
        for (uint32_t place = 0; place < PLACES; place++) {
            ridgez_bitmap crop = crop_at(&x, place);
            ridgez_alignment alignment = align_bitmaps(&crop, &mate, NULL);
            found += alignment.aligned;
            cr_expect(!alignment.aligned || miss(&alignment, &whole, place) < 8);
            cr_expect_not(align_bitmaps(&crop, &other, NULL).aligned);
            ridgez_bitmap_free(&crop);
        }
        ridgez_bitmap_free(&x);
        ridgez_bitmap_free(&mate);
        ridgez_bitmap_free(&other);
    }
    cr_expect_geq(found, 12, "only %d of 16 crops were found", found);
}

Test(small, is_found_turned_stretched_and_negated)
{
    ridgez_bitmap print = impression_of(2, 1);
    ridgez_bitmap crop = crop_of(&print, 101, 143, SIDE, SIDE);
    ridgez_pose poses[] = {{2.5, 1, 1}, {-1, 1.08, 1.08}, {0.3, 0.93, 0.93}, {1.6, 1.5, 1.5}};
    for (size_t i = 0; i < RDZ_COUNT(poses); i++) {
        ridgez_bitmap y;
        cr_assert_not(known_pose_draw(&print, &poses[i], &y));
        rdz_bitmap_invert(&crop);
        rdz_warp warp;
        ridgez_alignment found = align_bitmaps(&crop, &y, &warp);
        cr_expect(found.aligned && found.negated == (i % 2 == 0), "pose %zu", i);
        cr_expect_float_eq(found.pose.angle, poses[i].angle, 0.03);
        cr_expect_float_eq(found.pose.scale_x, poses[i].scale_x, 0.04);
        cr_expect_eq(warp.order[0], 0, "a field is not worth its bits here");
        ridgez_bitmap_free(&y);
    }
    ridgez_bitmap_free(&crop);
    ridgez_bitmap_free(&print);
}

static ridgez_print *tagged(const ridgez_bitmap *bitmap, uint32_t ppi)
{
    ridgez_print *print;
    const ridgez_image page = {.bitmap = *bitmap,
                               .resolution = {RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}}};
    cr_assert_not(ridgez_print_create(&page, &print));
    return print;
}

Test(small, is_not_misled_by_a_resolution_tag)
{
    ridgez_bitmap print = impression_of(3, 1);
    ridgez_bitmap crop = crop_of(&print, 120, 150, SIDE, SIDE);
    ridgez_print *y = tagged(&print, 500);
    const uint32_t tags[] = {72, 300, 400, 600, 1000};
    for (size_t i = 0; i < RDZ_COUNT(tags); i++) {
        ridgez_print *x = tagged(&crop, tags[i]);
        ridgez_alignment found;
        cr_assert_not(ridgez_align(x, y, NULL, &found));
        cr_expect(found.aligned && found.rigid && found.matrix[2] == -120, "%u ppi", tags[i]);
        ridgez_print_free(x);
    }
    ridgez_print_free(y);
    ridgez_bitmap_free(&crop);
    ridgez_bitmap_free(&print);
}

Test(max_angle, keeps_out_a_print_that_is_turned_further)
{
    ridgez_bitmap print = impression_of(1, 1), turned;
    ridgez_bitmap crop = crop_of(&print, 110, 160, SIDE, SIDE);
    cr_assert_not(known_pose_draw(&print, &(ridgez_pose){0.7, 1, 1}, &turned));
    ridgez_print *xs[] = {print_of(&print), print_of(&crop)};
    ridgez_print *y = print_of(&turned);
    for (size_t i = 0; i < 2; i++) {
        ridgez_alignment found;
        cr_assert_not(rdz_align_within(xs[i], y, 0.7, RDZ_SEARCH_THOROUGH, &found));
        cr_expect(found.aligned);
        cr_assert_not(rdz_align_within(xs[i], y, 0.3, RDZ_SEARCH_THOROUGH, &found));
        cr_expect(!found.aligned && fabs(found.pose.angle) < 0.41);
        ridgez_print_free(xs[i]);
    }
    ridgez_print_free(y);
    ridgez_bitmap_free(&turned);
    ridgez_bitmap_free(&crop);
    ridgez_bitmap_free(&print);
}

static double saving_of(const ridgez_print *x, const ridgez_print *y, const ridgez_alignment *by)
{
    double bits;
    cr_assert_not(rdz_alignment_saving(x, y, by, &bits));
    return bits;
}

Test(refine, regains_the_elastic_fit_from_a_rough_pose)
{
    ridgez_bitmap first = impression_of(1, 1), second = impression_of(1, 2);
    ridgez_print *x = print_of(&first);
    for (int negated = 0; negated < 2; negated++) {
        ridgez_print *y = print_of(&second);
        ridgez_alignment found, given;
        cr_assert_not(ridgez_align(x, y, NULL, &found));
        found.matrix[2] += 9;
        found.matrix[5] -= 6;
        cr_assert_not(ridgez_alignment_from_matrix(found.matrix, &given));
        cr_assert_not(ridgez_alignment_refine(x, y, &given));
        cr_expect(given.aligned && !given.rigid && given.negated == negated);
        cr_expect_gt(saving_of(x, y, &given), 0.95 * saving_of(x, y, &found));
        ridgez_print_free(y);
        rdz_bitmap_invert(&second);
    }
    ridgez_print_free(x);
    ridgez_bitmap_free(&first);
    ridgez_bitmap_free(&second);
}

Test(refine, stays_near_the_pose_and_leaves_what_it_cannot_fit)
{
    ridgez_bitmap print = impression_of(1, 1), blank;
    cr_assert_not(rdz_bitmap_create(&blank, 40, 40));
    ridgez_print *x = print_of(&print), *nothing = print_of(&blank);
    ridgez_alignment given;
    cr_assert_not(ridgez_alignment_from_matrix((double[]){-1, 0, 287, 0, -1, 383}, &given));
    cr_assert_not(ridgez_alignment_refine(x, x, &given));
    cr_expect(given.aligned && given.matrix[0] < -0.7);

    cr_assert_not(ridgez_alignment_from_matrix((double[]){-1, 0, 287, 0, 1, 0}, &given));
    cr_assert_not(ridgez_alignment_refine(x, x, &given));
    cr_expect(given.rigid && given.matrix[0] == -1 && given.matrix[4] == 1);
    cr_assert_not(ridgez_alignment_refine(x, nothing, &given));
    cr_expect(given.aligned && given.rigid);
    cr_expect_eq(ridgez_alignment_refine(x, NULL, &given), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_alignment_refine(x, x, &(ridgez_alignment){0}), RIDGEZ_ERROR_ARGUMENT);
    ridgez_print_free(x);
    ridgez_print_free(nothing);
    ridgez_bitmap_free(&print);
    ridgez_bitmap_free(&blank);
}
