/* Sorting the prints into groups that are small enough to match in memory, and that keep the
 * impressions of a finger together. Each print nominates those with the nearest descriptors, and
 * its neighbours in the listing. The closest pairs are then joined first, while they fit. */
#include "codec/archive/forest.h"
#include "codec/archive/members.h"

#include <stdlib.h>

enum {
    NEAREST = 8,
    NEIGHBOURS = 4, /* on each side */
    NOMINEES = NEAREST + 2 * NEIGHBOURS,
    /* A neighbour is ranked as if the listing had only so many prints. */
    NEIGHBOURHOOD = 64,
    /* Descriptors are compared this far along the listing, which keeps the time linear for good. */
    HORIZON = 1 << 17
};

typedef struct {
    uint32_t distance, a, b; /* a equals b in an unused one */
} nomination;

typedef struct {
    size_t leader, next, last; /* the last two chain the members, starting at the leader */
    unsigned size;
} grouping;

typedef struct {
    const rdz_packer *packer;
    nomination *nominations; /* NOMINEES for each print of the listing */
} ballot;

static void keep_nearest(nomination nearest[NEAREST], size_t *count, nomination candidate)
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

static nomination measure(const rdz_member *members, size_t a, size_t b)
{
    if (a == b || !members[b].descriptor)
        return (nomination){0};
    return (nomination){rdz_descriptor_distance(members[a].descriptor, members[b].descriptor),
                        (uint32_t)a, (uint32_t)b};
}

static ridgez_status nominate(void *context, size_t index)
{
    const ballot *b = context;
    const rdz_packer *packer = b->packer;
    if (!packer->members[index].descriptor)
        return RIDGEZ_OK;
    nomination *nearest = b->nominations + index * NOMINEES, *neighbours = nearest + NEAREST;
    size_t near_count = 0, neighbour_count = 0, compared = 0, closer[2 * NEIGHBOURS] = {0};
    for (size_t i = index > NEIGHBOURS ? index - NEIGHBOURS : 0;
         i <= index + NEIGHBOURS && i < packer->listed; i++)
        if (i != index)
            neighbours[neighbour_count++] = measure(packer->members, index, i);
    for (size_t i = index > HORIZON ? index - HORIZON : 0;
         i <= index + HORIZON && i < packer->count; i++) {
        nomination candidate = measure(packer->members, index, i);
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
    const nomination *p = first, *q = second;
    if (p->distance != q->distance)
        return p->distance < q->distance ? -1 : 1;
    if (p->a != q->a)
        return p->a < q->a ? -1 : 1;
    return (p->b > q->b) - (p->b < q->b);
}

static void join(grouping *groups, size_t a, size_t b)
{
    grouping *kept = &groups[groups[a].leader], *taken = &groups[groups[b].leader];
    if (kept == taken || kept->size + taken->size > RDZ_MAX_GROUP)
        return;
    groups[kept->last].next = taken->leader;
    kept->last = taken->last;
    kept->size += taken->size;
    for (size_t i = taken->leader; taken->size; taken->size--, i = groups[i].next)
        groups[i].leader = kept->leader;
}

static ridgez_status match_groups(rdz_packer *packer, const grouping *groups)
{
    ridgez_status status = RIDGEZ_OK;
    packer->settings.begin("matching", (uint64_t)packer->count * RDZ_MATCH_STEPS);
    for (size_t leader = 0; leader < packer->count && !status; leader++) {
        rdz_member *members[RDZ_MAX_GROUP];
        unsigned size = groups[leader].size;
        for (size_t n = 0, i = leader; n < size; n++, i = groups[i].next)
            members[n] = &packer->members[i];
        if (size > 1)
            status = rdz_match_group(packer, members, size);
        else
            packer->settings.advance(size * RDZ_MATCH_STEPS);
    }
    return status;
}

ridgez_status rdz_find_references(rdz_packer *packer)
{
    size_t count = packer->listed * NOMINEES;
    ballot b = {packer, calloc(count + 1, sizeof *b.nominations)};
    grouping *groups = calloc(packer->count + 1, sizeof *groups);
    ridgez_status status = b.nominations && groups ? rdz_packer_run(packer, "shortlisting",
                                                                    packer->listed, nominate, &b)
                                                   : RIDGEZ_ERROR_MEMORY;
    if (!status) {
        for (size_t i = 0; i < packer->count; i++)
            groups[i] = (grouping){.leader = i, .last = i, .size = 1};
        qsort(b.nominations, count, sizeof *b.nominations, by_distance);
        for (size_t i = 0; i < count; i++)
            join(groups, b.nominations[i].a, b.nominations[i].b);
        status = match_groups(packer, groups);
    }
    free(b.nominations);
    free(groups);
    return status;
}
