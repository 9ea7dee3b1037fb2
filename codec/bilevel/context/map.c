/* Interpolates the orientation map into features. */
#include "codec/bilevel/context/map.h"

#include "lib/base/integer.h"

enum {
    LENGTH_BITS = 6,   /* a direction is just under 2^6 long */
    FINENESS_STEP = 20 /* that the feature gains when the cells are halved */
};

_Static_assert(RDZ_MAP_PRESENT + 1 == RDZ_MAP_FEATURES, "every map feature has a name");

/* The two cells whose centres lie on either side of a position, along one axis. */
typedef struct {
    int32_t before, after;
    int32_t distance; /* in pixels, from the centre of `before` */
} cell_pair;

static cell_pair cells_around(const rdz_omap *map, uint32_t position, int32_t cell_count)
{
    const int32_t side = 1 << map->cell_bits;
    const int32_t from_first_centre = (int32_t)position - side / 2;
    const int32_t before = from_first_centre >> map->cell_bits;
    return (cell_pair){.before = rdz_clamp(before, 0, cell_count - 1),
                       .after = rdz_min(before + 1, cell_count - 1),
                       .distance = from_first_centre & (side - 1)};
}

static rdz_direction blend(const rdz_omap *map, rdz_direction a, rdz_direction b, int32_t distance)
{
    return (rdz_direction){a.x + ((b.x - a.x) * distance >> map->cell_bits),
                           a.y + ((b.y - a.y) * distance >> map->cell_bits)};
}

void rdz_map_blend_row(const rdz_omap *map, uint32_t y, rdz_map_column *columns)
{
    const cell_pair rows = cells_around(map, y, map->rows);
    for (int32_t column = 0; column < map->columns; column++) {
        rdz_direction above = rdz_omap_direction(map->angles[rows.before * map->columns + column]);
        rdz_direction below = rdz_omap_direction(map->angles[rows.after * map->columns + column]);
        columns[column].direction = blend(map, above, below, rows.distance);
        columns[column].change = (rdz_direction){below.x - above.x, below.y - above.y};
    }
}

void rdz_direction_features(rdz_direction direction, uint8_t *features)
{
    /* Squaring a complex number doubles its angle. */
    const int32_t doubled_x =
        (direction.x * direction.x - direction.y * direction.y) >> LENGTH_BITS;
    const int32_t doubled_y = (2 * direction.x * direction.y) >> LENGTH_BITS;
    features[RDZ_MAP_DIRECTION_X] = (uint8_t)(RDZ_MID_INPUT + direction.x);
    features[RDZ_MAP_DIRECTION_Y] = (uint8_t)(RDZ_MID_INPUT + direction.y);
    features[RDZ_MAP_DOUBLED_X] = (uint8_t)(RDZ_MID_INPUT + doubled_x);
    features[RDZ_MAP_DOUBLED_Y] = (uint8_t)rdz_clamp(RDZ_MID_INPUT + doubled_y, 0, RDZ_MAX_INPUT);
}

void rdz_map_features(const rdz_omap *map, const rdz_map_column *columns, uint32_t x, bool bare,
                      uint8_t *features)
{
    const cell_pair cells = cells_around(map, x, map->columns);
    const rdz_map_column *left = columns + cells.before;
    const rdz_map_column *right = columns + cells.after;
    const rdz_direction direction = blend(map, left->direction, right->direction, cells.distance);
    const rdz_direction change = blend(map, left->change, right->change, cells.distance);
    const unsigned fineness = RDZ_OMAP_COARSEST + 1 - map->cell_bits;

    rdz_direction_features(direction, features);
    if (bare)
        return;
    features[RDZ_MAP_CHANGE_X] = (uint8_t)(RDZ_MID_INPUT + (change.x >> 1));
    features[RDZ_MAP_CHANGE_Y] = (uint8_t)(RDZ_MID_INPUT + (change.y >> 1));
    features[RDZ_MAP_FINENESS] = (uint8_t)(RDZ_MID_INPUT + FINENESS_STEP * fineness);
    features[RDZ_MAP_PRESENT] = RDZ_MAX_INPUT;
}
