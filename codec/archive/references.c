/* Finding the references within a group of prints. Aligning a pair is cheap and coding it is dear,
 * so many pairs are aligned, the best of them are coded, and the bytes decide. */
#include "codec/archive/forest.h"
#include "codec/archive/members.h"
#include "codec/stream/encode.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEAREST = 8,       /* by descriptor, aligned with each print */
    CODED_FORESTS = 3, /* of the best alignments, with no pair in common */
    SCORE_STEPS = 16,
    /* A reference must be worth its distance field, and the risk of depending on another entry. */
    DISTANCE_BYTES = 3,
    LEAST_SAVING_SHARE = 200
};

/* Sets of prints are bits. Job x of a step writes only what belongs to print x. */
typedef struct {
    rdz_packer *packer;
    rdz_member **members;
    rdz_forest forest;
    ridgez_image images[RDZ_MAX_GROUP];
    ridgez_print *prints[RDZ_MAX_GROUP];
    uint64_t asked[RDZ_MAX_GROUP]; /* each y that the step is to try x with */
    uint64_t aligned[RDZ_MAX_GROUP], coded[RDZ_MAX_GROUP]; /* those that it was tried with */
    rdz_gains scores, savings;
    ridgez_buffer streams[RDZ_MAX_GROUP][RDZ_MAX_GROUP];
    unsigned parents[RDZ_MAX_GROUP];
} group;

static ridgez_status run(group *g, rdz_step *step)
{
    ridgez_status status = rdz_packer_run(g->packer, NULL, g->forest.count, step, g);
    memset(g->asked, 0, sizeof g->asked);
    return status;
}

static ridgez_status load(void *context, size_t x)
{
    group *g = context;
    ridgez_image *image = &g->images[x];
    ridgez_status status = rdz_member_image(g->packer, g->members[x], image);
    return status ? status : ridgez_print_create(image, &g->prints[x]);
}

/* Asks for a pair unless it has been tried either way round. An old print can only be the y. */
static void ask(group *g, const uint64_t *tried, unsigned a, unsigned b)
{
    unsigned x = g->forest.old[a] ? b : a, y = a + b - x;
    if (x != y && !g->forest.old[x] && !(tried[x] & rdz_bit(y)) &&
        !((tried[y] | g->asked[y]) & rdz_bit(x)))
        g->asked[x] |= rdz_bit(y);
}

static ridgez_status align_asked(void *context, size_t x)
{
    group *g = context;
    ridgez_status status = RIDGEZ_OK;
    g->aligned[x] |= g->asked[x];
    for (unsigned y = 0; y < g->forest.count && !status; y++) {
        ridgez_alignment alignment = {0};
        if (g->asked[x] & rdz_bit(y))
            status = rdz_align_quickly(g->prints[x], g->prints[y], &alignment);
        if (!status && alignment.aligned)
            g->scores.of[x][y] = (uint32_t)(alignment.score * SCORE_STEPS);
    }
    return status;
}

static void ask_nearest(group *g, unsigned x)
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
            ask(g, g->aligned, x, y);
    }
}

static void ask_mates_of_mates(group *g)
{
    uint64_t mates[RDZ_MAX_GROUP] = {0};
    for (unsigned x = 0; x < g->forest.count; x++)
        for (unsigned y = 0; y < g->forest.count; y++)
            mates[x] |= g->scores.of[x][y] || g->scores.of[y][x] ? rdz_bit(y) : 0;
    for (unsigned x = 0; x < g->forest.count; x++) {
        uint64_t finger = rdz_connected(mates, x);
        for (unsigned y = 0; y < x; y++)
            if (finger & rdz_bit(y))
                ask(g, g->aligned, x, y);
    }
}

static ridgez_status align_pairs(group *g)
{
    for (unsigned x = 0; x < g->forest.count; x++)
        if (!g->forest.old[x])
            ask_nearest(g, x);
    ridgez_status status = run(g, align_asked);
    ask_mates_of_mates(g);
    return status ? status : run(g, align_asked);
}

static ridgez_options options_given(const group *g, unsigned y)
{
    ridgez_options options = g->packer->options;
    options.given = &g->images[y].bitmap;
    options.omap = RIDGEZ_OMAP_NONE; /* Y tells the orientation */
    return options;
}

static ridgez_status code_pair(group *g, size_t x, unsigned y)
{
    ridgez_alignment alignment;
    ridgez_status status = rdz_align_quickly(g->prints[x], g->prints[y], &alignment);
    if (status || !alignment.aligned)
        return status;
    rdz_warp warp;
    ridgez_buffer *stream = &g->streams[x][y];
    ridgez_options options = options_given(g, y);
    status = rdz_alignment_warp(g->prints[x], g->prints[y], &alignment, &warp);
    if (!status)
        status = rdz_compress_warped(&g->images[x], &options, &warp, stream);
    size_t plain = g->members[x]->stream.size, cost = stream->size + DISTANCE_BYTES;
    if (!status && cost + plain / LEAST_SAVING_SHARE < plain)
        g->savings.of[x][y] = (uint32_t)(plain - cost);
    return rdz_if_fatal(status);
}

static ridgez_status code_asked(void *context, size_t x)
{
    group *g = context;
    ridgez_status status = RIDGEZ_OK;
    g->coded[x] |= g->asked[x];
    for (unsigned y = 0; y < g->forest.count && !status; y++)
        if (g->asked[x] & rdz_bit(y))
            status = code_pair(g, x, y);
    return status;
}

static ridgez_status code_best_pairs(group *g)
{
    for (int i = 0; i < CODED_FORESTS; i++) {
        rdz_forest_grow(&g->forest, &g->scores);
        for (unsigned x = 0; x < g->forest.count; x++) {
            for (unsigned y = 0; y < g->forest.count; y++) {
                if (g->forest.joined[x] & rdz_bit(y) && g->scores.of[x][y]) {
                    ask(g, g->coded, x, y);
                    g->scores.of[x][y] = 0;
                }
            }
        }
    }
    return run(g, code_asked);
}

static ridgez_status adopt_parent(void *context, size_t x)
{
    group *g = context;
    unsigned y = g->parents[x];
    if (y == x)
        return RIDGEZ_OK;
    rdz_member *member = g->members[x];
    member->stored.kind = RDZ_CONDITIONAL;
    member->parent = g->members[y];
    ridgez_options options = options_given(g, y);
    return rdz_spool_verified(g->packer, &g->streams[x][y], &options, &g->images[x],
                              &member->stream);
}

/* Codes the pairs of the forest the other way round too, since the roots depend on it. */
static ridgez_status choose_parents(group *g)
{
    rdz_forest_grow(&g->forest, &g->savings);
    for (unsigned x = 0; x < g->forest.count; x++)
        g->asked[x] = g->forest.old[x] ? 0 : g->forest.joined[x] & ~g->coded[x];
    ridgez_status status = run(g, code_asked);
    rdz_forest_hang(&g->forest, &g->savings, g->parents);
    return status ? status : run(g, adopt_parent);
}

static void free_group(group *g)
{
    for (unsigned x = 0; x < g->forest.count; x++) {
        ridgez_image_free(&g->images[x]);
        ridgez_print_free(g->prints[x]);
        for (unsigned y = 0; y < g->forest.count; y++)
            ridgez_buffer_free(&g->streams[x][y]);
    }
    free(g);
}

ridgez_status rdz_match_group(rdz_packer *packer, rdz_member **members, unsigned count)
{
    group *g = calloc(1, sizeof *g);
    if (!g)
        return RIDGEZ_ERROR_MEMORY;
    g->packer = packer;
    g->members = members;
    g->forest.count = count;
    for (unsigned x = 0; x < count; x++) {
        g->forest.old[x] = members[x]->stored.entry.position != 0;
        g->forest.depth[x] = members[x]->depth;
    }
    ridgez_status status = run(g, load);
    if (!status)
        status = align_pairs(g);
    if (!status)
        status = code_best_pairs(g);
    if (!status)
        status = choose_parents(g);
    free_group(g);
    return status;
}
