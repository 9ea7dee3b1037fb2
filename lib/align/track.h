/* Growing an elastic fit outwards from one place, ridge upon ridge. */
#ifndef RDZ_TRACK_H
#define RDZ_TRACK_H

#include "lib/align/pair.h"

/* A pose from Y's window to X's that is trusted near one point of X. */
typedef struct {
    rdz_pose pose;
    rdz_point anchor;
    float merit; /* orders the seeds of one list */
} rdz_seed;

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

/* Fits a few blocks about the anchor; higher if their ridges agree better. */
float rdz_track_nearby(const rdz_pair *pair, const rdz_seed *seed);

/* Fits as far as the ridges agree. */
rdz_stretch rdz_track(const rdz_pair *pair, const rdz_seed *seed);

#endif
