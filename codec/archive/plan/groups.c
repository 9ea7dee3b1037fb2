/* Sorting the prints into groups that are small enough to match in memory, and that keep the
 * impressions of a finger together.
 *
 * Each new print gets an edge to those with the nearest descriptors, and to its neighbours in the
 * order of arrival. Single-linkage clustering then joins the shortest edges first, while the groups
 * stay within their size. */
#include "codec/archive/plan/forest.h"
#include "codec/archive/write/writer.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEAREST = 8,
    NEIGHBOURS = 4, /* on each side */
    EDGES = NEAREST + 2 * NEIGHBOURS,
    /* Neighbours are often mates, so one is ranked as if there were only this many prints. */
    NEIGHBOURHOOD = 64,
    /* Descriptors are compared this far along the prints, which keeps the time linear for good. */
    HORIZON = 1 << 17,

    /* An old entry must be decoded to be matched. So only some are, whose number follows the size
     * of the change and not that of the archive: those next to a new name, and the latest. */
    OLD_NEIGHBOURS = 2, /* on each side */
    LATEST = 64,
    FEW_PRINTS = 4, /* for so many new ones, the old trees are screened by their tops */
    TOP_DEPTH = 1,
    LATEST_LOOKS = 4 * LATEST /* among so many entries of all kinds */
};

typedef struct {
    uint32_t distance, a, b; /* a equals b in an unused one */
} edge;

/* Each print has one. The last three count only for a group's leader. */
typedef struct {
    size_t leader, next; /* the next print of its group */
    size_t last;
    unsigned size;
} membership;

typedef struct {
    ridgez_archive_writer *writer;
    rdz_members prints; /* the new ones, and then the old */
    size_t new_count;
    edge *edges; /* EDGES for each new print */
} grouping;

static void mark_old_neighbours(const ridgez_archive_writer *writer, const char *name)
{
    const ridgez_entry *files = writer->old->table.entries;
    size_t count = writer->old->file_count, at = rdz_entries_before(files, count, name);
    for (size_t i = at > OLD_NEIGHBOURS ? at - OLD_NEIGHBOURS : 0;
         i < at + OLD_NEIGHBOURS && i < count; i++) {
        rdz_member *member = rdz_member_find(writer, files[i].name);
        if (member)
            member->candidate = true;
    }
}

/* Whether an old member can be the reference of a new print of one of these kinds, a bit for each.
 * It notes the member's depth and tree. */
static ridgez_status check_old_member(rdz_member *member, unsigned kinds, bool *usable)
{
    rdz_chain chain;
    ridgez_entry entry = rdz_member_origin(member);
    ridgez_status status = rdz_chain_read(member->from, &entry, &chain);
    *usable = !status && chain.links[0]->stored.type <= RDZ_RECORD_CONDITIONAL &&
              chain.depth < RIDGEZ_MAX_DEPTH && kinds >> chain.links[0]->kind & 1;
    member->depth = chain.depth;
    member->tree = status ? 0 : chain.links[chain.length - 1]->stored.entry.position;
    return rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

/* Lists the old members to match with. An orphan has had its own marked already. Grey entries take
 * too long to decode for the latest to be worth a try. */
static ridgez_status choose_old_members(const grouping *g, rdz_members *chosen)
{
    const unsigned bilevel = 1U << RIDGEZ_KIND_BILEVEL;
    unsigned kinds = 0;
    size_t latest = 0, looks = LATEST_LOOKS;
    for (size_t i = 0; i < g->new_count; i++) {
        const rdz_member *print = g->prints.at[i];
        bool orphan = print->origin;
        kinds |= 1U << print->kind;
        latest = !orphan && print->kind == RIDGEZ_KIND_BILEVEL ? LATEST : latest;
        if (g->writer->before && !orphan)
            mark_old_neighbours(g->writer, print->name);
    }
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = g->writer->members.count; i-- > 0 && !status;) {
        rdz_member *member = g->writer->members.at[i];
        if (!member->present || !member->from || member->depth_unknown ||
            !(member->candidate || (latest && looks)))
            continue;
        bool usable;
        status = check_old_member(member, member->candidate ? kinds : bilevel, &usable);
        looks -= !member->candidate;
        latest -= !member->candidate && usable;
        if (usable)
            status = rdz_members_add(chosen, member);
    }
    return status;
}

typedef struct {
    ridgez_archive_writer *writer;
    rdz_members members;
} old_members;

/* An old entry that cannot be read is of no use here, and no reason to stop. */
static ridgez_status analyse_old(void *context, const rdz_visit *visit)
{
    const old_members *old = context;
    if (visit->status)
        return rdz_is_fatal(visit->status) ? visit->status : RIDGEZ_OK;
    return rdz_member_analyse(old->writer, old->members.at[visit->index],
                              rdz_cursor_content(visit->cursor));
}

static ridgez_status add_prints(grouping *g, const rdz_members *members)
{
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < members->count && !status; i++)
        if (members->at[i]->present && members->at[i]->descriptor)
            status = rdz_members_add(&g->prints, members->at[i]);
    return status;
}

static ridgez_status add_old_prints(grouping *g, const rdz_members *members)
{
    old_members old = {g->writer, *members};
    ridgez_status status =
        rdz_visit_members(g->writer, "reading the archive", members, analyse_old, &old);
    return status ? status : add_prints(g, members);
}

static bool same_tree(const rdz_member *a, const rdz_member *b)
{
    return a->from == b->from && a->tree == b->tree;
}

/* Whether an old print may be of the finger of a new one. Which prints stay loaded when memory is
 * short depends on the threads, and the archive must not. */
static ridgez_status screen(const grouping *g, const rdz_member *old, bool *promising)
{
    *promising = g->writer->memory_full || !old->descriptor;
    for (size_t i = 0; i < g->new_count && !*promising; i++) {
        ridgez_alignment alignment;
        ridgez_status status =
            rdz_align_quickly(g->prints.at[i]->loaded->print, old->loaded->print, &alignment);
        if (status)
            return status;
        *promising = alignment.aligned;
    }
    return RIDGEZ_OK;
}

/* A tree of references holds one finger. So only its top is decoded at first, and the rest only if
 * a new print aligns with some of that, or if its top is not among the chosen. */
static ridgez_status screen_old_prints(grouping *g, const rdz_members *chosen)
{
    rdz_members tops = {0}, rest = {0};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < chosen->count && !status; i++)
        if (chosen->at[i]->depth <= TOP_DEPTH)
            status = rdz_members_add(&tops, chosen->at[i]);
    if (!status)
        status = add_old_prints(g, &tops);
    for (size_t t = 0; t < tops.count && !status; t++)
        status = screen(g, tops.at[t], &tops.at[t]->candidate);
    for (size_t i = 0; i < chosen->count && !status; i++) {
        bool has_top = false, promising = false;
        for (size_t t = 0; t < tops.count; t++) {
            has_top |= same_tree(tops.at[t], chosen->at[i]);
            promising |= same_tree(tops.at[t], chosen->at[i]) && tops.at[t]->candidate;
        }
        if (chosen->at[i]->depth > TOP_DEPTH && (promising || !has_top))
            status = rdz_members_add(&rest, chosen->at[i]);
    }
    if (!status)
        status = add_old_prints(g, &rest);
    free((void *)tops.at);
    free((void *)rest.at);
    return status;
}

static ridgez_status list_prints(grouping *g)
{
    rdz_members chosen = {0};
    ridgez_status status = add_prints(g, &g->writer->members);
    g->new_count = g->prints.count;
    if (!status && g->new_count)
        status = choose_old_members(g, &chosen);
    if (!status)
        status =
            g->new_count <= FEW_PRINTS ? screen_old_prints(g, &chosen) : add_old_prints(g, &chosen);
    free((void *)chosen.at);
    return status;
}

/* An insertion into a sorted list of at most NEAREST. */
static void keep_nearest(edge nearest[NEAREST], size_t *count, edge candidate)
{
    size_t i = *count;
    if (i < NEAREST)
        ++*count;
    else if (candidate.distance >= nearest[--i].distance)
        return;
    for (; i > 0 && candidate.distance < nearest[i - 1].distance; i--)
        nearest[i] = nearest[i - 1];
    nearest[i] = candidate;
}

static edge measure(const grouping *g, size_t a, size_t b)
{
    const rdz_member *first = g->prints.at[a], *second = g->prints.at[b];
    if (a == b || first->kind != second->kind)
        return (edge){0};
    return (edge){rdz_descriptor_distance(first->descriptor, second->descriptor), (uint32_t)a,
                  (uint32_t)b};
}

static ridgez_status find_edges(void *context, size_t index)
{
    const grouping *g = context;
    edge *nearest = g->edges + index * EDGES, *neighbours = nearest + NEAREST;
    size_t near_count = 0, neighbour_count = 0, compared = 0;
    size_t closer[2 * NEIGHBOURS] = {0}; /* how many prints are nearer than each neighbour */
    for (size_t i = index > NEIGHBOURS ? index - NEIGHBOURS : 0;
         i <= index + NEIGHBOURS && i < g->new_count; i++)
        if (i != index)
            neighbours[neighbour_count++] = measure(g, index, i);
    for (size_t i = index > HORIZON ? index - HORIZON : 0;
         i <= index + HORIZON && i < g->prints.count; i++) {
        edge candidate = measure(g, index, i);
        if (candidate.a == candidate.b)
            continue;
        compared++;
        keep_nearest(nearest, &near_count, candidate);
        for (size_t n = 0; n < neighbour_count; n++)
            closer[n] += candidate.distance < neighbours[n].distance;
    }
    for (size_t n = 0; n < neighbour_count && compared > NEIGHBOURHOOD; n++) {
        size_t rank = closer[n] * NEIGHBOURHOOD / compared;
        if (rank < NEAREST)
            neighbours[n].distance = nearest[rank].distance;
    }
    return RIDGEZ_OK;
}

static int by_distance(const void *first, const void *second)
{
    const edge *p = first, *q = second;
    if (p->distance != q->distance)
        return p->distance < q->distance ? -1 : 1;
    if (p->a != q->a)
        return p->a < q->a ? -1 : 1;
    return (p->b > q->b) - (p->b < q->b);
}

static void join(membership *groups, size_t a, size_t b)
{
    membership *kept = &groups[groups[a].leader], *taken = &groups[groups[b].leader];
    if (kept == taken || kept->size + taken->size > RDZ_MAX_GROUP)
        return;
    groups[kept->last].next = taken->leader;
    kept->last = taken->last;
    kept->size += taken->size;
    for (size_t i = taken->leader; taken->size; taken->size--, i = groups[i].next)
        groups[i].leader = kept->leader;
}

static ridgez_status match_groups(const grouping *g, const membership *groups)
{
    rdz_task *task = &g->writer->task;
    ridgez_status status = rdz_task_stage(task, "matching", g->prints.count);
    for (size_t leader = 0; leader < g->prints.count && !status; leader++) {
        rdz_member *members[RDZ_MAX_GROUP];
        unsigned size = groups[leader].size;
        for (size_t n = 0, i = leader; n < size; n++, i = groups[i].next)
            members[n] = g->prints.at[i];
        status =
            size > 1 ? rdz_match_group(g->writer, members, size) : rdz_task_advance(task, size);
    }
    return status;
}

static ridgez_status group_and_match(grouping *g)
{
    size_t count = g->new_count * EDGES;
    g->edges = calloc(count, sizeof *g->edges);
    membership *groups = calloc(g->prints.count, sizeof *groups);
    ridgez_status status = g->edges && groups ? rdz_task_run(&g->writer->task, "shortlisting",
                                                             g->new_count, find_edges, g)
                                              : RIDGEZ_ERROR_MEMORY;
    if (!status) {
        for (size_t i = 0; i < g->prints.count; i++)
            groups[i] = (membership){.leader = i, .last = i, .size = 1};
        qsort(g->edges, count, sizeof *g->edges, by_distance);
        for (size_t i = 0; i < count; i++)
            join(groups, g->edges[i].a, g->edges[i].b);
        status = match_groups(g, groups);
    }
    free(g->edges);
    free(groups);
    return status;
}

ridgez_status rdz_find_references(ridgez_archive_writer *writer)
{
    grouping g = {.writer = writer};
    ridgez_status status = list_prints(&g);
    if (!status && g.new_count)
        status = group_and_match(&g);
    free((void *)g.prints.at);
    return status;
}
