/* Fitting an elastic map to the pixels themselves. */
#ifndef RDZ_REFINE_H
#define RDZ_REFINE_H

#include "lib/align/print.h"
#include "lib/align/solve.h"

/* Starts from the alignment's stretch, and leaves the weights of `basis` that take X's window to
 * Y's, with the factored system of one more step. */
ridgez_status rdz_refine(const rdz_print *x, const rdz_print *y, const rdz_alignment *alignment,
                         const rdz_basis *basis, double *weights, rdz_system *system);

#endif
