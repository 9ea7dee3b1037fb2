/* Smooth maps of the plane as weighted sums of terms. */
#include "lib/align/basis.h"

#include <math.h>

#define FINGERTIP 33 /* across, in ridge periods */
#define STRETCH 1.8F /* of the smoothest terms, likewise */
#define FALL 1.05F   /* the power of the squared frequency by which it falls */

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
    int next_x[ORDER] = {1}; /* by y frequency */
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

void rdz_basis_values(const rdz_basis *basis, rdz_point at, float *values)
{
    const float place[] = {at.x - basis->start[0], at.y - basis->start[1]};
    float cosines[2][ORDER];
    values[0] = 1;
    for (int axis = 0; axis < 2; axis++) {
        float *row = cosines[axis], share = place[axis] / basis->size[axis];
        values[1 + axis] = place[axis] - basis->size[axis] / 2;
        row[0] = 1;
        row[1] = cosf((float)M_PI * (share < 0 ? 0 : share > 1 ? 1 : share));
        for (int i = 2; i < ORDER; i++)
            row[i] = 2 * row[1] * row[i - 1] - row[i - 2];
    }
    for (int term = RDZ_AFFINE_TERMS; term < basis->count; term++)
        values[term] =
            cosines[0][basis->frequency[term][0]] * cosines[1][basis->frequency[term][1]];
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
