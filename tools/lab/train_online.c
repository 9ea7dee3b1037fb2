/* ridgez-lab train --grey and --wsq: makes the weights that such a model starts from. */
#include "tools/common/destination.h"
#include "tools/common/input.h"
#include "tools/common/message.h"
#include "tools/common/models.h"
#include "tools/common/output.h"
#include "tools/lab/commands.h"
#include "tools/lab/train/online.h"
#include "tools/lab/train/prints.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *output;
    output_rules rules;
    const char *hold_out;
    const char *start; /* NULL, a file of weights, or the level's name */
    const online_codec *codec;
    online_model builtin; /* the model whose weights are made anew */
    online_training training;
    uint8_t *weights; /* of the same size as the built-in ones */
} request;

/* How far a usual step moves a weight at a learn_rate of 1. It is the unit of --rate. */
#define RATE_UNIT 1e-6

static bool read_weights(const request *want)
{
    const char *path = want->start;
    const size_t size = rdz_learn_weights_size(want->builtin.network);
    input_file file;
    if (!input_read(path, size, &file))
        return false;
    const bool fits = file.bytes.size == size;
    if (fits)
        memcpy(want->weights, file.bytes.data, size);
    input_free(&file);
    if (!fits)
        return fail(path, "these are not the weights of a %s model at this --level",
                    want->codec->name);
    return true;
}

static bool load_starting_weights(const request *want)
{
    const online_model *builtin = &want->builtin;
    if (!want->start) {
        online_random_weights(builtin, want->training.seed, want->weights);
        return true;
    }
    if (strcasecmp(want->start, ridgez_level_name(want->training.level)) == 0) {
        memcpy(want->weights, builtin->weights, rdz_learn_weights_size(builtin->network));
        return true;
    }
    return read_weights(want);
}

static bool all_grey(const collection *set)
{
    for (const print_entry *entry = set->entries; entry < set->entries + set->count; entry++)
        if (entry->image.kind != RIDGEZ_KIND_GREY)
            return fail(entry->path, "not a grey image");
    return true;
}

/* The output is the checkpoint: a run that was stopped can start from it. */
static bool save_progress(void *context, uint64_t pixels, double bits)
{
    request *want = context;
    printf("%.1f Mpixel: %.4f bit/pixel on varied crops\n", (double)pixels / 1e6, bits);
    fflush(stdout);
    const bool saved = output_save(want->output, &want->rules, want->weights,
                                   rdz_learn_weights_size(want->builtin.network));
    /* From here on the file is this run's own, and may be replaced. */
    want->rules.force = true;
    want->rules.unprotected = true;
    return saved;
}

/* Codes the prints that were held out, with the new weights. */
static bool validate(const request *want, const collection *set)
{
    double bits = 0;
    double pixels = 0;
    for (const print_entry *entry = set->entries; entry < set->entries + set->count; entry++) {
        if (!entry->held_out)
            continue;
        const ridgez_raster *raster = &entry->image.raster;
        size_t size;
        ridgez_status status =
            want->codec->code_size(want->training.level, want->weights, raster, &size);
        if (!check_status(entry->path, status))
            return false;
        bits += 8 * (double)size;
        pixels += (double)raster->width * raster->height;
    }
    printf("validation: %.5f bit/pixel (an estimate, without headers)\n", bits / pixels);
    return true;
}

/* Loads the prints, and marks those that are held out. */
static bool load_collection(const request *want, operands paths, collection *set)
{
    if (!collection_list(paths, set))
        return false;
    if (!collection_load(set, &(image_settings){.greys = true}))
        return false;
    if (!all_grey(set))
        return false;
    return prints_hold_out(set, want->hold_out, want->training.seed);
}

static bool train_on_collection(const request *want, const collection *set)
{
    ridgez_status status = want->codec->train(&want->training, set, want->weights);
    if (status == RIDGEZ_ERROR_CANCELLED) /* save_progress has said why */
        return false;
    return check_status(NULL, status);
}

static bool train(request *want, operands paths)
{
    if (!output_allowed(want->output, &want->rules))
        return false;
    want->weights = malloc(rdz_learn_weights_size(want->builtin.network));
    if (!want->weights) {
        fail_status(NULL, RIDGEZ_ERROR_MEMORY);
        return false;
    }
    collection set = {0};
    bool good = load_starting_weights(want);
    if (good)
        good = load_collection(want, paths, &set);
    if (good)
        good = train_on_collection(want, &set);
    if (good)
        good = validate(want, &set);
    collection_free(&set);
    free(want->weights);
    return good;
}

static bool train_from_list(request *want, const char *list_path)
{
    path_list list = {0};
    bool good = path_list_read(list_path, false, &list);
    if (good)
        good = train(want, list.paths);
    path_list_free(&list);
    return good;
}

int train_online_command(int argc, char **argv)
{
    request want = {.rules.only_file = true,
                    .training = {.seed = 1, .report = save_progress, .context = &want}};
    bool grey = false;
    bool wsq = false;
    const char *list_path = NULL;
    double megapixels = 100;
    double rate = 0.0005;
    const option table[] = {
        OPTION_FLAG(0, "grey", &grey, "train the weights of a grey model"),
        OPTION_FLAG(0, "wsq", &wsq, "train the weights of a WSQ model, on grey prints"),
        OPTION_TEXT('o', "output", "WEIGHTS", &want.output, "write the weights to this file"),
        OPTION_FORCE(&want.rules.force),
        OPTION_TEXT(0, "files-from", "LIST", &list_path,
                    "train on the paths in LIST, one per line"),
        OPTION_TEXT(
            0, "hold-out", "FINGERS", &want.hold_out,
            "validate on these fingers, such as 105,013_3\n(default: a tenth of the fingers)"),
        OPTION_UINT64(0, "seed", "N", &want.training.seed, 0,
                      "seed all random choices (default 1)"),
        OPTION_CUSTOM(0, "level", LEVEL_NAMES, parse_level,
                      OPTION_TARGET(&want.training.level, ridgez_level), "the level to train"),
        OPTION_REAL(0, "megapixels", "N", &megapixels, 0.01, 1e6,
                    "train on N million pixels (default 100)"),
        OPTION_REAL(0, "rate", "R", &rate, RATE_UNIT, 0.01, "peak learning rate (default 0.0005)"),
        OPTION_TEXT(0, "start-from", "WEIGHTS|LEVEL", &want.start, "begin with these weights"),
        OPTIONS_END,
    };
    operands paths = options_parse(argc, argv, table, 0, ANY_NUMBER);
    if (grey && wsq)
        usage_error("--grey and --wsq cannot be combined");
    if (!want.output)
        usage_error("name the file for the weights with -o");
    if ((list_path != NULL) == (paths.count > 0))
        usage_error("give either paths or --files-from");

    want.codec = wsq ? &online_wsq : &online_grey;
    want.builtin = want.codec->model_at(want.training.level);
    want.training.pixels = (uint64_t)(megapixels * 1e6);
    want.training.peak_rate = (int32_t)lround(rate / RATE_UNIT);
    const bool good = list_path ? train_from_list(&want, list_path) : train(&want, paths);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
