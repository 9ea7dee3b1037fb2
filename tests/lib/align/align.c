/* Alignment from end to end. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/lib/align/fingers.h"
#include "tests/support/patterns.h"
#include "tools/lab/match/known_pose.h"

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
    ridgez_pose poses[] = {{0.14, 1.47, 1.17}, {-1.22, 1, 1},    {0, 0.85, 0.85},
                           {1.55, 0.6, 0.6},   {-0.5, 1.7, 1.7}, {0.4, 0.7, 1.4},
                           {0.2, 0.5, 0.5},    {3, 1, 1},        {-2.4, 1.3, 1.1}};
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

/* Crops show no background, so nothing but the ridges tells their polarity. */
Test(align, finds_mates_at_any_angle_in_either_polarity)
{
    ridgez_bitmap x = impression_of(1, 1), mate = impression_of(1, 2);
    ridgez_alignment upright = align_bitmaps(&x, &mate, NULL);
    cr_assert(upright.aligned && !upright.negated && !upright.rigid);
    for (int i = 0; i < 8; i++) {
        ridgez_bitmap turned;
        ridgez_pose pose = {0.4 + 0.8 * i, 1, 1};
        cr_assert_not(known_pose_draw(&mate, &pose, &turned));
        bool negated = i % 2, cropped = i / 2 % 2;
        ridgez_bitmap y =
            cropped ? crop_of(&turned, turned.width / 2 - 70, turned.height / 2 - 70, 140, 140)
                    : crop_of(&turned, 0, 0, turned.width, turned.height);
        if (negated)
            rdz_bitmap_invert(&y);
        rdz_warp warp;
        ridgez_alignment found = align_bitmaps(&x, &y, &warp);
        cr_expect(found.aligned && found.negated == negated && warp.negated == negated, "%d", i);
        cr_expect_gt(cos(found.pose.angle - upright.pose.angle - pose.angle), cos(0.1), "%d", i);
        cr_expect(cropped || found.score > 0.85 * upright.score, "%d: %g", i, found.score);
        ridgez_bitmap_free(&turned);
        ridgez_bitmap_free(&y);
    }
    ridgez_bitmap_free(&x);
    ridgez_bitmap_free(&mate);
}

Test(align, finds_each_finger_of_a_slap_in_both_orders)
{
    ridgez_bitmap slap = blank_bitmap(1600, 1000);
    for (uint32_t finger = 0; finger < 4; finger++) {
        ridgez_bitmap print = impression_of(1 + finger, 1);
        paste(&slap, &print, 20 + 420 * finger, 200 * finger);
        ridgez_bitmap_free(&print);
    }
    ridgez_print *prints[2] = {print_of(&slap)};
    for (uint32_t finger = 0; finger < 5; finger++) {
        ridgez_bitmap mate = impression_of(1 + finger, 2);
        prints[1] = print_of(&mate);
        for (int order = 0; order < 2; order++) {
            ridgez_alignment found;
            cr_assert_not(ridgez_align(prints[order], prints[!order], NULL, &found));
            cr_expect_eq(found.aligned, finger < 4, "finger %u, order %d", finger, order);
            if (order)
                rdz_alignment_reverse(&found);
            rdz_affine to_slap = rdz_affine_of(found.matrix);
            rdz_point middle = rdz_affine_apply(&to_slap, (rdz_point){144, 192});
            cr_expect(finger == 4 ||
                      hypotf(middle.x - 164 - 420 * finger, middle.y - 192 - 200 * finger) < 100);
        }
        ridgez_print_free(prints[1]);
        ridgez_bitmap_free(&mate);
    }
    ridgez_print_free(prints[0]);
    ridgez_bitmap_free(&slap);
}

Test(align, sees_a_grey_page_binarized)
{
    ridgez_bitmap print = impression_of(1, 1);
    uint16_t *samples = calloc(rdz_bitmap_pixels(&print), sizeof *samples);
    ridgez_image grey = {.kind = RIDGEZ_KIND_GREY,
                         .raster = {print.width, print.height, 255, samples}};
    ridgez_print *x = print_of(&print), *y;
    for (int blank = 0; blank < 2; blank++) {
        for (uint32_t i = 0; i < rdz_bitmap_pixels(&print); i++) {
            bool ink = !blank && ridgez_bitmap_get(&print, i % print.width, i / print.width);
            uint32_t noise = i % 3;
            samples[i] = (uint16_t)((ink ? 60 : 220) + noise);
        }
        ridgez_alignment found;
        cr_assert_not(ridgez_print_create(&grey, &y) || ridgez_align(x, y, NULL, &found));
        cr_expect_eq(ridgez_print_bitmap(y)->height, print.height);
        if (blank)
            cr_expect(!found.aligned && strstr(found.reason, "Y is blank"));
        else
            expect_pose(&print, &(ridgez_pose){0, 1, 1}, &found, 0.5);
        ridgez_print_free(y);
    }
    ridgez_print_free(x);
    ridgez_bitmap_free(&print);
    free(samples);
}

static bool refuse(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context, (void)stage, (void)done, (void)total;
    return false;
}

Test(align, can_be_cancelled_and_refuses_null_pointers)
{
    ridgez_bitmap first = ridge_bitmap(90, 90, 1), second = ridge_bitmap(80, 90, 2), area;
    ridgez_print *x = print_of(&first), *y = print_of(&second), *none;
    ridgez_alignment found;
    ridgez_image warped;
    cr_expect_eq(ridgez_align(x, y, &(ridgez_monitor){.progress = refuse}, &found),
                 RIDGEZ_ERROR_CANCELLED);
    const ridgez_status refused[] = {ridgez_align(NULL, y, NULL, &found),
                                     ridgez_align(x, NULL, NULL, &found),
                                     ridgez_align(x, y, NULL, NULL),
                                     ridgez_print_create(NULL, &none),
                                     ridgez_print_create(&(ridgez_image){0}, &none),
                                     ridgez_print_create(&(ridgez_image){.bitmap = first}, NULL),
                                     ridgez_finger_area(NULL, &area),
                                     ridgez_finger_area(&first, NULL),
                                     ridgez_alignment_from_matrix(NULL, &found),
                                     ridgez_warp(x, y, NULL, &warped),
                                     ridgez_warp(x, y, &found, NULL)};
    for (size_t i = 0; i < RDZ_COUNT(refused); i++)
        cr_expect_eq(refused[i], RIDGEZ_ERROR_ARGUMENT, "%zu", i);
    ridgez_print_free(x);
    ridgez_print_free(y);
    ridgez_bitmap_free(&first);
    ridgez_bitmap_free(&second);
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

Test(align, tells_mates_from_non_mates)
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
