/* Trains one of the codec's bi-level models: its schedule, rounds, validation and checkpoints. */
#include "tools/lab/train/trainer.h"

#include "tools/common/message.h"
#include "tools/lab/train/checkpoint.h"
#include "tools/lab/train/descent.h"
#include "tools/lab/train/prints.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    POOL_EXAMPLES = 1 << 20,
    VALIDATION_EXAMPLES = 1 << 19,
    REPORTS = 20 /* a run validates this often, or once a round if it has fewer rounds */
};

/* Shares of the run. */
static const double WARM_UP = 0.02;  /* at the start, where the rate rises from zero */
static const double COOL_DOWN = 0.8; /* at the end, where it falls to zero */
static const double ROUNDED = 0.1;   /* at the end, where the rounded weights give the gradients */

typedef struct {
    network *net;
    const schedule *plan;
    example_source source;
    example_pool pool, validation_pool;
    descent descent;
    float *kept; /* the parameters that the run would end with if it ended now */
    validation_loss validation;
} trainer;

static step_settings next_step(const descent *self)
{
    double done = ((double)self->step + 0.5) / (double)self->plan.steps;
    double ramp = fmin(done / WARM_UP, (1 - done) / COOL_DOWN);
    return (step_settings){.rate = (float)(self->plan.peak_rate * fmin(1, ramp)),
                           .rounded = done > 1 - ROUNDED};
}

static size_t parameter_bytes(const trainer *self)
{
    return self->net->size * sizeof(float);
}

/* Up to `most` examples in whole batches, and no more than the run will use. */
static bool create_pool(const trainer *self, size_t most, example_pool *pool)
{
    size_t batch_size = (size_t)self->plan->batch_size;
    size_t batches = most / batch_size;
    if (batches > self->plan->steps)
        batches = (size_t)self->plan->steps;
    return examples_create(pool, &self->net->shape, 0, batches * batch_size);
}

static bool prepare(trainer *self)
{
    const descent_plan plan = {.steps = self->plan->steps,
                               .batch_size = (size_t)self->plan->batch_size,
                               .threads = self->source.threads,
                               .peak_rate = self->plan->rate,
                               .next_step = next_step,
                               .shows_progress = true};
    self->kept = calloc(self->net->size, sizeof *self->kept);
    if (!self->kept)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    if (!descent_create(&self->descent, self->net, &plan) ||
        !create_pool(self, POOL_EXAMPLES, &self->pool) ||
        !create_pool(self, VALIDATION_EXAMPLES, &self->validation_pool))
        return false;
    example_source held_out = self->source;
    held_out.held_out = true;
    held_out.teacher = NULL;
    held_out.threads = 1; /* so that runs on any number of threads can be compared */
    return examples_draw(&self->validation_pool, &held_out, 0);
}

/* A checksum of all that decides the run's course. The network must not have been trained yet. */
static uint32_t identify_run(const trainer *self)
{
    const schedule *plan = self->plan;
    const pair_set *pairs = self->source.pairs;
    const uint64_t numbers[] = {plan->seed, plan->steps, (uint64_t)plan->batch_size,
                                (uint64_t)(plan->rate * 1e12), pairs ? pairs->per_print : 0};
    uLong crc = crc32_z(0, (const Bytef *)numbers, sizeof numbers);
    crc = crc32_z(crc, (const Bytef *)&self->net->shape, sizeof self->net->shape);
    crc = crc32_z(crc, (const Bytef *)self->net->parameters, parameter_bytes(self));
    const network *teacher = self->source.teacher;
    if (teacher)
        crc = crc32_z(crc, (const Bytef *)teacher->parameters, teacher->size * sizeof(float));
    return (uint32_t)crc ^ prints_checksum(self->source.prints);
}

static checkpoint describe_checkpoint(trainer *self)
{
    size_t bytes = parameter_bytes(self);
    return (checkpoint){.path = self->plan->checkpoint,
                        .run = identify_run(self),
                        .blocks = {{&self->descent.step, sizeof self->descent.step},
                                   {self->net->parameters, bytes},
                                   {self->descent.optimizer.moments, OPTIMIZER_MOMENTS * bytes},
                                   {self->kept, bytes},
                                   {&self->validation, sizeof self->validation}}};
}

/* Returns the cost on the held-out fingers. Keeps the parameters, unless earlier ones did better
 * and the plan asks for the best. */
static double validate(trainer *self)
{
    uint64_t step = self->descent.step;
    double cost = descent_validate(&self->descent, &self->validation_pool);
    if (step == 0)
        self->validation.initial = cost;
    if (!self->plan->keep_best || step == 0 || cost < self->validation.final) {
        self->validation.final = cost;
        self->validation.step = step;
        memcpy(self->kept, self->net->parameters, parameter_bytes(self));
    }
    return cost;
}

static uint64_t reports_due(const trainer *self)
{
    return self->descent.step * REPORTS / self->plan->steps;
}

static void report(const trainer *self, const loss *training, double validation)
{
    progress_hide();
    printf("step %llu of %llu: training %.5f, validation %.5f bit/pixel\n",
           (unsigned long long)self->descent.step, (unsigned long long)self->plan->steps,
           training->bits / training->pixels, validation);
    fflush(stdout);
}

/* `training` is the loss since the last report. */
static bool run_round(trainer *self, const checkpoint *state, loss *training)
{
    /* A pool depends only on the seed and the step, so a resumed run draws the same ones. */
    rdz_random seeds = {self->plan->seed};
    if (!examples_draw(&self->pool, &self->source, rdz_random_next(&seeds) ^ self->descent.step))
        return false;
    uint64_t reported = reports_due(self);
    descent_run(&self->descent, &self->pool, training);
    bool due = reports_due(self) > reported;
    double validation = due ? validate(self) : NAN;
    if (!checkpoint_save(state))
        return false;
    if (due && !message_quiet) {
        report(self, training, validation);
        *training = (loss){0};
    }
    return true;
}

static bool run(trainer *self)
{
    const checkpoint state = describe_checkpoint(self);
    if (!checkpoint_load(&state))
        return false;
    uint64_t first_step = self->descent.step;
    if (first_step > 0 && !message_quiet)
        printf("resuming at step %llu\n", (unsigned long long)first_step);
    if (first_step == 0 && self->plan->keep_best)
        validate(self);

    progress_begin("training", self->plan->steps - first_step);
    loss training = {0};
    bool good = true;
    while (good && self->descent.step < self->plan->steps)
        good = run_round(self, &state, &training);
    progress_end();
    memcpy(self->net->parameters, self->kept, parameter_bytes(self));
    return good;
}

bool train_network(network *net, const example_source *source, const schedule *plan,
                   validation_loss *validation)
{
    trainer self = {
        .net = net, .plan = plan, .source = *source, .validation = {.initial = NAN, .final = NAN}};
    bool good = prepare(&self) && run(&self);
    *validation = self.validation;
    examples_free(&self.pool);
    examples_free(&self.validation_pool);
    descent_free(&self.descent);
    free(self.kept);
    return good;
}
