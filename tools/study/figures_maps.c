/* The probability maps of one pair, and their histograms. */
#include "tools/study/figures.h"

#include "tools/paper/cost.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAPS = 3,
    BINS = 20
};

/* Of the pairs that overlap nearly as much as any, the first in their random order. */
static const crop *example_pair(study *run, int set)
{
    const measurement *found =
        work_measurement(run, (measure_spec){{set, 0, BEST_MODEL}, BY_ESTIMATE, CROPS_MATES, 0});
    double most = 0;
    for (size_t i = 0; i < found->count; i++)
        most = fmax(most, found->samples[i].pixels);
    for (size_t i = 0; i < found->count; i++)
        if (found->samples[i].pixels >= 0.99 * most)
            return run->sets[set].lists[CROPS_MATES].crops + i;
    return NULL;
}

/* The three maps one after another, or NULL. Each pixel has the chance that its value was given. */
static float *draw_maps(table *rows, study *run, int set, size_t *side)
{
    const recipe recipes[MAPS] = {BEST_MODEL, CHANNEL_MODEL(0), CHANNEL_MODEL(PAPER_MAX_RADIUS)};
    const crop *cut = example_pair(run, set);
    *side = cut ? (size_t)cut->side : 0;
    size_t area = *side * *side;
    float *maps = calloc(MAPS * area + 1, sizeof *maps);
    bool good = maps && cut;
    rows->failed |= !maps;
    for (size_t i = 0; i < MAPS; i++) {
        const ridgez_model *model = work_model(run, (model_spec){set, 0, recipes[i]})->model;
        rdz_engine engine = {0};
        good = good && model;
        if (good && (rdz_engine_create(&engine, model) ||
                     crop_estimate(run->sets[set].prints, cut, &engine,
                                   recipes[i].match_radius ? PAPER_DEFORM : 0, &(crop_cost){0},
                                   maps + i * area)))
            rows->failed = true;
        rdz_engine_free(&engine);
    }
    for (size_t i = 0; good && i < MAPS * area; i++)
        maps[i] = exp2f(-maps[i]);
    if (!good)
        free(maps);
    return good ? maps : NULL;
}

#define MAP_COLUMNS(decimals)                                                                      \
    {"alone", "X alone", NUMBER, decimals}, {"given", "Given Y", NUMBER, decimals},                \
    {                                                                                              \
        "searched", "Given Y, with the search", NUMBER, decimals                                   \
    }

static void fill_maps(table *rows, study *run, int set)
{
    size_t side;
    float *maps = draw_maps(rows, run, set, &side);
    for (size_t y = 0; maps && y < side; y++)
        for (size_t x = 0; x < side; x++) {
            put_number(rows, (double)x);
            put_number(rows, (double)y);
            for (size_t i = 0; i < MAPS; i++)
                put_number(rows, round(maps[(i * side + y) * side + x] * 1e4) / 1e4);
        }
    free(maps);
}

const figure maps_figure = {
    "probability_maps",
    "Probability maps of a pair",
    "The probability that the paper's models gave to each pixel's true value, over the overlap of "
    "a pair picked at random among those that overlap most. Dark pixels were surprises, and cost "
    "the bits. The maps show the ridges of a print: share them only as you would the print.",
    fill_maps,
    .first_set_only = true,
    .csv_only = true,
    .columns = {{"x", "x (pixels)", NUMBER, 0}, {"y", "y (pixels)", NUMBER, 0}, MAP_COLUMNS(4)},
    .charts = {{"Probability", "x", "y", {"alone", "given", "searched"}, NULL, CHART_PICTURES}}};

static void fill_map_histogram(table *rows, study *run, int set)
{
    size_t side;
    float *maps = draw_maps(rows, run, set, &side);
    double counts[BINS][MAPS] = {0};
    for (size_t i = 0; maps && i < MAPS * side * side; i++)
        if (!isnan(maps[i]))
            counts[(int)fminf(maps[i] * BINS, BINS - 1)][i / (side * side)]++;
    for (int bin = 0; maps && bin < BINS; bin++) {
        put_number(rows, (bin + 0.5) / BINS);
        for (int i = 0; i < MAPS; i++)
            put_number(rows, counts[bin][i]);
    }
    free(maps);
}

const figure map_histogram_figure = {
    "probability_histogram",
    "Histograms of the probability maps",
    "Pixels in bins of 0.05, named by their middles.",
    fill_map_histogram,
    .first_set_only = true,
    .columns = {{"probability", "Probability of the true value", NUMBER, 3}, MAP_COLUMNS(0)},
    .charts = {
        {"Pixels", "probability", NULL, {"alone", "given", "searched"}, NULL, CHART_LOG_BARS}}};
