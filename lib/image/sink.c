/* Turns the rows that a file's reader decodes into pages. */
#include "lib/image/sink.h"

#include "lib/base/bitmap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static inline rdz_colour colour_at(const rdz_layout *layout, const uint8_t *samples, size_t x)
{
    size_t at = x * layout->channels;
    unsigned depth = layout->depth, first = rdz_sample_at(samples, at, depth);
    if (layout->palette)
        return layout->palette[first];
    unsigned alpha = layout->channels % 2
                         ? layout->maxval
                         : rdz_sample_at(samples, at + layout->channels - 1, depth);
    if (layout->channels > 2)
        return rdz_rgba(first, rdz_sample_at(samples, at + 1, depth),
                        rdz_sample_at(samples, at + 2, depth), alpha);
    unsigned grey = layout->zero_is_white ? layout->maxval - first : first;
    return rdz_rgba(grey, grey, grey, alpha);
}

static uint16_t channel(rdz_colour colour, int index)
{
    return (uint16_t)(colour >> (48 - 16 * index));
}

/* From 0 to 255, as seen on white. */
static float lightness(rdz_colour colour, uint16_t maxval)
{
    int luma = 299 * channel(colour, 0) + 587 * channel(colour, 1) + 114 * channel(colour, 2);
    double opacity = (double)channel(colour, 3) / maxval;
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
                        "%" PRIu64 "x%" PRIu64 "%s is over the limit of %" PRIu64
                        " pixels; --max-pixels raises it",
                        width, height, sink->last ? " with the pages before it" : "",
                        sink->max_pixels);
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
    return rdz_bitmap_create(&sink->page.bitmap,
                             layout->transposed ? layout->height : layout->width,
                             layout->transposed ? layout->width : layout->height);
}

typedef struct {
    uint32_t x, y;
} position;

static inline position upright(const rdz_sink *sink, uint32_t x, uint32_t y)
{
    position at = sink->layout.transposed ? (position){y, x} : (position){x, y};
    return (position){sink->layout.mirrored ? sink->page.bitmap.width - 1 - at.x : at.x,
                      sink->layout.upside_down ? sink->page.bitmap.height - 1 - at.y : at.y};
}

static ridgez_status switch_to_grey(rdz_sink *sink)
{
    if (!sink->handler)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_NOT_BILEVEL,
                        "not bi-level: the image has more than two values; --binarize makes a "
                        "bi-level print of it, discarding the grey levels");
    ridgez_bitmap *bitmap = &sink->page.bitmap;
    if (rdz_plane_create(&sink->grey, (int)bitmap->width, (int)bitmap->height))
        return RIDGEZ_ERROR_MEMORY;
    const float levels[] = {lightness(sink->colours[0], sink->layout.maxval),
                            lightness(sink->colours[1], sink->layout.maxval)};
    for (uint32_t y = 0; y < sink->rows_reached; y++)
        for (uint32_t x = 0; x < sink->layout.width; x++) {
            position at = upright(sink, x, y);
            rdz_plane_row(&sink->grey, (int)at.y)[at.x] =
                levels[ridgez_bitmap_get(bitmap, at.x, at.y)];
            rdz_bitmap_set(bitmap, at.x, at.y, false);
        }
    return RIDGEZ_OK;
}

static ridgez_status put_pixel(rdz_sink *sink, position at, rdz_colour colour)
{
    if (!sink->grey.values) {
        if (sink->colour_count == 0 || (sink->colour_count == 1 && colour != sink->colours[0]))
            sink->colours[sink->colour_count++] = colour;
        bool second = colour != sink->colours[0];
        if (colour == sink->colours[second]) {
            rdz_bitmap_row(&sink->page.bitmap, at.y)[at.x / 8] |=
                (uint8_t)(second << 7 >> at.x % 8);
            return RIDGEZ_OK;
        }
        ridgez_status status = switch_to_grey(sink);
        if (status)
            return status;
    }
    rdz_plane_row(&sink->grey, (int)at.y)[at.x] = lightness(colour, sink->layout.maxval);
    return RIDGEZ_OK;
}

ridgez_status rdz_sink_span(rdz_sink *sink, const uint8_t *samples, uint32_t y, uint32_t x,
                            uint32_t step, uint32_t x_end)
{
    const rdz_layout *layout = &sink->layout;
    if (is_packed_bits(layout) && !layout->transposed && !layout->mirrored && x == 0 && step == 1 &&
        x_end == layout->width) {
        ridgez_bitmap *bitmap = &sink->page.bitmap;
        uint8_t *row = rdz_bitmap_row(bitmap, upright(sink, 0, y).y);
        memcpy(row, samples, rdz_bitmap_stride(bitmap));
        row[rdz_bitmap_stride(bitmap) - 1] &= rdz_bitmap_tail_mask(bitmap);
        return RIDGEZ_OK;
    }
    if (y >= sink->rows_reached)
        sink->rows_reached = y + 1;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; x < x_end && !status; i++, x += step)
        status = put_pixel(sink, upright(sink, x, y), colour_at(layout, samples, i));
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
    for (int i = 0; i < 4; i++) {
        sink->page.palette.paper[i] = channel(paper, i);
        sink->page.palette.ink[i] = channel(ink, i);
    }
}

ridgez_status rdz_sink_end(rdz_sink *sink)
{
    ridgez_status status = rdz_writer_finish(&sink->text, &sink->page.text);
    if (!sink->grey.values)
        assign_ink(sink);
    else if (!status)
        status = sink->handler(&sink->grey, &sink->page, sink->context);
    rdz_plane_free(&sink->grey);
    if (status)
        return status;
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

void rdz_sink_free(rdz_sink *sink)
{
    ridgez_image_free(&sink->page);
    rdz_writer_free(&sink->text);
    rdz_plane_free(&sink->grey);
}
