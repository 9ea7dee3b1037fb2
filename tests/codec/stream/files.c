#include "codec/stream/content.h"
#include "tests/support/patterns.h"
#include "tests/support/records.h"

#include <criterion/criterion.h>
#include <string.h>
#include <zlib.h>

static ridgez_buffer file_of(ridgez_format format)
{
    ridgez_image image = {.bitmap = ridge_bitmap(90, 70, 1)};
    ridgez_buffer file;
    cr_assert(!ridgez_image_write(&image, format, NULL, &file));
    ridgez_image_free(&image);
    return file;
}

static ridgez_buffer stream_of(ridgez_buffer file, ridgez_content expected)
{
    ridgez_buffer stream;
    ridgez_info info;
    const ridgez_options fast = {.level = RIDGEZ_LEVEL_FAST};
    cr_assert(!ridgez_compress_file(file.data, file.size, &fast, &stream));
    cr_assert(!ridgez_inspect(stream.data, stream.size, &info));
    cr_assert(info.content == expected && info.file_size == file.size && info.version == 2);
    return stream;
}

/* Spare bits in a payload's last byte may change nothing, but no change may give another file. */
static void check_damage(ridgez_buffer file, ridgez_content expected)
{
    ridgez_buffer stream = stream_of(file, expected), back;
    for (size_t at = 0; at < stream.size; at++) {
        stream.data[at] ^= 1 << at % 8;
        ridgez_status status = ridgez_decompress_file(stream.data, stream.size, NULL, &back);
        cr_assert(status == RIDGEZ_ERROR_DAMAGED || (!status && back.size == file.size &&
                                                     !memcmp(back.data, file.data, file.size)),
                  "byte %zu: %s", at, ridgez_status_text(status));
        ridgez_buffer_free(&back);
        stream.data[at] ^= 1 << at % 8;
        cr_assert(ridgez_decompress_file(stream.data, at, NULL, &back), "cut at %zu", at);
    }
    ridgez_buffer_free(&stream);
}

Test(files, damage_never_gives_other_bytes)
{
    ridgez_buffer plain = file_of(RIDGEZ_FORMAT_PBM), png = file_of(RIDGEZ_FORMAT_PNG);
    check_damage(plain, RIDGEZ_CONTENT_FILE);
    check_damage(png, RIDGEZ_CONTENT_FILE);
    plain.data[0] = 'Q';
    check_damage(plain, RIDGEZ_CONTENT_BYTES);
    check_damage((ridgez_buffer){(uint8_t[]){1, 2, 3}, 3}, RIDGEZ_CONTENT_BYTES);
    ridgez_buffer_free(&plain);
    ridgez_buffer_free(&png);
}

Test(files, a_small_stream_cannot_claim_a_huge_file)
{
    ridgez_buffer png = file_of(RIDGEZ_FORMAT_PNG), stream, back;
    const ridgez_options options = {0};
    rdz_content content;
    cr_assert(!rdz_content_from_file(png.data, png.size, &options, &content));
    content.file_size = RIDGEZ_MAX_FILE;
    cr_assert(!rdz_encode_pages(&content, &options, NULL, &stream));
    cr_assert_eq(ridgez_decompress_file(stream.data, stream.size, NULL, &back),
                 RIDGEZ_ERROR_DAMAGED);
    rdz_content_free(&content);
    ridgez_buffer_free(&stream);
    ridgez_buffer_free(&png);
}

/* A reader of version 1 takes a header that passes its check for a damaged one of its own. */
Test(files, a_header_fails_the_check_of_version_1_and_a_later_one_fails_ours)
{
    enum {
        CHECK_AT = 13
    };
    ridgez_buffer file = file_of(RIDGEZ_FORMAT_PBM), stream = stream_of(file, RIDGEZ_CONTENT_FILE);
    uint8_t *check = stream.data + CHECK_AT;
    stream.data[2] = 1;
    unsigned first = crc32_z(0, stream.data, CHECK_AT) & 0xffff;
    cr_assert_eq(check[0] << 8 | check[1], (first + 1) & 0xffff);
    ridgez_info info;
    cr_assert_eq(ridgez_inspect(stream.data, stream.size, &info), RIDGEZ_ERROR_DAMAGED);
    stream.data[2] = 4;
    cr_assert_eq(ridgez_inspect(stream.data, stream.size, &info), RIDGEZ_ERROR_DAMAGED);
    check[0] = (uint8_t)((first + 3) >> 8);
    check[1] = (uint8_t)(first + 3);
    cr_assert_eq(ridgez_inspect(stream.data, stream.size, &info), RIDGEZ_ERROR_UNSUPPORTED);
    ridgez_buffer_free(&stream);
    ridgez_buffer_free(&file);
}

static void count_warning(void *context, ridgez_status status, const char *text)
{
    *(int *)context += !status && strstr(text, "looks damaged");
}

Test(files, a_damaged_image_is_kept_with_a_warning_unless_strict)
{
    int warnings = 0;
    ridgez_options options = {
        .monitor = &(ridgez_monitor){.message = count_warning, .context = &warnings}};
    ridgez_buffer png = file_of(RIDGEZ_FORMAT_PNG), stream;
    cr_assert(!ridgez_compress_file(png.data, png.size / 2, &options, &stream));
    cr_assert_eq(warnings, 1);
    ridgez_buffer_free(&stream);
    options.strict = true;
    cr_assert_eq(ridgez_compress_file(png.data, png.size / 2, &options, &stream),
                 RIDGEZ_ERROR_DAMAGED);
    ridgez_buffer_free(&png);
}

static void count_left_out(void *context, ridgez_status status, const char *text)
{
    *(int *)context += !status && strstr(text, "image 2 is left out: ");
}

/* Release 0.2.0 passed over a type 16, so it gave the other images of such a stream. */
Test(files, a_record_gives_its_readable_images_and_names_the_others)
{
    rdz_writer greys = {0}, record = {0};
    put_raw_greys(&greys, 64, 48);
    const sample_image images[] = {{4, 64, 48, 8, 1, false, greys.data, greys.size},
                                   {16, 64, 48, 8, 0, true, (const uint8_t *)"unknown", 7},
                                   {4, 48, 64, 8, 2, false, greys.data, greys.size}};
    put_ansi_nist(&record, images, 3);
    const ridgez_buffer file = {record.data, record.size};
    ridgez_buffer streams[2];
    rdz_content content;
    cr_assert(!rdz_content_from_file(file.data, file.size, &(ridgez_options){0}, &content));
    cr_assert(!rdz_content_encode_pixels(&content, &(ridgez_options){0}, &streams[0]));
    rdz_content_free(&content);
    cr_assert(!rdz_encode_bytes(&(rdz_content){.bytes = file}, &streams[1]));
    for (ridgez_buffer *stream = streams; stream < streams + 2; stream++) {
        int warnings = 0;
        ridgez_options options = {
            .monitor = &(ridgez_monitor){.message = count_left_out, .context = &warnings}};
        ridgez_image image;
        cr_assert(!ridgez_decompress(stream->data, stream->size, &options, &image));
        cr_assert_eq(warnings, 1);
        cr_assert(image.raster.width == 64 && image.next->raster.width == 48 && !image.next->next);
        cr_assert_eq(image.raster.samples[64 + 5], sample_grey(5, 1));
        ridgez_image_free(&image);
        options.strict = true;
        cr_assert_eq(ridgez_decompress(stream->data, stream->size, &options, &image),
                     RIDGEZ_ERROR_UNSUPPORTED);
        ridgez_buffer_free(stream);
    }
    rdz_writer_free(&greys);
    rdz_writer_free(&record);
}

Test(files, null_pointers_are_refused)
{
    const uint8_t byte = 0;
    ridgez_buffer buffer;
    ridgez_image image;
    cr_expect_eq(ridgez_compress_file(NULL, 1, NULL, &buffer), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_compress_file(&byte, 1, NULL, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_decompress_file(NULL, 1, NULL, &buffer), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_decompress_file(&byte, 1, NULL, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_measure(&byte, 1, NULL, &image, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_compress(NULL, NULL, &buffer), RIDGEZ_ERROR_ARGUMENT);
}
