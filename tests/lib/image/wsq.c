/* WSQ files from the tests' own encoder. */
#include "tests/lib/image/files.h"
#include "tests/support/records.h"

static rdz_writer file;

static void free_file(void)
{
    rdz_writer_free(&file);
}

TestSuite(wsq, .fini = free_file);

static ridgez_buffer wsq(int width, int height, size_t filters, unsigned restart)
{
    file.size = 0;
    put_wsq(&file, width, height, wavelet_pairs[filters], restart);
    return (ridgez_buffer){file.data, file.size};
}

static void expect_picture(ridgez_buffer bytes, int width, int height)
{
    ridgez_image image = read_file(bytes);
    expect_sample_greys(&image, width, height);
    cr_assert(image.lossy && image.format == RIDGEZ_FORMAT_WSQ && !image.next && !image.text.size);
    cr_assert(image.resolution.unit == RIDGEZ_UNIT_INCH && image.resolution.y.numerator == 569);
    ridgez_image_free(&image);
}

Test(wsq, every_size_and_kind_of_filter_gives_the_pixels_back)
{
    for (size_t filters = 0; filters < RDZ_COUNT(wavelet_pairs); filters++) {
        for (int side = 1; side <= 66; side++) {
            expect_picture(wsq(side, 67 - side + 2, filters, 0), side, 67 - side + 2);
            expect_picture(wsq(67 - side + 2, side, filters, 0), 67 - side + 2, side);
        }
        expect_picture(wsq(257, 301, filters, 0), 257, 301);
    }
}

Test(wsq, the_subbands_are_numbered_as_in_the_specification)
{
    const struct {
        int number;
        rdz_wsq_region region;
    } known[] = {{0, {0, 0, 1, 1}},   {3, {1, 1, 1, 1}},   {4, {2, 0, 2, 2}},   {7, {4, 0, 2, 2}},
                 {18, {6, 6, 2, 2}},  {19, {8, 0, 2, 2}},  {35, {0, 8, 2, 2}},  {51, {8, 8, 8, 8}},
                 {52, {16, 0, 8, 8}}, {59, {8, 24, 8, 8}}, {63, {24, 24, 8, 8}}};
    rdz_wsq_region bands[RDZ_WSQ_SUBBANDS];
    rdz_wsq_subbands(32, 32, bands);
    for (size_t i = 0; i < RDZ_COUNT(known); i++)
        cr_assert_arr_eq(&bands[known[i].number], &known[i].region, sizeof *bands);
}

Test(wsq, restart_markers_change_nothing)
{
    const unsigned intervals[] = {1, 7, 500};
    for (size_t i = 0; i < RDZ_COUNT(intervals); i++) {
        ridgez_buffer bytes = wsq(45, 38, 0, intervals[i]);
        cr_assert(find_bytes(bytes, FILE_OF("\xff\xb1")));
        expect_picture(bytes, 45, 38);
    }
}

Test(wsq, a_cut_file_is_refused)
{
    ridgez_buffer whole = wsq(9, 7, 0, 5);
    for (size_t size = 4; size < whole.size; size++)
        expect_refusal((ridgez_buffer){whole.data, size}, RIDGEZ_ERROR_DAMAGED, "truncated");
}

Test(wsq, a_false_size_is_refused)
{
    ridgez_buffer bytes = wsq(20, 20, 0, 0);
    uint8_t *size = find_bytes(bytes, FILE_OF("\xff\xa2\0\x11")) + 6;
    memcpy(size, (uint8_t[]){60, 0, 60, 0}, 4);
    expect_refusal(bytes, RIDGEZ_ERROR_DAMAGED, "does not match its size");
    memcpy(size, (uint8_t[]){0, 20, 0, 19}, 4);
    expect_refusal(bytes, RIDGEZ_ERROR_DAMAGED, "corrupt");
    memcpy(size, (uint8_t[]){255, 0, 255, 0}, 4);
    expect_refusal(bytes, RIDGEZ_ERROR_LIMIT, "65280x65280");
}

Test(wsq, another_comment_is_text)
{
    ridgez_buffer bytes = wsq(9, 9, 0, 0);
    *find_bytes(bytes, FILE_OF("NIST")) = 'M';
    ridgez_image image = read_file(bytes);
    expect_text(&image, FILE_OF("Comment\0MIST_COM 3\nPPI 569\nLOSSY 1\0"));
    cr_assert(!image.resolution.unit);
    ridgez_image_free(&image);
}

static ridgez_buffer blank(const char *comment)
{
    file.size = 0;
    put_blank_wsq(&file, 3, 2, comment);
    return (ridgez_buffer){file.data, file.size};
}

Test(wsq, a_block_with_no_coefficients_may_have_an_empty_table)
{
    ridgez_buffer bytes = blank("");
    expect_pixels(bytes, ".../...");
    bytes.data[bytes.size - 3] = 2;
    expect_refusal(bytes, RIDGEZ_ERROR_DAMAGED, "no Huffman table");
    blank("");
    file.size -= 2;
    rdz_put_bytes(&file, "coded\xff\xa1", 7);
    expect_refusal((ridgez_buffer){file.data, file.size}, RIDGEZ_ERROR_DAMAGED, "corrupt");
}

Test(wsq, the_fields_of_nists_comment_that_describe_the_subject_are_text)
{
    ridgez_image image = read_file(blank("NIST_COM 7\nHISTORY f01.pct 3\r\nPIX_WIDTH 3\nPPI 500\n"
                                         "PPIX 2\nWSQ_BITRATE 0.75\nSEX m"));
    expect_text(&image, FILE_OF("Comment\0HISTORY f01.pct 3\nPPIX 2\nSEX m\0"));
    cr_assert_eq(image.resolution.x.numerator, 500);
    ridgez_image_free(&image);
}
