/* Three ways to find seeds: poses that are worth tracking. Each searches the full circle, and none
 * depends on the polarity of the prints or says what it is. */
#ifndef RDZ_SEEDS_H
#define RDZ_SEEDS_H

#include "lib/align/track.h"

enum {
    RDZ_MAX_SEEDS = 160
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

static inline void rdz_seeds_offer(rdz_seeds *seeds, const rdz_seed *seed)
{
    if (!rdz_seeds_want(seeds, seed->merit))
        return;
    seeds->count += seeds->count < seeds->capacity;
    int i = seeds->count - 1;
    for (; i > 0 && seeds->at[i - 1].merit < seed->merit; i--)
        seeds->at[i] = seeds->at[i - 1];
    seeds->at[i] = *seed;
}

/* Describes what surrounds each minutia of a print that is scaled so. Free it with free. */
ridgez_status rdz_survey_minutiae(const ridgez_print *print, double scale_x, double scale_y,
                                  struct rdz_surroundings **all);

/* Offers the pairs of minutiae whose surroundings are most alike when Y has the given scale. */
ridgez_status rdz_seed_by_minutiae(const ridgez_print *x, const ridgez_print *y, double scale_x,
                                   double scale_y, rdz_seeds *seeds);

/* Offers the places where discs of one print have the flow and the ridges of the other. It needs
 * no minutiae. */
void rdz_seed_by_ridges(const ridgez_print *x, const ridgez_print *y, double scale_x,
                        double scale_y, rdz_seeds *seeds);

/* Offers seeds at any scales that the ridge periods allow: the maximum-likelihood poses in the
 * regions of pose space that pairs of minutiae point to. */
ridgez_status rdz_seed_by_likelihood(const ridgez_print *x, const ridgez_print *y,
                                     rdz_seeds *seeds);

#endif
