/* A stretch: the elastic map from X to Y that the search fits.
 *
 * It is a set of weights for a basis (basis.h) that covers X's window. The search evaluates
 * thousands of stretches, always at or near the centres of X's blocks, so the basis is tabulated
 * there once for each print. Within a block, the terms are so smooth that they count as linear. */
#ifndef RDZ_STRETCH_H
#define RDZ_STRETCH_H

#include "lib/align/stretch/basis.h"
#include "lib/print/blocks.h"
#include <ridgez_print.h>

enum {
    RDZ_STRETCH_TERMS = RIDGEZ_STRETCH_TERMS / 2 /* for each axis */
};

/* This is also the layout of `stretch` in ridgez_alignment. */
typedef struct {
    float weights[2][RDZ_STRETCH_TERMS]; /* by the axis of Y, and by term */
} rdz_stretch;

/* Each term's factor for one axis (see rdz_basis_factors), and its derivative along that axis. */
typedef struct {
    float value[RDZ_STRETCH_TERMS];
    float slope[RDZ_STRETCH_TERMS];
} rdz_stretch_factors;

/* The basis of the stretches that start from one print. */
typedef struct {
    rdz_basis terms;
    /* The prior: the standard deviation of each weight from the value that a seed gives it. */
    float deviation[RDZ_STRETCH_TERMS];
    const rdz_ridge_blocks *blocks;
    rdz_stretch_factors *of_column, *of_row; /* at the blocks' centres */
} rdz_stretch_basis;

/* The basis keeps the pointer to the blocks. Free it even if this fails. */
ridgez_status rdz_stretch_basis_create(rdz_stretch_basis *basis, const rdz_ridge_map *map,
                                       const rdz_ridge_blocks *blocks);
void rdz_stretch_basis_free(rdz_stretch_basis *basis);

/* Returns the stretch that does not bend, and is the inverse of an affine map from Y to X. */
rdz_stretch rdz_affine_stretch(const rdz_stretch_basis *basis, rdz_affine to_x);

/* These convert between a stretch and a flat array of weights (see rdz_weight_index). */
void rdz_stretch_get_weights(const rdz_stretch *stretch, double *weights);
rdz_stretch rdz_stretch_of_weights(const double *weights, int terms);

/* The terms at a point of X, and their derivatives. */
typedef struct {
    float value[RDZ_STRETCH_TERMS];
    float by_x[RDZ_STRETCH_TERMS];
    float by_y[RDZ_STRETCH_TERMS];
} rdz_stretch_terms;

void rdz_stretch_terms_at(const rdz_stretch_basis *basis, rdz_point in_x, rdz_stretch_terms *terms);

/* A map near one point of X, where it is as good as affine. */
typedef struct {
    rdz_point at;         /* where the point lies in Y */
    rdz_point by_x, by_y; /* the steps in Y for a step of one pixel along each axis of X */
} rdz_local_map;

rdz_local_map rdz_stretch_at(const rdz_stretch_basis *basis, const rdz_stretch *stretch,
                             rdz_point in_x);

/* Returns where in Y an offset from the point of X leads. */
static inline rdz_point rdz_local_map_apply(const rdz_local_map *map, rdz_point offset)
{
    return (rdz_point){map->at.x + offset.x * map->by_x.x + offset.y * map->by_y.x,
                       map->at.y + offset.x * map->by_x.y + offset.y * map->by_y.y};
}

/* The ratio of an area in Y to that in X. It is negative where the map folds. */
static inline float rdz_local_map_area(const rdz_local_map *map)
{
    return map->by_x.x * map->by_y.y - map->by_x.y * map->by_y.x;
}

/* The rest evaluates a stretch at the centre of a block. It is inline, since tracking and scoring
 * do that for every block. */

static inline void rdz_stretch_terms_at_block(const rdz_stretch_basis *basis,
                                              const rdz_ridge_block *block,
                                              rdz_stretch_terms *restrict terms)
{
    const rdz_stretch_factors *across = &basis->of_column[block->column];
    const rdz_stretch_factors *down = &basis->of_row[block->row];
    for (int i = 0; i < RDZ_STRETCH_TERMS; i++) {
        terms->value[i] = across->value[i] * down->value[i];
        terms->by_x[i] = across->slope[i] * down->value[i];
        terms->by_y[i] = across->value[i] * down->slope[i];
    }
}

static inline rdz_point rdz_stretch_weigh(const rdz_stretch *stretch, const float *terms)
{
    return (rdz_point){rdz_dot(stretch->weights[0], terms, RDZ_STRETCH_TERMS),
                       rdz_dot(stretch->weights[1], terms, RDZ_STRETCH_TERMS)};
}

static inline rdz_local_map rdz_stretch_at_block(const rdz_stretch_basis *basis,
                                                 const rdz_stretch *stretch,
                                                 const rdz_ridge_block *block)
{
    rdz_stretch_terms terms;
    rdz_stretch_terms_at_block(basis, block, &terms);
    return (rdz_local_map){.at = rdz_stretch_weigh(stretch, terms.value),
                           .by_x = rdz_stretch_weigh(stretch, terms.by_x),
                           .by_y = rdz_stretch_weigh(stretch, terms.by_y)};
}

#endif
