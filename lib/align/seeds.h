/* Ways to find poses that are worth tracking. */
#ifndef RDZ_SEEDS_H
#define RDZ_SEEDS_H

#include "lib/align/track.h"

enum {
    RDZ_MAX_SEEDS = 128
};

/* The best `capacity` seeds offered, best first. */
typedef struct {
    int capacity, count;
    rdz_seed at[RDZ_MAX_SEEDS];
} rdz_seeds;

static inline bool rdz_seeds_want(const rdz_seeds *seeds, float merit)
{
    return seeds->count < seeds->capacity || merit > seeds->at[seeds->count - 1].merit;
}

void rdz_seeds_offer(rdz_seeds *seeds, const rdz_seed *seed);

/* Offers the pairs of minutiae whose surroundings are most alike when Y has the given scale. */
void rdz_seed_by_minutiae(const rdz_pair *pair, double scale_x, double scale_y, rdz_seeds *seeds);

/* Offers seeds at any scales that the ridge periods allow: the maximum-likelihood poses in the
 * regions of pose space that pairs of minutiae point to. */
ridgez_status rdz_seed_by_likelihood(const rdz_pair *pair, rdz_seeds *seeds);

/* Offers the places where patches of one print have the flow and the ridges of the other. It needs
 * no minutiae. */
void rdz_seed_by_ridges(const rdz_pair *pair, double scale_x, double scale_y, rdz_seeds *seeds);

#endif
