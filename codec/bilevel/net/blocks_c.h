/* Operations on a block of units, in plain C.
 *
 * They define the network's arithmetic, down to where a sum wraps around or saturates. Those rules
 * are the ones that vector instructions have, and the other blocks_*.h must give the same bits. */
#ifndef RDZ_BLOCKS_C_H
#define RDZ_BLOCKS_C_H

#include "codec/bilevel/net/net.h"
#include "lib/base/integer.h"

#include <string.h>

/* A 16-bit number for each unit of a block. */
typedef struct {
    int16_t sums[RDZ_UNIT_BLOCK];
} rdz_block;

RDZ_INLINE int16_t rdz_saturate(int32_t value)
{
    return (int16_t)rdz_clamp(value, INT16_MIN, INT16_MAX);
}

/* The biases plus the products of weights and inputs, without the weights' fraction bits. */
RDZ_INLINE rdz_block rdz_block_multiply(const int8_t *weights, const int32_t *biases,
                                        const uint8_t *inputs, size_t quads)
{
    int32_t sums[RDZ_UNIT_BLOCK] = {0};
    for (const uint8_t *in = inputs; quads > 0; quads--, in += RDZ_QUAD)
        for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++, weights += RDZ_QUAD)
            sums[unit] += (int16_t)(weights[0] * in[0] + weights[1] * in[1]) +
                          (int16_t)(weights[2] * in[2] + weights[3] * in[3]);
    rdz_block block;
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        block.sums[unit] = rdz_saturate((sums[unit] + biases[unit]) >> RDZ_WEIGHT_BITS);
    return block;
}

/* The sums wrap around at 16 bits, which trained weights never reach. */
RDZ_INLINE void rdz_block_add(rdz_block *restrict block, const int16_t *restrict row)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        block->sums[unit] = (int16_t)(block->sums[unit] + row[unit]);
}

RDZ_INLINE void rdz_block_subtract(rdz_block *restrict block, const int16_t *restrict row)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        block->sums[unit] = (int16_t)(block->sums[unit] - row[unit]);
}

/* ReLU: drops `shift` fraction bits, and clamps each sum to the range of an input. */
RDZ_INLINE void rdz_block_activations(const rdz_block *block, int shift,
                                      uint8_t *restrict activations)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        activations[unit] = (uint8_t)rdz_clamp(block->sums[unit] >> shift, 0, RDZ_MAX_INPUT);
}

/* The index at which the head reads an input. Each instruction set has the order that suits it. */
RDZ_INLINE size_t rdz_head_index(size_t input)
{
    return input;
}

/* rdz_block_activations, in the order of rdz_head_index. */
RDZ_INLINE void rdz_block_head_inputs(const rdz_block *block, int shift, uint8_t *head_inputs)
{
    rdz_block_activations(block, shift, head_inputs);
}

/* Runs the head, and gives every node's logit. The first two products of each quad go to one sum
 * and the last two to another. Both wrap around at 16 bits, far beyond any useful logit. */
RDZ_INLINE void rdz_head_logits(const int8_t *weights, const int32_t *biases,
                                const uint8_t *head_inputs, size_t quads, int32_t *logits)
{
    int16_t sums[RDZ_NODE_SLOTS][2] = {{0}};
    for (const uint8_t *in = head_inputs; quads > 0; quads--, in += RDZ_QUAD)
        for (size_t node = 0; node < RDZ_NODE_SLOTS; node++, weights += RDZ_QUAD) {
            // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): no layer is empty
            sums[node][0] = (int16_t)(sums[node][0] + weights[0] * in[0] + weights[1] * in[1]);
            sums[node][1] = (int16_t)(sums[node][1] + weights[2] * in[2] + weights[3] * in[3]);
        }
    for (size_t node = 0; node < RDZ_NODE_SLOTS; node++)
        logits[node] = rdz_saturate((sums[node][0] + sums[node][1]) * RDZ_HEAD_GAIN + biases[node]);
}

RDZ_INLINE rdz_block rdz_block_load(const int16_t *values)
{
    rdz_block block;
    memcpy(block.sums, values, sizeof block.sums);
    return block;
}

RDZ_INLINE void rdz_block_store(int16_t *values, rdz_block block)
{
    memcpy(values, block.sums, sizeof block.sums);
}

RDZ_INLINE rdz_block rdz_block_saturated_sum(rdz_block a, rdz_block b)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        a.sums[unit] = rdz_saturate(a.sums[unit] + b.sums[unit]);
    return a;
}

RDZ_INLINE rdz_block rdz_block_shift_down(rdz_block block, int shift)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        block.sums[unit] = (int16_t)(block.sums[unit] >> shift);
    return block;
}

/* Each unit's two products with a pair of inputs. */
RDZ_INLINE rdz_block rdz_block_pair_products(const int8_t *weights, const uint8_t *pair)
{
    rdz_block block;
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++, weights += 2)
        block.sums[unit] = (int16_t)(weights[0] * pair[0] + weights[1] * pair[1]);
    return block;
}

/* A bit for each pair among a block of inputs, set unless both are zero. */
RDZ_INLINE uint32_t rdz_nonzero_pairs(const uint8_t *inputs)
{
    uint32_t pairs = 0;
    for (size_t pair = 0; pair < RDZ_UNIT_BLOCK / 2; pair++)
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): no layer is empty
        pairs |= (uint32_t)(inputs[2 * pair] || inputs[2 * pair + 1]) << pair;
    return pairs;
}

/* Returns the activations less their running means, and moves the means towards them. */
RDZ_INLINE rdz_block rdz_block_centre(rdz_block block, int shift, int16_t *means)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++) {
        int32_t activation = rdz_clamp(block.sums[unit] >> shift, 0, RDZ_MAX_INPUT);
        block.sums[unit] = (int16_t)(activation - (means[unit] >> RDZ_MEAN_BITS));
        means[unit] = (int16_t)(means[unit] + block.sums[unit]);
    }
    return block;
}

/* Centred activations times a gain, rounded. */
RDZ_INLINE rdz_block rdz_block_scale(rdz_block block, int16_t gain)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        block.sums[unit] = (int16_t)rdz_rounded(block.sums[unit] * gain, RDZ_GAIN_BITS);
    return block;
}

/* The running sum of a dot product. It starts zeroed, and wraps around at 32 bits. */
typedef struct {
    uint32_t sum;
} rdz_dot;

RDZ_INLINE void rdz_dot_add(rdz_dot *dot, rdz_block a, rdz_block b)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        dot->sum += (uint32_t)(a.sums[unit] * b.sums[unit]);
}

RDZ_INLINE int32_t rdz_dot_total(rdz_dot dot)
{
    return (int32_t)dot.sum;
}

#endif
