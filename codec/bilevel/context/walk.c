/* The one walk over the pixels. */
#include "codec/bilevel/context/walk.h"

#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 16 /* bytes on each side of a row */
};

/* One column of cells, interpolated to the current row. */
struct rdz_map_column {
    rdz_direction direction, change;
};

/* The cells whose centres lie on either side of a position, and how far it is past the first. */
typedef struct {
    int32_t before, after, past;
} cell_pair;

static cell_pair cells_around(const rdz_omap *map, uint32_t position, int32_t count)
{
    int32_t side = 1 << map->cell_bits, offset = (int32_t)position - side / 2;
    int32_t before = offset >> map->cell_bits;
    return (cell_pair){rdz_clamp(before, 0, count - 1), rdz_min(before + 1, count - 1),
                       offset & (side - 1)};
}

static rdz_direction blend(const rdz_omap *map, rdz_direction a, rdz_direction b, int32_t past)
{
    return (rdz_direction){a.x + ((b.x - a.x) * past >> map->cell_bits),
                           a.y + ((b.y - a.y) * past >> map->cell_bits)};
}

static void interpolate_map(rdz_walk *walk)
{
    const rdz_omap *map = walk->scene.map;
    cell_pair rows = cells_around(map, walk->y, map->rows);
    for (int32_t column = 0; column < map->columns; column++) {
        rdz_direction above = rdz_omap_direction(map->angles[rows.before * map->columns + column]);
        rdz_direction below = rdz_omap_direction(map->angles[rows.after * map->columns + column]);
        walk->map_columns[column] = (struct rdz_map_column){blend(map, above, below, rows.past),
                                                            {below.x - above.x, below.y - above.y}};
    }
}

static void start_row(rdz_walk *walk)
{
    for (ptrdiff_t at = -MARGIN; at < (ptrdiff_t)walk->stride - MARGIN; at += MARGIN) {
        uint8_t ink[MARGIN] = {0}, paper[MARGIN] = {0};
        for (unsigned row = 1; row <= walk->shape.rows; row++)
            for (ptrdiff_t i = 0; i < MARGIN; i++) {
                ink[i] |= walk->rows[row][at + i];
                paper[i] |= (uint8_t)~walk->rows[row][at + i];
            }
        memcpy(walk->any_ink + at, ink, MARGIN);
        memcpy(walk->any_paper + at, paper, MARGIN);
    }
    if (walk->scene.map->cell_bits && walk->y < walk->scene.height)
        interpolate_map(walk);
}

/* The current row, and those that the network or the mixer looks at. */
static size_t rows_kept(const rdz_shape *shape)
{
    return (size_t)rdz_max((int32_t)rdz_shape_lines(shape), RDZ_LEAST_ROWS + 1);
}

void rdz_walk_end_row(rdz_walk *walk)
{
    uint32_t end = walk->scene.width - 1;
    uint8_t *row = walk->rows[0], last = row[end / 8] << end % 8 & 0x80 ? 0xff : 0;
    memset(row - MARGIN, row[0] & 0x80 ? 0xff : 0, MARGIN);
    row[end / 8] |= (uint8_t)(last >> end % 8);
    memset(row + end / 8 + 1, last, MARGIN);
}

void rdz_walk_move_down(rdz_walk *walk)
{
    size_t older = rows_kept(&walk->shape) - 1;
    uint8_t *oldest = walk->rows[older];
    memmove(walk->rows + 1, walk->rows, older * sizeof *walk->rows);
    walk->rows[0] = oldest;
    walk->y++;
    start_row(walk);
}

ridgez_status rdz_walk_start(rdz_walk *walk, const rdz_shape *shape, const rdz_scene *scene)
{
    size_t stride = rdz_round_up(scene->width / 8 + 1, MARGIN) + 2 * MARGIN;
    size_t rows = rows_kept(shape), columns = scene->width + 2 * RDZ_REFERENCE_MARGIN;
    *walk = (rdz_walk){.shape = *shape, .scene = *scene, .stride = stride};
    walk->memory = calloc((rows + 2) * stride + 2 * columns, 1);
    walk->map_columns = calloc((size_t)scene->map->columns + 1, sizeof *walk->map_columns);
    if (!walk->memory || !walk->map_columns ||
        rdz_texture_create(&walk->texture, scene->width, shape->flags & RDZ_SHAPE_LOCAL)) {
        rdz_walk_free(walk);
        return RIDGEZ_ERROR_MEMORY;
    }
    walk->any_ink = walk->memory + MARGIN;
    walk->any_paper = walk->any_ink + stride;
    for (size_t row = 0; row < rows; row++)
        walk->rows[row] = walk->any_paper + (row + 1) * stride;
    walk->columns.lower = walk->memory + (rows + 2) * stride + RDZ_REFERENCE_MARGIN;
    walk->columns.upper = walk->columns.lower + columns;
    start_row(walk);
    return RIDGEZ_OK;
}

void rdz_walk_free(rdz_walk *walk)
{
    free(walk->memory);
    free(walk->map_columns);
    rdz_texture_free(&walk->texture);
    *walk = (rdz_walk){0};
}

void rdz_walk_map_features(const rdz_walk *walk, uint32_t x, uint8_t *features)
{
    const rdz_omap *map = walk->scene.map;
    cell_pair cells = cells_around(map, x, map->columns);
    const struct rdz_map_column *left = walk->map_columns + cells.before;
    const struct rdz_map_column *right = walk->map_columns + cells.after;
    rdz_direction d = blend(map, left->direction, right->direction, cells.past);
    rdz_direction change = blend(map, left->change, right->change, cells.past);
    features[0] = (uint8_t)(RDZ_MID_INPUT + d.x);
    features[1] = (uint8_t)(RDZ_MID_INPUT + d.y);
    features[2] = (uint8_t)(RDZ_MID_INPUT + ((d.x * d.x - d.y * d.y) >> 6));
    features[3] = (uint8_t)rdz_clamp(RDZ_MID_INPUT + (d.x * d.y >> 5), 0, RDZ_MAX_INPUT);
    if (walk->shape.flags & RDZ_SHAPE_BARE)
        return;
    features[4] = (uint8_t)(RDZ_MID_INPUT + (change.x >> 1));
    features[5] = (uint8_t)(RDZ_MID_INPUT + (change.y >> 1));
    features[6] = (uint8_t)(RDZ_MID_INPUT + 20 * (RDZ_OMAP_COARSEST + 1 - map->cell_bits));
    features[7] = RDZ_MAX_INPUT;
}

uint32_t rdz_walk_features(const rdz_walk *walk, uint32_t x, uint8_t *features)
{
    const rdz_shape *shape = &walk->shape;
    uint32_t end = rdz_walk_plain_features(walk, shape, x, features);
    if (!rdz_shape_is_channel(shape))
        return end;
    rdz_walk_channel_features(walk, shape, x, features + rdz_shape_plain_features(shape));
    return x + 1;
}
