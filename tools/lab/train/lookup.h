/* The first layer's bit inputs by table look-up, as in the codec: six times less arithmetic than a
 * matrix product, in both directions. */
#ifndef TRAIN_LOOKUP_H
#define TRAIN_LOOKUP_H

#include "codec/bilevel/net/net.h"

/* Smaller than the codec's, since these tables are filled anew for each slice. */
enum {
    CHUNK_BITS = 6,
    CHUNKS_PER_LINE = RDZ_LINE_BITS / CHUNK_BITS,
    CHUNK_VALUES = 1 << CHUNK_BITS
};

typedef struct {
    size_t examples, chunks;
    uint8_t *values;      /* of each chunk of each example */
    size_t units, inputs; /* of the layer; the bits come first among its inputs */
    float *tables;        /* room for lookup_table_size floats */
} lookup;

size_t lookup_table_size(size_t chunks);

/* Adds the bits' share to each example's row of sums. */
void lookup_forward(const lookup *self, const float *weights, float *sums);

/* Adds `scale` times the examples' gradients to those of the bits' weights. */
void lookup_backward(const lookup *self, const float *errors, float scale, float *gradients);

#endif
