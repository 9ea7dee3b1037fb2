/* The network in floating point, with the ranges of the integer one built in. */
#ifndef TRAIN_NETWORK_H
#define TRAIN_NETWORK_H

#include "codec/bilevel/model/designs.h"
#include "lib/base/random.h"

#define WEIGHT_SCALE ((float)(1 << RDZ_WEIGHT_BITS))
#define ACTIVATION_SCALE ((float)(1 << RDZ_ACTIVATION_BITS))
#define HEAD_SCALE ((float)(1 << RDZ_HEAD_BITS))
#define LOGIT_SCALE ((float)(1 << RDZ_LOGIT_BITS))
#define TABLE_GAIN 4.0F /* a logit for each unit of a table's parameter: they are seldom met */

/* Offsets into a vector of parameters, or of their gradients. */
typedef struct {
    int inputs, units;
    size_t weights, biases;
} float_layer;

/* The hidden layers and then the head. A bit enters as -1/2 or 1/2, and a level likewise.
 * After them come what each gate adds to the head's weights, and the table. */
typedef struct {
    rdz_shape shape;
    int hidden_count;
    float_layer layers[RDZ_MAX_LAYERS + 1];
    size_t gates, table, size;
    float *parameters;
} network;

static inline size_t head_weights(const network *net)
{
    const float_layer *head = net->layers + net->hidden_count;
    return head->biases - head->weights;
}

/* The first layer takes `extra_inputs` after those of the shape. No model file can hold any. */
bool network_create(network *net, const rdz_shape *shape, unsigned extra_inputs, const int *units,
                    int hidden_count, rdz_random *random);
void network_free(network *net);

#endif
