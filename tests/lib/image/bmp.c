/* The kinds of BMP that other programs rarely write. */
#include "tests/lib/image/files.h"

#include <sys/mman.h>
#include <unistd.h>

#define WHITE_BLACK "\xff\xff\xff\0\0\0\0\0"

/* The palette or the masks begin `tail`, and take up `table` bytes of it. */
static ridgez_buffer bmp(int32_t width, int32_t height, int depth, int compression, int table,
                         ridgez_buffer tail)
{
    static uint8_t file[256] = "BM";
    const int32_t fields[] = {0, 0, 54 + table, 40, width, height, depth << 16 | 1, compression};
    for (size_t i = 0; i < sizeof fields; i++)
        file[2 + i] = (uint8_t)((uint32_t)fields[i / 4] >> i % 4 * 8);
    memcpy(file + 54, tail.data, tail.size);
    return (ridgez_buffer){file, 54 + tail.size};
}

Test(bmp, rows_run_up_or_down)
{
    expect_pixels(bmp(3, 2, 1, 0, 8, FILE_OF(WHITE_BLACK "\x80\0\0\0\x60\0\0\0")), ".##/#..");
    expect_pixels(bmp(3, -2, 1, 0, 8, FILE_OF(WHITE_BLACK "\x80\0\0\0\x60\0\0\0")), "#../.##");
    expect_pixels(bmp(1, 2, 24, 0, 0, FILE_OF("\0\0\0\0\xff\xff\xff\0")), "./#");
    expect_pixels(bmp(1, -2, 24, 0, 0, FILE_OF("\0\0\0\0\xff\xff\xff\0")), "#/.");
}

Test(bmp, direct_colour_may_have_masks_an_unused_palette_or_unused_alpha)
{
    expect_pixels(bmp(2, 1, 16, 3, 12, FILE_OF("\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0\xff\xff\0\0")),
                  ".#");
    expect_pixels(bmp(1, 1, 24, 0, 4, FILE_OF("\xff\xff\xff\0\0\0\0\0")), "#");
    expect_pixels(bmp(2, 1, 32, 0, 0, FILE_OF(WHITE_BLACK)), ".#");
}

Test(bmp, runs_literals_and_skips)
{
    expect_pixels(bmp(5, 3, 8, 1, 8, FILE_OF(WHITE_BLACK "\2\1\0\3\0\1\0\0\0\0\0\2\3\1\2\1\0\1")),
                  "...##/...../##.#.");
    expect_pixels(bmp(8, 1, 4, 2, 8, FILE_OF(WHITE_BLACK "\3\x10\0\5\x01\x10\x10\0\0\1")),
                  "#.#.##.#");
}

Test(bmp, faults_are_named)
{
    expect_refusal(bmp(2, 1, 8, 1, 8, FILE_OF(WHITE_BLACK "\x40\1\0\1")), RIDGEZ_ERROR_DAMAGED,
                   "run");
    expect_refusal(bmp(2, 2, 8, 1, 8, FILE_OF(WHITE_BLACK "\2\1\0\0")), RIDGEZ_ERROR_DAMAGED,
                   "truncated");
    expect_refusal(bmp(16000, 16000, 24, 0, 0, FILE_OF("")), RIDGEZ_ERROR_DAMAGED, "truncated");
    expect_refusal(bmp(1, INT32_MIN, 24, 0, 0, FILE_OF("")), RIDGEZ_ERROR_LIMIT, "65535");
    expect_refusal(bmp(1, 1, 0, 4, 0, FILE_OF("")), RIDGEZ_ERROR_UNSUPPORTED, "convert");
}

Test(bmp, filler_is_not_alpha)
{
    expect_pixels(bmp(2, 1, 32, 0, 0, FILE_OF("\xff\xff\xff\xff\0\0\0\0")), ".#");
    expect_pixels(bmp(2, 1, 16, 0, 0, FILE_OF("\xff\xff\0\0")), ".#");
    expect_pixels(
        bmp(2, 1, 32, 6, 16, FILE_OF("\0\0\xff\0\0\xff\0\0\xff\0\0\0\0\0\0\xff" WHITE_BLACK)),
        ".#");
}

#define TEN_BIT_MASKS "\0\0\xf0\x3f\0\xfc\x0f\0\xff\3\0\0"

Test(bmp, fields_of_ten_bits_keep_them_all)
{
    expect_pixels(bmp(2, 1, 32, 3, 12, FILE_OF(TEN_BIT_MASKS "\xff\xff\xff\x3f\0\0\0\0")), ".#");
    ridgez_image image = read_file(
        bmp(3, 1, 32, 3, 12, FILE_OF(TEN_BIT_MASKS "\xff\xff\xff\x3f\0\0\0\0\1\4\x10\0")));
    cr_assert(image.kind == RIDGEZ_KIND_GREY && image.raster.maxval == 1023);
    cr_assert_arr_eq(image.raster.samples, ((uint16_t[]){1023, 0, 1}), 6);
    ridgez_image back = round_trip(&image, RIDGEZ_FORMAT_BMP);
    cr_assert(ridgez_image_equal(&image, &back));
    ridgez_image_free(&image);
    ridgez_image_free(&back);
}

/* The file ends at a page of memory that cannot be read, so any read beyond it crashes. */
Test(bmp, no_masks_are_read_from_beyond_a_tiny_os2_file)
{
    const ridgez_buffer os2 = FILE_OF("BM\x1e\0\0\0\0\0\0\0\x1a\0\0\0"
                                      "\x0c\0\0\0\1\0\1\0\1\0\x18\0"
                                      "\0\0\0\0");
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    cr_assert(memory != MAP_FAILED && mprotect(memory + page, page, PROT_NONE) == 0);
    ridgez_buffer file = {memory + page - os2.size, os2.size};
    memcpy(file.data, os2.data, os2.size);
    expect_pixels(file, "#");
    munmap(memory, 2 * page);
}

Test(bmp, joined_files_are_pages)
{
    uint8_t joined[256] = {0};
    ridgez_buffer first = bmp(2, 1, 8, 1, 8, FILE_OF(WHITE_BLACK "\2\1\0\0\0\1"));
    memcpy(joined, first.data, first.size);
    ridgez_buffer second = bmp(3, 1, 1, 0, 8, FILE_OF(WHITE_BLACK "\x40\0\0\0"));
    memcpy(joined + first.size + 3, second.data, second.size);
    ridgez_buffer file = {joined, first.size + 3 + second.size};
    ridgez_image image = read_file(file);
    cr_assert(image.bitmap.bits[0] == 0xc0 && image.next && image.next->bitmap.bits[0] == 0x40);
    ridgez_image_free(&image);
    file.size--;
    expect_refusal(file, RIDGEZ_ERROR_DAMAGED, "truncated");
}
