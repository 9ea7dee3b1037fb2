/* Trains a grey model. The codec learns as it codes, so training is the codec's own walk over many
 * crops at once, a row of each in turn, with one network and a falling rate. */
#ifndef TRAIN_GREY_TRAINER_H
#define TRAIN_GREY_TRAINER_H

#include "tools/lab/train/grey_crops.h"

typedef struct {
    unsigned design;
    uint64_t seed;
    uint64_t pixels; /* to walk over */
    int32_t rate;    /* the highest */
    /* Called after each tenth, with the weights saved and the bits a pixel. False stops. */
    bool (*report)(void *context, uint64_t pixels, double bits);
    void *context;
} grey_training;

/* Both take the bytes of a file of weights. */
void grey_random_weights(unsigned design, uint64_t seed, uint8_t *weights);
ridgez_status grey_train(const grey_training *training, const grey_print *prints, size_t count,
                         uint8_t *weights);

#endif
