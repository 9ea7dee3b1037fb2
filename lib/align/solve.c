/* Least squares for the weights of a basis, exact or rounded to few bits. */
#include "lib/align/solve.h"

#include <math.h>
#include <string.h>

#define LEAST_PIVOT 1e-3 /* rounding can leave a system a little short of positive definite */
/* Near what the stream's adaptive code spends on a weight: this for 0, and otherwise that, plus two
 * bits for each doubling. */
#define ZERO_BITS 0.7
#define NONZERO_BITS 4.5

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

RDZ_VECTORIZED void rdz_system_factor(rdz_system *system)
{
    for (int i = 0; i < system->count; i++) {
        double *row = system->matrix[i];
        for (int j = 0; j < i; j++)
            row[j] = (row[j] - dot(row, system->matrix[j], j)) / system->matrix[j][j];
        row[i] = sqrt(fmax(row[i] - dot(row, row, i), LEAST_PIVOT));
        system->right[i] = (system->right[i] - dot(row, system->right, i)) / row[i];
    }
}

static double bits_to_code(double multiple)
{
    return multiple != 0 ? NONZERO_BITS + 2 * log2(fabs(multiple)) : ZERO_BITS;
}

/* The bits that the fit loses, plus those that the weight takes. */
static double rounding_cost(double multiple, double wanted, double stiffness)
{
    double error = (multiple - wanted) * stiffness;
    return error * error / 2 + bits_to_code(multiple);
}

static double cheapest_multiple(double wanted, double stiffness)
{
    const double choices[] = {round(wanted), trunc(wanted)};
    double best = 0;
    for (int i = 0; i < 2; i++)
        if (rounding_cost(choices[i], wanted, stiffness) < rounding_cost(best, wanted, stiffness))
            best = choices[i];
    return fmin(fmax(best, -RDZ_WARP_MAX_WEIGHT), RDZ_WARP_MAX_WEIGHT);
}

/* Back substitution runs from the finest term to the pose, so each makes up for the rounding of
 * those before it. */
double rdz_system_solve(const rdz_system *system, double step, double *weights)
{
    double right[RDZ_MAX_UNKNOWNS], cost = 0;
    memcpy(right, system->right, (size_t)system->count * sizeof *right);
    for (int i = system->count - 1; i >= 0; i--) {
        const double *row = system->matrix[i];
        double chosen = weights[i] + right[i] / row[i];
        if (step > 0 && i >= 2 * RDZ_AFFINE_TERMS) {
            double multiple = cheapest_multiple(chosen / step, row[i] * step);
            cost += rounding_cost(multiple, chosen / step, row[i] * step);
            chosen = multiple * step;
        }
        double change = chosen - weights[i];
        for (int j = 0; j < i; j++)
            right[j] -= row[j] * change;
        weights[i] = chosen;
    }
    return cost;
}
