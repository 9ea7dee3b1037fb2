/* The loop over batches. */
#include "tools/lab/train/descent.h"

#include "lib/sys/threads.h"
#include "tools/common/message.h"
#include "tools/lab/train/matrix.h"

#include <stdlib.h>
#include <string.h>

/* Each share has at least one slice. */
static size_t count_shares(const descent_plan *plan)
{
    const size_t slices = plan->batch_size / SLICE;
    if (plan->threads == 0)
        return 1;
    return plan->threads < slices ? plan->threads : slices;
}

bool descent_create(descent *self, network *net, const descent_plan *plan)
{
    const size_t share_count = count_shares(plan);
    *self = (descent){.net = net,
                      .plan = *plan,
                      .shares = calloc(share_count, sizeof *self->shares),
                      .rounded = calloc(net->size, sizeof(float))};
    if (!self->shares || !self->rounded)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (; self->share_count < share_count; self->share_count++)
        if (!backprop_create(&self->shares[self->share_count].work, net))
            return false;
    return optimizer_create(&self->optimizer, net);
}

void descent_free(descent *self)
{
    for (size_t i = 0; i < self->share_count; i++)
        backprop_free(&self->shares[i].work);
    free(self->shares);
    optimizer_free(&self->optimizer);
    free(self->rounded);
    *self = (descent){0};
}

typedef struct {
    const descent *descent;
    const float *parameters;
    const example_pool *pool;
    size_t first; /* example */
} batch;

static bool run_share(void *context, size_t index)
{
    const batch *examples = context;
    const descent *self = examples->descent;
    const size_t batch_size = self->plan.batch_size;
    batch_share *share = self->shares + index;
    share->cost = (loss){0};
    memset(share->work.gradients, 0, self->net->size * sizeof(float));
    for (size_t offset = index * SLICE; offset < batch_size; offset += self->share_count * SLICE) {
        backprop_forward(&share->work, examples->parameters, examples->pool,
                         examples->first + offset, &share->cost);
        backprop_backward(&share->work, examples->parameters, 1 / (float)batch_size);
    }
    return true;
}

/* Returns the batch's gradients. The shares are summed in order, so that a run can be repeated. */
static float *sum_shares(const descent *self, loss *total)
{
    float *gradients = self->shares[0].work.gradients;
    for (size_t i = 0; i < self->share_count; i++) {
        const batch_share *share = self->shares + i;
        total->bits += share->cost.bits;
        total->pixels += share->cost.pixels;
        if (i > 0)
            vector_add_scaled(gradients, share->work.gradients, self->net->size, 1);
    }
    return gradients;
}

/* Learns from the batch that starts at example `first`. */
static void take_step(descent *self, const example_pool *pool, size_t first, loss *total)
{
    const descent_plan *plan = &self->plan;
    step_settings settings = plan->next_step(self);
    batch examples = {self, self->net->parameters, pool, first};
    if (settings.rounded) {
        network_round(self->net, self->rounded);
        examples.parameters = self->rounded;
    }

    rdz_run_parallel(self->share_count, self->share_count, run_share, &examples);
    float *gradients = sum_shares(self, total);
    if (plan->mask_gradients)
        plan->mask_gradients(self->net, gradients);

    self->step++;
    optimizer_step(&self->optimizer, self->net, gradients, settings.rate, self->step);
}

void descent_run(descent *self, const example_pool *pool, loss *total)
{
    const descent_plan *plan = &self->plan;
    for (size_t first = 0; first < pool->count && self->step < plan->steps;
         first += plan->batch_size) {
        take_step(self, pool, first, total);
        if (plan->shows_progress)
            progress_advance(1);
    }
}

double descent_validate(descent *self, const example_pool *pool)
{
    network_round(self->net, self->rounded);
    return backprop_measure(&self->shares[0].work, self->rounded, pool, NULL);
}
