/* Judging an elastic fit. */
#ifndef RDZ_SCORE_H
#define RDZ_SCORE_H

#include "lib/align/pair.h"

typedef struct {
    float score;
    rdz_pose pose; /* from Y's window to X's: the nearest to the stretch where the ridges agree */
    rdz_stretch stretch;
    float f[24];
} rdz_fit;

rdz_fit rdz_judge(const rdz_pair *pair, const rdz_stretch *stretch);

#endif
