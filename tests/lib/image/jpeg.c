/* JPEG and JPEG 2000: what their libraries let pass, and what they warn of for nothing. */
#include "tests/lib/image/files.h"
#include "tests/support/records.h"

static rdz_writer file;

static void free_file(void)
{
    rdz_writer_free(&file);
}

TestSuite(jpeg, .fini = free_file);

#if defined HAVE_JPEG || defined HAVE_JPEG2000
static ridgez_buffer written(void)
{
    return (ridgez_buffer){file.data, file.size};
}
#endif

#ifdef HAVE_JPEG
/* The sample, with more bytes after its first marker and before its last. */
static ridgez_buffer jpeg(ridgez_buffer segments, ridgez_buffer padding)
{
    rdz_writer plain = {0};
    put_jpeg(&plain);
    file.size = 0;
    rdz_put_bytes(&file, plain.data, 2);
    rdz_put_bytes(&file, segments.data, segments.size);
    rdz_put_bytes(&file, plain.data + 2, plain.size - 4);
    rdz_put_bytes(&file, padding.data, padding.size);
    rdz_put_bytes(&file, plain.data + plain.size - 2, 2);
    rdz_writer_free(&plain);
    return written();
}

#define NOTHING FILE_OF("")

static void expect_sample(ridgez_buffer bytes)
{
    ridgez_image image = read_file(bytes);
    cr_assert(image.palette.ink[0] == 129 && image.palette.paper[0] == 130 && !image.next);
    for (size_t y = 0; y < 8; y++)
        cr_assert_arr_eq(image.bitmap.bits + 2 * y, "\xff\0", 2);
    ridgez_image_free(&image);
}

Test(jpeg, padding_before_a_marker_is_no_damage_but_other_bytes_are)
{
    uint8_t padding[40] = {0};
    for (size_t size = 0; size <= sizeof padding; size++)
        expect_sample(jpeg(NOTHING, (ridgez_buffer){padding, size}));
    memset(padding, ' ', sizeof padding);
    expect_sample(jpeg(NOTHING, (ridgez_buffer){padding, sizeof padding}));
    expect_refusal(jpeg(NOTHING, FILE_OF("coded data that the scan did not use")),
                   RIDGEZ_ERROR_DAMAGED, "extraneous");
}

Test(jpeg, fields_that_a_sequential_scan_does_not_use_may_be_wrong)
{
    ridgez_buffer bytes = jpeg(NOTHING, NOTHING);
    find_bytes(bytes, FILE_OF("\xff\xda"))[8] = 0; /* the last coefficient of the scan */
    expect_sample(bytes);
}

static void expect_resolution(ridgez_buffer segments, ridgez_resolution wanted)
{
    ridgez_image image = read_file(jpeg(segments, NOTHING));
    cr_assert_arr_eq(&image.resolution, &wanted, sizeof wanted);
    ridgez_image_free(&image);
}

/* 500 by 1001/2 an inch, which is the unit when none is stated. */
#define EXIF_HIGH_BYTE_FIRST                                                                       \
    "\xff\xe1\0\x3e"                                                                               \
    "Exif\0\0MM\0*\0\0\0\x08\0\2"                                                                  \
    "\1\x1a\0\5\0\0\0\1\0\0\0\x26\1\x1b\0\5\0\0\0\1\0\0\0\x2e\0\0\0\0"                             \
    "\0\0\1\xf4\0\0\0\1\0\0\3\xe9\0\0\0\2"
/* 197 a centimetre, for both axes. */
#define EXIF_LOW_BYTE_FIRST                                                                        \
    "\xff\xe1\0\x36"                                                                               \
    "Exif\0\0II*\0\x08\0\0\0\2\0"                                                                  \
    "\x1a\1\5\0\1\0\0\0\x26\0\0\0\x28\1\3\0\1\0\0\0\3\0\0\0\0\0\0\0"                               \
    "\xc5\0\0\0\1\0\0\0"
#define JFIF(unit) "\xff\xe0\0\x10JFIF\0\1\1" unit "\0\x64\0\x64\0\0"

Test(jpeg, exif_gives_the_resolution_unless_jfif_has_one)
{
    expect_resolution(FILE_OF(JFIF("\0") EXIF_HIGH_BYTE_FIRST),
                      (ridgez_resolution){RIDGEZ_UNIT_INCH, {500, 1}, {1001, 2}});
    expect_resolution(FILE_OF(EXIF_LOW_BYTE_FIRST),
                      (ridgez_resolution){RIDGEZ_UNIT_CENTIMETRE, {197, 1}, {197, 1}});
    expect_resolution(FILE_OF(JFIF("\1") EXIF_LOW_BYTE_FIRST),
                      (ridgez_resolution){RIDGEZ_UNIT_INCH, {100, 1}, {100, 1}});
    expect_resolution(FILE_OF("\xff\xe1\0\x10"
                              "Exif\0\0MM\0*\0\0\0\x08"),
                      (ridgez_resolution){0});
}

/* libjpeg-turbo reads these from version 3.1. Any other library must refuse them by name. */
Test(jpeg, a_lossless_jpeg_keeps_its_own_scale)
{
    put_lossless_jpeg(&file, 6);
    ridgez_image image;
    if (try_read(written(), (ridgez_read_options){0}, &image)) {
        expect_refusal(written(), RIDGEZ_ERROR_UNSUPPORTED, "lossless");
        return;
    }
    cr_assert_eq(image.raster.maxval, 63);
    cr_assert_arr_eq(image.raster.samples, ((uint16_t[]){33, 34, 35, 36}), 8);
    ridgez_image_free(&image);
    file.size = 0;
    put_lossless_jpeg(&file, 2); /* it counts from 3 to 6 */
    expect_refusal(written(), RIDGEZ_ERROR_DAMAGED, "above the maximum");
}
#endif

#ifdef HAVE_JPEG2000
static ridgez_buffer jpeg2000(sample_jpeg2000 shape)
{
    file.size = 0;
    put_jpeg2000(&file, shape);
    return written();
}

static void expect_flat_grey(sample_jpeg2000 shape)
{
    ridgez_image image = read_file(jpeg2000(shape));
    cr_assert(image.bitmap.width == shape.side && image.palette.paper[0] == 128);
    cr_assert_eq(ridgez_bitmap_count_ink(&image.bitmap), 0);
    cr_assert_eq(image.resolution.x.numerator, shape.boxed ? 19685 : 0);
    ridgez_image_free(&image);
}

Test(jpeg, a_jpeg_2000_that_lacks_a_tile_or_a_part_of_one_is_damaged)
{
    for (int boxed = 0; boxed <= 1; boxed++) {
        sample_jpeg2000 whole = {16, 8, .layers = 2, .boxed = boxed};
        sample_jpeg2000 no_tile = whole;
        sample_jpeg2000 no_part = whole;
        no_tile.tiles_left_out = 1;
        no_part.parts_left_out = 1;
        expect_flat_grey(whole);
        expect_refusal(jpeg2000(no_tile), RIDGEZ_ERROR_DAMAGED, "is missing");
        expect_refusal(jpeg2000(no_part), RIDGEZ_ERROR_DAMAGED, "is missing");
        ridgez_buffer bytes = jpeg2000(whole);
        for (bytes.size -= 3; bytes.size >= 8; bytes.size--)
            expect_refusal(bytes, RIDGEZ_ERROR_DAMAGED, "damaged JPEG 2000");
    }
}

Test(jpeg, a_jpeg_2000_may_leave_out_the_markers_that_start_packets)
{
    expect_flat_grey((sample_jpeg2000){64, .precinct_exponent = 4, .allows_sop = true});
}

Test(jpeg, a_jpeg_2000_of_far_too_many_parts_is_refused_before_it_is_decoded)
{
    expect_flat_grey((sample_jpeg2000){256, 16, .precinct_exponent = 3});
    expect_refusal(jpeg2000((sample_jpeg2000){260, 4}), RIDGEZ_ERROR_LIMIT, "4225 tiles");
    expect_refusal(jpeg2000((sample_jpeg2000){512, .precinct_exponent = 1}), RIDGEZ_ERROR_LIMIT,
                   "65536 precincts");
    expect_refusal(jpeg2000((sample_jpeg2000){64, .precinct_exponent = 2, .layers = 65535,
                                              .parts_left_out = 65534}),
                   RIDGEZ_ERROR_LIMIT, "packets");
    expect_refusal(jpeg2000((sample_jpeg2000){64, 2, .components = 5, .tiles_left_out = 1023}),
                   RIDGEZ_ERROR_UNSUPPORTED, "channels");
}
#endif
