/* Estimates the ridge direction in square cells. */
#include "lib/print/omap.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

enum {
    REACH = 2, /* pixels this far apart are compared, which looks past ragged edges */
    SPAN = 16  /* pixels at a time; divides every cell */
};

rdz_direction rdz_omap_direction(unsigned angle)
{
    static const int8_t cosines[RDZ_OMAP_ANGLES] = {63,  58,  45,  24,  0, -24, -45, -58,
                                                    -63, -58, -45, -24, 0, 24,  45,  58};
    if (angle == RDZ_OMAP_FLAT)
        return (rdz_direction){0, 0};
    return (rdz_direction){cosines[angle],
                           cosines[(angle + RDZ_OMAP_ANGLES * 3 / 4) % RDZ_OMAP_ANGLES]};
}

unsigned rdz_omap_nearest_angle(int64_t x, int64_t y)
{
    unsigned nearest = 0;
    int64_t best = INT64_MIN;
    for (unsigned angle = 0; angle < RDZ_OMAP_ANGLES; angle++) {
        rdz_direction direction = rdz_omap_direction(angle);
        int64_t along = x * direction.x + y * direction.y;
        if (along > best) {
            best = along;
            nearest = angle;
        }
    }
    return nearest;
}

ridgez_status rdz_omap_create(rdz_omap *map, uint32_t width, uint32_t height, unsigned cell_bits)
{
    *map = (rdz_omap){cell_bits, (int32_t)((width - 1) >> cell_bits) + 1,
                      (int32_t)((height - 1) >> cell_bits) + 1, NULL};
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

/* The 24 pixels from x on, the first in bit 23. */
static uint32_t pixels_at(const ridgez_bitmap *bitmap, int32_t x, int32_t y)
{
    const uint8_t *row = rdz_bitmap_row(bitmap, (uint32_t)y);
    uint32_t bits = 0;
    for (size_t i = (size_t)x / 8; i < (size_t)x / 8 + 3; i++)
        bits = bits << 8 | (i < rdz_bitmap_stride(bitmap) ? row[i] : 0);
    return bits;
}

/* An edge at angle t parts pixels across, down and along the two diagonals in proportion to
 * |sin t|, |cos t|, |sin t - cos t| and |sin t + cos t|. Their squares give cos 2t and sin 2t. */
static unsigned cell_angle(const ridgez_bitmap *bitmap, int32_t left, int32_t top, int32_t side)
{
    int32_t right = rdz_min(left + side, (int32_t)bitmap->width - REACH);
    int32_t bottom = rdz_min(top + side, (int32_t)bitmap->height - REACH);
    int64_t across = 0, down = 0, falling = 0, rising = 0;
    for (int32_t y = top; y < bottom; y++)
        for (int32_t x = left; x < right; x += SPAN) {
            uint32_t inside = 0xffffffU & ~(0xffffffU >> rdz_min(SPAN, right - x));
            uint32_t upper = pixels_at(bitmap, x, y), lower = pixels_at(bitmap, x, y + REACH);
            if (!(upper | lower))
                continue;
            across += __builtin_popcount((upper ^ upper << REACH) & inside);
            down += __builtin_popcount((upper ^ lower) & inside);
            falling += __builtin_popcount((upper ^ lower << REACH) & inside);
            rising += __builtin_popcount((upper << REACH ^ lower) & inside);
        }
    if (across + down < side * side / 8)
        return RDZ_OMAP_FLAT;
    return rdz_omap_nearest_angle(2 * (down * down - across * across),
                                  rising * rising - falling * falling);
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
