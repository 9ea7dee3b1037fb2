/* Converts a page's pixels, colours and resolution to the forms that files have. */
#include "lib/image/row_source.h"

#include "lib/base/bitmap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void note_colour(rdz_needs *needs, const uint16_t colour[RDZ_CHANNELS])
{
    needs->colour |= colour[RDZ_RED] != colour[RDZ_GREEN] || colour[RDZ_RED] != colour[RDZ_BLUE];
    needs->alpha |= colour[RDZ_ALPHA] != needs->maxval;
}

static rdz_needs bilevel_needs(const ridgez_palette *palette)
{
    if (!palette->maxval)
        return (rdz_needs){.maxval = 1, .black_and_white = true};
    rdz_needs needs = {.maxval = palette->maxval};
    note_colour(&needs, palette->paper);
    note_colour(&needs, palette->ink);
    return needs;
}

rdz_needs rdz_page_needs(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return bilevel_needs(&page->palette);
    rdz_needs needs = {.maxval = rdz_colour_maxval(page), .alpha = page->appearance.alpha != NULL};
    if (page->kind == RIDGEZ_KIND_COLOUR)
        for (size_t i = 0; i < rdz_raster_pixels(&page->raster); i++)
            note_colour(&needs, page->raster.samples + RDZ_CHANNELS * i);
    if (page->appearance.tints)
        for (size_t i = 0; i < rdz_tints_size(page); i += RDZ_CHANNELS)
            note_colour(&needs, page->appearance.tints + i);
    return needs;
}

bool rdz_palette_rescale(const ridgez_palette *palette, uint16_t maxval, ridgez_palette *scaled)
{
    static const ridgez_palette black_on_white = {
        .maxval = 1, .paper = {1, 1, 1, 1}, .ink = {0, 0, 0, 1}};
    if (!palette->maxval)
        palette = &black_on_white;
    scaled->maxval = maxval;
    for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++) {
        uint32_t paper = (uint32_t)palette->paper[channel] * maxval;
        uint32_t ink = (uint32_t)palette->ink[channel] * maxval;
        if (paper % palette->maxval || ink % palette->maxval)
            return false;
        scaled->paper[channel] = (uint16_t)(paper / palette->maxval);
        scaled->ink[channel] = (uint16_t)(ink / palette->maxval);
    }
    return true;
}

bool rdz_tints_fit(const ridgez_image *page, unsigned depth, uint16_t maxval)
{
    return page->appearance.tints && page->raster.maxval <= rdz_depth_maxval(depth) &&
           maxval % page->appearance.tint_maxval == 0;
}

uint16_t rdz_tint(const ridgez_image *page, uint32_t index, unsigned channel, uint16_t maxval)
{
    const ridgez_appearance *appearance = &page->appearance;
    if (index > page->raster.maxval)
        return 0;
    uint16_t value = appearance->tints[RDZ_CHANNELS * index + channel];
    return (uint16_t)(value * (maxval / appearance->tint_maxval));
}

/* The layout comes without a size, and gets the page's. */
static ridgez_status open_rows(rdz_source *source, const ridgez_image *page,
                               rdz_source_content content, rdz_layout layout,
                               const rdz_messages *messages)
{
    layout.width = ridgez_image_width(page);
    layout.height = ridgez_image_height(page);
    source->page = page;
    source->monitor = messages->monitor;
    source->content = content;
    source->layout = layout;
    source->row = malloc(rdz_layout_stride(&layout));
    return source->row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_source_open(rdz_source *source, const ridgez_image *page, unsigned channels,
                              unsigned depth, uint16_t maxval, const rdz_messages *messages)
{
    *source = (rdz_source){0};
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        if (!rdz_palette_rescale(&page->palette, maxval, &source->palette))
            return RIDGEZ_ERROR_UNSUPPORTED;
    } else if (maxval < rdz_colour_maxval(page)) {
        return RIDGEZ_ERROR_UNSUPPORTED;
    } else if (maxval % rdz_colour_maxval(page)) {
        rdz_report(messages->monitor, RIDGEZ_OK,
                   "the samples are scaled from a maximum of %d to %d; PGM and PAM keep them",
                   rdz_colour_maxval(page), maxval);
    }
    rdz_layout layout = {.depth = depth, .channels = channels, .maxval = maxval};
    return open_rows(source, page, RDZ_SOURCE_SAMPLES, layout, messages);
}

ridgez_status rdz_source_open_indexes(rdz_source *source, const ridgez_image *page, unsigned depth,
                                      const rdz_messages *messages)
{
    rdz_layout layout = {.depth = depth, .channels = 1, .maxval = page->raster.maxval};
    return open_rows(source, page, RDZ_SOURCE_INDEXES, layout, messages);
}

ridgez_status rdz_source_open_ink_bits(rdz_source *source, const ridgez_image *page,
                                       const rdz_messages *messages)
{
    rdz_layout layout = {.depth = 1, .channels = 1, .maxval = 1, .zero_is_white = true};
    return open_rows(source, page, RDZ_SOURCE_INK_BITS, layout, messages);
}

static inline uint32_t sample_of(const rdz_source *source, uint32_t x, uint32_t y, unsigned channel)
{
    const ridgez_image *page = source->page;
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        bool ink = ridgez_bitmap_get(&page->bitmap, x, y);
        return ink ? source->palette.ink[channel] : source->palette.paper[channel];
    }
    size_t index = (size_t)y * page->raster.width + x;
    if (source->content == RDZ_SOURCE_INDEXES)
        return page->raster.samples[index];
    uint32_t sample = rdz_pixel_channel(page, index, channel);
    uint32_t from = rdz_colour_maxval(page);
    uint32_t to = source->layout.maxval;
    return from == to ? sample : (sample * to + from / 2) / from;
}

static void pack_samples(rdz_source *source, uint32_t y)
{
    const rdz_layout *layout = &source->layout;
    uint8_t *byte = source->row;
    uint32_t bits = 0;
    unsigned pending = 0; /* how many of the low bits are not yet stored */
    for (uint32_t x = 0; x < layout->width; x++) {
        for (unsigned i = 0; i < layout->channels; i++) {
            bool alpha_of_grey = layout->channels == 2 && i == 1;
            unsigned channel = alpha_of_grey ? RDZ_ALPHA : i;
            bits = bits << layout->depth | sample_of(source, x, y, channel);
            pending += layout->depth;
            while (pending >= 8) {
                pending -= 8;
                *byte++ = (uint8_t)(bits >> pending);
            }
        }
    }
    if (pending)
        *byte = (uint8_t)(bits << (8 - pending));
}

ridgez_status rdz_source_row(rdz_source *source, uint32_t y)
{
    if (y % RDZ_PROGRESS_ROWS == 0 &&
        rdz_progress(source->monitor, "writing", y, source->layout.height))
        return RIDGEZ_ERROR_CANCELLED;
    if (source->content == RDZ_SOURCE_INK_BITS) {
        const ridgez_bitmap *bitmap = &source->page->bitmap;
        size_t stride = rdz_bitmap_stride(bitmap);
        memcpy(source->row, rdz_bitmap_row(bitmap, y), stride);
        source->row[stride - 1] &= rdz_bitmap_tail_mask(bitmap);
    } else {
        pack_samples(source, y);
    }
    return RIDGEZ_OK;
}

void rdz_source_close(rdz_source *source)
{
    free(source->row);
    source->row = NULL;
}

bool rdz_resolution_whole(const ridgez_resolution *resolution, uint32_t *x, uint32_t *y)
{
    double across = 0;
    double down = 0;
    if (ridgez_resolution_ppi(resolution, &across, &down)) {
        across = round(across / RDZ_METRES_PER_INCH);
        down = round(down / RDZ_METRES_PER_INCH);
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
