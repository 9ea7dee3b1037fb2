/* Assertions on image files in memory. */
#include "tests/lib/image/files.h"

ridgez_image read_file(ridgez_buffer file)
{
    ridgez_image image;
    rdz_remark remark;
    cr_assert_eq(rdz_image_read(file.data, file.size, 0, &image, &remark), RIDGEZ_OK, "%s",
                 remark.text);
    return image;
}

ridgez_buffer write_file(const ridgez_image *image, ridgez_format format)
{
    ridgez_buffer file;
    rdz_remark remark;
    cr_assert_eq(rdz_image_write(image, format, &file, &remark), RIDGEZ_OK, "%s", remark.text);
    return file;
}

ridgez_image through(const ridgez_image *image, ridgez_format format)
{
    ridgez_buffer file = write_file(image, format);
    ridgez_image back = read_file(file);
    ridgez_buffer_free(&file);
    return back;
}

void expect_refusal(ridgez_buffer file, ridgez_status status, const char *words)
{
    ridgez_image image;
    rdz_remark remark;
    cr_assert_eq(rdz_image_read(file.data, file.size, 0, &image, &remark), status,
                 "expected '%s', got '%s'", words, remark.text);
    cr_assert(strstr(remark.text, words), "no '%s' in '%s'", words, remark.text);
    cr_assert_null(image.bitmap.bits);
}

void expect_remark(ridgez_buffer file, const char *words)
{
    ridgez_image image;
    rdz_remark remark;
    cr_assert_eq(rdz_image_read(file.data, file.size, 0, &image, &remark), RIDGEZ_OK, "%s",
                 remark.text);
    cr_assert(strstr(remark.text, words), "no '%s' in '%s'", words, remark.text);
    ridgez_image_free(&image);
}

void expect_pixels(ridgez_buffer file, const char *drawing)
{
    ridgez_image image = read_file(file);
    char found[256], *end = found;
    cr_assert_lt(rdz_bitmap_pixels(&image.bitmap), sizeof found / 2);
    for (uint32_t y = 0; y < image.bitmap.height; y++, *end++ = '/')
        for (uint32_t x = 0; x < image.bitmap.width; x++)
            *end++ = ridgez_bitmap_get(&image.bitmap, x, y) ? '#' : '.';
    end[-1] = 0;
    cr_assert_str_eq(found, drawing, "read %s, not %s", found, drawing);
    cr_assert(!image.palette.maxval && !image.next);
    ridgez_image_free(&image);
}

void expect_text(const ridgez_image *image, ridgez_buffer text)
{
    cr_assert_eq(image->text.size, text.size);
    cr_assert_arr_eq(image->text.data, text.data, text.size);
}
