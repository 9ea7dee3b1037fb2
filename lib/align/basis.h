/* Smooth maps of the plane as weighted sums of terms: 1, x, y and products of half cosines. */
#ifndef RDZ_BASIS_H
#define RDZ_BASIS_H

#include "lib/align/pose.h"

enum {
    RDZ_AFFINE_TERMS = 3,
    RDZ_LANES = 8, /* counts of terms are multiples of this, for vector code */
    RDZ_MAX_TERMS = 104
};

typedef struct {
    float start[2], size[2]; /* the box over which the cosines run */
    int count;
    uint8_t frequency[RDZ_MAX_TERMS][2];
} rdz_basis;

/* Takes the `count` lowest terms, which are the smoothest. */
void rdz_basis_choose(rdz_basis *basis, int count);

/* The terms at a point. x and y are counted from the middle of the box. */
void rdz_basis_values(const rdz_basis *basis, rdz_point at, float *values);

/* The weights of the affine terms that make a map, at index 2 * term + axis. */
void rdz_basis_affine(const rdz_basis *basis, const rdz_affine *map, double *weights);

/* The usual size, in pixels, of the weight that skin stretch gives a cosine term. */
float rdz_basis_spread(const rdz_basis *basis, int term, float ridge_period);

/* These two round the count up to a multiple of RDZ_LANES. */
static inline float rdz_dot(const float *a, const float *b, int count)
{
    float sums[RDZ_LANES] = {0};
    for (int i = 0; i < count; i += RDZ_LANES) {
#pragma GCC unroll 8
        for (int j = 0; j < RDZ_LANES; j++)
            sums[j] += a[i + j] * b[i + j];
    }
    return (sums[0] + sums[4]) + (sums[1] + sums[5]) + (sums[2] + sums[6]) + (sums[3] + sums[7]);
}

static inline void rdz_add_scaled(float *restrict sum, const float *terms, float scale, int count)
{
    for (int i = 0; i < count; i += RDZ_LANES) {
#pragma GCC unroll 8
        for (int j = 0; j < RDZ_LANES; j++)
            sum[i + j] += scale * terms[i + j];
    }
}

#endif
