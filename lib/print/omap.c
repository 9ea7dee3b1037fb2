/* Estimates orientation maps. A fine one is the rounded flow. The one for a stream comes from
 * counting, in each cell, the pairs of pixels that differ.
 *
 * An edge at angle t separates pairs that lie across, down and along the two diagonals in
 * proportion to |sin t|, |cos t|, |sin t - cos t| and |sin t + cos t|. The differences of their
 * squares give cos 2t and sin 2t. */
#include "lib/print/omap.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/print/flow.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    REACH = 2,      /* the distance within a pair; more than 1 looks past ragged edges */
    SPAN = 16,      /* the pixels that are counted at once; it divides every cell's side */
    READ_BYTES = 3, /* hold a span and the REACH pixels after it */
    READ_MASK = (1 << 8 * READ_BYTES) - 1,
    PIXELS_PER_EDGE = 8 /* a cell with fewer edges than one for so many pixels is flat */
};

_Static_assert(1 << RDZ_OMAP_FINE == RDZ_FLOW_CELL, "a fine map has the flow's cells");

unsigned rdz_omap_nearest_angle(int64_t x, int64_t y)
{
    unsigned nearest = 0;
    int64_t longest = INT64_MIN;
    for (unsigned angle = 0; angle < RDZ_OMAP_ANGLES; angle++) {
        rdz_direction direction = rdz_omap_direction(angle);
        int64_t projection = x * direction.x + y * direction.y;
        if (projection > longest) {
            longest = projection;
            nearest = angle;
        }
    }
    return nearest;
}

ridgez_status rdz_omap_create(rdz_omap *map, uint32_t width, uint32_t height, unsigned cell_bits)
{
    *map = (rdz_omap){.cell_bits = cell_bits,
                      .columns = (int32_t)((width - 1) >> cell_bits) + 1,
                      .rows = (int32_t)((height - 1) >> cell_bits) + 1};
    size_t count = (size_t)map->columns * (size_t)map->rows;
    map->angles = malloc(count);
    if (!map->angles)
        return RIDGEZ_ERROR_MEMORY;
    memset(map->angles, RDZ_OMAP_FLAT, count);
    return RIDGEZ_OK;
}

void rdz_omap_free(rdz_omap *map)
{
    free(map->angles);
    *map = (rdz_omap){0};
}

/* Reads READ_BYTES of pixels, the first in the highest bit. x must be a multiple of 8. */
static uint32_t pixels_at(const ridgez_bitmap *bitmap, int32_t x, int32_t y)
{
    const uint8_t *row = rdz_bitmap_row(bitmap, (uint32_t)y);
    size_t first = (size_t)x / 8;
    uint32_t pixels = 0;
    for (size_t i = first; i < first + READ_BYTES; i++) {
        uint8_t byte = i < rdz_bitmap_stride(bitmap) ? row[i] : 0;
        pixels = pixels << 8 | byte;
    }
    return pixels;
}

static unsigned cell_angle(const ridgez_bitmap *bitmap, int32_t left, int32_t top, int32_t side)
{
    int32_t right = rdz_min(left + side, (int32_t)bitmap->width - REACH);
    int32_t bottom = rdz_min(top + side, (int32_t)bitmap->height - REACH);
    int64_t across = 0, down = 0, falling = 0, rising = 0;
    for (int32_t y = top; y < bottom; y++) {
        for (int32_t x = left; x < right; x += SPAN) {
            uint32_t upper = pixels_at(bitmap, x, y);
            uint32_t lower = pixels_at(bitmap, x, y + REACH);
            if (!(upper | lower))
                continue;
            uint32_t upper_right = upper << REACH;
            uint32_t lower_right = lower << REACH;
            uint32_t beyond_span = (uint32_t)READ_MASK >> rdz_min(SPAN, right - x);
            uint32_t in_span = READ_MASK & ~beyond_span;
            across += __builtin_popcount((upper ^ upper_right) & in_span);
            down += __builtin_popcount((upper ^ lower) & in_span);
            falling += __builtin_popcount((upper ^ lower_right) & in_span);
            rising += __builtin_popcount((upper_right ^ lower) & in_span);
        }
    }
    if (across + down < side * side / PIXELS_PER_EDGE)
        return RDZ_OMAP_FLAT;
    int64_t cosine = 2 * (down * down - across * across);
    int64_t sine = rising * rising - falling * falling;
    return rdz_omap_nearest_angle(cosine, sine);
}

ridgez_status rdz_omap_estimate(rdz_omap *map, const ridgez_bitmap *bitmap, unsigned cell_bits)
{
    ridgez_status status = rdz_omap_create(map, bitmap->width, bitmap->height, cell_bits);
    if (status)
        return status;
    int32_t side = 1 << cell_bits;
    uint8_t *angle = map->angles;
    for (int32_t row = 0; row < map->rows; row++)
        for (int32_t column = 0; column < map->columns; column++)
            *angle++ = (uint8_t)cell_angle(bitmap, column * side, row * side, side);
    return RIDGEZ_OK;
}

ridgez_status rdz_omap_estimate_fine(rdz_omap *map, const ridgez_bitmap *bitmap, float sigma)
{
    *map = (rdz_omap){0};
    rdz_plane picture = {0};
    rdz_flow flow = {0};
    ridgez_status status = rdz_plane_from_bitmap(&picture, bitmap);
    if (!status)
        status = rdz_plane_blur(&picture, RDZ_OMAP_EDGE_SIGMA);
    if (!status)
        status = rdz_flow_estimate(&flow, &picture, sigma);
    if (!status)
        status = rdz_omap_create(map, bitmap->width, bitmap->height, RDZ_OMAP_FINE);
    for (size_t i = 0; !status && i < rdz_plane_count(&flow.normal); i++) {
        /* The ridges run a quarter turn from the normal. */
        long along = lround((flow.normal.values[i] / M_PI + 0.5) * RDZ_OMAP_ANGLES);
        map->angles[i] = (uint8_t)(along % RDZ_OMAP_ANGLES);
    }
    rdz_flow_free(&flow);
    rdz_plane_free(&picture);
    return status;
}
