/* ridgez-lab train: makes a bi-level model like the built-in ones, from random weights or from
 * those of another model. */
#include "tools/lab/train.h"

#include "codec/bilevel/model/builtin.h"
#include "tools/common/destination.h"
#include "tools/common/message.h"
#include "tools/common/models.h"
#include "tools/common/path.h"
#include "tools/lab/train/model_file.h"
#include "tools/lab/train/prints.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const double USUAL_RATE = 0.005;
/* At the usual rate a trained model forgets much of what it knew. */
static const double FINE_TUNING_RATE = 0.0005;

/* In the order of LEVEL_NAMES. */
static const ridgez_level levels[] = {RIDGEZ_LEVEL_FAST, RIDGEZ_LEVEL_DEFAULT, RIDGEZ_LEVEL_BEST};

/* The model that --start-from or --teacher names. */
typedef struct {
    const char *name;
    const ridgez_model *model; /* one of those below, or NULL for none */
    ridgez_model built_in;
    ridgez_model *files[MAX_NAMED_MODELS];
} named_model;

typedef struct {
    const train_request *want;
    named_model start, teacher;
    ridgez_model preset; /* gives the rates, and any sizes that the options leave open */
    network net, teacher_net;
    collection prints;
    pair_set pairs;
    char *checkpoint, *pairs_checkpoint; /* paths */
} training_run;

static bool is_built_in(const named_model *chosen)
{
    return chosen->model == &chosen->built_in;
}

/* The index of the level that has this name, or NO_LEVEL. A file of that name comes first. */
static int named_level(const char *name)
{
    int level = choice_index(LEVEL_NAMES, name);
    if (level < 0)
        return NO_LEVEL;
    bool is_file = access(name, F_OK) == 0 && !is_folder(name);
    return is_file ? NO_LEVEL : level;
}

/* Of a plain model and a channel, it takes the one of the kind being trained. A level's name stands
 * for both of its models. */
static bool load_named(const train_request *want, const char *flag, const name_list *names,
                       named_model *chosen)
{
    for (int i = 0; i < names->count; i++) {
        const char *name = names->names[i];
        int level = named_level(name);
        if (level != NO_LEVEL) {
            if (names->count > 1)
                usage_error("%s %s names both kinds of model, so give no second %s", flag, name,
                            flag);
            chosen->name = name;
            chosen->model = &chosen->built_in;
            const rdz_builtin *builtin = rdz_builtin_by_level(levels[level], want->channel);
            return check_status(name, rdz_builtin_parse(builtin, &chosen->built_in));
        }
        if (!load_model(name, chosen->files + i))
            return false;
        bool channel = ridgez_model_is_channel(chosen->files[i]);
        if (chosen->model && channel == ridgez_model_is_channel(chosen->model))
            usage_error("%s has two %s models; give one of each kind at most", flag,
                        channel ? "channel" : "plain");
        if (!chosen->model || channel == want->channel) {
            chosen->name = name;
            chosen->model = chosen->files[i];
        }
    }
    return true;
}

static void free_named(named_model *chosen)
{
    for (int i = 0; i < MAX_NAMED_MODELS; i++)
        ridgez_model_free(chosen->files[i]);
}

/* The preset is the plain model of --level, or else a built-in starting point, or else the plain
 * model of the default level. */
static bool choose_preset(const train_request *want, const named_model *start, ridgez_model *preset)
{
    if (want->level == NO_LEVEL && is_built_in(start)) {
        *preset = start->built_in;
        return true;
    }
    ridgez_level level = want->level == NO_LEVEL ? RIDGEZ_LEVEL_DEFAULT : levels[want->level];
    return check_status(want->output,
                        rdz_builtin_parse(rdz_builtin_by_level(level, false), preset));
}

/* A channel that training starts from can keep only its own window. */
static number_list choose_window(const train_request *want, const ridgez_model *start)
{
    if (want->window.count)
        return want->window;
    const rdz_shape usual = {RDZ_USUAL_WINDOW};
    const rdz_shape *shape = start && ridgez_model_is_channel(start) ? &start->shape : &usual;
    return (number_list){.values = {[WINDOW_ABOVE] = (int)shape->window_above,
                                    [WINDOW_BELOW] = (int)shape->window_below,
                                    [WINDOW_SIDE] = (int)shape->window_side},
                         .count = WINDOW_NUMBERS};
}

static rdz_shape choose_shape(const training_run *run)
{
    const train_request *want = run->want;
    const rdz_shape *usual = &run->preset.shape;
    const number_list window = choose_window(want, run->start.model);
    rdz_shape shape = {.step = want->step ? (unsigned)want->step : usual->step,
                       .rows = want->rows ? (unsigned)want->rows : usual->rows,
                       .radius = want->radius ? (unsigned)want->radius : usual->radius,
                       .flags = usual->flags};
    if (want->given_map)
        shape.flags |= RDZ_SHAPE_GIVEN_MAP;
    if (want->channel) {
        shape.window_above = (unsigned)window.values[WINDOW_ABOVE];
        shape.window_below = (unsigned)window.values[WINDOW_BELOW];
        shape.window_side = (unsigned)window.values[WINDOW_SIDE];
    }
    if (window.count != WINDOW_NUMBERS || !rdz_shape_valid(&shape))
        usage_error("--step must be 1, 2 or 4; --step plus twice --radius must be at most %d; and "
                    "--window must be three numbers of up to %d",
                    RDZ_LINE_BITS, RDZ_MAX_WINDOW_RADIUS);
    return shape;
}

static number_list layers_of(const ridgez_model *model)
{
    number_list hidden = {.count = (int)model->layer_count};
    for (int i = 0; i < hidden.count; i++)
        hidden.values[i] = (int)model->layers[i].units;
    return hidden;
}

static schedule choose_schedule(const training_run *run)
{
    const ridgez_model *start = run->start.model;
    schedule plan = run->want->plan;
    /* A model that gains a reference or a given map has much left to learn. */
    bool fine_tuning =
        start && rdz_shape_inputs(&start->shape) == rdz_shape_inputs(&run->net.shape);
    if (plan.rate == 0)
        plan.rate = fine_tuning ? FINE_TUNING_RATE : USUAL_RATE;
    plan.keep_best = start != NULL;
    plan.checkpoint = run->checkpoint;
    return plan;
}

/* The teacher must predict the same pixels, and need nothing that the new model lacks. */
static bool prepare_teacher(training_run *run)
{
    if (!load_named(run->want, "--teacher", &run->want->teacher_names, &run->teacher))
        return false;
    const ridgez_model *model = run->teacher.model;
    if (!model)
        return true;
    const rdz_shape *theirs = &model->shape;
    const rdz_shape *ours = &run->net.shape;
    if (theirs->flags & RDZ_SHAPE_BARE || model->layer_count == 0)
        return fail(run->teacher.name, "one of the paper's models cannot be a teacher");
    if (theirs->step != ours->step || rdz_shape_is_channel(theirs) != rdz_shape_is_channel(ours) ||
        rdz_shape_needs_map(theirs) != rdz_shape_needs_map(ours))
        return fail(run->teacher.name,
                    "a teacher must match the new model in --step, --channel and --given-map");
    const number_list hidden = layers_of(model);
    rdz_random unused = {0};
    return network_create(&run->teacher_net, theirs, 0, hidden.values, hidden.count, &unused) &&
           start_from_model(&run->teacher_net, model);
}

/* Does all that can fail quickly, before the prints are read. */
static bool prepare(training_run *run)
{
    const train_request *want = run->want;
    run->checkpoint = format_text("%s.checkpoint", want->output);
    run->pairs_checkpoint = format_text("%s.pairs.checkpoint", want->output);
    if (!run->checkpoint || !run->pairs_checkpoint)
        return false;
    if (!load_named(want, "--start-from", &want->start_names, &run->start))
        return false;
    if (!choose_preset(want, &run->start, &run->preset))
        return false;
    const rdz_shape shape = choose_shape(run);
    const number_list hidden = want->hidden.count ? want->hidden : layers_of(&run->preset);
    if (!output_allowed(want->output, &want->rules))
        return false;
    rdz_random random = {want->plan.seed};
    if (!network_create(&run->net, &shape, 0, hidden.values, hidden.count, &random))
        return false;
    if (run->start.model && !start_from_model(&run->net, run->start.model))
        return fail(run->start.name, "its design, context or layers do not fit the new model's");
    return prepare_teacher(run);
}

static bool gather_prints(training_run *run, operands paths)
{
    const train_request *want = run->want;
    if (!prints_gather(&run->prints, paths, &want->images, want->hold_out, want->plan.seed))
        return false;
    if (!want->channel)
        return true;
    return pairs_align(&run->pairs, &run->prints, (size_t)want->pairs, want->plan.seed,
                       want->threads, run->pairs_checkpoint);
}

/* A model has in effect seen the prints of any model that it learned from. */
static void record_named(training_record *record, const named_model *chosen)
{
    if (is_built_in(chosen))
        record->flags |= RDZ_TRAINING_BUILT_IN;
    else if (chosen->model)
        record_inherit(record, chosen->model);
}

static bool save_model(const training_run *run)
{
    const train_request *want = run->want;
    training_record record = {0};
    record_named(&record, &run->start);
    record_named(&record, &run->teacher);
    for (size_t i = 0; i < run->prints.count; i++) {
        const print_entry *print = run->prints.entries + i;
        record_add_print(&record, print->file_checksum, &print->image.bitmap);
    }
    ridgez_buffer file;
    const rdz_rates *rates = want->frozen ? NULL : &run->preset.rates;
    bool good = check_status(want->output, model_file_write(&run->net, rates, &record, &file));
    if (good)
        good = output_save(want->output, &want->rules, file.data, file.size);
    ridgez_buffer_free(&file);
    record_free(&record);
    return good;
}

static void print_outcome(const schedule *plan, const validation_loss *validation)
{
    if (plan->keep_best && validation->step)
        printf("began at %.5f bit/pixel; keeping the weights of step %llu\n", validation->initial,
               (unsigned long long)validation->step);
    else if (plan->keep_best)
        printf("began at %.5f bit/pixel, and no step did better; keeping the first weights\n",
               validation->initial);
    printf("validation: %.5f bit/pixel outside blank areas (an estimate, before adaptation)\n",
           validation->final);
}

static bool train_and_save(training_run *run)
{
    const schedule plan = choose_schedule(run);
    const pair_set *pairs = run->want->channel ? &run->pairs : NULL;
    const example_source source = {.prints = &run->prints,
                                   .pairs = pairs,
                                   .teacher = run->teacher.model ? &run->teacher_net : NULL,
                                   .threads = (size_t)run->want->threads};
    validation_loss validation;
    if (!train_network(&run->net, &source, &plan, &validation) || !save_model(run))
        return false;
    unlink(run->checkpoint);
    if (pairs)
        unlink(run->pairs_checkpoint);
    print_outcome(&plan, &validation);
    return true;
}

bool train_codec_model(const train_request *want, operands paths)
{
    training_run run = {.want = want};
    bool good = prepare(&run) && gather_prints(&run, paths) && train_and_save(&run);
    pairs_free(&run.pairs);
    collection_free(&run.prints);
    network_free(&run.net);
    network_free(&run.teacher_net);
    free_named(&run.start);
    free_named(&run.teacher);
    free(run.checkpoint);
    free(run.pairs_checkpoint);
    return good;
}
