/* The files that hold WSQ images: lone, joined, damaged, and records. */
#include "lib/base/integer.h"
#include "lib/base/random.h"
#include "tests/codec/wsq/round_trip.h"

#include <string.h>

TestSuite(files, .fini = free_file_and_stream);

static void put_print(int width, int height)
{
    put_sample_wsq(&file, (sample_wsq){.width = width, .height = height});
}

Test(files, a_wsq_is_a_stream_of_bytes_at_its_level)
{
    put_print(40, 30);
    for (ridgez_level level = 0; level <= RIDGEZ_LEVEL_BEST; level++) {
        const ridgez_info info = round_trip_with((ridgez_options){.level = level});
        cr_assert(info.content == RIDGEZ_CONTENT_BYTES && !info.pages && !info.pixels);
        cr_assert(info.wsq_images == 1 && info.wsq_pixels == 1200 && info.file_size == file.size);
        cr_assert(info.version == 3 && info.has_level && !warnings);
        cr_assert_eq(info.level, level == RIDGEZ_LEVEL_FAST ? level : RIDGEZ_LEVEL_DEFAULT);
    }
}

static void expect_same_images_as_the_file(void)
{
    ridgez_image expected, found;
    cr_assert(!ridgez_image_read(file.data, file.size, NULL, &expected));
    cr_assert(!ridgez_decompress(stream.data, stream.size, NULL, &found));
    cr_assert(ridgez_image_equal(&found, &expected));
    ridgez_image_free(&expected);
    ridgez_image_free(&found);
}

/* There are more images than one round takes, with repeats, and the last ones are over the limit.
 */
Test(files, threads_do_not_change_the_stream)
{
    enum {
        IMAGES = 140,
        WITHIN_LIMIT = 135
    };
    ridgez_options options = {.level = RIDGEZ_LEVEL_FAST};
    for (int i = 0; i < IMAGES; i++) {
        const int width = 20 + i / 3 % 7;
        put_print(width, 20);
        if (i < WITHIN_LIMIT)
            options.max_pixels += (uint64_t)width * 20;
    }
    cr_assert_eq(round_trip_with(options).wsq_images, WITHIN_LIMIT);
    ridgez_buffer expected = stream;
    stream = (ridgez_buffer){0};
    for (options.threads = 2; options.threads <= 5; options.threads += 3) {
        round_trip_with(options);
        cr_assert(warnings == 1 && stream.size == expected.size);
        cr_assert_arr_eq(stream.data, expected.data, stream.size);
    }
    ridgez_buffer_free(&expected);
}

Test(files, joined_files_and_the_bytes_between_them_come_back)
{
    put_print(40, 30);
    rdz_put_bytes(&file, "\0\0\0", 3);
    put_blank_wsq(&file, 20, 20, NULL);
    put_print(21, 33);
    rdz_put_bytes(&file, "the end", 7);
    const ridgez_info info = round_trip();
    cr_assert(info.wsq_images == 3 && info.wsq_pixels == 40 * 30 + 20 * 20 + 21 * 33);
    expect_same_images_as_the_file();
}

Test(files, an_image_that_repeats_costs_only_its_place)
{
    put_print(40, 30);
    round_trip();
    const size_t once = stream.size;
    put_print(40, 30);
    put_print(40, 30);
    cr_assert_eq(round_trip().wsq_images, 3);
    cr_assert_leq(stream.size, once + 14);
}

Test(files, noise_after_the_image_is_stored)
{
    rdz_random random = {1};
    put_print(9, 9);
    for (int i = 0; i < 100000; i++)
        rdz_put_uint(&file, rdz_random_below(&random, 256), 1);
    cr_assert_eq(round_trip().wsq_images, 1);
}

Test(files, a_long_comment_is_deflated_if_that_is_smaller)
{
    static char comment[20000];
    memset(comment, 'x', sizeof comment - 1);
    put_sample_wsq(&file, (sample_wsq){20, 20, .comment = comment});
    cr_assert_str_eq(round_trip().model, "deflate");
    cr_assert_lt(stream.size, 1000);
}

Test(files, a_cut_file_is_kept_as_bytes_with_a_warning)
{
    put_print(12, 9);
    for (file.size--; file.size >= 4; file.size--) {
        cr_assert_eq(round_trip().wsq_images, 0);
        cr_assert_eq(warnings, 1);
    }
}

Test(files, any_wrong_byte_comes_back)
{
    rdz_random random = {2};
    unsigned recompressed = 0;
    put_sample_wsq(&file, (sample_wsq){12, 9, .restart = 20});
    for (size_t at = 0; at < file.size; at++) {
        const uint8_t error = (uint8_t)(1 + rdz_random_below(&random, UINT8_MAX));
        file.data[at] ^= error;
        recompressed += round_trip().wsq_images;
        file.data[at] ^= error;
    }
    /* Most of so small a file is comments and numbers, which may have any value. */
    cr_assert_gt(recompressed, file.size / 2);
}

Test(files, a_damaged_image_does_not_hide_the_next)
{
    put_print(40, 30);
    file.size -= 50;
    put_print(21, 33);
    cr_assert_eq(round_trip().wsq_pixels, 21 * 33);
    cr_assert_eq(warnings, 1);
}

/* Makes a record of two WSQ images, with the given number of raw ones: before, between and after.
 */
static void put_record(bool is_iso, size_t raw_count)
{
    rdz_writer prints[2] = {0};
    rdz_writer raw = {0};
    put_sample_wsq(&prints[0], (sample_wsq){.width = 48, .height = 40});
    put_sample_wsq(&prints[1], (sample_wsq){48, 40, .tables = TABLES_BY_COUNT});
    put_raw_greys(&raw, 48, 40);
    sample_image images[5];
    size_t count = 0;
    for (size_t i = 0; i <= RDZ_COUNT(prints); i++) {
        if (i < raw_count)
            images[count++] = (sample_image){4, 48, 40, 8, 1, .data = raw.data, .size = raw.size};
        if (i < RDZ_COUNT(prints))
            images[count++] = (sample_image){4, 48, 40, 8, 2, true, prints[i].data, prints[i].size};
    }
    file.size = 0;
    if (is_iso)
        put_iso_19794(&file, ISO_2011, images, count);
    else
        put_ansi_nist(&file, images, count);
    rdz_writer_free(&prints[0]);
    rdz_writer_free(&prints[1]);
    rdz_writer_free(&raw);
}

Test(files, a_record_has_its_wsq_images_recompressed_beside_its_pages)
{
    for (int is_iso = 0; is_iso < 2; is_iso++) {
        for (uint32_t raw_count = 0; raw_count <= 3; raw_count++) {
            put_record(is_iso, raw_count);
            const ridgez_info info = round_trip();
            cr_assert(info.wsq_images == 2 && info.pages == raw_count && !warnings);
            cr_assert_eq(info.file_size, file.size);
            expect_same_images_as_the_file();
        }
    }
}

Test(files, the_limit_on_pixels_counts_pages_and_wsq_images)
{
    const uint64_t image_pixels = 48 * 40;
    for (size_t raw_count = 0; raw_count <= 1; raw_count++) {
        const uint64_t all = (2 + raw_count) * image_pixels;
        put_record(false, raw_count);
        ridgez_options options = {.level = RIDGEZ_LEVEL_FAST, .max_pixels = all};
        cr_assert_eq(round_trip_with(options).wsq_images, 2);
        options.max_pixels--;
        cr_assert_eq(decode_with(options), RIDGEZ_ERROR_LIMIT);
        cr_assert_eq(round_trip_with(options).wsq_images, 1);
        cr_assert_eq(warnings, 1);
    }
}

static bool cancel(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context;
    (void)stage;
    cr_assert_leq(done, total);
    return false;
}

Test(files, either_direction_can_be_cancelled)
{
    put_print(40, 30);
    round_trip();
    const ridgez_options options = {.monitor = &(ridgez_monitor){.progress = cancel}};
    ridgez_buffer none;
    cr_assert_eq(ridgez_compress_file(file.data, file.size, &options, &none),
                 RIDGEZ_ERROR_CANCELLED);
    cr_assert_eq(decode_with(options), RIDGEZ_ERROR_CANCELLED);
}

Test(files, a_damaged_stream_gives_no_wrong_file)
{
    put_sample_wsq(&file, (sample_wsq){16, 12, .escapes_needlessly = true});
    rdz_put_bytes(&file, "the end", 7);
    round_trip();
    for (size_t at = 0; at < stream.size; at++) {
        stream.data[at] ^= 0x10;
        cr_assert_neq(decode_with((ridgez_options){0}), RIDGEZ_OK);
        stream.data[at] ^= 0x10;
    }
    while (stream.size--)
        cr_assert_neq(decode_with((ridgez_options){0}), RIDGEZ_OK);
}
