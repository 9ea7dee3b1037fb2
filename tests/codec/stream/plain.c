/* Plain streams: round trips and sizes. */
#include "lib/base/random.h"
#include "tests/codec/stream/streams.h"

#include <math.h>
#include <pthread.h>

Test(plain, odd_sizes_come_back)
{
    rdz_random random = {1};
    for (uint32_t trial = 0; trial < 90; trial++) {
        uint32_t width = trial < 18 ? trial + 1 : 1 + rdz_random_below(&random, 140);
        uint32_t height = 1 + rdz_random_below(&random, 70);
        float ink = powf(rdz_random_between(&random, 0, 1), 4);
        ridgez_bitmap bitmap = trial % 2 ? ridge_bitmap(width, height, trial)
                                         : noise_bitmap(width, height, ink, trial);
        if (trial % 5 == 0)
            rdz_bitmap_invert(&bitmap);
        ridgez_options options = {.level = trial / 3 % 3, .omap = trial % 3};
        cr_assert_leq(round_trip(&(ridgez_image){.bitmap = bitmap}, &options),
                      (width * height + 7) / 8 + 16);
        ridgez_bitmap_free(&bitmap);
    }
}

Test(plain, the_longest_sides_come_back)
{
    cr_assert_lt(size_of(noise_bitmap(RIDGEZ_MAX_SIDE, 1, 0.001F, 1), RIDGEZ_OMAP_CODED), 2000);
    cr_assert_lt(size_of(noise_bitmap(1, RIDGEZ_MAX_SIDE, 0.001F, 1), RIDGEZ_OMAP_CODED), 2000);
}

Test(plain, noise_hardly_grows_and_blanks_are_tiny)
{
    cr_assert_leq(size_of(noise_bitmap(301, 203, 0.5F, 1), 0), 301 * 203 / 8 + 32);
    cr_assert_lt(size_of(noise_bitmap(800, 800, 0, 1), 0), 100);
    cr_assert_lt(size_of(noise_bitmap(800, 800, 1, 1), 0), 100);
}

Test(plain, padding_bits_are_ignored)
{
    ridgez_image image = {.bitmap = ridge_bitmap(61, 40, 1)};
    ridgez_buffer clean = compressed(&image, NULL);
    for (uint32_t y = 0; y < 40; y++)
        rdz_bitmap_row(&image.bitmap, y)[7] |= 7;
    ridgez_buffer dirty = compressed(&image, NULL);
    cr_assert(clean.size == dirty.size && memcmp(clean.data, dirty.data, clean.size) == 0);
    ridgez_buffer_free(&clean);
    ridgez_buffer_free(&dirty);
    ridgez_image_free(&image);
}

Test(plain, a_built_in_model_takes_a_map_only_if_told_to)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        size_t coded = size_of(ridge_bitmap(150, 130, seed), RIDGEZ_OMAP_CODED);
        size_t none = size_of(ridge_bitmap(150, 130, seed), RIDGEZ_OMAP_NONE);
        cr_assert_eq(size_of(ridge_bitmap(150, 130, seed), RIDGEZ_OMAP_AUTO), none);
        cr_assert_neq(coded, none);
    }
}

Test(plain, a_higher_level_is_smaller_and_is_named)
{
    static const char *const names[] = {"fast", "default", "best"};
    const ridgez_level levels[] = {RIDGEZ_LEVEL_FAST, RIDGEZ_LEVEL_DEFAULT, RIDGEZ_LEVEL_BEST};
    ridgez_image image = {.bitmap = corpus_crop("105_1", 40, 90, 200, 200)};
    size_t last = SIZE_MAX;
    for (int i = 0; i < 3; i++) {
        ridgez_buffer stream = compressed(&image, &(ridgez_options){.level = levels[i]});
        ridgez_info info;
        cr_assert_eq(ridgez_inspect(stream.data, stream.size, &info), RIDGEZ_OK);
        cr_assert_str_eq(info.model, names[i]);
        cr_assert(info.has_level && info.level == levels[i]);
        cr_assert_lt(stream.size, last);
        last = stream.size;
        ridgez_buffer_free(&stream);
    }
    ridgez_image_free(&image);
}

Test(plain, a_negative_costs_what_its_print_does)
{
    ridgez_bitmap negative = corpus_print("106_1");
    rdz_bitmap_invert(&negative);
    size_t size = size_of(negative, 0), usual = size_of(corpus_print("106_1"), 0);
    cr_assert(size == usual || size == usual + 1, "%zu bytes against %zu", size, usual);
}

/* No print looks like this, so only adaptation can find the pattern. */
Test(plain, adapts_to_a_halftone)
{
    ridgez_bitmap bitmap = blank_bitmap(400, 400);
    for (uint32_t y = 0; y < 400; y++)
        for (uint32_t x = 0; x < 400; x++)
            rdz_bitmap_set(&bitmap, x, y, (x + 2 * y) % 5 < 2);
    cr_assert_lt(size_of(bitmap, RIDGEZ_OMAP_NONE), 400);
}

Test(plain, the_account_adds_up)
{
    ridgez_image image = {.bitmap = ridge_bitmap(200, 150, 2)}, decoded;
    ridgez_buffer stream = compressed(&image, &(ridgez_options){.omap = RIDGEZ_OMAP_CODED});
    ridgez_cost cost;
    cr_assert_eq(ridgez_measure(stream.data, stream.size, NULL, &decoded, &cost), RIDGEZ_OK);
    cr_assert_leq(cost.header_bytes, 16);
    cr_assert(cost.map_bytes > 0 && cost.map_block >= 16);
    cr_assert_eq(cost.header_bytes + cost.map_bytes + cost.pixel_bytes, stream.size);
    double ideal = (cost.map_bits + cost.pixel_bits) / 8;
    cr_assert_float_eq(stream.size - cost.header_bytes, ideal, ideal * 0.001 + 2);
    ridgez_image_free(&image);
    ridgez_image_free(&decoded);
    ridgez_buffer_free(&stream);
}

typedef struct {
    const ridgez_image *image;
    ridgez_buffer stream;
} job;

static void *compress_job(void *argument)
{
    job *work = argument;
    ridgez_compress(work->image, NULL, &work->stream);
    return NULL;
}

Test(plain, threads_give_the_same_bytes)
{
    ridgez_image image = {.bitmap = ridge_bitmap(160, 160, 3)};
    ridgez_buffer alone = compressed(&image, NULL);
    job jobs[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        jobs[i].image = &image;
        cr_assert_eq(pthread_create(threads + i, NULL, compress_job, jobs + i), 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        cr_assert_eq(jobs[i].stream.size, alone.size);
        cr_assert_arr_eq(jobs[i].stream.data, alone.data, alone.size);
        ridgez_buffer_free(&jobs[i].stream);
    }
    ridgez_buffer_free(&alone);
    ridgez_image_free(&image);
}
