/* Image files when memory runs out, in libpng, libtiff, stb and zlib too. */
#include "lib/base/bitmap.h"
#include "lib/image/image_file.h"
#include "tests/faults/attempts.h"

#include <string.h>

static ridgez_image image;
static ridgez_buffer bytes;

static ridgez_status check_remark(ridgez_status status, const rdz_remark *remark)
{
    return strcmp(remark->text, status ? ridgez_status_text(status) : "") == 0 ? status : WRONG;
}

static ridgez_status try_write(void)
{
    ridgez_buffer found;
    rdz_remark remark;
    ridgez_status status = rdz_image_write(&image, image.format, &found, &remark);
    return check_remark(check_bytes(status, &found, &bytes), &remark);
}

static ridgez_status try_read(void)
{
    ridgez_image found;
    rdz_remark remark;
    ridgez_status status = rdz_image_read(bytes.data, bytes.size, 0, &found, &remark);
    return check_remark(check_image(status, &found, &image), &remark);
}

static void sweep_files(ridgez_image sample)
{
    rdz_remark remark;
    image = sample;
    image.bitmap = ridge_bitmap(21, 9, 1);
    cr_assert(!rdz_image_write(&image, image.format, &bytes, &remark), "%s", remark.text);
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
#ifdef HAVE_BMP
    sweep_files((ridgez_image){.format = RIDGEZ_FORMAT_BMP});
    sweep_files((ridgez_image){.format = RIDGEZ_FORMAT_BMP, .palette = clear});
#endif
}
