/* The walk's memory, and its work between rows. */
#include "codec/bilevel/context/walk.h"

#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 16, /* bytes on each side of a packed row */
    ALL_INK = 0xff
};

/* The current row, and those that the network or the mixer looks at. */
static size_t rows_kept(const rdz_shape *shape)
{
    return (size_t)rdz_max((int32_t)rdz_shape_lines(shape), RDZ_LEAST_ROWS + 1);
}

/* Fills any_ink and any_paper. It goes by pieces of a fixed size, which compile to vector code. */
static void merge_rows_above(rdz_walk *walk)
{
    for (ptrdiff_t at = -MARGIN; at < (ptrdiff_t)walk->stride - MARGIN; at += MARGIN) {
        uint8_t ink[MARGIN] = {0};
        uint8_t paper[MARGIN] = {0};
        for (unsigned row = 1; row <= walk->shape.rows; row++) {
            for (ptrdiff_t i = 0; i < MARGIN; i++) {
                ink[i] |= walk->rows[row][at + i];
                paper[i] |= (uint8_t)~walk->rows[row][at + i];
            }
        }
        memcpy(walk->any_ink + at, ink, MARGIN);
        memcpy(walk->any_paper + at, paper, MARGIN);
    }
}

static void start_row(rdz_walk *walk)
{
    merge_rows_above(walk);
    if (walk->scene.map->cell_bits && walk->y < walk->scene.height)
        rdz_map_blend_row(walk->scene.map, walk->y, walk->map_columns);
    if (rdz_shape_needs_map(&walk->shape))
        rdz_given_rows_blend(&walk->given, walk->y);
}

/* Eight copies of the pixel at x in a packed row. */
static uint8_t repeated_pixel(const uint8_t *row, uint32_t x)
{
    return row[x / 8] << x % 8 & 0x80 ? ALL_INK : 0;
}

void rdz_walk_fill_margins(rdz_walk *walk)
{
    uint8_t *row = walk->rows[0];
    const uint32_t last = walk->scene.width - 1;
    const uint8_t right_fill = repeated_pixel(row, last);
    memset(row - MARGIN, repeated_pixel(row, 0), MARGIN);
    row[last / 8] |= (uint8_t)(right_fill >> last % 8);
    memset(row + last / 8 + 1, right_fill, MARGIN);
}

/* The oldest row's memory serves for the new one. */
void rdz_walk_move_down(rdz_walk *walk)
{
    if (rdz_shape_needs_map(&walk->shape))
        rdz_residual_add_row(&walk->residual, walk->rows[0], walk->y);
    const size_t rows_above = rows_kept(&walk->shape) - 1;
    uint8_t *oldest = walk->rows[rows_above];
    memmove(walk->rows + 1, walk->rows, rows_above * sizeof *walk->rows);
    walk->rows[0] = oldest;
    walk->y++;
    start_row(walk);
}

ridgez_status rdz_walk_start(rdz_walk *walk, const rdz_shape *shape, const rdz_scene *scene)
{
    const size_t stride = rdz_round_up(scene->width / 8 + 1, MARGIN) + 2 * MARGIN;
    const size_t rows = rows_kept(shape);
    const size_t packed_size = (rows + 2) * stride; /* with any_ink and any_paper */
    const size_t columns = scene->width + 2 * RDZ_WARPED_MARGIN;
    *walk = (rdz_walk){.shape = *shape, .scene = *scene, .stride = stride};
    walk->memory = calloc(packed_size + 2 * columns, 1);
    /* The spare column keeps calloc from returning NULL where there is no map. */
    walk->map_columns = calloc((size_t)scene->map->columns + 1, sizeof *walk->map_columns);
    ridgez_status status =
        rdz_texture_create(&walk->texture, scene->width, shape->flags & RDZ_SHAPE_LOCAL);
    if (!status && rdz_shape_needs_map(shape))
        status = rdz_given_rows_create(&walk->given, scene->given_map);
    if (!status && rdz_shape_needs_map(shape))
        status = rdz_residual_create(&walk->residual, scene->given_map);
    if (status || !walk->memory || !walk->map_columns) {
        rdz_walk_free(walk);
        return RIDGEZ_ERROR_MEMORY;
    }
    walk->any_ink = walk->memory + MARGIN;
    walk->any_paper = walk->any_ink + stride;
    for (size_t row = 0; row < rows; row++)
        walk->rows[row] = walk->any_paper + (row + 1) * stride;
    walk->columns.lower = walk->memory + packed_size + RDZ_WARPED_MARGIN;
    walk->columns.upper = walk->columns.lower + columns;
    start_row(walk);
    return RIDGEZ_OK;
}

void rdz_walk_free(rdz_walk *walk)
{
    free(walk->memory);
    free(walk->map_columns);
    rdz_given_rows_free(&walk->given);
    rdz_residual_free(&walk->residual);
    rdz_texture_free(&walk->texture);
    *walk = (rdz_walk){0};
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
