/* The bi-level codec's network in floating point, for training.
 *
 * The codec's models and the paper's are all networks of this one form: hidden layers of clipped
 * ReLUs, and then a head with a logit for each node (see codec/bilevel/context/shape.h). The
 * paper's regression and look-up table have no hidden layer. Weights and activations stay within
 * the ranges of the integer network, so that rounding them for a model file changes little.
 *
 * The files of this folder build on one another in this order:
 *
 *     network     the parameters                 examples, sampling  what it learns from
 *     backprop    their cost and gradients       optimizer           one update
 *     descent     the loop over batches          teacher             learning from a larger one
 *     model_file  to and from integers
 *     trainer     a run for one of the codec's models; ../paper/fit.c is that for the paper's */
#ifndef TRAIN_NETWORK_H
#define TRAIN_NETWORK_H

#include "codec/bilevel/model/designs.h"
#include "lib/base/random.h"

/* What 1.0 becomes in each of the integer network's fixed-point formats. */
#define WEIGHT_SCALE ((float)(1 << RDZ_WEIGHT_BITS))
#define ACTIVATION_SCALE ((float)(1 << RDZ_ACTIVATION_BITS))
#define HEAD_SCALE ((float)(1 << RDZ_HEAD_BITS))
#define LOGIT_SCALE ((float)(1 << RDZ_LOGIT_BITS))

/* A table entry adds this multiple of its parameter to a logit. Each entry is seldom met, so it
 * must move further in a step than a weight does. */
#define TABLE_GAIN 4.0F

typedef struct {
    int inputs, units;
    /* Offsets into the parameters, or into their gradients. The weights have a row for each unit,
     * and the biases follow them directly. */
    size_t weights, biases;
} float_layer;

/* A bit enters as -1/2 or 1/2, and a feature is scaled to that same range. */
typedef struct {
    rdz_shape shape;
    int hidden_count;
    float_layer layers[RDZ_MAX_LAYERS + 1]; /* the hidden layers, and then the head */
    /* Two optional parts follow the layers' parameters, at these offsets. */
    size_t gates; /* for each gate, what it adds to the head's weights */
    size_t table; /* for each near context, a correction to the logit */
    size_t size;  /* of all the parameters */
    float *parameters;
} network;

static inline const float_layer *network_head(const network *net)
{
    return net->layers + net->hidden_count;
}

static inline size_t layer_weight_count(const float_layer *layer)
{
    return layer->biases - layer->weights;
}

/* Gives it random weights. The first layer takes `extra_inputs` after those of the shape; a network
 * that has any cannot be saved as a model file. */
bool network_create(network *net, const rdz_shape *shape, unsigned extra_inputs, const int *units,
                    int hidden_count, rdz_random *random);
void network_free(network *net);

/* Copies the parameters, with the weights rounded as a model file would hold them. */
void network_round(const network *net, float *rounded);

#endif
