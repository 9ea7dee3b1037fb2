/* The state of a grey network: its weights, which change as it codes, and a batch of examples.
 * The first unit of each hidden layer is a constant, as is the first feature; they are the bias. */
#ifndef RDZ_GREY_NETWORK_H
#define RDZ_GREY_NETWORK_H

#include "codec/grey/design.h"
#include <ridgez_types.h>

enum {
    GREY_WEIGHT_BITS = 12, /* fraction bits of a weight */
    GREY_FINE_BITS = 15,   /* further ones that learning keeps */
    GREY_DELTA_BITS = 11,  /* fraction bits of a derivative of the code length in nats */
    GREY_MAX_DELTA = (8 << GREY_DELTA_BITS) - 1,
    GREY_SHIFT_BITS = 4 /* fraction bits of `shifts` */
};

typedef struct {
    int32_t *weights; /* [input][unit], with the fine bits */
    int32_t *shifts;  /* for each weight, what brings its gradients to a standard size */
    /* Copies of the weights for grey_product: [input / 2][unit][2] and [unit / 2][input][2]. */
    int16_t *forward, *backward;
    int16_t *inputs, *deltas; /* [example][input] and [example][unit] */
} grey_layer;

typedef struct {
    unsigned design; /* an index of grey_designs */
    grey_layer layers[GREY_MAX_LAYERS];
    int16_t *paired_inputs, *paired_deltas; /* of one layer, with two examples interleaved */
    unsigned examples;                      /* in the batch so far */
    unsigned features;                      /* those after so many are zero */
    uint32_t steps;
    int32_t training_rate; /* if not 0, it learns from every pixel, at this rate */
    void *memory;
} grey_network;

/* The size of a file of weights: two bytes each, high byte first, by layer, input and unit. */
size_t rdz_grey_weights_size(unsigned index);
const uint8_t *rdz_grey_builtin_weights(unsigned index);

ridgez_status rdz_grey_network_create(grey_network *network, unsigned index,
                                      const uint8_t *weights);
void rdz_grey_network_save(const grey_network *network, uint8_t *weights);
void rdz_grey_network_free(grey_network *network);

#endif
