/* Judging an elastic fit. */
#ifndef RDZ_SCORE_H
#define RDZ_SCORE_H

#include "lib/align/pair.h"

typedef struct {
    float score;     /* about 1 for each matched minutia, or each 30 square periods that agree */
    float agreement; /* of the ridges over the overlap, from 0 to 1 */
    ridgez_pose
        pose; /* from Y's window to X's: the nearest to the stretch where the ridges agree */
    rdz_stretch stretch;
} rdz_fit;

/* A stretch that folds or collapses Y scores -INFINITY, and its pose means nothing. */
rdz_fit rdz_judge(const rdz_pair *pair, const rdz_stretch *stretch);

#endif
