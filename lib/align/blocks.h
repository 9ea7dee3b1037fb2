/* A print cut into blocks about two ridges wide, and the comparing of a block with another print.
 *
 * The search bends X onto Y by a stretch, and asks of each block of X how its ridges lie on those
 * of Y. All that depends on X alone is prepared here, once. Places are in the pixels of the
 * windows. */
#ifndef RDZ_BLOCKS_H
#define RDZ_BLOCKS_H

#include "lib/align/basis.h"
#include "lib/print/minutiae.h"

enum {
    RDZ_STRETCH_TERMS = RIDGEZ_STRETCH_TERMS / 2,
    RDZ_BLOCK_SAMPLES = 4, /* along a side */
    RDZ_MAX_RIDGE_BLOCKS = 1536
};

/* An elastic map from X to Y: the weights of X's basis, for each of Y's axes. */
typedef struct {
    float weights[2][RDZ_STRETCH_TERMS];
} rdz_stretch;

/* The terms of the basis at a point of X, and their derivatives. */
typedef struct {
    float value[RDZ_STRETCH_TERMS], by_x[RDZ_STRETCH_TERMS], by_y[RDZ_STRETCH_TERMS];
} rdz_terms;

/* Where a point of X lies in Y, and where steps of one pixel lead from there. */
typedef struct {
    rdz_point at, by_x, by_y;
} rdz_place;

typedef struct {
    bool on_finger;
    uint8_t column, row;
    uint8_t normal; /* the direction of `wave`, with which the samples' normals agree */
    rdz_point wave; /* the gradient of the phase, in radians a pixel */
    rdz_point centre;
    rdz_ridge_point samples[RDZ_BLOCK_SAMPLES * RDZ_BLOCK_SAMPLES];
} rdz_ridge_block;

/* The terms' functions of one axis at the middle of a column or row, and their derivatives. */
typedef struct {
    float value[RDZ_STRETCH_TERMS], slope[RDZ_STRETCH_TERMS];
} rdz_factors;

typedef struct {
    rdz_basis basis;
    float spread[RDZ_STRETCH_TERMS]; /* the standard deviation of each weight about a seed's */
    int spacing, side;               /* of the samples, and of a block, in pixels */
    int columns, rows;
    rdz_ridge_block *at; /* by rows */
    rdz_factors *of_column, *of_row;
} rdz_blocks;

/* The map must have points. Free the blocks even if it fails. */
ridgez_status rdz_blocks_create(rdz_blocks *blocks, const rdz_ridge_map *map);
void rdz_blocks_free(rdz_blocks *blocks);

/* The block nearest to any point. */
const rdz_ridge_block *rdz_block_near(const rdz_blocks *blocks, rdz_point at);
void rdz_terms_at(const rdz_blocks *blocks, rdz_point at, rdz_terms *terms);

/* The stretch that does not bend: the inverse of a map from Y to X. */
rdz_stretch rdz_affine_stretch(const rdz_blocks *blocks, rdz_affine to_x);
rdz_place rdz_stretch_place(const rdz_blocks *blocks, const rdz_stretch *stretch, rdz_point at);

/* Where an offset from the point of X leads. */
static inline rdz_point rdz_place_offset(const rdz_place *place, float x, float y)
{
    return (rdz_point){place->at.x + x * place->by_x.x + y * place->by_y.x,
                       place->at.y + x * place->by_x.y + y * place->by_y.y};
}

/* The ratio of an area in Y to that in X; negative where the stretch folds. */
static inline float rdz_place_area(const rdz_place *place)
{
    return place->by_x.x * place->by_y.y - place->by_x.y * place->by_y.x;
}

/* A block against Y. Each sample counts by the product of its two qualities. */
typedef struct {
    rdz_place place; /* of the block's centre */
    rdz_point wave;  /* the block's, as it would lie in Y */
    float weight;    /* the mean product, from 0 to 1 */
    /* The mean of X's phase less Y's, as a unit vector. Its length is near 1 if the ridges run
     * alike, and its angle is how far they are shifted. */
    float cosine, sine;
    float detail_xy, detail_xx, detail_yy; /* sums of products of the two details */
} rdz_comparison;

/* With `negated`, Y is read with ink and paper swapped. */
rdz_comparison rdz_compare_block(const rdz_blocks *blocks, const rdz_ridge_block *block,
                                 const rdz_stretch *stretch, const rdz_ridge_map *y, bool negated);

/* The minutia of Y that one of X falls upon if it lands at `place`, or -1. */
int rdz_partner(const rdz_minutia *minutia, const rdz_place *place, const rdz_minutiae *of_y,
                float y_period);

#endif
