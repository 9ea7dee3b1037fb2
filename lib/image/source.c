/* A page as a file's writer needs it: rows of samples, and a resolution. */
#include "lib/image/source.h"

#include "lib/base/bitmap.h"
#include "lib/ridgez_types.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_grey(const uint16_t colour[4])
{
    return colour[0] == colour[1] && colour[0] == colour[2];
}

bool rdz_palette_is_grey(const ridgez_palette *palette)
{
    return !palette->maxval || (is_grey(palette->paper) && is_grey(palette->ink));
}

bool rdz_palette_is_opaque(const ridgez_palette *palette)
{
    return !palette->maxval ||
           (palette->paper[3] == palette->maxval && palette->ink[3] == palette->maxval);
}

bool rdz_palette_rescale(const ridgez_palette *palette, uint16_t maxval, ridgez_palette *scaled)
{
    static const ridgez_palette black_on_white = {1, {1, 1, 1, 1}, {0, 0, 0, 1}};
    if (!palette->maxval)
        palette = &black_on_white;
    scaled->maxval = maxval;
    for (int i = 0; i < 4; i++) {
        uint32_t paper = (uint32_t)palette->paper[i] * maxval;
        uint32_t ink = (uint32_t)palette->ink[i] * maxval;
        if (paper % palette->maxval || ink % palette->maxval)
            return false;
        scaled->paper[i] = (uint16_t)(paper / palette->maxval);
        scaled->ink[i] = (uint16_t)(ink / palette->maxval);
    }
    return true;
}

uint16_t rdz_source_binary_maxval(const ridgez_image *page)
{
    if (!page->palette.maxval)
        return 0;
    return 255 % page->palette.maxval ? 65535 : 255;
}

static void pack_pixel(uint8_t *bytes, const uint16_t colour[4], const rdz_layout *layout)
{
    for (unsigned i = 0; i < layout->channels; i++) {
        uint16_t sample = colour[layout->channels == 2 && i == 1 ? 3 : i];
        if (layout->depth == 16)
            *bytes++ = (uint8_t)(sample >> 8);
        *bytes++ = (uint8_t)sample;
    }
}

ridgez_status rdz_source_open(rdz_source *source, const ridgez_image *page, uint16_t maxval,
                              unsigned min_channels)
{
    *source = (rdz_source){.bitmap = &page->bitmap};
    rdz_layout *layout = &source->layout;
    *layout = (rdz_layout){page->bitmap.width, page->bitmap.height, 1, 1, .maxval = maxval};
    if (maxval) {
        ridgez_palette palette;
        if (!rdz_palette_rescale(&page->palette, maxval, &palette))
            return RIDGEZ_ERROR_UNSUPPORTED;
        layout->depth = maxval > 255 ? 16 : 8;
        layout->channels = rdz_palette_is_grey(&palette) ? min_channels : 3;
        layout->channels += !rdz_palette_is_opaque(&palette);
        pack_pixel(source->pixels[0], palette.paper, layout);
        pack_pixel(source->pixels[1], palette.ink, layout);
    }
    size_t stride = rdz_layout_stride(layout);
    if (!stride)
        return RIDGEZ_ERROR_ARGUMENT;
    source->row = malloc(stride);
    return source->row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

uint8_t *rdz_source_row(rdz_source *source, uint32_t y)
{
    const ridgez_bitmap *bitmap = source->bitmap;
    size_t pixel_size = source->layout.channels * source->layout.depth / 8;
    if (source->layout.depth == 1) {
        memcpy(source->row, rdz_bitmap_row(bitmap, y), rdz_bitmap_stride(bitmap));
        source->row[rdz_bitmap_stride(bitmap) - 1] &= rdz_bitmap_tail_mask(bitmap);
    } else {
        for (uint32_t x = 0; x < bitmap->width; x++)
            memcpy(source->row + x * pixel_size, source->pixels[ridgez_bitmap_get(bitmap, x, y)],
                   pixel_size);
    }
    return source->row;
}

void rdz_source_close(rdz_source *source)
{
    free(source->row);
    source->row = NULL;
}

bool rdz_resolution_whole(const ridgez_resolution *resolution, uint32_t *x, uint32_t *y)
{
    double across = 0, down = 0;
    if (ridgez_resolution_ppi(resolution, &across, &down)) {
        across = round(across / 0.0254);
        down = round(down / 0.0254);
    } else if (resolution->unit == RIDGEZ_UNIT_ASPECT) {
        across = (double)resolution->x.numerator * resolution->y.denominator;
        down = (double)resolution->y.numerator * resolution->x.denominator;
    }
    if (fmin(across, down) < 1 || fmax(across, down) > INT32_MAX)
        return false;
    *x = (uint32_t)across;
    *y = (uint32_t)down;
    return true;
}
