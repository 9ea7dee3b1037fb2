/* Ways to find poses that are worth tracking. */
#ifndef RDZ_SEEDS_H
#define RDZ_SEEDS_H

#include "lib/align/track.h"

/* Offers the pairs of minutiae whose surroundings are most alike when Y has the given scale. */
void rdz_seed_by_minutiae(const rdz_pair *pair, double scale_x, double scale_y, rdz_seeds *seeds);

#endif
