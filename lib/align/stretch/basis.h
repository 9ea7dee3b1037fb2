/* A basis for smooth maps of the plane.
 *
 * Each coordinate of a mapped point is a weighted sum of terms. The first three terms are 1, x and
 * y, which make an affine map. The rest are products of half cosines over a box (a DCT-II basis),
 * which bend the map as skin does. The search's stretch and the stream's warp are both such maps,
 * but with different boxes and numbers of terms. */
#ifndef RDZ_BASIS_H
#define RDZ_BASIS_H

#include "lib/align/pose.h"
#include "lib/base/vectorized.h"

enum {
    RDZ_TERM_ONE,
    RDZ_TERM_X, /* x and y count from the middle of the box */
    RDZ_TERM_Y,
    RDZ_AFFINE_TERMS, /* the cosines start here */
    RDZ_MAX_TERMS = 104
};

typedef struct {
    float start[2],
        size[2]; /* of the box, by axis; outside it the cosines keep their edge values */
    int count;   /* of terms: a multiple of RDZ_LANES */
    uint8_t frequency[RDZ_MAX_TERMS][2]; /* in half cycles across the box, by axis */
} rdz_basis;

/* In a flat array of weights, the two axes of a term lie side by side, and the smoothest terms come
 * first. The solver depends on that order. */
static inline int rdz_weight_index(int term, int axis)
{
    return 2 * term + axis;
}

static inline rdz_point rdz_basis_middle(const rdz_basis *basis)
{
    return (rdz_point){basis->start[0] + basis->size[0] / 2, basis->start[1] + basis->size[1] / 2};
}

/* Chooses the `count` smoothest terms for a basis whose box is set. */
void rdz_basis_choose(rdz_basis *basis, int count);

/* Every term is a function of x times a function of y. This writes each term's factor for one axis,
 * so that a grid of points needs the cosines only once for each column and row. */
void rdz_basis_factors(const rdz_basis *basis, int axis, float coordinate, float *factors);

/* These convert between an affine map and the weights of the affine terms. */
void rdz_basis_set_affine(const rdz_basis *basis, const rdz_affine *map, double *weights);
rdz_affine rdz_basis_get_affine(const rdz_basis *basis, const double *weights);

/* The prior of a cosine term: the standard deviation, in pixels, of its weight between two real
 * impressions. */
float rdz_basis_deviation(const rdz_basis *basis, int term, float ridge_period);

#endif
