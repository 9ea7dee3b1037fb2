/* Assertions on image files in memory. */
#include "tests/lib/image/files.h"

#include "tests/support/records.h"

#include <stdio.h>

char told[1024];

static void listen(void *context, ridgez_status status, const char *text)
{
    (void)context;
    (void)status;
    snprintf(told + strlen(told), sizeof told - strlen(told), "%s\n", text);
}

static const ridgez_monitor monitor = {.message = listen};

ridgez_status try_read(ridgez_buffer file, ridgez_read_options options, ridgez_image *image)
{
    told[0] = 0;
    options.monitor = &monitor;
    return ridgez_image_read(file.data, file.size, &options, image);
}

ridgez_status try_write(const ridgez_image *image, ridgez_format format, ridgez_buffer *file)
{
    told[0] = 0;
    return ridgez_image_write(image, format, &monitor, file);
}

uint8_t *find_bytes(ridgez_buffer file, ridgez_buffer bytes)
{
    for (size_t i = 0; i + bytes.size <= file.size; i++)
        if (memcmp(file.data + i, bytes.data, bytes.size) == 0)
            return file.data + i;
    return NULL;
}

ridgez_image read_file(ridgez_buffer file)
{
    ridgez_image image;
    cr_assert_eq(try_read(file, (ridgez_read_options){0}, &image), RIDGEZ_OK, "%s", told);
    return image;
}

ridgez_buffer write_file(const ridgez_image *image, ridgez_format format)
{
    ridgez_buffer file;
    cr_assert_eq(try_write(image, format, &file), RIDGEZ_OK, "%s", told);
    return file;
}

ridgez_image round_trip(const ridgez_image *image, ridgez_format format)
{
    ridgez_buffer file = write_file(image, format);
    ridgez_image back = read_file(file);
    ridgez_buffer_free(&file);
    return back;
}

void expect_refusal(ridgez_buffer file, ridgez_status status, const char *words)
{
    ridgez_image image;
    cr_assert_eq(try_read(file, (ridgez_read_options){0}, &image), status,
                 "expected '%s', got '%s'", words, told);
    cr_assert(strstr(told, words), "no '%s' in '%s'", words, told);
    cr_assert(!image.bitmap.bits && !image.raster.samples);
}

void expect_warning(ridgez_buffer file, const char *words)
{
    ridgez_image image;
    cr_assert_eq(try_read(file, (ridgez_read_options){0}, &image), RIDGEZ_OK, "%s", told);
    cr_assert(strstr(told, words), "no '%s' in '%s'", words, told);
    ridgez_image_free(&image);
}

void expect_pixels(ridgez_buffer file, const char *drawing)
{
    ridgez_image image = read_file(file);
    char found[256];
    cr_assert_lt(rdz_bitmap_pixels(&image.bitmap), sizeof found / 2);
    size_t length = 0;
    for (uint32_t y = 0; y < image.bitmap.height; y++) {
        if (y > 0)
            found[length++] = '/';
        for (uint32_t x = 0; x < image.bitmap.width; x++)
            found[length++] = ridgez_bitmap_get(&image.bitmap, x, y) ? '#' : '.';
    }
    found[length] = 0;
    cr_assert_str_eq(found, drawing, "read %s, not %s", found, drawing);
    cr_assert(!image.palette.maxval && !image.next);
    ridgez_image_free(&image);
}

void expect_text(const ridgez_image *image, ridgez_buffer text)
{
    cr_assert_eq(image->text.size, text.size);
    cr_assert_arr_eq(image->text.data, text.data, text.size);
}

void expect_sample_greys(const ridgez_image *page, int width, int height)
{
    const ridgez_raster *raster = &page->raster;
    cr_assert(page->kind == RIDGEZ_KIND_GREY && raster->maxval == 255);
    cr_assert(raster->width == (uint32_t)width && raster->height == (uint32_t)height);
    int wrong = 0;
    for (int i = 0; i < width * height; i++)
        wrong += raster->samples[i] != sample_grey(i % width, i / width);
    cr_assert_eq(wrong, 0, "%d wrong pixels in %dx%d", wrong, width, height);
}

static char letter_of(ridgez_status status)
{
    switch (status) {
    case RIDGEZ_OK:
        return 'r';
    case RIDGEZ_ERROR_DAMAGED:
        return 'd';
    case RIDGEZ_ERROR_UNSUPPORTED:
        return 'u';
    case RIDGEZ_ERROR_LIMIT:
        return 'l';
    case RIDGEZ_ERROR_NOT_FOUND:
        return 's';
    default:
        return '?';
    }
}

ridgez_image_list read_list(ridgez_buffer file, ridgez_read_options options, const char *letters)
{
    told[0] = 0;
    options.monitor = &monitor;
    ridgez_image_list list;
    cr_assert_eq(ridgez_image_read_list(file.data, file.size, &options, &list), RIDGEZ_OK, "%s",
                 told);
    char found[128] = "";
    cr_assert_lt(list.count, sizeof found);
    for (size_t i = 0; i < list.count; i++) {
        const ridgez_listed_image *listed = &list.images[i];
        found[i] = letter_of(listed->status);
        cr_assert_eq(listed->status == RIDGEZ_OK, ridgez_image_width(&listed->page) != 0);
        cr_assert_eq(listed->status == RIDGEZ_OK, listed->cause == NULL);
        cr_assert_null(listed->page.next);
    }
    cr_assert_str_eq(found, letters, "the images are %s, not %s", found, letters);
    return list;
}

void expect_list(ridgez_buffer file, const char *letters)
{
    ridgez_image_list list = read_list(file, (ridgez_read_options){0}, letters);
    ridgez_image_list_free(&list);
}
