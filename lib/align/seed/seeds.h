/* Seeds, the poses that are worth tracking, and the four ways to find them: step 2 in align.c.
 *
 * Only the last way finds out the prints' polarity. The others do not depend on it. */
#ifndef RDZ_SEEDS_H
#define RDZ_SEEDS_H

#include "lib/align/print.h"

/* A candidate pose from Y to X. Skin stretches, so it is trusted only near one point of X. */
typedef struct {
    ridgez_pose pose;
    rdz_point anchor; /* that point */
    float merit;      /* orders the seeds of one list; a good seed has about 1 */
    bool negated;     /* the polarity in which to track it */
} rdz_seed;

enum {
    RDZ_MAX_SEEDS = 160
};

/* The best `capacity` of the seeds that were offered, by falling merit. */
typedef struct {
    int capacity, count;
    double max_angle; /* a seed that turns further is not kept; 0 for no limit */
    rdz_seed list[RDZ_MAX_SEEDS];
} rdz_seeds;

/* The angles are in radians, and a `max_angle` of 0 is no limit. */
static inline bool rdz_angle_is_within(double angle, double max_angle)
{
    return max_angle == 0 || fabs(remainder(angle, 2 * M_PI)) <= max_angle;
}

static inline bool rdz_seeds_would_keep(const rdz_seeds *seeds, float merit)
{
    return seeds->count < seeds->capacity || merit > seeds->list[seeds->count - 1].merit;
}

static inline void rdz_seeds_offer(rdz_seeds *seeds, const rdz_seed *seed)
{
    if (!rdz_seeds_would_keep(seeds, seed->merit) ||
        !rdz_angle_is_within(seed->pose.angle, seeds->max_angle))
        return;
    if (seeds->count < seeds->capacity)
        seeds->count++;
    int slot = seeds->count - 1;
    for (; slot > 0 && seeds->list[slot - 1].merit < seed->merit; slot--)
        seeds->list[slot] = seeds->list[slot - 1];
    seeds->list[slot] = *seed;
}

/* The factors by which each axis of Y's window is scaled to match X's. */
typedef struct {
    double x, y;
} rdz_scales;

/* Offers the pairs of minutiae whose neighbourhoods are most alike. This is the cheapest way, and
 * it finds most mates. */
ridgez_status rdz_seed_by_minutiae(const ridgez_print *x, const ridgez_print *y, rdz_scales scales,
                                   rdz_seeds *seeds);

/* Offers the positions at which a disc of one print has the flow and the ridges of the other. This
 * needs no minutiae. */
void rdz_seed_by_ridges(const ridgez_print *x, const ridgez_print *y, rdz_scales scales,
                        rdz_seeds *seeds);

/* Offers the poses under which the two sets of minutiae are likeliest. This needs no known scales,
 * and tries all that the ridge periods allow. */
ridgez_status rdz_seed_by_likelihood(const ridgez_print *x, const ridgez_print *y,
                                     rdz_seeds *seeds);

typedef struct {
    rdz_scales scales;
    bool expect_negated;
    int detail_gain; /* up to 8: the ridges themselves would drown the detail, so it is amplified */
} rdz_correlation;

/* Offers the poses at which the pixels of a small X correlate best with Y's, in either polarity. */
ridgez_status rdz_seed_by_correlation(const ridgez_print *x, const ridgez_print *y,
                                      rdz_correlation how, rdz_seeds *seeds);

#endif
