/* A basis for smooth maps of the plane (see basis.h). */
#include "lib/align/stretch/basis.h"

#include "lib/align/warp.h"

#include <math.h>

/* The spectrum of skin stretch, as fitted to real impressions. Lengths are in ridge periods. */
#define FINGERTIP_WIDTH 33
#define SMOOTHEST_DEVIATION 1.8F /* of a term of the lowest frequency, over a fingertip */
#define SPECTRUM_DECAY 1.05F     /* the deviation falls as this power of the squared frequency */

enum {
    FREQUENCIES = RDZ_WARP_MAX_ORDER /* along each axis: as many as a warp can store */
};

/* In half cycles per pixel, squared. */
static float squared_frequency(const rdz_basis *basis, int along_x, int along_y)
{
    rdz_point frequency = {(float)along_x / basis->size[0], (float)along_y / basis->size[1]};
    return rdz_squared_length(frequency);
}

/* Returns the y frequency whose next unused term is the smoothest. */
static int smoothest_unused(const rdz_basis *basis, const int next_x[FREQUENCIES])
{
    int smoothest = 0;
    float least = INFINITY;
    for (int y = 0; y < FREQUENCIES; y++) {
        float square = squared_frequency(basis, next_x[y], y);
        if (next_x[y] < FREQUENCIES && square < least) {
            least = square;
            smoothest = y;
        }
    }
    return smoothest;
}

void rdz_basis_choose(rdz_basis *basis, int count)
{
    /* For each y frequency, this is the lowest x frequency that is unused. The term with neither is
     * the constant, which is among the affine terms already. */
    int next_x[FREQUENCIES] = {1};
    basis->count = count;
    for (int term = RDZ_AFFINE_TERMS; term < count; term++) {
        int y = smoothest_unused(basis, next_x);
        basis->frequency[term][0] = (uint8_t)next_x[y];
        basis->frequency[term][1] = (uint8_t)y;
        next_x[y]++;
    }
}

void rdz_basis_factors(const rdz_basis *basis, int axis, float coordinate, float *factors)
{
    float size = basis->size[axis];
    float in_box = coordinate - basis->start[axis];
    float share = rdz_lesser(rdz_greater(in_box / size, 0), 1);
    /* Chebyshev's recurrence gives the other cosines from the first two. */
    float cosines[FREQUENCIES] = {1, cosf(RDZ_PI * share)};
    for (int i = 2; i < FREQUENCIES; i++)
        cosines[i] = 2 * cosines[1] * cosines[i - 1] - cosines[i - 2];
    float from_middle = in_box - size / 2;
    factors[RDZ_TERM_ONE] = 1;
    factors[RDZ_TERM_X] = axis == 0 ? from_middle : 1;
    factors[RDZ_TERM_Y] = axis == 1 ? from_middle : 1;
    for (int term = RDZ_AFFINE_TERMS; term < basis->count; term++)
        factors[term] = cosines[basis->frequency[term][axis]];
}

void rdz_basis_set_affine(const rdz_basis *basis, const rdz_affine *map, double *weights)
{
    rdz_point middle = rdz_basis_middle(basis);
    for (int axis = 0; axis < 2; axis++) {
        const double *row = map->m + 3 * axis;
        weights[rdz_weight_index(RDZ_TERM_ONE, axis)] =
            row[0] * middle.x + row[1] * middle.y + row[2];
        weights[rdz_weight_index(RDZ_TERM_X, axis)] = row[0];
        weights[rdz_weight_index(RDZ_TERM_Y, axis)] = row[1];
    }
}

rdz_affine rdz_basis_get_affine(const rdz_basis *basis, const double *weights)
{
    rdz_affine from_middle;
    for (int axis = 0; axis < 2; axis++) {
        double *row = from_middle.m + 3 * axis;
        row[0] = weights[rdz_weight_index(RDZ_TERM_X, axis)];
        row[1] = weights[rdz_weight_index(RDZ_TERM_Y, axis)];
        row[2] = weights[rdz_weight_index(RDZ_TERM_ONE, axis)];
    }
    rdz_point middle = rdz_basis_middle(basis);
    const rdz_affine centring = {{1, 0, -middle.x, 0, 1, -middle.y}};
    return rdz_affine_chain(centring, from_middle);
}

float rdz_basis_deviation(const rdz_basis *basis, int term, float ridge_period)
{
    const uint8_t *frequency = basis->frequency[term];
    float fingertip = FINGERTIP_WIDTH * ridge_period;
    float over_fingertip =
        squared_frequency(basis, frequency[0], frequency[1]) * fingertip * fingertip;
    /* A larger box has more terms in each band of frequencies, so each of them gets less. */
    float box_side = sqrtf(basis->size[0] * basis->size[1]);
    float of_smoothest = SMOOTHEST_DEVIATION * ridge_period * fingertip / box_side;
    return of_smoothest * powf(1 + over_fingertip, -SPECTRUM_DECAY);
}
