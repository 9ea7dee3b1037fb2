/* ridgez-lab train: makes a model file from prints. */
#include "tools/common/message.h"
#include "tools/lab/commands.h"

#include <stdlib.h>

#ifdef HAVE_OPENBLAS

#include "tools/common/destination.h"
#include "tools/common/level.h"
#include "tools/common/path_list.h"
#include "tools/common/text.h"
#include "tools/lab/train_paper.h"
#include "tools/train/quantize.h"
#include "tools/train/split.h"
#include "tools/train/trainer.h"

#include <cblas.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int values[RDZ_MAX_LAYERS], count;
} number_list;

typedef struct {
    const char *output, *list, *hold_out, *start, *pairs_checkpoint;
    bool force, channel, frozen;
    ridgez_level level;
    const rdz_design *design;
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

/* The level's design fills in what the options left open. */
static const rdz_design *follow_level(request *want)
{
    const rdz_design *design = want->level == RIDGEZ_LEVEL_FAST   ? &rdz_fast_design
                               : want->level == RIDGEZ_LEVEL_BEST ? &rdz_best_design
                                                                  : &rdz_default_design;
    want->step = want->step ? want->step : (int)design->shape.step;
    want->rows = want->rows ? want->rows : (int)design->shape.rows;
    want->radius = want->radius ? want->radius : (int)design->shape.radius;
    if (!want->hidden.count)
        for (unsigned i = 0; i < design->layer_count; i++)
            want->hidden.values[want->hidden.count++] = (int)design->units[i];
    return design;
}

static rdz_shape shape_of(const request *want)
{
    rdz_shape shape = {.step = (unsigned)want->step,
                       .rows = (unsigned)want->rows,
                       .radius = (unsigned)want->radius,
                       .flags = want->design->shape.flags};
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
    ridgez_model *start = NULL;
    bool good = network_create(net, shape, want->hidden.values, want->hidden.count, &random) &&
                load_model(want->start, &start) &&
                (!start || start_from_model(net, start) ||
                 fail(want->start, "its design, context or layers do not fit the new model's"));
    ridgez_model_free(start);
    return good;
}

static bool save_model(const request *want, const network *net, const output_rules *rules)
{
    const char *path = want->output;
    ridgez_buffer file;
    bool good =
        check_status(
            path, quantize_to_file(net, want->frozen ? &(rdz_design){0} : want->design, &file)) &&
        output_save(path, rules, file.data, file.size);
    ridgez_buffer_free(&file);
    return good;
}

static bool train(const request *want, const rdz_shape *shape, operands paths)
{
    const output_rules rules = {.force = want->force, .only_file = true};
    network net = {0};
    collection prints = {0};
    pair_set pairs = {0};
    loss validation;
    bool good =
        output_allowed(want->output, &rules) && make_network(want, shape, &net) &&
        collection_list(paths, &prints) && collection_load(&prints, &want->images) &&
        prints_hold_out(&prints, want->hold_out, want->plan.seed) &&
        (!want->channel || pairs_align(&pairs, &prints, (size_t)want->pairs, want->plan.seed,
                                       want->threads, want->pairs_checkpoint)) &&
        train_network(&net, &prints, want->channel ? &pairs : NULL, &want->plan, &validation) &&
        save_model(want, &net, &rules);
    if (good) {
        unlink(want->plan.checkpoint);
        if (want->channel)
            unlink(want->pairs_checkpoint);
        printf("validation: %.5f bit/pixel outside blank areas (an estimate, before adaptation)\n",
               validation.bits / validation.pixels);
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
                collection_load(&prints, &want->images) &&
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
        (want->start || want->frozen || want->level || want->step != usual->step ||
         want->rows != usual->rows || want->radius != usual->radius ||
         want->pairs != usual->pairs || want->plan.steps != usual->plan.steps ||
         want->plan.batch_size != usual->plan.batch_size || want->plan.rate != usual->plan.rate ||
         memcmp(&want->hidden, &usual->hidden, sizeof want->hidden) != 0 ||
         memcmp(&want->window, &usual->window, sizeof want->window) != 0))
        usage_error("the paper fixes its models' shape and schedule; choose with --context, "
                    "--omap, --channel, --match-area and --brief");
}

int train_command(int argc, char **argv)
{
    const request usual = {.pairs = 2,
                           .threads = 1,
                           .window = {{5, 4, 4}, 3},
                           .plan = {.seed = 1, .steps = 10000, .batch_size = 2048, .rate = 0.005}};
    request want = usual;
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
                    "peak learning rate (default 0.005)"),
        OPTION_CUSTOM(
            0, "level", LEVEL_NAMES, parse_level, &want.level,
            "take the design of this level's model, and so\nthe defaults of the next four options"),
        OPTION_CUSTOM(0, "hidden", "N[,N...]", parse_numbers, &want.hidden,
                      "1 to 4 layers of up to 512 units"),
        OPTION_INT(0, "step", "N", &want.step, 1, RDZ_MAX_STEP,
                   "pixels for each run of the network"),
        OPTION_INT(0, "rows", "N", &want.rows, 1, RDZ_MAX_LINES - 1, "rows of context above"),
        OPTION_INT(0, "radius", "N", &want.radius, 1, RDZ_MAX_RADIUS,
                   "columns of context on each side"),
        OPTION_FLAG(0, "frozen", &want.frozen, "make a model that does not adapt to each image"),
        OPTION_TEXT(0, "start-from", "MODEL", &want.start, "begin with this model's weights"),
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
        OPTIONS_END,
    };
    operands paths = options_parse(argc, argv, table, 0, ANY_NUMBER);
    if (!want.output)
        usage_error("name the model with -o");
    if ((want.list != NULL) == (paths.count > 0))
        usage_error("give either paths or --files-from");
    if (want.plan.batch_size % SLICE)
        usage_error("--batch is a multiple of %d", SLICE);
    check_kind(&want, &usual);
    want.design = follow_level(&want);
    rdz_shape shape = shape_of(&want);
    recipe model = want.paper.kind ? paper_recipe(&want.paper, want.channel) : (recipe){0};
    openblas_set_num_threads(want.paper.kind ? 1 : want.threads);

    path_list list = {0};
    char *checkpoint = format_text("%s.checkpoint", want.output);
    char *pairs_checkpoint = format_text("%s.pairs.checkpoint", want.output);
    want.plan.checkpoint = checkpoint;
    want.pairs_checkpoint = pairs_checkpoint;
    bool good =
        checkpoint && pairs_checkpoint && (!want.list || path_list_read(want.list, false, &list));
    paths = want.list ? list.paths : paths;
    good =
        good && (want.paper.kind ? train_paper(&want, &model, paths) : train(&want, &shape, paths));
    path_list_free(&list);
    free(checkpoint);
    free(pairs_checkpoint);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

#else

int train_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    fail(NULL, NEEDS_OPENBLAS);
    return EXIT_FAILURE;
}

#endif
