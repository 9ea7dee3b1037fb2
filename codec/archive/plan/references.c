/* Finding the references within a group of prints.
 *
 * Aligning a pair is cheap and coding it is dear. So the likely pairs are aligned, each alignment
 * gives an estimate of the bits that it would save, and the forest of references is chosen by
 * those estimates. Only then is each print coded, given its parent. */
#include "codec/archive/plan/forest.h"
#include "codec/archive/write/writer.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEAREST = 8, /* by descriptor, aligned with each print */
    /* A grey print takes long to decode and gains little from a mate. So its chains are shorter,
     * and it is not tried with a mate that promises less than one part in so many of its bytes. */
    GREY_DEPTH = 2,
    GREY_LEAST_SHARE = 400
};

/* A set of prints is a word with a bit for each. Job x of a step writes only what belongs to x. */
typedef struct {
    ridgez_archive_writer *writer;
    rdz_member **members;
    rdz_forest forest;
    uint64_t wanted[RDZ_MAX_GROUP]; /* each y that the next step is to align x with */
    uint64_t tried[RDZ_MAX_GROUP];  /* those that it has been aligned with */
    ridgez_alignment *alignments[RDZ_MAX_GROUP][RDZ_MAX_GROUP]; /* NULL unless they align */
    rdz_gains savings;
    unsigned parents[RDZ_MAX_GROUP];
    rdz_members unloaded; /* the old members that must be decoded again */
} group;

static ridgez_status for_each_print(group *g, rdz_job *job)
{
    return rdz_task_run(&g->writer->task, NULL, g->forest.count, job, g);
}

static ridgez_status load_old(void *context, const rdz_visit *visit)
{
    group *g = context;
    return visit->status ? visit->status
                         : rdz_member_load(g->writer, g->unloaded.at[visit->index],
                                           rdz_cursor_content(visit->cursor));
}

static ridgez_status load_new(void *context, size_t x)
{
    group *g = context;
    return rdz_member_load(g->writer, g->members[x], NULL);
}

static ridgez_status load_prints(group *g)
{
    ridgez_status status = RIDGEZ_OK;
    for (unsigned x = 0; x < g->forest.count && !status; x++)
        if (g->forest.old[x] && !g->members[x]->loaded)
            status = rdz_members_add(&g->unloaded, g->members[x]);
    if (!status)
        status = rdz_visit_members(g->writer, NULL, &g->unloaded, load_old, g);
    return status ? status : for_each_print(g, load_new);
}

/* Asks for a pair unless it has been tried either way round. An old print can only be the y. */
static void want_pair(group *g, unsigned a, unsigned b)
{
    unsigned x = g->forest.old[a] ? b : a, y = a + b - x;
    if (x != y && !g->forest.old[x] && !(g->tried[x] & rdz_bit(y)) &&
        !((g->tried[y] | g->wanted[y]) & rdz_bit(x)))
        g->wanted[x] |= rdz_bit(y);
}

static ridgez_status align_pair(group *g, size_t x, unsigned y)
{
    const ridgez_print *first = g->members[x]->loaded->print,
                       *second = g->members[y]->loaded->print;
    ridgez_alignment alignment;
    ridgez_status status = rdz_align_quickly(first, second, &alignment);
    double bits = 0;
    if (!status && alignment.aligned)
        status = rdz_alignment_saving(first, second, &alignment, &bits);
    if (status || !alignment.aligned)
        return status;
    g->alignments[x][y] = malloc(sizeof alignment);
    if (!g->alignments[x][y])
        return RIDGEZ_ERROR_MEMORY;
    *g->alignments[x][y] = alignment;
    const rdz_member *member = g->members[x];
    if (member->kind == RIDGEZ_KIND_BILEVEL ||
        bits / 8 * GREY_LEAST_SHARE >= (double)member->pieces->size)
        g->savings.of[x][y] = bits > 1 ? (uint32_t)bits : 1;
    return RIDGEZ_OK;
}

static ridgez_status align_wanted(void *context, size_t x)
{
    group *g = context;
    ridgez_status status = RIDGEZ_OK;
    for (unsigned y = 0; y < g->forest.count && !status; y++)
        if (g->wanted[x] & rdz_bit(y))
            status = align_pair(g, x, y);
    g->tried[x] |= g->wanted[x];
    g->wanted[x] = 0;
    return status;
}

static void want_nearest(group *g, unsigned x)
{
    uint32_t distances[RDZ_MAX_GROUP];
    for (unsigned y = 0; y < g->forest.count; y++)
        distances[y] =
            rdz_descriptor_distance(g->members[x]->descriptor, g->members[y]->descriptor);
    for (unsigned y = 0; y < g->forest.count; y++) {
        unsigned rank = 0;
        for (unsigned z = 0; z < g->forest.count; z++)
            rank +=
                z != x && (distances[z] < distances[y] || (distances[z] == distances[y] && z < y));
        if (rank < NEAREST)
            want_pair(g, x, y);
    }
}

static void want_mates_of_mates(group *g)
{
    uint64_t mates[RDZ_MAX_GROUP] = {0};
    for (unsigned x = 0; x < g->forest.count; x++)
        for (unsigned y = 0; y < g->forest.count; y++)
            mates[x] |= g->alignments[x][y] || g->alignments[y][x] ? rdz_bit(y) : 0;
    for (unsigned x = 0; x < g->forest.count; x++) {
        uint64_t finger = rdz_connected(mates, x);
        for (unsigned y = 0; y < x; y++)
            if (finger & rdz_bit(y))
                want_pair(g, x, y);
    }
}

static ridgez_status align_pairs(group *g)
{
    for (unsigned x = 0; x < g->forest.count; x++)
        if (!g->forest.old[x])
            want_nearest(g, x);
    ridgez_status status = for_each_print(g, align_wanted);
    if (status)
        return status;
    want_mates_of_mates(g);
    return for_each_print(g, align_wanted);
}

static void choose_parents(group *g)
{
    /* Two prints share about as much one way as the other. */
    for (unsigned x = 0; x < g->forest.count; x++)
        for (unsigned y = 0; y < g->forest.count; y++)
            if (g->alignments[x][y] && !g->forest.old[y])
                g->savings.of[y][x] = g->savings.of[x][y];
    rdz_forest_grow(&g->forest, &g->savings);
    rdz_forest_hang(&g->forest, &g->savings, g->parents);
}

static ridgez_status code_print(void *context, size_t x)
{
    group *g = context;
    unsigned y = g->parents[x];
    ridgez_alignment alignment = {0};
    if (g->alignments[x][y]) {
        alignment = *g->alignments[x][y];
    } else if (g->alignments[y][x]) {
        alignment = *g->alignments[y][x];
        rdz_alignment_reverse(&alignment);
    }
    ridgez_status status =
        g->forest.old[x]
            ? RIDGEZ_OK
            : rdz_member_code(g->writer, g->members[x], y == x ? NULL : g->members[y], &alignment);
    return status ? status : rdz_task_advance(&g->writer->task, 1);
}

ridgez_status rdz_match_group(ridgez_archive_writer *writer, rdz_member **members, unsigned count)
{
    group *g = calloc(1, sizeof *g);
    if (!g)
        return RIDGEZ_ERROR_MEMORY;
    g->writer = writer;
    g->members = members;
    g->forest.count = count;
    for (unsigned x = 0; x < count; x++) {
        g->forest.old[x] = members[x]->from != NULL;
        g->forest.depth[x] = members[x]->depth;
        unsigned unused = members[x]->kind == RIDGEZ_KIND_GREY ? RIDGEZ_MAX_DEPTH - GREY_DEPTH : 0;
        g->forest.height[x] = members[x]->depth_below > unused ? members[x]->depth_below : unused;
    }
    ridgez_status status = load_prints(g);
    if (!status)
        status = align_pairs(g);
    if (!status) {
        choose_parents(g);
        status = for_each_print(g, code_print);
    }
    for (unsigned x = 0; x < count; x++) {
        rdz_member_unload(members[x]);
        for (unsigned y = 0; y < count; y++)
            free(g->alignments[x][y]);
    }
    free((void *)g->unloaded.at);
    free(g);
    return status;
}
