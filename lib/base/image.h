/* The pixels of a page, whatever its kind. */
#ifndef RDZ_IMAGE_H
#define RDZ_IMAGE_H

#include <ridgez_types.h>

/* The channels of a colour. */
enum {
    RDZ_RED,
    RDZ_GREEN,
    RDZ_BLUE,
    RDZ_ALPHA,
    RDZ_CHANNELS
};

static inline uint64_t rdz_page_pixels(const ridgez_image *page)
{
    return (uint64_t)ridgez_image_width(page) * ridgez_image_height(page);
}

static inline size_t rdz_raster_pixels(const ridgez_raster *raster)
{
    return (size_t)raster->width * raster->height;
}

/* How many numbers the tints of a page have. */
static inline size_t rdz_tints_size(const ridgez_image *page)
{
    return ((size_t)page->raster.maxval + 1) * RDZ_CHANNELS;
}

static inline bool rdz_has_appearance(const ridgez_image *page)
{
    return page->appearance.alpha || page->appearance.tints;
}

/* Whether this page or a later one has alpha or tints. */
bool rdz_any_appearance(const ridgez_image *image);

/* The scale of the numbers that rdz_pixel_channel gives. */
static inline uint16_t rdz_colour_maxval(const ridgez_image *page)
{
    return page->appearance.tints ? page->appearance.tint_maxval : page->raster.maxval;
}

/* One channel of the colour that a pixel shows, on a page that is not bi-level. */
static inline uint16_t rdz_pixel_channel(const ridgez_image *page, size_t pixel, unsigned channel)
{
    const uint16_t *samples = page->raster.samples;
    if (page->kind == RIDGEZ_KIND_COLOUR)
        return samples[RDZ_CHANNELS * pixel + channel];
    if (page->appearance.tints)
        return page->appearance.tints[RDZ_CHANNELS * samples[pixel] + channel];
    if (channel != RDZ_ALPHA)
        return samples[pixel];
    return page->appearance.alpha ? page->appearance.alpha[pixel] : page->raster.maxval;
}

enum {
    RDZ_LUMA_PARTS = 1000
};

/* The lightness of a colour, in thousandths of its scale. The format fixes the weights. */
static inline int rdz_luma(int red, int green, int blue)
{
    return 299 * red + 587 * green + 114 * blue;
}

static inline int rdz_pixel_luma(const ridgez_image *page, size_t pixel)
{
    return rdz_luma(rdz_pixel_channel(page, pixel, RDZ_RED),
                    rdz_pixel_channel(page, pixel, RDZ_GREEN),
                    rdz_pixel_channel(page, pixel, RDZ_BLUE));
}

/* Whether a caller's page has pixels, legal sides, and no number over its maxval. Samples index
 * tables, so every call that takes a page checks it first. */
bool rdz_pixels_valid(const ridgez_image *page);

/* Gives zeroed pixels to a bi-level or grey page that has only a size. */
ridgez_status rdz_page_allocate(ridgez_image *page);

/* The CRC-32 by which a stream knows a bi-level or grey page: of its size, a grey page's maxval,
 * and its samples. Alpha and tints are left out. The format fixes it. */
uint32_t rdz_page_checksum(const ridgez_image *page);

/* Replaces the kind, the pixels and the appearance of a page with copies of those of another. The
 * page must be freed even if this fails. */
ridgez_status rdz_copy_pixels(ridgez_image *page, const ridgez_image *from);

/* Makes a deep copy of all pages. The caller frees the copy, even after a failure. */
ridgez_status rdz_image_copy(const ridgez_image *image, ridgez_image *copy);

#endif
