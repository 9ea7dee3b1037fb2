/* Fitting a smooth map to the pixels themselves, which is finer than tracking their phase. */
#ifndef RDZ_REFINE_H
#define RDZ_REFINE_H

#include "lib/align/print.h"
#include "lib/align/solve.h"

/* Starts from a mapping, and finds the weights of `basis` that take X's window to Y's. They come in
 * as any guess, and are left one short of `steps` steps, with the factored system of the last: the
 * caller solves that, with or without rounding. */
ridgez_status rdz_refine(const rdz_mapping *start, const rdz_basis *basis, int steps,
                         double *weights, rdz_system *system);

/* The same, from a stretch to a better one. */
ridgez_status rdz_refine_stretch(const ridgez_print *x, const ridgez_print *y, bool negated,
                                 rdz_stretch *stretch);

#endif
