/* Puts a file's pixels into a page, and widens the page's kind when a pixel does not fit. */
#include "lib/image/page_builder.h"

#include "lib/base/bitmap.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    rdz_colour colour;
    uint16_t sample; /* what a grey page holds for it: its index in the palette, or else its grey */
} pixel;

typedef struct {
    uint32_t x, y;
} position;

static inline rdz_colour colour_at(const rdz_layout *layout, const uint8_t *samples, size_t x)
{
    size_t at = x * layout->channels;
    unsigned depth = layout->depth;
    unsigned first = rdz_sample_at(samples, at, depth);
    unsigned alpha = layout->maxval;
    if (layout->channels % 2 == 0 && !layout->alpha_unused)
        alpha = rdz_sample_at(samples, at + layout->channels - 1, depth);
    if (layout->channels > 2)
        return rdz_rgba(first, rdz_sample_at(samples, at + RDZ_GREEN, depth),
                        rdz_sample_at(samples, at + RDZ_BLUE, depth), alpha);
    unsigned grey = layout->zero_is_white ? layout->maxval - first : first;
    return rdz_rgba(grey, grey, grey, alpha);
}

static inline pixel pixel_at(const rdz_layout *layout, const uint8_t *samples, size_t x)
{
    if (!layout->palette) {
        rdz_colour colour = colour_at(layout, samples, x);
        return (pixel){colour, rdz_channel(colour, RDZ_RED)};
    }
    unsigned index = rdz_sample_at(samples, x * layout->channels, layout->depth);
    return (pixel){layout->palette[index], (uint16_t)index};
}

/* Whether the file's rows are already those of a bitmap. */
static bool is_packed_bits(const rdz_layout *layout)
{
    return layout->depth == 1 && layout->channels == 1 && !layout->palette;
}

ridgez_status rdz_builder_begin(rdz_page_builder *builder, ridgez_image *page,
                                const rdz_layout *layout, rdz_accepted_kinds accepted)
{
    *builder = (rdz_page_builder){.page = page, .accepted = accepted, .layout = *layout};
    builder->width = layout->transposed ? layout->height : layout->width;
    builder->height = layout->transposed ? layout->width : layout->height;
    if (is_packed_bits(layout)) {
        bool bit_of_black = layout->zero_is_white;
        builder->colours[bit_of_black] = rdz_rgba(0, 0, 0, 1);
        builder->colours[!bit_of_black] = rdz_rgba(1, 1, 1, 1);
        builder->colour_count = 2;
    }
    return rdz_bitmap_create(&page->bitmap, builder->width, builder->height);
}

/* Where a pixel of the file lies on the page. */
static inline position upright(const rdz_page_builder *builder, uint32_t x, uint32_t y)
{
    position at = builder->layout.transposed ? (position){y, x} : (position){x, y};
    if (builder->layout.mirrored)
        at.x = builder->width - 1 - at.x;
    if (builder->layout.upside_down)
        at.y = builder->height - 1 - at.y;
    return at;
}

static inline rdz_colour opaque_grey(const rdz_page_builder *builder, uint16_t grey)
{
    return rdz_rgba(grey, grey, grey, builder->layout.maxval);
}

static inline bool fits_grey_page(const rdz_page_builder *builder, rdz_colour colour)
{
    return builder->layout.palette || colour == opaque_grey(builder, rdz_channel(colour, RDZ_RED));
}

/* Whether this colour already shows that the page will be refused. A palette's colours do not,
 * since they may still turn out to be tints. */
static inline bool is_refused(const rdz_page_builder *builder, rdz_colour colour)
{
    return builder->accepted != RDZ_ACCEPT_ANY && !builder->layout.palette &&
           rdz_shows_colour(colour);
}

static inline void set_samples(ridgez_image *page, position at, pixel value)
{
    size_t index = (size_t)at.y * page->raster.width + at.x;
    if (page->kind == RIDGEZ_KIND_GREY) {
        page->raster.samples[index] = value.sample;
        return;
    }
    for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++)
        page->raster.samples[RDZ_CHANNELS * index + channel] = rdz_channel(value.colour, channel);
}

/* Copies the pixels so far from the bi-level or grey page that the builder's page replaces. */
static void copy_earlier_pixels(const rdz_page_builder *builder, const ridgez_image *narrow)
{
    for (uint32_t y = 0; y < builder->rows_reached; y++) {
        for (uint32_t x = 0; x < builder->layout.width; x++) {
            position at = upright(builder, x, y);
            pixel value;
            if (narrow->kind == RIDGEZ_KIND_BILEVEL) {
                bool bit = ridgez_bitmap_get(&narrow->bitmap, at.x, at.y);
                value = (pixel){builder->colours[bit], builder->samples[bit]};
            } else {
                uint16_t grey = narrow->raster.samples[(size_t)at.y * builder->width + at.x];
                value = (pixel){opaque_grey(builder, grey), grey};
            }
            set_samples(builder->page, at, value);
        }
    }
}

/* Changes the page to the narrowest kind that holds both its pixels so far and this colour. */
static ridgez_status widen(rdz_page_builder *builder, rdz_colour colour)
{
    if (builder->accepted == RDZ_ACCEPT_BILEVEL)
        return RIDGEZ_ERROR_NOT_BILEVEL;
    const rdz_colour seen[] = {builder->colours[0], builder->colours[1], colour};
    bool grey = true;
    for (size_t i = 0; i < sizeof seen / sizeof *seen; i++) {
        if (is_refused(builder, seen[i]))
            return RIDGEZ_ERROR_NOT_BILEVEL;
        grey = grey && fits_grey_page(builder, seen[i]);
    }
    size_t channels = grey ? 1 : RDZ_CHANNELS;
    uint16_t *samples =
        calloc((size_t)builder->width * builder->height, channels * sizeof *samples);
    if (!samples)
        return RIDGEZ_ERROR_MEMORY;

    ridgez_image *page = builder->page;
    ridgez_image narrow = {.kind = page->kind, .bitmap = page->bitmap, .raster = page->raster};
    page->kind = grey ? RIDGEZ_KIND_GREY : RIDGEZ_KIND_COLOUR;
    page->bitmap = (ridgez_bitmap){0};
    page->raster =
        (ridgez_raster){builder->width, builder->height, builder->layout.maxval, samples};
    copy_earlier_pixels(builder, &narrow);
    ridgez_image_free(&narrow);
    return RIDGEZ_OK;
}

/* The first colour that occurs gets the bit 0, and the second the bit 1. False for a third. */
static inline bool put_bit(rdz_page_builder *builder, position at, pixel value)
{
    unsigned count = builder->colour_count;
    if (count == 0 || (count == 1 && value.colour != builder->colours[0])) {
        builder->colours[count] = value.colour;
        builder->samples[count] = value.sample;
        builder->colour_count++;
    }
    bool bit = value.colour != builder->colours[0];
    if (value.colour != builder->colours[bit])
        return false;
    uint8_t *row = rdz_bitmap_row(&builder->page->bitmap, at.y);
    row[at.x / 8] |= (uint8_t)(bit << 7 >> at.x % 8);
    return true;
}

static ridgez_status put_pixel(rdz_page_builder *builder, position at, pixel value)
{
    ridgez_kind kind = builder->page->kind;
    if (kind == RIDGEZ_KIND_BILEVEL && put_bit(builder, at, value))
        return RIDGEZ_OK;
    if (kind == RIDGEZ_KIND_COLOUR) {
        if (is_refused(builder, value.colour))
            return RIDGEZ_ERROR_NOT_BILEVEL;
    } else if (kind == RIDGEZ_KIND_BILEVEL || !fits_grey_page(builder, value.colour)) {
        ridgez_status status = widen(builder, value.colour);
        if (status)
            return status;
    }
    set_samples(builder->page, at, value);
    return RIDGEZ_OK;
}

/* Packs a row of 8-bit samples into a bitmap's row, if it has only those that the bits already
 * stand for. Otherwise it returns false, and has written nothing. */
static bool pack_row(const rdz_page_builder *builder, const uint8_t *samples, uint8_t *row)
{
    /* The product of this and a word of bytes that are 0 or 1 has all eight in its top byte. */
    const uint64_t gather_bits = UINT64_C(0x0102040810204080);
    if (!builder->colour_count)
        return false;
    const size_t width = builder->width;
    const uint8_t of_zero = (uint8_t)builder->samples[0];
    const uint8_t of_one = (uint8_t)builder->samples[builder->colour_count - 1];
    uint8_t has_other = 0;
    for (size_t x = 0; x < width; x++)
        has_other |= (samples[x] != of_zero) & (samples[x] != of_one);
    if (has_other)
        return false;
    if (of_zero == of_one) /* a new bitmap is all zeros */
        return true;

    /* Any bit in which the two samples differ tells them apart. */
    const int telling_bit = __builtin_ctz(of_zero ^ of_one);
    size_t x = 0;
    for (; x + 8 <= width; x += 8) {
        uint64_t eight;
        memcpy(&eight, samples + x, sizeof eight);
        const uint64_t differences = rdz_big_endian(eight) ^ of_zero * RDZ_EACH_BYTE;
        const uint64_t ones = differences >> telling_bit & RDZ_EACH_BYTE;
        row[x / 8] = (uint8_t)(ones * gather_bits >> 56);
    }
    for (; x < width; x++)
        row[x / 8] |= (uint8_t)((samples[x] == of_one) << 7 >> x % 8);
    return true;
}

/* The fast path for the usual kinds of row: bits, and 8-bit samples that leave the page's kind as
 * it is. False if this row is neither. */
static bool copy_row(rdz_page_builder *builder, const uint8_t *samples, uint32_t file_y)
{
    const rdz_layout *layout = &builder->layout;
    ridgez_image *page = builder->page;
    if (layout->transposed || layout->mirrored || layout->channels != 1)
        return false;
    uint32_t y = upright(builder, 0, file_y).y;
    if (is_packed_bits(layout)) {
        size_t stride = rdz_bitmap_stride(&page->bitmap);
        uint8_t *row = rdz_bitmap_row(&page->bitmap, y);
        memcpy(row, samples, stride);
        row[stride - 1] &= rdz_bitmap_tail_mask(&page->bitmap);
        return true;
    }
    if (layout->depth != 8 || layout->zero_is_white || page->kind == RIDGEZ_KIND_COLOUR)
        return false;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return pack_row(builder, samples, rdz_bitmap_row(&page->bitmap, y));
    size_t width = layout->width;
    uint16_t *row = page->raster.samples + y * width;
    for (size_t x = 0; x < width; x++)
        row[x] = samples[x];
    return true;
}

ridgez_status rdz_builder_span(rdz_page_builder *builder, const uint8_t *samples, uint32_t y,
                               uint32_t x, uint32_t step, uint32_t x_end)
{
    const rdz_layout *layout = &builder->layout;
    if (y >= builder->rows_reached)
        builder->rows_reached = y + 1;
    bool whole_row = x == 0 && step == 1 && x_end == layout->width;
    if (whole_row && copy_row(builder, samples, y))
        return RIDGEZ_OK;
    for (size_t i = 0; x < x_end; i++, x += step) {
        ridgez_status status =
            put_pixel(builder, upright(builder, x, y), pixel_at(layout, samples, i));
        if (status)
            return status;
    }
    return RIDGEZ_OK;
}

/* From 0 to 255, as seen on a white background. The rounding to float decides which colours tie,
 * and so which of them is the ink. */
static float lightness(rdz_colour colour, uint16_t maxval)
{
    const double per_luma_part = 0.255; /* 255 / RDZ_LUMA_PARTS */
    double opacity = (double)rdz_channel(colour, RDZ_ALPHA) / maxval;
    double background = 255 * (1 - opacity);
    return (float)(background + opacity * per_luma_part * rdz_colour_luma(colour) / maxval);
}

/* Makes the darker of a bitmap's colours the ink, which is the bit 1. A page of one colour gets
 * white as its second if that colour is dark, and black otherwise. */
static void assign_ink(rdz_page_builder *builder)
{
    const float mid_grey = 127.5F;
    ridgez_image *page = builder->page;
    uint16_t maxval = builder->layout.maxval;
    rdz_colour black = opaque_grey(builder, 0);
    rdz_colour white = opaque_grey(builder, maxval);
    rdz_colour paper = builder->colours[0];
    rdz_colour ink = builder->colours[1];
    if (builder->colour_count < 2)
        ink = lightness(paper, maxval) < mid_grey ? white : black;

    /* A tie goes by the colours' numbers, so that it does not depend on which came first. */
    float contrast = lightness(paper, maxval) - lightness(ink, maxval);
    if (contrast < 0 || (contrast == 0 && paper < ink)) {
        rdz_bitmap_invert(&page->bitmap);
        paper = ink;
        ink = builder->colours[0];
    }
    if (paper == white && ink == black)
        return; /* that needs no palette */
    page->palette.maxval = maxval;
    for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++) {
        page->palette.paper[channel] = rdz_channel(paper, channel);
        page->palette.ink[channel] = rdz_channel(ink, channel);
    }
}

ridgez_status rdz_builder_finish(rdz_page_builder *builder)
{
    ridgez_image *page = builder->page;
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        assign_ink(builder);
        return RIDGEZ_OK;
    }
    if (builder->layout.palette)
        return rdz_narrow_indexes(page, &builder->layout, builder->accepted != RDZ_ACCEPT_ANY);
    return page->kind == RIDGEZ_KIND_COLOUR ? rdz_narrow_colours(page) : RIDGEZ_OK;
}
