/* The report of `ridgez mi` as a table: a row for each pair or finger, then the pooled rows. */
#include "tools/common/collection.h"
#include "tools/common/message.h"
#include "tools/ridgez/mi_report.h"

#include <inttypes.h>
#include <math.h>

enum {
    COUNT_COLUMNS_WIDTH = 38 /* of the columns to the left of the rates */
};

static void begin(mi_report *report)
{
    (void)report;
    printf("%*s %s %s\n", COUNT_COLUMNS_WIDTH, "", "------ bits per pixel -----",
           "------- bits per mm2 ------");
    puts("bytes_alone bytes_given overlap_pixels     h_x h_x_given_y      mi"
         "     h_x h_x_given_y      mi");
}

/* Prints a row up to its label. */
static void print_figures(const mi_row *row)
{
    const ridgez_mi_pool *pool = &row->pool;
    printf("%11" PRIu64 " %11" PRIu64 " %14" PRIu64, pool->bytes_alone, pool->bytes_given,
           pool->overlap_pixels);
    const rate_row rates = mi_row_rates(row);
    rates_print(&rates);
    fputs("  ", stdout);
}

static void print_intervals(const mi_row *row, const char *prefix)
{
    const rate_row rates = mi_row_rates(row);
    intervals_print(&rates, COUNT_COLUMNS_WIDTH, prefix);
}

static void print_names(const shared_print *x, const shared_print *y)
{
    print_safely(stdout, x->path);
    fputs(" given ", stdout);
    print_safely(stdout, y->path);
}

static void print_pair(mi_report *report, const mi_pair_result *pair)
{
    if (report->set)
        return; /* the fingers get rows instead */
    print_figures(&pair->shown);
    print_names(pair->x, pair->y);
    printf(", %s", scale_describe(&pair->x->scale).text);
    if (pair->x->kind == RIDGEZ_KIND_GREY)
        fputs(", grey", stdout);
    if (mi_binarizes_y(pair->x, pair->y))
        fputs(", Y binarized", stdout);
    square_print(pair->crop);
    if (!pair->shown.pool.aligned_pairs)
        fputs(", not aligned", stdout);
    if (pair->negated)
        fputs(", negated", stdout);
    if (pair->shown.seen_pairs)
        fputs(", seen in training", stdout);
    putchar('\n');
}

static void print_pooled(const char *label, const mi_row *row)
{
    print_figures(row);
    print_safely(stdout, label);
    printf(": %" PRIu64 " of %" PRIu64 " pairs aligned%s\n", row->pool.aligned_pairs,
           row->pool.pairs, row->seen_pairs ? ", seen in training" : "");
}

/* Whether the row of the mates lacks the bits of some, because they did not align. */
static bool leaves_out_mates(const mi_report *report, const mi_summary *summary)
{
    const ridgez_mi_pool *mates = &summary->mates.pool;
    return !report->force && mates->aligned_pairs < mates->pairs;
}

static void print_mates(const mi_report *report, const mi_summary *summary)
{
    print_pooled("pooled", &summary->mates);
    if (report->set)
        print_intervals(&summary->mates, "");
    if (!leaves_out_mates(report, summary))
        return;
    print_pooled("all pairs, each at its best pose", &summary->all_mates);
    if (report->set)
        print_intervals(&summary->all_mates, "all pairs, ");
}

static void print_controls(const mi_summary *summary)
{
    print_pooled("control, different fingers", &summary->control);
    print_intervals(&summary->control, "control, ");
    print_figures(&summary->control_at_identity);
    puts("control at the identity pose, which shows a sensor's pattern");
    print_intervals(&summary->control_at_identity, "identity, ");
}

/* The pairs that align are the ones that share most, so their figure never stands alone. */
static void print_headline(const mi_report *report, const mi_summary *summary)
{
    const ridgez_mi_pool *mates = &summary->mates.pool;
    double of_aligned = mates->mi_above_control;
    double of_all = summary->all_mates.pool.mi_above_control;
    if (isnan(of_all))
        return;
    fputs("\nMI above the control: ", stdout);
    if (!leaves_out_mates(report, summary) || isnan(of_aligned)) {
        printf("%.4f bit per pixel over all %" PRIu64 " pairs, of which %" PRIu64 " aligned.\n",
               of_all, mates->pairs, mates->aligned_pairs);
        return;
    }
    printf("%.4f bit per pixel over the %" PRIu64 " of %" PRIu64 " pairs that aligned (%.0f%%),\n"
           "and %.4f over all pairs.\n",
           of_aligned, mates->aligned_pairs, mates->pairs,
           100 * mi_row_aligned_share(&summary->mates), of_all);
}

/* Prints nothing if there are none. */
static void print_suspects(const pair_plan *plan, suspicion kind, const char *heading)
{
    bool first = true;
    for (size_t i = 0; i < plan->list.count; i++) {
        if (!mi_is_suspect(plan, i, kind))
            continue;
        if (first)
            printf("\n%s:\n", heading);
        first = false;
        const ridgez_pair *pair = &plan->list.pairs[i];
        fputs("  ", stdout);
        print_names(&plan->prints[pair->x], &plan->prints[pair->y]);
        putchar('\n');
    }
}

static void print_by_finger(const mi_report *report, const mi_summary *summary)
{
    const collection *set = report->set;
    for (size_t i = 0; i < set->finger_count; i++)
        print_pooled(set->fingers[i].label, &summary->fingers[i]);
    print_mates(report, summary);
    if (summary->control.pool.pairs) {
        print_controls(summary);
        print_headline(report, summary);
    }
    print_suspects(report->plan, SUSPECT_MATES_NOT_ALIGNED,
                   "Mates that do not align, which may be poor or mislabelled");
    print_suspects(report->plan, SUSPECT_CONTROL_ALIGNED,
                   "Control pairs that align, which may be of one finger");
    print_suspects(report->plan, SUSPECT_COPIES,
                   "Pairs that are left out, as they have the same pixels or are of one capture");
    putchar('\n');
    grouping_print(stdout, set);
}

static void end(mi_report *report, const mi_summary *summary)
{
    if (report->set)
        print_by_finger(report, summary);
    else if (report->is_list)
        print_mates(report, summary);
    models_describe(&report->coding->models, report->coding->level, true);
    region_describe(report->region);
    if (summary->all_mates.binarized_y_pairs)
        puts("Where X is bi-level and Y is grey, Y was binarized by the method local.");
    printf("Note: %s.\n", mi_summary_note(summary));
}

const mi_format mi_table_format = {.begin = begin, .pair = print_pair, .end = end};
