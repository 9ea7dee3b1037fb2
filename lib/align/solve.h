/* Least squares for the weights of a basis, exact or rounded to few bits. */
#ifndef RDZ_SOLVE_H
#define RDZ_SOLVE_H

#include "lib/align/basis.h"

enum {
    RDZ_MAX_UNKNOWNS = 2 * RDZ_MAX_TERMS
};

/* The cost, in bits, of changing the weights by d:  d . matrix d / 2 - right . d.
 * Unknown 2 * term + axis is the weight of a term on an axis. Only the lower triangle is read. */
typedef struct {
    int count;
    double matrix[RDZ_MAX_UNKNOWNS][RDZ_MAX_UNKNOWNS], right[RDZ_MAX_UNKNOWNS];
} rdz_system;

/* Cholesky's factoring, in place, and forward substitution. */
void rdz_system_factor(rdz_system *system);

/* Changes the weights to the best by a factored system. With a step above 0, those of the cosines
 * become multiples of it. Returns the bits lost to rounding plus a guess at the bits to code them.
 */
double rdz_system_solve(const rdz_system *system, double step, double *weights);

#endif
