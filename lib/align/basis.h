/* Smooth maps of the plane. Each coordinate is a weighted sum of terms: 1, x and y, which make an
 * affine map, and then products of half cosines (a DCT-II basis), which bend it as skin does. */
#ifndef RDZ_BASIS_H
#define RDZ_BASIS_H

#include "lib/align/pose.h"
#include "lib/base/vectorized.h"

enum {
    RDZ_AFFINE_TERMS = 3,
    RDZ_MAX_TERMS = 104 /* counts of terms are multiples of RDZ_LANES */
};

typedef struct {
    float start[2], size[2]; /* the box over which the cosines run; they are flat outside it */
    int count;
    uint8_t frequency[RDZ_MAX_TERMS][2]; /* half cycles across the box, by axis */
} rdz_basis;

/* Takes the `count` lowest terms, which are the smoothest. */
void rdz_basis_choose(rdz_basis *basis, int count);

/* Every term is a function of x times one of y. This gives each term's function of one axis at a
 * coordinate, so that a grid needs them only once for each column and row. The terms x and y count
 * from the middle of the box. */
void rdz_basis_factors(const rdz_basis *basis, int axis, float coordinate, float *factors);

/* The weights of the affine terms that make a map, at index 2 * term + axis. */
void rdz_basis_affine(const rdz_basis *basis, const rdz_affine *map, double *weights);

/* The standard deviation, in pixels, of the weight that skin stretch gives a cosine term. */
float rdz_basis_spread(const rdz_basis *basis, int term, float ridge_period);

#endif
