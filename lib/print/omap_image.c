/* A fine orientation map as a grey image of degrees, which is how users hold and exchange it.
 *
 * Reading is lenient where the meaning is plain, so that other tools' maps serve. A decoder repeats
 * it, so the format fixes its rules. */
#include "lib/print/omap.h"

#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/integer.h"
#include "lib/base/monitor.h"

#include <ridgez_omap.h>

enum {
    HALF_TURN = 180,                   /* degrees */
    WIDENING = UINT16_MAX / UINT8_MAX, /* turns a sample of 8 bits into the same grey in 16 */
};

_Static_assert(RIDGEZ_OMAP_CELL == 1 << RDZ_OMAP_FINE, "the public cell is that of a fine map");

/* Degrees run anticlockwise on the screen, and a map's angles clockwise. */
static uint16_t degrees_of_angle(unsigned angle)
{
    const unsigned anticlockwise = (RDZ_OMAP_ANGLES - angle) % RDZ_OMAP_ANGLES;
    return (uint16_t)((anticlockwise * HALF_TURN + RDZ_OMAP_ANGLES / 2) / RDZ_OMAP_ANGLES);
}

static uint8_t angle_of_degrees(unsigned degrees)
{
    const unsigned anticlockwise = (degrees * RDZ_OMAP_ANGLES + HALF_TURN / 2) / HALF_TURN;
    return (uint8_t)((RDZ_OMAP_ANGLES - anticlockwise) % RDZ_OMAP_ANGLES);
}

ridgez_status ridgez_omap_make(const ridgez_bitmap *print, ridgez_image *map)
{
    if (map)
        *map = (ridgez_image){0};
    if (!print || !map || !rdz_bitmap_valid(print))
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_omap fine;
    ridgez_status status = rdz_omap_estimate_fine(&fine, print, RDZ_OMAP_SIGMA);
    ridgez_image page = {.kind = RIDGEZ_KIND_GREY,
                         .raster = {(uint32_t)fine.columns, (uint32_t)fine.rows, UINT8_MAX, NULL}};
    if (!status)
        status = rdz_page_allocate(&page);
    if (!status) {
        for (size_t i = 0; i < rdz_raster_pixels(&page.raster); i++)
            page.raster.samples[i] = degrees_of_angle(fine.angles[i]);
        *map = page;
    }
    rdz_omap_free(&fine);
    return status;
}

/* A pixel of a map's image, on that image's own scale. */
typedef struct {
    unsigned value;
    bool coloured, transparent;
} map_sample;

/* An image of one or two values is read as a bi-level page, with those values in its palette. */
static map_sample sample_at(const ridgez_image *image, uint32_t x, uint32_t y)
{
    static const ridgez_palette black_on_white = {
        .maxval = UINT8_MAX,
        .paper = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX},
        .ink = {0, 0, 0, UINT8_MAX}};
    uint16_t channels[RDZ_CHANNELS];
    const uint16_t *colour = channels;
    if (image->kind == RIDGEZ_KIND_BILEVEL) {
        const ridgez_palette *palette = image->palette.maxval ? &image->palette : &black_on_white;
        colour = ridgez_bitmap_get(&image->bitmap, x, y) ? palette->ink : palette->paper;
    } else {
        const size_t pixel = (size_t)y * image->raster.width + x;
        for (unsigned channel = 0; channel < RDZ_CHANNELS; channel++)
            channels[channel] = rdz_pixel_channel(image, pixel, channel);
    }
    const unsigned red = colour[RDZ_RED];
    return (map_sample){.value = red,
                        .coloured = colour[RDZ_GREEN] != red || colour[RDZ_BLUE] != red,
                        .transparent = colour[RDZ_ALPHA] == 0};
}

/* What all the visible pixels of an image come to. */
typedef struct {
    bool coloured;
    bool widened;     /* every value is a multiple of WIDENING */
    unsigned highest; /* of the values, but for those that mark a lack of direction */
} map_survey;

static bool lacks_direction(map_sample sample)
{
    return sample.transparent || sample.value == RIDGEZ_OMAP_NO_DIRECTION ||
           sample.value == UINT16_MAX;
}

static map_survey survey(const ridgez_image *image)
{
    map_survey found = {.widened = true};
    for (uint32_t y = 0; y < ridgez_image_height(image); y++) {
        for (uint32_t x = 0; x < ridgez_image_width(image); x++) {
            const map_sample sample = sample_at(image, x, y);
            found.coloured |= sample.coloured && !sample.transparent;
            if (lacks_direction(sample))
                continue;
            found.widened &= sample.value % WIDENING == 0;
            if (sample.value > found.highest)
                found.highest = sample.value;
        }
    }
    return found;
}

/* Some tools leave out a partial cell at the edge. */
static bool covers(uint32_t samples, uint32_t side, uint32_t pixels)
{
    return samples == (pixels + side - 1) / side || samples == pixels / side;
}

/* The side of the square of the print's pixels that each sample stands for, or 0 if none fits. */
static uint32_t sample_side(const ridgez_image *image, uint32_t width, uint32_t height)
{
    static const uint8_t sides[] = {RIDGEZ_OMAP_CELL, 1, 2, 8, 16, 32};
    for (size_t i = 0; i < RDZ_COUNT(sides); i++)
        if (covers(ridgez_image_width(image), sides[i], width) &&
            covers(ridgez_image_height(image), sides[i], height))
            return sides[i];
    return 0;
}

/* Along one axis, the sample that lies at the middle of a cell. */
static uint32_t sample_of_cell(int32_t cell, uint32_t side, uint32_t samples)
{
    const uint32_t middle = (uint32_t)cell * RIDGEZ_OMAP_CELL + RIDGEZ_OMAP_CELL / 2;
    const uint32_t sample = middle / side;
    return sample < samples ? sample : samples - 1;
}

/* The map starts out flat. */
static void fill_cells(rdz_omap *map, const ridgez_image *image, uint32_t side, unsigned scale)
{
    uint8_t *angle = map->angles;
    for (int32_t row = 0; row < map->rows; row++) {
        const uint32_t y = sample_of_cell(row, side, ridgez_image_height(image));
        for (int32_t column = 0; column < map->columns; column++, angle++) {
            const uint32_t x = sample_of_cell(column, side, ridgez_image_width(image));
            const map_sample sample = sample_at(image, x, y);
            if (!lacks_direction(sample))
                *angle = angle_of_degrees(sample.value / scale);
        }
    }
}

ridgez_status rdz_omap_from_image(rdz_omap *map, const ridgez_image *image, uint32_t width,
                                  uint32_t height, const ridgez_monitor *monitor)
{
    *map = (rdz_omap){0};
    if (!rdz_pixels_valid(image))
        return RIDGEZ_ERROR_ARGUMENT;
    const uint32_t side = sample_side(image, width, height);
    if (!side)
        return rdz_report(monitor, RIDGEZ_ERROR_WRONG_REFERENCE,
                          "wrong reference: the orientation map is %ux%u, but a print of %ux%u "
                          "needs one of %ux%u, or one with cells of 1, 2, 8, 16 or 32 pixels",
                          ridgez_image_width(image), ridgez_image_height(image), width, height,
                          (width - 1) / RIDGEZ_OMAP_CELL + 1, (height - 1) / RIDGEZ_OMAP_CELL + 1);
    const map_survey found = survey(image);
    if (found.coloured)
        return rdz_report(monitor, RIDGEZ_ERROR_WRONG_REFERENCE,
                          "wrong reference: the orientation map is in colour, but must be a grey "
                          "image of degrees");
    const unsigned scale = found.widened ? WIDENING : 1;
    if (found.highest / scale > HALF_TURN)
        return rdz_report(monitor, RIDGEZ_ERROR_WRONG_REFERENCE,
                          "wrong reference: the orientation map has values of up to %u, but must "
                          "have whole degrees from 0 to %d, or %d for no direction",
                          found.highest, HALF_TURN, RIDGEZ_OMAP_NO_DIRECTION);
    ridgez_status status = rdz_omap_create(map, width, height, RDZ_OMAP_FINE);
    if (!status)
        fill_cells(map, image, side, scale);
    return status;
}
