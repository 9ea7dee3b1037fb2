/* Operations on a block of units in plain C: the definition of the network's arithmetic. */
#ifndef RDZ_BLOCKS_C_H
#define RDZ_BLOCKS_C_H

#include "lib/base/integer.h"
#include "lib/net/net.h"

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
    for (const uint8_t *in = inputs; quads--; in += RDZ_QUAD)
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

RDZ_INLINE void rdz_block_activations(const rdz_block *block, int shift,
                                      uint8_t *restrict activations)
{
    for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
        activations[unit] = (uint8_t)rdz_clamp(block->sums[unit] >> shift, 0, RDZ_MAX_INPUT);
}

/* Where the head looks for a feature. Each instruction set has the order that suits it. */
RDZ_INLINE size_t rdz_head_place(size_t feature)
{
    return feature;
}

RDZ_INLINE void rdz_block_head_inputs(const rdz_block *block, int shift, uint8_t *head_inputs)
{
    rdz_block_activations(block, shift, head_inputs);
}

/* Every node's logit. The first two products of each quad go to one sum and the last two to
 * another. Both wrap around at 16 bits, which is far beyond any useful logit. */
RDZ_INLINE void rdz_head_logits(const int8_t *weights, const int32_t *biases,
                                const uint8_t *head_inputs, size_t quads, int32_t *logits)
{
    int16_t sums[RDZ_NODE_SLOTS][2] = {{0}};
    for (const uint8_t *in = head_inputs; quads--; in += RDZ_QUAD)
        for (size_t node = 0; node < RDZ_NODE_SLOTS; node++, weights += RDZ_QUAD) {
            sums[node][0] = (int16_t)(sums[node][0] + weights[0] * in[0] + weights[1] * in[1]);
            sums[node][1] = (int16_t)(sums[node][1] + weights[2] * in[2] + weights[3] * in[3]);
        }
    for (size_t node = 0; node < RDZ_NODE_SLOTS; node++)
        logits[node] = rdz_saturate((sums[node][0] + sums[node][1]) * RDZ_HEAD_GAIN + biases[node]);
}

#endif
