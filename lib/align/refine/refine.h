/* Refining: fitting a smooth map to the pixels themselves. That is more exact than tracking the
 * ridges' phase, but it needs a start within a fraction of a ridge. It serves for step 5 in
 * align.c, and again for step 6 with the warp's own basis. */
#ifndef RDZ_REFINE_H
#define RDZ_REFINE_H

#include "lib/align/mapping.h"

/* Least squares for the weights of a basis, exact or rounded to few bits (solve.c). */

enum {
    RDZ_MAX_UNKNOWNS = 2 * RDZ_MAX_TERMS
};

/* Changing the weights by the vector d costs  d . matrix d / 2 - right . d  bits. The unknowns are
 * in the order of rdz_weight_index(). Only the matrix's lower triangle is read. */
typedef struct {
    int count; /* of unknowns */
    double matrix[RDZ_MAX_UNKNOWNS][RDZ_MAX_UNKNOWNS];
    double right[RDZ_MAX_UNKNOWNS];
} rdz_weight_system;

/* Replaces the matrix with its Cholesky factor, and `right` with the result of forward
 * substitution. The functions below take a system in that form, and leave it unchanged. */
void rdz_system_factor(rdz_weight_system *system);

/* Makes the change to the weights that costs least. */
void rdz_system_solve(const rdz_weight_system *system, double *weights);

/* Does the same, but makes each cosine's weight a multiple of `step`. Returns the bits that the
 * rounding loses, plus an estimate of the bits that it takes to store the multiples. */
double rdz_system_solve_rounded(const rdz_weight_system *system, double step, double *weights);

/* The fitting itself (refine.c). */

/* Improves a stretch in place. */
ridgez_status rdz_refine_stretch(const ridgez_print *x, const ridgez_print *y, bool negated,
                                 rdz_stretch *stretch);

/* Fits the weights of any basis so that they take X's window to Y's, starting from a mapping. On
 * entry `weights` may hold any guess, since the first step measures where the mapping leads.
 *
 * The last step is left to the caller, who may want its result rounded: `system` receives that
 * step's equations, factored, and `weights` the values to which the step applies. */
ridgez_status rdz_refine(const rdz_mapping *start, const rdz_basis *basis, double *weights,
                         rdz_weight_system *system);

#endif
