/* The loop that trains a grey model. */
#include "tools/lab/train/grey.h"

#include "codec/grey/walk.h"

#include <math.h>

enum {
    LANES = 48, /* crops that are walked at once */
    REPORTS = 10
};

#define DECAY 3e-8F  /* the part of itself that a weight loses in a step, at a rate of 1 */
#define WARM_UP 0.01 /* the part of the run over which the rate rises */

/* One of the walks. It takes a new crop whenever it has finished the last. */
typedef struct {
    grey_crop crop;
    grey_walk walk;
    uint32_t rows; /* that it walks of this crop; 0 before the first */
} lane;

typedef struct {
    const grey_training *training;
    const grey_prints *prints;
    learn_network network;
    rdz_random random;
    lane lanes[LANES];
} trainer;

/* This is He's initialization. But the weights of the outputs are small, and so are those of the
 * side features, which should start unused. */
void grey_random_weights(grey_design_id design, uint64_t seed, uint8_t *weights)
{
    const learn_design *network = &grey_designs[design].network;
    rdz_random random = {seed};
    for (unsigned l = 0; l < network->layers; l++) {
        const unsigned inputs = learn_layer_inputs(network, l);
        const unsigned main_inputs = l ? inputs : grey_own_features(&grey_designs[design]);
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

static ridgez_status start_next_crop(trainer *run, lane *at)
{
    /* The first crops are cut short, so that the lanes do not all change crops together. */
    if (at->rows == 0)
        at->rows = 1 + rdz_random_below(&run->random, CROP_HEIGHT);
    else
        at->rows = CROP_HEIGHT;
    ridgez_status status = grey_crop_draw(&at->crop, run->prints, &run->random);
    if (status)
        return status;

    rdz_grey_walk_free(&at->walk);
    at->walk = (grey_walk){.design = run->training->design,
                           .network = &run->network,
                           .width = CROP_WIDTH,
                           .top = at->crop.top,
                           .first = at->crop.ranks[CROP_FIRST]};
    if (at->crop.has_reference)
        at->walk.sides = (grey_sides){.reference = at->crop.reference + CROP_FIRST,
                                      .reference_stride = CROP_STRIDE};
    return rdz_grey_walk_start(&at->walk);
}

/* Trains on the lane's next row, and adds that row's loss to `nats`. */
static ridgez_status train_on_row(trainer *run, lane *at, double *nats)
{
    if (at->walk.y == at->rows) {
        ridgez_status status = start_next_crop(run, at);
        if (status)
            return status;
    }
    at->walk.loss = 0;
    rdz_grey_walk_row(&at->walk, NULL, at->crop.ranks + CROP_FIRST + at->walk.y * CROP_STRIDE);
    *nats += (double)at->walk.loss / LEARN_ONE;
    return RIDGEZ_OK;
}

/* Steps of a fixed size make every weight wander, so each is also drawn towards 0, as in AdamW.
 * This does so for all the steps of one row of every lane. */
static void decay_weights(const learn_network *network)
{
    const learn_design *design = network->design;
    const float part =
        DECAY * (float)network->rate.base * LANES * CROP_WIDTH / (float)design->batch;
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
    return (learn_rate){.base = 1 + (int32_t)(peak * fmin(done / WARM_UP, 1 - done))};
}

static ridgez_status train_on_all_rows(trainer *run, uint8_t *weights)
{
    const grey_training *training = run->training;
    const uint64_t rows_a_report = training->pixels / CROP_WIDTH / REPORTS + 1;
    const uint64_t rows = rows_a_report * REPORTS;
    double nats = 0; /* since the last report */
    for (uint64_t row = 0; row < rows; row++) {
        run->network.rate = scheduled_rate(training->peak_rate, (double)row / (double)rows);
        ridgez_status status = train_on_row(run, &run->lanes[row % LANES], &nats);
        if (status)
            return status;
        if (row % LANES == 0)
            decay_weights(&run->network);
        if ((row + 1) % rows_a_report != 0)
            continue;

        rdz_learn_save(&run->network, weights);
        const double bits = nats * M_LOG2E / (double)(rows_a_report * CROP_WIDTH);
        if (!training->report(training->context, (row + 1) * CROP_WIDTH, bits))
            return RIDGEZ_ERROR_CANCELLED;
        nats = 0;
    }
    return RIDGEZ_OK;
}

ridgez_status grey_train(const grey_training *training, const grey_prints *prints, uint8_t *weights)
{
    trainer *run = calloc(1, sizeof *run);
    if (!run)
        return RIDGEZ_ERROR_MEMORY;
    run->training = training;
    run->prints = prints;
    run->random = (rdz_random){training->seed};

    const learn_design *design = &grey_designs[training->design].network;
    ridgez_status status =
        rdz_learn_create(&run->network, design, weights, rdz_learn_weights_size(design));
    if (!status)
        status = train_on_all_rows(run, weights);
    for (size_t i = 0; i < LANES; i++)
        rdz_grey_walk_free(&run->lanes[i].walk);
    rdz_learn_free(&run->network);
    free(run);
    return status;
}
