/* A page as a file's writer needs it: rows of samples, and a resolution. */
#include "lib/image/source.h"

#include "lib/base/bitmap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void note_colour(rdz_needs *needs, const uint16_t colour[4])
{
    needs->colour |= colour[0] != colour[1] || colour[0] != colour[2];
    needs->alpha |= colour[3] != needs->maxval;
}

rdz_needs rdz_page_needs(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        rdz_needs needs = {page->bitmap.width, page->bitmap.height, .maxval = page->palette.maxval};
        if (!needs.maxval)
            return (rdz_needs){needs.width, needs.height, 1, .black_and_white = true};
        note_colour(&needs, page->palette.paper);
        note_colour(&needs, page->palette.ink);
        return needs;
    }
    const ridgez_raster *raster = &page->raster;
    rdz_needs needs = {raster->width, raster->height, .maxval = rdz_colour_maxval(page)};
    if (page->kind == RIDGEZ_KIND_COLOUR)
        for (size_t i = 0; i < rdz_raster_pixels(raster); i++)
            note_colour(&needs, raster->samples + RDZ_CHANNELS * i);
    for (size_t i = 0; page->appearance.tints && i < rdz_tints_size(page); i += RDZ_CHANNELS)
        note_colour(&needs, page->appearance.tints + i);
    needs.alpha |= page->appearance.alpha != NULL;
    return needs;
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

bool rdz_tints_fit(const ridgez_image *page, unsigned depth, uint16_t maxval)
{
    return page->appearance.tints && page->raster.maxval < 1U << depth &&
           maxval % page->appearance.tint_maxval == 0;
}

uint16_t rdz_tint(const ridgez_image *page, uint32_t sample, unsigned channel, uint16_t maxval)
{
    const ridgez_appearance *appearance = &page->appearance;
    if (sample > page->raster.maxval)
        return 0;
    uint16_t value = appearance->tints[RDZ_CHANNELS * sample + channel];
    return (uint16_t)(value * (maxval / appearance->tint_maxval));
}

ridgez_status rdz_source_open_indexes(rdz_source *source, const ridgez_image *page, unsigned depth,
                                      const rdz_remark *remark)
{
    const ridgez_raster *raster = &page->raster;
    *source = (rdz_source){.page = page,
                           .monitor = remark->monitor,
                           .layout = {.width = raster->width,
                                      .height = raster->height,
                                      .depth = depth,
                                      .channels = 1,
                                      .maxval = raster->maxval},
                           .indexes = true};
    source->row = malloc(rdz_layout_stride(&source->layout));
    return source->row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_source_open(rdz_source *source, const ridgez_image *page, unsigned channels,
                              unsigned depth, uint16_t maxval, const rdz_remark *remark)
{
    bool bilevel = page->kind == RIDGEZ_KIND_BILEVEL;
    *source = (rdz_source){.page = page,
                           .monitor = remark->monitor,
                           .layout = {bilevel ? page->bitmap.width : page->raster.width,
                                      bilevel ? page->bitmap.height : page->raster.height, depth,
                                      channels, .maxval = maxval}};
    if (bilevel ? !rdz_palette_rescale(&page->palette, maxval, &source->palette)
                : maxval < rdz_colour_maxval(page))
        return RIDGEZ_ERROR_UNSUPPORTED;
    if (!bilevel && maxval % rdz_colour_maxval(page))
        rdz_report(remark->monitor, RIDGEZ_OK,
                   "the samples are scaled from a maximum of %d to %d; PGM and PAM keep them",
                   rdz_colour_maxval(page), maxval);
    source->row = malloc(rdz_layout_stride(&source->layout));
    return source->row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

/* Channels 0 to 3 are red, green, blue and alpha. */
static inline uint32_t sample_of(const rdz_source *source, uint32_t x, uint32_t y, unsigned channel)
{
    const ridgez_image *page = source->page;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return ridgez_bitmap_get(&page->bitmap, x, y) ? source->palette.ink[channel]
                                                      : source->palette.paper[channel];
    size_t index = (size_t)y * page->raster.width + x;
    if (source->indexes)
        return page->raster.samples[index];
    uint32_t from = rdz_colour_maxval(page), to = source->layout.maxval;
    uint32_t sample = rdz_pixel_channel(page, index, channel);
    return from == to ? sample : (sample * to + from / 2) / from;
}

ridgez_status rdz_source_row(rdz_source *source, uint32_t y)
{
    const rdz_layout *layout = &source->layout;
    if (y % RDZ_PROGRESS_ROWS == 0 && rdz_progress(source->monitor, "writing", y, layout->height))
        return RIDGEZ_ERROR_CANCELLED;
    if (!layout->maxval) {
        const ridgez_bitmap *bitmap = &source->page->bitmap;
        memcpy(source->row, rdz_bitmap_row(bitmap, y), rdz_bitmap_stride(bitmap));
        source->row[rdz_bitmap_stride(bitmap) - 1] &= rdz_bitmap_tail_mask(bitmap);
        return RIDGEZ_OK;
    }
    uint8_t *byte = source->row;
    uint32_t bits = 0, count = 0;
    for (uint32_t x = 0; x < layout->width; x++)
        for (unsigned i = 0; i < layout->channels; i++) {
            bool alpha = layout->channels == 2 && i == 1;
            bits = bits << layout->depth | sample_of(source, x, y, alpha ? 3 : i);
            for (count += layout->depth; count >= 8; count -= 8)
                *byte++ = (uint8_t)(bits >> (count - 8));
        }
    if (count)
        *byte = (uint8_t)(bits << (8 - count));
    return RIDGEZ_OK;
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
