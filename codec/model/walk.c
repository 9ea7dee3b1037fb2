/* The one walk over the pixels. */
#include "codec/model/walk.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 8,     /* bytes on each side of a row */
    NEAR_SIDE = 24, /* columns on each side in which an edge counts as near */
    GRID = 8,       /* binarizers that work by blocks leave marks on this grid */
    GRID_SHIFT = RDZ_LINE_BITS - GRID - 1
};

/* One column of cells, interpolated to the current row. */
struct rdz_map_column {
    rdz_direction direction, change;
};

/* `count` pixels of a row from x on, the last in bit 0. At most 57. */
static uint64_t bits_at(const uint8_t *row, int32_t x, unsigned count)
{
    const uint8_t *b = row + (x >> 3);
    uint64_t word = (uint64_t)b[0] << 56 | (uint64_t)b[1] << 48 | (uint64_t)b[2] << 40 |
                    (uint64_t)b[3] << 32 | (uint64_t)b[4] << 24 | (uint64_t)b[5] << 16 |
                    (uint64_t)b[6] << 8 | b[7];
    return word << (x & 7) >> (64 - count);
}

/* The cells whose centres lie on either side of a position, and how far it is past the first. */
typedef struct {
    int32_t before, after, past;
} cell_pair;

static cell_pair cells_around(const rdz_omap *map, uint32_t position, int32_t count)
{
    int32_t side = 1 << map->cell_bits, offset = (int32_t)position - side / 2;
    int32_t before = offset >> map->cell_bits;
    return (cell_pair){rdz_max(before, 0), rdz_min(before + 1, count - 1), offset & (side - 1)};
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

static void merge_row(uint8_t *restrict any, uint8_t *restrict all, const uint8_t *row, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        any[i] |= row[i];
        all[i] &= row[i];
    }
}

static void start_row(rdz_walk *walk)
{
    walk->x = 0;
    walk->recent = walk->rows[1][0] & 0x80 ? UINT64_MAX : 0;
    memset(walk->rows[0] - MARGIN, 0, walk->stride);
    memset(walk->any_ink - MARGIN, 0, walk->stride);
    memset(walk->all_ink - MARGIN, 0xff, walk->stride);
    for (unsigned row = 1; row <= walk->shape.rows; row++)
        merge_row(walk->any_ink - MARGIN, walk->all_ink - MARGIN, walk->rows[row] - MARGIN,
                  walk->stride);
    if (walk->scene.map->cell_bits && walk->y < walk->scene.height)
        interpolate_map(walk);
}

static void finish_row(rdz_walk *walk)
{
    uint8_t *row = walk->rows[0];
    uint32_t width = walk->scene.width;
    if (row[0] & 0x80)
        memset(row - MARGIN, 0xff, MARGIN);
    if (walk->recent & 1) {
        row[width / 8] |= (uint8_t)(0xff >> width % 8);
        memset(row + width / 8 + 1, 0xff, MARGIN);
    }
    uint8_t *oldest = walk->rows[walk->shape.rows];
    memmove(walk->rows + 1, walk->rows, walk->shape.rows * sizeof *walk->rows);
    walk->rows[0] = oldest;
    walk->y++;
}

ridgez_status rdz_walk_start(rdz_walk *walk, const rdz_shape *shape, const rdz_scene *scene)
{
    size_t stride = scene->width / 8 + 1 + 2 * MARGIN, lines = rdz_shape_lines(shape);
    size_t columns = scene->width + 2 * RDZ_REFERENCE_MARGIN;
    *walk = (rdz_walk){.shape = *shape, .scene = *scene, .stride = stride};
    walk->memory = calloc((lines + 2) * stride + 2 * columns, 1);
    walk->map_columns = calloc((size_t)scene->map->columns + 1, sizeof *walk->map_columns);
    if (!walk->memory || !walk->map_columns) {
        rdz_walk_free(walk);
        return RIDGEZ_ERROR_MEMORY;
    }
    walk->any_ink = walk->memory + MARGIN;
    walk->all_ink = walk->any_ink + stride;
    for (size_t row = 0; row < lines; row++)
        walk->rows[row] = walk->all_ink + (row + 1) * stride;
    walk->columns.lower = walk->memory + (lines + 2) * stride + RDZ_REFERENCE_MARGIN;
    walk->columns.upper = walk->columns.lower + columns;
    start_row(walk);
    return RIDGEZ_OK;
}

void rdz_walk_free(rdz_walk *walk)
{
    free(walk->memory);
    free(walk->map_columns);
    *walk = (rdz_walk){0};
}

/* Steps divide 8, so one never spans two bytes. */
static unsigned shift_in_byte(const rdz_walk *walk)
{
    return 8 - walk->x % 8 - rdz_walk_count(walk);
}

unsigned rdz_walk_read(const rdz_walk *walk, const ridgez_bitmap *bitmap)
{
    unsigned byte = rdz_bitmap_row(bitmap, walk->y)[walk->x / 8];
    return byte >> shift_in_byte(walk) & ((1U << rdz_walk_count(walk)) - 1);
}

int rdz_walk_blank(const rdz_walk *walk)
{
    unsigned radius = walk->shape.radius, step = walk->shape.step, span = 2 * NEAR_SIDE + step;
    bool ink = walk->recent & 1;
    uint64_t colour = ink ? UINT64_MAX : 0, left = walk->recent ^ colour;
    if (left & ((1U << radius) - 1) || walk->shape.flags & RDZ_SHAPE_BARE)
        return RDZ_NOT_BLANK;
    uint64_t above =
        bits_at(ink ? walk->all_ink : walk->any_ink, (int32_t)walk->x - NEAR_SIDE, span) ^
        colour >> (64 - span);
    if (above >> (NEAR_SIDE - radius) & ((1U << (2 * radius + step)) - 1))
        return RDZ_NOT_BLANK;
    int blank = (ink ? RDZ_BLANK_INK : 0) + (above ? RDZ_BLANK_NEAR_EDGE : 0);
    const rdz_reference *reference = walk->scene.reference;
    if (reference) {
        uint8_t column =
            reference->columns[((ptrdiff_t)walk->y + 4) * reference->stride + (ptrdiff_t)walk->x];
        blank += column != (uint8_t)colour ? RDZ_BLANK_GIVEN_DIFFERS : 0;
    }
    return blank;
}

static void map_levels(const rdz_walk *walk, uint8_t *levels)
{
    const rdz_omap *map = walk->scene.map;
    memset(levels, RDZ_MID_LEVEL, RDZ_MAP_LEVELS);
    if (!map->cell_bits || walk->shape.flags & RDZ_SHAPE_NO_MAP)
        return;
    cell_pair cells = cells_around(map, walk->x, map->columns);
    const struct rdz_map_column *left = walk->map_columns + cells.before;
    const struct rdz_map_column *right = walk->map_columns + cells.after;
    rdz_direction d = blend(map, left->direction, right->direction, cells.past);
    rdz_direction change = blend(map, left->change, right->change, cells.past);
    levels[0] = (uint8_t)(RDZ_MID_LEVEL + d.x);
    levels[1] = (uint8_t)(RDZ_MID_LEVEL + d.y);
    levels[2] = (uint8_t)(RDZ_MID_LEVEL + ((d.x * d.x - d.y * d.y) >> 6));
    levels[3] = (uint8_t)rdz_clamp(RDZ_MID_LEVEL + (d.x * d.y >> 5), 0, RDZ_MAX_LEVEL);
    if (walk->shape.flags & RDZ_SHAPE_BARE)
        return;
    levels[4] = (uint8_t)(RDZ_MID_LEVEL + (change.x >> 1));
    levels[5] = (uint8_t)(RDZ_MID_LEVEL + (change.y >> 1));
    levels[6] = (uint8_t)(RDZ_MID_LEVEL + 20 * (RDZ_OMAP_COARSEST + 1 - map->cell_bits));
    levels[7] = RDZ_MAX_LEVEL;
}

void rdz_walk_gather(const rdz_walk *walk, rdz_net_input *input)
{
    const rdz_shape *shape = &walk->shape;
    unsigned rows = shape->rows, width = 2 * shape->radius + shape->step;
    int32_t first = (int32_t)walk->x - (int32_t)shape->radius;
    uint32_t grid =
        shape->flags & RDZ_SHAPE_BARE ? 0 : 2U << walk->y % GRID | (walk->x % GRID >= GRID / 2);
    input->lines[0] = grid << GRID_SHIFT | ((uint32_t)walk->recent & ((1U << shape->radius) - 1));
    for (unsigned row = 1; row <= rows; row++)
        input->lines[row] = (uint32_t)bits_at(walk->rows[row], first, width);
    map_levels(walk, input->levels);
    if (walk->scene.reference)
        rdz_match_levels(walk->scene.reference, shape, walk->scene.deform, &walk->columns,
                         (int32_t)walk->x, (int32_t)walk->y, input->levels + RDZ_MAP_LEVELS);
}

void rdz_walk_advance(rdz_walk *walk, unsigned pixels)
{
    unsigned count = rdz_walk_count(walk);
    walk->rows[0][walk->x / 8] |= (uint8_t)(pixels << shift_in_byte(walk));
    walk->recent = walk->recent << count | pixels;
    if (walk->scene.reference) {
        uint8_t *lower = walk->columns.lower + walk->x, *upper = walk->columns.upper + walk->x;
        for (unsigned i = 0; i < count; i++) {
            upper[i] = (uint8_t)(upper[i] << 1 | lower[i] >> 7);
            lower[i] = (uint8_t)((unsigned)lower[i] << 1 | (pixels >> (count - 1 - i) & 1));
        }
    }
    walk->x += count;
    if (walk->x == walk->scene.width) {
        finish_row(walk);
        start_row(walk);
    }
}

const uint8_t *rdz_walk_last_row(const rdz_walk *walk)
{
    return walk->rows[1];
}
