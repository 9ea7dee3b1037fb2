/* Prints as the paper's protocol takes them: by finger, with their finger areas, and in pairs. */
#ifndef PAPER_SET_H
#define PAPER_SET_H

#include "lib/align/pose.h"
#include "tools/lab/paper/recipe.h"

typedef enum {
    ROLE_TRAINING,
    ROLE_VALIDATION,
    ROLE_TEST
} finger_role;

typedef struct {
    ridgez_bitmap bitmap;
    ridgez_bitmap area;        /* set where the finger is */
    size_t finger, impression; /* both count from 0 */
    size_t entry;              /* its place in the collection that it came from */
    uint32_t file_checksum;    /* rdz_training_checksum of the pixels before they were binarized */
    finger_role role;
    double ppi; /* only the ratio within a pair matters */
} paper_print;

/* A part of a print; with a side of 0, all of it. */
typedef struct {
    int32_t left, top, side;
} square;

typedef struct {
    size_t x, y; /* indexes into the set's prints */
    int kind;    /* PAIRS_WHOLE, PAIRS_CROPPED or PAIRS_STRANGERS */
    bool aligned;
    double score;          /* the aligner's */
    square x_part, y_part; /* what the aligner saw */
    rdz_affine pose;       /* takes Y onto X by a turn and a shift, without stretching it */
} paper_pair;

/* The impressions of a finger stand together, in order, and the test fingers come last. The set
 * owns both arrays. */
typedef struct {
    paper_print *prints;
    size_t count;
    paper_pair *pairs;
    size_t pair_count, pair_capacity;
} paper_set;

#define POSE_CHOICES "search|identity"

/* Lists pairs of mates, and some pairs of strangers. No pair joins a test finger to one that is
 * not. */
bool paper_set_pair(paper_set *set);
/* Keeps only the pairs of a kind. */
void paper_set_keep(paper_set *set, int kind);
/* Aligns the pairs. Until then each has the identity pose, as if its prints came aligned. */
bool paper_set_align(paper_set *set, int threads);
void paper_set_free(paper_set *set);

/* Copies a part of a bitmap. The part may reach outside it, where it is paper. */
ridgez_status cut_square(const ridgez_bitmap *whole, square part, ridgez_bitmap *pixels);

static inline bool square_holds(square part, rdz_point at)
{
    float x = at.x + 0.5F - (float)part.left;
    float y = at.y + 0.5F - (float)part.top;
    return !part.side || (x >= 0 && y >= 0 && x < (float)part.side && y < (float)part.side);
}

/* Whether the pixel nearest to a point is ink; outside the bitmap it is not. */
static inline bool ink_near(const ridgez_bitmap *bitmap, rdz_point at)
{
    float x = at.x + 0.5F;
    float y = at.y + 0.5F;
    return x >= 0 && y >= 0 && x < (float)bitmap->width && y < (float)bitmap->height &&
           ridgez_bitmap_get(bitmap, (uint32_t)x, (uint32_t)y);
}

#endif
