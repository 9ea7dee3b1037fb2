/* Least squares for the weights of a basis, exact or rounded to few bits. */
#include "lib/align/solve.h"

#include <math.h>
#include <string.h>

void rdz_system_factor(rdz_system *system)
{
    for (int i = 0; i < system->count; i++) {
        double *row = system->matrix[i];
        for (int j = 0; j <= i; j++) {
            const double *earlier = system->matrix[j];
            double rest = row[j];
            for (int k = 0; k < j; k++)
                rest -= row[k] * earlier[k];
            row[j] = j < i ? rest / earlier[j] : sqrt(fmax(rest, 1e-3));
        }
        for (int j = 0; j < i; j++)
            system->right[i] -= row[j] * system->right[j];
        system->right[i] /= row[i];
    }
}

/* Near what the stream's adaptive code spends. */
static double bits_to_code(double multiple)
{
    return multiple != 0 ? 4.5 + 2 * log2(fabs(multiple)) : 0.7;
}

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
    memcpy(right, system->right, sizeof right);
    for (int i = system->count - 1; i >= 0; i--) {
        const double *row = system->matrix[i];
        double chosen = weights[i] + right[i] / row[i];
        if (step > 0 && i >= 2 * RDZ_AFFINE_TERMS) {
            double multiple = cheapest_multiple(chosen / step, row[i] * step);
            cost += rounding_cost(multiple, chosen / step, row[i] * step);
            chosen = multiple * step;
        }
        for (int j = 0; j < i; j++)
            right[j] -= row[j] * (chosen - weights[i]);
        weights[i] = chosen;
    }
    return cost;
}
