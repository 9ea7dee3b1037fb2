/* Growing an elastic fit outwards from one place, ridge upon ridge. */
#ifndef RDZ_TRACK_H
#define RDZ_TRACK_H

#include "lib/align/pair.h"

/* A pose from Y's window to X's that is trusted near one point of X. */
typedef struct {
    ridgez_pose pose;
    rdz_point anchor;
    float merit; /* orders the seeds of one list */
} rdz_seed;

/* Fits a few blocks about the anchor; higher if their ridges agree better. */
float rdz_track_nearby(const rdz_pair *pair, const rdz_seed *seed);

/* Fits as far as the ridges agree. */
rdz_stretch rdz_track(const rdz_pair *pair, const rdz_seed *seed);

#endif
