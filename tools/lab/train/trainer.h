/* Trains a network, in rounds that each draw a fresh pool of examples. */
#ifndef TRAIN_TRAINER_H
#define TRAIN_TRAINER_H

#include "tools/lab/train/backprop.h"

typedef struct {
    uint64_t seed, steps;
    int batch_size; /* a multiple of SLICE */
    double rate;
    /* For fine-tuning: end with the weights that did best on the held-out fingers, which may be the
     * first. */
    bool keep_best;
    const char *checkpoint; /* saved as it goes, and resumed from if it exists */
} schedule;

/* Costs on the held-out fingers with rounded weights, in bit/pixel. */
typedef struct {
    double first, last;
    uint64_t step; /* at which the network stood when `last` was measured */
} validation_loss;

/* The same prints, schedule and number of threads give the same network, interrupted or not. */
bool train_network(network *net, const collection *prints, const pair_set *pairs,
                   const schedule *plan, validation_loss *validation);

#endif
