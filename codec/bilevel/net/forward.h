/* Runs the hidden layers. A kernel includes its blocks_*.h first.
 *
 * The first layer has most of the inputs, so its sums are built in three stages, from the inputs
 * that change seldom to those that a decoder knows last:
 *
 *   1. rdz_weigh_features: the features, which can hold for several steps.
 *   2. rdz_weigh_lines (lines.h): the rows above, which are known a step ahead.
 *   3. rdz_forward: the pixels just to the left. It goes on through the other layers. */
#ifndef RDZ_FORWARD_H
#define RDZ_FORWARD_H

#include "codec/bilevel/net/lines.h"
#include "codec/bilevel/net/short_sums.h"

/* Starts the first layer's sums from the biases, the features and the top chunk of line 0. The
 * biases may already hold the share of the first `skipped` features, a whole number of quads. */
RDZ_INLINE void rdz_weigh_features(const rdz_net *net, const rdz_net_sizes *sizes,
                                   const int32_t *biases, size_t skipped, const uint8_t *features,
                                   size_t line_0, rdz_block *sums)
{
    const int16_t *top_chunk = rdz_table_row(net, sizes, 0, RDZ_CHUNKS_PER_LINE - 1, line_0);
    size_t quads = rdz_quads(sizes->features);
    for (size_t block = 0; block < sizes->blocks[0]; block++) {
        const int8_t *weights =
            net->layers[0].weights + (block * quads * RDZ_QUAD + skipped) * RDZ_UNIT_BLOCK;
        sums[block] = rdz_block_multiply(weights, biases + block * RDZ_UNIT_BLOCK,
                                         features + skipped, quads - skipped / RDZ_QUAD);
        rdz_block_add(sums + block, top_chunk + block * RDZ_UNIT_BLOCK);
    }
}

/* The fraction bits that a layer's sums have beyond those of an activation. */
RDZ_INLINE int rdz_activation_shift(const rdz_net_sizes *sizes, bool later_layer)
{
    if (!later_layer)
        return RDZ_WEIGHT_BITS - RDZ_ACTIVATION_BITS;
    /* rdz_block_multiply drops the weights' fraction bits, and short sums keep them. */
    return sizes->short_sums ? RDZ_WEIGHT_BITS : 0;
}

/* The last layer's activations go to the head, and any other's to the next layer. */
RDZ_INLINE void rdz_activate_block(const rdz_net_sizes *sizes, unsigned layer, size_t block,
                                   const rdz_block *sums, uint8_t *activations,
                                   uint8_t *head_inputs)
{
    int shift = rdz_activation_shift(sizes, layer > 0);
    if (layer + 1 < sizes->layer_count)
        rdz_block_activations(sums, shift, activations + block * RDZ_UNIT_BLOCK);
    else
        rdz_block_head_inputs(sums, shift, head_inputs + block * RDZ_UNIT_BLOCK);
}

RDZ_INLINE rdz_block rdz_dense_block(const rdz_dense *dense, size_t block, const uint8_t *inputs,
                                     size_t quads)
{
    return rdz_block_multiply(dense->weights + block * quads * RDZ_QUAD * RDZ_UNIT_BLOCK,
                              dense->biases + block * RDZ_UNIT_BLOCK, inputs, quads);
}

/* Completes the first layer's `partial` sums with the `late` bits of line 0, and runs the layers.
 * `head_inputs` gets the last layer's activations. `kept` gets the sums of the first `kept_layers`,
 * at least one, one after another. */
RDZ_INLINE void rdz_forward(const rdz_net *net, const rdz_net_sizes *sizes,
                            const rdz_block *partial, size_t late, unsigned kept_layers,
                            rdz_block *kept, uint8_t *head_inputs)
{
    /* Each layer reads one half and writes the other. */
    _Alignas(RDZ_CACHE_LINE) uint8_t activations[2][RDZ_MAX_UNITS];
    const int16_t *low_chunk = rdz_table_row(net, sizes, 0, 0, late);
    const int16_t *middle_chunk = rdz_table_row(net, sizes, 0, 1, late);
    for (size_t block = 0; block < sizes->blocks[0]; block++) {
        rdz_block sums = partial[block];
        if (sizes->late_bits > RDZ_CHUNK_BITS)
            rdz_block_add(&sums, middle_chunk + block * RDZ_UNIT_BLOCK);
        rdz_block_add(&sums, low_chunk + block * RDZ_UNIT_BLOCK);
        rdz_activate_block(sizes, 0, block, &sums, activations[0], head_inputs);
        *kept++ = sums;
    }
    for (unsigned layer = 1; layer < sizes->layer_count; layer++) {
        const uint8_t *inputs = activations[(layer - 1) % 2];
        const unsigned input_count = sizes->blocks[layer - 1] * RDZ_UNIT_BLOCK;
        const size_t quads = rdz_quads(input_count);
        rdz_block short_sums[RDZ_MAX_BLOCKS];
        if (sizes->short_sums)
            rdz_short_sums(net->short_layers + layer, inputs, rdz_pairs(input_count), short_sums,
                           sizes->blocks[layer]);
        for (size_t block = 0; block < sizes->blocks[layer]; block++) {
            rdz_block sums = sizes->short_sums
                                 ? short_sums[block]
                                 : rdz_dense_block(net->layers + layer, block, inputs, quads);
            rdz_activate_block(sizes, layer, block, &sums, activations[layer % 2], head_inputs);
            if (layer < kept_layers)
                *kept++ = sums;
        }
    }
}

#endif
