/* The report of `ridgez mi --json`. ridgez-measure(1) describes its keys. */
#include "tools/common/collection.h"
#include "tools/ridgez/mi_report.h"

#include <math.h>

static void write_figures(json_writer *json, const mi_row *row)
{
    const ridgez_mi_pool *pool = &row->pool;
    json_bool(json, "seen_in_training", row->seen_pairs);
    json_uint(json, "bytes_alone", pool->bytes_alone);
    json_uint(json, "bytes_given", pool->bytes_given);
    json_uint(json, "overlap_pixels", pool->overlap_pixels);
    json_real(json, "overlap_mm2", pool->overlap_mm2);
    json_real(json, "warp_bits", pool->overlap_pixels ? pool->warp_bits : NAN);
    const rate_row rates = mi_row_rates(row);
    rates_to_json(json, &rates);
}

static void write_pooled(json_writer *json, const mi_row *row)
{
    json_uint(json, "pairs", row->pool.pairs);
    json_uint(json, "aligned_pairs", row->pool.aligned_pairs);
    json_real(json, "aligned_share", mi_row_aligned_share(row));
    json_uint(json, "assumed_ppi_pairs", row->assumed_ppi_pairs);
    json_uint(json, "y_binarized_pairs", row->binarized_y_pairs);
    json_uint(json, "pairs_seen_in_training", row->seen_pairs);
    write_figures(json, row);
}

static void write_intervals(json_writer *json, const mi_row *row)
{
    const rate_row rates = mi_row_rates(row);
    intervals_to_json(json, &rates);
}

static void write_names(json_writer *json, const shared_print *x, const shared_print *y)
{
    json_string(json, "x", x->path);
    json_string(json, "y", y->path);
}

static void begin(mi_report *report)
{
    report->json = (json_writer){.stream = stdout};
    json_begin_object(&report->json, NULL);
    if (report->is_list)
        json_begin_array(&report->json, "pairs");
}

/* A single pair's keys go straight into the outer object. */
static void write_pair(mi_report *report, const mi_pair_result *pair)
{
    json_writer *json = &report->json;
    const mi_row *shown = &pair->shown;
    if (report->is_list)
        json_begin_object(json, NULL);
    write_names(json, pair->x, pair->y);
    json_string(json, "kind", kind_name(pair->x->kind));
    json_bool(json, "y_binarized", mi_binarizes_y(pair->x, pair->y));
    square_to_json(json, pair->crop);
    json_bool(json, "aligned", shown->pool.aligned_pairs);
    json_bool(json, "negated", pair->negated);
    write_figures(json, shown);
    scale_to_json(json, &pair->x->scale);
    if (report->is_list) {
        json_begin_object(json, "forced");
        write_figures(json, &pair->forced);
        json_end_object(json);
        json_end_object(json);
    } else {
        bound_to_json(json, shown->pool.overlap_pixels, shown->recognition);
    }
}

static void write_suspects(mi_report *report, const char *key, suspicion kind)
{
    json_writer *json = &report->json;
    const pair_plan *plan = report->plan;
    json_begin_array(json, key);
    for (size_t i = 0; i < plan->list.count; i++) {
        if (!mi_is_suspect(plan, i, kind))
            continue;
        const ridgez_pair *pair = &plan->list.pairs[i];
        json_begin_object(json, NULL);
        write_names(json, &plan->prints[pair->x], &plan->prints[pair->y]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_control(json_writer *json, const char *key, const mi_row *control)
{
    json_begin_object(json, key);
    write_pooled(json, control);
    write_intervals(json, control);
    json_end_object(json);
}

static void write_by_finger(mi_report *report, const mi_summary *summary)
{
    json_writer *json = &report->json;
    const collection *set = report->set;
    json_begin_array(json, "fingers");
    for (size_t i = 0; i < set->finger_count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "finger", set->fingers[i].label);
        write_pooled(json, &summary->fingers[i]);
        json_end_object(json);
    }
    json_end_array(json);
    grouping_to_json(json, set);
    write_control(json, "control", &summary->control);
    write_control(json, "control_at_identity", &summary->control_at_identity);
    write_suspects(report, "mates_not_aligned", SUSPECT_MATES_NOT_ALIGNED);
    write_suspects(report, "control_pairs_aligned", SUSPECT_CONTROL_ALIGNED);
    write_suspects(report, "identical_pairs", SUSPECT_COPIES);
}

static void write_mates(mi_report *report, const char *key, const mi_row *mates)
{
    json_writer *json = &report->json;
    json_begin_object(json, key);
    write_pooled(json, mates);
    bound_to_json(json, mates->pool.overlap_pixels, mates->recognition);
    if (report->set) {
        json_uint(json, "fingers", report->set->finger_count);
        json_real(json, "mi_above_control", mates->pool.mi_above_control);
        write_intervals(json, mates);
    }
    json_end_object(json);
}

static void end(mi_report *report, const mi_summary *summary)
{
    json_writer *json = &report->json;
    if (report->is_list) {
        json_end_array(json);
        if (report->set)
            write_by_finger(report, summary);
        write_mates(report, "total", &summary->mates);
        write_mates(report, "all_pairs", &summary->all_mates);
    }
    const region_choice *region = report->region;
    method_to_json(json, report->coding, true, report->set || region->crop ? &region->seed : NULL);
    region_to_json(json, region);
    json_string(json, "note", mi_summary_note(summary));
    json_end_object(json);
}

const mi_format mi_json_format = {.begin = begin, .pair = write_pair, .end = end};
