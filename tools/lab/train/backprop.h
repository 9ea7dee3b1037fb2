/* The cost of examples under the float network, and its gradients. */
#ifndef TRAIN_BACKPROP_H
#define TRAIN_BACKPROP_H

#include "tools/lab/train/examples.h"
#include "tools/lab/train/lookup.h"
#include "tools/lab/train/network.h"

enum {
    SLICE = 1024 /* examples that go through at once: their values fit the cache */
};

/* Where a step's pixels find their parameters beyond the layers. */
typedef struct {
    uint16_t count, gate;
    uint16_t nodes[RDZ_MAX_STEP], entries[RDZ_MAX_STEP];
} step_path;

typedef struct {
    const network *net;
    lookup bits;
    step_path paths[SLICE];
    float costs[SLICE];                /* the bits of each example of the last slice */
    float *values[RDZ_MAX_LAYERS + 2]; /* the levels, then each layer's outputs */
    float *errors[2];
    float *gradients;
} backprop;

bool backprop_create(backprop *work, const network *net);
void backprop_free(backprop *work);

typedef struct {
    double bits, pixels;
} loss;

/* Runs a slice of examples with the given parameters, and adds their cost to the loss. */
void backprop_forward(backprop *work, const float *parameters, const example_pool *pool,
                      size_t first, loss *total);

/* Adds `scale` times the gradients of that cost, in nats, to work->gradients. */
void backprop_backward(backprop *work, const float *parameters, float scale);

#endif
