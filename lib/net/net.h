/* A small ReLU network in integers, laid out for the kernels. */
#ifndef RDZ_NET_H
#define RDZ_NET_H

#include "lib/ridgez_types.h"

enum {
    RDZ_CACHE_LINE = 64,
    RDZ_LINE_BITS = 24,
    RDZ_CHUNK_BITS = 6, /* the first layer is looked up by this many bits at a time */
    RDZ_CHUNKS_PER_LINE = RDZ_LINE_BITS / RDZ_CHUNK_BITS,
    RDZ_CHUNK_VALUES = 1 << RDZ_CHUNK_BITS,
    /* The spare row keeps the blank rows of all chunks from sharing one set of the cache. */
    RDZ_TABLE_ROWS = RDZ_CHUNK_VALUES + 1,
    RDZ_MAX_LINES = 16,
    RDZ_MAX_LEVELS = 320,
    RDZ_MAX_LAYERS = 4,
    RDZ_MAX_UNITS = 512,
    RDZ_UNIT_BLOCK = 32, /* the kernels round every layer up to a multiple of this */
    RDZ_QUAD = 4,        /* and multiply this many inputs at once */

    /* Two products of a level and a weight fit 16 bits, so vector multiply-adds never saturate. */
    RDZ_MAX_LEVEL = 127,
    RDZ_MID_LEVEL = 64,
    RDZ_MAX_BIAS = 1 << 24,

    /* Fraction bits. */
    RDZ_WEIGHT_BITS = 7,
    RDZ_ACTIVATION_BITS = 5,
    RDZ_HEAD_BITS = 10
};

/* The inputs: lines of bits, and levels from 0 to RDZ_MAX_LEVEL. */
typedef struct {
    uint32_t lines[RDZ_MAX_LINES];
    uint8_t levels[RDZ_MAX_LEVELS];
} rdz_net_input;

/* A layer as a model file holds it: a row of weights for each unit. The first layer's row has a
 * weight for each bit of each line, low bit first, and then one for each level. */
typedef struct {
    unsigned inputs, units;
    const int8_t *weights;
    const uint8_t *biases; /* four bytes each, high byte first */
} rdz_layer;

/* Weights by block of units, then quad of inputs, then unit, then input. */
typedef struct {
    unsigned quads, units;
    int8_t *weights;
    int32_t *biases;
} rdz_dense;

typedef struct {
    unsigned line_count, layer_count;
    rdz_dense layers[RDZ_MAX_LAYERS]; /* the first covers the levels only */
    int16_t *tables;                  /* by chunk, its value, and unit of the first layer */
} rdz_net;

ridgez_status rdz_net_create(rdz_net *net, const rdz_layer *layers, unsigned layer_count,
                             unsigned line_count);
void rdz_net_free(rdz_net *net);

static inline unsigned rdz_net_features(const rdz_net *net)
{
    return net->layers[net->layer_count - 1].units;
}

/* The row for one chunk of a line, within that line's tables. */
static inline size_t rdz_table_row(size_t chunk, uint32_t bits)
{
    return chunk * RDZ_TABLE_ROWS + (bits >> chunk * RDZ_CHUNK_BITS) % RDZ_CHUNK_VALUES;
}

int32_t rdz_layer_bias(const rdz_layer *layer, unsigned unit);

#endif
