/* The kinds of BMP that other programs rarely write. */
#include "tests/lib/image/files.h"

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
