/* The network in floating point, with the ranges of the integer one built in. */
#ifndef TRAIN_NETWORK_H
#define TRAIN_NETWORK_H

#include "codec/model/shape.h"
#include "lib/base/random.h"

#define WEIGHT_SCALE ((float)(1 << RDZ_WEIGHT_BITS))
#define ACTIVATION_SCALE ((float)(1 << RDZ_ACTIVATION_BITS))
#define HEAD_SCALE ((float)(1 << RDZ_HEAD_BITS))

/* Offsets into a vector of parameters, or of their gradients. */
typedef struct {
    int inputs, units;
    size_t weights, biases;
} float_layer;

/* The hidden layers and then the head. A bit enters as -1/2 or 1/2, and a level likewise. */
typedef struct {
    rdz_shape shape;
    int hidden_count;
    float_layer layers[RDZ_MAX_LAYERS + 1];
    size_t size;
    float *parameters;
} network;

bool network_create(network *net, const rdz_shape *shape, const int *units, int hidden_count,
                    rdz_random *random);
void network_free(network *net);

#endif
