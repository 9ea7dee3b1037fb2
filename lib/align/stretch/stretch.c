/* Tabulates the basis of a print's stretches, and evaluates a stretch (see stretch.h). */
#include "lib/align/stretch/stretch.h"

#include <stdlib.h>

/* The cosines are flat at the edges of their box, and the skin's stretch is not. So the box is this
 * many ridge periods larger than the window on each side. */
#define BOX_MARGIN 3

/* The priors of the affine terms. That of the shift, in ridge periods, is wide, since the tracker
 * sets the shift by a measurement at the seed's anchor. */
#define SHIFT_DEVIATION 4
#define LINEAR_DEVIATION 0.05F /* the usual error of a seed's scales and angle */

enum {
    TERMS = RDZ_STRETCH_TERMS
};

static void choose_terms(rdz_stretch_basis *basis, const rdz_ridge_map *map)
{
    float margin = BOX_MARGIN * map->period;
    basis->terms = (rdz_basis){
        .start = {-margin, -margin},
        .size = {(float)map->window.width + 2 * margin, (float)map->window.height + 2 * margin}};
    rdz_basis_choose(&basis->terms, TERMS);
    basis->deviation[RDZ_TERM_ONE] = SHIFT_DEVIATION * map->period;
    basis->deviation[RDZ_TERM_X] = LINEAR_DEVIATION;
    basis->deviation[RDZ_TERM_Y] = LINEAR_DEVIATION;
    for (int term = RDZ_AFFINE_TERMS; term < TERMS; term++)
        basis->deviation[term] = rdz_basis_deviation(&basis->terms, term, map->period);
}

/* Returns the factors for `count` columns or rows of blocks, or NULL if memory ran out. */
static rdz_stretch_factors *tabulate(const rdz_stretch_basis *basis, int axis, int count)
{
    rdz_stretch_factors *factors = calloc((size_t)count, sizeof *factors);
    if (!factors)
        return NULL;
    for (int i = 0; i < count; i++) {
        float centre = rdz_ridge_block_centre(basis->blocks, i);
        rdz_basis_factors(&basis->terms, axis, centre, factors[i].value);
        /* The slope is the value one pixel further on, less the value here. */
        rdz_basis_factors(&basis->terms, axis, centre + 1, factors[i].slope);
        rdz_add_scaled(factors[i].slope, factors[i].value, -1, TERMS);
    }
    return factors;
}

ridgez_status rdz_stretch_basis_create(rdz_stretch_basis *basis, const rdz_ridge_map *map,
                                       const rdz_ridge_blocks *blocks)
{
    basis->blocks = blocks;
    choose_terms(basis, map);
    basis->of_column = tabulate(basis, 0, blocks->columns);
    basis->of_row = tabulate(basis, 1, blocks->rows);
    return basis->of_column && basis->of_row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

void rdz_stretch_basis_free(rdz_stretch_basis *basis)
{
    free(basis->of_column);
    free(basis->of_row);
    *basis = (rdz_stretch_basis){0};
}

void rdz_stretch_get_weights(const rdz_stretch *stretch, double *weights)
{
    for (int term = 0; term < TERMS; term++)
        for (int axis = 0; axis < 2; axis++)
            weights[rdz_weight_index(term, axis)] = stretch->weights[axis][term];
}

rdz_stretch rdz_stretch_of_weights(const double *weights, int terms)
{
    rdz_stretch stretch = {0};
    for (int term = 0; term < terms; term++)
        for (int axis = 0; axis < 2; axis++)
            stretch.weights[axis][term] = (float)weights[rdz_weight_index(term, axis)];
    return stretch;
}

rdz_stretch rdz_affine_stretch(const rdz_stretch_basis *basis, rdz_affine to_x)
{
    rdz_affine to_y = rdz_affine_invert(to_x);
    double weights[2 * RDZ_AFFINE_TERMS];
    rdz_basis_set_affine(&basis->terms, &to_y, weights);
    return rdz_stretch_of_weights(weights, RDZ_AFFINE_TERMS);
}

RDZ_VECTORIZED void rdz_stretch_terms_at(const rdz_stretch_basis *basis, rdz_point in_x,
                                         rdz_stretch_terms *terms)
{
    const rdz_ridge_block *block = rdz_ridge_block_near(basis->blocks, in_x);
    rdz_point offset = rdz_point_minus(in_x, block->centre);
    rdz_stretch_terms_at_block(basis, block, terms);
    rdz_add_scaled(terms->value, terms->by_x, offset.x, TERMS);
    rdz_add_scaled(terms->value, terms->by_y, offset.y, TERMS);
}

RDZ_VECTORIZED rdz_local_map rdz_stretch_at(const rdz_stretch_basis *basis,
                                            const rdz_stretch *stretch, rdz_point in_x)
{
    const rdz_ridge_block *block = rdz_ridge_block_near(basis->blocks, in_x);
    rdz_local_map map = rdz_stretch_at_block(basis, stretch, block);
    map.at = rdz_local_map_apply(&map, rdz_point_minus(in_x, block->centre));
    return map;
}
