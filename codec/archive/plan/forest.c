/* Choosing references in a group of prints. */
#include "codec/archive/plan/forest.h"

#include <ridgez_archive.h>

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t gain;
    unsigned a, b;
} pair;

static unsigned first_of(uint64_t set)
{
    return (unsigned)__builtin_ctzll(set);
}

uint64_t rdz_connected(const uint64_t neighbours[RDZ_MAX_GROUP], unsigned from)
{
    uint64_t found = rdz_bit(from);
    for (uint64_t done = 0; done != found;) {
        unsigned next = first_of(found & ~done);
        done |= rdz_bit(next);
        found |= neighbours[next];
    }
    return found;
}

/* The longest path from `at` that avoids `from`.
 *
 * An old print counts as having a path of RIDGEZ_MAX_DEPTH plus its depth attached. The limit on a
 * tree's diameter then does three jobs: it leaves that print just the depth that it has left, keeps
 * two old ones out of one tree, and puts every other print of its tree too far out to be the root.
 */
static unsigned reach(const rdz_forest *forest, unsigned at, unsigned from)
{
    unsigned longest = forest->old[at] ? RIDGEZ_MAX_DEPTH + forest->depth[at] : forest->height[at];
    for (uint64_t next = forest->joined[at] & ~rdz_bit(from); next; next &= next - 1) {
        unsigned length = 1 + reach(forest, first_of(next), at);
        longest = length > longest ? length : longest;
    }
    return longest;
}

static int by_gain(const void *first, const void *second)
{
    const pair *p = first, *q = second;
    if (p->gain != q->gain)
        return p->gain > q->gain ? -1 : 1;
    return p->a != q->a ? (int)p->a - (int)q->a : (int)p->b - (int)q->b;
}

void rdz_forest_grow(rdz_forest *forest, const rdz_gains *gains)
{
    pair pairs[RDZ_MAX_GROUP * RDZ_MAX_GROUP / 2];
    size_t count = 0;
    for (unsigned a = 0; a < forest->count; a++) {
        for (unsigned b = 0; b < a; b++) {
            uint32_t one_way = gains->of[a][b], other_way = gains->of[b][a];
            if (one_way || other_way)
                pairs[count++] = (pair){one_way > other_way ? one_way : other_way, a, b};
        }
    }
    qsort(pairs, count, sizeof *pairs, by_gain);
    memset(forest->joined, 0, sizeof forest->joined);
    for (size_t i = 0; i < count; i++) {
        unsigned a = pairs[i].a, b = pairs[i].b;
        if (!(rdz_connected(forest->joined, a) & rdz_bit(b)) &&
            reach(forest, a, a) + 1 + reach(forest, b, b) <= 2 * RIDGEZ_MAX_DEPTH) {
            forest->joined[a] |= rdz_bit(b);
            forest->joined[b] |= rdz_bit(a);
        }
    }
}

/* Hangs the prints beyond `at` from it, and gives what they gain. */
static uint64_t hang(const rdz_forest *forest, const rdz_gains *gains, unsigned at, unsigned from,
                     unsigned *parents)
{
    uint64_t total = gains->of[at][from];
    parents[at] = total ? from : at;
    for (uint64_t next = forest->joined[at] & ~rdz_bit(from); next; next &= next - 1)
        total += hang(forest, gains, first_of(next), at, parents);
    return total;
}

void rdz_forest_hang(const rdz_forest *forest, const rdz_gains *gains,
                     unsigned parents[RDZ_MAX_GROUP])
{
    uint64_t best[RDZ_MAX_GROUP] = {0}; /* by the first print of each tree */
    unsigned best_radius[RDZ_MAX_GROUP] = {0}, unused[RDZ_MAX_GROUP];
    for (unsigned i = 0; i < forest->count; i++)
        parents[i] = i;
    for (unsigned root = 0; root < forest->count; root++) {
        if (!forest->old[root] && reach(forest, root, root) > RIDGEZ_MAX_DEPTH)
            continue;
        unsigned tree = first_of(rdz_connected(forest->joined, root));
        uint64_t total = hang(forest, gains, root, root, unused);
        unsigned radius = reach(forest, root, root);
        if (total > best[tree] || (total == best[tree] && radius < best_radius[tree])) {
            best[tree] = hang(forest, gains, root, root, parents);
            best_radius[tree] = radius;
        }
    }
}
