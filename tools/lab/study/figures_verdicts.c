/* The paper's claims, judged by the data. */
#include "tools/lab/study/figures.h"
#include "tools/lab/study/published.h"

#define NEARLY_ALL 95 /* percent */

/* That A lies between `least` and `most` times B. */
typedef struct {
    const char *text, *test;
    quantity a, b;
    double least, most;
} claim;

/* `above` must be over 0 for the claim to hold, and `below` under 0. */
static const char *verdict_of(const study *run, reading above, reading below)
{
    if (isnan(above.value) || isnan(below.value))
        return "too little data";
    if (!run->options.full)
        return "none from a preview";
    if (above.high < 0 || below.low > 0)
        return "contradicted";
    return above.low > 0 && below.high < 0 ? "supported" : "undecided";
}

static const reading SURELY_ABOVE = {1, 1, 1, 0};
static const reading SURELY_BELOW = {-1, -1, -1, 0};

static const char *judge(const claim *own, const study *run)
{
    reading above = SURELY_ABOVE;
    reading below = SURELY_BELOW;
    if (!isinf(own->least))
        above = quantity_read(quantity_add(own->a, -own->least, own->b));
    if (!isinf(own->most))
        below = quantity_read(quantity_add(own->a, -own->most, own->b));
    return verdict_of(run, above, below);
}

static void put_claim(table *rows, const study *run, int set, claim own)
{
    put_text(rows, "%s", run->sets[set].name);
    put_text(rows, "%s", own.text);
    put_text(rows, "%s", judge(&own, run));
    put_text(rows, "%s", own.test);
    put_quantity(rows, own.a);
    put_quantity(rows, own.b);
}

static quantity estimate(study *run, int set, recipe model, crop_choice crops)
{
    return entropy_of(run, (model_spec){set, 0, model}, BY_ESTIMATE, crops);
}

static void put_model_claims(table *rows, study *run, int set)
{
    quantity of[KIND_NN + 1][2];
    for (int kind = KIND_LR; kind <= KIND_NN; kind++)
        for (int map = 0; map < 2; map++)
            of[kind][map] = estimate(
                run, set, (recipe){.kind = kind, .radius = PAPER_RADIUS, .map = map}, CROPS_80);
    put_claim(rows, run, set,
              (claim){"The network beats regression", "NN (A) is below LR (B), at 40 pixels",
                      of[KIND_NN][0], of[KIND_LR][0], -INFINITY, 1});
    put_claim(rows, run, set,
              (claim){"The OMAP helps the network", "With it (A) is over 1% below without (B)",
                      of[KIND_NN][1], of[KIND_NN][0], -INFINITY, 0.99});
    put_claim(rows, run, set,
              (claim){"The OMAP does not help regression",
                      "With it (A) is under 1% below without (B)", of[KIND_LR][1], of[KIND_LR][0],
                      0.99, INFINITY});
}

static quantity mutual(study *run, int set, int deform)
{
    return mutual_of(run, set, PAPER_CHANNEL, BY_ESTIMATE, deform);
}

/* That a mean over the probes of the paper's size reaches a need. */
typedef struct {
    const char *text, *test;
    probe_measure measure;
    double need;
} sensor_claim;

static void put_sensor_claim(table *rows, const study *run, int set, const sensor_claim *own)
{
    reading found = probes_read(rows, run, set, PAPER_SIDE, own->measure);
    reading excess = {found.value - own->need, found.low - own->need, found.high - own->need, 0};
    put_text(rows, "%s", set == ALL_SETS ? ALL_SETS_NAME : run->sets[set].name);
    put_text(rows, "%s", own->text);
    put_text(rows, "%s", verdict_of(run, excess, SURELY_BELOW));
    put_text(rows, "%s", own->test);
    put_reading(rows, found);
    put_number(rows, own->need);
}

/* The paper's arithmetic is for the average probe, but its claim is for any. Both are judged. */
static void put_sensor_claims(table *rows, const study *run, int set)
{
    const sensor_claim claims[] = {
        {"52x52 pixels tell 1.07e11 people apart",
         "The percentage of probes that save log2 1.07e11 bits (A) reaches 95 (B)", PROBE_REACHES,
         NEARLY_ALL},
        {"The average probe of 52x52 pixels does so",
         "The mean bits that a mate saves (A) reach log2 1.07e11 (B)", PROBE_BITS,
         log2(PAPER_POPULATION)}};
    for (size_t i = 0; i < sizeof claims / sizeof *claims; i++)
        put_sensor_claim(rows, run, set, &claims[i]);
}

static void fill_verdicts(table *rows, study *run, int set)
{
    if (set == 0)
        put_model_claims(rows, run, set);
    quantity rigid = mutual(run, set, 0);
    quantity searched = mutual(run, set, PAPER_DEFORM);
    put_claim(rows, run, set,
              (claim){"Entropy does not depend on crop size",
                      "160x160 (A) is within 5% of 80x80 (B)",
                      estimate(run, set, BEST_MODEL, CROPS_160),
                      estimate(run, set, BEST_MODEL, CROPS_80), 0.95, 1.05});
    put_claim(rows, run, set,
              (claim){"The search about doubles MI", "R = 3 (A) is 1.5 to 3.5 times R = 0 (B)",
                      searched, rigid, 1.5, 3.5});
    put_claim(rows, run, set,
              (claim){"MI levels off at R = 3", "R = 5 (A) is under 10% above R = 3 (B)",
                      mutual(run, set, PAPER_MAX_DEFORM), searched, -INFINITY, 1.1});
    put_sensor_claims(rows, run, set);
    if (set > 0 && set == run->set_count - 1)
        put_sensor_claims(rows, run, ALL_SETS);
}

const figure verdicts_figure = {
    "verdicts", "The paper's claims",
    "Each claim is a test on two figures. Those on 52x52 pixels come from identifying probes of "
    "that size. The others are paper-protocol estimates in bit/pixel, and their MI is I(X;Y|O) on "
    "crops that were aligned. A claim is supported or "
    "contradicted if the 95% interval of the difference, taken finger by finger, lies wholly on "
    "one side. Only a full run gives verdicts.",
    fill_verdicts,
    .columns = {SET_COLUMN,
                {"claim", "Claim", TEXT, 0},
                {"verdict", "Verdict", TEXT, 0},
                {"test", "Test", TEXT, 0},
                {"a", "A", INTERVAL, 4},
                {"b", "B", INTERVAL, 4}}};
