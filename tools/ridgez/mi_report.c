/* What `ridgez mi` prints. */
#include "tools/ridgez/mi_report.h"

#include "tools/common/grouping.h"
#include "tools/common/message.h"
#include "tools/common/text.h"

#include <inttypes.h>
#include <math.h>

enum {
    BYTE_COLUMNS_WIDTH = 38
};

/* The ways in which a pair contradicts its labels. */
typedef enum {
    MATES_APART,
    STRANGERS_ALIGNED,
    IDENTICAL
} suspicion;

static bool is_suspect(const mi_report *report, size_t index, suspicion kind)
{
    const mi_sums *sums = &report->results[index];
    pair_kind pair = report->plan->pairs[index].kind;
    if (pair == PAIR_CONTROL_AT_IDENTITY)
        return false; /* it has the prints of the control pair before it */
    bool control = pair == PAIR_CONTROL;
    if (kind == IDENTICAL)
        return sums->identical;
    return kind == MATES_APART ? !control && sums->pairs && !sums->aligned
                               : control && sums->aligned;
}

static const char *note_on(const mi_sums *total)
{
    if (!total->overlap_pixels)
        return "no overlap was found, so only the bytes were measured";
    if (total->recognition == RIDGEZ_RECOGNISED)
        return "h_x and h_x_given_y are no bounds: a model was trained on some of these prints";
    if (total->recognition == RIDGEZ_NOT_RECORDED)
        return "h_x and h_x_given_y may be no bounds: a model file does not record all that it was "
               "trained on";
    return "the prints are not recognised as training prints, so h_x and h_x_given_y count as "
           "upper bounds; mi, their difference, is an estimate";
}

/* A pair of a list is shown as it would be on its own. */
static mi_sums shown_pair(const mi_report *report, size_t index)
{
    const mi_sums pair = report->results[index];
    return report->force ? pair : mi_clamped(mi_with_fallback(pair));
}

static double aligned_share(const mi_sums *sums)
{
    return sums->pairs ? (double)sums->aligned / (double)sums->pairs : NAN;
}

static void sums_to_json(json_writer *json, const mi_sums *sums)
{
    json_bool(json, "seen_in_training", sums->seen);
    json_uint(json, "bytes_alone", sums->bytes_alone);
    json_uint(json, "bytes_given", sums->bytes_given);
    json_uint(json, "overlap_pixels", sums->overlap_pixels);
    json_real(json, "overlap_mm2", sums->overlap_mm2);
    json_real(json, "warp_bits", sums->overlap_pixels ? sums->warp_bits : NAN);
    rates_to_json(json, &mi_rates, sums);
}

static void names_to_json(mi_report *report, size_t index)
{
    const pair_plan *plan = report->plan;
    json_string(&report->json, "x", plan->prints[plan->pairs[index].x].path);
    json_string(&report->json, "y", plan->prints[plan->pairs[index].y].path);
}

static void pair_to_json(mi_report *report, size_t index)
{
    json_writer *json = &report->json;
    const mi_sums shown = shown_pair(report, index), *sums = &shown;
    if (report->is_list)
        json_begin_object(json, NULL);
    names_to_json(report, index);
    json_string(json, "kind", kind_name(sums->grey ? RIDGEZ_KIND_GREY : RIDGEZ_KIND_BILEVEL));
    json_bool(json, "aligned", sums->aligned);
    json_bool(json, "negated", sums->negated);
    sums_to_json(json, sums);
    scale_to_json(json, &report->plan->prints[report->plan->pairs[index].x].scale);
    if (report->is_list) {
        json_begin_object(json, "forced");
        sums_to_json(json, &report->results[index]);
        json_end_object(json);
        json_end_object(json);
    } else {
        bound_to_json(json, sums->overlap_pixels, sums->recognition);
    }
}

static void many_to_json(json_writer *json, const mi_sums *sums)
{
    json_uint(json, "pairs", sums->pairs);
    json_uint(json, "aligned_pairs", sums->aligned);
    json_real(json, "aligned_share", aligned_share(sums));
    json_uint(json, "assumed_ppi_pairs", sums->assumed);
    json_uint(json, "pairs_seen_in_training", sums->seen);
    sums_to_json(json, sums);
}

static void suspects_to_json(mi_report *report, const char *key, suspicion kind)
{
    json_begin_array(&report->json, key);
    for (size_t i = 0; i < report->plan->count; i++)
        if (is_suspect(report, i, kind)) {
            json_begin_object(&report->json, NULL);
            names_to_json(report, i);
            json_end_object(&report->json);
        }
    json_end_array(&report->json);
}

static void control_to_json(mi_report *report, const char *key, const pooled_sums *control)
{
    json_begin_object(&report->json, key);
    many_to_json(&report->json, &control->total);
    intervals_to_json(&report->json, &mi_rates, control->fingers, report->set->finger_count);
    json_end_object(&report->json);
}

static void fingers_to_json(mi_report *report, const mi_pools *pools)
{
    json_writer *json = &report->json;
    const collection *set = report->set;
    json_begin_array(json, "fingers");
    for (size_t i = 0; i < set->finger_count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "finger", set->fingers[i].label);
        many_to_json(json, &pools->mates.fingers[i]);
        json_end_object(json);
    }
    json_end_array(json);
    grouping_to_json(json, set);
    control_to_json(report, "control", &pools->control);
    control_to_json(report, "control_at_identity", &pools->control_at_identity);
    suspects_to_json(report, "mates_not_aligned", MATES_APART);
    suspects_to_json(report, "control_pairs_aligned", STRANGERS_ALIGNED);
    suspects_to_json(report, "identical_pairs", IDENTICAL);
}

static void mates_to_json(mi_report *report, const char *key, const pooled_sums *mates,
                          const mi_pools *pools)
{
    json_writer *json = &report->json;
    const collection *set = report->set;
    json_begin_object(json, key);
    many_to_json(json, &mates->total);
    bound_to_json(json, mates->total.overlap_pixels, mates->total.recognition);
    if (set) {
        json_uint(json, "fingers", set->finger_count);
        json_real(json, "mi_above_control", mi_above_control(mates, pools));
        intervals_to_json(json, &mi_rates, mates->fingers, set->finger_count);
    }
    json_end_object(json);
}

static void end_json(mi_report *report, const mi_pools *pools)
{
    json_writer *json = &report->json;
    if (report->is_list) {
        json_end_array(json);
        if (report->set)
            fingers_to_json(report, pools);
        mates_to_json(report, "total", &pools->mates, pools);
        mates_to_json(report, "all_pairs", &pools->all_mates, pools);
    }
    method_to_json(json, report->coding, true, report->set ? &report->seed : NULL);
    json_string(json, "note", note_on(&pools->all_mates.total));
    json_end_object(json);
}

static void print_figures(const mi_sums *sums)
{
    printf("%11" PRIu64 " %11" PRIu64 " %14" PRIu64, sums->bytes_alone, sums->bytes_given,
           sums->overlap_pixels);
    rates_print(&mi_rates, sums);
    fputs("  ", stdout);
}

static void print_names(const mi_report *report, size_t index)
{
    const pair_plan *plan = report->plan;
    print_safely(stdout, plan->prints[plan->pairs[index].x].path);
    fputs(" given ", stdout);
    print_safely(stdout, plan->prints[plan->pairs[index].y].path);
}

static void print_pair(const mi_report *report, size_t index)
{
    const mi_sums shown = shown_pair(report, index), *sums = &shown;
    print_figures(sums);
    print_names(report, index);
    printf(", %s%s%s%s%s\n",
           scale_describe(&report->plan->prints[report->plan->pairs[index].x].scale).text,
           sums->grey ? ", grey" : "", sums->aligned ? "" : ", not aligned",
           sums->negated ? ", negated" : "", sums->seen ? ", seen in training" : "");
}

static void print_many(const char *label, const mi_sums *sums)
{
    print_figures(sums);
    print_safely(stdout, label);
    printf(": %" PRIu64 " of %" PRIu64 " pairs aligned%s\n", sums->aligned, sums->pairs,
           sums->seen ? ", seen in training" : "");
}

static void print_suspects(const mi_report *report, const char *heading, suspicion kind)
{
    bool first = true;
    for (size_t i = 0; i < report->plan->count; i++)
        if (is_suspect(report, i, kind)) {
            printf("%s  ", first ? heading : "");
            print_names(report, i);
            putchar('\n');
            first = false;
        }
}

/* The intervals' rows begin with the prefix. */
static void print_pool(const mi_report *report, const char *label, const char *prefix,
                       const pooled_sums *pool)
{
    print_many(label, &pool->total);
    if (report->set)
        intervals_print(&mi_rates, pool->fingers, report->set->finger_count, BYTE_COLUMNS_WIDTH,
                        prefix);
}

static void print_controls(const mi_report *report, const mi_pools *pools)
{
    const pooled_sums *at_identity = &pools->control_at_identity;
    print_pool(report, "control, different fingers", "control, ", &pools->control);
    print_figures(&at_identity->total);
    puts("control at the identity pose, which shows a sensor's pattern");
    intervals_print(&mi_rates, at_identity->fingers, report->set->finger_count, BYTE_COLUMNS_WIDTH,
                    "identity, ");
}

/* The pairs that align are the ones that share most, so their figure never stands alone. */
static void print_headline(const mi_report *report, const mi_pools *pools)
{
    const mi_sums *mates = &pools->mates.total;
    double of_aligned = mi_above_control(&pools->mates, pools);
    double of_all = mi_above_control(&pools->all_mates, pools);
    if (isnan(of_all))
        return;
    fputs("\nMI above the control: ", stdout);
    if (report->force || isnan(of_aligned) || mates->aligned == mates->pairs) {
        printf("%.4f bit a pixel over all %" PRIu64 " pairs, of which %" PRIu64 " aligned.\n",
               of_all, mates->pairs, mates->aligned);
        return;
    }
    printf("%.4f bit a pixel over the %" PRIu64 " of %" PRIu64 " pairs that aligned (%.0f%%),\n"
           "and %.4f over all pairs.\n",
           of_aligned, mates->aligned, mates->pairs, 100 * aligned_share(mates), of_all);
}

static void end_table(const mi_report *report, const mi_pools *pools)
{
    const collection *set = report->set;
    const mi_sums *mates = &pools->mates.total;
    for (size_t i = 0; set && i < set->finger_count; i++)
        print_many(set->fingers[i].label, &pools->mates.fingers[i]);
    if (report->is_list)
        print_pool(report, "pooled", "", &pools->mates);
    if (report->is_list && !report->force && mates->aligned < mates->pairs)
        print_pool(report, "all pairs, each at its best pose", "all pairs, ", &pools->all_mates);
    if (set && pools->control.total.pairs) {
        print_controls(report, pools);
        print_headline(report, pools);
    }
    if (set) {
        print_suspects(report, "\nMates that do not align, which may be poor or mislabelled:\n",
                       MATES_APART);
        print_suspects(report, "\nControl pairs that align, which may be of one finger:\n",
                       STRANGERS_ALIGNED);
        print_suspects(report,
                       "\nPairs with the same pixels or of one capture, which are left out:\n",
                       IDENTICAL);
        putchar('\n');
        grouping_print(stdout, set);
    }
    models_describe(&report->coding->models, report->coding->level, true);
    printf("Note: %s.\n", note_on(&pools->all_mates.total));
}

static void check_grouping(const collection *set, const pooled_sums *mates)
{
    grouping_check check = {0};
    for (size_t i = 0; i < set->finger_count; i++)
        grouping_check_add(&check, mates->fingers[i].whole, mates->fingers[i].whole_aligned);
    grouping_check_warn(&check);
}

static void begin(mi_report *report)
{
    if (!report->as_json) {
        printf("%*s %s %s\n", BYTE_COLUMNS_WIDTH, "", "------ bits per pixel -----",
               "------- bits per mm2 ------");
        puts("bytes_alone bytes_given overlap_pixels     h_x h_x_given_y      mi"
             "     h_x h_x_given_y      mi");
        return;
    }
    report->json = (json_writer){.stream = stdout};
    json_begin_object(&report->json, NULL);
    if (report->is_list)
        json_begin_array(&report->json, "pairs");
}

void mi_report_pair(mi_report *report, size_t index, const mi_sums *sums)
{
    if (!report->reported++)
        begin(report);
    report->results[index] = *sums;
    if (report->as_json && sums->pairs && report->plan->pairs[index].kind == PAIR_MATES)
        pair_to_json(report, index);
    else if (!report->set)
        print_pair(report, index);
}

bool mi_report_end(mi_report *report)
{
    if (!report->reported)
        return true;
    mi_pools pools;
    bool pooled = mi_pool(report->plan, report->results, report->set, report->force, &pools);
    if (pooled && report->as_json)
        end_json(report, &pools);
    else if (pooled)
        end_table(report, &pools);
    if (pooled && report->set)
        check_grouping(report->set, &pools.mates);
    mi_pools_free(&pools);
    return pooled;
}
