/* Writes BMP of one bit a pixel, or of 32 for transparency. stb_image_write has only 24 bits, and
 * no resolution. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/image/bmp.h"

#include <string.h>

static void put_little(rdz_writer *file, uint32_t value)
{
    rdz_put_uint(file, __builtin_bswap32(value), 4);
}

void rdz_bmp_put_header(rdz_writer *file, const rdz_layout *layout, uint32_t depth,
                        const ridgez_resolution *resolution, uint32_t header_size, uint32_t colours)
{
    uint32_t offset = RDZ_BMP_FILE_HEADER + header_size + 4 * colours, x = 0, y = 0;
    uint32_t size = rdz_bmp_stride(layout->width, depth) * layout->height;
    if (resolution->unit != RIDGEZ_UNIT_ASPECT)
        rdz_resolution_whole(resolution, &x, &y);
    const uint32_t fields[] = {
        offset + size, 0, offset, header_size, layout->width, layout->height, depth << 16 | 1, 0,
        size,          x, y,      colours};
    rdz_put_bytes(file, "BM", 2);
    for (size_t i = 0; i < (RDZ_BMP_FILE_HEADER + header_size) / 4; i++)
        put_little(file, i < RDZ_COUNT(fields) ? fields[i] : 0);
}

void rdz_bmp_set_masks(rdz_writer *file, const uint8_t *masks, size_t size)
{
    if (file->failed)
        return;
    file->data[RDZ_BMP_FILE_HEADER + 16] = RDZ_BMP_BITFIELDS;
    memcpy(file->data + RDZ_BMP_FILE_HEADER + RDZ_BMP_HEADER, masks, size);
}

static void put_colour(rdz_writer *file, const uint16_t colour[4], uint16_t alpha)
{
    put_little(file,
               (uint32_t)alpha << 24 | (uint32_t)(colour[0] << 16 | colour[1] << 8 | colour[2]));
}

/* A BMP's palette has no alpha. */
static ridgez_status write_with_alpha(const ridgez_image *image, const ridgez_palette *palette,
                                      rdz_writer *file)
{
    static const uint8_t masks[] = {0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 0, 0, 0, 0, 255};
    const ridgez_bitmap *bitmap = &image->bitmap;
    if (rdz_bitmap_pixels(bitmap) > INT32_MAX / 4)
        return RIDGEZ_ERROR_LIMIT;
    rdz_bmp_put_header(file, &(rdz_layout){.width = bitmap->width, .height = bitmap->height}, 32,
                       &image->resolution, RDZ_BMP_V4_HEADER, 0);
    rdz_bmp_set_masks(file, masks, sizeof masks);
    for (uint32_t y = bitmap->height; y-- > 0;)
        for (uint32_t x = 0; x < bitmap->width; x++) {
            const uint16_t *colour =
                ridgez_bitmap_get(bitmap, x, y) ? palette->ink : palette->paper;
            put_colour(file, colour, colour[3]);
        }
    return RIDGEZ_OK;
}

ridgez_status rdz_bmp_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                            rdz_remark *remark)
{
    (void)format;
    (void)remark;
    ridgez_palette palette;
    if (!rdz_palette_rescale(&image->palette, 255, &palette))
        return RIDGEZ_ERROR_UNSUPPORTED;
    if (!rdz_palette_is_opaque(&palette))
        return write_with_alpha(image, &palette, file);
    rdz_source source;
    ridgez_status status = rdz_source_open(&source, image, 0, 1);
    if (status)
        return status;
    rdz_bmp_put_header(file, &source.layout, 1, &image->resolution, RDZ_BMP_HEADER, 2);
    /* The ink comes first: programs that ignore a palette of two take 0 for black. */
    put_colour(file, palette.ink, 0);
    put_colour(file, palette.paper, 0);
    size_t stride = rdz_bitmap_stride(&image->bitmap);
    for (uint32_t y = image->bitmap.height; y-- > 0;) {
        ridgez_bitmap row = {image->bitmap.width, 1, rdz_source_row(&source, y)};
        rdz_bitmap_invert(&row);
        rdz_put_bytes(file, row.bits, stride);
        rdz_put_uint(file, 0, -stride & 3);
    }
    rdz_source_close(&source);
    return RIDGEZ_OK;
}
