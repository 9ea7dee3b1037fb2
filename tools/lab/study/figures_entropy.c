/* The figures on the entropy of single prints. */
#include "tools/lab/study/figures.h"

#include "lib/base/integer.h"

#include <math.h>

#define BIN 0.05

quantity entropy_of(study *run, model_spec trained, method by, crop_choice crops)
{
    return mean_of(work_measurement(run, (measure_spec){trained, (int)by, (int)crops, 0}), BITS);
}

void put_quantity(table *rows, quantity sum)
{
    put_reading(rows, quantity_read(sum));
}

static void put_methods(table *rows, study *run, model_spec trained, crop_choice crops,
                        double scale)
{
    for (method by = BY_ESTIMATE; by < METHODS; by++)
        if (by == BY_STREAMS && !recipe_has_file(&trained.model))
            put_dash(rows);
        else
            put_quantity(rows,
                         quantity_add((quantity){0}, scale, entropy_of(run, trained, by, crops)));
}

static void fill_entropy(table *rows, study *run, int set)
{
    const model_spec best = {set, 0, BEST_MODEL};
    const measurement *streams =
        work_measurement(run, (measure_spec){best, BY_STREAMS, CROPS_80, 0});
    put_text(rows, "%s", run->sets[set].name);
    put_methods(rows, run, best, CROPS_80, 1);
    put_number(rows, quantity_read(mean_of(streams, MAP_BITS)).value);
    put_number(rows, quantity_read(mean_of(streams, HEADER_BITS)).value);
    put_trained_on(rows, run->sets + set);
}

const figure entropy_figure = {
    "entropy",
    "Entropy per pixel",
    "Bit/pixel on crops of 80x80, under the paper's best model: the network with 40 pixels of "
    "context and the OMAP. The bound pays for a coarse map, for the borders and for a header; the "
    "rest of its distance from the estimate is what the fine map gave away.",
    fill_entropy,
    .columns = {SET_COLUMN,
                METHOD_COLUMNS(INTERVAL, 4),
                {"map", "Map, in the bound", NUMBER, 4},
                {"header", "Header, in the bound", NUMBER, 4},
                TRAINED_ON_COLUMN},
    .charts = {{"Entropy (bit/pixel)", "set", .y = METHOD_KEYS}}};

static void fill_entropy_area(table *rows, study *run, int set)
{
    put_text(rows, "%s", run->sets[set].name);
    put_methods(rows, run, (model_spec){set, 0, BEST_MODEL}, CROPS_80,
                scale_pixels_per_mm2(&run->sets[set].scale));
}

const figure entropy_area_figure = {
    "entropy_mm2", "Entropy per mm²", "The same in bit/mm², at each set's resolution.",
    fill_entropy_area, .columns = {SET_COLUMN, METHOD_COLUMNS(INTERVAL, 1)}};

static void fill_context(table *rows, study *run, int set)
{
    static const struct {
        const char *name;
        recipe model;
    } series[] = {{"LUT", {.kind = KIND_LUT, .turned = true}},
                  {"LUT, unturned", {.kind = KIND_LUT}},
                  {"LR", {.kind = KIND_LR}},
                  {"LR + OMAP", {.kind = KIND_LR, .map = MAP_AT_PIXEL}},
                  {"NN", {.kind = KIND_NN}},
                  {"NN + OMAP", {.kind = KIND_NN, .map = MAP_AT_PIXEL}},
                  {"NN + full map", {.kind = KIND_NN, .map = MAP_IN_CONTEXT}}};
    for (size_t i = 0; i < RDZ_COUNT(series); i++) {
        recipe model = series[i].model;
        int largest = model.kind == KIND_LUT ? PAPER_MAX_LUT_RADIUS : PAPER_MAX_RADIUS;
        for (model.radius = 1; model.radius <= largest; model.radius++) {
            put_text(rows, "%s", series[i].name);
            put_number(rows, context_pixels(model.radius));
            put_methods(rows, run, (model_spec){set, 0, model}, CROPS_80, 1);
        }
    }
}

const figure context_figure = {
    "context",
    "Entropy against context size",
    "Bit/pixel on crops of 80x80. For its estimate the look-up table (LUT) sees each crop turned "
    "until its ridges lie level, which resamples the pixels. Its streams hold the crop as it is, "
    "which that table was not made for. The unturned table is trained as the other models are. The "
    "full map gives the direction at every pixel of the context, as the paper does; no stream can "
    "hold it. ridgez has one context, and is drawn as a level.",
    fill_context,
    .scope = FOR_FIRST_SET,
    .columns = {{"model", "Model", TEXT, 0},
                {"context", "Context (pixels)", NUMBER, 0},
                METHOD_COLUMNS(INTERVAL, 4)},
    .charts = {
        {"Paper-protocol estimate (bit/pixel)", "context", "model", .y = {"estimate"}},
        {"Operational bound (bit/pixel)", "context", "model", {"operational"}, .level = "ridgez"}}};

static void fill_crop_size(table *rows, study *run, int set)
{
    for (crop_choice crops = CROPS_80; crops <= CROPS_160; crops++) {
        int side = run->sets[set].lists[crops].side;
        put_text(rows, "%s", run->sets[set].name);
        put_text(rows, "%dx%d", side, side);
        put_methods(rows, run, (model_spec){set, 0, BEST_MODEL}, crops, 1);
    }
}

const figure crop_size_figure = {
    "crop_size",
    "Entropy against crop size",
    "Bit/pixel. A stream's header and borders weigh less on a larger crop. Larger crops lie nearer "
    "the middle of a finger, and some prints have no room for one.",
    fill_crop_size,
    .columns = {SET_COLUMN, {"crop", "Crop", TEXT, 0}, METHOD_COLUMNS(INTERVAL, 4)},
    .charts = {{"Paper-protocol estimate (bit/pixel)", "set", "crop", .y = {"estimate"}}}};

static double finger_entropy(study *run, int set, method by, crop_choice crops, size_t finger)
{
    return quantity_of_finger(entropy_of(run, (model_spec){set, 0, BEST_MODEL}, by, crops), finger);
}

static void fill_fingers(table *rows, study *run, int set)
{
    const data_set *own = run->sets + set;
    for (size_t i = 0; i < own->prints->count; i++) {
        const paper_print *print = own->prints->prints + i;
        if (print->role != ROLE_TEST || print->impression)
            continue;
        for (crop_choice crops = CROPS_80; crops <= CROPS_160; crops++) {
            put_text(rows, "%s", own->name);
            put_text(rows, "%s",
                     own->files.fingers[own->files.entries[print->entry].finger_index].label);
            put_number(rows, own->lists[crops].side);
            for (method by = BY_ESTIMATE; by < METHODS; by++)
                put_number(rows, finger_entropy(run, set, by, crops, print->finger));
        }
    }
}

const figure fingers_figure = {"fingers", "Entropy of each finger",
                               "Bit/pixel over the crops of a test finger's impressions.",
                               fill_fingers,
                               .columns = {SET_COLUMN,
                                           {"finger", "Finger", TEXT, 0},
                                           {"crop", "Crop (pixels a side)", NUMBER, 0},
                                           METHOD_COLUMNS(NUMBER, 4)}};

static void fill_histogram(table *rows, study *run, int set)
{
    enum {
        BINS = 40
    };
    const paper_set *prints = run->sets[set].prints;
    double counts[CROPS_160 + 1][METHODS][BINS] = {0};
    bool measured[CROPS_160 + 1][METHODS] = {0};
    int first = BINS, last = 0;
    for (crop_choice crops = CROPS_80; crops <= CROPS_160; crops++)
        for (method by = BY_ESTIMATE; by < METHODS; by++)
            for (size_t finger = 0; finger <= prints->prints[prints->count - 1].finger; finger++) {
                double entropy = finger_entropy(run, set, by, crops, finger);
                if (isnan(entropy))
                    continue;
                int bin = (int)fmin(entropy / BIN, BINS - 1);
                counts[crops][by][bin]++;
                measured[crops][by] = true;
                first = bin < first ? bin : first;
                last = bin > last ? bin : last;
            }
    for (crop_choice crops = CROPS_80; first <= last && crops <= CROPS_160; crops++)
        for (int bin = first ? first - 1 : 0; bin <= last + 1 && bin < BINS; bin++) {
            int side = run->sets[set].lists[crops].side;
            put_text(rows, "%dx%d", side, side);
            put_number(rows, (bin + 0.5) * BIN);
            for (method by = BY_ESTIMATE; by < METHODS; by++)
                put_number(rows, measured[crops][by] ? counts[crops][by][bin] : NAN);
        }
}

const figure histogram_figure = {
    "finger_histogram",
    "Histograms of the fingers' entropy",
    "Test fingers in bins of 0.05 bit/pixel, named by their middles.",
    fill_histogram,
    .scope = FOR_FIRST_SET,
    .columns = {{"crop", "Crop", TEXT, 0},
                {"entropy", "Entropy (bit/pixel)", NUMBER, 3},
                METHOD_COLUMNS(NUMBER, 0)},
    .charts = {{"Fingers, by the estimate", "entropy", "crop", {"estimate"}, .style = CHART_BARS},
               {"Fingers, by the bound", "entropy", "crop", {"operational"}, .style = CHART_BARS},
               {"Fingers, by ridgez", "entropy", "crop", {"ridgez"}, .style = CHART_BARS}}};

static void fill_binarizer(table *rows, study *run, int set)
{
    for (int i = 0; run->sets[set].grey && i < BINARIZERS; i++) {
        put_text(rows, "%s", binarizer_name(&run->options, i));
        put_methods(rows, run, (model_spec){set, i, BEST_MODEL}, CROPS_80, 1);
    }
}

const figure binarizer_figure = {
    "binarizer",
    "The effect of the binarizer",
    "Bit/pixel on the same crops of 80x80, with a network trained for each method of ridgez "
    "binarize. All other figures use the first. This needs grey prints.",
    fill_binarizer,
    .scope = FOR_FIRST_SET,
    .columns = {{"binarizer", "Binarizer", TEXT, 0}, METHOD_COLUMNS(INTERVAL, 4)},
    .charts = {{"Entropy (bit/pixel)", "binarizer", .y = METHOD_KEYS}}};
