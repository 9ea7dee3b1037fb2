/* From a seed to a fit: tracking (track.c) and scoring (score.c), steps 3 and 4 in align.c. */
#ifndef RDZ_STRETCH_FIT_H
#define RDZ_STRETCH_FIT_H

#include "lib/align/print.h"
#include "lib/align/seed/seeds.h"

/* Grows a stretch outwards from the seed's anchor, for as far as the ridges agree. */
rdz_stretch rdz_track(const ridgez_print *x, const ridgez_print *y, const rdz_seed *seed);

/* Tests seeds cheaply, by tracking only a few blocks around each anchor in the given polarity. It
 * offers them to `by_priority` with a new merit, their priority. That is about 4 for a wrong seed,
 * and up to 14 for a right one. */
void rdz_prioritize_seeds(const ridgez_print *x, const ridgez_print *y, const rdz_seeds *seeds,
                          bool negated, rdz_seeds *by_priority);

/* A stretch with its score, which says how sure it is that X and Y show one finger. */
typedef struct {
    rdz_stretch stretch;
    bool negated;
    float score;         /* about 1 for each matched minutia */
    float agreement;     /* of the ridges over the overlap, from 0 to 1 */
    float detail;        /* the correlation of pores and ridge edges */
    rdz_pose_sums pairs; /* of the points that the stretch joins, where the ridges agree */
    ridgez_pose pose;    /* from Y to X, fitted to those pairs */
} rdz_stretch_fit;

/* A stretch that folds or collapses X scores -INFINITY, and its pose then means nothing. */
rdz_stretch_fit rdz_score_stretch(const ridgez_print *x, const ridgez_print *y,
                                  const rdz_stretch *stretch, bool negated);

/* The two measurements that tracking and scoring both make under a stretch (match.c). */

/* How a block of X lies on the ridges of Y. In the means and sums, each sample counts by the
 * product of its qualities in the two prints. */
typedef struct {
    rdz_local_map map; /* at the block's centre */
    rdz_point wave;    /* the block's wave, as the stretch lays it on Y */
    float weight;      /* the mean product of qualities, from 0 to 1 */
    /* The lag is X's phase less Y's. These are the means of its cosine and sine. Their vector has a
     * length near 1 if the ridges run alike, and its angle tells how far they are shifted. */
    float cosine, sine;
    float detail_xy, detail_xx, detail_yy; /* sums of products of X's detail and Y's */
} rdz_block_match;

/* With `negated`, Y is read with ink and paper swapped. Where the stretch folds or collapses, only
 * `map` is set, and the rest is zero. */
rdz_block_match rdz_match_block(const ridgez_print *x, const ridgez_print *y,
                                const rdz_stretch *stretch, bool negated,
                                const rdz_ridge_block *block);

enum {
    RDZ_NO_PARTNER = -1
};

/* Returns the index in Y of the partner of a minutia of X: the nearest minutia that lies at about
 * the same point and has about the same direction. `map` is the stretch at X's minutia. */
int rdz_match_minutia(const rdz_minutia *of_x, const rdz_local_map *map, const ridgez_print *y);

#endif
