/* Scoring a stretch: how sure it is that X and Y show one finger. */
#ifndef RDZ_SCORE_H
#define RDZ_SCORE_H

#include "lib/align/print.h"

/* A stretch with its score. */
typedef struct {
    rdz_stretch stretch;
    bool negated;
    float score;         /* about 1 for each matched minutia */
    float agreement;     /* of the ridges over the overlap, from 0 to 1 */
    float detail;        /* the correlation of pores and ridge edges */
    rdz_pose_sums pairs; /* points of X (side 0) and of Y (side 1), where the ridges agree */
    ridgez_pose pose;    /* from Y to X, fitted to those */
} rdz_fit;

/* A stretch that folds or collapses Y scores -INFINITY, and its pose means nothing. */
rdz_fit rdz_score(const ridgez_print *x, const ridgez_print *y, const rdz_stretch *stretch,
                  bool negated);

#endif
