/* The record of what was used: data sets and models. */
#include "lib/base/integer.h"
#include "tools/lab/study/figures.h"

#include <math.h>

void put_trained_on(table *rows, const data_set *set)
{
    const bool *knows = set->built_in_knows;
    put_text(rows, knows[ROLE_TEST]                                 ? TRAINED_ON_TEST
                   : knows[ROLE_TRAINING] || knows[ROLE_VALIDATION] ? "its training fingers"
                                                                    : "none recognised");
}

static void fill_sets(table *rows, study *run, int set)
{
    const data_set *own = run->sets + set;
    const size_t counts[] = {own->files.count,
                             own->prints->count,
                             own->files.finger_count,
                             own->fingers[ROLE_TRAINING],
                             own->fingers[ROLE_VALIDATION],
                             own->fingers[ROLE_TEST],
                             (size_t)own->lists[CROPS_MATES].side};
    put_text(rows, "%s", own->name);
    for (size_t i = 0; i < RDZ_COUNT(counts); i++)
        put_number(rows, (double)counts[i]);
    if (own->files.entries->ppi)
        put_text(rows, "%.4g ppi (manifest)", own->scale.x_ppi);
    else
        put_text(rows, "%s", scale_describe(&own->scale).text);
    put_text(rows, own->grey ? "grey" : "bi-level");
    put_trained_on(rows, own);
}

const figure sets_figure = {
    "sets", "The data sets",
    "In order of name, the first half of the fingers makes the paper's models, and the second half "
    "tests. Crops are random, and at least 99% finger. Pairs use the largest crops for which most "
    "test fingers have room. The public prints that ridgez's built-in models were trained on are "
    "recognised by their pixels; a copy that another program binarized or resized is not.",
    fill_sets,
    .columns = {SET_COLUMN,
                {"prints", "Prints", NUMBER, 0},
                {"prints_used", "Prints used", NUMBER, 0},
                {"fingers", "Fingers", NUMBER, 0},
                {"training_fingers", "Training", NUMBER, 0},
                {"validation_fingers", "Validation", NUMBER, 0},
                {"test_fingers", "Test", NUMBER, 0},
                {"pair_crop", "Pairs' crop (pixels)", NUMBER, 0},
                {"resolution", "Resolution", TEXT, 0},
                {"pixels", "Pixels", TEXT, 0},
                TRAINED_ON_COLUMN}};

static void fill_training(table *rows, study *run, int set)
{
    for (const study_model *own = run->models; own < run->models + run->model_count; own++) {
        if (own->spec.set != set)
            continue;
        put_text(rows, "%s", run->sets[set].name);
        const paper_model *model = &own->model;
        put_text(rows,
                 model->file.size ? "models/%s.rdzm"
                 : own->made      ? "%s: no file"
                                  : "%s: not made",
                 own->name);
        put_number(rows, own->made ? model->outcome.examples : NAN);
        put_number(rows, own->made ? model->outcome.validation : NAN);
        const uint8_t *last = model->file.size ? model->file.data + model->file.size - 4 : NULL;
        if (last)
            put_text(rows, "%02x%02x%02x%02x", last[0], last[1], last[2], last[3]);
        else
            put_text(rows, "%s", "");
    }
}

const figure training_figure = {
    "models", "The models",
    "Each file works with ridgez compress --model. No file can hold the full map or an undecodable "
    "search. Half of a model's training crops come as the paper's protocol has them and half as "
    "streams do, and the validation loss is over that mixture. A model needs training prints with "
    "room for a crop of 80x80, and a channel needs aligned pairs.",
    fill_training,
    .columns = {SET_COLUMN,
                {"file", "File", TEXT, 0},
                {"examples", "Training examples", NUMBER, 0},
                {"validation", "Validation (bit/pixel)", NUMBER, 4},
                {"checksum", "Checksum", TEXT, 0}}};
