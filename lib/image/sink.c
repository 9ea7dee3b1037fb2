/* Turns the rows that a file's reader decodes into pages. */
#include "lib/image/sink.h"

#include "lib/base/bitmap.h"
#include "lib/image/narrow.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TEXT_OF_FILE = 16 * RIDGEZ_MAX_TEXT
};

static inline rdz_colour colour_at(const rdz_layout *layout, const uint8_t *samples, size_t x)
{
    size_t at = x * layout->channels;
    unsigned depth = layout->depth, first = rdz_sample_at(samples, at, depth);
    unsigned alpha = layout->channels % 2 || layout->alpha_unused
                         ? layout->maxval
                         : rdz_sample_at(samples, at + layout->channels - 1, depth);
    if (layout->channels > 2)
        return rdz_rgba(first, rdz_sample_at(samples, at + 1, depth),
                        rdz_sample_at(samples, at + 2, depth), alpha);
    unsigned grey = layout->zero_is_white ? layout->maxval - first : first;
    return rdz_rgba(grey, grey, grey, alpha);
}

typedef struct {
    rdz_colour colour;
    uint16_t
        sample; /* what a page of one sample a pixel holds for it: an index, or else its grey */
} pixel;

static inline pixel pixel_of_colour(rdz_colour colour)
{
    return (pixel){colour, rdz_channel(colour, RDZ_RED)};
}

static inline pixel pixel_at(const rdz_layout *layout, const uint8_t *samples, size_t x)
{
    if (!layout->palette)
        return pixel_of_colour(colour_at(layout, samples, x));
    unsigned index = rdz_sample_at(samples, x * layout->channels, layout->depth);
    return (pixel){layout->palette[index], (uint16_t)index};
}

/* From 0 to 255, as seen on white. */
static float lightness(rdz_colour colour, uint16_t maxval)
{
    int luma = rdz_luma(rdz_channel(colour, RDZ_RED), rdz_channel(colour, RDZ_GREEN),
                        rdz_channel(colour, RDZ_BLUE));
    double opacity = (double)rdz_channel(colour, RDZ_ALPHA) / maxval;
    return (float)(255 * (1 - opacity) + opacity * 0.255 * luma / maxval);
}

static bool is_packed_bits(const rdz_layout *layout)
{
    return layout->depth == 1 && layout->channels == 1 && !layout->palette;
}

ridgez_status rdz_sink_check_size(const rdz_sink *sink, uint64_t width, uint64_t height)
{
    if (!width || !height)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_DAMAGED, "damaged: the image has no pixels");
    if (width > RIDGEZ_MAX_SIDE || height > RIDGEZ_MAX_SIDE)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_LIMIT,
                        "%" PRIu64 "x%" PRIu64 " is over the limit of %d pixels a side", width,
                        height, RIDGEZ_MAX_SIDE);
    if (width * height > sink->max_pixels - sink->pixels)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_LIMIT,
                        "%" PRIu64 "x%" PRIu64 "%s is over the limit of %" PRIu64 " pixels", width,
                        height, sink->last ? " with the pages before it" : "", sink->max_pixels);
    return RIDGEZ_OK;
}

ridgez_status rdz_sink_begin(rdz_sink *sink, const rdz_layout *layout)
{
    ridgez_status status = rdz_sink_check_size(sink, layout->width, layout->height);
    if (status)
        return status;
    sink->pixels += (uint64_t)layout->width * layout->height;
    sink->layout = *layout;
    sink->colour_count = sink->rows_reached = 0;
    if (is_packed_bits(layout)) {
        sink->colours[layout->zero_is_white] = rdz_rgba(0, 0, 0, 1);
        sink->colours[!layout->zero_is_white] = rdz_rgba(1, 1, 1, 1);
        sink->colour_count = 2;
    }
    sink->width = layout->transposed ? layout->height : layout->width;
    sink->height = layout->transposed ? layout->width : layout->height;
    return rdz_bitmap_create(&sink->page.bitmap, sink->width, sink->height);
}

typedef struct {
    uint32_t x, y;
} position;

static inline position upright(const rdz_sink *sink, uint32_t x, uint32_t y)
{
    position at = sink->layout.transposed ? (position){y, x} : (position){x, y};
    return (position){sink->layout.mirrored ? sink->width - 1 - at.x : at.x,
                      sink->layout.upside_down ? sink->height - 1 - at.y : at.y};
}

static inline rdz_colour opaque_grey(const rdz_sink *sink, uint16_t grey)
{
    return rdz_rgba(grey, grey, grey, sink->layout.maxval);
}

static inline bool is_opaque_grey(const rdz_sink *sink, rdz_colour colour)
{
    return colour == opaque_grey(sink, rdz_channel(colour, RDZ_RED));
}

static inline void set_samples(ridgez_image *page, position at, pixel value)
{
    size_t index = (size_t)at.y * page->raster.width + at.x;
    if (page->kind == RIDGEZ_KIND_GREY)
        page->raster.samples[index] = value.sample;
    else
        for (unsigned i = 0; i < RDZ_CHANNELS; i++)
            page->raster.samples[RDZ_CHANNELS * index + i] = rdz_channel(value.colour, i);
}

static inline bool fits_one_sample(const rdz_sink *sink, rdz_colour colour)
{
    return sink->layout.palette || is_opaque_grey(sink, colour);
}

/* Whether it is known by now that the page will be a colour one, and that is not wanted. */
static inline bool is_refused(const rdz_sink *sink, rdz_colour colour)
{
    return sink->no_colour && !sink->layout.palette && rdz_shows_colour(colour);
}

static ridgez_status refuse_colour(const rdz_sink *sink)
{
    return rdz_fail(sink->remark, RIDGEZ_ERROR_NOT_BILEVEL,
                    "not bi-level or grey: the image has colours");
}

/* A pixel that was put before the page was widened. */
static pixel earlier_pixel(const rdz_sink *sink, const ridgez_image *before, position at)
{
    if (before->kind == RIDGEZ_KIND_BILEVEL) {
        bool bit = ridgez_bitmap_get(&before->bitmap, at.x, at.y);
        return (pixel){sink->colours[bit], sink->samples[bit]};
    }
    uint16_t grey = before->raster.samples[(size_t)at.y * sink->width + at.x];
    return (pixel){opaque_grey(sink, grey), grey};
}

/* Changes the page to the next kind that holds both its pixels so far and this colour. */
static ridgez_status widen(rdz_sink *sink, rdz_colour colour)
{
    if (sink->bilevel_only)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_NOT_BILEVEL, "%s",
                        ridgez_status_text(RIDGEZ_ERROR_NOT_BILEVEL));
    if (is_refused(sink, colour) || is_refused(sink, sink->colours[0]) ||
        is_refused(sink, sink->colours[1]))
        return refuse_colour(sink);
    bool grey = fits_one_sample(sink, colour) && fits_one_sample(sink, sink->colours[0]) &&
                fits_one_sample(sink, sink->colours[1]);
    uint16_t *samples =
        calloc((size_t)sink->width * sink->height, (grey ? 1 : RDZ_CHANNELS) * sizeof *samples);
    if (!samples)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_image *page = &sink->page;
    ridgez_image before = {.kind = page->kind, .bitmap = page->bitmap, .raster = page->raster};
    page->kind = grey ? RIDGEZ_KIND_GREY : RIDGEZ_KIND_COLOUR;
    page->bitmap = (ridgez_bitmap){0};
    page->raster = (ridgez_raster){sink->width, sink->height, sink->layout.maxval, samples};
    for (uint32_t y = 0; y < sink->rows_reached; y++)
        for (uint32_t x = 0; x < sink->layout.width; x++) {
            position at = upright(sink, x, y);
            set_samples(page, at, earlier_pixel(sink, &before, at));
        }
    ridgez_image_free(&before);
    return RIDGEZ_OK;
}

/* False if the pixel has a third colour. */
static inline bool put_bit(rdz_sink *sink, position at, pixel value)
{
    if (sink->colour_count == 0 || (sink->colour_count == 1 && value.colour != sink->colours[0])) {
        sink->colours[sink->colour_count] = value.colour;
        sink->samples[sink->colour_count++] = value.sample;
    }
    bool second = value.colour != sink->colours[0];
    if (value.colour != sink->colours[second])
        return false;
    rdz_bitmap_row(&sink->page.bitmap, at.y)[at.x / 8] |= (uint8_t)(second << 7 >> at.x % 8);
    return true;
}

static ridgez_status put_pixel(rdz_sink *sink, position at, pixel value)
{
    ridgez_kind kind = sink->page.kind;
    if (kind == RIDGEZ_KIND_BILEVEL && put_bit(sink, at, value))
        return RIDGEZ_OK;
    if (kind == RIDGEZ_KIND_COLOUR && is_refused(sink, value.colour))
        return refuse_colour(sink);
    bool fits = kind == RIDGEZ_KIND_COLOUR ||
                (kind == RIDGEZ_KIND_GREY && fits_one_sample(sink, value.colour));
    ridgez_status status = fits ? RIDGEZ_OK : widen(sink, value.colour);
    if (!status)
        set_samples(&sink->page, at, value);
    return status;
}

/* The two usual kinds of row need no look at each pixel. False if this one is neither. */
static bool copy_row(rdz_sink *sink, const uint8_t *samples, uint32_t y)
{
    const rdz_layout *layout = &sink->layout;
    if (layout->transposed || layout->mirrored || layout->channels != 1)
        return false;
    y = upright(sink, 0, y).y;
    if (is_packed_bits(layout)) {
        ridgez_bitmap *bitmap = &sink->page.bitmap;
        uint8_t *row = rdz_bitmap_row(bitmap, y);
        memcpy(row, samples, rdz_bitmap_stride(bitmap));
        row[rdz_bitmap_stride(bitmap) - 1] &= rdz_bitmap_tail_mask(bitmap);
        return true;
    }
    if (layout->depth != 8 || layout->zero_is_white || sink->page.kind != RIDGEZ_KIND_GREY)
        return false;
    uint16_t *row = sink->page.raster.samples + (size_t)y * layout->width;
    for (size_t x = 0, width = layout->width; x < width; x++)
        row[x] = samples[x];
    return true;
}

ridgez_status rdz_sink_span(rdz_sink *sink, const uint8_t *samples, uint32_t y, uint32_t x,
                            uint32_t step, uint32_t x_end)
{
    const rdz_layout *layout = &sink->layout;
    if (y % RDZ_PROGRESS_ROWS == 0 &&
        rdz_progress(sink->remark->monitor, "reading", y, layout->height))
        return RIDGEZ_ERROR_CANCELLED;
    if (y >= sink->rows_reached)
        sink->rows_reached = y + 1;
    if (x == 0 && step == 1 && x_end == layout->width && copy_row(sink, samples, y))
        return RIDGEZ_OK;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; x < x_end && !status; i++, x += step)
        status = put_pixel(sink, upright(sink, x, y), pixel_at(layout, samples, i));
    return status;
}

ridgez_status rdz_sink_row(rdz_sink *sink, const uint8_t *samples, uint32_t y)
{
    return rdz_sink_span(sink, samples, y, 0, 1, sink->layout.width);
}

ridgez_status rdz_sink_text(rdz_sink *sink, const char *keyword, const char *value, size_t length)
{
    size_t keyword_size = keyword ? strlen(keyword) + 1 : 0;
    if (keyword_size + length >= RIDGEZ_MAX_TEXT - sink->text.size)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_LIMIT,
                        "the image's text is over the limit of %d bytes", RIDGEZ_MAX_TEXT);
    if (sink->earlier_text + sink->text.size + keyword_size + length >= MAX_TEXT_OF_FILE)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_LIMIT,
                        "the text of all pages is over the limit of %d bytes", MAX_TEXT_OF_FILE);
    if (!keyword)
        sink->text.data[sink->text.size - 1] = '\n';
    rdz_put_bytes(&sink->text, keyword, keyword_size);
    rdz_put_bytes(&sink->text, value, strnlen(value, length));
    rdz_put_uint(&sink->text, 0, 1);
    return sink->text.failed ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

/* Makes the darker colour the ink. A lone colour is paired with white if dark, else with black. */
static void assign_ink(rdz_sink *sink)
{
    uint16_t maxval = sink->layout.maxval;
    rdz_colour black = rdz_rgba(0, 0, 0, maxval), white = rdz_rgba(maxval, maxval, maxval, maxval);
    rdz_colour paper = sink->colours[0], ink = sink->colours[1];
    if (sink->colour_count < 2)
        ink = lightness(paper, maxval) < 127.5F ? white : black;
    float contrast = lightness(paper, maxval) - lightness(ink, maxval);
    if (contrast < 0 || (contrast == 0 && paper < ink)) {
        rdz_bitmap_invert(&sink->page.bitmap);
        paper = ink;
        ink = sink->colours[0];
    }
    if (paper == white && ink == black)
        return;
    sink->page.palette.maxval = maxval;
    for (unsigned i = 0; i < RDZ_CHANNELS; i++) {
        sink->page.palette.paper[i] = rdz_channel(paper, i);
        sink->page.palette.ink[i] = rdz_channel(ink, i);
    }
}

/* Gives the page its final kind, now that all its pixels are known. */
static ridgez_status settle_kind(rdz_sink *sink)
{
    ridgez_image *page = &sink->page;
    ridgez_status status = RIDGEZ_OK;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        assign_ink(sink);
    else if (sink->layout.palette)
        status = rdz_narrow_indexes(page, &sink->layout, sink->no_colour);
    else if (page->kind == RIDGEZ_KIND_COLOUR)
        status = rdz_narrow_colours(page);
    return status == RIDGEZ_ERROR_NOT_BILEVEL ? refuse_colour(sink) : status;
}

ridgez_status rdz_sink_end(rdz_sink *sink)
{
    ridgez_status status = settle_kind(sink);
    if (!status)
        status = rdz_writer_finish(&sink->text, &sink->page.text);
    if (status)
        return status;
    sink->earlier_text += sink->page.text.size;
    ridgez_image *page = sink->last ? malloc(sizeof *page) : sink->image;
    if (!page)
        return RIDGEZ_ERROR_MEMORY;
    if (sink->last)
        sink->last->next = page;
    *page = sink->page;
    sink->last = page;
    sink->page = (ridgez_image){0};
    return RIDGEZ_OK;
}

ridgez_status rdz_sink_page(rdz_sink *sink, const rdz_layout *layout, const uint8_t *rows)
{
    ridgez_status status = rdz_sink_begin(sink, layout);
    for (uint32_t y = 0; y < layout->height && !status; y++)
        status = rdz_sink_row(sink, rows + y * rdz_layout_stride(layout), y);
    return status ? status : rdz_sink_end(sink);
}

void rdz_sink_free(rdz_sink *sink)
{
    ridgez_image_free(&sink->page);
    rdz_writer_free(&sink->text);
}
