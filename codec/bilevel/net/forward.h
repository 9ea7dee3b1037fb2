/* Runs the hidden layers. It is written once: include one of the blocks_*.h before it.
 * A caller that passes a constant plan gets loops that are unrolled for it. */
#ifndef RDZ_FORWARD_H
#define RDZ_FORWARD_H

#include "codec/bilevel/net/lines.h"
#include "codec/bilevel/net/short_sums.h"

enum {
    RDZ_FIRST_SHIFT = RDZ_WEIGHT_BITS - RDZ_ACTIVATION_BITS
};

RDZ_INLINE rdz_block rdz_dense_block(const rdz_dense *dense, size_t block, const uint8_t *inputs,
                                     size_t quads)
{
    return rdz_block_multiply(dense->weights + block * quads * RDZ_QUAD * RDZ_UNIT_BLOCK,
                              dense->biases + block * RDZ_UNIT_BLOCK, inputs, quads);
}

/* The share of the features and of line 0's top chunk, which can be kept until they change. The
 * biases may hold the share of the first features already: `skipped` of them, in whole quads. */
RDZ_INLINE void rdz_weigh_features(const rdz_net *net, const rdz_net_plan *plan,
                                   const int32_t *biases, size_t skipped, const uint8_t *features,
                                   size_t line, rdz_block *base)
{
    const int16_t *row = rdz_table_row(net, plan, 0, RDZ_CHUNKS_PER_LINE - 1, line);
    size_t quads = rdz_quads(plan->features);
    for (size_t block = 0; block < plan->blocks[0]; block++) {
        const int8_t *weights =
            net->layers[0].weights + (block * quads * RDZ_QUAD + skipped) * RDZ_UNIT_BLOCK;
        base[block] = rdz_block_multiply(weights, biases + block * RDZ_UNIT_BLOCK,
                                         features + skipped, quads - skipped / RDZ_QUAD);
        rdz_block_add(base + block, row + block * RDZ_UNIT_BLOCK);
    }
}

/* The bits that a layer's sums have beyond those of an activation. */
RDZ_INLINE int rdz_activation_shift(const rdz_net_plan *plan, bool later_layer)
{
    return !later_layer ? RDZ_FIRST_SHIFT : plan->short_sums ? RDZ_WEIGHT_BITS : 0;
}

/* The last layer's activations go to the head, and any other's to the next layer. */
RDZ_INLINE void rdz_activate_block(const rdz_net_plan *plan, unsigned layer, size_t block,
                                   const rdz_block *sums, uint8_t *activations,
                                   uint8_t *head_inputs)
{
    int shift = rdz_activation_shift(plan, layer > 0);
    if (layer + 1 < plan->layer_count)
        rdz_block_activations(sums, shift, activations + block * RDZ_UNIT_BLOCK);
    else
        rdz_block_head_inputs(sums, shift, head_inputs + block * RDZ_UNIT_BLOCK);
}

/* Completes the first layer's sums with the low bits of line 0, which a decoder has only just
 * learned, and runs the network. It gives the last layer's activations, and the sums of the first
 * `kept_layers` one after another. */
RDZ_INLINE void rdz_forward(const rdz_net *net, const rdz_net_plan *plan, const rdz_block *partial,
                            size_t late, unsigned kept_layers, rdz_block *kept,
                            uint8_t *head_inputs)
{
    _Alignas(RDZ_CACHE_LINE) uint8_t activations[2][RDZ_MAX_UNITS];
    const int16_t *low = rdz_table_row(net, plan, 0, 0, late),
                  *high = rdz_table_row(net, plan, 0, 1, late);
    for (size_t block = 0; block < plan->blocks[0]; block++) {
        rdz_block sums = partial[block];
        if (plan->late_bits > RDZ_CHUNK_BITS)
            rdz_block_add(&sums, high + block * RDZ_UNIT_BLOCK);
        rdz_block_add(&sums, low + block * RDZ_UNIT_BLOCK);
        rdz_activate_block(plan, 0, block, &sums, activations[0], head_inputs);
        *kept++ = sums;
    }
    for (unsigned layer = 1; layer < plan->layer_count; layer++) {
        const uint8_t *inputs = activations[(layer - 1) % 2];
        size_t input_blocks = plan->blocks[layer - 1];
        rdz_block short_sums[RDZ_MAX_BLOCKS];
        if (plan->short_sums)
            rdz_short_sums(net->short_layers + layer, inputs, short_sums, plan->blocks[layer]);
        for (size_t block = 0; block < plan->blocks[layer]; block++) {
            rdz_block sums = plan->short_sums
                                 ? short_sums[block]
                                 : rdz_dense_block(net->layers + layer, block, inputs,
                                                   input_blocks * RDZ_UNIT_BLOCK / RDZ_QUAD);
            rdz_activate_block(plan, layer, block, &sums, activations[layer % 2], head_inputs);
            if (layer < kept_layers)
                *kept++ = sums;
        }
    }
}

#endif
