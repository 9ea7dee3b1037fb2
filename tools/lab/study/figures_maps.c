/* The probability maps of one pair, and their histograms. */
#include "tools/lab/study/figures.h"

#include "lib/base/plane.h"
#include "tools/lab/paper/model.h"
#include "tools/lab/paper/view.h"

#include <math.h>
#include <stdlib.h>

enum {
    ALONE,
    GIVEN,
    SEARCHED,
    MAPS
};

enum {
    BINS = 20
};

/* One pixel's saving is mostly noise, so the difference is averaged over about half a ridge. */
static const float SAVING_SIGMA = 2;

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

typedef struct {
    const crop *cut;
    rdz_plane costs[MAPS]; /* in bits; NAN outside the overlap */
} pair_maps;

/* False if there is no pair or no model. Free the maps in any case. */
static bool draw_maps(table *rows, study *run, int set, pair_maps *maps)
{
    const recipe recipes[MAPS] = {BEST_MODEL, CHANNEL_MODEL(0), CHANNEL_MODEL(PAPER_MAX_RADIUS)};
    const crop *cut = example_pair(run, set);
    *maps = (pair_maps){.cut = cut};
    bool good = cut;
    for (int i = 0; i < MAPS; i++) {
        const study_model *own = work_model(run, (model_spec){set, 0, recipes[i]});
        good = good && own->made;
        if (good && (rdz_plane_create(maps->costs + i, cut->side, cut->side) ||
                     crop_estimate(run->sets[set].prints, cut, &own->model,
                                   i == SEARCHED ? PAPER_DEFORM : 0, &(crop_cost){0},
                                   maps->costs[i].values)))
            rows->failed = true;
    }
    return good && !rows->failed;
}

static void free_maps(pair_maps *maps)
{
    for (int i = 0; i < MAPS; i++)
        rdz_plane_free(maps->costs + i);
}

static ridgez_status find_saving(const pair_maps *maps, int given, rdz_plane *saving)
{
    ridgez_status status = rdz_plane_copy(saving, maps->costs + ALONE);
    for (size_t i = 0; !status && i < rdz_plane_count(saving); i++)
        saving->values[i] =
            isnan(saving->values[i]) ? 0 : saving->values[i] - maps->costs[given].values[i];
    return status ? status : rdz_plane_blur(saving, SAVING_SIGMA);
}

static void put_rounded(table *rows, double value)
{
    put_number(rows, round(value * 1e4) / 1e4);
}

static void put_pixel(table *rows, const pair_maps *maps, const crop_view *view,
                      const rdz_plane savings[MAPS], int x, int y)
{
    int column = x + view->margin, row = y + view->margin;
    put_number(rows, x);
    put_number(rows, y);
    for (int i = 0; i < MAPS; i++)
        put_rounded(rows, exp2f(-rdz_plane_row(maps->costs + i, y)[x]));
    put_number(rows, ridgez_bitmap_get(&view->pixels, (uint32_t)column, (uint32_t)row));
    put_rounded(rows, view->reference.grey[row * view->reference.stride + column] /
                          (double)RDZ_MAX_INPUT);
    bool counts = !isnan(rdz_plane_row(maps->costs, y)[x]);
    for (int i = GIVEN; i < MAPS; i++)
        put_rounded(rows, counts ? rdz_plane_row(savings + i, y)[x] : NAN);
}

#define MAP_COLUMNS(decimals)                                                                      \
    {"alone", "X alone", NUMBER, decimals}, {"given", "Given Y", NUMBER, decimals},                \
    {                                                                                              \
        "searched", "Given Y, with the search", NUMBER, decimals                                   \
    }

static void fill_maps(table *rows, study *run, int set)
{
    pair_maps maps;
    crop_view view = {0};
    rdz_plane savings[MAPS] = {0};
    bool drawn = draw_maps(rows, run, set, &maps);
    if (drawn &&
        (view_create(&view, run->sets[set].prints, maps.cut, &CHANNEL_MODEL(0), FREE_MAP, 0) ||
         find_saving(&maps, GIVEN, savings + GIVEN) ||
         find_saving(&maps, SEARCHED, savings + SEARCHED)))
        rows->failed = true;
    for (int y = 0; drawn && !rows->failed && y < maps.cut->side; y++)
        for (int x = 0; x < maps.cut->side; x++)
            put_pixel(rows, &maps, &view, savings, x, y);
    for (int i = 0; i < MAPS; i++)
        rdz_plane_free(savings + i);
    view_free(&view);
    free_maps(&maps);
}

const figure maps_figure = {
    "probability_maps",
    "Probability maps of a pair",
    "A pair picked at random among those that overlap most. First come X, and Y as it was aligned. "
    "Then the probability that the paper's models gave to each pixel's true value: dark pixels "
    "were surprises, and cost the bits. Y changes that map only a little, so the last pictures "
    "show the difference, as bits saved, blurred by 2 pixels. The maps show the ridges of a print: "
    "share them only as you would the print.",
    fill_maps,
    .scope = FOR_FIRST_SET,
    .csv_only = true,
    .columns = {{"x", "x (pixels)", NUMBER, 0},
                {"y", "y (pixels)", NUMBER, 0},
                MAP_COLUMNS(4),
                {"x_ink", "X", NUMBER, 0},
                {"y_ink", "Y, aligned", NUMBER, 4},
                {"saved", "Saved by Y", NUMBER, 4},
                {"saved_searched", "Saved by Y, with the search", NUMBER, 4}},
    .charts = {{"Ink", "x", "y", {"x_ink", "y_ink"}, .style = CHART_INK},
               {"Probability", "x", "y", {"alone", "searched"}, .style = CHART_PROBABILITY},
               {"Bit/pixel", "x", "y", {"saved", "saved_searched"}, .style = CHART_DIFFERENCE}}};

static void fill_map_histogram(table *rows, study *run, int set)
{
    pair_maps maps;
    bool drawn = draw_maps(rows, run, set, &maps);
    double counts[BINS][MAPS] = {0};
    for (int i = 0; drawn && i < MAPS; i++)
        for (size_t at = 0; at < rdz_plane_count(maps.costs); at++)
            if (!isnan(maps.costs[i].values[at]))
                counts[(int)fminf(exp2f(-maps.costs[i].values[at]) * BINS, BINS - 1)][i]++;
    for (int bin = 0; drawn && bin < BINS; bin++) {
        put_number(rows, (bin + 0.5) / BINS);
        for (int i = 0; i < MAPS; i++)
            put_number(rows, counts[bin][i]);
    }
    free_maps(&maps);
}

const figure map_histogram_figure = {
    "probability_histogram",
    "Histograms of the probability maps",
    "Pixels in bins of 0.05, named by their middles.",
    fill_map_histogram,
    .scope = FOR_FIRST_SET,
    .columns = {{"probability", "Probability of the true value", NUMBER, 3}, MAP_COLUMNS(0)},
    .charts = {
        {"Pixels", "probability", NULL, {"alone", "given", "searched"}, .style = CHART_LOG_BARS}}};
