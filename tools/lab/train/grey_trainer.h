/* Trains the weights that a grey model starts from.
 *
 * The codec learns as it codes, so training needs no code of its own for that. It takes the codec's
 * walk over many crops at once, a row of each in turn, all with one network and a falling rate. So
 * the network cannot settle on any one print or sensor. */
#ifndef TRAIN_GREY_TRAINER_H
#define TRAIN_GREY_TRAINER_H

#include "codec/grey/design.h"
#include "tools/lab/train/grey_prints.h"

typedef struct {
    grey_design_id design;
    uint64_t seed;
    uint64_t pixels;   /* to walk over */
    int32_t peak_rate; /* of learning, as learn_rate has it */
    /* Is called after each tenth of the run, when the weights are up to date. It gets the pixels so
     * far, and the bits a pixel in that tenth. Returning false cancels the run. */
    bool (*report)(void *context, uint64_t pixels, double bits);
    void *context;
} grey_training;

/* In both, `weights` is the bytes of a file of weights. Training starts from it, and updates it. */
void grey_random_weights(grey_design_id design, uint64_t seed, uint8_t *weights);
ridgez_status grey_train(const grey_training *training, const grey_prints *prints,
                         uint8_t *weights);

#endif
