/* Writes an uncompressed BMP: one bit a pixel for two colours, a palette for greys or tints, and
 * direct colour for the rest. */
#include "lib/base/bitmap.h"
#include "lib/image/bmp/bmp.h"

enum {
    TEN_BIT_MAXVAL = 1023, /* the one scale above 8 bits that fits a pixel of 32 bits */
    PALETTE_ENTRY_SIZE = 4
};

typedef struct {
    rdz_source source;
    uint32_t depth;             /* bits a pixel */
    const uint32_t *masks;      /* of the four channels; NULL if the depth implies them */
    ridgez_palette two_colours; /* at a depth of 1 */
} encoder;

static void put_number(rdz_writer *file, uint32_t value, unsigned count)
{
    rdz_put_uint(file, __builtin_bswap32(value) >> (32 - 8 * count), count);
}

/* Chooses the depth and the masks, and opens the source for them. */
static ridgez_status open_encoder(encoder *out, const ridgez_image *page,
                                  const rdz_messages *messages)
{
    static const uint32_t alpha_masks[RDZ_CHANNELS] = {0xff0000, 0xff00, 0xff, 0xff000000};
    static const uint32_t ten_bit_masks[RDZ_CHANNELS] = {TEN_BIT_MAXVAL << 20, TEN_BIT_MAXVAL << 10,
                                                         TEN_BIT_MAXVAL, 0};
    rdz_needs needs = rdz_page_needs(page);
    if (needs.alpha) { /* which a BMP's palette cannot hold */
        out->depth = 32;
        out->masks = alpha_masks;
        return rdz_source_open(&out->source, page, 4, 8, UINT8_MAX, messages);
    }
    if (rdz_tints_fit(page, 8, UINT8_MAX)) {
        out->depth = 8;
        return rdz_source_open_indexes(&out->source, page, 8, messages);
    }
    if (needs.maxval == TEN_BIT_MAXVAL) {
        out->depth = 32;
        out->masks = ten_bit_masks;
        return rdz_source_open(&out->source, page, 3, 10, TEN_BIT_MAXVAL, messages);
    }
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        out->depth = 1;
        if (!rdz_palette_rescale(&page->palette, UINT8_MAX, &out->two_colours))
            return RIDGEZ_ERROR_UNSUPPORTED;
        return rdz_source_open_ink_bits(&out->source, page, messages);
    }
    unsigned channels = rdz_needed_channels(&needs);
    out->depth = 8 * channels;
    return rdz_source_open(&out->source, page, channels, 8, UINT8_MAX, messages);
}

static uint32_t palette_size(const encoder *out)
{
    return out->depth <= 8 ? 1U << out->depth : 0;
}

static ridgez_status put_headers(rdz_writer *file, const encoder *out)
{
    const rdz_layout *layout = &out->source.layout;
    uint32_t info_size = out->masks ? RDZ_BMP_V4_HEADER : RDZ_BMP_HEADER;
    uint32_t raster_offset =
        RDZ_BMP_FILE_HEADER + info_size + PALETTE_ENTRY_SIZE * palette_size(out);
    uint64_t raster_size = (uint64_t)rdz_bmp_stride(layout->width, out->depth) * layout->height;
    if (raster_offset + raster_size > INT32_MAX)
        return RIDGEZ_ERROR_LIMIT;
    const ridgez_resolution *resolution = &out->source.page->resolution;
    uint32_t x_per_metre = 0;
    uint32_t y_per_metre = 0;
    if (resolution->unit != RIDGEZ_UNIT_ASPECT)
        rdz_resolution_whole(resolution, &x_per_metre, &y_per_metre);

    rdz_put_bytes(file, "BM", 2);
    put_number(file, raster_offset + (uint32_t)raster_size, 4);
    put_number(file, 0, 4); /* reserved */
    put_number(file, raster_offset, 4);

    put_number(file, info_size, 4);
    put_number(file, layout->width, 4);
    put_number(file, layout->height, 4);
    put_number(file, 1, 2); /* the number of planes */
    put_number(file, out->depth, 2);
    put_number(file, out->masks ? RDZ_BMP_BITFIELDS : RDZ_BMP_UNCOMPRESSED, 4);
    put_number(file, (uint32_t)raster_size, 4);
    put_number(file, x_per_metre, 4);
    put_number(file, y_per_metre, 4);
    put_number(file, palette_size(out), 4);
    put_number(file, 0, 4); /* all of the palette's colours are important */
    if (out->masks) {
        for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++)
            put_number(file, out->masks[channel], 4);
        for (unsigned at = RDZ_BMP_V3_HEADER; at < RDZ_BMP_V4_HEADER; at += 4)
            put_number(file, 0, 4); /* no colour space is stated */
    }
    return RIDGEZ_OK;
}

/* Of two colours the ink comes first, because programs that ignore such a palette take the index 0
 * for black. */
static uint32_t palette_channel(const encoder *out, uint32_t index, unsigned channel)
{
    switch (out->source.content) {
    case RDZ_SOURCE_INK_BITS:
        return index ? out->two_colours.paper[channel] : out->two_colours.ink[channel];
    case RDZ_SOURCE_INDEXES:
        return rdz_tint(out->source.page, index, channel, UINT8_MAX);
    default:
        return index;
    }
}

static void put_palette(rdz_writer *file, const encoder *out)
{
    for (uint32_t index = 0; index < palette_size(out); index++) {
        uint32_t entry = 0;
        for (unsigned channel = RDZ_RED; channel <= RDZ_BLUE; channel++)
            entry = entry << 8 | palette_channel(out, index, channel);
        put_number(file, entry, PALETTE_ENTRY_SIZE);
    }
}

/* From its highest bits down, a pixel holds alpha, red, green and blue. */
static void put_direct_row(rdz_writer *file, const encoder *out)
{
    const rdz_layout *layout = &out->source.layout;
    const uint8_t *row = out->source.row;
    for (size_t x = 0; x < layout->width; x++) {
        size_t first = x * layout->channels;
        uint32_t pixel = layout->channels == RDZ_CHANNELS ? row[first + RDZ_ALPHA] : 0;
        for (unsigned channel = RDZ_RED; channel <= RDZ_BLUE; channel++)
            pixel = pixel << layout->depth | rdz_sample_at(row, first + channel, layout->depth);
        put_number(file, pixel, out->depth / 8);
    }
}

static ridgez_status put_rows(rdz_writer *file, encoder *out)
{
    rdz_source *source = &out->source;
    uint32_t width = source->layout.width;
    uint32_t row_size = (width * out->depth + 7) / 8;
    uint32_t padding = rdz_bmp_stride(width, out->depth) - row_size;
    for (uint32_t y = source->layout.height; y-- > 0;) {
        ridgez_status status = rdz_source_row(source, y);
        if (status)
            return status;
        if (source->content == RDZ_SOURCE_INK_BITS) /* the ink has the index 0 */
            rdz_bitmap_invert(&(ridgez_bitmap){width, 1, source->row});
        if (palette_size(out))
            rdz_put_bytes(file, source->row, row_size);
        else
            put_direct_row(file, out);
        rdz_put_uint(file, 0, padding);
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_bmp_write(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                            rdz_messages *messages)
{
    (void)format;
    encoder out = {0};
    ridgez_status status = open_encoder(&out, image, messages);
    if (!status)
        status = put_headers(file, &out);
    if (!status) {
        put_palette(file, &out);
        status = put_rows(file, &out);
    }
    rdz_source_close(&out.source);
    return status;
}
