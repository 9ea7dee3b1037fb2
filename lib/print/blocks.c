/* Cuts a ridge map into blocks (see blocks.h). */
#include "lib/print/blocks.h"

#include "lib/base/integer.h"

#include <stdlib.h>

#define BLOCK_SIDE 1.75F /* in ridge periods */

enum {
    FEWEST_BLOCKS = 64,       /* a small print gets narrower blocks, so that it has this many */
    MAX_PER_SIDE = UINT8_MAX, /* a block's column and row are bytes */
    LEAST_SPACING = 2,
    LEAST_SAMPLES_ON_FINGER = RDZ_SAMPLES_PER_BLOCK / 4
};

static void choose_spacing(rdz_ridge_blocks *blocks, const rdz_ridge_map *map)
{
    float wanted_side = fminf(BLOCK_SIDE * map->period, sqrtf(map->area / FEWEST_BLOCKS));
    int wanted_spacing = (int)lroundf(wanted_side / RDZ_SAMPLES_PER_SIDE);
    for (int spacing = rdz_max(wanted_spacing, LEAST_SPACING);; spacing++) {
        blocks->spacing = spacing;
        blocks->side = RDZ_SAMPLES_PER_SIDE * spacing;
        blocks->columns = (map->window.width - 1) / blocks->side + 1;
        blocks->rows = (map->window.height - 1) / blocks->side + 1;
        if (rdz_ridge_block_count(blocks) <= RDZ_MAX_RIDGE_BLOCKS &&
            rdz_max(blocks->columns, blocks->rows) <= MAX_PER_SIDE)
            return;
    }
}

/* The centre is placed so that the samples fall on whole pixels. */
float rdz_ridge_block_centre(const rdz_ridge_blocks *blocks, int index)
{
    int first_sample = index * blocks->side + blocks->spacing / 2;
    return (float)first_sample - rdz_ridge_sample_offset((float)blocks->spacing, 0).x;
}

/* The centre of a block in the last column or row may lie outside the window. */
static int normal_near(const rdz_ridge_map *map, rdz_point centre)
{
    rdz_point inside = {rdz_lesser(centre.x, (float)map->window.width - 1),
                        rdz_lesser(centre.y, (float)map->window.height - 1)};
    return rdz_normal(rdz_ridge_at(map, inside));
}

/* The block must start as all zero. */
static void fill_block(const rdz_ridge_blocks *blocks, const rdz_ridge_map *map, int column,
                       int row, rdz_ridge_block *block)
{
    rdz_point centre = {rdz_ridge_block_centre(blocks, column),
                        rdz_ridge_block_centre(blocks, row)};
    int centre_normal = normal_near(map, centre);
    rdz_point sum_of_normals = {0};
    int count = 0;
    for (int i = 0; i < RDZ_SAMPLES_PER_BLOCK; i++) {
        rdz_point offset = rdz_ridge_sample_offset((float)blocks->spacing, i);
        rdz_ridge_point point =
            rdz_ridge_at(map, (rdz_point){centre.x + offset.x, centre.y + offset.y});
        if (!rdz_quality(point))
            continue;
        /* A normal that points away from the centre's is turned round, and its phase with it. */
        int normal = rdz_normal(point) ^ rdz_turn_opposed(rdz_normal(point) - centre_normal);
        int phase = rdz_phase_along(point, centre_normal);
        block->samples[i] = rdz_ridge_pack(phase, normal, rdz_quality(point), rdz_detail(point));
        sum_of_normals = rdz_point_towards(sum_of_normals, normal, 1);
        count++;
    }
    block->on_finger = count >= LEAST_SAMPLES_ON_FINGER;
    block->column = (uint8_t)column;
    block->row = (uint8_t)row;
    block->centre = centre;
    block->normal = (uint8_t)rdz_turn_of(sum_of_normals.x, sum_of_normals.y);
    /* The wave is the mean normal times the ridges' angular frequency. */
    float scale = 2 * RDZ_PI / map->period / (float)rdz_max(count, 1);
    block->wave = (rdz_point){sum_of_normals.x * scale, sum_of_normals.y * scale};
}

ridgez_status rdz_ridge_blocks_create(rdz_ridge_blocks *blocks, const rdz_ridge_map *map)
{
    choose_spacing(blocks, map);
    blocks->list = calloc((size_t)rdz_ridge_block_count(blocks), sizeof *blocks->list);
    if (!blocks->list)
        return RIDGEZ_ERROR_MEMORY;
    for (int row = 0; row < blocks->rows; row++)
        for (int column = 0; column < blocks->columns; column++)
            fill_block(blocks, map, column, row, &blocks->list[row * blocks->columns + column]);
    return RIDGEZ_OK;
}

void rdz_ridge_blocks_free(rdz_ridge_blocks *blocks)
{
    free(blocks->list);
    *blocks = (rdz_ridge_blocks){0};
}
