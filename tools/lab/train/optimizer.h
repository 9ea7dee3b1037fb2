/* Updates the parameters: Muon for the hidden layers' weights, and Adam for the rest.
 *
 * Neighbouring pixels are so alike that a layer's gradient has few strong directions, and plain
 * descent learns the weak ones slowly. Muon replaces the gradient by the nearest orthogonal matrix,
 * which steps equally far along all directions, and so learns the same from fewer examples. */
#ifndef TRAIN_OPTIMIZER_H
#define TRAIN_OPTIMIZER_H

#include "tools/lab/train/network.h"

enum {
    OPTIMIZER_MOMENTS = 2 /* floats for each parameter that last from step to step */
};

typedef struct {
    float *moments; /* the running means of all the gradients, and then of their squares */
    float *scratch;
} optimizer;

bool optimizer_create(optimizer *self, const network *net);
void optimizer_free(optimizer *self);

/* Steps count from 1. */
void optimizer_step(optimizer *self, network *net, const float *gradients, float rate,
                    uint64_t step);

#endif
