/* A ridge map cut into square blocks, each about two ridges wide and sampled at 4 by 4 points.
 *
 * Within so small a block the ridges are near a plane wave, and skin moves as one piece. So a block
 * is the unit in which the aligner compares one print with another. */
#ifndef RDZ_BLOCKS_H
#define RDZ_BLOCKS_H

#include "lib/base/vectorized.h"
#include "lib/print/ridges.h"

enum {
    RDZ_SAMPLES_PER_SIDE = 4,
    RDZ_SAMPLES_PER_BLOCK = RDZ_SAMPLES_PER_SIDE * RDZ_SAMPLES_PER_SIDE,
    RDZ_MAX_RIDGE_BLOCKS = 1536 /* a larger print gets wider blocks */
};

typedef struct {
    bool on_finger; /* at least a quarter of the samples are */
    uint8_t column, row;
    uint8_t normal; /* the direction of `wave` */
    rdz_point wave; /* the gradient of the phase, in radians per pixel */
    rdz_point centre;
    /* By rows. The normals all point to one side of the ridges. Samples off the finger are 0. */
    rdz_ridge_point samples[RDZ_SAMPLES_PER_BLOCK];
} rdz_ridge_block;

typedef struct {
    int spacing; /* of the samples, in pixels */
    int side;    /* of a block, in pixels */
    int columns, rows;
    rdz_ridge_block *list; /* by rows */
} rdz_ridge_blocks;

/* The map must have points. */
ridgez_status rdz_ridge_blocks_create(rdz_ridge_blocks *blocks, const rdz_ridge_map *map);
void rdz_ridge_blocks_free(rdz_ridge_blocks *blocks);

static inline int rdz_ridge_block_count(const rdz_ridge_blocks *blocks)
{
    return blocks->columns * blocks->rows;
}

/* The x of the centres of a column of blocks, or the y of those of a row. */
float rdz_ridge_block_centre(const rdz_ridge_blocks *blocks, int index);

/* Returns the block that is nearest to a point, which may be outside the window. */
static inline const rdz_ridge_block *rdz_ridge_block_near(const rdz_ridge_blocks *blocks,
                                                          rdz_point at)
{
    float side = (float)blocks->side;
    int column = (int)rdz_lesser(rdz_greater(at.x / side, 0), (float)blocks->columns - 1);
    int row = (int)rdz_lesser(rdz_greater(at.y / side, 0), (float)blocks->rows - 1);
    return &blocks->list[row * blocks->columns + column];
}

/* Where sample i lies from the centre of its block. Tables let a loop over i be vector code. */
static inline rdz_point rdz_ridge_sample_offset(float spacing, int i)
{
    static const float x[RDZ_SAMPLES_PER_BLOCK] = {-1.5F, -0.5F, 0.5F,  1.5F,  -1.5F, -0.5F,
                                                   0.5F,  1.5F,  -1.5F, -0.5F, 0.5F,  1.5F,
                                                   -1.5F, -0.5F, 0.5F,  1.5F};
    static const float y[RDZ_SAMPLES_PER_BLOCK] = {-1.5F, -1.5F, -1.5F, -1.5F, -0.5F, -0.5F,
                                                   -0.5F, -0.5F, 0.5F,  0.5F,  0.5F,  0.5F,
                                                   1.5F,  1.5F,  1.5F,  1.5F};
    return (rdz_point){spacing * x[i], spacing * y[i]};
}

#endif
