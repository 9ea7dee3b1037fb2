/* The network's arithmetic: a small multilayer perceptron with ReLU units, in integers.
 *
 * Its inputs are lines of bits, which are pixels, and features, which are numbers from 0 to 127.
 * Each unit of a hidden layer gives an activation in that same range. The last layer, the head,
 * gives logits: the logarithms of the odds of ink. This folder knows nothing of pages or streams.
 *
 * This file lays the weights out so that vector instructions can read them in order. forward.h runs
 * the layers, on blocks of 32 units at a time. blocks_c.h defines the operations on a block, and
 * each other blocks_*.h repeats them for an instruction set.
 *
 * The format fixes the limits and the fraction bits below. The layout in memory is free. */
#ifndef RDZ_NET_H
#define RDZ_NET_H

#include "lib/base/integer.h"
#include <ridgez_types.h>

#include <stdbool.h>

/* Limits. */
enum {
    RDZ_LINE_BITS = 24,
    RDZ_MAX_LINES = 16,
    RDZ_MAX_FEATURES = 384,
    RDZ_MAX_LAYERS = 4, /* hidden ones */
    RDZ_MAX_UNITS = 512,
    RDZ_NODE_SLOTS = 16, /* outputs of the head */
    /* Two products of an input and a weight fit 16 bits, so vector multiply-adds never saturate. */
    RDZ_MAX_INPUT = 127,
    RDZ_MID_INPUT = 64,
    RDZ_MAX_BIAS = 1 << 24
};

/* The fraction bits of each kind of number. */
enum {
    RDZ_WEIGHT_BITS = 7,
    RDZ_ACTIVATION_BITS = 5,
    RDZ_HEAD_BITS = 5, /* of the head's weights */
    RDZ_LOGIT_BITS = 11,
    RDZ_MEAN_BITS = 8,  /* of a running mean, which averages about 2^8 activations */
    RDZ_GAIN_BITS = 10, /* of the gain in rdz_block_scale */
    /* This factor turns a sum of the head's products into a logit. */
    RDZ_HEAD_GAIN = 1 << (RDZ_LOGIT_BITS - RDZ_HEAD_BITS - RDZ_ACTIVATION_BITS)
};

/* The pieces in which the kernels work. */
enum {
    RDZ_CACHE_LINE = 64,

    /* A chunk is the part of a line that one table look-up weighs. */
    RDZ_CHUNK_BITS = 8,
    RDZ_CHUNKS_PER_LINE = RDZ_LINE_BITS / RDZ_CHUNK_BITS,
    RDZ_CHUNK_VALUES = 1 << RDZ_CHUNK_BITS,
    /* The spare row keeps the blank rows of all chunks from sharing one set of the cache. */
    RDZ_TABLE_ROWS = RDZ_CHUNK_VALUES + 1,

    /* A block is 32 units. Every layer is padded with zeros to whole blocks. */
    RDZ_UNIT_BLOCK = 32,
    RDZ_MAX_BLOCKS = RDZ_MAX_UNITS / RDZ_UNIT_BLOCK,
    /* A group is as many blocks as have room for their 16-bit sums in the registers. */
    RDZ_GROUP_BLOCKS = 4,
    RDZ_GROUP_UNITS = RDZ_GROUP_BLOCKS * RDZ_UNIT_BLOCK,

    /* Exact sums take their inputs four at a time, and short sums two at a time. */
    RDZ_QUAD = 4,
    RDZ_PAIR_WEIGHTS = 2 * RDZ_UNIT_BLOCK /* a block's weights for one pair of inputs */
};

/* A layer as a model file holds it: a row of weights for each unit. The first layer's row has a
 * weight for each bit of each line, low bit first, and then one for each feature. */
typedef struct {
    unsigned inputs, units;
    const int8_t *weights;
    const uint8_t *biases; /* four bytes each, high byte first */
} rdz_layer;

int32_t rdz_layer_bias(const rdz_layer *layer, unsigned unit);

/* A layer whose sums of products are exact, in 32 bits. */
typedef struct {
    int8_t *weights; /* by block of units, then quad of inputs, then unit, then input */
    int32_t *biases;
} rdz_dense;

/* A layer with short sums. These are kept in 16 bits and saturate, which takes half the
 * instructions. They suit only weights whose sums are known to stay small. */
typedef struct {
    int8_t *weights; /* by group of blocks, then pair of inputs, then unit, then input */
    int16_t *biases;
} rdz_short_dense;

/* The sizes of a network. A caller that passes constant ones gets loops unrolled for them. */
typedef struct {
    unsigned lines;
    unsigned line_bits; /* in use in each line after line 0, which may use all RDZ_LINE_BITS */
    /* The lowest bits of line 0 are the pixels just decoded, so they are weighed last. They fill at
     * most two chunks. */
    unsigned late_bits;
    unsigned features; /* that are summed exactly */
    unsigned layer_count;
    unsigned blocks[RDZ_MAX_LAYERS];
    bool short_sums;         /* every layer after the first has them */
    unsigned short_features; /* that follow the exact ones, and get short sums */
} rdz_net_sizes;

typedef struct {
    /* Entry 0 of each covers only features. A later layer is in one array or the other. */
    rdz_dense layers[RDZ_MAX_LAYERS];
    rdz_short_dense short_layers[RDZ_MAX_LAYERS];
    /* The first layer's weights for bits, as lines.h uses them. */
    int16_t *tables;       /* by chunk, its value, and unit */
    int16_t *running_sums; /* by group of blocks, bit boundary, and unit */
} rdz_net;

ridgez_status rdz_net_create(rdz_net *net, const rdz_net_sizes *sizes, const rdz_layer *layers);
void rdz_net_free(rdz_net *net);

/* Adds one feature's products with its weights to a sum for each unit of the first layer. */
void rdz_net_add_feature(const rdz_net *net, const rdz_net_sizes *sizes, size_t feature,
                         int32_t value, int32_t *sums);

/* Returns zeroed memory that is aligned for vectors, or NULL. Release it with free. */
void *rdz_vector_calloc(size_t size);

/* Has the compiler keep a pointer in a register. Left to itself, GCC works out each address that
 * follows from it anew. */
#define RDZ_KEEP_WHOLE(pointer) __asm__("" : "+r"(pointer))

/* The value over 2^bits, to the nearest integer. */
RDZ_INLINE int32_t rdz_rounded(int32_t value, int bits)
{
    return (value + (1 << (bits - 1))) >> bits;
}

RDZ_INLINE unsigned rdz_blocks(unsigned units)
{
    return (units + RDZ_UNIT_BLOCK - 1) / RDZ_UNIT_BLOCK;
}

RDZ_INLINE unsigned rdz_pairs(unsigned inputs)
{
    return (inputs + 1) / 2;
}

RDZ_INLINE unsigned rdz_quads(unsigned inputs)
{
    return (inputs + RDZ_QUAD - 1) / RDZ_QUAD;
}

/* The size of the next group, when so many blocks are left: 4, 2 or 1. */
static inline size_t rdz_group_blocks(size_t left)
{
    if (left >= RDZ_GROUP_BLOCKS)
        return RDZ_GROUP_BLOCKS;
    return left >= 2 ? 2 : 1;
}

/* Whether the first layer weighs the lines after line 0 by their runs of ink, and not by tables.
 * lines.h explains both ways. */
RDZ_INLINE bool rdz_weighs_runs(const rdz_net_sizes *sizes)
{
    return sizes->blocks[0] % RDZ_GROUP_BLOCKS == 0;
}

/* The number of places in those lines where a run can start or end. */
static inline size_t rdz_run_boundaries(const rdz_net_sizes *sizes)
{
    return (size_t)(sizes->lines - 1) * RDZ_LINE_BITS + 1;
}

RDZ_INLINE bool rdz_chunk_has_table(const rdz_net_sizes *sizes, size_t line, size_t chunk)
{
    return line == 0 || (!rdz_weighs_runs(sizes) && chunk * RDZ_CHUNK_BITS < sizes->line_bits);
}

#endif
