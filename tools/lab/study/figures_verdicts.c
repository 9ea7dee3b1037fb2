/* The paper's claims, judged by the data. */
#include "tools/lab/study/figures.h"
#include "tools/lab/study/published.h"

/* That A lies between `least` and `most` times B. */
typedef struct {
    const char *text, *test;
    quantity a, b;
    double least, most;
} claim;

static const char *judge(const claim *own, const study *run)
{
    const reading sure = {1, 1, 1, 0};
    reading above =
        isinf(own->least) ? sure : quantity_read(quantity_add(own->a, -own->least, own->b));
    reading below = isinf(own->most) ? reading_scale(sure, -1)
                                     : quantity_read(quantity_add(own->a, -own->most, own->b));
    if (isnan(above.value) || isnan(below.value))
        return "too little data";
    if (!run->options.full)
        return "none from a preview";
    if (above.high < 0 || below.low > 0)
        return "contradicted";
    return above.low > 0 && below.high < 0 ? "supported" : "undecided";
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

static quantity mutual(study *run, int set, method by, int deform)
{
    return mutual_of(run, set, by == BY_RIDGEZ ? CHANNEL_MODEL(0) : PAPER_CHANNEL, by, deform);
}

static void put_sensor_claim(table *rows, study *run, int set, const char *test, quantity mi)
{
    put_claim(rows, run, set,
              (claim){"52x52 pixels tell 1.07e11 people apart", test, mi,
                      (quantity){.constant = capacity_pixels(1, PAPER_POPULATION) / (52 * 52)}, 1,
                      INFINITY});
}

static void fill_verdicts(table *rows, study *run, int set)
{
    if (set == 0)
        put_model_claims(rows, run, set);
    quantity rigid = mutual(run, set, BY_ESTIMATE, 0);
    quantity searched = mutual(run, set, BY_ESTIMATE, PAPER_DEFORM);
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
                      mutual(run, set, BY_ESTIMATE, PAPER_MAX_DEFORM), searched, -INFINITY, 1.1});
    put_sensor_claim(rows, run, set, "MI without the search (A) reaches the need (B)", rigid);
    put_sensor_claim(rows, run, set, "MI with the search (A) reaches the need (B)", searched);
    put_sensor_claim(rows, run, set, "MI by ridgez (A) reaches the need (B)",
                     mutual(run, set, BY_RIDGEZ, 0));
}

const figure verdicts_figure = {
    "verdicts", "The paper's claims",
    "Each claim is a test on two figures in bit/pixel, which are paper-protocol estimates unless "
    "it says otherwise. Their MI is I(X;Y|O) on crops that were aligned. A claim is supported or "
    "contradicted if the 95% interval of the difference, taken finger by finger, lies wholly on "
    "one side. Only a full run gives verdicts.",
    fill_verdicts,
    .columns = {SET_COLUMN,
                {"claim", "Claim", TEXT, 0},
                {"verdict", "Verdict", TEXT, 0},
                {"test", "Test", TEXT, 0},
                {"a", "A", INTERVAL, 4},
                {"b", "B", INTERVAL, 4}}};
