/* A small ReLU network in integers, laid out for the kernels. */
#ifndef RDZ_NET_H
#define RDZ_NET_H

#include "lib/base/inline.h"
#include "lib/ridgez_types.h"

#include <stdbool.h>

enum {
    RDZ_CACHE_LINE = 64,
    RDZ_LINE_BITS = 24,
    RDZ_CHUNK_BITS = 8, /* the first layer is looked up by this many bits at a time */
    RDZ_CHUNKS_PER_LINE = RDZ_LINE_BITS / RDZ_CHUNK_BITS,
    RDZ_CHUNK_VALUES = 1 << RDZ_CHUNK_BITS,
    /* The spare row keeps the blank rows of all chunks from sharing one set of the cache. */
    RDZ_TABLE_ROWS = RDZ_CHUNK_VALUES + 1,
    RDZ_MAX_LINES = 16,
    RDZ_MAX_FEATURES = 384,
    RDZ_MAX_LAYERS = 4,
    RDZ_MAX_UNITS = 512,
    RDZ_UNIT_BLOCK = 32, /* the kernels round every layer up to a multiple of this */
    RDZ_QUAD = 4,        /* and multiply this many inputs at once */
    RDZ_NODE_SLOTS = 16, /* outputs of the head */

    /* Two products of a level and a weight fit 16 bits, so vector multiply-adds never saturate. */
    RDZ_MAX_INPUT = 127,
    RDZ_MID_INPUT = 64,
    RDZ_MAX_BIAS = 1 << 24,

    /* Fraction bits. */
    RDZ_WEIGHT_BITS = 7,
    RDZ_ACTIVATION_BITS = 5,
    RDZ_HEAD_BITS = 5,
    RDZ_LOGIT_BITS = 11,
    /* From the head's products to a logit. */
    RDZ_HEAD_GAIN = 1 << (RDZ_LOGIT_BITS - RDZ_HEAD_BITS - RDZ_ACTIVATION_BITS)
};

/* A layer as a model file holds it: a row of weights for each unit. The first layer's row has a
 * weight for each bit of each line, low bit first, and then one for each level (0 to 127). */
typedef struct {
    unsigned inputs, units;
    const int8_t *weights;
    const uint8_t *biases; /* four bytes each, high byte first */
} rdz_layer;

/* Weights by block of units, then quad of inputs, then unit, then input. */
typedef struct {
    int8_t *weights;
    int32_t *biases;
} rdz_dense;

typedef struct {
    unsigned lines, line_bits; /* line 0 may use all RDZ_LINE_BITS */
    unsigned late_bits;        /* the lowest of line 0; at most two chunks */
    unsigned features;
    unsigned layer_count, blocks[RDZ_MAX_LAYERS];
} rdz_net_plan;

typedef struct {
    rdz_dense layers[RDZ_MAX_LAYERS]; /* the first covers the features only */
    int16_t *tables;                  /* by chunk, its value, and unit of the first layer */
} rdz_net;

ridgez_status rdz_net_create(rdz_net *net, const rdz_net_plan *plan, const rdz_layer *layers);
void rdz_net_free(rdz_net *net);

static inline unsigned rdz_blocks(unsigned units)
{
    return (units + RDZ_UNIT_BLOCK - 1) / RDZ_UNIT_BLOCK;
}

static inline unsigned rdz_quads(unsigned inputs)
{
    return (inputs + RDZ_QUAD - 1) / RDZ_QUAD;
}

static inline bool rdz_chunk_in_use(const rdz_net_plan *plan, size_t line, size_t chunk)
{
    return line == 0 || chunk * RDZ_CHUNK_BITS < plan->line_bits;
}

int32_t rdz_layer_bias(const rdz_layer *layer, unsigned unit);

#endif
