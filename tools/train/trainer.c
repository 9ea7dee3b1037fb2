/* Trains a network, in rounds that each draw a fresh pool of examples. */
#include "tools/train/trainer.h"

#include "tools/common/message.h"
#include "tools/common/progress.h"
#include "tools/train/checkpoint.h"
#include "tools/train/optimizer.h"
#include "tools/train/quantize.h"
#include "tools/train/split.h"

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
    float *rounded;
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
    self->rounded = calloc(net->size, sizeof *self->rounded);
    return (self->rounded || fail_status(NULL, RIDGEZ_ERROR_MEMORY)) &&
           backprop_create(&self->work, net) && optimizer_create(&self->optimizer, net) &&
           examples_create(&self->pool, &net->shape, pool_size(self->plan, POOL_EXAMPLES)) &&
           examples_create(&self->validation, &net->shape,
                           pool_size(self->plan, VALIDATION_EXAMPLES)) &&
           examples_draw(&self->validation, &held_out, 0);
}

static loss validate(trainer *self)
{
    loss total = {0};
    quantize_parameters(self->net, self->rounded);
    for (size_t first = 0; first < self->validation.count; first += SLICE)
        backprop_forward(&self->work, self->rounded, &self->validation, first, &total);
    return total;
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

static bool run(trainer *self, loss *validation)
{
    uint64_t steps = self->plan->steps;
    size_t size = self->net->size * sizeof(float);
    checkpoint state = {self->plan->checkpoint,
                        identify_run(self),
                        {{&self->step, sizeof self->step},
                         {self->net->parameters, size},
                         {self->optimizer.moments, 2 * size}}};
    if (!checkpoint_load(&state))
        return false;
    if (self->step && !message_quiet)
        printf("resuming at step %llu\n", (unsigned long long)self->step);
    progress_begin("training", steps - self->step);
    bool good = true;
    for (loss training = {0}; good && self->step < steps;) {
        uint64_t reports = self->step * REPORTS / steps;
        good = run_round(self, &training) && checkpoint_save(&state);
        if (good && !message_quiet && self->step * REPORTS / steps > reports) {
            loss held_out = validate(self);
            progress_hide();
            printf("step %llu of %llu: training %.5f, validation %.5f bit/pixel\n",
                   (unsigned long long)self->step, (unsigned long long)steps,
                   training.bits / training.pixels, held_out.bits / held_out.pixels);
            fflush(stdout);
            training = (loss){0};
        }
    }
    progress_end();
    if (good)
        *validation = validate(self);
    return good;
}

bool train_network(network *net, const collection *prints, const pair_set *pairs,
                   const schedule *plan, loss *validation)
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
