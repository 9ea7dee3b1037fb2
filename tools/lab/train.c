/* ridgez-lab train: makes a model file from prints. */
#include "tools/common/message.h"
#include "tools/common/models.h"
#include "tools/lab/commands.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_OPENBLAS

#include "codec/bilevel/model/builtin.h"
#include "tools/common/binarizing.h"
#include "tools/common/destination.h"
#include "tools/common/level.h"
#include "tools/common/path.h"
#include "tools/common/path_list.h"
#include "tools/lab/train/matrix.h"
#include "tools/lab/train/quantize.h"
#include "tools/lab/train/split.h"
#include "tools/lab/train/trainer.h"
#include "tools/lab/train_paper.h"

#include <unistd.h>

enum {
    MODEL_KIND_COUNT = 2, /* plain and channel */
    NO_LEVEL = -1
};

/* At the usual rate a trained model forgets much of what it knew. */
static const double USUAL_RATE = 0.005, FINE_TUNING_RATE = 0.0005;

typedef struct {
    const char *names[MODEL_KIND_COUNT];
    int count;
} start_list;

/* The model that training begins with. */
typedef struct {
    const char *name;
    const ridgez_model *model; /* NULL for none */
    ridgez_model built_in, *files[MODEL_KIND_COUNT];
} starting_point;

typedef struct {
    int values[RDZ_MAX_LAYERS], count;
} number_list;

typedef struct {
    const char *output, *list, *hold_out, *pairs_checkpoint;
    bool force, channel, frozen;
    start_list starts;
    starting_point start;
    int level; /* an index into LEVEL_NAMES */
    rdz_design design;
    int step, rows, radius, pairs, threads;
    number_list hidden, window;
    schedule plan;
    image_settings images;
    paper_request paper;
} request;

static void parse_numbers(const option *spec, const char *value)
{
    number_list *list = spec->target;
    list->count = 0;
    for (const char *next = value;; next++) {
        char *end;
        long number = strtol(next, &end, 10);
        if (end == next || (*end && *end != ',') || number < 1 || number > RDZ_MAX_UNITS ||
            list->count == RDZ_MAX_LAYERS)
            usage_error("--%s takes %s, not '%s'", spec->name, spec->argument, value);
        list->values[list->count++] = (int)number;
        if (!*(next = end))
            return;
    }
}

static void parse_start(const option *spec, const char *value)
{
    start_list *list = spec->target;
    if (list->count == MODEL_KIND_COUNT)
        usage_error("--start-from takes one plain model and one channel model at most");
    list->names[list->count++] = value;
}

static const struct {
    ridgez_level level;
    const rdz_design *design;
} levels[] = {{RIDGEZ_LEVEL_FAST, &rdz_fast_design},
              {RIDGEZ_LEVEL_DEFAULT, &rdz_default_design},
              {RIDGEZ_LEVEL_BEST, &rdz_best_design}};

/* Of a plain model and a channel, the one of the kind being trained is taken. A level's name stands
 * for both of its models, unless a file has that name. */
static bool load_start(request *want)
{
    starting_point *start = &want->start;
    for (int i = 0; i < want->starts.count; i++) {
        const char *name = want->starts.names[i];
        int level = choice_index(LEVEL_NAMES, name);
        if (level >= 0 && (access(name, F_OK) != 0 || is_folder(name))) {
            if (want->starts.count > 1)
                usage_error("--start-from %s names both kinds of model; give no other", name);
            *start = (starting_point){.name = name, .model = &start->built_in};
            return check_status(name, rdz_builtin_model(rdz_model_of_level(levels[level].level),
                                                        want->channel, &start->built_in));
        }
        if (!load_model(name, start->files + i))
            return false;
        bool channel = ridgez_model_is_channel(start->files[i]);
        if (i && channel == ridgez_model_is_channel(start->model))
            usage_error("--start-from has two %s models; give one of each kind at most",
                        channel ? "channel" : "plain");
        if (!i || channel == want->channel) {
            start->name = name;
            start->model = start->files[i];
        }
    }
    return true;
}

static rdz_design design_of_model(const ridgez_model *model)
{
    rdz_design design = {.shape = model->shape,
                         .layer_count = model->layer_count,
                         .near_rate = model->near_rate,
                         .wide_rate = model->wide_rate,
                         .head_rate = model->head_rate};
    for (unsigned i = 0; i < model->layer_count; i++)
        design.units[i] = model->layers[i].units;
    return design;
}

/* The design of the level, or of the built-in model to start from, fills in what the options left
 * open. */
static void follow_design(request *want)
{
    const ridgez_model *start = want->start.model;
    if (want->level != NO_LEVEL)
        want->design = *levels[want->level].design;
    else
        want->design = start == &want->start.built_in ? design_of_model(start) : rdz_default_design;
    const rdz_design *design = &want->design;
    want->step = want->step ? want->step : (int)design->shape.step;
    want->rows = want->rows ? want->rows : (int)design->shape.rows;
    want->radius = want->radius ? want->radius : (int)design->shape.radius;
    if (!want->hidden.count)
        for (unsigned i = 0; i < design->layer_count; i++)
            want->hidden.values[want->hidden.count++] = (int)design->units[i];
    bool fine_tuning = start && ridgez_model_is_channel(start) == want->channel;
    if (!want->plan.rate)
        want->plan.rate = fine_tuning ? FINE_TUNING_RATE : USUAL_RATE;
    want->plan.keep_best = start;
}

static rdz_shape shape_of(const request *want)
{
    rdz_shape shape = {.step = (unsigned)want->step,
                       .rows = (unsigned)want->rows,
                       .radius = (unsigned)want->radius,
                       .flags = want->design.shape.flags};
    if (want->channel) {
        shape.window_above = (unsigned)want->window.values[0];
        shape.window_below = (unsigned)want->window.values[1];
        shape.window_side = (unsigned)want->window.values[2];
    }
    if (want->window.count != 3 || !rdz_shape_valid(&shape))
        usage_error("--step is 1, 2 or 4; with twice --radius it is at most %d; and --window is "
                    "three numbers up to %d",
                    RDZ_LINE_BITS, RDZ_MAX_WINDOW_RADIUS);
    return shape;
}

static bool make_network(const request *want, const rdz_shape *shape, network *net)
{
    rdz_random random = {want->plan.seed};
    const starting_point *start = &want->start;
    return network_create(net, shape, 0, want->hidden.values, want->hidden.count, &random) &&
           (!start->model || start_from_model(net, start->model) ||
            fail(start->name, "its design, context or layers do not fit the new model's"));
}

/* Notes what each print is known by in its file, so that a grey one is later recognised however it
 * is binarized. */
static bool load_training_prints(collection *prints, const image_settings *settings)
{
    for (print_entry *print = prints->entries; print < prints->entries + prints->count; print++) {
        image_settings own = collection_settings(print, settings);
        /* Without --binarize a grey print is an error, which load_print words. */
        bool loaded = own.binarize ? load_unbinarized(print->path, &own, true, &print->image)
                                   : load_print(print->path, &own, &print->image);
        if (!loaded)
            return false;
        print->file_checksum = rdz_training_checksum(&print->image);
        if (!binarize_if_asked(print->path, &own, &print->image))
            return false;
    }
    return true;
}

static bool save_model(const request *want, const network *net, const collection *prints,
                       const output_rules *rules)
{
    const char *path = want->output;
    training_record record = {0};
    if (want->start.model == &want->start.built_in)
        record.flags = RDZ_TRAINING_BUILT_IN;
    else if (want->start.model)
        record_inherit(&record, want->start.model);
    for (const print_entry *print = prints->entries; print < prints->entries + prints->count;
         print++)
        record_add_print(&record, print->file_checksum, &print->image.bitmap);
    ridgez_buffer file;
    bool good =
        check_status(path, quantize_to_file(net, want->frozen ? &(rdz_design){0} : &want->design,
                                            &record, &file)) &&
        output_save(path, rules, file.data, file.size);
    ridgez_buffer_free(&file);
    record_free(&record);
    return good;
}

static void print_outcome(const request *want, const validation_loss *validation)
{
    if (want->plan.keep_best && validation->step)
        printf("began at %.5f bit/pixel; keeping the weights of step %llu\n", validation->first,
               (unsigned long long)validation->step);
    else if (want->plan.keep_best)
        printf("began at %.5f bit/pixel, and no step did better; keeping the first weights\n",
               validation->first);
    printf("validation: %.5f bit/pixel outside blank areas (an estimate, before adaptation)\n",
           validation->last);
}

static bool train(request *want, operands paths)
{
    if (!load_start(want))
        return false;
    follow_design(want);
    const rdz_shape shape = shape_of(want);
    const output_rules rules = {.force = want->force, .only_file = true};
    network net = {0};
    collection prints = {0};
    pair_set pairs = {0};
    validation_loss validation;
    bool good =
        output_allowed(want->output, &rules) && make_network(want, &shape, &net) &&
        collection_list(paths, &prints) && load_training_prints(&prints, &want->images) &&
        prints_hold_out(&prints, want->hold_out, want->plan.seed) &&
        (!want->channel || pairs_align(&pairs, &prints, (size_t)want->pairs, want->plan.seed,
                                       want->threads, want->pairs_checkpoint)) &&
        train_network(&net, &prints, want->channel ? &pairs : NULL, &want->plan, &validation) &&
        save_model(want, &net, &prints, &rules);
    if (good) {
        unlink(want->plan.checkpoint);
        if (want->channel)
            unlink(want->pairs_checkpoint);
        print_outcome(want, &validation);
    }
    pairs_free(&pairs);
    collection_free(&prints);
    network_free(&net);
    return good;
}

static bool train_paper(const request *want, const recipe *model, operands paths)
{
    const output_rules rules = {.force = want->force, .only_file = true};
    collection prints = {0};
    ridgez_buffer file = {0};
    bool good = output_allowed(want->output, &rules) && collection_list(paths, &prints) &&
                load_training_prints(&prints, &want->images) &&
                prints_hold_out(&prints, want->hold_out, want->plan.seed) &&
                paper_train(&want->paper, model, &prints, want->plan.seed, want->threads, &file) &&
                output_save(want->output, &rules, file.data, file.size);
    ridgez_buffer_free(&file);
    collection_free(&prints);
    return good;
}

static void check_kind(const request *want, const request *usual)
{
    const paper_request *paper = &want->paper;
    if (!paper->kind && (paper->context || paper->map || paper->match_area || paper->identity ||
                         paper->strangers || paper->brief))
        usage_error("the options for the paper's models need --kind lut, lr or nn");
    if (paper->kind &&
        (want->starts.count || want->frozen || want->level != NO_LEVEL ||
         want->step != usual->step || want->rows != usual->rows || want->radius != usual->radius ||
         want->pairs != usual->pairs || want->plan.steps != usual->plan.steps ||
         want->plan.batch_size != usual->plan.batch_size || want->plan.rate != usual->plan.rate ||
         memcmp(&want->hidden, &usual->hidden, sizeof want->hidden) != 0 ||
         memcmp(&want->window, &usual->window, sizeof want->window) != 0))
        usage_error("the paper fixes its models' shape and schedule; choose with --context, "
                    "--omap, --channel, --match-area and --brief");
}

static int train_bilevel_command(int argc, char **argv)
{
    const request usual = {.pairs = 2,
                           .threads = 1,
                           .level = NO_LEVEL,
                           .window = {{5, 4, 4}, 3},
                           .plan = {.seed = 1, .steps = 10000, .batch_size = 2048}};
    request want = usual;
    bool grey = false;
    const option table[] = {
        OPTION_TEXT('o', "output", "MODEL", &want.output, "write the model to this file"),
        OPTION_FORCE(&want.force),
        OPTION_TEXT(0, "files-from", "LIST", &want.list, "train on the paths in LIST, one a line"),
        OPTION_TEXT(0, "hold-out", "FINGERS", &want.hold_out,
                    "validate on these, such as 105,013_3 (default: a tenth)"),
        OPTION_UINT64(0, "seed", "N", &want.plan.seed, 0, "seed every choice (default 1)"),
        OPTION_UINT64(0, "steps", "N", &want.plan.steps, 1, "train on N batches (default 10000)"),
        OPTION_INT(0, "batch", "N", &want.plan.batch_size, SLICE, 65536,
                   "examples in a batch (default 2048)"),
        OPTION_REAL(0, "rate", "R", &want.plan.rate, 1e-6, 0.1,
                    "peak learning rate (default 0.005; to fine-tune, 0.0005)"),
        OPTION_CHOICE(
            0, "level", LEVEL_NAMES, &want.level,
            "take the design of this level's model, and so\nthe defaults of the next four options"),
        OPTION_CUSTOM(0, "hidden", "N[,N...]", parse_numbers, &want.hidden,
                      "1 to 4 layers of up to 512 units"),
        OPTION_INT(0, "step", "N", &want.step, 1, RDZ_MAX_STEP,
                   "pixels for each run of the network"),
        OPTION_INT(0, "rows", "N", &want.rows, 1, RDZ_MAX_LINES - 1, "rows of context above"),
        OPTION_INT(0, "radius", "N", &want.radius, 1, RDZ_MAX_RADIUS,
                   "columns of context on each side"),
        OPTION_FLAG(0, "frozen", &want.frozen, "make a model that does not adapt to each image"),
        OPTION_CUSTOM(0, "start-from", "MODEL|LEVEL", parse_start, &want.starts,
                      "begin with these weights, and end no worse on the\nheld-out fingers"),
        OPTION_FLAG(0, "channel", &want.channel, "make a model for --given"),
        OPTION_CUSTOM(0, "window", "ABOVE,BELOW,SIDE", parse_numbers, &want.window,
                      "what it sees of the given print (default 5,4,4)"),
        OPTION_INT(0, "pairs", "N", &want.pairs, 1, 100,
                   "align each print to N others (default 2)"),
        OPTION_CHOICE(0, "kind", MODEL_KINDS, &want.paper.kind,
                      "like the built-in models (default), or the paper's\nlook-up table, "
                      "regression or 50-unit network"),
        OPTION_INT(0, "context", "N", &want.paper.context, 4, 112,
                   "the paper's context in pixels (default 40; lut: 12)"),
        OPTION_FLAG(0, "omap", &want.paper.map, "give the paper's model the ridge orientation"),
        OPTION_INT(0, "match-area", "N", &want.paper.match_area, 4, 112,
                   "give its channel a deformation search on N pixels"),
        OPTION_CHOICE(0, "pose", POSE_CHOICES, &want.paper.identity,
                      "identity: its channel's pairs are aligned already"),
        OPTION_FLAG(0, "strangers", &want.paper.strangers,
                    "train its channel on different fingers, as a control"),
        OPTION_FLAG(0, "brief", &want.paper.brief, "train it only as a study's preview does"),
        OPTION_INT('j', "jobs", "N", &want.threads, 1, 1024, "use N threads (default 1)"),
        OPTION_BINARIZE(&want.images),
        OPTION_FLAG(0, "grey", &grey, "train a grey level instead; see --grey --help"),
        OPTIONS_END,
    };
    operands paths = options_parse(argc, argv, table, 0, ANY_NUMBER);
    if (grey)
        usage_error("spell --grey in full");
    if (!want.output)
        usage_error("name the model with -o");
    if ((want.list != NULL) == (paths.count > 0))
        usage_error("give either paths or --files-from");
    if (want.plan.batch_size % SLICE)
        usage_error("--batch is a multiple of %d", SLICE);
    check_kind(&want, &usual);
    recipe model = want.paper.kind ? paper_recipe(&want.paper, want.channel) : (recipe){0};

    path_list list = {0};
    char *checkpoint = format_text("%s.checkpoint", want.output);
    char *pairs_checkpoint = format_text("%s.pairs.checkpoint", want.output);
    want.plan.checkpoint = checkpoint;
    want.pairs_checkpoint = pairs_checkpoint;
    bool good = checkpoint && pairs_checkpoint &&
                matrix_start(want.paper.kind ? 1 : want.threads) &&
                (!want.list || path_list_read(want.list, false, &list));
    paths = want.list ? list.paths : paths;
    good = good && (want.paper.kind ? train_paper(&want, &model, paths) : train(&want, paths));
    path_list_free(&list);
    for (int i = 0; i < MODEL_KIND_COUNT; i++)
        ridgez_model_free(want.start.files[i]);
    free(checkpoint);
    free(pairs_checkpoint);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

#else

static int train_bilevel_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    fail(NULL, NEEDS_OPENBLAS);
    return EXIT_FAILURE;
}

#endif

int train_command(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--grey") == 0)
            return train_grey_command(argc, argv);
    return train_bilevel_command(argc, argv);
}
