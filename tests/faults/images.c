/* Image files when memory runs out, in libpng, libtiff and zlib too. */
#include "lib/base/bitmap.h"
#include "tests/faults/attempts.h"
#include "tests/support/records.h"
#include <ridgez_image.h>

static ridgez_image image;
static ridgez_buffer bytes;

static ridgez_status try_write(void)
{
    ridgez_buffer found;
    return check_bytes(ridgez_image_write(&image, image.format, NULL, &found), &found, &bytes);
}

static ridgez_status try_read(void)
{
    ridgez_image found;
    return check_image(ridgez_image_read(bytes.data, bytes.size, NULL, &found), &found, &image);
}

/* The file's second image is the only one that can be read. */
static ridgez_status try_read_list(void)
{
    ridgez_image_list list;
    ridgez_status status = ridgez_image_read_list(bytes.data, bytes.size, NULL, &list);
    ridgez_image found = {0};
    if (list.count == 3 && list.images[0].status && list.images[2].status) {
        found = list.images[1].page;
        list.images[1].page = (ridgez_image){0};
    }
    ridgez_image_list_free(&list);
    return check_image(status, &found, &image);
}

static void sweep_files(ridgez_image sample)
{
    image = sample;
    if (image.kind == RIDGEZ_KIND_BILEVEL)
        image.bitmap = ridge_bitmap(21, 9, 1);
    cr_assert(!ridgez_image_write(&image, image.format, NULL, &bytes));
    sweep(ridgez_format_name(image.format), try_write);
    sweep(ridgez_format_name(image.format), try_read);
    ridgez_bitmap_free(&image.bitmap);
    ridgez_buffer_free(&bytes);
}

Test(no_memory, for_image_files)
{
    const ridgez_buffer text = TEXT_OF(SAMPLE_TEXT), comment = TEXT_OF("Comment\0left");
    const ridgez_palette clear = {255, {250, 240, 230, 0}, {0, 10, 128, 255}};
    ridgez_image page = {.bitmap = {2, 1, (uint8_t[]){0x80}}, .format = RIDGEZ_FORMAT_PBM};
    sweep_files((ridgez_image){.format = page.format, .text = comment, .next = &page});
    sweep_files((ridgez_image){.format = RIDGEZ_FORMAT_PLAIN_PGM});
    sweep_files((ridgez_image){.format = RIDGEZ_FORMAT_PNG, .text = text, .palette = clear});
#ifdef HAVE_TIFF
    page.format = RIDGEZ_FORMAT_TIFF;
    page.palette = clear;
    sweep_files((ridgez_image){.format = page.format,
                               .text = text,
                               .resolution = {RIDGEZ_UNIT_INCH, {500, 1}, {569, 1}},
                               .next = &page});
#endif
    uint16_t greys_then_red[] = {1, 1, 1, 9, 2, 2, 2, 9, 3, 3, 3, 9, 9, 0, 0, 9};
    sweep_files((ridgez_image){.format = RIDGEZ_FORMAT_PAM,
                               .kind = RIDGEZ_KIND_COLOUR,
                               .raster = {2, 2, 9, greys_then_red}});
    sweep_files((ridgez_image){.format = RIDGEZ_FORMAT_BMP});
    sweep_files((ridgez_image){.format = RIDGEZ_FORMAT_BMP, .palette = clear});
}

Test(no_memory, for_records)
{
    rdz_writer wsq = {0}, file = {0};
    put_wsq(&wsq, 9, 7, wavelet_pairs[0], 0);
    const sample_image images[] = {{4, 9, 7, 8, 1, true, wsq.data, wsq.size},
                                   {6, 3, 3, 1, 2, false, wsq.data, 2}};
    put_ansi_nist(&file, images, 2);
    put_iso_19794(&file, ISO_2011, images, 2);
    cr_assert(!rdz_writer_finish(&file, &bytes) &&
              !ridgez_image_read(bytes.data, bytes.size, NULL, &image));
    sweep("records", try_read);
    ridgez_image_free(&image);
    ridgez_buffer_free(&bytes);
    rdz_writer_free(&wsq);
}

Test(no_memory, for_a_list_with_bad_images)
{
    const uint8_t *pixels = (const uint8_t *)"\1\2\3\4";
    const sample_image good = {4, 2, 2, 8, 1, false, pixels, 4};
    const sample_image bad = {4, 9, 9, 8, 1, false, pixels, 4};
    rdz_writer file = {0};
    put_ansi_nist(&file, &good, 1);
    cr_assert(!ridgez_image_read(file.data, file.size, NULL, &image));
    file.size = 0;
    put_ansi_nist(&file, (sample_image[]){bad, good, bad}, 3);
    cr_assert(!rdz_writer_finish(&file, &bytes));
    sweep("list", try_read_list);
    ridgez_image_free(&image);
    ridgez_buffer_free(&bytes);
}
