/* Step 4 of the plan: sorting the prints into groups that are small enough to hold in memory, and
 * that keep the impressions of a finger together.
 *
 * No pixels are compared here. Near copies save most, so they are joined first (near_copies.h).
 * Then each new print gets an edge to the prints whose descriptors are nearest (nearest.h), and to
 * the *adjacent* prints, which arrived just after it. Single-linkage clustering takes the edges
 * from the shortest on, and joins the groups at their ends unless the result would have more than
 * RDZ_MAX_GROUP prints. All of this takes linear time, but for one sort of the edges.
 *
 * Groups fill up, so an edge between mates must come before most of those between other prints. Two
 * corrections of an edge's length see to that: usual_distance and adjacent_bonus. */
#include "codec/archive/plan/forest.h"
#include "codec/archive/plan/near_copies.h"
#include "codec/archive/plan/nearest.h"
#include "codec/archive/plan/steps.h"

#include <stdlib.h>

enum {
    ADJACENT = 4, /* prints are adjacent if they arrived at most so far apart */
    EDGES_PER_PRINT = RDZ_NEAREST + ADJACENT,
    MAX_ADJACENT_BONUS = RDZ_UNRELATED / 8
};

typedef struct {
    int32_t length;    /* in the units of a distance between descriptors; it may be below 0 */
    uint32_t from, to; /* indices of prints */
} edge;

typedef struct {
    const rdz_prints *prints;
    rdz_shortlist *shortlists; /* for each print */
    edge *edges;
    size_t edge_count;
} graph;

/* ---- The edges. */

/* The mean distance from a print to its nearest. Some descriptors are near to many others, and some
 * are far even from their mates. So an edge is measured against what is usual at its two ends. */
static int32_t usual_distance(const rdz_shortlist *list)
{
    uint32_t sum = 0;
    for (unsigned i = 0; i < list->count; i++)
        sum += list->at[i].distance;
    return list->count ? (int32_t)(sum / list->count) : RDZ_UNRELATED;
}

/* By how much the edge to an adjacent print is shortened. In a sorted collection such a print is
 * likely to be a mate, but in a shuffled one it would only take a mate's room. So the bonus follows
 * the share of the prints whose nearest is adjacent. */
static int32_t adjacent_bonus(const graph *mates)
{
    uint64_t listed = 0;
    uint64_t adjacent = 0;
    for (size_t from = 0; from < mates->prints->new_count; from++) {
        const rdz_shortlist *list = &mates->shortlists[from];
        if (!list->count)
            continue;
        const size_t to = list->at[0].print;
        listed++;
        adjacent += to <= from + ADJACENT && from <= to + ADJACENT;
    }
    return listed ? (int32_t)(MAX_ADJACENT_BONUS * adjacent / listed) : 0;
}

static void add_edge(graph *mates, size_t from, rdz_neighbour to, int32_t bonus)
{
    const int32_t usual_from = usual_distance(&mates->shortlists[from]);
    const int32_t usual_to = usual_distance(&mates->shortlists[to.print]);
    const int32_t length = (int32_t)to.distance - (usual_from + usual_to) / 2 - bonus;
    mates->edges[mates->edge_count++] = (edge){length, (uint32_t)from, to.print};
}

static void add_adjacent_edge(graph *mates, size_t from, size_t to, int32_t bonus)
{
    const rdz_analysis *a = mates->prints->all.at[from]->analysis;
    const rdz_analysis *b = mates->prints->all.at[to]->analysis;
    if (a->kind != b->kind || !a->seeks_mates || !b->seeks_mates)
        return;
    const uint32_t distance = rdz_descriptor_distance(&a->descriptor, &b->descriptor);
    add_edge(mates, from, (rdz_neighbour){distance, (uint32_t)to}, bonus);
}

static void add_edges(graph *mates)
{
    const size_t new_count = mates->prints->new_count;
    const int32_t bonus = adjacent_bonus(mates);
    for (size_t from = 0; from < new_count; from++) {
        const rdz_shortlist *list = &mates->shortlists[from];
        for (unsigned i = 0; i < list->count; i++)
            add_edge(mates, from, list->at[i], 0);
        for (size_t to = from + 1; to <= from + ADJACENT && to < new_count; to++)
            add_adjacent_edge(mates, from, to, bonus);
    }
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
static int by_length(const void *first, const void *second)
{
    const edge *a = first;
    const edge *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

/* Appends the second print's group to the first one's, if there is room. */
static void join(void *context, size_t first, size_t second)
{
    membership *groups = context;
    size_t leader = groups[first].leader;
    size_t first_taken = groups[second].leader;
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

static ridgez_status join_mates(rdz_task *task, const rdz_prints *prints, membership *groups)
{
    graph mates = {.prints = prints,
                   .shortlists = calloc(prints->all.count, sizeof *mates.shortlists),
                   .edges = calloc(prints->new_count, EDGES_PER_PRINT * sizeof *mates.edges)};
    ridgez_status status = RIDGEZ_ERROR_MEMORY;
    if (mates.shortlists && mates.edges)
        status = rdz_find_nearest(task, &prints->all, mates.shortlists);
    if (!status) {
        add_edges(&mates);
        qsort(mates.edges, mates.edge_count, sizeof *mates.edges, by_length);
        for (size_t i = 0; i < mates.edge_count; i++)
            join(groups, mates.edges[i].from, mates.edges[i].to);
    }
    free(mates.shortlists);
    free(mates.edges);
    return status;
}

static ridgez_status cluster(rdz_task *task, const rdz_prints *prints, membership *groups)
{
    for (size_t i = 0; i < prints->all.count; i++)
        groups[i] = (membership){.leader = i, .last = i, .size = 1};
    ridgez_status status = rdz_link_near_copies(&prints->all, join, groups);
    if (!status)
        status = join_mates(task, prints, groups);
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
        bool has_new_print = false;
        size_t print = leader;
        for (unsigned i = 0; i < size; i++) {
            has_new_print |= print < prints->new_count;
            members[i] = prints->all.at[print];
            print = groups[print].next;
        }
        bool has_choice = size > 1 && has_new_print;
        status = has_choice ? handler(plan, members, size) : rdz_task_advance(task, size);
    }
    free(groups);
    return status;
}
