/* Trains a network, in rounds that each draw a fresh pool of examples. */
#include "tools/lab/train/trainer.h"

#include "tools/common/message.h"
#include "tools/common/progress.h"
#include "tools/lab/train/checkpoint.h"
#include "tools/lab/train/optimizer.h"
#include "tools/lab/train/quantize.h"
#include "tools/lab/train/split.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    POOL_EXAMPLES = 1 << 20,
    VALIDATION_EXAMPLES = 1 << 19,
    REPORTS = 20
};

/* Shares of the run. */
static const double WARM_UP = 0.02, COOL_DOWN = 0.8, ROUNDED = 0.1;

typedef struct {
    network *net;
    const schedule *plan;
    example_source source;
    example_pool pool, validation;
    backprop work;
    optimizer optimizer;
    float *rounded, *best;
    uint64_t step;
} trainer;

static uint32_t identify_run(const trainer *self)
{
    const schedule *plan = self->plan;
    const pair_set *pairs = self->source.pairs;
    const uint64_t numbers[] = {plan->seed, plan->steps, (uint64_t)plan->batch_size,
                                (uint64_t)(plan->rate * 1e12), pairs ? pairs->per_print : 0};
    uLong crc = crc32_z(0, (const Bytef *)numbers, sizeof numbers);
    crc = crc32_z(crc, (const Bytef *)&self->net->shape, sizeof self->net->shape);
    crc = crc32_z(crc, (const Bytef *)self->net->parameters, self->net->size * sizeof(float));
    return (uint32_t)crc ^ prints_checksum(self->source.prints);
}

/* Whole batches, no more than the run will use. */
static size_t pool_size(const schedule *plan, size_t most)
{
    size_t batches = most / (size_t)plan->batch_size;
    return (batches < plan->steps ? batches : (size_t)plan->steps) * (size_t)plan->batch_size;
}

static bool prepare(trainer *self)
{
    const network *net = self->net;
    example_source held_out = self->source;
    held_out.held_out = true;
    self->rounded = calloc(2 * net->size, sizeof *self->rounded);
    self->best = self->rounded ? self->rounded + net->size : NULL;
    return (self->rounded || fail_status(NULL, RIDGEZ_ERROR_MEMORY)) &&
           backprop_create(&self->work, net) && optimizer_create(&self->optimizer, net) &&
           examples_create(&self->pool, &net->shape, 0, pool_size(self->plan, POOL_EXAMPLES)) &&
           examples_create(&self->validation, &net->shape, 0,
                           pool_size(self->plan, VALIDATION_EXAMPLES)) &&
           examples_draw(&self->validation, &held_out, 0);
}

static double validate(trainer *self)
{
    loss total = {0};
    quantize_parameters(self->net, self->rounded);
    for (size_t first = 0; first < self->validation.count; first += SLICE)
        backprop_forward(&self->work, self->rounded, &self->validation, first, &total);
    return total.bits / total.pixels;
}

/* Near the end the gradients come from the rounded weights, so the others make up for them. */
static void take_step(trainer *self, size_t first, loss *total)
{
    double steps = (double)self->plan->steps, done = ((double)self->step + 0.5) / steps;
    const float *parameters = self->net->parameters;
    if (done > 1 - ROUNDED) {
        quantize_parameters(self->net, self->rounded);
        parameters = self->rounded;
    }
    memset(self->work.gradients, 0, self->net->size * sizeof(float));
    for (size_t offset = 0; offset < (size_t)self->plan->batch_size; offset += SLICE) {
        backprop_forward(&self->work, parameters, &self->pool, first + offset, total);
        backprop_backward(&self->work, parameters, 1 / (float)self->plan->batch_size);
    }
    double rate = self->plan->rate * fmin(1, fmin(done / WARM_UP, (1 - done) / COOL_DOWN));
    optimizer_step(&self->optimizer, self->net, self->work.gradients, (float)rate, ++self->step);
    progress_advance(1);
}

static bool run_round(trainer *self, loss *total)
{
    rdz_random seeds = {self->plan->seed};
    if (!examples_draw(&self->pool, &self->source, rdz_random_next(&seeds) ^ self->step))
        return false;
    for (size_t first = 0; first < self->pool.count && self->step < self->plan->steps;
         first += (size_t)self->plan->batch_size)
        take_step(self, first, total);
    return true;
}

/* Measures the network, and notes it as the one to end with unless an earlier one is to stay. */
static double review(trainer *self, validation_loss *kept)
{
    double now = validate(self);
    if (!self->step)
        kept->first = now;
    if (!self->plan->keep_best || !self->step || now < kept->last) {
        kept->last = now;
        kept->step = self->step;
        memcpy(self->best, self->net->parameters, self->net->size * sizeof(float));
    }
    return now;
}

static bool run(trainer *self, validation_loss *validation)
{
    const schedule *plan = self->plan;
    size_t size = self->net->size * sizeof(float);
    checkpoint state = {plan->checkpoint,
                        identify_run(self),
                        {{&self->step, sizeof self->step},
                         {self->net->parameters, size},
                         {self->optimizer.moments, 2 * size},
                         {self->best, size},
                         {validation, sizeof *validation}}};
    *validation = (validation_loss){NAN, NAN, 0};
    if (!checkpoint_load(&state))
        return false;
    if (self->step && !message_quiet)
        printf("resuming at step %llu\n", (unsigned long long)self->step);
    if (!self->step && plan->keep_best)
        review(self, validation);
    progress_begin("training", plan->steps - self->step);
    bool good = true;
    for (loss training = {0}; good && self->step < plan->steps;) {
        uint64_t reports = self->step * REPORTS / plan->steps;
        good = run_round(self, &training);
        bool due = good && self->step * REPORTS / plan->steps > reports;
        double held_out = due ? review(self, validation) : NAN;
        good = good && checkpoint_save(&state);
        if (good && due && !message_quiet) {
            progress_hide();
            printf("step %llu of %llu: training %.5f, validation %.5f bit/pixel\n",
                   (unsigned long long)self->step, (unsigned long long)plan->steps,
                   training.bits / training.pixels, held_out);
            fflush(stdout);
            training = (loss){0};
        }
    }
    progress_end();
    memcpy(self->net->parameters, self->best, size);
    return good;
}

bool train_network(network *net, const collection *prints, const pair_set *pairs,
                   const schedule *plan, validation_loss *validation)
{
    trainer self = {.net = net, .plan = plan, .source = {prints, pairs, false}};
    bool good = prepare(&self) && run(&self, validation);
    examples_free(&self.pool);
    examples_free(&self.validation);
    backprop_free(&self.work);
    optimizer_free(&self.optimizer);
    free(self.rounded);
    return good;
}
