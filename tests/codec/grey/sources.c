/* The sizes of sources whose entropy is known. */
#include "lib/base/integer.h"
#include "tests/codec/grey/pages.h"

#include <math.h>

enum {
    SIDE = 256,
    PIXELS = SIDE * SIDE
};

static void is_near_entropy(ridgez_image *page, double bits_a_pixel)
{
    for (size_t l = 0; l < RDZ_COUNT(all_levels); l++) {
        rdz_coding coding;
        ridgez_buffer payload =
            encode_page(page, &(ridgez_options){.level = all_levels[l]}, NULL, &coding);
        double ratio = 8.0 * payload.size / PIXELS / bits_a_pixel;
        cr_expect(ratio > 0.99 && ratio < 1.03, "level %d takes %.4f of the entropy", all_levels[l],
                  ratio);
        ridgez_buffer_free(&payload);
    }
    ridgez_image_free(page);
}

static void gaussian_is_near_entropy(uint16_t maxval, double deviation)
{
    ridgez_image page = blank_page(SIDE, SIDE, maxval);
    rdz_random random = {maxval};
    for (size_t i = 0; i < PIXELS; i++)
        page.raster.samples[i] = (uint16_t)lround(maxval / 2.0 + deviation * gaussian(&random));
    is_near_entropy(&page, log2(2 * M_PI * M_E * (deviation * deviation + 1.0 / 12)) / 2);
}

Test(grey_sources, gaussian_noise_of_8_bits)
{
    gaussian_is_near_entropy(255, 5);
}

Test(grey_sources, gaussian_noise_of_16_bits)
{
    gaussian_is_near_entropy(65535, 2000);
}

Test(grey_sources, uniform_noise_on_some_samples)
{
    ridgez_image page = blank_page(SIDE, SIDE, 65535);
    rdz_random random = {1};
    for (size_t i = 0; i < PIXELS; i++)
        page.raster.samples[i] = (uint16_t)(257 * rdz_random_below(&random, 100));
    is_near_entropy(&page, log2(100));
}

Test(grey_sources, uniform_noise_on_all_is_stored)
{
    ridgez_image page = blank_page(37, 31, 1023);
    rdz_random random = {1};
    for (size_t i = 0; i < 37 * 31; i++)
        page.raster.samples[i] = (uint16_t)rdz_random_below(&random, 1024);
    cr_assert_eq(coded_size(&page, (ridgez_options){0}, NULL), (37 * 31 * 10 + 7) / 8);
    ridgez_image_free(&page);
}

Test(grey_sources, unused_samples_cost_next_to_nothing)
{
    ridgez_image page = wavy_page(96, 96, 255, 1);
    size_t dense = coded_size(&page, (ridgez_options){0}, NULL);
    page.raster.maxval = 65535;
    for (size_t i = 0; i < 96 * 96; i++)
        page.raster.samples[i] *= 257;
    cr_assert_leq(coded_size(&page, (ridgez_options){0}, NULL), dense + 20);
    ridgez_image_free(&page);
}

/* Nine in ten odd samples become even, which takes half a bit from each pixel. */
Test(grey_sources, favoured_ranks_are_learnt)
{
    ridgez_image page = wavy_page(160, 160, 255, 1);
    size_t even = coded_size(&page, (ridgez_options){0}, NULL);
    rdz_random random = {1};
    for (size_t i = 0; i < 160 * 160; i++)
        page.raster.samples[i] &= rdz_random_below(&random, 10) ? ~1U : ~0U;
    cr_assert_lt(coded_size(&page, (ridgez_options){0}, NULL), even - 0.5 * 160 * 160 / 8);
    ridgez_image_free(&page);
}

/* Seven in eight samples of those rows lose their two low bits. */
static ridgez_image page_with_uneven_rows(size_t first_row, size_t end_row)
{
    ridgez_image page = wavy_page(SIDE, 2 * SIDE, 255, 1);
    rdz_random random = {1};
    for (size_t i = first_row * SIDE; i < end_row * SIDE; i++)
        page.raster.samples[i] &= rdz_random_below(&random, 8) ? ~3U : ~0U;
    return page;
}

Test(grey_sources, ranks_that_only_part_of_a_page_favours_are_learnt_even_at_fast)
{
    ridgez_image even = page_with_uneven_rows(0, 0);
    ridgez_image uneven = page_with_uneven_rows(SIDE / 2, SIDE / 2 + SIDE);
    for (size_t l = 0; l < 2; l++) {
        const ridgez_options options = {.level = all_levels[l]};
        const double saving =
            (double)coded_size(&even, options, NULL) - (double)coded_size(&uneven, options, NULL);
        cr_expect_gt(8 * saving / PIXELS, 0.8, "level %zu", l);
    }
    ridgez_image_free(&even);
    ridgez_image_free(&uneven);
}

/* Every other column repeats the one before, and so is free once that is learnt. A network
 * that learnt from only the odd or the even columns would do well in just one of the two cases. */
Test(grey_sources, an_enlarged_page_costs_the_same_whichever_columns_are_new)
{
    for (size_t l = 0; l < 2; l++) {
        double sizes[2];
        for (size_t parity = 0; parity < 2; parity++) {
            ridgez_image page = blank_page(SIDE, SIDE, 255);
            rdz_random random = {1};
            for (size_t i = 0; i < PIXELS; i++) {
                const uint16_t fresh = (uint16_t)lround(128 + 10 * gaussian(&random));
                const bool is_new = i % 2 == parity && i > 0;
                page.raster.samples[i] = is_new ? page.raster.samples[i - 1] : fresh;
            }
            sizes[parity] =
                (double)coded_size(&page, (ridgez_options){.level = all_levels[l]}, NULL);
            ridgez_image_free(&page);
        }
        cr_expect_float_eq(sizes[0] / sizes[1], 1, 0.02, "level %zu: %.0f and %.0f", l, sizes[0],
                           sizes[1]);
    }
}
