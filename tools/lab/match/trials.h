/* Scoring the pairs of a protocol. */
#ifndef MATCH_TRIALS_H
#define MATCH_TRIALS_H

#include "tools/lab/match/curve.h"
#include "tools/lab/match/gallery.h"

typedef enum {
    /* Every pair of one finger, and every pair of two fingers among the first three impressions. */
    TRIALS_ALL,
    TRIALS_FIRST_WITH_MATES /* the first impression of a finger as X, each other as Y */
} trial_protocol;

/* X comes from one gallery and Y from the other, by the fingers that they share. If they are the
 * same, each pair is tried one way only. The curve comes sorted; free it even after a failure. */
bool trials_run(const gallery *x, const gallery *y, trial_protocol protocol, error_curve *curve);
void trials_free(error_curve *curve);

#endif
