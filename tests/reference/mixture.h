/* GREY PAGES: The mixture, which WSQ COEFFICIENTS uses too. */
#ifndef REFERENCE_MIXTURE_H
#define REFERENCE_MIXTURE_H

#include "code.h"
#include "curves.h"

typedef struct {
    Int K, F, top, u, centre;
    Int anchor, left; /* where the components that are not free lie */
    const Int *o;
    /* mix() finds these from the members above. */
    Int share[5], inv_scale[5], slope[5], location[5], mean;
} Mixture;

void mix(Mixture *m);
Int below(const Mixture *m, Int v);
/* The rank, with refining = 0. */
Int decode_in_one_step(Code *code, const Mixture *m);
/* Sets delta[0..2K+F-1] for the rank v. */
void find_deltas(const Mixture *m, Int v, Int *delta);

#endif
