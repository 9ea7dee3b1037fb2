/* Step 4 of the plan: sorting the prints into groups that are small enough to hold in memory, and
 * that keep the impressions of a finger together.
 *
 * Only descriptors are compared here. Each new print gets an edge to the prints whose descriptors
 * are nearest, and to the *adjacent* prints, which arrived just before or after it. Single-linkage
 * clustering then takes the edges from the shortest on, and joins the groups at their ends unless
 * the result would have more than RDZ_MAX_GROUP prints. Finding the edges is quadratic up to
 * HORIZON prints, and linear beyond. */
#include "codec/archive/plan/forest.h"
#include "codec/archive/plan/steps.h"

#include <stdlib.h>

enum {
    NEAREST_EDGES = 8,
    ADJACENT_EACH_SIDE = 4,
    ADJACENT_EDGES = 2 * ADJACENT_EACH_SIDE,
    EDGES_PER_PRINT = NEAREST_EDGES + ADJACENT_EDGES,
    SMALL_COLLECTION = 64, /* see favour_adjacent */
    HORIZON = 1 << 17      /* descriptors are compared this far along the prints, on each side */
};

/* An edge from a print to itself is unused. */
typedef struct {
    uint32_t distance;
    uint32_t from, to; /* indices of prints */
} edge;

typedef struct {
    const rdz_prints *prints;
    edge *edges; /* for each new print, those to its nearest and then to its adjacent prints */
} graph;

/* ---- The edges. */

/* Prints of different kinds get an unused edge, since one is never the other's reference. */
static edge measure(const rdz_prints *prints, size_t from, size_t to)
{
    const rdz_analysis *a = prints->all.at[from]->analysis;
    const rdz_analysis *b = prints->all.at[to]->analysis;
    if (from == to || a->kind != b->kind)
        return (edge){0};
    uint32_t distance = rdz_descriptor_distance(&a->descriptor, &b->descriptor);
    return (edge){distance, (uint32_t)from, (uint32_t)to};
}

/* Inserts an edge into a sorted list of `count` edges, unless the list is full of shorter ones. */
static void keep_nearest(edge nearest[NEAREST_EDGES], size_t count, edge found)
{
    size_t i = count;
    if (count >= NEAREST_EDGES) {
        i = NEAREST_EDGES - 1;
        if (found.distance >= nearest[i].distance)
            return;
    }
    for (; i > 0 && found.distance < nearest[i - 1].distance; i--)
        nearest[i] = nearest[i - 1];
    nearest[i] = found;
}

/* Shortens the edge to an adjacent print, so that it is not crowded out in a large collection.
 *
 * The more prints there are, the more non-mates come nearer than a mate by chance. But an adjacent
 * print is as likely to be a mate in a large collection as in a small one. So its place in the
 * order of distance is scaled down to a collection of SMALL_COLLECTION prints. If it is then among
 * the nearest, it takes the distance of the print that really has that place.
 *
 * `nearer` of the `compared` prints are nearer than it. For example, 300 of 6400 scale to 3 of 64,
 * so the edge becomes as short as nearest[3]. */
static void favour_adjacent(edge *adjacent, size_t nearer, size_t compared,
                            const edge nearest[NEAREST_EDGES])
{
    if (compared <= SMALL_COLLECTION)
        return;
    size_t place = nearer * SMALL_COLLECTION / compared;
    if (place < NEAREST_EDGES)
        adjacent->distance = nearest[place].distance;
}

static size_t reach_back(size_t index, size_t steps)
{
    return index > steps ? index - steps : 0;
}

static ridgez_status find_edges(void *context, size_t from)
{
    const graph *mates = context;
    const rdz_prints *prints = mates->prints;
    edge *nearest = mates->edges + from * EDGES_PER_PRINT;
    edge *adjacent = nearest + NEAREST_EDGES;

    size_t adjacent_count = 0;
    for (size_t to = reach_back(from, ADJACENT_EACH_SIDE);
         to <= from + ADJACENT_EACH_SIDE && to < prints->new_count; to++)
        if (to != from)
            adjacent[adjacent_count++] = measure(prints, from, to);

    size_t compared = 0;
    size_t nearer[ADJACENT_EDGES] = {0}; /* how many prints are nearer than each adjacent one */
    for (size_t to = reach_back(from, HORIZON); to <= from + HORIZON && to < prints->all.count;
         to++) {
        edge found = measure(prints, from, to);
        if (found.from == found.to)
            continue;
        keep_nearest(nearest, compared, found);
        compared++;
        for (size_t i = 0; i < adjacent_count; i++)
            nearer[i] += found.distance < adjacent[i].distance;
    }
    for (size_t i = 0; i < adjacent_count; i++)
        favour_adjacent(&adjacent[i], nearer[i], compared, nearest);
    return RIDGEZ_OK;
}

/* ---- The clustering. */

/* Each print has one of these. A group is a linked list of prints, which starts at its leader. */
typedef struct {
    size_t leader;
    size_t next;
    /* Of a leader. Any other print has the size 0. */
    size_t last;
    unsigned size;
} membership;

/* The indices break ties, so that the order does not depend on qsort. */
static int by_distance(const void *first, const void *second)
{
    const edge *a = first;
    const edge *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

/* Appends the group at the edge's far end to the one at its near end, if there is room. */
static void join(membership *groups, edge between)
{
    size_t leader = groups[between.from].leader;
    size_t first_taken = groups[between.to].leader;
    membership *kept = &groups[leader];
    membership *taken = &groups[first_taken];
    if (kept == taken || kept->size + taken->size > RDZ_MAX_GROUP)
        return;
    size_t print = first_taken;
    for (unsigned i = 0; i < taken->size; i++) {
        groups[print].leader = leader;
        print = groups[print].next;
    }
    groups[kept->last].next = first_taken;
    kept->last = taken->last;
    kept->size += taken->size;
    taken->size = 0;
}

static ridgez_status cluster(rdz_task *task, const rdz_prints *prints, membership *groups)
{
    size_t edge_count = prints->new_count * EDGES_PER_PRINT;
    graph mates = {.prints = prints, .edges = calloc(edge_count, sizeof *mates.edges)};
    if (!mates.edges)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status =
        rdz_task_run(task, "shortlisting", prints->new_count, find_edges, &mates);
    if (!status) {
        qsort(mates.edges, edge_count, sizeof *mates.edges, by_distance);
        for (size_t i = 0; i < prints->all.count; i++)
            groups[i] = (membership){.leader = i, .last = i, .size = 1};
        for (size_t i = 0; i < edge_count; i++)
            join(groups, mates.edges[i]);
    }
    free(mates.edges);
    return status;
}

ridgez_status rdz_for_each_group(rdz_plan *plan, const rdz_prints *prints,
                                 rdz_group_handler *handler)
{
    rdz_task *task = &plan->writer->task;
    membership *groups = calloc(prints->all.count, sizeof *groups);
    if (!groups)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = cluster(task, prints, groups);
    if (!status)
        status = rdz_task_stage(task, "matching", prints->all.count);
    for (size_t leader = 0; leader < prints->all.count && !status; leader++) {
        rdz_member *members[RDZ_MAX_GROUP];
        unsigned size = groups[leader].size;
        size_t print = leader;
        for (unsigned i = 0; i < size; i++) {
            members[i] = prints->all.at[print];
            print = groups[print].next;
        }
        /* A print that is alone in its group has nothing to choose from. */
        status = size > 1 ? handler(plan, members, size) : rdz_task_advance(task, size);
    }
    free(groups);
    return status;
}
