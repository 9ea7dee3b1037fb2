/* Trains one of the paper's models. */
#include "tools/lab/paper/fit.h"

#include "codec/bilevel/context/context.h"
#include "tools/lab/paper/draw.h"
#include "tools/lab/train/backprop.h"
#include "tools/lab/train/optimizer.h"
#include "tools/lab/train/quantize.h"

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
    BARE_MAP_FEATURES = 4 /* of the map's inputs, those that a bare shape fills */
};

static const float NETWORK_RATE = 0.02F, REGRESSION_RATE = 0.15F;

typedef struct {
    network *net;
    backprop work;
    optimizer optimizer;
    example_pool pool;
    float *rounded;
    uint64_t step, steps;
    uint32_t counts[RDZ_TABLE_SIZE][2];
} fitter;

static bool input_varies(const rdz_shape *shape, unsigned input)
{
    unsigned bits = rdz_shape_lines(shape) * RDZ_LINE_BITS;
    if (input < bits)
        return input % RDZ_LINE_BITS <
               (input < RDZ_LINE_BITS ? shape->radius : 2 * shape->radius + 1);
    if (input < bits + BARE_MAP_FEATURES)
        return !(shape->flags & RDZ_SHAPE_NO_MAP);
    return input >=
           bits + RDZ_MAP_FEATURES + (rdz_shape_is_channel(shape) ? RDZ_MATCH_FEATURES : 0);
}

/* The walk has room for more inputs than the paper's. Left in, each would act as another bias. */
static void drop_constant_inputs(const network *net, float *weights)
{
    size_t inputs = (size_t)net->layers[0].inputs;
    for (size_t input = 0; input < inputs; input++)
        if (!input_varies(&net->shape, (unsigned)input))
            for (size_t at = input; at < net->layers[0].biases; at += inputs)
                weights[at] = 0;
}

static void descend(fitter *self)
{
    network *net = self->net;
    float rate = net->hidden_count ? NETWORK_RATE : REGRESSION_RATE;
    for (size_t first = 0; first < self->pool.count; first += SLICE) {
        quantize_parameters(net, self->rounded);
        memset(self->work.gradients, 0, net->size * sizeof(float));
        backprop_forward(&self->work, self->rounded, &self->pool, first, &(loss){0});
        backprop_backward(&self->work, self->rounded, 1.0F / SLICE);
        drop_constant_inputs(net, self->work.gradients);
        float left = 1 - (float)self->step++ / (float)self->steps;
        optimizer_step(&self->optimizer, net, self->work.gradients,
                       rate * left * fminf(1, (float)self->step / WARM_UP_STEPS), self->step);
    }
}

/* The near context holds the whole of the paper's largest table. */
static size_t table_entry(const fitter *self, const example *record)
{
    return rdz_near_group(rdz_above(&self->net->shape, record->lines)) +
           rdz_near_left(&self->net->shape, record->lines[0]);
}

/* Half a count on each side keeps an unseen context from being certain. */
static void count_contexts(fitter *self)
{
    for (size_t i = 0; i < self->pool.count; i++) {
        const example *record = examples_get(&self->pool, i);
        self->counts[table_entry(self, record)][record->pixels]++;
    }
    for (size_t i = 0; i < RDZ_TABLE_SIZE; i++)
        self->net->parameters[self->net->table + i] =
            (float)log((self->counts[i][1] + 0.5) / (self->counts[i][0] + 0.5)) / TABLE_GAIN;
}

static ridgez_status train(fitter *self, const paper_set *set, const recipe *design, int rounds,
                           rdz_random *seeds)
{
    self->steps = (uint64_t)rounds * self->pool.count / SLICE;
    for (int round = 0; round < rounds; round++) {
        ridgez_status status =
            paper_draw(&self->pool, set, ROLE_TRAINING, design, rdz_random_next(seeds));
        if (status)
            return status;
        (design->kind == KIND_LUT ? count_contexts : descend)(self);
    }
    quantize_parameters(self->net, self->rounded);
    return RIDGEZ_OK;
}

static ridgez_status validate(fitter *self, const paper_set *set, const recipe *design,
                              uint64_t seed, double *cost)
{
    self->pool.count /= 2;
    ridgez_status status = paper_draw(&self->pool, set, ROLE_VALIDATION, design, seed);
    if (status == RIDGEZ_ERROR_NOT_FOUND)
        status = paper_draw(&self->pool, set, ROLE_TRAINING, design, seed);
    loss total = {0};
    for (size_t first = 0; !status && first < self->pool.count; first += SLICE)
        backprop_forward(&self->work, self->rounded, &self->pool, first, &total);
    *cost = total.bits / total.pixels;
    return status;
}

/* Without a hidden layer the codec weighs each input from 0 to 2, and not from -1/2 to 1/2. */
static void rescale_inputs(network *net)
{
    size_t bias = net->layers[0].biases;
    for (size_t at = 0; at < bias; at++) {
        net->parameters[at] = roundf(net->parameters[at] / 2 * HEAD_SCALE) / HEAD_SCALE;
        net->parameters[bias] -= net->parameters[at];
    }
}

ridgez_status paper_model_create(paper_model *model, const recipe *design, uint64_t seed)
{
    *model = (paper_model){.design = *design};
    network *net = &model->net;
    rdz_shape shape = recipe_shape(design);
    if (!network_create(net, &shape, recipe_extra_inputs(design), (int[]){PAPER_UNITS},
                        design->kind == KIND_NN, &(rdz_random){seed}))
        return RIDGEZ_ERROR_MEMORY;
    if (!net->hidden_count)
        memset(net->parameters, 0, net->size * sizeof(float));
    drop_constant_inputs(net, net->parameters);
    return RIDGEZ_OK;
}

void paper_model_free(paper_model *model)
{
    network_free(&model->net);
    ridgez_buffer_free(&model->file);
}

static ridgez_status make_file(const paper_set *set, paper_model *model)
{
    training_record record = {0};
    for (const paper_print *print = set->prints; print < set->prints + set->count; print++)
        if (print->role != ROLE_TEST)
            record_add_print(&record, print->file_checksum, &print->bitmap);
    ridgez_status status = quantize_to_file(&model->net, &(rdz_design){0}, &record, &model->file);
    record_free(&record);
    return status;
}

static ridgez_status run(fitter *self, const paper_set *set, const fit_plan *plan,
                         paper_model *model)
{
    const recipe *design = &model->design;
    network *net = self->net = &model->net;
    int rounds = plan->brief ? BRIEF_ROUNDS : ROUNDS;
    size_t examples = plan->brief ? BRIEF_ROUND_EXAMPLES : ROUND_EXAMPLES;
    self->rounded = calloc(net->size, sizeof *self->rounded);
    if (!self->rounded || !backprop_create(&self->work, net) ||
        !optimizer_create(&self->optimizer, net) ||
        !examples_create(&self->pool, &net->shape, recipe_extra_inputs(design), examples))
        return RIDGEZ_ERROR_MEMORY;
    rdz_random seeds = {plan->seed};
    uint64_t validation_seed = rdz_random_next(&seeds);
    model->outcome.examples = (double)examples * rounds;
    ridgez_status status = train(self, set, design, rounds, &seeds);
    if (!status)
        status = validate(self, set, design, validation_seed, &model->outcome.validation);
    if (!status && design->kind == KIND_LR)
        rescale_inputs(net);
    if (!status && recipe_has_file(design))
        status = make_file(set, model);
    memcpy(net->parameters, self->rounded, net->size * sizeof *self->rounded);
    return status;
}

ridgez_status paper_fit(const paper_set *set, const recipe *design, const fit_plan *plan,
                        paper_model *model)
{
    ridgez_status status = paper_model_create(model, design, plan->seed);
    fitter *self = calloc(1, sizeof *self);
    if (!self)
        return RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = run(self, set, plan, model);
    examples_free(&self->pool);
    backprop_free(&self->work);
    optimizer_free(&self->optimizer);
    free(self->rounded);
    free(self);
    return status;
}
