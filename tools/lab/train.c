/* ridgez-lab train: reads the options, and hands over to the trainer for the kind of model. */
#include "tools/common/message.h"
#include "tools/lab/commands.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_OPENBLAS

#include "tools/common/destination.h"
#include "tools/common/input.h"
#include "tools/common/models.h"
#include "tools/lab/paper/set.h"
#include "tools/lab/train.h"
#include "tools/lab/train/matrix.h"

static const train_request defaults = {.rules = {.only_file = true},
                                       .pairs = 2,
                                       .threads = 1,
                                       .level = NO_LEVEL,
                                       .plan = {.seed = 1, .steps = 10000, .batch_size = 2048}};

static void parse_numbers(const option *spec, const char *value)
{
    number_list *list = spec->target;
    list->count = 0;
    const char *next = value;
    char *end;
    do {
        long number = strtol(next, &end, 10);
        bool well_formed = end != next && (*end == ',' || *end == '\0');
        if (!well_formed || number < 1 || number > RDZ_MAX_UNITS || list->count == RDZ_MAX_LAYERS)
            usage_error("--%s takes %s, not '%s'", spec->name, spec->argument, value);
        list->values[list->count++] = (int)number;
        next = end + 1;
    } while (*end);
}

static void parse_model_name(const option *spec, const char *value)
{
    name_list *list = spec->target;
    if (list->count == MAX_NAMED_MODELS)
        usage_error("--%s takes one plain model and one channel model at most", spec->name);
    list->names[list->count++] = value;
}

static operands parse_options(int argc, char **argv, train_request *want)
{
    bool is_online = false;
    const option table[] = {
        OPTION_TEXT('o', "output", "MODEL", &want->output, "write the model to this file"),
        OPTION_FORCE(&want->rules.force),
        OPTION_TEXT(0, "files-from", "LIST", &want->list,
                    "train on the paths in LIST, one per line"),
        OPTION_TEXT(
            0, "hold-out", "FINGERS", &want->hold_out,
            "validate on these fingers, such as 105,013_3\n(default: a tenth of the fingers)"),
        OPTION_UINT64(0, "seed", "N", &want->plan.seed, 0, "seed all random choices (default 1)"),
        OPTION_UINT64(0, "steps", "N", &want->plan.steps, 1, "train on N batches (default 10000)"),
        OPTION_INT(0, "batch", "N", &want->plan.batch_size, SLICE, 65536,
                   "examples in a batch (default 2048)"),
        OPTION_REAL(0, "rate", "R", &want->plan.rate, 1e-6, 0.1,
                    "peak learning rate (default 0.005, or 0.0005 when\nfine-tuning)"),
        OPTION_CHOICE(0, "level", LEVEL_NAMES, &want->level,
                      "take the design of this level's model, which sets\nthe defaults of the next "
                      "four options"),
        OPTION_CUSTOM(0, "hidden", "N[,N...]", parse_numbers, &want->hidden,
                      "1 to 4 layers of up to 512 units"),
        OPTION_INT(0, "step", "N", &want->step, 1, RDZ_MAX_STEP,
                   "pixels that each run of the network codes"),
        OPTION_INT(0, "rows", "N", &want->rows, 1, RDZ_MAX_LINES - 1, "rows of context above"),
        OPTION_INT(0, "radius", "N", &want->radius, 1, RDZ_MAX_RADIUS,
                   "columns of context on each side"),
        OPTION_FLAG(0, "frozen", &want->frozen, "make a model that does not adapt to each image"),
        OPTION_CUSTOM(0, "start-from", "MODEL|LEVEL", parse_model_name, &want->start_names,
                      "fine-tune this model; the result is never worse\non the held-out fingers"),
        OPTION_CUSTOM(0, "teacher", "MODEL|LEVEL", parse_model_name, &want->teacher_names,
                      "also learn from this model's predictions"),
        OPTION_FLAG(0, "channel", &want->channel, "make a channel model, for use with --given"),
        OPTION_FLAG(0, "given-map", &want->given_map, "make a model for use with --omap given"),
        OPTION_CUSTOM(0, "window", "ABOVE,BELOW,SIDE", parse_numbers, &want->window,
                      "how much of the reference a channel model sees\n(default 5,4,4, or that of "
                      "--start-from)"),
        OPTION_INT(0, "pairs", "N", &want->pairs, 1, 100,
                   "align each print to N mates (default 2)"),
        OPTION_CHOICE(0, "kind", MODEL_KINDS, &want->kind,
                      "a model like the built-in ones (default), or the\npaper's look-up table, "
                      "regression or 50-unit network"),
        OPTION_INT(0, "context", "N", &want->paper.context, 4, 112,
                   "pixels of context for the paper's model\n(default 40, or 12 for lut)"),
        OPTION_FLAG(0, "omap", &want->paper.map, "give the paper's model the ridge orientation"),
        OPTION_INT(0, "match-area", "N", &want->paper.match_area, 4, 112,
                   "give the paper's channel model a deformation\nsearch that compares N pixels"),
        OPTION_CHOICE(0, "pose", POSE_CHOICES, &want->paper.identity,
                      "for the paper's channel model: give identity if\nthe pairs are aligned "
                      "already (default search)"),
        OPTION_FLAG(0, "strangers", &want->paper.strangers,
                    "train the paper's channel model on pairs of\ndifferent fingers, as a control"),
        OPTION_FLAG(0, "brief", &want->paper.brief,
                    "train the paper's model on an eighth of the examples"),
        OPTION_INT('j', "jobs", "N", &want->threads, 1, 1024, "use N threads (default 1)"),
        OPTION_BINARIZE(&want->images),
        OPTION_FLAG(0, "grey", &is_online, "train the weights for grey prints; see --grey --help"),
        OPTION_FLAG(0, "wsq", &is_online, "train the weights for WSQ files; see --wsq --help"),
        OPTIONS_END,
    };
    operands paths = options_parse(argc, argv, table, 0, ANY_NUMBER);
    /* train_command has taken any --grey or --wsq, so this was an abbreviation. */
    if (is_online)
        usage_error("spell --grey or --wsq in full");
    return paths;
}

static bool has_paper_options(const paper_options *paper)
{
    return paper->context || paper->map || paper->match_area || paper->identity ||
           paper->strangers || paper->brief;
}

static bool has_design_options(const train_request *want)
{
    return want->level != NO_LEVEL || want->step || want->rows || want->radius ||
           want->hidden.count || want->frozen || want->given_map || want->window.count;
}

static bool has_schedule_options(const train_request *want)
{
    return want->start_names.count || want->teacher_names.count || want->pairs != defaults.pairs ||
           want->plan.steps != defaults.plan.steps ||
           want->plan.batch_size != defaults.plan.batch_size || want->plan.rate != 0;
}

static void check_options(const train_request *want, operands paths)
{
    if (!want->output)
        usage_error("name the model with -o");
    if ((want->list != NULL) == (paths.count > 0))
        usage_error("give either paths or --files-from");
    if (want->plan.batch_size % SLICE)
        usage_error("--batch must be a multiple of %d", SLICE);
    if (want->given_map && want->channel)
        usage_error("--given-map and --channel cannot be combined");
    bool paper = want->kind != CODEC_KIND;
    if (!paper && has_paper_options(&want->paper))
        usage_error("the options for the paper's models need --kind lut, lr or nn");
    if (paper && (has_design_options(want) || has_schedule_options(want)))
        usage_error("the paper fixes its models' shape and training schedule; you can vary them "
                    "only with --context, --omap, --channel, --match-area and --brief");
    if (paper)
        check_paper_options(want);
}

static bool train(const train_request *want, operands paths)
{
    if (!matrix_start())
        return false;
    if (want->kind == CODEC_KIND)
        return train_codec_model(want, paths);
    return train_paper_model(want, paths);
}

static int train_bilevel_command(int argc, char **argv)
{
    train_request want = defaults;
    operands paths = parse_options(argc, argv, &want);
    check_options(&want, paths);
    path_list list = {0};
    bool good = true;
    if (want.list) {
        good = path_list_read(want.list, false, &list);
        paths = list.paths;
    }
    if (good)
        good = train(&want, paths);
    path_list_free(&list);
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
        if (strcmp(argv[i], "--grey") == 0 || strcmp(argv[i], "--wsq") == 0)
            return train_online_command(argc, argv);
    return train_bilevel_command(argc, argv);
}
