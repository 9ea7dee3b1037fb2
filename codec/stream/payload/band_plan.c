/* Chooses how many bands a page gets, and where to cut it.
 *
 * Both codecs pass quickly over blank areas. Their time and their bytes go to the BUSY pixels,
 * which differ from some neighbour. So the busy pixels tell how many bands a page can afford, and
 * where its work lies. */
#include "codec/stream/payload/bands.h"

#include "lib/base/bitmap.h"
#include "lib/base/image.h"

#include <stdlib.h>

enum {
    LARGEST_WHOLE_PAGE = 1 << 21, /* pixels */
    LEAST_HEIGHT = 128,
    /* The first cut halves the time, so a page gets it even where it costs a percent. */
    BUSY_PIXELS_FOR_TWO_BANDS = 1 << 19,

    /* A cut costs bytes in two ways, and these limits hold each to about half a percent. The model
     * must learn again, which costs up to as much as 10,000 busy pixels do. And the first rows
     * have none above them: that costs as much as one row of a grey page, or ten bi-level ones. */
    BUSY_PIXELS_A_BAND = 1 << 21,
    GREY_ROWS_A_BAND = 256,
    BILEVEL_ROWS_A_BAND = 2048,

    BUSY_WEIGHT = 32, /* a busy pixel takes about so many times as long as a blank one */
    PIXELS_A_BYTE = 8
};

/* A bi-level pixel counts as busy unless its byte and the one above have a single colour. */
static uint32_t count_busy_bits(const ridgez_bitmap *bitmap, uint32_t y)
{
    const uint8_t *row = rdz_bitmap_row(bitmap, y);
    const uint8_t *above = rdz_bitmap_row(bitmap, y - 1);
    const size_t whole_bytes = bitmap->width / PIXELS_A_BYTE; /* the padding may hold anything */
    uint32_t busy = 0;
    for (size_t i = 0; i < whole_bytes; i++) {
        const bool has_ink = (row[i] | above[i]) != 0;
        const bool has_paper = (row[i] & above[i]) != UINT8_MAX;
        busy += has_ink & has_paper;
    }
    return busy * PIXELS_A_BYTE;
}

/* A grey pixel counts as busy unless it equals a few neighbours. They lie at the ends of the window
 * that the codec tests for flatness. */
static uint32_t count_busy_samples(const ridgez_raster *raster, uint32_t y)
{
    const uint16_t *row = raster->samples + (size_t)y * raster->width;
    const uint16_t *above = row - raster->width;
    const uint16_t *two_above = above - raster->width;
    uint32_t busy = 0;
    for (size_t x = 2; x + 2 < raster->width; x++) {
        const uint16_t own = row[x];
        const int near = (row[x - 2] ^ own) | (above[x] ^ own) | (above[x + 2] ^ own);
        const int far = (two_above[x - 2] ^ own) | (two_above[x] ^ own) | (two_above[x + 2] ^ own);
        busy += (near | far) != 0;
    }
    return busy;
}

/* Estimates the busy pixels of each whole unit of rows from its last row. Returns their sum. */
static uint64_t survey(const ridgez_image *page, uint32_t units, uint32_t *busy)
{
    uint64_t total = 0;
    for (uint32_t unit = 0; unit < units; unit++) {
        const uint32_t y = (unit + 1) * RDZ_BAND_UNIT - 1;
        const uint32_t in_row = page->kind == RIDGEZ_KIND_BILEVEL
                                    ? count_busy_bits(&page->bitmap, y)
                                    : count_busy_samples(&page->raster, y);
        busy[unit] = in_row * RDZ_BAND_UNIT;
        total += busy[unit];
    }
    return total;
}

static bool can_afford(const ridgez_image *page, uint64_t busy_pixels, unsigned count)
{
    const uint32_t height = ridgez_image_height(page);
    if (count == 2)
        return busy_pixels >= BUSY_PIXELS_FOR_TWO_BANDS && height >= LEAST_HEIGHT;
    const bool is_bilevel = page->kind == RIDGEZ_KIND_BILEVEL;
    const uint32_t least_rows = is_bilevel ? BILEVEL_ROWS_A_BAND : GREY_ROWS_A_BAND;
    return busy_pixels / count >= BUSY_PIXELS_A_BAND && height / count >= least_rows;
}

/* A power of two keeps 2, 4 or 8 cores busy to the end. */
static unsigned choose_count(const ridgez_image *page, uint64_t busy_pixels)
{
    unsigned count = 1;
    while (count < RDZ_MAX_BANDS && can_afford(page, busy_pixels, 2 * count))
        count *= 2;
    return count;
}

static uint64_t work_of(uint64_t pixels, uint64_t busy_pixels)
{
    return pixels + (BUSY_WEIGHT - 1) * busy_pixels;
}

/* Ends a band after each unit that brings the work so far to the next of `count` equal shares. */
static void cut_evenly(const ridgez_image *page, const uint32_t *busy, uint64_t busy_pixels,
                       unsigned count, rdz_bands *bands)
{
    const uint32_t height = ridgez_image_height(page);
    const uint64_t unit_pixels = (uint64_t)ridgez_image_width(page) * RDZ_BAND_UNIT;
    const uint64_t all_work = work_of(rdz_page_pixels(page), busy_pixels);
    uint64_t work = 0;
    for (uint32_t end = RDZ_BAND_UNIT; end < height && bands->count < count; end += RDZ_BAND_UNIT) {
        work += work_of(unit_pixels, *busy++);
        if (work * count < all_work * bands->count)
            continue;
        rdz_band *last = &bands->at[bands->count - 1];
        last->rows = end - last->top;
        bands->at[bands->count++] = (rdz_band){.top = end, .rows = height - end};
    }
}

ridgez_status rdz_bands_plan(const ridgez_image *page, unsigned count, rdz_bands *bands)
{
    const uint32_t height = ridgez_image_height(page);
    const uint32_t units = height / RDZ_BAND_UNIT;
    bands->count = 1;
    bands->at[0] = (rdz_band){.rows = height};
    if (!units || (!count && rdz_page_pixels(page) <= LARGEST_WHOLE_PAGE))
        return RIDGEZ_OK;

    uint32_t *busy = calloc(units, sizeof *busy);
    if (!busy)
        return RIDGEZ_ERROR_MEMORY;
    const uint64_t busy_pixels = survey(page, units, busy);
    if (!count)
        count = choose_count(page, busy_pixels);
    cut_evenly(page, busy, busy_pixels, count, bands);
    free(busy);
    return RIDGEZ_OK;
}
