#include "codec/ridgez.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>
#include <math.h>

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
    ;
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
