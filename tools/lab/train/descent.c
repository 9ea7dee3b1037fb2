/* The loop over batches. */
#include "tools/lab/train/descent.h"

#include "tools/common/message.h"

#include <stdlib.h>
#include <string.h>

bool descent_create(descent *self, network *net, const descent_plan *plan)
{
    *self = (descent){.net = net, .plan = *plan, .rounded = calloc(net->size, sizeof(float))};
    if (!self->rounded)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    return backprop_create(&self->work, net) && optimizer_create(&self->optimizer, net);
}

void descent_free(descent *self)
{
    backprop_free(&self->work);
    optimizer_free(&self->optimizer);
    free(self->rounded);
    self->rounded = NULL;
}

/* Learns from the batch that starts at example `first`. */
static void take_step(descent *self, const example_pool *pool, size_t first, loss *total)
{
    const descent_plan *plan = &self->plan;
    step_settings settings = plan->next_step(self);
    const float *parameters = self->net->parameters;
    if (settings.rounded) {
        network_round(self->net, self->rounded);
        parameters = self->rounded;
    }

    float *gradients = self->work.gradients;
    memset(gradients, 0, self->net->size * sizeof *gradients);
    for (size_t offset = 0; offset < plan->batch_size; offset += SLICE) {
        backprop_forward(&self->work, parameters, pool, first + offset, total);
        backprop_backward(&self->work, parameters, 1 / (float)plan->batch_size);
    }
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
    return backprop_measure(&self->work, self->rounded, pool, NULL);
}
