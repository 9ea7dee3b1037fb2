/* Updates the parameters: Muon for the hidden layers' weights, and Adam for the rest.
 * Neighbouring pixels are so alike that a plain gradient has few strong directions. Muon steps
 * equally far along all of them, and learns the same from fewer examples. */
#ifndef TRAIN_OPTIMIZER_H
#define TRAIN_OPTIMIZER_H

#include "tools/lab/train/network.h"

typedef struct {
    float *moments; /* the running means of the gradients, then of their squares */
    float *scratch;
} optimizer;

bool optimizer_create(optimizer *self, const network *net);
void optimizer_free(optimizer *self);

/* Steps count from 1. */
void optimizer_step(optimizer *self, network *net, const float *gradients, float rate,
                    uint64_t step);

#endif
