/* Writes BMP: one bit a pixel for two colours, a palette for greys or tints, and else direct
 * colour. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/image/bmp/bmp.h"

enum {
    TEN_BITS = 1023 /* the one finer scale that fits a pixel of 32 bits */
};

static void put_little(rdz_writer *file, uint32_t value, unsigned count)
{
    rdz_put_uint(file, __builtin_bswap32(value) >> (32 - 8 * count), count);
}

/* `masks` are those of red, green, blue and alpha, or NULL. */
static ridgez_status put_header(rdz_writer *file, const rdz_source *source, uint32_t depth,
                                const uint32_t *masks)
{
    const rdz_layout *layout = &source->layout;
    uint32_t header_size = masks ? RDZ_BMP_V4_HEADER : RDZ_BMP_HEADER;
    uint32_t colours = depth <= 8 ? 1U << depth : 0, x = 0, y = 0;
    uint32_t offset = RDZ_BMP_FILE_HEADER + header_size + 4 * colours;
    uint64_t size = (uint64_t)rdz_bmp_stride(layout->width, depth) * layout->height;
    if (offset + size > INT32_MAX)
        return RIDGEZ_ERROR_LIMIT;
    if (source->page->resolution.unit != RIDGEZ_UNIT_ASPECT)
        rdz_resolution_whole(&source->page->resolution, &x, &y);
    const uint32_t fields[] = {offset + (uint32_t)size,
                               0,
                               offset,
                               header_size,
                               layout->width,
                               layout->height,
                               depth << 16 | 1,
                               masks ? RDZ_BMP_BITFIELDS : 0,
                               (uint32_t)size,
                               x,
                               y,
                               colours,
                               0};
    rdz_put_bytes(file, "BM", 2);
    for (size_t i = 0; i < RDZ_COUNT(fields); i++)
        put_little(file, fields[i], 4);
    for (size_t i = 0; i < (header_size - RDZ_BMP_HEADER) / 4; i++)
        put_little(file, i < 4 ? masks[i] : 0, 4);
    return RIDGEZ_OK;
}

static uint32_t palette_entry(const uint16_t colour[4])
{
    return (uint32_t)(colour[0] << 16 | colour[1] << 8 | colour[2]);
}

/* Blue is in the low bits, and alpha in the high ones. */
static void put_direct_row(rdz_writer *file, const rdz_source *source, uint32_t depth)
{
    const rdz_layout *layout = &source->layout;
    for (size_t x = 0; x < layout->width; x++) {
        size_t first = x * layout->channels;
        uint32_t pixel = layout->channels == 4 ? source->row[first + 3] : 0;
        for (size_t i = 0; i < 3; i++)
            pixel = pixel << layout->depth | rdz_sample_at(source->row, first + i, layout->depth);
        put_little(file, pixel, depth / 8);
    }
}

static ridgez_status put_rows(rdz_writer *file, rdz_source *source, uint32_t depth)
{
    uint32_t width = source->layout.width, used = (width * depth + 7) / 8;
    for (uint32_t y = source->layout.height; y-- > 0;) {
        if (rdz_source_row(source, y))
            return RIDGEZ_ERROR_CANCELLED;
        if (depth == 1)
            rdz_bitmap_invert(&(ridgez_bitmap){width, 1, source->row});
        if (depth <= 8)
            rdz_put_bytes(file, source->row, used);
        else
            put_direct_row(file, source, depth);
        rdz_put_uint(file, 0, rdz_bmp_stride(width, depth) - used);
    }
    return RIDGEZ_OK;
}

static ridgez_status write_tinted(const ridgez_image *page, rdz_writer *file,
                                  const rdz_remark *remark)
{
    rdz_source source;
    ridgez_status status = rdz_source_open_indexes(&source, page, 8, remark);
    if (!status)
        status = put_header(file, &source, 8, NULL);
    for (uint32_t i = 0; i < 256; i++) {
        uint16_t colour[RDZ_CHANNELS];
        for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++)
            colour[channel] = rdz_tint(page, i, channel, 255);
        put_little(file, palette_entry(colour), 4);
    }
    if (!status)
        status = put_rows(file, &source, 8);
    rdz_source_close(&source);
    return status;
}

ridgez_status rdz_bmp_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                            rdz_remark *remark)
{
    static const uint32_t with_alpha[] = {0xff0000, 0xff00, 0xff, 0xff000000};
    static const uint32_t ten_bits[] = {TEN_BITS << 20, TEN_BITS << 10, TEN_BITS, 0};
    (void)format;
    rdz_needs needs = rdz_page_needs(image);
    if (!needs.alpha && rdz_tints_fit(image, 8, 255))
        return write_tinted(image, file, remark);
    bool deep = needs.maxval == TEN_BITS && !needs.alpha;
    /* A BMP's palette has no alpha. */
    const uint32_t *masks = needs.alpha ? with_alpha : deep ? ten_bits : NULL;
    uint32_t depth = masks ? 32 : image->kind == RIDGEZ_KIND_BILEVEL ? 1 : needs.colour ? 24 : 8;
    ridgez_palette two;
    if (depth == 1 && !rdz_palette_rescale(&image->palette, 255, &two))
        return RIDGEZ_ERROR_UNSUPPORTED;
    rdz_source source;
    ridgez_status status = depth == 1 ? rdz_source_open(&source, image, 1, 1, 0, remark)
                           : deep     ? rdz_source_open(&source, image, 3, 10, TEN_BITS, remark)
                                      : rdz_source_open(&source, image, depth / 8, 8, 255, remark);
    if (!status)
        status = put_header(file, &source, depth, masks);
    /* The ink comes first: programs that ignore a palette of two take 0 for black. */
    for (uint32_t i = 0; depth <= 8 && i < 1U << depth; i++)
        put_little(file, depth == 8 ? i * 0x010101 : palette_entry(i ? two.paper : two.ink), 4);
    if (!status)
        status = put_rows(file, &source, depth);
    rdz_source_close(&source);
    return status;
}
