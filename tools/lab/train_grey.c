/* ridgez-lab train --grey: makes the weights of a grey level from prints. */
#include "codec/grey/grey.h"
#include "tools/common/destination.h"
#include "tools/common/level.h"
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/path_list.h"
#include "tools/lab/commands.h"
#include "tools/lab/train/grey_prints.h"
#include "tools/lab/train/grey_trainer.h"
#include "tools/lab/train/split.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *output, *list, *hold_out, *start;
    output_rules rules;
    int design;
    grey_training training;
    uint8_t *weights;
    size_t size;
} request;

/* What the codec's rate of 1 moves a weight by, in a usual step. */
#define RATE_UNIT 1e-6

static bool load_start(const request *want)
{
    if (!want->start) {
        grey_random_weights(want->training.design, want->training.seed, want->weights);
        return true;
    }
    if (choice_index(LEVEL_NAMES, want->start) == want->design) {
        memcpy(want->weights, rdz_grey_builtin_weights(want->training.design), want->size);
        return true;
    }
    input_file file;
    if (!input_read(want->start, want->size, &file))
        return false;
    bool fits = file.bytes.size == want->size;
    if (fits)
        memcpy(want->weights, file.bytes.data, want->size);
    input_free(&file);
    return fits || fail(want->start, "these are not the weights of this grey level");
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
    bool saved = output_save(want->output, &want->rules, want->weights, want->size);
    want->rules.force = want->rules.unprotected = true;
    return saved;
}

static bool validate(const request *want, const collection *set)
{
    double bits = 0, pixels = 0;
    for (const print_entry *entry = set->entries; entry < set->entries + set->count; entry++) {
        const ridgez_raster *raster = &entry->image.raster;
        size_t size;
        if (!entry->held_out)
            continue;
        if (!check_status(entry->path, rdz_grey_try_weights(raster, want->training.design,
                                                            want->weights, &size)))
            return false;
        bits += 8 * (double)size;
        pixels += (double)raster->width * raster->height;
    }
    printf("validation: %.5f bit/pixel (an estimate, without headers)\n", bits / pixels);
    return true;
}

static bool train(request *want, operands paths)
{
    collection set = {0};
    grey_prints prints = {0};
    bool good = output_allowed(want->output, &want->rules) && load_start(want) &&
                collection_list(paths, &set) &&
                collection_load(&set, &(image_settings){.greys = true}) && all_grey(&set) &&
                prints_hold_out(&set, want->hold_out, want->training.seed) &&
                check_status(NULL, grey_prints_prepare(&prints, &set));
    if (good) {
        printf("training on %zu prints, with %zu mates\n", prints.count, prints.mate_count);
        ridgez_status status =
            grey_train(&want->training, prints.prints, prints.count, want->weights);
        good =
            status != RIDGEZ_ERROR_CANCELLED && check_status(NULL, status) && validate(want, &set);
    }
    grey_prints_free(&prints);
    collection_free(&set);
    return good;
}

int train_grey_command(int argc, char **argv)
{
    request want = {.rules.only_file = true,
                    .design = RDZ_GREY_DEFAULT,
                    .training = {.seed = 1, .report = save_progress, .context = &want}};
    bool grey = false;
    double megapixels = 100, rate = 0.0005;
    const option table[] = {
        OPTION_FLAG(0, "grey", &grey, "train the weights of a grey level"),
        OPTION_TEXT('o', "output", "WEIGHTS", &want.output, "write them to this file"),
        OPTION_FORCE(&want.rules.force),
        OPTION_TEXT(0, "files-from", "LIST", &want.list, "train on the paths in LIST, one a line"),
        OPTION_TEXT(0, "hold-out", "FINGERS", &want.hold_out,
                    "validate on these, such as 105,013_3 (default: a tenth)"),
        OPTION_UINT64(0, "seed", "N", &want.training.seed, 0, "seed every choice (default 1)"),
        OPTION_CHOICE(0, "level", LEVEL_NAMES, &want.design, "the level to train"),
        OPTION_REAL(0, "megapixels", "N", &megapixels, 0.01, 1e6,
                    "train on N million pixels (default 100)"),
        OPTION_REAL(0, "rate", "R", &rate, RATE_UNIT, 0.01, "peak learning rate (default 0.0005)"),
        OPTION_TEXT(0, "start-from", "WEIGHTS|LEVEL", &want.start, "begin with these weights"),
        OPTIONS_END,
    };
    operands paths = options_parse(argc, argv, table, 0, ANY_NUMBER);
    if (!want.output)
        usage_error("name the weights with -o");
    if ((want.list != NULL) == (paths.count > 0))
        usage_error("give either paths or --files-from");
    want.training.design = (unsigned)want.design;
    want.training.pixels = (uint64_t)(megapixels * 1e6);
    want.training.rate = (int32_t)lround(rate / RATE_UNIT);
    want.size = rdz_grey_weights_size(want.training.design);
    want.weights = malloc(want.size);
    if (!want.weights)
        fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    path_list list = {0};
    bool good = want.weights && (!want.list || path_list_read(want.list, false, &list)) &&
                train(&want, want.list ? list.paths : paths);
    path_list_free(&list);
    free(want.weights);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
