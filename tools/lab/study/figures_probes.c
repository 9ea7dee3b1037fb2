/* The figures on identifying small probes (probes.h). */
#include "tools/lab/match/curve.h"
#include "tools/lab/study/figures.h"

#include <stdlib.h>

#define PERCENT 100

/* The probes of one side, from one set or from ALL_SETS. Each has the number of its finger among
 * the results, so that fingers of different sets stay apart. */
typedef struct {
    size_t count;
    const probe_outcome **outcomes;
    size_t *fingers;
    size_t strangers;
} selection;

static selection select_probes(table *rows, const study *run, int set, int side)
{
    const probe_results *all = &run->probes;
    size_t room = 1;
    for (size_t i = 0; i < all->count; i++)
        room += all->fingers[i].count;
    selection chosen = {.outcomes = (const probe_outcome **)calloc(room, sizeof(probe_outcome *)),
                        .fingers = calloc(room, sizeof *chosen.fingers)};
    rows->failed |= !chosen.outcomes || !chosen.fingers;
    for (size_t i = 0; i < all->count && !rows->failed; i++) {
        const finger_probes *finger = &all->fingers[i];
        for (size_t j = 0; j < finger->count; j++) {
            if (finger->outcomes[j].side != side || (set != ALL_SETS && set != finger->set))
                continue;
            chosen.outcomes[chosen.count] = &finger->outcomes[j];
            chosen.fingers[chosen.count++] = i;
            chosen.strangers += (size_t)finger->outcomes[j].strangers;
        }
    }
    return chosen;
}

static void selection_free(selection *chosen)
{
    free((void *)chosen->outcomes);
    free(chosen->fingers);
}

static sample sample_of(const probe_outcome *probe, probe_measure measure, double population)
{
    sample one = {.pixels = 1};
    double *value = &one.sums[BITS];
    switch (measure) {
    case PROBE_BITS:
        *value = probe->bits;
        break;
    case PROBE_STRANGER_BITS:
        one.pixels = probe->strangers;
        for (int i = 0; i < probe->strangers; i++)
            *value += probe->stranger_bits[i];
        break;
    case PROBE_REACHES:
        *value = probe->bits >= log2(population) ? PERCENT : 0;
        break;
    case PROBE_IS_FIRST:
        /* To be first among no strangers means nothing. */
        one.pixels = probe->strangers > 0 || !probe->is_first;
        *value = probe->is_first ? PERCENT * one.pixels : 0;
        break;
    case PROBE_ACCEPTED:
        *value = probe->accepted ? PERCENT : 0;
        break;
    }
    return one;
}

static reading mean_over(table *rows, const selection *chosen, probe_measure measure,
                         double population)
{
    measurement probes = {.samples = calloc(chosen->count + 1, sizeof(sample))};
    rows->failed |= !probes.samples;
    for (; probes.samples && probes.count < chosen->count; probes.count++) {
        sample *one = &probes.samples[probes.count];
        *one = sample_of(chosen->outcomes[probes.count], measure, population);
        one->finger = chosen->fingers[probes.count];
    }
    reading mean = quantity_read(mean_of(&probes, BITS));
    free(probes.samples);
    mean.pixels = 0;
    if (measure == PROBE_BITS || measure == PROBE_STRANGER_BITS || isnan(mean.value))
        return mean;
    /* If every probe gives the same answer, the fingers show no spread, but the share is still in
     * doubt. By the rule of three, N such probes leave 3 / N for the other answer. */
    double doubt = fmin(PERCENT * 3 / (double)chosen->count, PERCENT);
    mean.low = fmax(fmin(mean.low, PERCENT - doubt), 0);
    mean.high = fmin(fmax(mean.high, doubt), PERCENT);
    return mean;
}

reading probes_read(table *rows, const study *run, int set, int side, probe_measure measure)
{
    selection chosen = select_probes(rows, run, set, side);
    reading mean = mean_over(rows, &chosen, measure, PAPER_POPULATION);
    selection_free(&chosen);
    return mean;
}

/* Puts the values below which these shares of the bits lie. */
static void put_quantiles(table *rows, double *bits, size_t count, const double shares[3])
{
    sort_scores(bits, count);
    for (int i = 0; i < 3; i++)
        put_number(rows, count ? bits[lround(shares[i] * (double)(count - 1))] : NAN);
}

static void put_spread(table *rows, const selection *chosen)
{
    double *bits = calloc(chosen->count + chosen->strangers + 1, sizeof *bits);
    if (!bits) {
        rows->failed = true;
        return;
    }
    for (size_t i = 0; i < chosen->count; i++)
        bits[i] = chosen->outcomes[i]->bits;
    put_reading(rows, mean_over(rows, chosen, PROBE_BITS, 0));
    put_quantiles(rows, bits, chosen->count, (const double[]){0.1, 0.5, 0.9});

    size_t count = 0;
    for (size_t i = 0; i < chosen->count; i++)
        for (int j = 0; j < chosen->outcomes[i]->strangers; j++)
            bits[count++] = chosen->outcomes[i]->stranger_bits[j];
    put_reading(rows, mean_over(rows, chosen, PROBE_STRANGER_BITS, 0));
    put_quantiles(rows, bits, count, (const double[]){0.5, 0.99, 1});
    free(bits);
}

static void put_rates(table *rows, const selection *chosen)
{
    static const double populations[] = {1e6, 8e9, PAPER_POPULATION};
    for (size_t i = 0; i < sizeof populations / sizeof *populations; i++)
        put_reading(rows, mean_over(rows, chosen, PROBE_REACHES, populations[i]));
    put_reading(rows, mean_over(rows, chosen, PROBE_IS_FIRST, 0));
    put_reading(rows, mean_over(rows, chosen, PROBE_ACCEPTED, 0));
    int accepted = 0;
    int reaching = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        const probe_outcome *probe = chosen->outcomes[i];
        accepted += probe->strangers_accepted;
        for (int j = 0; j < probe->strangers; j++)
            reaching += probe->stranger_bits[j] >= log2(PAPER_POPULATION);
    }
    put_number(rows, (double)chosen->strangers);
    put_number(rows, accepted);
    put_number(rows, reaching);
}

/* A row for each side that has probes. */
static void put_rows(table *rows, const study *run, int set,
                     void (*put_figures)(table *, const selection *))
{
    const int *sides;
    size_t count = probe_sides(&run->options, &sides);
    for (size_t i = 0; i < count; i++) {
        selection chosen = select_probes(rows, run, set, sides[i]);
        if (chosen.count) {
            put_text(rows, "%s", set == ALL_SETS ? ALL_SETS_NAME : run->sets[set].name);
            put_number(rows, sides[i]);
            put_number(rows, (double)chosen.count);
            put_figures(rows, &chosen);
        }
        selection_free(&chosen);
    }
}

static void fill_bits(table *rows, study *run, int set)
{
    put_rows(rows, run, set, put_spread);
}

static void fill_rates(table *rows, study *run, int set)
{
    put_rows(rows, run, set, put_rates);
}

static void fill_pooled_bits(table *rows, study *run, int set)
{
    (void)set;
    put_rows(rows, run, ALL_SETS, put_spread);
}

static void fill_pooled_rates(table *rows, study *run, int set)
{
    (void)set;
    put_rows(rows, run, ALL_SETS, put_rates);
}

/* clang-format off */
#define PROBE_COLUMNS \
    SET_COLUMN, \
    {"side", "Probe (pixels a side)", NUMBER, 0}, \
    {"probes", "Probes", NUMBER, 0}
#define BITS_COLUMNS PROBE_COLUMNS, \
    {"mates", "Mates: mean", INTERVAL, 0}, \
    {"mates_10", "Mates: 10th percentile", NUMBER, 0}, \
    {"mates_50", "Mates: median", NUMBER, 0}, \
    {"mates_90", "Mates: 90th percentile", NUMBER, 0}, \
    {"strangers", "Strangers: mean", INTERVAL, 0}, \
    {"strangers_50", "Strangers: median", NUMBER, 0}, \
    {"strangers_99", "Strangers: 99th percentile", NUMBER, 0}, \
    {"strangers_most", "Strangers: most", NUMBER, 0}
#define RATE_COLUMNS PROBE_COLUMNS, \
    {"reach_million", "Bits for a million people", INTERVAL, 1}, \
    {"reach_living", "Bits for 8e9 people", INTERVAL, 1}, \
    {"reach_everyone", "Bits for 1.07e11 people", INTERVAL, 1}, \
    {"rank_1", "Mate ranked first", INTERVAL, 1}, \
    {"accepted", "Mate accepted", INTERVAL, 1}, \
    {"strangers", "Trials of strangers", NUMBER, 0}, \
    {"strangers_accepted", "Of those, accepted", NUMBER, 0}, \
    {"strangers_reach_everyone", "Of those, with the bits for 1.07e11", NUMBER, 0}
/* clang-format on */

const figure probe_bits_figure = {
    "probe_bits",
    "Bits saved on a small probe",
    "A probe is a random square of an impression, from where it overlaps its finger's first "
    "impression; pairs that do not align as whole prints give none. It is sought at every angle in "
    "a gallery: that first impression, and those of up to nine other fingers, the strangers. Each "
    "figure is the bits that a gallery print saves in coding the probe, after paying for the pose. "
    "All sets are taken together.",
    fill_pooled_bits,
    .scope = FOR_NO_SET,
    .columns = {BITS_COLUMNS},
    .charts = {{"Bits saved", "side",
                .y = {"mates_90", "mates", "mates_10", "strangers_99", "strangers"}}}};

const figure probe_rates_figure = {
    "probe_rates",
    "Identification from a small probe",
    "The same probes, in percent. To be told from N people, a probe needs its mate to save log2 N "
    "bits. The rank and the acceptance go by the score of ridgez identify, which also weighs how "
    "well the prints align. The last three columns are counts.",
    fill_pooled_rates,
    .scope = FOR_NO_SET,
    .columns = {RATE_COLUMNS},
    .charts = {
        {"Probes (%)", "side", .y = {"rank_1", "accepted", "reach_everyone"}, .from_zero = true}}};

const figure set_probe_bits_figure = {
    "probe_bits_by_set",
    "Bits saved on a small probe, by set",
    "The same bits, for each set.",
    fill_bits,
    .columns = {BITS_COLUMNS},
    .charts = {{"Mean bits that the mate saves", "side", "set", .y = {"mates"}}}};

const figure set_probe_rates_figure = {
    "probe_rates_by_set",
    "Identification from a small probe, by set",
    "The same rates, for each set.",
    fill_rates,
    .columns = {RATE_COLUMNS},
    .charts = {{"Probes with the bits for 1.07e11 people (%)", "side", "set",
                .y = {"reach_everyone"}, .from_zero = true},
               {"Mate ranked first (%)", "side", "set", .y = {"rank_1"}, .from_zero = true}}};
