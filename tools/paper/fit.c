/* Trains one of the paper's models. */
#include "tools/paper/fit.h"

#include "codec/model/context.h"
#include "tools/paper/draw.h"
#include "tools/train/backprop.h"
#include "tools/train/optimizer.h"
#include "tools/train/quantize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUND_EXAMPLES = 1 << 18,
    BRIEF_ROUND_EXAMPLES = 1 << 16,
    STALLS = 5,
    WARM_UP_STEPS = 16,
    BARE_MAP_LEVELS = 4
};

static const double LEAST_GAIN = 0.001;
static const float NETWORK_RATE = 0.012F, REGRESSION_RATE = 0.15F;

typedef struct {
    network net;
    backprop work;
    optimizer optimizer;
    example_pool pool, validation;
    float *rounded;
    uint64_t step;
    uint32_t counts[RDZ_TABLE_SIZE][2];
} fitter;

static bool input_varies(const rdz_shape *shape, unsigned input)
{
    unsigned bits = rdz_shape_lines(shape) * RDZ_LINE_BITS;
    if (input < bits)
        return input % RDZ_LINE_BITS <
               (input < RDZ_LINE_BITS ? shape->radius : 2 * shape->radius + 1);
    if (input < bits + BARE_MAP_LEVELS)
        return !(shape->flags & RDZ_SHAPE_NO_MAP);
    return input >= bits + RDZ_MAP_FEATURES + RDZ_MATCH_FEATURES;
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

static void descend(fitter *self, int stalls)
{
    network *net = &self->net;
    float rate = ldexpf(net->hidden_count ? NETWORK_RATE : REGRESSION_RATE, -stalls);
    for (size_t first = 0; first < self->pool.count; first += SLICE) {
        quantize_parameters(net, self->rounded);
        memset(self->work.gradients, 0, net->size * sizeof(float));
        backprop_forward(&self->work, self->rounded, &self->pool, first, &(loss){0});
        backprop_backward(&self->work, self->rounded, 1.0F / SLICE);
        drop_constant_inputs(net, self->work.gradients);
        self->step++;
        optimizer_step(&self->optimizer, net, self->work.gradients,
                       rate * fminf(1, (float)self->step / WARM_UP_STEPS), self->step);
    }
}

static double network_loss(fitter *self)
{
    loss total = {0};
    quantize_parameters(&self->net, self->rounded);
    for (size_t first = 0; first < self->validation.count; first += SLICE)
        backprop_forward(&self->work, self->rounded, &self->validation, first, &total);
    return total.bits / total.pixels;
}

/* The near context holds the whole of the paper's largest table. */
static size_t table_entry(const fitter *self, const example *record)
{
    return rdz_near_group(rdz_above(&self->net.shape, record->lines)) +
           rdz_near_left(&self->net.shape, record->lines[0]);
}

/* Half a count on each side keeps an unseen context from being certain. */
static void count_contexts(fitter *self)
{
    for (size_t i = 0; i < self->pool.count; i++) {
        const example *record = examples_get(&self->pool, i);
        self->counts[table_entry(self, record)][record->pixels]++;
    }
    for (size_t i = 0; i < RDZ_TABLE_SIZE; i++)
        self->net.parameters[self->net.table + i] =
            (float)log((self->counts[i][1] + 0.5) / (self->counts[i][0] + 0.5)) / TABLE_GAIN;
}

static double table_loss(const fitter *self)
{
    double bits = 0;
    for (size_t i = 0; i < self->validation.count; i++) {
        const example *record = examples_get(&self->validation, i);
        float logit =
            TABLE_GAIN * self->net.parameters[self->net.table + table_entry(self, record)];
        bits += log2f(1 + expf(record->pixels ? -logit : logit));
    }
    return bits / (double)self->validation.count;
}

static ridgez_status run(fitter *self, const paper_set *set, bool strangers, const fit_plan *plan,
                         fit_outcome *outcome)
{
    rdz_random seeds = {plan->seed};
    uint64_t seed = rdz_random_next(&seeds);
    ridgez_status status = paper_draw(&self->validation, set, ROLE_VALIDATION, strangers, seed);
    if (status == RIDGEZ_ERROR_NOT_FOUND)
        status = paper_draw(&self->validation, set, ROLE_TRAINING, strangers, seed);
    bool table = self->net.shape.flags & RDZ_SHAPE_TABLE;
    double best = INFINITY;
    for (int stalls = 0; !status && stalls < STALLS;) {
        status = paper_draw(&self->pool, set, ROLE_TRAINING, strangers, rdz_random_next(&seeds));
        if (status)
            break;
        if (table)
            count_contexts(self);
        else
            descend(self, stalls);
        outcome->examples += (double)self->pool.count;
        outcome->validation = table ? table_loss(self) : network_loss(self);
        /* The second term ends a source that is certain, whose loss would shrink for ever. */
        stalls += plan->brief || !(outcome->validation < best * (1 - LEAST_GAIN) - 1e-5);
        best = fmin(best, outcome->validation);
    }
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

static bool prepare(fitter *self, const recipe *model, const fit_plan *plan)
{
    network *net = &self->net;
    rdz_shape shape = recipe_shape(model);
    size_t examples = plan->brief ? BRIEF_ROUND_EXAMPLES : ROUND_EXAMPLES;
    if (!network_create(net, &shape, (int[]){PAPER_UNITS}, model->kind == KIND_NN,
                        &(rdz_random){plan->seed}))
        return false;
    if (!net->hidden_count)
        memset(net->parameters, 0, net->size * sizeof(float));
    drop_constant_inputs(net, net->parameters);
    self->rounded = calloc(net->size, sizeof *self->rounded);
    return self->rounded && backprop_create(&self->work, net) &&
           optimizer_create(&self->optimizer, net) &&
           examples_create(&self->pool, &shape, examples) &&
           examples_create(&self->validation, &shape, examples / 2);
}

ridgez_status paper_fit(const paper_set *set, const recipe *model, const fit_plan *plan,
                        ridgez_buffer *file, fit_outcome *outcome)
{
    *file = (ridgez_buffer){0};
    *outcome = (fit_outcome){0};
    fitter *self = calloc(1, sizeof *self);
    if (!self)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = prepare(self, model, plan)
                               ? run(self, set, model->strangers, plan, outcome)
                               : RIDGEZ_ERROR_MEMORY;
    if (!status && model->kind == KIND_LR)
        rescale_inputs(&self->net);
    if (!status)
        status = quantize_to_file(&self->net, &(rdz_design){0}, file);
    examples_free(&self->pool);
    examples_free(&self->validation);
    backprop_free(&self->work);
    optimizer_free(&self->optimizer);
    network_free(&self->net);
    free(self->rounded);
    free(self);
    return status;
}
