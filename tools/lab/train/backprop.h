/* The forward and backward pass: what examples cost under a network, and the gradients of that. */
#ifndef TRAIN_BACKPROP_H
#define TRAIN_BACKPROP_H

#include "tools/lab/train/examples.h"
#include "tools/lab/train/lookup.h"
#include "tools/lab/train/network.h"

enum {
    /* A pass takes this many examples at once, whose values fit the cache. Batches and pools are
     * whole slices. */
    SLICE = 1024
};

/* The parameters beyond the hidden layers that the pixels of one example use. */
typedef struct {
    uint16_t count; /* of pixels */
    uint16_t gate;
    uint16_t nodes[RDZ_MAX_STEP];   /* of the head */
    uint16_t entries[RDZ_MAX_STEP]; /* of the table */
} step_path;

/* All but the gradients are of the last slice, with a row for each example. */
typedef struct {
    const network *net;
    lookup bits; /* the first layer's bit inputs */
    step_path paths[SLICE];
    float costs[SLICE];                /* in bits */
    float *values[RDZ_MAX_LAYERS + 2]; /* the features, and then each layer's outputs */
    /* The cost's derivatives by a layer's sums. Even and odd layers take turns with the two. */
    float *errors[2];
    float *gradients; /* laid out as the parameters are */
} backprop;

bool backprop_create(backprop *work, const network *net);
void backprop_free(backprop *work);

typedef struct {
    double bits, pixels;
} loss;

/* Runs the slice that starts at example `first`, and adds its cost to the loss. The parameters are
 * the network's own or a rounded copy. */
void backprop_forward(backprop *work, const float *parameters, const example_pool *pool,
                      size_t first, loss *total);

/* After that, the network's chance of ink for a pixel of an example, less the pixel itself. */
float backprop_error(const backprop *work, size_t row, unsigned pixel);

/* Adds `scale` times the gradients of that cost, in nats, to work->gradients. */
void backprop_backward(backprop *work, const float *parameters, float scale);

/* The cost of a whole pool in bit/pixel. `costs` is NULL, or gets the bits of each example. */
double backprop_measure(backprop *work, const float *parameters, const example_pool *pool,
                        float *costs);

#endif
