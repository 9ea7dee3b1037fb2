/* Describes the cells of a given map, and blends those descriptions for each row of pixels. */
#include "codec/bilevel/context/given.h"

#include "codec/bilevel/context/map.h"
#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <stdlib.h>

enum {
    SIDE = 1 << RDZ_OMAP_FINE,
    NEIGHBOURS = 12,
    NEAREST = 4, /* the first of those */
    QUARTER_TURN = RDZ_OMAP_ANGLES / 2,
    TURN_SCALE = 21,       /* of a feature, for a turn by one angle; so three fill its range */
    BLEND_WHOLE = 2 * SIDE /* a row's centre lies an odd number of half pixels from a cell's */
};

static const struct {
    int8_t across, down;
} neighbours[NEIGHBOURS] = {{0, -1}, {-1, 0}, {1, 0},  {0, 1},  {-1, -1}, {1, -1},
                            {-1, 1}, {1, 1},  {0, -2}, {-2, 0}, {2, 0},   {0, 2}};

_Static_assert(RDZ_DIRECTION_FEATURES + NEIGHBOURS + 2 * NEAREST == RDZ_FLOW_FEATURES,
               "describe_cell writes them all");

/* The edge cells repeat outwards. */
static unsigned angle_at(const rdz_omap *map, int32_t column, int32_t row)
{
    const size_t inside_column = (size_t)rdz_clamp(column, 0, map->columns - 1);
    const size_t inside_row = (size_t)rdz_clamp(row, 0, map->rows - 1);
    return map->angles[inside_row * (size_t)map->columns + inside_column];
}

/* The turn goes the shorter way round. */
static uint8_t turn_feature(unsigned from, unsigned to)
{
    if (from == RDZ_OMAP_FLAT || to == RDZ_OMAP_FLAT)
        return RDZ_MID_INPUT;
    const int32_t offset_turn = (int32_t)((to - from + QUARTER_TURN) % RDZ_OMAP_ANGLES);
    const int32_t turn = offset_turn - QUARTER_TURN;
    return (uint8_t)rdz_clamp(RDZ_MID_INPUT + TURN_SCALE * turn, 0, RDZ_MAX_INPUT);
}

static uint8_t change_feature(int32_t from, int32_t to)
{
    return (uint8_t)rdz_clamp(RDZ_MID_INPUT + to - from, 0, RDZ_MAX_INPUT);
}

static rdz_given_cell describe_cell(const rdz_omap *map, int32_t column, int32_t row)
{
    const unsigned angle = angle_at(map, column, row);
    const rdz_direction direction = rdz_omap_direction(angle);
    rdz_given_cell cell;
    rdz_direction_features(direction, cell.values);
    uint8_t *turns = cell.values + RDZ_DIRECTION_FEATURES;
    uint8_t *changes = turns + NEIGHBOURS;
    RDZ_UNROLLED
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        const unsigned other =
            angle_at(map, column + neighbours[i].across, row + neighbours[i].down);
        turns[i] = turn_feature(angle, other);
        if (i < NEAREST) {
            changes[2 * i] = change_feature(direction.x, rdz_omap_direction(other).x);
            changes[2 * i + 1] = change_feature(direction.y, rdz_omap_direction(other).y);
        }
    }
    return cell;
}

static void describe_row(const rdz_omap *map, int32_t row, rdz_given_cell *cells)
{
    row = rdz_clamp(row, 0, map->rows - 1);
    for (int32_t column = 0; column < map->columns; column++)
        cells[column] = describe_cell(map, column, row);
}

ridgez_status rdz_given_rows_create(rdz_given_rows *rows, const rdz_omap *map)
{
    const size_t columns = (size_t)map->columns;
    *rows = (rdz_given_rows){0};
    rdz_given_cell *cells = calloc(3 * columns, sizeof *cells);
    if (!cells)
        return RIDGEZ_ERROR_MEMORY;
    *rows = (rdz_given_rows){.map = map,
                             .upper_row = -1,
                             .blended = cells,
                             .upper = cells + columns,
                             .lower = cells + 2 * columns};
    describe_row(map, -1, rows->upper);
    describe_row(map, 0, rows->lower);
    return RIDGEZ_OK;
}

void rdz_given_rows_free(rdz_given_rows *rows)
{
    free(rows->blended);
    *rows = (rdz_given_rows){0};
}

static void move_down(rdz_given_rows *rows)
{
    rdz_given_cell *spare = rows->upper;
    rows->upper = rows->lower;
    rows->lower = spare;
    rows->upper_row++;
    describe_row(rows->map, rows->upper_row + 1, rows->lower);
}

RDZ_VECTORIZED static void blend(const uint8_t *upper, const uint8_t *lower, uint8_t lower_weight,
                                 size_t count, uint8_t *restrict blended)
{
    const uint8_t upper_weight = BLEND_WHOLE - lower_weight;
    for (size_t i = 0; i < count; i++) {
        const uint16_t sum = (uint16_t)(upper_weight * upper[i] + lower_weight * lower[i]);
        blended[i] = (uint8_t)(sum / BLEND_WHOLE);
    }
}

void rdz_given_rows_blend(rdz_given_rows *rows, uint32_t y)
{
    const uint32_t past_centre = (y + SIDE / 2) % SIDE;
    if (past_centre == 0)
        move_down(rows);
    const uint8_t lower_weight = (uint8_t)(2 * past_centre + 1);
    const size_t count = (size_t)rows->map->columns * sizeof(rdz_given_cell);
    blend((const uint8_t *)rows->upper, (const uint8_t *)rows->lower, lower_weight, count,
          (uint8_t *)rows->blended);
}
