/* Streams coded given another print. */
#include "codec/stream/content.h"
#include "lib/base/random.h"
#include "tests/codec/stream/streams.h"

/* The size given Y over the size alone. It frees both. */
static double ratio(ridgez_bitmap x, ridgez_bitmap y)
{
    size_t given = round_trip(&(ridgez_image){.bitmap = x},
                              &(ridgez_options){.given = &y, .omap = RIDGEZ_OMAP_NONE});
    ridgez_bitmap_free(&y);
    return (double)given / (double)size_of(x, RIDGEZ_OMAP_NONE);
}

Test(given, a_mate_saves_bytes)
{
    cr_assert_lt(ratio(corpus_print("101_1"), corpus_print("101_2")), 0.92);
    cr_assert_lt(ratio(corpus_crop("102_1", 60, 90, 171, 203), corpus_print("102_2")), 0.95);
    cr_assert_lt(ratio(corpus_print("103_1"), corpus_print("103_1")), 0.02);
}

Test(given, a_mate_saves_bytes_at_every_level)
{
    ridgez_image x = {.bitmap = corpus_crop("101_1", 60, 110, 160, 160)};
    ridgez_bitmap y = corpus_print("101_2");
    for (ridgez_level level = 0; level <= RIDGEZ_LEVEL_BEST; level++)
        cr_assert_lt(round_trip(&x, &(ridgez_options){.given = &y, .level = level}),
                     0.97 * round_trip(&x, &(ridgez_options){.level = level}));
    ridgez_image_free(&x);
    ridgez_bitmap_free(&y);
}

Test(given, small_crops_never_lose)
{
    cr_assert_lt(
        ratio(corpus_crop("101_1", 140, 170, 52, 52), corpus_crop("101_1", 140, 170, 52, 52)), 1);
    cr_assert_leq(
        ratio(corpus_crop("101_1", 140, 170, 52, 52), corpus_crop("101_2", 110, 170, 52, 52)), 1);
}

Test(given, a_stranger_or_a_blank_gives_the_plain_stream)
{
    cr_assert_eq(ratio(corpus_print("101_1"), corpus_print("104_1")), 1);
    cr_assert_eq(ratio(corpus_print("101_1"), blank_bitmap(200, 100)), 1);
    cr_assert_eq(ratio(noise_bitmap(1, 1, 1, 0), corpus_print("101_1")), 1);
}

Test(given, any_warp_and_sizes_come_back)
{
    rdz_random random = {7};
    for (int trial = 0; trial < 30; trial++) {
        ridgez_image x = {.bitmap = ridge_bitmap(1 + rdz_random_below(&random, 70),
                                                 1 + rdz_random_below(&random, 70), trial)};
        ridgez_bitmap y = ridge_bitmap(1 + rdz_random_below(&random, 70),
                                       1 + rdz_random_below(&random, 70), trial);
        rdz_warp warp = {.linear = {1000, 20 * trial, -17 * trial, 1100},
                         .shift = {trial * 9, -trial},
                         .box_size = {3, 2},
                         .order = {trial % 3, 2},
                         .step = 64,
                         .weights = {{{0, 9}, {-4}}}};
        ridgez_options options = {
            .given = &y, .level = trial / 3 % 3, .omap = trial % 3, .deform = trial % 9 - 1};
        ridgez_buffer stream;
        cr_assert_eq(rdz_compress_warped(&x, &options, &warp, &stream), RIDGEZ_OK);
        cr_assert_eq(decoding(stream, &(ridgez_options){.given = &y}, &x), RIDGEZ_OK);
        cr_assert_eq(decoding(stream, NULL, &x), RIDGEZ_ERROR_NEED_REFERENCE);
        y.bits[0] ^= 0x80;
        cr_assert_eq(decoding(stream, &options, &x), RIDGEZ_ERROR_WRONG_REFERENCE);
        ridgez_buffer_free(&stream);
        ridgez_image_free(&x);
        ridgez_bitmap_free(&y);
    }
}

/* Its recipe and header make this file's stream of pixels larger than its bytes. */
Test(given, force_keeps_the_reference_and_does_nothing_else)
{
    static const uint8_t file[] = "P1\n#\n2 1 1 0";
    const ridgez_bitmap y = {2, 1, (uint8_t[]){0x40}};
    for (int has_reference = 0; has_reference < 2; has_reference++) {
        const ridgez_options options = {.force = true, .given = has_reference ? &y : NULL};
        ridgez_buffer stream;
        ridgez_info info;
        cr_assert(!ridgez_compress_file(file, sizeof file - 1, &options, &stream));
        cr_assert(!ridgez_inspect(stream.data, stream.size, &info));
        cr_assert_eq(info.conditional, has_reference);
        cr_assert_eq(info.content, has_reference ? RIDGEZ_CONTENT_FILE : RIDGEZ_CONTENT_BYTES);
        cr_assert_eq(info.has_level, has_reference);
        ridgez_buffer_free(&stream);
    }
}
