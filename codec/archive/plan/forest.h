/* Choosing references in a group of prints: a forest that saves many bytes and is nowhere too deep.
 *
 * The best such forest is NP-hard to find. Two prints share about as much one way as the other, so
 * this is Kruskal's algorithm on undirected pairs, refusing any that makes a path longer than twice
 * the depth. Each tree is then hung from the root that saves most, and of equals from the most
 * central. This is step 6 of the plan in plan.h. */
#ifndef RDZ_ARCHIVE_FOREST_H
#define RDZ_ARCHIVE_FOREST_H

#include <stdbool.h>
#include <stdint.h>

enum {
    RDZ_MAX_GROUP = 64 /* so that a set of prints is a word with a bit for each */
};

/* What print x saves with y as its reference, at [x][y]; 0 if nothing, or not known. */
typedef struct {
    uint32_t of[RDZ_MAX_GROUP][RDZ_MAX_GROUP];
} rdz_savings;

typedef struct {
    unsigned count;
    bool old[RDZ_MAX_GROUP];        /* it is coded already, and so must be a root */
    unsigned depth[RDZ_MAX_GROUP];  /* of an old one: how many references lie above it */
    unsigned height[RDZ_MAX_GROUP]; /* of a new one: the longest chain that hangs from it already */
    uint64_t joined[RDZ_MAX_GROUP]; /* a bit for each neighbour */
} rdz_forest;

static inline uint64_t rdz_bit(unsigned index)
{
    return UINT64_C(1) << index;
}

/* Sets `joined`. A pair weighs the greater of its two savings. */
void rdz_forest_grow(rdz_forest *forest, const rdz_savings *savings);

/* Gives each print's reference. A print that has none gets its own index. */
void rdz_forest_hang(const rdz_forest *forest, const rdz_savings *savings,
                     unsigned references[RDZ_MAX_GROUP]);

/* The prints that paths lead to from one, itself included. */
uint64_t rdz_connected(const uint64_t neighbours[RDZ_MAX_GROUP], unsigned from);

#endif
