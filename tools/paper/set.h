/* Prints as the paper's protocol takes them: by finger, with their finger areas, and in pairs. */
#ifndef PAPER_SET_H
#define PAPER_SET_H

#include "lib/align/pose.h"

typedef enum {
    ROLE_TRAINING,
    ROLE_VALIDATION,
    ROLE_TEST
} finger_role;

typedef struct {
    ridgez_bitmap bitmap, area;
    size_t finger, impression; /* both count from 0 */
    finger_role role;
    double ppi; /* only the ratio within a pair matters */
} paper_print;

typedef struct {
    size_t x, y;
    double score;
    bool mates, aligned;
    rdz_affine pose; /* takes Y onto X by a turn and a shift, without stretching it */
} paper_pair;

/* The impressions of a finger stand together, in order, and the test fingers come last. The set
 * owns both arrays. */
typedef struct {
    paper_print *prints;
    size_t count;
    paper_pair *pairs;
    size_t pair_count;
} paper_set;

#define POSE_CHOICES "search|identity"

/* Lists the pairs of one finger, and some of two from the same half, and aligns them.
 * `identity` says that the prints are aligned already. */
bool paper_set_align(paper_set *set, bool identity, int threads);
void paper_set_free(paper_set *set);

/* Whether the pixel nearest to a point is ink; outside the bitmap it is not. */
bool ink_near(const ridgez_bitmap *bitmap, rdz_point at);

#endif
