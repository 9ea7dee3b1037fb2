/* Runs the hidden layers. It is written once: include one of the blocks_*.h before it.
 * A caller that passes a constant plan gets loops that are unrolled for it. */
#ifndef RDZ_FORWARD_H
#define RDZ_FORWARD_H

#include "lib/net/net.h"

enum {
    RDZ_MAX_BLOCKS = RDZ_MAX_UNITS / RDZ_UNIT_BLOCK,
    RDZ_FIRST_SHIFT = RDZ_WEIGHT_BITS - RDZ_ACTIVATION_BITS
};

RDZ_INLINE rdz_block rdz_dense_block(const rdz_dense *dense, size_t block, const uint8_t *inputs,
                                     size_t quads)
{
    return rdz_block_multiply(dense->weights + block * quads * RDZ_QUAD * RDZ_UNIT_BLOCK,
                              dense->biases + block * RDZ_UNIT_BLOCK, inputs, quads);
}

/* The first layer's sums for one chunk of a line. */
RDZ_INLINE const int16_t *rdz_table_row(const rdz_net *net, const rdz_net_plan *plan, size_t line,
                                        size_t chunk, size_t bits)
{
    size_t units = (size_t)plan->blocks[0] * RDZ_UNIT_BLOCK;
    const int16_t *table =
        net->tables + (line * RDZ_CHUNKS_PER_LINE + chunk) * RDZ_TABLE_ROWS * units;
    return table + (bits >> chunk * RDZ_CHUNK_BITS) % RDZ_CHUNK_VALUES * units;
}

/* The share of the features and of line 0's top chunk, which can be kept until they change. */
RDZ_INLINE void rdz_weigh_features(const rdz_net *net, const rdz_net_plan *plan,
                                   const uint8_t *features, size_t line, rdz_block *base)
{
    for (size_t block = 0; block < plan->blocks[0]; block++) {
        const int16_t *row = rdz_table_row(net, plan, 0, RDZ_CHUNKS_PER_LINE - 1, line);
        base[block] = rdz_dense_block(net->layers, block, features, rdz_quads(plan->features));
        rdz_block_add(base + block, row + block * RDZ_UNIT_BLOCK);
    }
}

/* To a block and the next, if there is one. */
RDZ_INLINE void rdz_add_row(const rdz_net_plan *plan, const int16_t *row, size_t block,
                            rdz_block *first, rdz_block *second)
{
    rdz_block_add(first, row + block * RDZ_UNIT_BLOCK);
    if (block + 1 < plan->blocks[0])
        rdz_block_add(second, row + (block + 1) * RDZ_UNIT_BLOCK);
}

RDZ_INLINE void rdz_add_line(const rdz_net *net, const rdz_net_plan *plan, size_t line, size_t bits,
                             size_t block, rdz_block *first, rdz_block *second)
{
    RDZ_UNROLLED
    for (size_t chunk = 0; chunk < RDZ_CHUNKS_PER_LINE; chunk++)
        if (rdz_chunk_in_use(plan, line, chunk))
            rdz_add_row(plan, rdz_table_row(net, plan, line, chunk, bits), block, first, second);
}

/* Adds the rest of the lines to that, but for the bits that rdz_forward takes. Two blocks go at
 * once, which fit the registers and share the work of finding the rows. */
RDZ_INLINE void rdz_weigh_lines(const rdz_net *net, const rdz_net_plan *plan, const rdz_block *base,
                                const uint32_t *lines, rdz_block *sums)
{
    for (size_t block = 0; block < plan->blocks[0]; block += 2) {
        bool both = block + 1 < plan->blocks[0];
        rdz_block first = base[block], second = base[block + both];
        rdz_add_row(plan, rdz_table_row(net, plan, 0, 1, lines[0]), block, &first, &second);
        if (__builtin_constant_p(plan->lines)) { /* NOLINT(bugprone-branch-clone): the pragma */
            RDZ_UNROLLED
            for (size_t line = 1; line < plan->lines; line++)
                rdz_add_line(net, plan, line, lines[line], block, &first, &second);
        } else {
            for (size_t line = 1; line < plan->lines; line++)
                rdz_add_line(net, plan, line, lines[line], block, &first, &second);
        }
        sums[block + both] = second;
        sums[block] = first;
    }
}

RDZ_INLINE void rdz_activate_block(const rdz_net_plan *plan, unsigned layer, size_t block,
                                   const rdz_block *sums, uint8_t *activations,
                                   uint8_t *head_inputs)
{
    int shift = layer ? 0 : RDZ_FIRST_SHIFT;
    if (layer + 1 < plan->layer_count)
        rdz_block_activations(sums, shift, activations + block * RDZ_UNIT_BLOCK);
    else
        rdz_block_head_inputs(sums, shift, head_inputs + block * RDZ_UNIT_BLOCK);
}

/* Gives the last layer's activations. `late` holds the low bits of line 0, which a decoder has only
 * just learned. */
RDZ_INLINE void rdz_forward(const rdz_net *net, const rdz_net_plan *plan, const rdz_block *sums,
                            size_t late, uint8_t *head_inputs)
{
    _Alignas(RDZ_CACHE_LINE) uint8_t activations[2][RDZ_MAX_UNITS];
    const int16_t *low = rdz_table_row(net, plan, 0, 0, late),
                  *high = rdz_table_row(net, plan, 0, 1, late);
    for (size_t block = 0; block < plan->blocks[0]; block++) {
        rdz_block whole = sums[block];
        if (plan->late_bits > RDZ_CHUNK_BITS)
            rdz_block_add(&whole, high + block * RDZ_UNIT_BLOCK);
        rdz_block_add(&whole, low + block * RDZ_UNIT_BLOCK);
        rdz_activate_block(plan, 0, block, &whole, activations[0], head_inputs);
    }
    for (unsigned layer = 1; layer < plan->layer_count; layer++)
        for (size_t block = 0; block < plan->blocks[layer]; block++) {
            rdz_block whole =
                rdz_dense_block(net->layers + layer, block, activations[(layer - 1) % 2],
                                rdz_quads(plan->blocks[layer - 1] * RDZ_UNIT_BLOCK));
            rdz_activate_block(plan, layer, block, &whole, activations[layer % 2], head_inputs);
        }
}

#endif
