/* The figures on the aligner. */
#include "tools/lab/study/figures.h"

#include "lib/base/integer.h"
#include "tools/lab/match/curve.h"

#include <math.h>
#include <stdlib.h>

static bool is_test_pair(const paper_set *prints, const paper_pair *pair)
{
    return prints->prints[pair->x].role == ROLE_TEST && pair->kind != PAIRS_CROPPED;
}

/* False unless there are pairs of both kinds. Free `mates` in any case. */
static bool gather_scores(table *rows, const study *run, int set, error_curve *curve)
{
    const paper_set *prints = run->sets[set].prints;
    *curve = (error_curve){.mates = calloc(2 * prints->pair_count + 1, sizeof(double))};
    rows->failed |= !curve->mates;
    if (!curve->mates || run->options.identity)
        return false;
    curve->strangers = curve->mates + prints->pair_count;
    for (const paper_pair *pair = prints->pairs; pair < prints->pairs + prints->pair_count; pair++)
        if (is_test_pair(prints, pair) && pair->kind == PAIRS_WHOLE)
            curve->mates[curve->mate_count++] = pair->score;
        else if (is_test_pair(prints, pair))
            curve->strangers[curve->stranger_count++] = pair->score;
    sort_scores(curve->mates, curve->mate_count);
    sort_scores(curve->strangers, curve->stranger_count);
    return curve->mate_count && curve->stranger_count;
}

static void put_aligned_share(table *rows, const paper_set *prints, int kind)
{
    measurement pairs = {.samples = calloc(prints->pair_count + 1, sizeof(sample))};
    rows->failed |= !pairs.samples;
    for (size_t i = 0; pairs.samples && i < prints->pair_count; i++) {
        const paper_pair *pair = prints->pairs + i;
        if (prints->prints[pair->x].role == ROLE_TEST && pair->kind == kind)
            pairs.samples[pairs.count++] =
                (sample){prints->prints[pair->x].finger, 1, .sums = {100.0 * pair->aligned}};
    }
    reading share = quantity_read(mean_of(&pairs, BITS));
    share.pixels = 0;
    share.high = share.high > 100 ? 100 : share.high;
    put_number(rows, (double)pairs.count);
    put_reading(rows, share);
    free(pairs.samples);
}

static void fill_aligned(table *rows, study *run, int set)
{
    error_curve curve;
    bool scored = gather_scores(rows, run, set, &curve);
    if (!run->options.identity) {
        put_text(rows, "%s", run->sets[set].name);
        put_aligned_share(rows, run->sets[set].prints, PAIRS_WHOLE);
        put_aligned_share(rows, run->sets[set].prints, PAIRS_STRANGERS);
        put_number(rows, scored ? 100 * curve_equal_error_rate(&curve) : NAN);
        put_aligned_share(rows, run->sets[set].prints, PAIRS_CROPPED);
    }
    free(curve.mates);
}

const figure aligned_figure = {
    "aligned", "Pairs that aligned",
    "Whole prints of the test fingers: the pairs of one finger, and pairs of two among their first "
    "three impressions. The last columns are for random crops of mates. Mutual information is "
    "measured only on pairs that aligned, as in the paper, so it flatters a set where many did "
    "not.",
    fill_aligned,
    .columns = {SET_COLUMN,
                {"mates", "Pairs of one finger", NUMBER, 0},
                {"mates_aligned", "Aligned (%)", INTERVAL, 1},
                {"strangers", "Pairs of two fingers", NUMBER, 0},
                {"strangers_aligned", "Wrongly aligned (%)", INTERVAL, 1},
                {"equal_error_rate", "Equal error rate (%)", NUMBER, 2},
                {"cropped", "Pairs of crops", NUMBER, 0},
                {"cropped_aligned", "Crops aligned (%)", INTERVAL, 1}}};

static void fill_error_curve(table *rows, study *run, int set)
{
    static const double percentages[] = {0, 1, 2.4, 5.7, 7.1, 8.8, 10.3}; /* of He et al. */
    error_curve curve;
    bool scored = gather_scores(rows, run, set, &curve);
    for (size_t i = 0; scored && i < RDZ_COUNT(percentages); i++) {
        put_text(rows, "%s", run->sets[set].name);
        put_number(rows, percentages[i]);
        put_number(rows,
                   100 * curve_at_false_matches(&curve, percentages[i] / 100).correct_matches);
    }
    free(curve.mates);
}

const figure error_curve_figure = {
    "error_curve",
    "The aligner's error curve",
    "On the same pairs, as the threshold on the aligner's score moves.",
    fill_error_curve,
    .columns = {SET_COLUMN,
                {"false_matches", "False matches allowed (%)", NUMBER, 1},
                {"correct_matches", "Correct matches (%)", NUMBER, 1}},
    .charts = {{"Correct matches (%)", "false_matches", "set", .y = {"correct_matches"}}}};
