/* ANSI/NIST-ITL transactions and ISO 19794-4 records, true and false. */
#include "tests/support/records.h"
#include "lib/image/places.h"
#include "tests/lib/image/files.h"

#include <stdlib.h>

enum {
    WIDTH = 21,
    HEIGHT = 10
};

static rdz_writer file, raw, wsq;
static ridgez_buffer png;

static void make_payloads(void)
{
    put_raw_greys(&raw, WIDTH, HEIGHT);
    put_wsq(&wsq, WIDTH, HEIGHT, wavelet_pairs[0], 0);
    ridgez_image page = read_file((ridgez_buffer){wsq.data, wsq.size});
    png = write_file(&page, RIDGEZ_FORMAT_PNG);
    ridgez_image_free(&page);
}

static void free_payloads(void)
{
    rdz_writer_free(&file);
    rdz_writer_free(&raw);
    rdz_writer_free(&wsq);
    ridgez_buffer_free(&png);
}

TestSuite(records, .init = make_payloads, .fini = free_payloads);

#define IMAGE(type, position, compressed, bytes)                                                   \
    ((sample_image){type, WIDTH, HEIGHT, 8, position, compressed, (bytes).data, (bytes).size})

static ridgez_buffer transaction(const sample_image *images, size_t count)
{
    file.size = 0;
    put_ansi_nist(&file, images, count);
    return (ridgez_buffer){file.data, file.size};
}

static ridgez_buffer iso_record(iso_edition edition, const sample_image *images, size_t count)
{
    file.size = 0;
    put_iso_19794(&file, edition, images, count);
    return (ridgez_buffer){file.data, file.size};
}

static const ridgez_image *expect_page(const ridgez_image *page, const char *position,
                                       uint32_t resolution, bool lossy)
{
    cr_assert_not_null(page);
    expect_sample_greys(page, WIDTH, HEIGHT);
    cr_assert_str_eq((const char *)page->text.data, "Finger Position");
    cr_assert_str_eq((const char *)page->text.data + sizeof "Finger Position", position);
    cr_assert(page->resolution.x.numerator == resolution && page->lossy == lossy);
    return page->next;
}

Test(records, a_transaction_gives_its_friction_ridge_images_and_no_others)
{
    const sample_image images[] = {IMAGE(2, 0, false, raw),
                                   IMAGE(3, 1, false, raw),
                                   IMAGE(4, 2, true, wsq),
                                   IMAGE(7, 0, false, raw),
                                   IMAGE(10, 0, true, png),
                                   IMAGE(13, 0, true, png),
                                   {.type = 14},
                                   IMAGE(14, 13, true, wsq),
                                   IMAGE(15, 21, false, raw)};
    ridgez_image image = read_file(transaction(images, RDZ_COUNT(images)));
    const ridgez_image *page = expect_page(&image, "1", 250, false);
    page = expect_page(page, "2", 500, true);
    page = expect_page(page, "0", 1000, false);
    cr_assert(page->resolution.y.numerator == 500 && page->format == RIDGEZ_FORMAT_ANSI_NIST);
    page = expect_page(page, "13", 1000, true);
    cr_assert_null(expect_page(page, "21", 1000, false));
    ridgez_image_free(&image);
    expect_refusal(transaction(images, 1), RIDGEZ_ERROR_NOT_FOUND, "no fingerprint");
}

Test(records, every_edition_of_the_iso_record_is_read)
{
    const sample_image images[] = {IMAGE(0, 7, false, raw), IMAGE(0, 2, true, wsq),
                                   IMAGE(0, 3, true, png)};
    for (iso_edition edition = ISO_2005; edition <= ISO_2011; edition++) {
        ridgez_image image = read_file(iso_record(edition, images, RDZ_COUNT(images)));
        cr_assert(image.resolution.unit == RIDGEZ_UNIT_CENTIMETRE &&
                  image.format == RIDGEZ_FORMAT_ISO_19794);
        const ridgez_image *page = expect_page(&image, "7", 197, false);
        page = expect_page(page, "2", 197, true);
        cr_assert_null(expect_page(page, "3", 197, false));
        ridgez_image_free(&image);
    }
    file.data[5] = '3';
    expect_refusal((ridgez_buffer){file.data, file.size}, RIDGEZ_ERROR_UNSUPPORTED, "version 030");
}

Test(records, bits_are_ink_in_a_binary_record_whether_or_not_rows_are_padded)
{
    expect_pixels(
        transaction(&(sample_image){5, 3, 3, .data = (const uint8_t *)"\x80\x60\xa0", 3}, 1),
        "#../.##/#.#");
    expect_pixels(transaction(&(sample_image){6, 3, 3, .data = (const uint8_t *)"\x8e\x80", 2}, 1),
                  "#../.##/#.#");
    expect_pixels(iso_record(ISO_2011,
                             &(sample_image){0, 3, 3, 1, .data = (const uint8_t *)"\x8e\x80", 2},
                             1),
                  ".##/#../.#.");
}

Test(records, raw_samples_keep_their_depth_unless_it_is_false)
{
    const struct {
        unsigned depth;
        ridgez_buffer bytes;
        uint16_t maxval, last;
    } cases[] = {{12, FILE_OF("\0\0\0\1\0\2\x0f\xfe"), 4095, 4094},
                 {12, FILE_OF("\0\0\0\1\0\2\x1f\xfe"), 65535, 8190},
                 {12, FILE_OF("\0\0\1\0\x2f\xfe"), 4095, 4094},
                 {4, FILE_OF("\0\1\2\x0e"), 15, 14},
                 {4, FILE_OF("\1\x2e"), 15, 14},
                 {24, FILE_OF("\1\2\3\4"), 255, 4},
                 {8, FILE_OF("\1\2\3\4\0"), 255, 4},
                 {8, FILE_OF("\xff\xd8\xff\xe0"), 255, 224}};
    for (size_t i = 0; i < RDZ_COUNT(cases); i++) {
        ridgez_image image =
            read_file(transaction(&(sample_image){14, 4, 1, cases[i].depth,
                                                  .data = cases[i].bytes.data, cases[i].bytes.size},
                                  1));
        cr_assert(image.raster.maxval == cases[i].maxval &&
                      image.raster.samples[3] == cases[i].last,
                  "case %zu", i);
        ridgez_image_free(&image);
    }
}

Test(records, an_image_counts_for_more_than_its_header)
{
    sample_image images[] = {IMAGE(4, 1, false, wsq), IMAGE(14, 2, true, raw),
                             IMAGE(4, 3, true, png)};
    images[0].width = 60000;
    images[2].height = 0;
    ridgez_image image = read_file(transaction(images, RDZ_COUNT(images)));
    cr_assert_null(expect_page(expect_page(expect_page(&image, "1", 500, true), "2", 1000, false),
                               "3", 500, false));
    ridgez_image_free(&image);
    images[1].width = 60000;
    expect_refusal(transaction(images, 2), RIDGEZ_ERROR_UNSUPPORTED, "image 2: its compression");
    images[1].compressed = false;
    expect_refusal(transaction(images, 2), RIDGEZ_ERROR_DAMAGED, "image 2: damaged: 210 bytes");
}

Test(records, a_cut_record_is_refused)
{
    const sample_image images[] = {IMAGE(4, 1, false, raw), IMAGE(14, 2, false, raw)};
    for (int kind = ISO_2005; kind <= ISO_2011 + 1; kind++) {
        ridgez_buffer whole =
            kind > ISO_2011 ? transaction(images, 2) : iso_record((iso_edition)kind, images, 2);
        for (size_t size = 13; size < whole.size; size++)
            expect_refusal((ridgez_buffer){whole.data, size}, RIDGEZ_ERROR_DAMAGED, "truncated");
    }
}

Test(records, false_counts_and_lengths_hide_no_image)
{
    const sample_image images[] = {IMAGE(14, 1, false, raw), IMAGE(14, 2, false, raw),
                                   IMAGE(4, 3, false, raw)};
    ridgez_buffer bytes = transaction(images, 2);
    *find_bytes(bytes, FILE_OF("\03614\03701")) = ' ';
    rdz_put_bytes(&file, "\r\n\x1a", 3);
    ridgez_image image = read_file((ridgez_buffer){file.data, file.size});
    cr_assert_null(expect_page(image.next, "2", 1000, false));
    ridgez_image_free(&image);
    bytes = transaction(images, 3);
    *find_bytes(bytes, FILE_OF("\0364\03702")) = ' ';
    expect_refusal(bytes, RIDGEZ_ERROR_DAMAGED, "not listed");

    bytes = iso_record(ISO_2011, images, 2);
    bytes.data[13] = 1;
    image = read_file(bytes);
    cr_assert_null(expect_page(image.next, "2", 197, false));
    ridgez_image_free(&image);
    bytes.data[12] = 255;
    expect_refusal(bytes, RIDGEZ_ERROR_DAMAGED, "missing");
}

Test(records, lossy_images_can_be_passed_over_and_the_rest_are_located)
{
    const sample_image images[] = {IMAGE(4, 1, true, wsq), IMAGE(4, 2, false, raw),
                                   IMAGE(14, 3, true, png)};
    const ridgez_read_options options = {.skip_lossy = true};
    wsq.size -= 9; /* it is not decoded, so this goes unseen */
    const sample_image cut = IMAGE(4, 1, true, wsq);
    ridgez_image image;
    cr_assert_eq(try_read(transaction(&cut, 1), options, &image), RIDGEZ_ERROR_NOT_FOUND);
    cr_assert_eq(try_read((ridgez_buffer){wsq.data, wsq.size}, options, &image),
                 RIDGEZ_ERROR_NOT_FOUND);
    cr_assert_eq(try_read(transaction(images, 3), options, &image), RIDGEZ_OK);
    cr_assert_null(expect_page(expect_page(&image, "2", 500, false), "3", 1000, false));
    ridgez_image_free(&image);

    rdz_place *places;
    size_t count;
    cr_assert(!rdz_image_places(file.data, file.size, &places, &count) && count == 2);
    cr_assert(places[0].raw && places[0].depth == 8 && places[0].page == 0 &&
              places[0].size == raw.size);
    cr_assert(!places[1].raw && places[1].page == 1 && places[1].size == png.size);
    cr_assert_arr_eq(file.data + places[0].offset, raw.data, raw.size);
    cr_assert_arr_eq(file.data + places[1].offset, png.data, png.size);
    free(places);
    cr_assert_eq(rdz_image_places(png.data, png.size, &places, &count), RIDGEZ_ERROR_FORMAT);
}
