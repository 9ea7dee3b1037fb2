/* Makes a Huffman table from the counts of its symbols, by the procedure that WSQ takes from annex
 * K of JPEG. Many codes are equally short, so every tie must be broken just as it is there. */
#include "codec/wsq/image.h"

/* The procedure adds a symbol that occurs once. It gets the code of all ones, which padding must
 * not be taken for, and is dropped at the end. */
enum {
    RESERVED = RDZ_WSQ_SYMBOLS,
    LEAVES = RESERVED + 1,
    NODES = 2 * LEAVES - 1
};

/* A tree that is yet to be merged. */
typedef struct {
    uint32_t weight;
    uint16_t symbol; /* that breaks ties: a merged tree takes that of its lighter half */
    uint16_t node;
} subtree;

/* In order, with the next to be merged at the end. */
typedef struct {
    subtree trees[LEAVES];
    unsigned count;
} forest;

static bool is_lighter(subtree a, subtree b)
{
    return a.weight != b.weight ? a.weight < b.weight : a.symbol > b.symbol;
}

static void insert(forest *waiting, subtree tree)
{
    unsigned at = waiting->count++;
    for (; at > 0 && is_lighter(waiting->trees[at - 1], tree); at--)
        waiting->trees[at] = waiting->trees[at - 1];
    waiting->trees[at] = tree;
}

/* The first nodes are the symbols. One that does not occur gets a depth of 0. */
static void find_depths(const uint32_t counts[RDZ_WSQ_SYMBOLS], uint16_t depths[NODES])
{
    forest waiting = {0};
    for (unsigned symbol = 0; symbol < LEAVES; symbol++) {
        const uint32_t weight = symbol == RESERVED ? 1 : counts[symbol];
        if (weight)
            insert(&waiting, (subtree){weight, (uint16_t)symbol, (uint16_t)symbol});
    }
    uint16_t parents[NODES] = {0};
    for (uint16_t node = LEAVES; waiting.count > 1; node++) {
        const subtree lighter = waiting.trees[--waiting.count];
        const subtree heavier = waiting.trees[--waiting.count];
        parents[lighter.node] = node;
        parents[heavier.node] = node;
        insert(&waiting, (subtree){lighter.weight + heavier.weight, lighter.symbol, node});
    }
    /* A parent has a higher number than its children, and so gets its depth first. */
    for (unsigned node = NODES; node-- > 0;)
        depths[node] = parents[node] ? depths[parents[node]] + 1 : 0;
}

/* Takes two codes that are too long. One moves up to their parent, and the other pairs up with the
 * longest code that is shorter still. Returns the longest length that is left. */
static unsigned limit_lengths(unsigned codes[LEAVES], unsigned longest)
{
    for (; longest > RDZ_WSQ_CODE_BITS; longest--) {
        while (codes[longest]) {
            unsigned shorter = longest - 2;
            while (!codes[shorter])
                shorter--;
            codes[longest] -= 2;
            codes[longest - 1]++;
            codes[shorter]--;
            codes[shorter + 1] += 2;
        }
    }
    return longest;
}

rdz_wsq_table rdz_wsq_usual_table(const uint32_t counts[RDZ_WSQ_SYMBOLS])
{
    rdz_wsq_table table = {0};
    uint16_t depths[NODES];
    find_depths(counts, depths);
    unsigned codes[LEAVES] = {0}; /* of each length */
    unsigned deepest = 0;
    for (unsigned symbol = 0; symbol < LEAVES; symbol++) {
        codes[depths[symbol]]++;
        if (depths[symbol] > deepest)
            deepest = depths[symbol];
    }
    const unsigned longest = limit_lengths(codes, deepest);
    codes[longest]--; /* that of the reserved symbol */
    for (unsigned length = 1; length <= longest; length++)
        table.counts[length] = (uint8_t)codes[length];

    /* The symbols keep the order of their depths, whatever lengths they get. */
    unsigned size = 0;
    for (unsigned depth = 1; depth <= deepest; depth++)
        for (unsigned symbol = 0; symbol < RDZ_WSQ_SYMBOLS; symbol++)
            if (depths[symbol] == depth)
                table.symbols[size++] = (uint8_t)symbol;
    return table;
}
