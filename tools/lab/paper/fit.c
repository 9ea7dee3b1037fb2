/* Trains one of the paper's models, in rounds that each draw fresh crops. A network or a regression
 * learns by gradient descent, and a look-up table by counting. */
#include "tools/lab/paper/model.h"

#include "codec/bilevel/context/nearby.h"
#include "tools/lab/paper/view.h"
#include "tools/lab/train/descent.h"
#include "tools/lab/train/model_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A full run has 1.6 million examples. */
enum {
    ROUNDS = 12,
    ROUND_EXAMPLES = 1 << 17,
    BRIEF_ROUNDS = 3,
    BRIEF_ROUND_EXAMPLES = 1 << 16,
    WARM_UP_STEPS = 16,
    BARE_MAP_FEATURES = 4 /* of the map's features, those that a bare shape fills */
};

static const float NETWORK_RATE = 0.02F;
static const float REGRESSION_RATE = 0.15F;

/* It is too large for a thread's stack. */
typedef struct {
    const paper_set *set;
    paper_model *model;
    descent descent;
    example_pool pool;
    uint32_t counts[RDZ_TABLE_SIZE][2]; /* of paper and of ink, in each context of a table */
} fitter;

/* The first layer's inputs are, in order: the bits of each line, the map's features, a channel's
 * match features and window, and any extra inputs. */
static bool input_varies(const rdz_shape *shape, unsigned input)
{
    unsigned bits = rdz_shape_lines(shape) * RDZ_LINE_BITS;
    if (input < bits) {
        bool current_row = input < RDZ_LINE_BITS;
        unsigned pixels = current_row ? shape->radius : 2 * shape->radius + 1;
        return input % RDZ_LINE_BITS < pixels;
    }
    unsigned feature = input - bits;
    if (feature < BARE_MAP_FEATURES)
        return !(shape->flags & RDZ_SHAPE_NO_MAP);
    unsigned match_features = rdz_shape_is_channel(shape) ? RDZ_MATCH_FEATURES : 0;
    return feature >= RDZ_MAP_FEATURES + match_features;
}

/* Clears the weights, or the gradients, of the inputs that the codec's walk has room for and the
 * paper's models lack. They are constant, so each would act as another bias. */
static void drop_constant_inputs(const network *net, float *weights)
{
    size_t inputs = (size_t)net->layers[0].inputs;
    for (size_t input = 0; input < inputs; input++)
        if (!input_varies(&net->shape, (unsigned)input))
            for (size_t at = input; at < net->layers[0].biases; at += inputs)
                weights[at] = 0;
}

ridgez_status paper_model_create(paper_model *model, const recipe *design, uint64_t seed)
{
    *model = (paper_model){.design = *design};
    network *net = &model->net;
    const rdz_shape shape = recipe_shape(design);
    const int units[] = {PAPER_UNITS};
    int hidden_count = design->kind == KIND_NN ? 1 : 0;
    rdz_random random = {seed};
    if (!network_create(net, &shape, recipe_extra_inputs(design), units, hidden_count, &random))
        return RIDGEZ_ERROR_MEMORY;
    /* Only hidden units need random weights, to tell them apart. */
    if (!hidden_count)
        memset(net->parameters, 0, net->size * sizeof(float));
    drop_constant_inputs(net, net->parameters);
    return RIDGEZ_OK;
}

void paper_model_free(paper_model *model)
{
    network_free(&model->net);
    ridgez_buffer_free(&model->file);
}

/* The rate falls in a straight line to zero, after a short warm-up. */
static step_settings next_step(const descent *self)
{
    float left = 1 - (float)self->step / (float)self->plan.steps;
    float warm_up = fminf(1, (float)(self->step + 1) / WARM_UP_STEPS);
    return (step_settings){.rate = (float)self->plan.peak_rate * left * warm_up, .rounded = true};
}

/* The paper's largest table fits in the codec's table of corrections, whose near context holds all
 * of its 12 pixels. */
static size_t table_entry(const rdz_shape *shape, const example *record)
{
    return rdz_near_group(rdz_above(shape, record->lines)) + rdz_near_left(shape, record->lines[0]);
}

/* Half a count on each side, the Krichevsky-Trofimov estimate, keeps a rare context from being
 * certain. */
static void count_contexts(fitter *self)
{
    network *net = &self->model->net;
    for (size_t i = 0; i < self->pool.count; i++) {
        const example *record = examples_get(&self->pool, i);
        self->counts[table_entry(&net->shape, record)][record->pixels]++;
    }
    for (size_t i = 0; i < RDZ_TABLE_SIZE; i++) {
        double odds = (self->counts[i][1] + 0.5) / (self->counts[i][0] + 0.5);
        net->parameters[net->table + i] = (float)log(odds) / TABLE_GAIN;
    }
}

static ridgez_status draw(fitter *self, finger_role role, uint64_t seed)
{
    return paper_draw(&self->pool, self->set, role, &self->model->design, seed);
}

static ridgez_status train(fitter *self, int rounds, rdz_random *seeds)
{
    for (int round = 0; round < rounds; round++) {
        ridgez_status status = draw(self, ROLE_TRAINING, rdz_random_next(seeds));
        if (status)
            return status;
        if (self->model->design.kind == KIND_LUT)
            count_contexts(self);
        else
            descent_run(&self->descent, &self->pool, &(loss){0});
    }
    return RIDGEZ_OK;
}

/* Training is over, so half of its pool serves for the validation examples. */
static ridgez_status validate(fitter *self, uint64_t seed)
{
    self->pool.count /= 2;
    ridgez_status status = draw(self, ROLE_VALIDATION, seed);
    if (status == RIDGEZ_ERROR_NOT_FOUND)
        status = draw(self, ROLE_TRAINING, seed);
    if (!status)
        self->model->outcome.validation = descent_validate(&self->descent, &self->pool);
    return status;
}

/* Without a hidden layer the codec reads each input from 0 to 2, and not from -1/2 to 1/2. So a
 * regression's weights are halved, and its bias takes up the shift. */
static void rescale_inputs(network *net)
{
    size_t bias = net->layers[0].biases;
    for (size_t at = 0; at < bias; at++) {
        net->parameters[at] = roundf(net->parameters[at] / 2 * HEAD_SCALE) / HEAD_SCALE;
        net->parameters[bias] -= net->parameters[at];
    }
}

/* It changes a regression's parameters. */
static ridgez_status make_file(const paper_set *set, paper_model *model)
{
    if (model->design.kind == KIND_LR)
        rescale_inputs(&model->net);
    training_record record = {0};
    for (const paper_print *print = set->prints; print < set->prints + set->count; print++)
        if (print->role != ROLE_TEST)
            record_add_print(&record, print->file_checksum, &print->bitmap);
    ridgez_status status = model_file_write(&model->net, NULL, &record, &model->file);
    record_free(&record);
    return status;
}

static ridgez_status run(fitter *self, const fit_plan *plan)
{
    paper_model *model = self->model;
    network *net = &model->net;
    int rounds = plan->brief ? BRIEF_ROUNDS : ROUNDS;
    size_t examples = plan->brief ? BRIEF_ROUND_EXAMPLES : ROUND_EXAMPLES;
    const descent_plan steps = {.steps = (uint64_t)rounds * examples / SLICE,
                                .batch_size = SLICE,
                                .peak_rate = net->hidden_count ? NETWORK_RATE : REGRESSION_RATE,
                                .next_step = next_step,
                                .mask_gradients = drop_constant_inputs};
    if (!descent_create(&self->descent, net, &steps) ||
        !examples_create(&self->pool, &net->shape, recipe_extra_inputs(&model->design), examples))
        return RIDGEZ_ERROR_MEMORY;

    rdz_random seeds = {plan->seed};
    uint64_t validation_seed = rdz_random_next(&seeds);
    model->outcome.examples = (double)examples * rounds;
    ridgez_status status = train(self, rounds, &seeds);
    if (!status)
        status = validate(self, validation_seed);
    if (!status && recipe_has_file(&model->design))
        status = make_file(self->set, model);
    /* The estimates use the weights that were validated, so that they agree with the streams. */
    if (!status)
        memcpy(net->parameters, self->descent.rounded, net->size * sizeof(float));
    return status;
}

ridgez_status paper_fit(const paper_set *set, const recipe *design, const fit_plan *plan,
                        paper_model *model)
{
    ridgez_status status = paper_model_create(model, design, plan->seed);
    if (status)
        return status;
    fitter *self = calloc(1, sizeof *self);
    if (!self)
        return RIDGEZ_ERROR_MEMORY;
    self->set = set;
    self->model = model;
    status = run(self, plan);
    examples_free(&self->pool);
    descent_free(&self->descent);
    free(self);
    return status;
}
