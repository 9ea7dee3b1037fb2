/* Fitting an elastic map to the pixels themselves. */
#ifndef RDZ_REFINE_H
#define RDZ_REFINE_H

#include "lib/align/pair.h"
#include "lib/align/solve.h"

/* Starts from a stretch, and leaves the weights of `basis` that take X's window to
 * Y's, with the factored system of one more step. */
ridgez_status rdz_refine(const ridgez_print *x, const ridgez_print *y, const rdz_stretch *start,
                         const rdz_basis *basis, int steps, double *weights, rdz_system *system);

/* The same, from a stretch to a better one. */
ridgez_status rdz_refine_stretch(const rdz_pair *pair, rdz_stretch *stretch);

#endif
