/* A network that learns while it codes.
 *
 * Weights that were trained beforehand fit no new source exactly. So encoder and decoder start from
 * the same weights, and both go on training them on each sample as soon as it is known. All the
 * arithmetic is in integers, so the two stay in step and no weights are sent. Learning from a
 * sample costs about twice as many multiplications as predicting it.
 *
 * The network is a multilayer perceptron with ReLU units. It has no separate biases: unit 0 of each
 * hidden layer always gives 1, and the caller should keep one input constant too. What the inputs
 * and outputs mean, and what loss they have, is up to the caller.
 *
 * This file has the network's state. To use one, write a learn_design, create a network, and for
 * each sample call these functions of backprop.h:
 *
 *     fill learn_next_inputs()
 *     learn_predict()             gives the outputs; code the sample by them
 *     fill learn_next_deltas()    with the derivatives of its code length by the outputs
 *     learn_add_example()         may change the weights
 *
 * To save time, skip the last two for some samples. That loop is compiled once for each instruction
 * set, as product.h tells. tests/lib/learn is a small, whole example. */
#ifndef RDZ_LEARN_NETWORK_H
#define RDZ_LEARN_NETWORK_H

#include "lib/learn/fixed.h"

#include <ridgez_types.h>

enum {
    LEARN_MAX_LAYERS = 4,
    LEARN_MAX_UNITS = 192, /* of a layer; it only sizes arrays on the stack */
    LEARN_LANES = 8,       /* the vector kernels compute so many units at once */
    LEARN_MAX_OUTPUT = 16 * LEARN_ONE,

    LEARN_WEIGHT_BITS = 12, /* of a weight in use, and in a file */
    LEARN_FINE_BITS = 15,   /* further fraction bits, in which small steps can add up */
    LEARN_DELTA_BITS = 11,  /* of a delta: the derivative of the loss, in nats, by a unit's sum */
    LEARN_MAX_DELTA = (8 << LEARN_DELTA_BITS) - 1,
    LEARN_SHIFT_BITS = 4 /* of learn_layer.shifts */
};

/* The learning rate is base + boost at first, and the boost then fades. At a rate of 1, a usual
 * step moves a weight of the first layer by about a millionth. The sum must be under 2^19. */
typedef struct {
    int32_t base, boost;
} learn_rate;

typedef struct {
    unsigned inputs; /* an even number */
    unsigned layers;
    unsigned units[LEARN_MAX_LAYERS]; /* multiples of LEARN_LANES; the last layer's are outputs */
    unsigned batch;                   /* examples to a step of learning; an even number */
    learn_rate rate;
} learn_design;

typedef struct {
    int32_t *fine_weights; /* [input][unit] */
    int32_t *shifts;       /* [input][unit]: the shift that gives a gradient the usual size */
    /* The weights without their fine bits, in the two orders that learn_product needs. */
    int16_t *forward;  /* [input / 2][unit][input % 2] */
    int16_t *backward; /* [unit / 2][input][unit % 2]; the first layer has none */
    /* The batch. */
    int16_t *inputs; /* [example][input] */
    int16_t *deltas; /* [example][unit] */
} learn_layer;

typedef struct {
    /* These two start as the design has them, and the caller may change them. */
    learn_rate rate;
    unsigned used_inputs; /* an even number; later inputs count as 0, and take no time */

    const learn_design *design;
    learn_layer layers[LEARN_MAX_LAYERS];
    unsigned examples; /* in the batch so far */
    uint64_t steps;    /* batches so far */
    /* Room for one layer's batch, as [example / 2][input or unit][example % 2]. */
    int16_t *paired_inputs, *paired_deltas;
    void *memory;
} learn_network;

RDZ_INLINE unsigned learn_layer_inputs(const learn_design *design, unsigned layer)
{
    return layer ? design->units[layer - 1] : design->inputs;
}

RDZ_INLINE size_t learn_layer_weights(const learn_design *design, unsigned layer)
{
    return (size_t)learn_layer_inputs(design, layer) * design->units[layer];
}

RDZ_INLINE unsigned learn_output_count(const learn_design *design)
{
    return design->units[design->layers - 1];
}

/* A file of weights has two bytes for each, high byte first, by layer, then input, then unit. */
size_t rdz_learn_weights_size(const learn_design *design);

/* Writes one weight of such a file, and returns where the next goes. */
static inline uint8_t *learn_put_weight(uint8_t *bytes, int32_t weight)
{
    bytes[0] = (uint8_t)(weight >> 8);
    bytes[1] = (uint8_t)weight;
    return bytes + 2;
}

/* Starts from a file of weights. The design must outlive the network. RIDGEZ_ERROR_ARGUMENT if the
 * design breaks a rule above, or the file has the wrong size. A failed network may be freed too. */
ridgez_status rdz_learn_create(learn_network *network, const learn_design *design,
                               const uint8_t *weights, size_t size);

/* Writes the present weights as a file. */
void rdz_learn_save(const learn_network *network, uint8_t *weights);

void rdz_learn_free(learn_network *network);

#endif
