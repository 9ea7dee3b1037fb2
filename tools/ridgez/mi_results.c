/* What `ridgez mi` has found, as the rows of its report. */
#include "tools/ridgez/mi_report.h"

#include "tools/common/message.h"

#include <math.h>
#include <stdlib.h>

rate_row mi_row_rates(const mi_row *row)
{
    const ridgez_mi_rates *per_pixel = &row->pool.per_pixel;
    const ridgez_mi_rates *per_mm2 = &row->pool.per_mm2;
    return (rate_row){.count = 6,
                      .rates = {{"h_x", 7, 4, per_pixel->h_x},
                                {"h_x_given_y", 11, 4, per_pixel->h_x_given_y},
                                {"mi", 7, 4, per_pixel->mi},
                                {"h_x_per_mm2", 7, 1, per_mm2->h_x},
                                {"h_x_given_y_per_mm2", 11, 1, per_mm2->h_x_given_y},
                                {"mi_per_mm2", 7, 2, per_mm2->mi}}};
}

double mi_row_aligned_share(const mi_row *row)
{
    const ridgez_mi_pool *pool = &row->pool;
    return pool->pairs ? (double)pool->aligned_pairs / (double)pool->pairs : NAN;
}

bool mi_binarizes_y(const shared_print *x, const shared_print *y)
{
    return x->kind == RIDGEZ_KIND_BILEVEL && y->kind != RIDGEZ_KIND_BILEVEL;
}

/* Joins a pool with what is known of its prints: those of the measured pairs of that kind. */
static mi_row make_row(const ridgez_mi_pool *pool, const shared_print *prints,
                       const ridgez_pair *pairs, size_t count, ridgez_pair_kind kind)
{
    mi_row row = {.pool = *pool};
    for (const ridgez_pair *pair = pairs; pair < pairs + count; pair++) {
        if (!pair->measured || pair->kind != kind)
            continue;
        const shared_print *x = &prints[pair->x];
        const shared_print *y = &prints[pair->y];
        ridgez_recognition recognition = recognition_of_both(x->recognition, y->recognition);
        bool whole = x->whole && y->whole;
        row.recognition = recognition_of_both(row.recognition, recognition);
        row.seen_pairs += recognition == RIDGEZ_RECOGNISED;
        row.assumed_ppi_pairs += x->scale.source == SCALE_ASSUMED;
        row.binarized_y_pairs += mi_binarizes_y(x, y);
        row.whole_pairs += whole;
        row.whole_aligned_pairs += whole && pair->forced.aligned;
    }
    return row;
}

/* The row of the mates among these pairs. */
static bool pool_mates(const shared_print *prints, const ridgez_pair *pairs, size_t count,
                       bool force, mi_row *row)
{
    ridgez_mi_pools pools;
    if (!check_status(NULL, ridgez_pool_mi(pairs, count, &pools)))
        return false;
    const ridgez_mi_pool *pool = force ? &pools.all_mates : &pools.aligned_mates;
    *row = make_row(pool, prints, pairs, count, RIDGEZ_PAIR_MATES);
    return true;
}

/* A pool of one pair, which takes the figures as they are. */
static bool row_of_figures(const pair_plan *plan, size_t index, const ridgez_mi *figures,
                           mi_row *row)
{
    ridgez_pair pair = plan->list.pairs[index];
    pair.forced = *figures;
    return pool_mates(plan->prints, &pair, 1, true, row);
}

bool mi_pair_result_of(const pair_plan *plan, size_t index, bool force, mi_pair_result *result)
{
    const ridgez_pair *pair = &plan->list.pairs[index];
    result->x = &plan->prints[pair->x];
    result->y = &plan->prints[pair->y];
    result->negated = pair->mi.aligned && pair->mi.negated;
    result->crop = pair->forced.crop;
    const ridgez_mi *shown = force ? &pair->forced : &pair->mi;
    return row_of_figures(plan, index, shown, &result->shown) &&
           row_of_figures(plan, index, &pair->forced, &result->forced);
}

static bool pool_fingers(const pair_plan *plan, size_t finger_count, bool force, mi_row *rows)
{
    const ridgez_pair_list *list = &plan->list;
    size_t end = 0;
    for (size_t finger = 0; finger < finger_count; finger++) {
        size_t first = end;
        while (end < list->count && list->pairs[end].finger == finger)
            end++;
        if (!pool_mates(plan->prints, list->pairs + first, end - first, force, &rows[finger]))
            return false;
    }
    return true;
}

static mi_row row_of_all(const pair_plan *plan, const ridgez_mi_pool *pool, ridgez_pair_kind kind)
{
    return make_row(pool, plan->prints, plan->list.pairs, plan->list.count, kind);
}

bool mi_summarize(const pair_plan *plan, const collection *set, bool force, mi_summary *summary)
{
    *summary = (mi_summary){0};
    ridgez_mi_pools pools;
    if (!check_status(NULL, ridgez_pool_mi(plan->list.pairs, plan->list.count, &pools)))
        return false;
    summary->all_mates = row_of_all(plan, &pools.all_mates, RIDGEZ_PAIR_MATES);
    summary->mates = summary->all_mates;
    if (!force)
        summary->mates.pool = pools.aligned_mates;
    summary->control = row_of_all(plan, &pools.control, RIDGEZ_PAIR_CONTROL);
    summary->control_at_identity =
        row_of_all(plan, &pools.control_at_identity, RIDGEZ_PAIR_CONTROL_AT_IDENTITY);
    if (!set)
        return true;
    summary->fingers = calloc(set->finger_count, sizeof *summary->fingers);
    if (!summary->fingers)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    return pool_fingers(plan, set->finger_count, force, summary->fingers);
}

void mi_summary_free(mi_summary *summary)
{
    free(summary->fingers);
    summary->fingers = NULL;
}

const char *mi_summary_note(const mi_summary *summary)
{
    const mi_row *mates = &summary->all_mates;
    if (!mates->pool.overlap_pixels)
        return "no overlap was found, so only the bytes were measured";
    if (mates->recognition == RIDGEZ_RECOGNISED)
        return "h_x and h_x_given_y are not bounds: a model was trained on some of these prints";
    if (mates->recognition == RIDGEZ_NOT_RECORDED)
        return "h_x and h_x_given_y may not be bounds: a model file does not record all that it "
               "was "
               "trained on";
    return "the prints are not recognised as training prints, so h_x and h_x_given_y count as "
           "upper bounds; mi, their difference, is an estimate";
}

bool mi_is_suspect(const pair_plan *plan, size_t index, suspicion kind)
{
    const ridgez_pair *pair = &plan->list.pairs[index];
    switch (kind) {
    case SUSPECT_MATES_NOT_ALIGNED:
        return pair->kind == RIDGEZ_PAIR_MATES && pair->measured && !pair->forced.aligned;
    case SUSPECT_CONTROL_ALIGNED:
        return pair->kind == RIDGEZ_PAIR_CONTROL && pair->forced.aligned;
    case SUSPECT_COPIES:
        /* Both controls have the same prints, which are named only once. */
        return pair->kind != RIDGEZ_PAIR_CONTROL_AT_IDENTITY && plan->is_copy[index];
    }
    return false;
}
