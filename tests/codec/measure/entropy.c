#include "tests/support/patterns.h"
#include <ridgez.h>

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum {
    SIDE = 160,
    PIXELS = SIDE * SIDE
};

static double sum_of(const float *costs, uint64_t *count)
{
    double sum = 0;
    *count = 0;
    for (size_t i = 0; i < PIXELS; i++)
        if (!isnan(costs[i])) {
            sum += costs[i];
            ++*count;
        }
    return sum;
}

Test(entropy, counts_the_stream_without_its_text)
{
    static float costs[PIXELS];
    ridgez_image bare = {.bitmap = ridge_bitmap(SIDE, SIDE, 1)}, image = bare;
    image.text = (ridgez_buffer){(uint8_t[]){"Note\0thumb"}, sizeof "Note\0thumb"};
    ridgez_cost cost;
    ridgez_buffer stream;
    uint64_t count;
    cr_assert(!ridgez_measure_entropy(&image, NULL, &cost, costs));
    cr_assert(!ridgez_compress(&bare, NULL, &stream));
    cr_assert_eq(cost.header_bytes + cost.map_bytes + cost.pixel_bytes, stream.size);
    cr_assert_float_eq(sum_of(costs, &count), cost.pixel_bits, 0.001 * cost.pixel_bits);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&bare);
}

Test(entropy, the_costs_of_a_pair_add_up_over_the_overlap)
{
    static float alone[PIXELS], given[PIXELS];
    ridgez_image y = {.bitmap = ridge_bitmap(SIDE + 20, SIDE, 2)};
    ridgez_image x = {.bitmap = crop_of(&y.bitmap, 20, 0, SIDE, SIDE)};
    ridgez_alignment pose;
    cr_assert(!ridgez_alignment_from_matrix((double[]){1, 0, -20, 0, 1, 0}, &pose));
    const ridgez_options options = {.given_page = &y, .alignment = &pose, .omap = RIDGEZ_OMAP_NONE};
    ridgez_mi mi;
    ridgez_buffer stream;
    cr_assert(
        !ridgez_measure_mi(&x, &options, &mi, &(ridgez_mi_details){alone, given, NULL, &stream}));
    uint64_t count;
    cr_assert_float_eq(sum_of(alone, &count), mi.bits_alone, 8); /* the bits that say "no map" */
    cr_assert_float_eq(sum_of(given, &count) + mi.warp_bits, mi.bits_given, 8);
    cr_assert(count == mi.overlap_pixels && count > PIXELS / 2);
    cr_assert(mi.bits_given < mi.bits_alone / 2 && stream.size == mi.bytes_given);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&x);
    ridgez_image_free(&y);
}

static bool cancel(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context, (void)stage, (void)done, (void)total;
    return false;
}

Test(entropy, refuses_null_pointers_and_can_be_cancelled)
{
    ridgez_image x = {.bitmap = ridge_bitmap(SIDE, SIDE, 1)};
    ridgez_options options = {.monitor = &(ridgez_monitor){.progress = cancel}};
    ridgez_cost cost;
    ridgez_mi mi;
    cr_expect_eq(ridgez_measure_entropy(&x, &options, &cost, NULL), RIDGEZ_ERROR_CANCELLED);
    cr_expect_eq(ridgez_measure_entropy(NULL, NULL, &cost, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_measure_entropy(&x, NULL, NULL, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_finger_pixels(&x, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_measure_mi(&x, &options, &mi, NULL), RIDGEZ_ERROR_ARGUMENT);
    options.given_page = &x;
    cr_expect_eq(ridgez_measure_mi(&x, &options, &mi, NULL), RIDGEZ_ERROR_CANCELLED);
    ridgez_image_free(&x);
}

static void expect_empty_outputs(const ridgez_image *x, const ridgez_options *options,
                                 ridgez_mi *mi, ridgez_status expected)
{
    static float alone[PIXELS], given[PIXELS];
    uint8_t stale = 0;
    ridgez_buffer streams[] = {{&stale, 1}, {&stale, 1}};
    memset(alone, 0, sizeof alone);
    memset(given, 0, sizeof given);
    const ridgez_mi_details details = {alone, given, &streams[0], &streams[1]};
    cr_expect_eq(ridgez_measure_mi(x, options, mi, &details), expected);
    cr_expect(!streams[0].data && !streams[0].size && !streams[1].data && !streams[1].size);
    uint64_t measured_alone, measured_given;
    sum_of(alone, &measured_alone);
    sum_of(given, &measured_given);
    cr_expect(measured_alone == 0 && measured_given == 0);
}

Test(entropy, a_failure_leaves_every_output_empty)
{
    static float costs[PIXELS];
    ridgez_image x = {.bitmap = ridge_bitmap(SIDE, SIDE, 1)};
    const ridgez_options cancelled = {.given_page = &x,
                                      .monitor = &(ridgez_monitor){.progress = cancel}};
    ridgez_mi mi;
    expect_empty_outputs(&x, NULL, &mi, RIDGEZ_ERROR_ARGUMENT);
    expect_empty_outputs(&x, &cancelled, NULL, RIDGEZ_ERROR_ARGUMENT);
    expect_empty_outputs(&x, &(ridgez_options){0}, &mi, RIDGEZ_ERROR_ARGUMENT);
    expect_empty_outputs(&x, &cancelled, &mi, RIDGEZ_ERROR_CANCELLED);

    ridgez_cost cost;
    uint64_t measured;
    cr_expect_eq(ridgez_measure_entropy(&x, &cancelled, &cost, costs), RIDGEZ_ERROR_CANCELLED);
    sum_of(costs, &measured);
    cr_expect_eq(measured, 0);
    ridgez_image_free(&x);
}

Test(entropy, the_costs_of_a_page_over_the_limit_are_not_touched)
{
    ridgez_image x = {.bitmap = ridge_bitmap(SIDE, SIDE, 1)};
    ridgez_cost cost;
    float only = 1;
    cr_expect_eq(ridgez_measure_entropy(&x, &(ridgez_options){.max_pixels = 1}, &cost, &only),
                 RIDGEZ_ERROR_LIMIT);
    cr_expect_eq(only, 1);
    ridgez_image_free(&x);
}
