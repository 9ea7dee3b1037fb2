/* Trains a network, in rounds that each draw a fresh pool of examples. */
#ifndef TRAIN_TRAINER_H
#define TRAIN_TRAINER_H

#include "tools/train/backprop.h"

typedef struct {
    uint64_t seed, steps;
    int batch_size; /* a multiple of SLICE */
    double rate;
    const char *checkpoint; /* saved as it goes, and resumed from if it exists */
} schedule;

/* The same prints, schedule and number of threads give the same network, interrupted or not.
 * `validation` is the cost on the held-out fingers with rounded weights. */
bool train_network(network *net, const collection *prints, const pair_set *pairs,
                   const schedule *plan, loss *validation);

#endif
