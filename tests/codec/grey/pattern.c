/* Learning a sensor's pattern, and coding with it. */
#include "codec/grey/pattern.h"
#include "tests/codec/grey/pages.h"

#include <math.h>

enum {
    SIDE = 64,
    PAGES = 40
};

/* Waves of half the contrast, so that none clips, and a sensor's offsets unless that is 0. */
static ridgez_image touch(uint64_t finger, uint64_t sensor)
{
    ridgez_image page = wavy_page(SIDE, SIDE, 255, finger);
    rdz_random random = {sensor};
    for (size_t i = 0; i < SIDE * SIDE; i++)
        page.raster.samples[i] = (uint16_t)lround(64 + page.raster.samples[i] / 2.0 +
                                                  (sensor ? 4 * gaussian(&random) : 0));
    return page;
}

static ridgez_buffer learn(size_t fingers, uint64_t sensor)
{
    ridgez_image pages[PAGES];
    const ridgez_raster *rasters[PAGES];
    ridgez_buffer bytes;
    for (size_t i = 0; i < PAGES; i++) {
        pages[i] = touch(i % fingers, sensor);
        pages[i].raster.samples[i] ^= 1;
        rasters[i] = &pages[i].raster;
    }
    cr_assert_eq(rdz_pattern_learn(rasters, PAGES, NULL, &bytes), RIDGEZ_OK);
    for (size_t i = 0; i < PAGES; i++)
        ridgez_image_free(&pages[i]);
    return bytes;
}

Test(grey_pattern, it_shrinks_a_new_print_of_its_sensor_and_knows_no_other)
{
    ridgez_buffer bytes = learn(PAGES, 1000);
    ridgez_pattern *pattern;
    cr_assert_eq(rdz_pattern_load(bytes.data, bytes.size, 0, &pattern), RIDGEZ_OK);
    ridgez_image page = touch(99, 1000), foreign = touch(99, 2000), small = wavy_page(9, 9, 255, 1);
    ridgez_options with = {.pattern = pattern}, without = {0};
    double saving =
        (double)coded_size(&page, without, NULL) - (double)coded_size(&page, with, NULL);
    double estimate = rdz_pattern_saving(pattern, &page.raster);
    cr_assert_gt(saving, 0.4 * SIDE * SIDE / 8);
    cr_assert(estimate > saving / 2 && estimate < saving * 2, "%.0f for %.0f", estimate, saving);
    cr_assert_eq(rdz_pattern_saving(pattern, &foreign.raster), 0);
    cr_assert_eq(rdz_pattern_saving(pattern, &small.raster), 0);
    cr_assert_eq(coded_size(&small, with, NULL), coded_size(&small, without, NULL));

    rdz_coding coding;
    ridgez_buffer payload = encode_page(&page, &with, NULL, &coding);
    cr_assert_eq(decode_page(&page, &without, &coding, NULL), RIDGEZ_ERROR_NEED_REFERENCE);
    ridgez_buffer_free(&payload);
    ridgez_buffer_free(&bytes);
    rdz_pattern_free(pattern);
    ridgez_image_free(&page);
    ridgez_image_free(&foreign);
    ridgez_image_free(&small);
}

Test(grey_pattern, none_comes_from_a_clean_sensor)
{
    cr_assert_eq(learn(PAGES, 0).size, 0);
}

Test(grey_pattern, none_comes_from_near_copies_of_a_few_prints)
{
    cr_assert_eq(learn(RDZ_PATTERN_LEAST_TOUCHES - 1, 1000).size, 0);
}

Test(grey_pattern, a_cut_or_oversized_one_is_refused)
{
    ridgez_buffer bytes = learn(PAGES, 1000);
    ridgez_pattern *pattern;
    cr_assert_gt(bytes.size, 0);
    for (size_t size = 0; size < bytes.size; size += size < 12 ? 1 : bytes.size / 4)
        cr_assert_eq(rdz_pattern_load(bytes.data, size, 0, &pattern), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(rdz_pattern_load(bytes.data, bytes.size, SIDE * SIDE - 1, &pattern),
                 RIDGEZ_ERROR_LIMIT);
    cr_assert_null(pattern);
    ridgez_buffer_free(&bytes);
}
