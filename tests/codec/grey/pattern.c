/* The patterns of sensors that archives of format version 2 hold. */
#include "codec/grey/v2/pattern.h"
#include "lib/base/bytes.h"
#include "tests/codec/grey/pages.h"

#include <math.h>

enum {
    SIDE = 64
};

/* Waves of half the contrast, so that none clips, and a sensor's offsets. */
static ridgez_image print_of(uint64_t finger, uint64_t sensor)
{
    ridgez_image page = wavy_page(SIDE, SIDE, 255, finger);
    rdz_random random = {sensor};
    for (size_t i = 0; i < SIDE * SIDE; i++)
        page.raster.samples[i] =
            (uint16_t)lround(64 + page.raster.samples[i] / 2.0 + 4 * gaussian(&random));
    return page;
}

/* The offsets of that sensor as the plane of biases, in raw samples, and no plane of spreads. */
static ridgez_buffer pattern_of(uint64_t sensor)
{
    enum {
        STEP = LEARN_ONE / 16
    };
    rdz_writer writer = {0};
    rdz_random random = {sensor};
    rdz_put_uint(&writer, SIDE << 16 | SIDE, 4);
    rdz_put_uint(&writer, STEP, 2);
    rdz_put_uint(&writer, RDZ_MODEL_STORED, 1);
    rdz_put_varint(&writer, SIDE * SIDE);
    for (size_t i = 0; i < SIDE * SIDE; i++)
        rdz_put_uint(&writer, (uint8_t)(GREY_PATTERN_ZERO + lround(16 * gaussian(&random))), 1);
    rdz_put_uint(&writer, 0, 2);
    ridgez_buffer bytes;
    cr_assert_eq(rdz_writer_finish(&writer, &bytes), RIDGEZ_OK);
    return bytes;
}

/* The size of a payload that decodes with the pattern. `without` gets the status without it. */
static size_t size_with(const ridgez_image *page, const rdz_pattern *pattern,
                        ridgez_status *without)
{
    const rdz_page_job job = {.options = &(ridgez_options){0}, .pattern = pattern};
    rdz_coding coding;
    ridgez_buffer payload;
    ridgez_image decoded = *page;
    decoded.raster.samples = NULL;
    cr_assert(!rdz_payload_encode(&rdz_grey_codec, page, &job, &coding, &payload));
    cr_assert(!rdz_payload_decode(&coding, &job, &decoded));
    cr_assert(ridgez_same_pixels(page, &decoded));
    *without = decode_page(page, job.options, &coding, NULL);
    ridgez_image_free(&decoded);
    ridgez_buffer_free(&payload);
    return coding.payload_size;
}

Test(grey_pattern, it_shrinks_a_new_print_of_its_sensor_and_is_needed_to_decode_it)
{
    ridgez_buffer bytes = pattern_of(1000);
    rdz_pattern *pattern;
    cr_assert_eq(rdz_pattern_load(bytes.data, bytes.size, 0, &pattern), RIDGEZ_OK);
    ridgez_image page = print_of(99, 1000), small = wavy_page(9, 9, 255, 1);
    ridgez_status without;
    double saving = (double)coded_size(&page, (ridgez_options){0}, NULL) -
                    (double)size_with(&page, pattern, &without);
    cr_assert_gt(saving, 0.4 * SIDE * SIDE / 8);
    cr_assert_eq(without, RIDGEZ_ERROR_NEED_REFERENCE);
    cr_assert_eq(size_with(&small, pattern, &without),
                 coded_size(&small, (ridgez_options){0}, NULL));
    cr_assert_eq(without, RIDGEZ_OK);
    ridgez_buffer_free(&bytes);
    rdz_pattern_free(pattern);
    ridgez_image_free(&page);
    ridgez_image_free(&small);
}

Test(grey_pattern, a_cut_or_oversized_one_is_refused)
{
    ridgez_buffer bytes = pattern_of(1000);
    rdz_pattern *pattern;
    cr_assert_gt(bytes.size, 0);
    for (size_t size = 0; size < bytes.size; size += size < 12 ? 1 : bytes.size / 4)
        cr_assert_eq(rdz_pattern_load(bytes.data, size, 0, &pattern), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(rdz_pattern_load(bytes.data, bytes.size, SIDE * SIDE - 1, &pattern),
                 RIDGEZ_ERROR_LIMIT);
    cr_assert_null(pattern);
    ridgez_buffer_free(&bytes);
}
