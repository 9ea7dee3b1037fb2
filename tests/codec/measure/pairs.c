/* The MI of a collection: choosing its pairs, measuring one, and pooling them. */
#include "lib/base/integer.h"
#include "tests/support/patterns.h"
#include <ridgez.h>

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 96
};

static const ridgez_finger FINGERS[] = {{.impressions = 3, .sensor = 0},
                                        {.impressions = 1, .sensor = 0},
                                        {.impressions = 2, .sensor = 0},
                                        {.impressions = 2, .sensor = 1}};
static const size_t FINGER_OF_PRINT[] = {0, 0, 0, 1, 2, 2, 3, 3};

Test(pairs, are_all_mates_and_two_controls_for_each_print)
{
    /* The first three fingers take each other in turn. The last is alone on its sensor. */
    static const size_t control_fingers[] = {1, 2, 1, 2, 0, 1, 0, 1};
    ridgez_pair_list list;
    cr_assert(!ridgez_choose_pairs(FINGERS, RDZ_COUNT(FINGERS), 1, &list));
    size_t mates = 0;
    for (const ridgez_pair *pair = list.pairs; pair < list.pairs + list.count; pair++) {
        cr_expect(pair->finger == FINGER_OF_PRINT[pair->x] && !pair->measured);
        if (pair->kind == RIDGEZ_PAIR_MATES) {
            cr_expect(pair->x < pair->y && FINGER_OF_PRINT[pair->y] == pair->finger);
            mates++;
        } else if (pair->kind == RIDGEZ_PAIR_CONTROL) {
            cr_expect_eq(FINGER_OF_PRINT[pair->y], control_fingers[pair->x]);
            cr_expect(pair[1].kind == RIDGEZ_PAIR_CONTROL_AT_IDENTITY && pair[1].y == pair->y);
        }
    }
    cr_expect_eq(mates, 3 + 0 + 1 + 1);
    cr_expect_eq(list.count, mates + 2 * RDZ_COUNT(FINGER_OF_PRINT));
    ridgez_pair_list_free(&list);
    cr_expect(!list.pairs && !list.count);
}

/* Published figures name their seed, so it must keep picking the same prints. */
Test(pairs, the_seed_picks_impressions_as_nrand48_does)
{
    const size_t impressions = 7;
    const ridgez_finger fingers[] = {{.impressions = impressions}, {.impressions = impressions}};
    unsigned short state[] = {1, 0x5678, 0x9234};
    ridgez_pair_list list;
    cr_assert(!ridgez_choose_pairs(fingers, 2, 0x92345678, &list));
    for (size_t i = 0; i < list.count; i++)
        if (list.pairs[i].kind == RIDGEZ_PAIR_CONTROL)
            cr_expect_eq(list.pairs[i].y % impressions, (size_t)nrand48(state) % impressions);
    ridgez_pair_list_free(&list);
}

static void expect_no_pairs(const ridgez_finger *fingers, size_t count, ridgez_status expected)
{
    ridgez_pair stale;
    ridgez_pair_list list = {&stale, 1};
    cr_expect_eq(ridgez_choose_pairs(fingers, count, 1, &list), expected);
    cr_expect(!list.pairs && !list.count);
}

Test(pairs, choosing_refuses_bad_arguments)
{
    expect_no_pairs(NULL, 0, RIDGEZ_OK);
    expect_no_pairs(NULL, 1, RIDGEZ_ERROR_ARGUMENT);
    expect_no_pairs(&(ridgez_finger){.impressions = 0}, 1, RIDGEZ_ERROR_ARGUMENT);
    expect_no_pairs(&(ridgez_finger){.impressions = SIZE_MAX}, 1, RIDGEZ_ERROR_LIMIT);
    cr_expect_eq(ridgez_choose_pairs(FINGERS, 1, 1, NULL), RIDGEZ_ERROR_ARGUMENT);
    ridgez_pair_list_free(NULL);
}

static void expect_same_figures(const ridgez_mi *a, const ridgez_mi *b)
{
    cr_expect(a->aligned == b->aligned && a->overlap_pixels == b->overlap_pixels);
    cr_expect(a->bytes_alone == b->bytes_alone && a->bytes_given == b->bytes_given);
    cr_expect(a->bits_alone == b->bits_alone && a->bits_given == b->bits_given);
    cr_expect(a->warp_bits == b->warp_bits);
}

/* `force` must change only whether the reference is used. */
static ridgez_pair measure_both_ways(const ridgez_image *x, const ridgez_image *y,
                                     const ridgez_alignment *pose)
{
    ridgez_options options = {.given_page = y, .alignment = pose, .level = RIDGEZ_LEVEL_FAST};
    ridgez_pair pair = {0};
    ridgez_baseline *baseline;
    cr_assert(!ridgez_baseline_create(x, &options, &baseline));
    cr_assert(!ridgez_measure_pair(baseline, &options, &pair) && pair.measured);
    ridgez_baseline_free(baseline);
    ridgez_mi mi;
    cr_assert(!ridgez_measure_mi(x, &options, &mi, NULL));
    expect_same_figures(&mi, &pair.mi);
    options.force = true;
    cr_assert(!ridgez_measure_mi(x, &options, &mi, NULL));
    expect_same_figures(&mi, &pair.forced);
    cr_expect_eq(pair.mi.bytes_alone, pair.forced.bytes_alone);
    return pair;
}

Test(pairs, force_matters_only_if_the_reference_does_not_align_or_saves_nothing)
{
    ridgez_image x = {.bitmap = ridge_bitmap(SIDE, SIDE, 1)};
    ridgez_alignment pose;
    cr_assert(!ridgez_alignment_from_matrix((double[]){1, 0, 0, 0, 1, 0}, &pose));
    ridgez_pair useful = measure_both_ways(&x, &x, &pose);
    expect_same_figures(&useful.mi, &useful.forced);

    pose.aligned = false;
    ridgez_pair apart = measure_both_ways(&x, &x, &pose);
    cr_expect(!apart.mi.overlap_pixels && apart.mi.bytes_given == apart.mi.bytes_alone);
    cr_expect(apart.forced.bits_given == useful.forced.bits_given);

    cr_assert(!ridgez_alignment_from_matrix((double[]){0, 1, 0, -1, 0, SIDE - 1}, &pose));
    ridgez_pair useless = measure_both_ways(&x, &x, &pose);
    cr_expect_gt(useless.forced.bits_given, useless.forced.bits_alone);
    cr_expect(useless.mi.bits_given == useless.forced.bits_alone && useless.mi.warp_bits == 0);
    ridgez_image_free(&x);
}

Test(pairs, a_control_at_the_identity_is_not_moved_and_not_aligned)
{
    ridgez_image x = {.bitmap = ridge_bitmap(SIDE, SIDE, 1)};
    ridgez_alignment shifted;
    cr_assert(!ridgez_alignment_from_matrix((double[]){1, 0, 30, 0, 1, 0}, &shifted));
    const ridgez_options options = {.given_page = &x, .alignment = &shifted};
    ridgez_pair pair = {.kind = RIDGEZ_PAIR_CONTROL_AT_IDENTITY};
    ridgez_baseline *baseline;
    cr_assert(!ridgez_baseline_create(&x, &options, &baseline));
    cr_assert(!ridgez_measure_pair(baseline, &options, &pair));
    uint64_t on_finger;
    cr_assert(!ridgez_finger_pixels(&x, &on_finger));
    cr_expect(pair.forced.overlap_pixels == on_finger && !pair.forced.aligned);

    /* A failure takes those figures away again. */
    cr_expect_eq(ridgez_measure_pair(baseline, NULL, &pair), RIDGEZ_ERROR_ARGUMENT);
    cr_expect(!pair.measured && !pair.forced.overlap_pixels && !pair.mi.bytes_alone);
    cr_expect_eq(ridgez_measure_pair(baseline, &(ridgez_options){0}, &pair), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_measure_pair(NULL, &options, &pair), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_measure_pair(baseline, &options, NULL), RIDGEZ_ERROR_ARGUMENT);
    pair.kind = RIDGEZ_PAIR_CONTROL_AT_IDENTITY + 1;
    cr_expect_eq(ridgez_measure_pair(baseline, &options, &pair), RIDGEZ_ERROR_ARGUMENT);
    ridgez_baseline_free(baseline);
    ridgez_image_free(&x);
}

typedef struct {
    int finished; /* the codings that have reached their last row */
    bool cancels;
} coding_count;

static bool count_codings(void *context, const char *stage, uint64_t done, uint64_t total)
{
    coding_count *count = context;
    count->finished += strcmp(stage, "decoding") == 0 && done == total;
    return !count->cancels;
}

Test(baseline, is_coded_once_and_gives_the_figures_of_a_pair_on_its_own)
{
    ridgez_image x = {.bitmap = ridge_bitmap(SIDE, SIDE, 1)};
    coding_count count = {0};
    const ridgez_monitor monitor = {.progress = count_codings, .context = &count};
    ridgez_alignment pose;
    cr_assert(!ridgez_alignment_from_matrix((double[]){1, 0, 9, 0, 1, 0}, &pose));
    ridgez_options options = {.alignment = &pose, .force = true, .monitor = &monitor};
    ridgez_baseline *baseline;
    cr_assert(!ridgez_baseline_create(&x, &options, &baseline));

    /* A pair that is cancelled leaves the baseline to the next. */
    ridgez_pair pair = {0};
    options.given_page = &x;
    count.cancels = true;
    cr_expect_eq(ridgez_measure_pair(baseline, &options, &pair), RIDGEZ_ERROR_CANCELLED);

    const int codings[] = {3, 1, 1};
    for (unsigned i = 0; i < RDZ_COUNT(codings); i++) {
        ridgez_image y = {.bitmap = ridge_bitmap(SIDE - 16 * i, SIDE, 2 + i)};
        options.given_page = &y;
        count = (coding_count){0};
        cr_assert(!ridgez_measure_pair(baseline, &options, &pair));
        cr_expect_eq(count.finished, codings[i]);
        ridgez_mi mi;
        cr_assert(!ridgez_measure_mi(&x, &options, &mi, NULL));
        expect_same_figures(&mi, &pair.forced);
        ridgez_image_free(&y);
    }
    ridgez_baseline_free(baseline);
    ridgez_image_free(&x);
}

Test(baseline, refuses_other_options_and_another_page_s_analysis)
{
    ridgez_image x = {.bitmap = ridge_bitmap(SIDE, SIDE, 1)};
    ridgez_baseline *baseline;
    cr_assert(!ridgez_baseline_create(&x, NULL, &baseline));
    const ridgez_options others[] = {{.given_page = &x, .level = RIDGEZ_LEVEL_FAST},
                                     {.given_page = &x, .omap = RIDGEZ_OMAP_CODED},
                                     {.given_page = &x, .deform = RIDGEZ_MAX_DEFORM + 1}};
    ridgez_pair pair = {0};
    for (size_t i = 0; i < RDZ_COUNT(others); i++)
        cr_expect_eq(ridgez_measure_pair(baseline, &others[i], &pair), RIDGEZ_ERROR_ARGUMENT);
    ridgez_baseline_free(baseline);

    ridgez_print *print;
    cr_assert(!ridgez_print_create(&x, &print));
    x.bitmap.height--;
    cr_expect_eq(ridgez_baseline_create(&x, &(ridgez_options){.print = print}, &baseline),
                 RIDGEZ_ERROR_ARGUMENT);
    cr_expect_null(baseline);
    cr_expect_eq(ridgez_baseline_create(NULL, NULL, &baseline), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_baseline_create(&x, NULL, NULL), RIDGEZ_ERROR_ARGUMENT);
    ridgez_baseline_free(NULL);
    ridgez_print_free(print);
    ridgez_image_free(&x);
}

/* A pair with an overlap of 1000 pixels, or 10 square millimetres. */
static ridgez_pair pair_saving(double bits, size_t finger, ridgez_pair_kind kind, bool aligned)
{
    return (ridgez_pair){.finger = finger,
                         .kind = kind,
                         .measured = true,
                         .forced = {.aligned = aligned,
                                    .overlap_pixels = 1000,
                                    .bits_alone = 300,
                                    .bits_given = 300 - bits},
                         .pixels_per_mm2 = 100};
}

Test(pool, clamps_no_pair_and_subtracts_only_a_control_above_zero)
{
    ridgez_pair pairs[] = {pair_saving(70, 0, RIDGEZ_PAIR_MATES, true),
                           pair_saving(-30, 0, RIDGEZ_PAIR_MATES, false),
                           pair_saving(-20, 0, RIDGEZ_PAIR_CONTROL, false),
                           pair_saving(5, 0, RIDGEZ_PAIR_CONTROL_AT_IDENTITY, false),
                           pair_saving(-10, SIZE_MAX, RIDGEZ_PAIR_MATES, true)};
    ridgez_mi_pools pools;
    const ridgez_mi_pool *aligned = &pools.aligned_mates;
    cr_assert(!ridgez_pool_mi(pairs, RDZ_COUNT(pairs), &pools));
    cr_expect(aligned->pairs == 3 && aligned->aligned_pairs == 2);
    cr_expect_float_eq(aligned->per_pixel.mi.value, 0.03, 1e-12);
    cr_expect_float_eq(aligned->per_pixel.mi.high, 0.03 + 12.7062 * 0.04, 1e-12);
    cr_expect_float_eq(aligned->per_mm2.mi.value, 3, 1e-12);
    cr_expect_float_eq(aligned->mi_above_control, 0.025, 1e-12);
    cr_expect_float_eq(pools.all_mates.per_pixel.mi.value, 0.01, 1e-12);
    cr_expect(isnan(pools.control.per_pixel.mi.low) && isnan(pools.control.mi_above_control));

    pairs[3].measured = false;
    pairs[4].pixels_per_mm2 = 0;
    cr_assert(!ridgez_pool_mi(pairs, RDZ_COUNT(pairs), &pools));
    cr_expect_float_eq(aligned->mi_above_control, 0.03, 1e-12);
    cr_expect(isnan(aligned->overlap_mm2) && isnan(aligned->per_mm2.mi.value));

    cr_assert(!ridgez_pool_mi(pairs, 2, &pools));
    cr_expect(isnan(aligned->mi_above_control));
}

static void expect_empty_pools(const ridgez_pair *pairs, size_t count, ridgez_status expected)
{
    ridgez_mi_pools pools = {.all_mates.pairs = 1};
    cr_expect_eq(ridgez_pool_mi(pairs, count, &pools), expected);
    cr_expect(!pools.all_mates.pairs && isnan(pools.all_mates.per_pixel.mi.value));
}

Test(pool, refuses_bad_arguments)
{
    const ridgez_pair good = pair_saving(10, 1, RIDGEZ_PAIR_MATES, true);
    ridgez_pair bad[] = {good, good, good, good, good};
    bad[0].finger = 0;
    bad[1].kind = RIDGEZ_PAIR_CONTROL_AT_IDENTITY + 1;
    bad[2].pixels_per_mm2 = -1;
    bad[3].pixels_per_mm2 = NAN;
    bad[4].forced.bits_given = NAN;
    for (size_t i = 0; i < RDZ_COUNT(bad); i++)
        expect_empty_pools((ridgez_pair[]){good, bad[i]}, 2, RIDGEZ_ERROR_ARGUMENT);
    expect_empty_pools(NULL, 1, RIDGEZ_ERROR_ARGUMENT);
    expect_empty_pools(NULL, 0, RIDGEZ_OK);
    cr_expect_eq(ridgez_pool_mi(&good, 1, NULL), RIDGEZ_ERROR_ARGUMENT);
}
