/* PNG files built chunk by chunk. */
#include "lib/base/bytes.h"
#include "tests/lib/image/files.h"

#include <zlib.h>

static rdz_writer file;

static void free_file(void)
{
    rdz_writer_free(&file);
}

TestSuite(png, .fini = free_file);

/* The content begins with the chunk's name. */
static void put_chunk(ridgez_buffer content)
{
    rdz_put_uint(&file, content.size - 4, 4);
    rdz_put_bytes(&file, content.data, content.size);
    rdz_put_uint(&file, crc32(0, content.data, (uInt)content.size), 4);
}

static void put_deflated_chunk(ridgez_buffer head, ridgez_buffer rest)
{
    uint8_t content[4096];
    uLongf size = sizeof content - head.size;
    memcpy(content, head.data, head.size);
    cr_assert_eq(compress(content + head.size, &size, rest.data, rest.size), Z_OK);
    put_chunk((ridgez_buffer){content, head.size + size});
}

static void begin(uint16_t width, uint16_t height, uint8_t depth, uint8_t type)
{
    uint8_t header[] = {'I', 'H',         'D',    'R',   0,    0, width >> 8, width, 0,
                        0,   height >> 8, height, depth, type, 0, 0,          0};
    file.size = 0;
    rdz_put_bytes(&file, "\x89PNG\r\n\x1a\n", 8);
    put_chunk((ridgez_buffer){header, sizeof header});
}

static ridgez_buffer end(ridgez_buffer rows)
{
    put_deflated_chunk(FILE_OF("IDAT"), rows);
    put_chunk(FILE_OF("IEND"));
    return (ridgez_buffer){file.data, file.size};
}

Test(png, only_the_colours_in_use_count_whatever_their_order)
{
    begin(4, 1, 2, 3);
    put_chunk(FILE_OF("PLTE\xff\xff\xff\0\0\0\xff\0\0\0\0\0"));
    expect_pixels(end(FILE_OF("\0\x4c")), "#.#.");
    begin(4, 1, 1, 3);
    put_chunk(FILE_OF("PLTE\0\0\0\xff\xff\xff"));
    expect_pixels(end(FILE_OF("\0\x50")), "#.#.");
}

Test(png, a_transparent_colour_is_paper_and_stays_transparent)
{
    begin(2, 1, 1, 3);
    put_chunk(FILE_OF("PLTE\0\0\0\0\0\0"));
    put_chunk(FILE_OF("tRNS\0"));
    ridgez_image image = read_file(end(FILE_OF("\0\x40")));
    ridgez_image back = round_trip(&image, image.format);
    cr_assert(image.bitmap.bits[0] == 0x40 && !image.palette.paper[3] &&
              image.palette.ink[3] == 255);
    cr_assert(ridgez_image_equal(&image, &back));
    ridgez_image_free(&image);
    ridgez_image_free(&back);
}

Test(png, every_kind_of_text_comes_back)
{
    begin(1, 1, 1, 0);
    put_chunk(FILE_OF("tEXtAuthor\0Zo\xeb"));
    put_deflated_chunk(FILE_OF("zTXtSubject\0\0"), FILE_OF("17"));
    put_deflated_chunk(FILE_OF("IDAT"), FILE_OF("\0\0"));
    put_chunk(FILE_OF("iTXtTitle\0\0\0fi\0Otsikko\0\xc3\xa4"));
    put_chunk(FILE_OF("IEND"));
    ridgez_image image = read_file((ridgez_buffer){file.data, file.size});
    expect_text(&image, FILE_OF("Author\0Zo\xeb\0Subject\00017\0Title\tfi\tOtsikko\0\xc3\xa4\0"));
    ridgez_buffer back = write_file(&image, RIDGEZ_FORMAT_PNG);
    cr_assert(find_bytes(back, FILE_OF("tEXtAuthor\0Zo\xeb")));
    cr_assert(find_bytes(back, FILE_OF("iTXtTitle\0\0\0fi\0Otsikko\0\xc3\xa4")));
    ridgez_buffer_free(&back);
    ridgez_image_free(&image);
}

Test(png, utf8_comes_back_in_the_kind_of_chunk_that_held_it)
{
    const ridgez_buffer chunks[] = {FILE_OF("tEXtComment\0Zo\xc3\xab"),
                                    FILE_OF("iTXtComment\0\0\0\0\0Zo\xc3\xab")};
    for (size_t i = 0; i < RDZ_COUNT(chunks); i++) {
        begin(1, 1, 1, 0);
        put_chunk(chunks[i]);
        ridgez_image image = read_file(end(FILE_OF("\0\0")));
        ridgez_buffer back = write_file(&image, RIDGEZ_FORMAT_PNG);
        cr_assert(find_bytes(back, chunks[i]));
        ridgez_image as_pbm = round_trip(&image, RIDGEZ_FORMAT_PBM);
        expect_text(&as_pbm, FILE_OF("Comment\0Zo\xc3\xab\0"));
        ridgez_image_free(&as_pbm);
        ridgez_buffer_free(&back);
        ridgez_image_free(&image);
    }
}

Test(png, a_keyword_that_png_forbids_is_mended)
{
    ridgez_image image = {.bitmap = {1, 1, (uint8_t[]){0}}, .text = FILE_OF(" \0a\0 Title\0b\0")};
    ridgez_buffer written;
    cr_assert_eq(try_write(&image, RIDGEZ_FORMAT_PNG, &written), RIDGEZ_OK);
    cr_assert(strstr(told, "the text is changed"), "%s", told);
    ridgez_image back = read_file(written);
    expect_text(&back, FILE_OF("Comment\0a\0Title\0b\0"));
    ridgez_image_free(&back);
    ridgez_buffer_free(&written);
}

Test(png, the_loss_of_a_malformed_resolution_is_told_and_hides_no_error)
{
    begin(1, 1, 1, 0);
    put_chunk(FILE_OF("pHYs\0\0\0\1"));
    ridgez_buffer whole = end(FILE_OF("\0\0"));
    expect_warning(whole, "resolution is not read");
    expect_refusal((ridgez_buffer){whole.data, whole.size - 1}, RIDGEZ_ERROR_DAMAGED, "truncated");
}

Test(png, a_wrong_checksum_in_a_chunk_after_the_last_row_is_damage)
{
    begin(1, 1, 1, 0);
    put_chunk(FILE_OF("IDAT\x78\x01\x01\x02\0\xfd\xff\0\x80"));
    size_t rows_end = file.size;
    put_chunk(FILE_OF("IDAT\0\x82\0\x81"));
    put_chunk(FILE_OF("IEND"));
    expect_pixels((ridgez_buffer){file.data, file.size}, ".");
    file.size = rows_end;
    put_chunk(FILE_OF("IDAT\0\x02\0\x01"));
    put_chunk(FILE_OF("IEND"));
    expect_refusal((ridgez_buffer){file.data, file.size}, RIDGEZ_ERROR_DAMAGED, "data check");
}

Test(png, text_is_never_dropped_silently)
{
    static uint8_t letters[RIDGEZ_MAX_TEXT / 2];
    memset(letters, 'a', sizeof letters);
    begin(1, 1, 1, 0);
    for (int i = 0; i < 2; i++)
        put_deflated_chunk(FILE_OF("zTXtComment\0\0"), (ridgez_buffer){letters, sizeof letters});
    expect_refusal(end(FILE_OF("\0\0")), RIDGEZ_ERROR_LIMIT, "text");
    begin(1, 1, 1, 0);
    put_chunk(FILE_OF("zTXtComment\0\0not deflated"));
    expect_warning(end(FILE_OF("\0\0")), "damaged text is not read (zTXt");
    begin(1, 1, 1, 0);
    put_chunk(FILE_OF("tEXtComment\0a"));
    file.data[file.size - 5]++;
    expect_pixels(end(FILE_OF("\0\0")), "#");
    cr_assert(strstr(told, "damaged text is not read (tEXt: CRC"), "%s", told);
}

Test(png, several_images_are_not_cut_to_the_first)
{
    begin(1, 1, 1, 0);
    put_chunk(FILE_OF("acTL\0\0\0\2\0\0\0\0"));
    expect_refusal(end(FILE_OF("\0\0")), RIDGEZ_ERROR_UNSUPPORTED, "several images");
}

Test(png, other_data_may_follow_the_image)
{
    begin(1, 1, 1, 0);
    end(FILE_OF("\0\0"));
    rdz_put_bytes(&file, "a note", 6);
    expect_pixels((ridgez_buffer){file.data, file.size}, "#");
    cr_assert_str_empty(told);
    rdz_put_bytes(&file, "\x89PNG\r\n\x1a\n", 8);
    expect_warning((ridgez_buffer){file.data, file.size}, "data after the image is not read");
}

Test(png, what_libpng_would_pass_over_in_the_pixels_is_damage)
{
    begin(1, 1, 1, 0);
    expect_refusal(end(FILE_OF("\0\0\0\x80")), RIDGEZ_ERROR_DAMAGED, "Too much image data");
    begin(2, 1, 2, 3);
    put_chunk(FILE_OF("PLTE\xff\xff\xff\x80\x80\x80"));
    expect_refusal(end(FILE_OF("\0\x20")), RIDGEZ_ERROR_DAMAGED, "not in the palette");
    begin(1, 1, 1, 0);
    put_chunk(FILE_OF("tRNS\0\0"));
    file.data[file.size - 5]++;
    expect_refusal(end(FILE_OF("\0\0")), RIDGEZ_ERROR_DAMAGED, "tRNS");
}

Test(png, a_tiny_file_cannot_declare_a_huge_image)
{
    begin(60000, 60000, 1, 0);
    expect_refusal(end(FILE_OF("\0\0")), RIDGEZ_ERROR_LIMIT, "60000x60000");
    begin(16000, 16000, 1, 0);
    expect_refusal(end(FILE_OF("\0\0")), RIDGEZ_ERROR_DAMAGED, "too short");
}
