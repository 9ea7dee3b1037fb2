/* Gives a finished page the narrowest kind that holds what it shows.
 *
 * Prints often come in files that could hold colour: with a transparent border, or through a tinted
 * palette. They are grey pages all the same, with alpha or with tints. */
#include "lib/base/integer.h"
#include "lib/image/page_builder.h"

#include <stdlib.h>

enum {
    /* A palette is a ramp if, from dark to light, no channel ever falls by more than the full scale
     * divided by this. That allows for a scanner's noise and for toning, but not for a second
     * colour. */
    RAMP_TOLERANCE = 8
};

/* An entry of the palette. */
typedef struct {
    rdz_colour colour;
    int64_t lightness;
    uint16_t index;
    bool used; /* by some pixel */
} entry;

/* The grey of a pixel that shows no colour. A fully transparent pixel may still hide one, and gets
 * its highest channel. The binarizer judges from a page's highest number how many bits it uses, so
 * this choice makes it draw the same print from the greys as from the colours. */
static uint16_t grey_of(rdz_colour colour)
{
    int highest = rdz_max(rdz_channel(colour, RDZ_RED), rdz_channel(colour, RDZ_GREEN));
    return (uint16_t)rdz_max(highest, rdz_channel(colour, RDZ_BLUE));
}

static rdz_colour colour_at(const ridgez_image *page, size_t pixel)
{
    const uint16_t *samples = page->raster.samples + RDZ_CHANNELS * pixel;
    return rdz_rgba(samples[RDZ_RED], samples[RDZ_GREEN], samples[RDZ_BLUE], samples[RDZ_ALPHA]);
}

static bool has_colour(const ridgez_image *page)
{
    for (size_t pixel = rdz_raster_pixels(&page->raster); pixel-- > 0;)
        if (rdz_shows_colour(colour_at(page, pixel)))
            return true;
    return false;
}

ridgez_status rdz_narrow_colours(ridgez_image *page)
{
    size_t pixels = rdz_raster_pixels(&page->raster);
    if (has_colour(page))
        return RIDGEZ_OK;
    uint16_t *greys = malloc(pixels * sizeof *greys);
    uint16_t *alpha = malloc(pixels * sizeof *alpha);
    if (!greys || !alpha) {
        free(greys);
        free(alpha);
        return RIDGEZ_ERROR_MEMORY;
    }
    for (size_t i = 0; i < pixels; i++) {
        rdz_colour colour = colour_at(page, i);
        greys[i] = grey_of(colour);
        alpha[i] = rdz_channel(colour, RDZ_ALPHA);
    }
    free(page->raster.samples);
    page->kind = RIDGEZ_KIND_GREY;
    page->raster.samples = greys;
    page->appearance.alpha = alpha;
    return RIDGEZ_OK;
}

/* As seen on a white background, from 0 to RDZ_LUMA_PARTS times the square of maxval. It is exact,
 * so that the order of the tints is the same on every CPU. */
static int64_t lightness(rdz_colour colour, uint16_t maxval)
{
    int64_t white = (int64_t)RDZ_LUMA_PARTS * maxval;
    int64_t darkness = white - rdz_colour_luma(colour);
    return white * maxval - darkness * rdz_channel(colour, RDZ_ALPHA);
}

/* Gathers the entries in use at the start of `entries`, and returns their number. The array has
 * room for the whole palette, and starts zeroed. */
static size_t list_entries(const ridgez_image *page, const rdz_layout *layout, entry *entries)
{
    for (size_t i = 0; i < rdz_raster_pixels(&page->raster); i++)
        entries[page->raster.samples[i]].used = true;
    size_t count = 0;
    for (size_t i = 0; i < (size_t)1 << layout->depth; i++) {
        if (!entries[i].used)
            continue;
        rdz_colour colour = layout->palette[i];
        entries[count++] = (entry){colour, lightness(colour, layout->maxval), (uint16_t)i, true};
    }
    return count;
}

/* Ties go by colour, so that the order is the same for any order of the palette. */
static int by_lightness(const void *first, const void *second)
{
    const entry *a = first;
    const entry *b = second;
    if (a->lightness != b->lightness)
        return a->lightness < b->lightness ? -1 : 1;
    return (a->colour > b->colour) - (a->colour < b->colour);
}

/* Takes the entries in order of lightness. */
static bool is_ramp(const entry *entries, size_t count, uint16_t maxval)
{
    for (unsigned channel = RDZ_RED; channel <= RDZ_BLUE; channel++) {
        int64_t highest = 0;
        for (size_t i = 0; i < count; i++) {
            int64_t darkness = maxval - rdz_channel(entries[i].colour, channel);
            int64_t alpha = rdz_channel(entries[i].colour, RDZ_ALPHA);
            int64_t on_white = maxval - darkness * alpha / maxval;
            if (on_white > highest)
                highest = on_white;
            if (RAMP_TOLERANCE * (highest - on_white) > maxval)
                return false;
        }
    }
    return true;
}

static ridgez_status make_grey(ridgez_image *page, const rdz_colour *palette, bool with_alpha)
{
    size_t pixels = rdz_raster_pixels(&page->raster);
    uint16_t *samples = page->raster.samples;
    if (with_alpha) {
        page->appearance.alpha = malloc(pixels * sizeof *page->appearance.alpha);
        if (!page->appearance.alpha)
            return RIDGEZ_ERROR_MEMORY;
        for (size_t i = 0; i < pixels; i++)
            page->appearance.alpha[i] = rdz_channel(palette[samples[i]], RDZ_ALPHA);
    }
    for (size_t i = 0; i < pixels; i++)
        samples[i] = grey_of(palette[samples[i]]);
    return RIDGEZ_OK;
}

/* A pixel's sample becomes the rank of its colour. The entries are in order of lightness. */
static ridgez_status make_tinted(ridgez_image *page, const rdz_layout *layout, const entry *entries,
                                 size_t count)
{
    uint16_t *tints = calloc(count, RDZ_CHANNELS * sizeof *tints);
    uint16_t *ranks = calloc((size_t)1 << layout->depth, sizeof *ranks);
    page->appearance = (ridgez_appearance){.tints = tints, .tint_maxval = layout->maxval};
    if (!tints || !ranks) {
        free(ranks);
        return RIDGEZ_ERROR_MEMORY;
    }
    size_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && entries[i].colour != entries[i - 1].colour)
            rank++;
        ranks[entries[i].index] = (uint16_t)rank;
        for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++)
            tints[RDZ_CHANNELS * rank + channel] = rdz_channel(entries[i].colour, channel);
    }
    page->raster.maxval = (uint16_t)rank;
    for (size_t i = 0; i < rdz_raster_pixels(&page->raster); i++)
        page->raster.samples[i] = ranks[page->raster.samples[i]];
    free(ranks);
    return RIDGEZ_OK;
}

static ridgez_status make_colour(ridgez_image *page, const rdz_colour *palette)
{
    size_t pixels = rdz_raster_pixels(&page->raster);
    uint16_t *samples = calloc(pixels, RDZ_CHANNELS * sizeof *samples);
    if (!samples)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < pixels; i++) {
        rdz_colour colour = palette[page->raster.samples[i]];
        for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++)
            samples[RDZ_CHANNELS * i + channel] = rdz_channel(colour, channel);
    }
    free(page->raster.samples);
    page->kind = RIDGEZ_KIND_COLOUR;
    page->raster.samples = samples;
    return RIDGEZ_OK;
}

ridgez_status rdz_narrow_indexes(ridgez_image *page, const rdz_layout *layout, bool no_colour)
{
    entry *entries = calloc((size_t)1 << layout->depth, sizeof *entries);
    if (!entries)
        return RIDGEZ_ERROR_MEMORY;
    size_t count = list_entries(page, layout, entries);
    qsort(entries, count, sizeof *entries, by_lightness);
    bool coloured = false;
    bool transparent = false;
    for (size_t i = 0; i < count; i++) {
        coloured |= rdz_shows_colour(entries[i].colour);
        transparent |= rdz_channel(entries[i].colour, RDZ_ALPHA) < layout->maxval;
    }
    ridgez_status status;
    if (!coloured)
        status = make_grey(page, layout->palette, transparent);
    else if (is_ramp(entries, count, layout->maxval))
        status = make_tinted(page, layout, entries, count);
    else if (no_colour)
        status = RIDGEZ_ERROR_NOT_BILEVEL;
    else
        status = make_colour(page, layout->palette);
    free(entries);
    return status;
}
