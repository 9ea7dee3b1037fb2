/* ANSI/NIST-ITL transactions and ISO 19794-4 records, true and false. */
#include "tests/support/records.h"
#include "lib/base/bytes.h"
#include "lib/image/record/record.h"
#include "tests/lib/image/files.h"
#include <ridgez_binarize.h>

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
                                   IMAGE(8, 0, false, raw),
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

    rdz_record_location *locations;
    size_t count;
    cr_assert(!rdz_record_locate_images(file.data, file.size, RIDGEZ_DEFAULT_MAX_PIXELS, &locations,
                                        &count) &&
              count == 2);
    cr_assert(locations[0].raw && locations[0].depth == 8 && locations[0].page == 0 &&
              locations[0].size == raw.size);
    cr_assert(!locations[1].raw && locations[1].page == 1 && locations[1].size == png.size);
    cr_assert_arr_eq(file.data + locations[0].offset, raw.data, raw.size);
    cr_assert_arr_eq(file.data + locations[1].offset, png.data, png.size);
    free(locations);
    cr_assert_eq(
        rdz_record_locate_images(png.data, png.size, RIDGEZ_DEFAULT_MAX_PIXELS, &locations, &count),
        RIDGEZ_ERROR_FORMAT);
}

Test(records, types_7_16_and_19_hold_prints_too)
{
    const sample_image images[] = {IMAGE(7, 1, false, raw), IMAGE(7, 2, true, wsq),
                                   IMAGE(19, 61, true, png), IMAGE(16, 5, false, raw)};
    ridgez_image image = read_file(transaction(images, RDZ_COUNT(images)));
    const ridgez_image *page = expect_page(&image, "1", 500, false);
    page = expect_page(page, "2", 500, true);
    page = expect_page(page, "61", 1000, false);
    cr_assert_not_null(page);
    expect_sample_greys(page, WIDTH, HEIGHT);
    cr_assert(!page->text.size && !page->next, "field 13 of a type 16 is no finger position");
    ridgez_image_free(&image);
    expect_pixels(
        transaction(&(sample_image){7, 3, 3, .data = (const uint8_t *)"\x80\x60\xa0", 3}, 1),
        "#../.##/#.#");
}

Test(records, a_type_7_may_have_a_header_of_its_own)
{
    static const char fields[] = "an agency's own fields.";
    rdz_writer with_wsq = {0}, with_raw = {0};
    rdz_put_bytes(&with_wsq, fields, strlen(fields));
    rdz_put_bytes(&with_wsq, wsq.data, wsq.size);
    rdz_put_bytes(&with_raw, fields, strlen(fields));
    rdz_put_bytes(&with_raw, "\0\x14\0\x10\0", 5);
    put_raw_greys(&with_raw, 20, 16);
    const sample_image images[] = {{7, .data = with_wsq.data, with_wsq.size, true},
                                   {7, .data = png.data, png.size, true},
                                   {7, .data = with_raw.data, with_raw.size, true}};
    ridgez_image_list list = read_list(transaction(images, 3), (ridgez_read_options){0}, "rrr");
    expect_sample_greys(&list.images[0].page, WIDTH, HEIGHT);
    expect_sample_greys(&list.images[1].page, WIDTH, HEIGHT);
    expect_sample_greys(&list.images[2].page, 20, 16);
    ridgez_image_list_free(&list);
    rdz_writer_free(&with_wsq);
    rdz_writer_free(&with_raw);
}

Test(records, a_user_defined_record_with_no_image_is_passed_over)
{
    const ridgez_buffer note = FILE_OF("This record holds a note, and no picture.");
    const sample_image images[] = {{7, .data = note.data, note.size, true},
                                   {7, .data = note.data, 3, true},
                                   {7, 100, 100, .data = note.data, note.size},
                                   {16, .data = note.data, note.size},
                                   IMAGE(4, 2, false, raw)};
    ridgez_image image = read_file(transaction(images, RDZ_COUNT(images)));
    cr_assert_null(expect_page(&image, "2", 500, false));
    ridgez_image_free(&image);
}

Test(records, an_image_of_any_format_is_known_by_its_signature)
{
    const ridgez_format formats[] = {
#ifdef HAVE_TIFF
        RIDGEZ_FORMAT_TIFF,
#endif
        RIDGEZ_FORMAT_PGM, RIDGEZ_FORMAT_BMP};
    ridgez_image page = read_file(png);
    for (size_t i = 0; i < RDZ_COUNT(formats); i++) {
        ridgez_buffer inner = write_file(&page, formats[i]);
        const sample_image images[] = {IMAGE(5, 1, false, inner), IMAGE(14, 2, true, inner)};
        ridgez_image image = read_file(transaction(images, 2));
        cr_assert_null(expect_page(expect_page(&image, "1", 250, false), "2", 1000, false));
        ridgez_image_free(&image);
        ridgez_buffer_free(&inner);
    }
    ridgez_image_free(&page);
}

Test(records, a_stated_resolution_is_doubled_only_if_it_was_meant_for_another_type)
{
    const sample_image images[] = {IMAGE(4, 1, false, raw), IMAGE(3, 2, false, raw)};
    const struct {
        const char *per_millimetre;
        size_t count;
        uint32_t ppi;
    } cases[] = {{"11.81", 1, 300}, {"09.84", 1, 250}, {"39.37", 1, 1000}, {"09.84", 2, 500}};
    for (size_t i = 0; i < RDZ_COUNT(cases); i++) {
        ridgez_buffer bytes = transaction(images, cases[i].count);
        memcpy(find_bytes(bytes, FILE_OF("1.012:")) + 6, cases[i].per_millimetre, 5);
        ridgez_image image = read_file(bytes);
        cr_assert_eq(image.resolution.x.numerator, cases[i].ppi, "case %zu", i);
        ridgez_image_free(&image);
    }
}

Test(records, a_bad_image_blocks_no_other_and_keeps_its_number)
{
    const ridgez_buffer cut_png = {png.data, png.size - 30}, cut_wsq = {wsq.data, wsq.size - 9};
    const ridgez_buffer unknown = FILE_OF("some other compression");
    const sample_image images[] = {IMAGE(14, 1, true, cut_png), IMAGE(4, 2, false, raw),
                                   IMAGE(4, 3, true, cut_wsq), IMAGE(14, 4, true, unknown),
                                   IMAGE(14, 5, true, wsq)};
    for (int kind = ISO_2005; kind <= ISO_2011 + 1; kind++) {
        bool iso = kind <= ISO_2011;
        ridgez_buffer bytes =
            iso ? iso_record((iso_edition)kind, images, 5) : transaction(images, 5);
        ridgez_image_list list = read_list(bytes, (ridgez_read_options){0}, "drdur");
        expect_page(&list.images[1].page, "2", iso ? 197 : 500, false);
        expect_page(&list.images[4].page, "5", iso ? 197 : 1000, true);
        cr_assert(strstr(list.images[2].cause, "damaged WSQ"));
        ridgez_image_list_free(&list);
        list = read_list(bytes, (ridgez_read_options){.skip_lossy = true}, "drsus");
        ridgez_image_list_free(&list);
        expect_refusal(bytes, RIDGEZ_ERROR_DAMAGED, "image 1: damaged PNG");
    }
}

Test(records, a_cut_record_gives_the_images_before_the_cut)
{
    const sample_image images[] = {IMAGE(4, 1, false, raw), IMAGE(4, 2, true, wsq),
                                   IMAGE(10, 0, true, png), IMAGE(14, 3, true, wsq)};
    ridgez_buffer bytes = transaction(images, 4);
    bytes.size = (size_t)(find_bytes(bytes, FILE_OF("\xff\xa0")) - bytes.data) + 100;
    expect_list(bytes, "rdd");
    expect_refusal(bytes, RIDGEZ_ERROR_DAMAGED, "image 2: damaged");
    for (iso_edition edition = ISO_2005; edition <= ISO_2011; edition++) {
        bytes = iso_record(edition, images, 2);
        bytes.size -= 100;
        expect_list(bytes, "rd");
    }
}

Test(records, a_false_length_loses_only_its_own_image)
{
    const sample_image images[] = {IMAGE(14, 1, true, wsq),
                                   IMAGE(14, 2, false, raw),
                                   {4, .data = raw.data, 3, true},
                                   IMAGE(4, 4, false, raw)};
    const char *const lengths[] = {"000000", "000200", "999999"};
    for (size_t i = 0; i < RDZ_COUNT(lengths); i++) {
        ridgez_buffer bytes = transaction(images, 4);
        memcpy(find_bytes(bytes, FILE_OF("14.001:")) + 7, lengths[i], 6);
        expect_list(bytes, "drdr");
    }
    ridgez_buffer bytes = iso_record(ISO_2011, images, 2);
    find_bytes(bytes, FILE_OF("\xff\xa0"))[-4] = 1; /* the high byte of the image's size */
    expect_list(bytes, "dr");
}

Test(records, a_damaged_image_takes_no_pixels_from_the_limit_of_the_others)
{
    const ridgez_buffer cut = {png.data, png.size - 30};
    const sample_image images[] = {IMAGE(14, 1, true, cut), IMAGE(14, 2, true, png),
                                   IMAGE(14, 3, true, png), IMAGE(14, 4, true, cut)};
    const ridgez_read_options one_page = {.max_pixels = (uint64_t)WIDTH * HEIGHT};
    ridgez_image_list list = read_list(transaction(images, 3), one_page, "drl");
    ridgez_image_list_free(&list);
    const sample_image all_cut[] = {images[0], images[3], images[0]};
    ridgez_buffer bytes = transaction(all_cut, 3);
    cr_assert_eq(ridgez_image_read_list(bytes.data, bytes.size, &one_page, &list),
                 RIDGEZ_ERROR_LIMIT);
    cr_assert(!list.images && !list.count);
}

Test(records, a_reference_that_was_drawn_at_the_doubled_resolution_is_still_found)
{
    const ridgez_binarize_options options = {.no_mask = true};
    ridgez_buffer bytes = transaction(&IMAGE(4, 1, false, raw), 1);
    memcpy(find_bytes(bytes, FILE_OF("1.012:")) + 6, "11.81", 5);
    ridgez_image page = read_file(bytes), doubled = page, now, then;
    doubled.resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {600, 1}, {600, 1}};
    cr_assert(!ridgez_binarize(&page, &options, &now) &&
              !ridgez_binarize(&doubled, &options, &then));
    cr_assert(!ridgez_same_pixels(&now, &then));
    ridgez_image found = {0};
    cr_assert_eq(ridgez_binarize_reference(&page, &options, rdz_bitmap_checksum(&then.bitmap),
                                           &found.bitmap),
                 RIDGEZ_OK);
    cr_assert(ridgez_same_pixels(&found, &then));
    ridgez_image_free(&found);
    ridgez_image_free(&then);
    ridgez_image_free(&now);
    ridgez_image_free(&page);
}
