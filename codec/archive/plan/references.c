/* Steps 5 to 7 of the plan: choosing the references within one group of prints, and coding them.
 *
 * Aligning a pair is cheap, and coding it is dear. So the likely pairs are aligned, each alignment
 * gives an estimate of the bits that it would save, and forest.c chooses by those estimates. Only
 * then is each new print coded, by the one reference that was chosen for it.
 *
 * Near copies come first. Their landmarks give the shift, so they need no aligner. The other pairs
 * are aligned in two rounds. The first takes each new print with its nearest by descriptor. Two
 * prints that align are mates, and so are the mates of mates. The second round takes all such pairs
 * that the first has missed.
 *
 * As in the aligner, x is the print to be coded and y its reference. Here both are indices into the
 * group. A set of prints is a word with a bit for each. */
#include "codec/archive/plan/forest.h"
#include "codec/archive/plan/near_copies.h"
#include "codec/archive/plan/steps.h"
#include "codec/archive/write/code.h"
#include "codec/archive/write/images.h"
#include "lib/align/align.h"
#include "lib/base/integer.h"

#include <limits.h>
#include <stdlib.h>

enum {
    /* A print is a near copy if another repeats this share of its detail. With less, a mate may
     * save more. */
    LEAST_REPEATED_SHARE = RDZ_WHOLE_SHARE / 5,

    FIRST_ROUND_PAIRS = 8, /* the first round pairs each new print with so many of its nearest */

    /* A grey print takes long to decode, and gains little from a mate. So its chains are shorter,
     * and a mate counts only if it promises to save one part in so many of its bytes. */
    MAX_GREY_DEPTH = 2,
    LEAST_GREY_SAVING_PARTS = 400
};

/* The job for print x writes only to what belongs to x, or to a pair that only it aligns. So the
 * jobs need no lock. */
typedef struct {
    ridgez_archive_writer *writer;
    rdz_member **prints;
    unsigned count;
    rdz_members to_load; /* the old prints that are not in memory */

    uint64_t wanted[RDZ_MAX_GROUP]; /* each y that the next round is to align x with */
    uint64_t tried[RDZ_MAX_GROUP];  /* each y that is settled, aligned with x or not */
    ridgez_alignment *alignments[RDZ_MAX_GROUP][RDZ_MAX_GROUP]; /* at [x][y], if they align */
    rdz_savings savings;

    unsigned references[RDZ_MAX_GROUP]; /* x itself if it stands alone */
} matching;

static bool is_old(const matching *group, size_t x)
{
    return rdz_is_carried(group->prints[x]);
}

static ridgez_status for_each_print(matching *group, rdz_job *job)
{
    return rdz_task_run(&group->writer->task, NULL, group->count, job, group);
}

/* ---- Loading. */

static ridgez_status load_old(void *context, const rdz_visit *visit)
{
    matching *group = context;
    if (visit->status)
        return visit->status;
    return rdz_member_load(group->writer, group->to_load.at[visit->index],
                           rdz_cursor_content(visit->cursor));
}

static ridgez_status load_new(void *context, size_t x)
{
    matching *group = context;
    return rdz_member_load(group->writer, group->prints[x], NULL);
}

/* Old prints are visited together, so that they share the work on their own references. */
static ridgez_status load_prints(matching *group)
{
    ridgez_status status = RIDGEZ_OK;
    for (unsigned x = 0; x < group->count && !status; x++)
        if (is_old(group, x) && !group->prints[x]->analysis->loaded)
            status = rdz_members_add(&group->to_load, group->prints[x]);
    if (!status)
        status = rdz_visit_members(&group->writer->task, NULL, &group->to_load, load_old, group);
    if (!status)
        status = for_each_print(group, load_new);
    return status;
}

/* ---- Step 5: aligning. */

/* The pair is aligned only this way round. Two prints share about as much the other way. */
static ridgez_status keep_pair(matching *group, size_t x, unsigned y,
                               const ridgez_alignment *alignment, uint32_t saving)
{
    ridgez_alignment *kept = malloc(sizeof *kept);
    if (!kept)
        return RIDGEZ_ERROR_MEMORY;
    *kept = *alignment;
    group->alignments[x][y] = kept;
    group->savings.of[x][y] = saving;
    group->savings.of[y][x] = saving;
    return RIDGEZ_OK;
}

/* The detail that is repeated costs next to nothing, so it saves its share of the print's bits. */
static ridgez_status try_near_copy(matching *group, size_t x, unsigned y)
{
    const rdz_member *print = group->prints[x];
    const rdz_member *reference = group->prints[y];
    rdz_shift shift;
    if (!rdz_may_be_near_copies(print, reference, &shift))
        return RIDGEZ_OK;
    uint64_t share = rdz_repeated_share(&print->analysis->loaded->content.image,
                                        &reference->analysis->loaded->content.image, shift);
    if (share < LEAST_REPEATED_SHARE)
        return RIDGEZ_OK;
    const double matrix[] = {1, 0, shift.columns, 0, 1, shift.rows};
    ridgez_alignment alignment;
    if (ridgez_alignment_from_matrix(matrix, &alignment))
        return RIDGEZ_OK; /* no stream can hold such a shift */
    group->tried[x] |= rdz_bit(y);
    uint64_t bits = share * print->spooled.at[0].size * CHAR_BIT / RDZ_WHOLE_SHARE;
    return keep_pair(group, x, y, &alignment, (uint32_t)bits);
}

/* Of two new prints, the later one is the x. */
static ridgez_status find_near_copies(void *context, size_t x)
{
    matching *group = context;
    ridgez_status status = RIDGEZ_OK;
    for (unsigned y = 0; y < group->count && !status; y++)
        if (!is_old(group, x) && (y < x || is_old(group, y)))
            status = try_near_copy(group, x, y);
    return status;
}

static bool are_aligned(const matching *group, unsigned x, unsigned y)
{
    return group->alignments[x][y] || group->alignments[y][x];
}

static bool may_be_mates(const matching *group, unsigned x, unsigned y)
{
    return group->prints[x]->analysis->seeks_mates && group->prints[y]->analysis->seeks_mates;
}

/* Asks the next round for a pair. One way round is enough, and an old print can only be the y. */
static void want_pair(matching *group, unsigned a, unsigned b)
{
    unsigned x = is_old(group, a) ? b : a;
    unsigned y = is_old(group, a) ? a : b;
    if (x == y || is_old(group, x) || !may_be_mates(group, x, y))
        return;
    bool has_this_way = group->tried[x] & rdz_bit(y);
    bool has_other_way = (group->tried[y] | group->wanted[y]) & rdz_bit(x);
    if (!has_this_way && !has_other_way)
        group->wanted[x] |= rdz_bit(y);
}

static void want_nearest(matching *group, unsigned x)
{
    const rdz_descriptor *own = &group->prints[x]->analysis->descriptor;
    uint32_t distances[RDZ_MAX_GROUP];
    for (unsigned y = 0; y < group->count; y++) {
        distances[y] = UINT32_MAX; /* so that near copies do not crowd out the mates */
        if (may_be_mates(group, x, y) && !are_aligned(group, x, y))
            distances[y] = rdz_descriptor_distance(own, &group->prints[y]->analysis->descriptor);
    }
    for (unsigned y = 0; y < group->count; y++) {
        unsigned nearer = 0; /* how many prints come before y; the index breaks a tie */
        for (unsigned other = 0; other < group->count; other++) {
            bool wins_tie = distances[other] == distances[y] && other < y;
            if (other != x && (distances[other] < distances[y] || wins_tie))
                nearer++;
        }
        if (nearer < FIRST_ROUND_PAIRS)
            want_pair(group, x, y);
    }
}

static void want_mates_of_mates(matching *group)
{
    uint64_t mates[RDZ_MAX_GROUP] = {0};
    for (unsigned x = 0; x < group->count; x++)
        for (unsigned y = 0; y < group->count; y++)
            if (are_aligned(group, x, y))
                mates[x] |= rdz_bit(y);
    for (unsigned x = 0; x < group->count; x++) {
        uint64_t finger = rdz_connected(mates, x);
        for (unsigned y = 0; y < x; y++)
            if (finger & rdz_bit(y))
                want_pair(group, x, y);
    }
}

/* The saving as the forest takes it, where 0 rules a pair out.
 *
 * The test for a grey print is rough. `bits` is the estimate for the binarized prints, while the
 * size is that of the grey print's first stream, which is of the fast level (write/code.h). */
static uint32_t weigh_saving(const rdz_member *print, double bits)
{
    bool is_grey = print->analysis->kind != RIDGEZ_KIND_BILEVEL;
    double fast_size = (double)print->spooled.at[0].size;
    bool is_worth_grey_time = bits / CHAR_BIT * LEAST_GREY_SAVING_PARTS >= fast_size;
    if (is_grey && !is_worth_grey_time)
        return 0;
    return bits > 1 ? (uint32_t)bits : 1;
}

static ridgez_status align_pair(matching *group, size_t x, unsigned y)
{
    const ridgez_print *print = group->prints[x]->analysis->loaded->print;
    const ridgez_print *reference = group->prints[y]->analysis->loaded->print;
    ridgez_alignment alignment;
    ridgez_status status = rdz_align_quickly(print, reference, &alignment);
    if (status || !alignment.aligned)
        return status;
    double bits;
    status = rdz_alignment_saving(print, reference, &alignment, &bits);
    if (status)
        return status;
    return keep_pair(group, x, y, &alignment, weigh_saving(group->prints[x], bits));
}

static ridgez_status align_wanted(void *context, size_t x)
{
    matching *group = context;
    ridgez_status status = RIDGEZ_OK;
    for (unsigned y = 0; y < group->count && !status; y++)
        if (group->wanted[x] & rdz_bit(y))
            status = align_pair(group, x, y);
    group->tried[x] |= group->wanted[x];
    group->wanted[x] = 0;
    return status;
}

static ridgez_status align_pairs(matching *group)
{
    for (unsigned x = 0; x < group->count; x++)
        if (!is_old(group, x))
            want_nearest(group, x);
    ridgez_status status = for_each_print(group, align_wanted);
    if (status)
        return status;
    want_mates_of_mates(group);
    return for_each_print(group, align_wanted);
}

/* ---- Step 6: choosing. */

/* A print must leave room for the chains that hang from it already.
 *
 * An old grey print that lies MAX_GREY_DEPTH deep, or deeper, can thus be no reference. It still
 * takes part in the aligning, where it may show that two other prints are mates. */
static rdz_depth_rule depth_rule(const rdz_plan *plan, const rdz_member *print)
{
    const rdz_plan_note *note = rdz_note_of(plan, print);
    const bool is_grey = print->analysis->kind == RIDGEZ_KIND_GREY;
    const int limit = is_grey ? MAX_GREY_DEPTH : RIDGEZ_MAX_DEPTH;
    const int max_depth = limit - (int)note->height;
    return (rdz_depth_rule){
        .is_old = rdz_is_carried(print), .root_depth = (int)note->depth, .max_depth = max_depth};
}

static void choose_references(const rdz_plan *plan, matching *group)
{
    rdz_depth_rule rules[RDZ_MAX_GROUP] = {0};
    for (unsigned x = 0; x < group->count; x++)
        rules[x] = depth_rule(plan, group->prints[x]);
    rdz_choose_forest(rules, group->count, &group->savings, group->references);
}

/* ---- Step 7: coding. */

/* The pair has been aligned one way round or the other. */
static ridgez_alignment alignment_of(const matching *group, size_t x, unsigned y)
{
    if (group->alignments[x][y])
        return *group->alignments[x][y];
    ridgez_alignment reversed = *group->alignments[y][x];
    rdz_alignment_reverse(&reversed);
    return reversed;
}

/* A reference counts only by its pixels, so all prints can be coded at once. */
static ridgez_status code_print(void *context, size_t x)
{
    matching *group = context;
    ridgez_archive_writer *writer = group->writer;
    unsigned y = group->references[x];
    ridgez_status status = RIDGEZ_OK;
    if (y != x) {
        ridgez_alignment alignment = alignment_of(group, x, y);
        status = rdz_code_by_reference(writer, group->prints[x], group->prints[y], &alignment);
    } else if (!is_old(group, x)) {
        status = rdz_code_alone(writer, group->prints[x]);
    }
    if (!status)
        status = rdz_task_advance(&writer->task, 1);
    return status;
}

ridgez_status rdz_code_group(rdz_plan *plan, rdz_member **prints, unsigned count)
{
    matching *group = calloc(1, sizeof *group);
    if (!group)
        return RIDGEZ_ERROR_MEMORY;
    group->writer = plan->writer;
    group->prints = prints;
    group->count = count;
    ridgez_status status = load_prints(group);
    if (!status)
        status = for_each_print(group, find_near_copies);
    if (!status)
        status = align_pairs(group);
    if (!status) {
        choose_references(plan, group);
        status = for_each_print(group, code_print);
    }
    for (unsigned x = 0; x < count; x++) {
        rdz_member_unload(prints[x]);
        for (unsigned y = 0; y < count; y++)
            free(group->alignments[x][y]);
    }
    rdz_members_free(&group->to_load);
    free(group);
    return status;
}
