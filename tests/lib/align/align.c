/* Alignment from end to end. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/lib/align/fingers.h"
#include "tests/support/patterns.h"
#include "tools/match/known_pose.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static void expect_pose(const ridgez_bitmap *y, const ridgez_pose *pose,
                        const ridgez_alignment *found, double pixels)
{
    double error;
    cr_assert_not(known_pose_error(y, pose, found->matrix, &error));
    cr_expect(found->aligned && error < pixels, "angle %g, scales %g %g: score %g, off by %g",
              pose->angle, pose->scale_x, pose->scale_y, found->score, error);
    rdz_affine stated = rdz_pose_affine(&found->pose);
    for (int i = 0; i < 6; i++)
        cr_expect_float_eq(stated.m[i], found->matrix[i], 1e-6);
}

Test(align, recovers_known_poses)
{
    ridgez_pose poses[] = {{0.14, 1.47, 1.17}, {-1.22, 1, 1},   {0, 0.85, 0.85}, {1.55, 0.6, 0.6},
                           {-0.5, 1.7, 1.7},   {0.4, 0.7, 1.4}, {0.2, 0.5, 0.5}};
    ridgez_bitmap x = impression_of(1, 1);
    for (size_t i = 0; i < RDZ_COUNT(poses); i++) {
        ridgez_bitmap y;
        cr_assert_not(known_pose_draw(&x, &poses[i], &y));
        ridgez_alignment found = align_bitmaps(&x, &y, NULL);
        expect_pose(&y, &poses[i], &found, 1);
        ridgez_bitmap_free(&y);
    }
    ridgez_bitmap_free(&x);
}

Test(align, finds_small_crops_either_way)
{
    ridgez_bitmap print = impression_of(2, 1);
    for (uint32_t side = 52; side <= 108; side += 28) {
        ridgez_bitmap crop = crop_of(&print, 101, 143, side, side);
        ridgez_alignment found = align_bitmaps(&print, &crop, NULL);
        expect_pose(&crop, &(ridgez_pose){0, 1, 1, 101, 143}, &found, 1);
        found = align_bitmaps(&crop, &print, NULL);
        expect_pose(&print, &(ridgez_pose){0, 1, 1, -101, -143}, &found, 3);
        ridgez_bitmap_free(&crop);
    }
    ridgez_bitmap_free(&print);
}

Test(align, is_not_misled_by_resolution_tags)
{
    const ridgez_resolution right = {RIDGEZ_UNIT_INCH, {500, 1}, {500, 1}};
    const ridgez_resolution wrong[] = {{RIDGEZ_UNIT_INCH, {72, 1}, {72, 1}},
                                       {RIDGEZ_UNIT_INCH, {569, 1}, {569, 1}},
                                       {RIDGEZ_UNIT_INCH, {350, 1}, {700, 1}}};
    ridgez_bitmap print = impression_of(3, 1);
    ridgez_print *x, *y;
    cr_assert_not(ridgez_print_create(&(ridgez_image){.bitmap = print, .resolution = right}, &x));
    for (size_t i = 0; i < RDZ_COUNT(wrong); i++) {
        ridgez_alignment found;
        cr_assert_not(
            ridgez_print_create(&(ridgez_image){.bitmap = print, .resolution = wrong[i]}, &y));
        cr_assert_not(ridgez_align(x, y, NULL, &found));
        expect_pose(&print, &(ridgez_pose){0, 1, 1}, &found, 0.5);
        ridgez_print_free(y);
    }
    ridgez_print_free(x);
    ridgez_bitmap_free(&print);
}

Test(align, joins_one_finger_at_500_and_569_ppi)
{
    const ridgez_resolution tags[][2] = {
        {{RIDGEZ_UNIT_INCH, {500, 1}, {500, 1}}, {RIDGEZ_UNIT_INCH, {569, 1}, {569, 1}}},
        {{RIDGEZ_UNIT_UNKNOWN}, {RIDGEZ_UNIT_UNKNOWN}}};
    ridgez_pose pose = {0.2, 500.0 / 569, 500.0 / 569};
    ridgez_bitmap coarse = impression_of(1, 1), fine;
    cr_assert_not(known_pose_draw(&coarse, &pose, &fine));
    for (size_t i = 0; i < RDZ_COUNT(tags); i++) {
        ridgez_print *x, *y;
        ridgez_alignment found;
        cr_assert_not(
            ridgez_print_create(&(ridgez_image){.bitmap = coarse, .resolution = tags[i][0]}, &x) ||
            ridgez_print_create(&(ridgez_image){.bitmap = fine, .resolution = tags[i][1]}, &y) ||
            ridgez_align(x, y, NULL, &found));
        expect_pose(&fine, &pose, &found, 1);
        ridgez_print_free(x);
        ridgez_print_free(y);
    }
    ridgez_bitmap_free(&coarse);
    ridgez_bitmap_free(&fine);
}

Test(align, tells_mates_from_strangers)
{
    enum {
        PRINTS = 6
    };
    ridgez_print *prints[PRINTS];
    rdz_descriptor descriptors[PRINTS];
    for (uint32_t i = 0; i < PRINTS; i++) {
        ridgez_bitmap bitmap = impression_of(4 + i / 2, 1 + i % 2);
        cr_assert_not(ridgez_print_create(&(ridgez_image){.bitmap = bitmap}, &prints[i]));
        rdz_print_describe(prints[i], &descriptors[i]);
        ridgez_bitmap_free(&bitmap);
    }
    for (int i = 0; i < PRINTS; i++) {
        uint32_t to_mate = rdz_descriptor_distance(&descriptors[i], &descriptors[i ^ 1]);
        for (int j = 0; j < PRINTS; j++) {
            ridgez_alignment found;
            cr_assert_not(i < j ? ridgez_align(prints[i], prints[j], NULL, &found)
                                : rdz_align_quickly(prints[i], prints[j], &found));
            cr_expect_eq(found.aligned, i / 2 == j / 2, "%d and %d score %g", i, j, found.score);
            cr_expect_eq(found.aligned, !found.reason);
            if (i / 2 != j / 2)
                cr_expect_gt(rdz_descriptor_distance(&descriptors[j], &descriptors[i]), to_mate);
        }
    }
    for (int i = 0; i < PRINTS; i++)
        ridgez_print_free(prints[i]);
}

Test(align, says_which_print_is_blank)
{
    ridgez_bitmap ridges = ridge_bitmap(90, 90, 1), blank = blank_bitmap(90, 70);
    rdz_warp warp;
    ridgez_alignment found = align_bitmaps(&ridges, &blank, &warp);
    cr_expect(!found.aligned && found.score == 0 && strstr(found.reason, "Y is blank"));
    rdz_bitmap_invert(&blank);
    found = align_bitmaps(&blank, &ridges, &warp);
    cr_expect(!found.aligned && found.score == 0 && strstr(found.reason, "X is blank"));
    ridgez_bitmap_free(&ridges);
    ridgez_bitmap_free(&blank);
}

Test(align, gives_a_finite_pose_for_noise_of_any_shape)
{
    const uint32_t sizes[][2] = {{1, 1},   {2, 3},   {300, 1},  {13, 900},
                                 {16, 16}, {17, 33}, {200, 150}};
    for (size_t i = 0; i < RDZ_COUNT(sizes); i++) {
        for (size_t j = 0; j < RDZ_COUNT(sizes); j++) {
            ridgez_bitmap x = noise_bitmap(sizes[i][0], sizes[i][1], 0.5F, 1);
            ridgez_bitmap y = noise_bitmap(sizes[j][0], sizes[j][1], j % 2 ? 0.5F : 0.1F, 2);
            rdz_warp warp;
            ridgez_alignment found = align_bitmaps(&x, &y, &warp);
            cr_expect(!found.aligned && found.score >= 0, "%zu %zu: %g", i, j, found.score);
            for (int k = 0; k < 6; k++)
                cr_expect(isfinite(found.matrix[k]));
            ridgez_bitmap_free(&x);
            ridgez_bitmap_free(&y);
        }
    }
}
