/* Shortlisting: finding the prints whose descriptors are nearest to each print's, in linear time.
 *
 * A few thousand prints are simply all compared. Beyond that, each print gets a fixed number of
 * comparisons, which are spent where a mate is likeliest. In each of many rounds, the prints are
 * sorted by a few bits of their descriptors, picked at random, and each is compared with those
 * beside it in that order. Mates agree in more bits than other prints do, so they are far likelier
 * to meet in some round. This is locality-sensitive hashing by bit sampling.
 *
 * Many mates still never meet. That costs little, since the groups need only enough links to
 * connect the impressions of a finger. */
#ifndef RDZ_ARCHIVE_NEAREST_H
#define RDZ_ARCHIVE_NEAREST_H

#include "codec/archive/write/member.h"

enum {
    RDZ_NEAREST = 8
};

typedef struct {
    uint32_t distance;
    uint32_t print; /* its index */
} rdz_neighbour;

typedef struct {
    unsigned count;
    rdz_neighbour at[RDZ_NEAREST]; /* the nearest first */
} rdz_shortlist;

/* Fills a zeroed shortlist for each print. Only prints of one kind that both seek mates are on each
 * other's lists. */
ridgez_status rdz_find_nearest(rdz_task *task, const rdz_members *prints,
                               rdz_shortlist *shortlists);

#endif
