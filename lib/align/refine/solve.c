/* Solves for the weights of a basis by Cholesky's method, with or without rounding.
 *
 * Rounding each weight of the exact solution would ignore that the terms can stand in for one
 * another. Instead, each weight is rounded as back substitution reaches it, and the weights that
 * are still unsolved make up for its error (Babai's nearest plane). The order runs from the finest
 * term to the affine terms, which are not rounded here. A weight is rounded towards zero, or to
 * zero, if that saves more bits in storing it than the fit loses. */
#include "lib/align/refine/refine.h"

#include "lib/align/warp.h"
#include "lib/base/integer.h"

#include <math.h>
#include <string.h>

#define LEAST_PIVOT 1e-3 /* rounding errors can leave a system just short of positive definite */

/* These are near what the stream's code spends on a multiple: ZERO_BITS on 0, ONE_BITS on 1 or -1,
 * and BITS_PER_DOUBLING more for each doubling from there. */
#define ZERO_BITS 0.7
#define ONE_BITS 4.5
#define BITS_PER_DOUBLING 2

#define NO_ROUNDING 0

/* Keeps a partial sum for each lane, so that it can be vector code (see vectorized.h). */
static inline double dot(const double *a, const double *b, int count)
{
    enum {
        LANES = RDZ_LANES / 2
    };
    double sums[LANES] = {0};
    int i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma GCC unroll 4
        for (int j = 0; j < LANES; j++)
            sums[j] += a[i + j] * b[i + j];
    }
    double total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; i < count; i++)
        total += a[i] * b[i];
    return total;
}

RDZ_VECTORIZED void rdz_system_factor(rdz_weight_system *system)
{
    for (int i = 0; i < system->count; i++) {
        double *row = system->matrix[i];
        for (int j = 0; j < i; j++)
            row[j] = (row[j] - dot(row, system->matrix[j], j)) / system->matrix[j][j];
        row[i] = sqrt(fmax(row[i] - dot(row, row, i), LEAST_PIVOT));
        system->right[i] = (system->right[i] - dot(row, system->right, i)) / row[i];
    }
}

static double bits_to_store(double multiple)
{
    if (multiple == 0)
        return ZERO_BITS;
    return ONE_BITS + BITS_PER_DOUBLING * log2(fabs(multiple));
}

/* Returns the bits that the fit loses if a weight is `multiple` steps instead of `exact` steps,
 * plus the bits to store it. `sensitivity` is the weight's pivot times the step. */
static double rounding_cost(double multiple, double exact, double sensitivity)
{
    double error = (multiple - exact) * sensitivity;
    return error * error / 2 + bits_to_store(multiple);
}

static double cheapest_multiple(double exact, double sensitivity)
{
    const double choices[] = {round(exact), trunc(exact)};
    double best = 0;
    for (size_t i = 0; i < RDZ_COUNT(choices); i++)
        if (rounding_cost(choices[i], exact, sensitivity) < rounding_cost(best, exact, sensitivity))
            best = choices[i];
    return fmin(fmax(best, -RDZ_WARP_MAX_WEIGHT), RDZ_WARP_MAX_WEIGHT);
}

static double substitute_back(const rdz_weight_system *system, double step, double *weights)
{
    double right[RDZ_MAX_UNKNOWNS];
    memcpy(right, system->right, (size_t)system->count * sizeof *right);
    int first_cosine = rdz_weight_index(RDZ_AFFINE_TERMS, 0);
    double cost = 0;
    for (int i = system->count - 1; i >= 0; i--) {
        const double *row = system->matrix[i];
        double weight = weights[i] + right[i] / row[i];
        if (step != NO_ROUNDING && i >= first_cosine) {
            double exact = weight / step;
            double sensitivity = row[i] * step;
            double multiple = cheapest_multiple(exact, sensitivity);
            cost += rounding_cost(multiple, exact, sensitivity);
            weight = multiple * step;
        }
        double change = weight - weights[i];
        for (int j = 0; j < i; j++)
            right[j] -= row[j] * change;
        weights[i] = weight;
    }
    return cost;
}

void rdz_system_solve(const rdz_weight_system *system, double *weights)
{
    substitute_back(system, NO_ROUNDING, weights);
}

double rdz_system_solve_rounded(const rdz_weight_system *system, double step, double *weights)
{
    return substitute_back(system, step, weights);
}
