/* What `ridgez mi` prints. */
#include "tools/ridgez/mi_report.h"

#include "tools/common/message.h"
#include "tools/common/text.h"
#include "tools/ridgez/rates.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MI_RATE = 2,
    RATES_PER_AREA = 3,
    BYTE_COLUMNS_WIDTH = 38
};

static const rate_column columns[] = {
    {"h_x", 7, 4},         {"h_x_given_y", 11, 4},         {"mi", 7, 4},
    {"h_x_per_mm2", 7, 1}, {"h_x_given_y_per_mm2", 11, 1}, {"mi_per_mm2", 7, 2}};

static ratio_part part_of(const void *of, size_t rate)
{
    const mi_sums *sums = of;
    const double bits[] = {sums->bits_alone, sums->bits_given, sums->bits_alone - sums->bits_given};
    return (ratio_part){bits[rate % RATES_PER_AREA],
                        rate < RATES_PER_AREA ? (double)sums->overlap_pixels : sums->overlap_mm2};
}

static const rate_table rates = {columns, sizeof columns / sizeof *columns, sizeof(mi_sums),
                                 part_of};

static void add(mi_sums *total, const mi_sums *part)
{
    total->pairs += part->pairs;
    total->aligned += part->aligned;
    total->negated += part->negated;
    total->grey += part->grey;
    total->seen += part->seen;
    total->assumed += part->assumed;
    total->bytes_alone += part->bytes_alone;
    total->bytes_given += part->bytes_given;
    total->overlap_pixels += part->overlap_pixels;
    total->bits_alone += part->bits_alone;
    total->bits_given += part->bits_given;
    total->warp_bits += part->warp_bits;
    total->overlap_mm2 += part->overlap_mm2;
}

/* The mates, or the control pairs: all together, and by the finger of X. */
typedef struct {
    mi_sums total, *fingers;
} pooled_sums;

static bool pool(const mi_report *report, bool control, pooled_sums *pooled)
{
    const collection *set = report->set;
    if (set && !(pooled->fingers = calloc(set->finger_count, sizeof *pooled->fingers)))
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (size_t i = 0; i < report->plan->count; i++) {
        const planned_pair *pair = &report->plan->pairs[i];
        if (pair->control != control)
            continue;
        add(&pooled->total, &report->results[i]);
        if (set)
            add(&pooled->fingers[set->entries[pair->x].finger_index], &report->results[i]);
    }
    return true;
}

/* What a sensor leaves on every print is no information about the finger. A control below 0 has
 * only paid for a useless warp. */
static double above_control(const pooled_sums *mates, const pooled_sums *control)
{
    double shared = rate_of(&rates, &control->total, MI_RATE);
    return rate_of(&rates, &mates->total, MI_RATE) - (shared < 0 ? 0 : shared);
}

/* The ways in which a pair contradicts its labels. */
typedef enum {
    MATES_APART,
    STRANGERS_ALIGNED,
    IDENTICAL
} suspicion;

static bool is_suspect(const mi_report *report, size_t index, suspicion kind)
{
    const mi_sums *sums = &report->results[index];
    bool control = report->plan->pairs[index].control;
    if (kind == IDENTICAL)
        return sums->identical;
    return kind == MATES_APART ? !control && sums->pairs && !sums->aligned
                               : control && sums->aligned;
}

static const char *note_on(const mi_sums *total)
{
    if (!total->overlap_pixels)
        return "no overlap was found, so only the bytes were measured";
    if (total->seen)
        return "h_x and h_x_given_y are no bounds: the built-in models were trained on some of "
               "these prints";
    return "h_x and h_x_given_y are upper bounds; mi, their difference, is an estimate";
}

static void sums_to_json(json_writer *json, const mi_sums *sums)
{
    json_bool(json, "seen_in_training", sums->seen);
    json_uint(json, "bytes_alone", sums->bytes_alone);
    json_uint(json, "bytes_given", sums->bytes_given);
    json_uint(json, "overlap_pixels", sums->overlap_pixels);
    json_real(json, "overlap_mm2", sums->overlap_mm2);
    json_real(json, "warp_bits", sums->overlap_pixels ? sums->warp_bits : NAN);
    rates_to_json(json, &rates, sums);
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
    const mi_sums *sums = &report->results[index];
    if (report->is_list)
        json_begin_object(json, NULL);
    names_to_json(report, index);
    json_string(json, "kind", kind_name(sums->grey ? RIDGEZ_KIND_GREY : RIDGEZ_KIND_BILEVEL));
    json_bool(json, "aligned", sums->aligned);
    json_bool(json, "negated", sums->negated);
    sums_to_json(json, sums);
    scale_to_json(json, &report->plan->prints[report->plan->pairs[index].x].scale);
    if (report->is_list)
        json_end_object(json);
}

static void many_to_json(json_writer *json, const mi_sums *sums)
{
    json_uint(json, "pairs", sums->pairs);
    json_uint(json, "aligned_pairs", sums->aligned);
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

static void fingers_to_json(mi_report *report, const pooled_sums *mates, const pooled_sums *control)
{
    json_writer *json = &report->json;
    const collection *set = report->set;
    json_begin_array(json, "fingers");
    for (size_t i = 0; i < set->finger_count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "finger", set->fingers[i].label);
        many_to_json(json, &mates->fingers[i]);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_object(json, "control");
    many_to_json(json, &control->total);
    intervals_to_json(json, &rates, control->fingers, set->finger_count);
    json_end_object(json);
    suspects_to_json(report, "mates_not_aligned", MATES_APART);
    suspects_to_json(report, "control_pairs_aligned", STRANGERS_ALIGNED);
    suspects_to_json(report, "identical_pairs", IDENTICAL);
}

static void end_json(mi_report *report, const pooled_sums *mates, const pooled_sums *control)
{
    json_writer *json = &report->json;
    const collection *set = report->set;
    if (report->is_list) {
        json_end_array(json);
        if (set)
            fingers_to_json(report, mates, control);
        json_begin_object(json, "total");
        many_to_json(json, &mates->total);
        json_bool(json, "is_bound", mates->total.overlap_pixels && !mates->total.seen);
        if (set) {
            json_uint(json, "fingers", set->finger_count);
            json_real(json, "mi_above_control", above_control(mates, control));
            intervals_to_json(json, &rates, mates->fingers, set->finger_count);
        }
        json_end_object(json);
    }
    method_to_json(json, report->coding, true, set ? &report->seed : NULL);
    json_string(json, "note", note_on(&mates->total));
    json_end_object(json);
}

static void print_figures(const mi_sums *sums)
{
    printf("%11" PRIu64 " %11" PRIu64 " %14" PRIu64, sums->bytes_alone, sums->bytes_given,
           sums->overlap_pixels);
    rates_print(&rates, sums);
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
    const mi_sums *sums = &report->results[index];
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

static void end_table(const mi_report *report, const pooled_sums *mates, const pooled_sums *control)
{
    const collection *set = report->set;
    for (size_t i = 0; set && i < set->finger_count; i++)
        print_many(set->fingers[i].label, &mates->fingers[i]);
    if (report->is_list)
        print_many("pooled", &mates->total);
    if (set)
        intervals_print(&rates, mates->fingers, set->finger_count, BYTE_COLUMNS_WIDTH, "");
    if (control->total.pairs) {
        print_many("control, different fingers", &control->total);
        intervals_print(&rates, control->fingers, set->finger_count, BYTE_COLUMNS_WIDTH,
                        "control, ");
    }
    if (!isnan(above_control(mates, control)))
        printf("\nMI above the control: %.4f bit a pixel.\n", above_control(mates, control));
    if (set) {
        print_suspects(report, "\nMates that do not align, which may be poor or mislabelled:\n",
                       MATES_APART);
        print_suspects(report, "\nControl pairs that align, which may be of one finger:\n",
                       STRANGERS_ALIGNED);
        print_suspects(report, "\nPairs with the same pixels, which are left out:\n", IDENTICAL);
        putchar('\n');
    }
    models_describe(&report->coding->models, report->coding->level, true);
    printf("Note: %s.\n", note_on(&mates->total));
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
    if (report->as_json && sums->pairs && !report->plan->pairs[index].control)
        pair_to_json(report, index);
    else if (!report->set)
        print_pair(report, index);
}

bool mi_report_end(mi_report *report)
{
    pooled_sums mates = {0}, control = {0};
    bool pooled = pool(report, false, &mates) && pool(report, true, &control);
    if (pooled && report->reported && report->as_json)
        end_json(report, &mates, &control);
    else if (pooled && report->reported)
        end_table(report, &mates, &control);
    free(mates.fingers);
    free(control.fingers);
    return pooled;
}
