/* A small ReLU network in integers, laid out for the kernels.
 *
 * Its inputs are lines of bits, which are pixels, and features, which are numbers from 0 to 127.
 * Each unit of a hidden layer gives an activation in that same range. The last layer, the head,
 * gives logits: the logarithms of the odds of ink. The format fixes the limits and the fraction
 * bits below; how weights are laid out in memory is free. */
#ifndef RDZ_NET_H
#define RDZ_NET_H

#include "lib/base/inline.h"
#include <ridgez_types.h>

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
    RDZ_MAX_BLOCKS = RDZ_MAX_UNITS / RDZ_UNIT_BLOCK,
    RDZ_PAIR_WEIGHTS = 2 * RDZ_UNIT_BLOCK, /* of a block, for a pair of inputs */
    RDZ_GROUP_BLOCKS = 4,                  /* whose short sums fit the registers together */
    RDZ_GROUP_UNITS = RDZ_GROUP_BLOCKS * RDZ_UNIT_BLOCK,
    RDZ_NODE_SLOTS = 16, /* outputs of the head */

    /* Two products of an input and a weight fit 16 bits, so vector multiply-adds never saturate. */
    RDZ_MAX_INPUT = 127,
    RDZ_MID_INPUT = 64,
    RDZ_MAX_BIAS = 1 << 24,

    /* Fraction bits. */
    RDZ_WEIGHT_BITS = 7,
    RDZ_ACTIVATION_BITS = 5,
    RDZ_HEAD_BITS = 5,
    RDZ_LOGIT_BITS = 11,
    RDZ_MEAN_BITS = 8,  /* of a running mean of activations, which spans 2^8 of them */
    RDZ_GAIN_BITS = 10, /* of the gain in rdz_block_scale */
    /* From the head's products to a logit. */
    RDZ_HEAD_GAIN = 1 << (RDZ_LOGIT_BITS - RDZ_HEAD_BITS - RDZ_ACTIVATION_BITS)
};

/* A layer as a model file holds it: a row of weights for each unit. The first layer's row has a
 * weight for each bit of each line, low bit first, and then one for each feature. */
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

/* Sums of products are exact, in 32 bits, unless the plan asks for short sums. These are kept in 16
 * bits and saturate, which takes half the instructions, and pairs of inputs that are both zero are
 * skipped. They suit only weights whose sums are known to stay small. */
typedef struct {
    size_t pairs;
    int8_t *weights; /* by group of blocks, then pair of inputs, then unit, then input */
    int16_t *biases;
} rdz_short_dense;

/* The sizes of a network, which a caller may give as constants. */
typedef struct {
    unsigned lines, line_bits; /* line 0 may use all RDZ_LINE_BITS */
    unsigned late_bits;        /* the lowest of line 0; at most two chunks */
    unsigned features;
    unsigned layer_count, blocks[RDZ_MAX_LAYERS];
    /* Short sums for the later layers, and for so many more features after those above. */
    unsigned short_sums, short_features;
} rdz_net_plan;

typedef struct {
    rdz_dense layers[RDZ_MAX_LAYERS]; /* the first covers the features only */
    rdz_short_dense short_layers[RDZ_MAX_LAYERS];
    int16_t *tables;       /* by chunk, its value, and unit of the first layer */
    int16_t *running_sums; /* for rdz_plan_by_runs: by group of blocks, bit, and unit */
} rdz_net;

ridgez_status rdz_net_create(rdz_net *net, const rdz_net_plan *plan, const rdz_layer *layers);
void rdz_net_free(rdz_net *net);

/* Adds one feature's products with its weights to a sum for each unit of the first layer. */
void rdz_net_add_feature(const rdz_net *net, const rdz_net_plan *plan, size_t feature,
                         int32_t value, int32_t *sums);

/* The value over 2^bits, to the nearest integer. */
RDZ_INLINE int32_t rdz_rounded(int32_t value, int bits)
{
    return (value + (1 << (bits - 1))) >> bits;
}

RDZ_INLINE unsigned rdz_blocks(unsigned units)
{
    return (units + RDZ_UNIT_BLOCK - 1) / RDZ_UNIT_BLOCK;
}

/* The blocks in the next group, when so many are left: 4, 2 or 1. */
static inline size_t rdz_group_blocks(size_t left)
{
    return left >= RDZ_GROUP_BLOCKS ? RDZ_GROUP_BLOCKS : left >= 2 ? 2 : 1;
}

RDZ_INLINE unsigned rdz_quads(unsigned inputs)
{
    return (inputs + RDZ_QUAD - 1) / RDZ_QUAD;
}

/* A wide first layer's tables would outgrow the CPU's cache. It takes the lines after line 0 as one
 * string of bits, and keeps running sums of their weights instead: a run of ink then costs one
 * subtraction and one addition, and a print has few runs. */
RDZ_INLINE bool rdz_plan_by_runs(const rdz_net_plan *plan)
{
    return plan->blocks[0] % RDZ_GROUP_BLOCKS == 0;
}

/* The places in that string where a run can start or end. */
static inline size_t rdz_plan_places(const rdz_net_plan *plan)
{
    return (size_t)(plan->lines - 1) * RDZ_LINE_BITS + 1;
}

RDZ_INLINE bool rdz_chunk_in_use(const rdz_net_plan *plan, size_t line, size_t chunk)
{
    return line == 0 || (!rdz_plan_by_runs(plan) && chunk * RDZ_CHUNK_BITS < plan->line_bits);
}

int32_t rdz_layer_bias(const rdz_layer *layer, unsigned unit);

#endif
