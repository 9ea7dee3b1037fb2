/* The search for the best fit of two prints: steps 2 to 5 in align.c. */
#ifndef RDZ_ALIGN_SEARCH_H
#define RDZ_ALIGN_SEARCH_H

#include "lib/align/stretch/fit.h"

typedef enum {
    /* Tries a few seeds at the expected scale, and gives up early on a pair that seem non-mates. */
    RDZ_SEARCH_QUICK,
    /* Tries every source of seeds if need be, at all scales, and refines the best fit. */
    RDZ_SEARCH_THOROUGH
} rdz_search_effort;

/* Both prints must be usable. If nothing fits at all, the fit's score is -INFINITY. */
ridgez_status rdz_search_fit(const ridgez_print *x, const ridgez_print *y, rdz_search_effort effort,
                             const ridgez_monitor *monitor, rdz_stretch_fit *fit);

#endif
