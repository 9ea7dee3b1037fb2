/* Growing and hanging the forest of references. forest.h has the algorithm. */
#include "codec/archive/plan/forest.h"

#include <ridgez_archive.h>

#include <stdlib.h>
#include <string.h>

enum {
    /* A tree whose longest path is no longer than this has a root from which it is not too deep. */
    MAX_DIAMETER = 2 * RIDGEZ_MAX_DEPTH,
    MAX_PAIRS = RDZ_MAX_GROUP * RDZ_MAX_GROUP / 2
};

typedef struct {
    uint32_t saving;
    unsigned x, y;
} pair;

static unsigned first_of(uint64_t set)
{
    return (unsigned)__builtin_ctzll(set);
}

static uint64_t without_first(uint64_t set)
{
    return set & (set - 1);
}

uint64_t rdz_connected(const uint64_t neighbours[RDZ_MAX_GROUP], unsigned from)
{
    uint64_t found = rdz_bit(from);
    uint64_t done = 0;
    while (done != found) {
        unsigned next = first_of(found & ~done);
        done |= rdz_bit(next);
        found |= neighbours[next];
    }
    return found;
}

/* The longest path from `at` that avoids its neighbour `from`. Pass `at` twice to avoid none.
 *
 * An old print counts as having a path of RIDGEZ_MAX_DEPTH plus its depth attached. The limit on a
 * tree's diameter then does three jobs: it leaves that print just the depth that it has left, keeps
 * two old ones out of one tree, and puts every other print of its tree too far out to be the root.
 */
static unsigned longest_path(const rdz_forest *forest, unsigned at, unsigned from)
{
    unsigned longest = forest->old[at] ? RIDGEZ_MAX_DEPTH + forest->depth[at] : forest->height[at];
    for (uint64_t rest = forest->joined[at] & ~rdz_bit(from); rest; rest = without_first(rest)) {
        unsigned length = 1 + longest_path(forest, first_of(rest), at);
        if (length > longest)
            longest = length;
    }
    return longest;
}

/* The indices break ties, so that the order does not depend on qsort. */
static int by_falling_saving(const void *first, const void *second)
{
    const pair *a = first;
    const pair *b = second;
    if (a->saving != b->saving)
        return a->saving > b->saving ? -1 : 1;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    return (a->y > b->y) - (a->y < b->y);
}

static bool may_join(const rdz_forest *forest, unsigned x, unsigned y)
{
    bool in_one_tree = rdz_connected(forest->joined, x) & rdz_bit(y);
    if (in_one_tree)
        return false;
    return longest_path(forest, x, x) + 1 + longest_path(forest, y, y) <= MAX_DIAMETER;
}

void rdz_forest_grow(rdz_forest *forest, const rdz_savings *savings)
{
    pair pairs[MAX_PAIRS];
    size_t count = 0;
    for (unsigned x = 0; x < forest->count; x++) {
        for (unsigned y = 0; y < x; y++) {
            uint32_t saving = savings->of[x][y];
            if (savings->of[y][x] > saving)
                saving = savings->of[y][x];
            if (saving)
                pairs[count++] = (pair){saving, x, y};
        }
    }
    qsort(pairs, count, sizeof *pairs, by_falling_saving);
    memset(forest->joined, 0, sizeof forest->joined);
    for (size_t i = 0; i < count; i++) {
        unsigned x = pairs[i].x;
        unsigned y = pairs[i].y;
        if (may_join(forest, x, y)) {
            forest->joined[x] |= rdz_bit(y);
            forest->joined[y] |= rdz_bit(x);
        }
    }
}

/* Hangs `at` from its neighbour `from`, and the prints beyond from `at`. Returns what they save. A
 * print that would save nothing this way round stands alone. */
static uint64_t hang(const rdz_forest *forest, const rdz_savings *savings, unsigned at,
                     unsigned from, unsigned *references)
{
    uint64_t total = savings->of[at][from];
    references[at] = total ? from : at;
    for (uint64_t rest = forest->joined[at] & ~rdz_bit(from); rest; rest = without_first(rest))
        total += hang(forest, savings, first_of(rest), at, references);
    return total;
}

void rdz_forest_hang(const rdz_forest *forest, const rdz_savings *savings,
                     unsigned references[RDZ_MAX_GROUP])
{
    for (unsigned i = 0; i < forest->count; i++)
        references[i] = i;
    /* The best root so far of each tree, at the index of the tree's first print. */
    struct {
        uint64_t saving;
        unsigned radius;
    } best[RDZ_MAX_GROUP] = {{0}};
    for (unsigned root = 0; root < forest->count; root++) {
        unsigned radius = longest_path(forest, root, root);
        if (!forest->old[root] && radius > RIDGEZ_MAX_DEPTH)
            continue;
        unsigned trial[RDZ_MAX_GROUP];
        uint64_t saving = hang(forest, savings, root, root, trial);
        unsigned tree = first_of(rdz_connected(forest->joined, root));
        bool wins_tie = saving == best[tree].saving && radius < best[tree].radius;
        if (saving > best[tree].saving || wins_tie) {
            hang(forest, savings, root, root, references);
            best[tree].saving = saving;
            best[tree].radius = radius;
        }
    }
}
