/* Smooth maps of the plane as weighted sums of terms. */
#include "lib/align/basis.h"

#include <math.h>

/* The spectrum of skin stretch, with constants chosen on real impressions. */
#define FINGERTIP 33 /* the width of one, in ridge periods */
#define STRETCH 1.8F /* the spread of the smoothest terms over a fingertip, in ridge periods */
#define FALL 1.05F   /* the spread falls as this power of the squared frequency */

enum {
    ORDER = RDZ_WARP_MAX_ORDER
};

static float squared_frequency(const rdz_basis *basis, int along_x, int along_y)
{
    float x = (float)along_x / basis->size[0], y = (float)along_y / basis->size[1];
    return x * x + y * y;
}

void rdz_basis_choose(rdz_basis *basis, int count)
{
    int next_x[ORDER] = {1}; /* for each y frequency, the lowest x frequency not yet taken */
    basis->count = count;
    for (int term = RDZ_AFFINE_TERMS; term < count; term++) {
        int lowest = 0;
        for (int y = 1; y < ORDER; y++)
            if (next_x[lowest] == ORDER ||
                (next_x[y] < ORDER && squared_frequency(basis, next_x[y], y) <
                                          squared_frequency(basis, next_x[lowest], lowest)))
                lowest = y;
        basis->frequency[term][0] = (uint8_t)next_x[lowest]++;
        basis->frequency[term][1] = (uint8_t)lowest;
    }
}

void rdz_basis_factors(const rdz_basis *basis, int axis, float coordinate, float *factors)
{
    float inside = coordinate - basis->start[axis], size = basis->size[axis];
    float cosines[ORDER] = {1, cosf((float)M_PI * rdz_lesser(rdz_greater(inside / size, 0), 1))};
    for (int i = 2; i < ORDER; i++) /* Chebyshev's recurrence */
        cosines[i] = 2 * cosines[1] * cosines[i - 1] - cosines[i - 2];
    factors[0] = factors[1] = factors[2] = 1;
    factors[1 + axis] = inside - size / 2;
    for (int term = RDZ_AFFINE_TERMS; term < basis->count; term++)
        factors[term] = cosines[basis->frequency[term][axis]];
}

float rdz_basis_spread(const rdz_basis *basis, int term, float ridge_period)
{
    float fingertip = FINGERTIP * ridge_period;
    const uint8_t *frequency = basis->frequency[term];
    float waves = squared_frequency(basis, frequency[0], frequency[1]) * fingertip * fingertip;
    return STRETCH * ridge_period * fingertip / sqrtf(basis->size[0] * basis->size[1]) *
           powf(1 + waves, -FALL);
}

void rdz_basis_affine(const rdz_basis *basis, const rdz_affine *map, double *weights)
{
    for (size_t axis = 0; axis < 2; axis++) {
        const double *row = map->m + 3 * axis;
        weights[axis] = row[0] * (basis->start[0] + basis->size[0] / 2) +
                        row[1] * (basis->start[1] + basis->size[1] / 2) + row[2];
        weights[2 + axis] = row[0];
        weights[4 + axis] = row[1];
    }
}
