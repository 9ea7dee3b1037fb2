/* GREY PAGES: Curves, which WSQ COEFFICIENTS uses too. */
#ifndef REFERENCE_CURVES_H
#define REFERENCE_CURVES_H

#include "notation.h"

static inline Int length(Int a)
{
    return a ? 64 - __builtin_clzll((uint64_t)a) : 0;
}

static inline Int limit(Int a, Int h)
{
    return clamp(a, -h, h);
}

static inline Int over(Int a, Int u)
{
    return shift(limit(a, 8 * u) * (power(27) / u), 17);
}

static inline Int times(Int a, Int u)
{
    return rounded(a * u, 10);
}

/* Fills the tables of the functions below. */
void make_curves(void);
Int decay(Int a);
Int logarithm(Int a);
Int logistic(Int z);
Int logistic_entry(Int i); /* S[i] */

#endif
