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

/* Improves a stretch in place. It keeps only its first `terms`, a multiple of RDZ_LANES. */
ridgez_status rdz_refine_stretch(const ridgez_print *x, const ridgez_print *y, bool negated,
                                 int terms, rdz_stretch *stretch);

/* Fits the weights of any basis so that they take X's window to Y's, starting from a mapping. On
 * entry `weights` may hold any guess, since the first step measures where the mapping leads.
 *
 * The last step is left to the caller, who may want its result rounded: `system` receives that
 * step's equations, factored, and `weights` the values to which the step applies. */
ridgez_status rdz_refine(const rdz_mapping *start, const rdz_basis *basis, double *weights,
                         rdz_weight_system *system);

/* How alike the pixels are once a map is refined (likeness.c). */

typedef enum {
    RDZ_LIKENESS_GREYS,
    RDZ_LIKENESS_EDGES, /* the slope of the greys across the ridges */
    /* The change of that slope along the ridges. It is 0 on a smooth ridge, and shows where an edge
     * bulges or has a notch. */
    RDZ_LIKENESS_CONTOURS,
    RDZ_LIKENESSES
} rdz_likeness_kind;

typedef struct {
    float pixels; /* of X's window, that lie on both fingers */
    float correlations[RDZ_LIKENESSES];
} rdz_likeness;

ridgez_status rdz_measure_likeness(const rdz_mapping *mapping, rdz_likeness *likeness);

#endif
