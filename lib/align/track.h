/* Tracking: growing a stretch outwards from one place, ridge upon ridge. */
#ifndef RDZ_TRACK_H
#define RDZ_TRACK_H

#include "lib/align/print.h"

/* A candidate pose from Y to X. Skin stretches, so it is trusted only near one point of X. */
typedef struct {
    ridgez_pose pose;
    rdz_point anchor;
    float merit; /* orders the seeds of one list; about 1 for a good one */
    bool negated;
} rdz_seed;

/* Tracks only a few blocks about the anchor, which is a cheap test of the seed. The result is about
 * 0 for a wrong seed, and up to 10 for a right one. */
float rdz_track_nearby(const ridgez_print *x, const ridgez_print *y, const rdz_seed *seed);

/* Tracks as far as the ridges agree. */
rdz_stretch rdz_track(const ridgez_print *x, const ridgez_print *y, const rdz_seed *seed);

#endif
