/* Choosing references in a group of prints: a forest that saves many bytes and is nowhere too deep.
 *
 * The best such forest is NP-hard to find. Two prints share about as much one way as the other, so
 * a pair has one saving, and this is Kruskal's algorithm: it links the pairs that save most first.
 * It refuses a link if the tree would then have no root from which every print is within its limit
 * of depth.
 *
 * A tree saves the same from any root. If it has an old print, that is the root. Otherwise the root
 * is the most central print, which leaves the most depth to spare. This is step 6 of the plan in
 * plan.h. */
#ifndef RDZ_ARCHIVE_FOREST_H
#define RDZ_ARCHIVE_FOREST_H

#include <stdbool.h>
#include <stdint.h>

enum {
    RDZ_MAX_GROUP = 64 /* so that a set of prints is a word with a bit for each */
};

/* What either print of a pair saves with the other as its reference, at both [x][y] and [y][x]. It
 * is 0 for a pair that must not be linked: one that is not aligned, or grey prints that save too
 * little. */
typedef struct {
    uint32_t of[RDZ_MAX_GROUP][RDZ_MAX_GROUP];
} rdz_savings;

/* Where a print may lie. Its depth is the number of references above it. */
typedef struct {
    bool is_old;    /* it is coded already, and so must be a root */
    int root_depth; /* its depth as a root, which is 0 unless it is old and has a reference */
    int max_depth;
} rdz_depth_rule;

static inline uint64_t rdz_bit(unsigned index)
{
    return UINT64_C(1) << index;
}

/* Gives each of `count` prints its reference. A print that has none gets its own index. */
void rdz_choose_forest(const rdz_depth_rule *rules, unsigned count, const rdz_savings *savings,
                       unsigned references[RDZ_MAX_GROUP]);

/* The prints that paths lead to from one, itself included. `links` has a set for each print. */
uint64_t rdz_connected(const uint64_t links[RDZ_MAX_GROUP], unsigned from);

#endif
