/* PBM, PGM and PPM as programs and people write them. */
#include "tests/lib/image/files.h"

Test(pnm, every_kind_gives_the_same_pixels)
{
    const ridgez_buffer files[] = {
        FILE_OF("P1\n3 2\n1 0 1\n0 1 1\n"),
        FILE_OF("P1 3 2 101011"),
        FILE_OF("P1\r3 2\r101\r011\r"),
        FILE_OF("\xef\xbb\xbfP1\r\n# a\r\n3\t2\r\n101 # b\r\n011\r\n\r\n\x1a"),
        FILE_OF("\n# title\nP2 3 2 9 0 9 0 9 0 00"),
        FILE_OF("P3 3 2 1 0 0 0 1 1 1 0 0 0 1 1 1 0 0 0 0 0 0"),
        FILE_OF("P4\n3 2\n\xa0\x60"),
        FILE_OF("P4\n3 2\n\xbf\x7f\n\n"),
        FILE_OF("P4\r\n3 2\r\n\xa0\x60\r\n"),
        FILE_OF("P4\n3 2\r\n\xa0\x60"),
        FILE_OF("P4\n3 2 \n\xa0\x60"),
        FILE_OF("P4#a\n3#b\n2#c\n\xa0\x60"),
        FILE_OF("P4 3 2 # c\n\xa0\x60"),
        FILE_OF("P5 3 2 255 \0\xff\0\xff\0\0"),
        FILE_OF("P5 3 2 256 \0\0\1\0\0\0\1\0\0\0\0\0"),
        FILE_OF("P7\nWIDTH 3\nHEIGHT 2\nDEPTH 1\nMAXVAL 1\nTUPLTYPE "
                "BLACKANDWHITE\nENDHDR\n\0\1\0\1\0\0"),
        FILE_OF("P7\r\n# a\r\nMAXVAL 9\r\nDEPTH 2\r\nTUPLTYPE GRAYSCALE_ALPHA\r\nHEIGHT 2\r\nWIDTH "
                "3\r\n"
                "ENDHDR\r\n\0\t\t\t\0\t\t\t\0\t\0\t"),
        FILE_OF("P6 3 2 1 \0\0\0\1\1\1\0\0\0\1\1\1\0\0\0\0\0\0"),
    };
    for (size_t i = 0; i < RDZ_COUNT(files); i++)
        expect_pixels(files[i], "#.#/.##");
}

Test(pnm, a_raster_may_begin_or_end_like_a_header)
{
    expect_pixels(FILE_OF("P4\n8 2\n \n"), "..#...../....#.#.");
    expect_pixels(FILE_OF("P4\n8 2\n\n\t\n"), "....#.#./....#..#");
    expect_pixels(FILE_OF("P4 8 2 #\n"), "..#...##/....#.#.");
    expect_pixels(FILE_OF("P4 8 2 \n\t\n"), "....#.#./....#..#");
    expect_pixels(FILE_OF("P4\r8 1\r\n"), "....#.#.");
    expect_pixels(FILE_OF("P4\r\n8 1\r\n "), "..#.....");
}

Test(pnm, a_lone_value_is_ink_if_dark)
{
    expect_pixels(FILE_OF("P2 2 1 255 0 0"), "##");
    expect_pixels(FILE_OF("P2 2 1 255 255 255"), "..");
}

Test(pnm, the_darker_of_two_greys_is_ink_and_both_come_back)
{
    ridgez_buffer file = FILE_OF("P2\n3 1\n1000\n900 301 900\n");
    ridgez_image image = read_file(file);
    cr_assert_eq(image.bitmap.bits[0], 0x40);
    ridgez_buffer back = write_file(&image, image.format);
    cr_assert(back.size == file.size && memcmp(back.data, file.data, file.size) == 0);
    ridgez_buffer_free(&back);
    ridgez_image_free(&image);
}

/* Rows of bytes are packed eight pixels at a time, once their values are known. */
Test(pnm, rows_of_two_values_are_bits_until_a_third_comes)
{
    expect_pixels(FILE_OF("P5 11 4 255\n"
                          "\377\377\377\377\377\377\377\377\377\377\377"
                          "\377\377\377\377\377\377\377\377\377\377\377"
                          "\377\0\377\377\377\377\377\377\377\377\377"
                          "\0\0\377\0\377\377\377\0\0\377\0"),
                  ".........../.........../.#........./##.#...##.#");

    const ridgez_buffer file = FILE_OF("P5 10 3 255\n"
                                       "dLdddddddd"
                                       "LdLLddLdLL"
                                       "dLddLLLddl");
    const char *pixels = strchr((const char *)file.data, '\n') + 1;
    ridgez_image grey = read_file(file);
    cr_assert_eq(grey.kind, RIDGEZ_KIND_GREY);
    for (size_t i = 0; pixels[i]; i++)
        cr_expect_eq(grey.raster.samples[i], pixels[i], "pixel %zu", i);
    ridgez_image_free(&grey);
}

Test(pnm, images_in_a_row_are_pages_and_comments_are_text)
{
    ridgez_image image = read_file(FILE_OF("P4\n# subject 7\r\n#left\n1 1\n\x80P1 #two\n2 1 01\n"));
    expect_text(&image, FILE_OF("Comment\0subject 7\nleft\0"));
    cr_assert(image.next && !image.next->next && image.next->bitmap.bits[0] == 0x40);
    expect_text(image.next, FILE_OF("Comment\0two\0"));
    ridgez_image_free(&image);
}

Test(pnm, faults_are_named)
{
    expect_refusal(
        FILE_OF("P7\nWIDTH 1\nHEIGHT 1\nDEPTH 4\nMAXVAL 9\nTUPLTYPE CMYK\nENDHDR\n\1\2\3\4"),
        RIDGEZ_ERROR_UNSUPPORTED, "4 planes");
    expect_refusal(FILE_OF("P7\nWIDTH 1\nHEIGHT 1\n"), RIDGEZ_ERROR_DAMAGED, "truncated");
    expect_refusal(FILE_OF("P1 2 1 0 2"), RIDGEZ_ERROR_DAMAGED, "above");
    expect_refusal(FILE_OF("P5 1 1 7 \x08"), RIDGEZ_ERROR_DAMAGED, "above");
    expect_refusal(FILE_OF("P1 2 1 0 1 1"), RIDGEZ_ERROR_DAMAGED, "more data");
    expect_refusal(FILE_OF("P2 1 1 0 0"), RIDGEZ_ERROR_DAMAGED, "maximum");
    expect_refusal(FILE_OF("P4 -1 1 a"), RIDGEZ_ERROR_DAMAGED, "number");
    expect_refusal(FILE_OF("P4 0 1 "), RIDGEZ_ERROR_DAMAGED, "no pixels");
    expect_refusal(FILE_OF("P4 16000 16000 a"), RIDGEZ_ERROR_DAMAGED, "truncated");
    expect_refusal(FILE_OF("P4 60000 60000 a"), RIDGEZ_ERROR_LIMIT, "268435456 pixels");
    expect_refusal(FILE_OF("P4 18446744073709551617 1 a"), RIDGEZ_ERROR_LIMIT, "65535");
}

Test(pnm, the_limit_counts_all_pages)
{
    ridgez_buffer file = FILE_OF("P1 2 1 01 P1 2 1 10");
    ridgez_image image;
    cr_assert_eq(try_read(file, (ridgez_read_options){.max_pixels = 3}, &image),
                 RIDGEZ_ERROR_LIMIT);
    cr_assert_eq(try_read(file, (ridgez_read_options){.max_pixels = 4}, &image), RIDGEZ_OK);
    ridgez_image_free(&image);
}
