/* Identifying a probe in a gallery, and the MI of a crop. */
#include "lib/base/bitmap.h"
#include "tests/lib/align/fingers.h"
#include "tests/support/patterns.h"
#include <ridgez.h>

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void add(ridgez_gallery *gallery, const char *name, ridgez_bitmap bitmap)
{
    cr_assert_not(ridgez_gallery_add(gallery, name, &(ridgez_image){.bitmap = bitmap}));
    ridgez_bitmap_free(&bitmap);
}

/* It holds the first impressions of fingers 1 to 3, each under its number. */
static ridgez_gallery *three_fingers(bool backwards)
{
    ridgez_gallery *gallery;
    cr_assert_not(ridgez_gallery_create(&gallery));
    for (uint32_t i = 1; i <= 3; i++) {
        uint32_t finger = backwards ? 4 - i : i;
        add(gallery, (char[]){(char)('0' + finger), 0}, impression_of(finger, 1));
    }
    return gallery;
}

static ridgez_image probe_of(uint32_t finger, uint32_t side)
{
    ridgez_bitmap print = impression_of(finger, 2);
    ridgez_image probe = {.bitmap = crop_of(&print, 110, 150, side, side)};
    ridgez_bitmap_free(&print);
    return probe;
}

Test(identify, accepts_only_the_mate_whatever_the_order_and_the_threads)
{
    ridgez_gallery *forwards = three_fingers(false), *backwards = three_fingers(true);
    ridgez_image probe = probe_of(2, 64);
    ridgez_identification one, other;
    cr_assert_not(ridgez_identify(forwards, &probe, NULL, &one));
    cr_assert_not(
        ridgez_identify(backwards, &probe, &(ridgez_identify_options){.threads = 3}, &other));
    cr_assert(one.count == 3 && other.count == 3 && !one.reason);
    cr_expect_str_eq(one.matches[0].name, "2");
    for (size_t i = 0; i < 3; i++) {
        const ridgez_match *match = &one.matches[i];
        cr_expect(match->accepted == (i == 0) && (match->bits > 0) == (i == 0));
        cr_expect(i == 0 || match->score <= match[-1].score);
        cr_expect_str_eq(match->name, other.matches[i].name);
        cr_expect(match->score == other.matches[i].score && match->bits == other.matches[i].bits);
    }
    ridgez_identification_free(&one);
    ridgez_identification_free(&other);
    ridgez_image_free(&probe);
    ridgez_gallery_free(forwards);
    ridgez_gallery_free(backwards);
}

Test(identify, gives_the_bits_that_mi_measures_and_one_score_at_every_level)
{
    ridgez_gallery *gallery = three_fingers(false);
    ridgez_image probe = probe_of(1, 56), mate = {.bitmap = impression_of(1, 1)};
    ridgez_bitmap all;
    cr_assert_not(rdz_bitmap_create(&all, 56, 56));
    rdz_bitmap_invert(&all);
    double scores[2], bits[2];
    for (int i = 0; i < 2; i++) {
        const ridgez_options coding = {.level = i ? RIDGEZ_LEVEL_DEFAULT : RIDGEZ_LEVEL_FAST,
                                       .given_page = &mate,
                                       .force = true,
                                       .region.mask = &all};
        const ridgez_identify_options options = {.top = 1, .coding = i ? &coding : NULL};
        ridgez_identification found;
        ridgez_mi mi;
        cr_assert_not(ridgez_identify(gallery, &probe, &options, &found));
        cr_assert_not(ridgez_measure_mi(&probe, &coding, &mi, NULL));
        cr_assert_eq(found.count, 1);
        scores[i] = found.matches->score;
        bits[i] = found.matches->bits;
        /* The MI leaves out the flags at the start of a payload, which take a few bits. */
        cr_expect_float_eq(bits[i], mi.bits_alone - mi.bits_given, 8);
        cr_expect_float_eq(found.matches->warp_bits, mi.warp_bits, 1e-6);
        ridgez_identification_free(&found);
    }
    cr_expect(scores[0] == scores[1] && bits[0] != bits[1]);
    ridgez_bitmap_free(&all);
    ridgez_image_free(&probe);
    ridgez_image_free(&mate);
    ridgez_gallery_free(gallery);
}

static bool count_aligned(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)done;
    uint64_t *counts = context;
    if (stage[0] != 'c')
        counts[stage[0] == 'a'] = total;
    return true;
}

Test(identify, shortlists_a_large_gallery_and_keeps_the_mate)
{
    ridgez_gallery *gallery = three_fingers(false);
    ridgez_bitmap other = impression_of(9, 1);
    for (uint32_t i = 0; i < 300; i++) {
        char name[16];
        snprintf(name, sizeof name, "other %u", i);
        add(gallery, name, crop_of(&other, 40 + i % 20 * 4, 60 + i / 20 * 8, 168, 168));
    }
    uint64_t counts[2] = {0}; /* of the prints that were aligned quickly, and thoroughly */
    const ridgez_monitor monitor = {.progress = count_aligned, .context = counts};
    ridgez_image probe = {.bitmap = impression_of(3, 2)};
    ridgez_identification found;
    cr_assert_not(
        ridgez_identify(gallery, &probe, &(ridgez_identify_options){.monitor = &monitor}, &found));
    cr_expect(counts[0] == 256 && counts[1] == RIDGEZ_DEFAULT_TOP, "%d", (int)counts[0]);
    cr_expect_str_eq(found.matches[0].name, "3");
    cr_expect(found.matches[0].accepted && !found.matches[1].accepted);
    cr_expect_gt(found.threshold, ridgez_identify_threshold(10) + 1);
    ridgez_identification_free(&found);
    ridgez_image_free(&probe);
    ridgez_bitmap_free(&other);
    ridgez_gallery_free(gallery);
}

Test(identify, finds_a_whole_print_among_small_patches)
{
    ridgez_gallery *gallery;
    cr_assert_not(ridgez_gallery_create(&gallery));
    ridgez_bitmap other = impression_of(9, 1);
    for (uint32_t i = 0; i < 24; i++)
        add(gallery, "other", crop_of(&other, 60 + i % 4 * 40, 70 + i / 4 * 36, 52, 52));
    add(gallery, "whole", other);
    for (uint32_t finger = 1; finger <= 3; finger++)
        add(gallery, (char[]){(char)('0' + finger), 0}, probe_of(finger, 52).bitmap);
    for (uint32_t finger = 1; finger <= 3; finger++) {
        ridgez_image probe = {.bitmap = impression_of(finger, 1)};
        ridgez_identification found;
        cr_assert_not(ridgez_identify(gallery, &probe, NULL, &found));
        cr_expect_eq(found.matches[0].name[0], '0' + finger);
        ridgez_identification_free(&found);
        ridgez_image_free(&probe);
    }
    ridgez_gallery_free(gallery);
}

static bool cancel(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context, (void)stage, (void)done, (void)total;
    return false;
}

Test(identify, explains_a_useless_probe_and_refuses_bad_arguments)
{
    ridgez_gallery *gallery = three_fingers(false), *empty;
    cr_assert_not(ridgez_gallery_create(&empty));
    ridgez_image probe = probe_of(1, 52), blank = {0};
    cr_assert_not(rdz_bitmap_create(&blank.bitmap, 52, 52));
    ridgez_identification found;
    cr_assert_not(ridgez_identify(gallery, &blank, NULL, &found));
    cr_expect(found.reason && !found.count);
    cr_assert_not(ridgez_identify(gallery, &probe, &(ridgez_identify_options){.crop = 53}, &found));
    cr_expect(found.reason && !found.count && !found.crop.side);
    cr_assert_not(ridgez_identify(empty, &probe, NULL, &found));
    cr_expect(!found.reason && !found.count);
    ridgez_identification_free(&found);

    const ridgez_identify_options no_angle = {.limits_angle = true, .max_angle = NAN};
    cr_expect_eq(ridgez_identify(gallery, &probe, &no_angle, &found), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_identify(NULL, &probe, NULL, &found), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_gallery_add(gallery, "none", &(ridgez_image){0}), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_gallery_count(gallery), 3);
    const ridgez_identify_options cancelled = {.monitor = &(ridgez_monitor){.progress = cancel}};
    cr_expect_eq(ridgez_identify(gallery, &probe, &cancelled, &found), RIDGEZ_ERROR_CANCELLED);
    cr_expect_null(found.matches);
    ridgez_image_free(&probe);
    ridgez_image_free(&blank);
    ridgez_gallery_free(gallery);
    ridgez_gallery_free(empty);
}

Test(cropped_mi, is_that_of_the_square_and_has_its_costs_in_place)
{
    ridgez_image x = {.bitmap = impression_of(1, 2)}, y = {.bitmap = impression_of(1, 1)};
    ridgez_options options = {
        .level = RIDGEZ_LEVEL_FAST, .given_page = &y, .force = true, .region = {.crop = 64}};
    float *costs = calloc(rdz_bitmap_pixels(&x.bitmap), sizeof *costs);
    ridgez_mi of_page, of_square;
    cr_assert_not(
        ridgez_measure_mi(&x, &options, &of_page, &(ridgez_mi_details){.costs_alone = costs}));
    const ridgez_square at = of_page.crop;
    cr_assert(at.side == 64 && of_page.aligned && of_page.overlap_pixels > 3800);
    double sum = 0;
    for (uint32_t row = at.top; row < at.top + 64; row++)
        for (uint32_t column = at.left; column < at.left + 64; column++)
            sum += fmax(costs[row * x.bitmap.width + column], 0);
    cr_expect_float_eq(sum, of_page.bits_alone, 0.1);
    cr_expect(isnan(costs[0]));

    ridgez_image square = {.bitmap = crop_of(&x.bitmap, at.left, at.top, 64, 64)};
    options.region.crop = 0;
    cr_assert_not(ridgez_measure_mi(&square, &options, &of_square, NULL));
    cr_expect(of_square.bits_given == of_page.bits_given && !of_square.crop.side);
    options.region.mask = &square.bitmap;
    cr_expect_eq(ridgez_measure_mi(&x, &options, &of_page, NULL), RIDGEZ_ERROR_ARGUMENT);
    free(costs);
    ridgez_image_free(&square);
    ridgez_image_free(&x);
    ridgez_image_free(&y);
}
