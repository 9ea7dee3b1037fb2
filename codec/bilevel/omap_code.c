/* The orientation map in a stream: each angle as a turn from the mean of its coded neighbours. */
#include "codec/bilevel/omap_code.h"

#include "codec/coder/symbols.h"

#include <stdlib.h>

enum {
    HALF = RDZ_OMAP_ANGLES / 2,
    NEIGHBOURS = 3,
    SIZE_BITS = 2,
    ANGLE_BITS = 4
};

/* What the cells left, above and above right say of one. */
typedef struct {
    unsigned angle, flat;
    bool agree;
} forecast;

typedef struct {
    rdz_flag flat[NEIGHBOURS + 1];
    rdz_flag further[2][HALF]; /* by whether the neighbours agree, and the turn so far */
} statistics;

static forecast predict(const rdz_omap *map, int32_t column, int32_t row)
{
    static const int32_t neighbours[NEIGHBOURS][3] = {{-1, 0, 3}, {0, -1, 2}, {1, -1, 1}};
    forecast result = {0};
    int32_t x = 0, y = 0, full = 0;
    for (int i = 0; i < NEIGHBOURS; i++) {
        int32_t c = column + neighbours[i][0], r = row + neighbours[i][1],
                weight = neighbours[i][2];
        bool inside = c >= 0 && c < map->columns && r >= 0;
        unsigned angle = inside ? map->angles[r * map->columns + c] : RDZ_OMAP_FLAT;
        rdz_direction direction = rdz_omap_direction(angle);
        x += weight * direction.x;
        y += weight * direction.y;
        result.flat += angle == RDZ_OMAP_FLAT;
        full += angle == RDZ_OMAP_FLAT ? 0 : weight * RDZ_OMAP_LENGTH;
    }
    result.angle = rdz_omap_nearest_angle(x, y);
    result.agree = result.flat < 2 && 10 * (x * x + y * y) > 9 * full * full;
    return result;
}

static unsigned code_angle(rdz_coder *coder, statistics *seen, forecast expected, unsigned angle)
{
    if (rdz_code_flag(coder, &seen->flat[expected.flat], angle == RDZ_OMAP_FLAT))
        return RDZ_OMAP_FLAT;
    if (expected.flat == NEIGHBOURS)
        return rdz_code_bits(coder, angle, ANGLE_BITS);
    int32_t turn = (int32_t)((angle - expected.angle + HALF) % RDZ_OMAP_ANGLES) - HALF, size = 0;
    while (size < HALF &&
           rdz_code_flag(coder, &seen->further[expected.agree][size], abs(turn) > size))
        size++;
    bool negative = size % HALF && rdz_code_bits(coder, turn < 0, 1);
    return (expected.angle + (unsigned)(negative ? -size : size)) % RDZ_OMAP_ANGLES;
}

ridgez_status rdz_code_omap(rdz_coder *coder, rdz_omap *map, uint32_t width, uint32_t height)
{
    unsigned size = map->cell_bits ? map->cell_bits - RDZ_OMAP_FINEST + 1 : 0;
    size = rdz_code_bits(coder, size, SIZE_BITS);
    if (!size)
        return RIDGEZ_OK;
    if (!coder->writer && rdz_omap_create(map, width, height, RDZ_OMAP_FINEST + size - 1))
        return RIDGEZ_ERROR_MEMORY;
    /* A map has so few cells that it must start from what is usual. */
    statistics seen = {.flat = {{{6, 0}}, {{3, 1}}, {{1, 1}}, {{1, 3}}}};
    for (int i = 0; i < HALF; i++) {
        seen.further[0][i] = (rdz_flag){{3, i ? 4 : 7}};
        seen.further[1][i] = (rdz_flag){{i ? 6 : 4, i ? 3 : 5}};
    }
    uint8_t *angle = map->angles;
    for (int32_t row = 0; row < map->rows && !rdz_coder_failed(coder); row++)
        for (int32_t column = 0; column < map->columns; column++, angle++)
            *angle = (uint8_t)code_angle(coder, &seen, predict(map, column, row), *angle);
    return RIDGEZ_OK;
}
