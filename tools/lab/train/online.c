/* The loop that trains a learning network, and its schedule. */
#include "tools/lab/train/online.h"

#include <math.h>

enum {
    REPORTS = 10,
    DECAY_INTERVAL = 128 /* steps of learning */
};

#define DECAY 3e-8F  /* the part of itself that a weight loses in a step, at a rate of 1 */
#define WARM_UP 0.01 /* the part of the run over which the rate rises */

/* This is He's initialization. But the weights of the outputs are small, and so are those of inputs
 * that should start unused. */
void online_random_weights(const online_model *model, uint64_t seed, uint8_t *weights)
{
    const learn_design *network = model->network;
    rdz_random random = {seed};
    for (unsigned l = 0; l < network->layers; l++) {
        const unsigned inputs = learn_layer_inputs(network, l);
        const unsigned main_inputs = l ? inputs : model->main_inputs;
        const bool is_last = l + 1 == network->layers;
        for (unsigned i = 0; i < inputs; i++) {
            const float gain = is_last || i >= main_inputs ? 0.1F : 0.8F;
            const float limit = sqrtf(6 / (float)main_inputs) * gain * (1 << LEARN_WEIGHT_BITS);
            for (unsigned u = 0; u < network->units[l]; u++) {
                int32_t weight = (int32_t)rdz_random_between(&random, -limit, limit);
                weights = learn_put_weight(weights, weight);
            }
        }
    }
}

/* Steps of a fixed size make every weight wander, so each is also drawn towards 0, as in AdamW.
 * This does so for many steps at once. */
static void decay_weights(const learn_network *network, uint64_t steps)
{
    const learn_design *design = network->design;
    const float part = DECAY * (float)network->rate.base * (float)steps;
    for (unsigned l = 0; l < design->layers; l++) {
        int32_t *weights = network->layers[l].fine_weights;
        const size_t count = learn_layer_weights(design, l);
        for (size_t i = 0; i < count; i++)
            weights[i] -= (int32_t)((float)weights[i] * part);
    }
}

/* The rate rises quickly to its peak, and then falls evenly to 1. `done` runs from 0 to 1. */
static learn_rate scheduled_rate(int32_t peak, double done)
{
    return (learn_rate){.base = 1 + (int32_t)(peak * fmax(fmin(done / WARM_UP, 1 - done), 0))};
}

/* Trains until the run has walked over so many pixels. */
static ridgez_status train_up_to(const online_training *training, online_run *run, double pixels,
                                 online_step *step, void *lanes)
{
    learn_network *network = &run->network;
    uint64_t decayed = network->steps;
    ridgez_status status;
    size_t lane = 0;
    do {
        network->rate = scheduled_rate(training->peak_rate, run->pixels / (double)training->pixels);
        status = step(lanes, lane, run);
        lane = (lane + 1) % ONLINE_LANES;
        if (network->steps - decayed >= DECAY_INTERVAL) {
            decay_weights(network, network->steps - decayed);
            decayed = network->steps;
        }
    } while (!status && run->pixels < pixels);
    return status;
}

ridgez_status online_train(const online_training *training, const learn_design *design,
                           online_step *step, void *lanes, uint8_t *weights)
{
    online_run run = {.random = {training->seed}};
    ridgez_status status =
        rdz_learn_create(&run.network, design, weights, rdz_learn_weights_size(design));
    for (int report = 1; report <= REPORTS && !status; report++) {
        const double before = run.pixels;
        run.loss = 0;
        status =
            train_up_to(training, &run, (double)training->pixels * report / REPORTS, step, lanes);
        if (status)
            break;
        rdz_learn_save(&run.network, weights);
        const double bits = (double)run.loss / LEARN_ONE * M_LOG2E / (run.pixels - before);
        if (!training->report(training->context, (uint64_t)run.pixels, bits))
            status = RIDGEZ_ERROR_CANCELLED;
    }
    rdz_learn_free(&run.network);
    return status;
}
