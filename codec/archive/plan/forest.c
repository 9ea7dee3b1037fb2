/* Growing and hanging the forest of references. forest.h has the algorithm. */
#include "codec/archive/plan/forest.h"

#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    MAX_PAIRS = RDZ_MAX_GROUP * RDZ_MAX_GROUP / 2,
    TOO_DEEP = -1 /* as a spare depth */
};

typedef struct {
    const rdz_depth_rule *rules;
    uint64_t links[RDZ_MAX_GROUP]; /* for each print, the prints that it is linked to */
} forest;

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

uint64_t rdz_connected(const uint64_t links[RDZ_MAX_GROUP], unsigned from)
{
    uint64_t found = rdz_bit(from);
    uint64_t done = 0;
    while (done != found) {
        unsigned next = first_of(found & ~done);
        done |= rdz_bit(next);
        found |= links[next];
    }
    return found;
}

/* By how much `at` and the prints beyond it could all lie deeper, if `at` hangs from `from` and has
 * this depth. The result is negative if one of them breaks its rule. A root hangs from itself. */
static int spare_depth(const forest *trees, unsigned at, unsigned from, int depth)
{
    const rdz_depth_rule *rule = &trees->rules[at];
    if (rule->is_old && at != from)
        return TOO_DEEP;
    int spare = rule->max_depth - depth;
    for (uint64_t rest = trees->links[at] & ~rdz_bit(from); rest; rest = without_first(rest))
        spare = rdz_min(spare, spare_depth(trees, first_of(rest), at, depth + 1));
    return spare;
}

/* Finds the root that leaves a tree the most spare depth, and the first of equals. Returns false if
 * every root would break a rule. */
static bool find_root(const forest *trees, uint64_t tree, unsigned *root)
{
    int most = TOO_DEEP;
    for (uint64_t rest = tree; rest; rest = without_first(rest)) {
        unsigned print = first_of(rest);
        int spare = spare_depth(trees, print, print, trees->rules[print].root_depth);
        if (spare > most) {
            most = spare;
            *root = print;
        }
    }
    return most != TOO_DEEP;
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

/* Links two prints, unless that would close a loop or leave their tree without a root. */
static void try_link(forest *trees, unsigned x, unsigned y)
{
    if (rdz_connected(trees->links, x) & rdz_bit(y))
        return;
    trees->links[x] |= rdz_bit(y);
    trees->links[y] |= rdz_bit(x);
    unsigned root;
    if (find_root(trees, rdz_connected(trees->links, x), &root))
        return;
    trees->links[x] &= ~rdz_bit(y);
    trees->links[y] &= ~rdz_bit(x);
}

static void grow(forest *trees, unsigned count, const rdz_savings *savings)
{
    pair pairs[MAX_PAIRS];
    size_t pair_count = 0;
    for (unsigned x = 0; x < count; x++)
        for (unsigned y = 0; y < x; y++)
            if (savings->of[x][y])
                pairs[pair_count++] = (pair){savings->of[x][y], x, y};
    qsort(pairs, pair_count, sizeof *pairs, by_falling_saving);
    for (size_t i = 0; i < pair_count; i++)
        try_link(trees, pairs[i].x, pairs[i].y);
}

/* Hangs `at` from `from`, and the prints beyond from `at`. */
static void hang(const forest *trees, unsigned at, unsigned from, unsigned *references)
{
    references[at] = from;
    for (uint64_t rest = trees->links[at] & ~rdz_bit(from); rest; rest = without_first(rest))
        hang(trees, first_of(rest), at, references);
}

void rdz_choose_forest(const rdz_depth_rule *rules, unsigned count, const rdz_savings *savings,
                       unsigned references[RDZ_MAX_GROUP])
{
    forest trees = {.rules = rules};
    grow(&trees, count, savings);
    for (unsigned print = 0; print < count; print++) {
        uint64_t tree = rdz_connected(trees.links, print);
        if (first_of(tree) != print)
            continue;
        /* Only a print without links can fail to be a root, and it stands alone anyway. */
        unsigned root = print;
        find_root(&trees, tree, &root);
        hang(&trees, root, root, references);
    }
}
