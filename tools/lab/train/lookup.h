/* Runs the first layer's bit inputs by table look-up, as the codec does.
 *
 * Most of that layer's inputs are pixels. They are cut into chunks of six bits, and a table holds
 * what each of a chunk's 64 values adds to every unit. One addition then does the work of six
 * products. Backwards, the errors are summed by chunk value, and the weights' gradients follow from
 * those sums. */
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
    size_t examples;
    size_t chunks;        /* of one example; an even number */
    uint8_t *values;      /* of each chunk of each example */
    size_t units, inputs; /* of the layer; the bits come first among its inputs */
    float *tables;        /* room for lookup_table_size floats */
} lookup;

size_t lookup_table_size(size_t chunks);

/* Adds the bits' share to each example's row of sums. */
void lookup_forward(const lookup *self, const float *weights, float *sums);

/* Adds `scale` times the examples' gradients to those of the bits' weights. It may read up to 32
 * floats past the last example's errors. */
void lookup_backward(const lookup *self, const float *errors, float scale, float *gradients);

#endif
