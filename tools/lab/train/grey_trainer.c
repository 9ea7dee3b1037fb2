/* The loop that trains a grey model. */
#include "tools/lab/train/grey_trainer.h"

#include <math.h>

enum {
    WALKS = 48,
    REPORTS = 10
};

#define DECAY 3e-8F  /* the part of itself that a weight loses in a step, over the rate */
#define WARM_UP 0.01 /* the part of the run over which the rate rises */

typedef struct {
    grey_crop crop;
    grey_walk walk;
    uint32_t rows; /* to walk before the next crop */
} lane;

/* He's initialization, but small for the outputs and the side inputs, which should start unused. */
void grey_random_weights(unsigned design, uint64_t seed, uint8_t *weights)
{
    const grey_design *sizes = &grey_designs[design];
    rdz_random random = {seed};
    for (unsigned l = 0; l < sizes->layers; l++) {
        unsigned inputs = grey_layer_inputs(sizes, l), own = l ? inputs : grey_own_features(sizes);
        for (unsigned i = 0; i < inputs * sizes->units[l]; i++) {
            bool small = l + 1 == sizes->layers || i / sizes->units[l] >= own;
            float limit = sqrtf(6 / (float)own) * (small ? 0.1F : 0.8F) * (1 << GREY_WEIGHT_BITS);
            int32_t weight = (int32_t)rdz_random_between(&random, -limit, limit);
            *weights++ = (uint8_t)(weight >> 8);
            *weights++ = (uint8_t)weight;
        }
    }
}

static ridgez_status next_crop(lane *at, grey_network *network, const grey_print *prints,
                               size_t count, rdz_random *random)
{
    /* The first crops are cut short, so that the lanes do not keep in step. */
    at->rows = at->rows ? CROP_HEIGHT : 1 + rdz_random_below(random, CROP_HEIGHT);
    rdz_grey_walk_free(&at->walk);
    ridgez_status status = grey_crop_draw(&at->crop, prints, count, random);
    at->walk = (grey_walk){.network = network,
                           .width = CROP_WIDTH,
                           .top = at->crop.top,
                           .first = at->crop.levels[CROP_FIRST],
                           .sides = at->crop.sides};
    return status ? status : rdz_grey_walk_start(&at->walk);
}

/* Steps of a fixed size make every weight wander, so each is also drawn towards 0, as in AdamW. */
static void decay_weights(const grey_network *network)
{
    const grey_design *design = &grey_designs[network->design];
    float part = DECAY * (float)network->training_rate * WALKS * CROP_WIDTH / (float)design->batch;
    for (unsigned l = 0; l < design->layers; l++) {
        int32_t *weights = network->layers[l].weights;
        for (size_t i = 0, count = grey_layer_inputs(design, l) * design->units[l]; i < count; i++)
            weights[i] -= (int32_t)((float)weights[i] * part);
    }
}

static ridgez_status run(const grey_training *training, const grey_print *prints, size_t count,
                         grey_network *network, lane *lanes, uint8_t *weights)
{
    rdz_random random = {training->seed};
    const uint64_t rows = (training->pixels / CROP_WIDTH / REPORTS + 1) * REPORTS;
    double nats = 0;
    for (uint64_t row = 0; row < rows;) {
        lane *at = &lanes[row % WALKS];
        double done = (double)row / (double)rows;
        network->training_rate = 1 + (int32_t)(training->rate * fmin(done / WARM_UP, 1 - done));
        ridgez_status status =
            at->walk.y == at->rows ? next_crop(at, network, prints, count, &random) : RIDGEZ_OK;
        if (status)
            return status;
        at->walk.loss = 0;
        rdz_grey_walk_row(&at->walk, NULL, at->crop.levels + CROP_FIRST + at->walk.y * CROP_STRIDE);
        nats += (double)at->walk.loss / GREY_ONE;
        if (row % WALKS == 0)
            decay_weights(network);
        if (++row % (rows / REPORTS))
            continue;
        rdz_grey_network_save(network, weights);
        double bits = nats * M_LOG2E * REPORTS / (double)(rows * CROP_WIDTH);
        if (!training->report(training->context, row * CROP_WIDTH, bits))
            return RIDGEZ_ERROR_CANCELLED;
        nats = 0;
    }
    return RIDGEZ_OK;
}

ridgez_status grey_train(const grey_training *training, const grey_print *prints, size_t count,
                         uint8_t *weights)
{
    grey_network network;
    lane *lanes = calloc(WALKS, sizeof *lanes);
    ridgez_status status = rdz_grey_network_create(&network, training->design, weights);
    if (!status)
        status =
            lanes ? run(training, prints, count, &network, lanes, weights) : RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; lanes && i < WALKS; i++)
        rdz_grey_walk_free(&lanes[i].walk);
    rdz_grey_network_free(&network);
    free(lanes);
    return status;
}
