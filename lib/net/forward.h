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

/* The share of the levels and of line 0's top chunk, which can be kept until they change. */
RDZ_INLINE void rdz_weigh_levels(const rdz_net *net, const rdz_net_plan *plan,
                                 const uint8_t *levels, size_t line, rdz_block *base)
{
    const size_t top = RDZ_CHUNKS_PER_LINE - 1, units = (size_t)plan->blocks[0] * RDZ_UNIT_BLOCK;
    for (size_t block = 0; block < plan->blocks[0]; block++) {
        size_t row = top * RDZ_TABLE_ROWS + (line >> top * RDZ_CHUNK_BITS);
        base[block] = rdz_dense_block(net->layers, block, levels, rdz_quads(plan->levels));
        rdz_block_add(base + block, net->tables + row * units + block * RDZ_UNIT_BLOCK);
    }
}

/* Two blocks at once, which fit the registers and share the work of finding the rows. */
RDZ_INLINE void rdz_add_line(const rdz_net *net, const rdz_net_plan *plan, size_t line, size_t bits,
                             size_t block, rdz_block *first, rdz_block *second)
{
    size_t units = (size_t)plan->blocks[0] * RDZ_UNIT_BLOCK;
    const int16_t *tables = net->tables + line * RDZ_CHUNKS_PER_LINE * RDZ_TABLE_ROWS * units;
    RDZ_UNROLLED
    for (size_t chunk = RDZ_CHUNKS_PER_LINE; chunk--;) {
        if (!rdz_chunk_in_use(plan, line, chunk) || (line == 0 && chunk != 1))
            continue;
        const int16_t *table = tables + chunk * RDZ_TABLE_ROWS * units + block * RDZ_UNIT_BLOCK;
        const int16_t *row = table + (bits >> chunk * RDZ_CHUNK_BITS) % RDZ_CHUNK_VALUES * units;
        rdz_block_add(first, row);
        if (block + 1 < plan->blocks[0])
            rdz_block_add(second, row + RDZ_UNIT_BLOCK);
    }
}

/* Adds the rest of the lines to that, but for the bits that rdz_forward takes. */
RDZ_INLINE void rdz_weigh_lines(const rdz_net *net, const rdz_net_plan *plan, const rdz_block *base,
                                const uint32_t *lines, rdz_block *sums)
{
    for (size_t block = 0; block < plan->blocks[0]; block += 2) {
        size_t next = block + (block + 1 < plan->blocks[0]);
        rdz_block first = base[block], second = base[next];
        if (__builtin_constant_p(plan->lines)) {
            RDZ_UNROLLED
            for (size_t line = 0; line < plan->lines; line++)
                rdz_add_line(net, plan, line, lines[line], block, &first, &second);
        } else {
            for (size_t line = 0; line < plan->lines; line++)
                rdz_add_line(net, plan, line, lines[line], block, &first, &second);
        }
        sums[next] = second;
        sums[block] = first;
    }
}

RDZ_INLINE void rdz_activate_block(const rdz_net_plan *plan, unsigned layer, size_t block,
                                   const rdz_block *sums, uint8_t *levels, uint8_t *features)
{
    int shift = layer ? 0 : RDZ_FIRST_SHIFT;
    if (layer + 1 < plan->layer_count)
        rdz_block_levels(sums, shift, levels + block * RDZ_UNIT_BLOCK);
    else
        rdz_block_features(sums, shift, features + block * RDZ_UNIT_BLOCK);
}

/* Gives the last layer's activations. `late` holds the low bits of line 0, which a decoder has only
 * just learned. */
RDZ_INLINE void rdz_forward(const rdz_net *net, const rdz_net_plan *plan, const rdz_block *sums,
                            size_t late, uint8_t *features)
{
    _Alignas(RDZ_CACHE_LINE) uint8_t levels[2][RDZ_MAX_UNITS];
    size_t units = (size_t)plan->blocks[0] * RDZ_UNIT_BLOCK;
    const int16_t *low = net->tables + late % RDZ_CHUNK_VALUES * units;
    const int16_t *high = net->tables + (RDZ_TABLE_ROWS + late / RDZ_CHUNK_VALUES) * units;
    for (size_t block = 0; block < plan->blocks[0]; block++) {
        rdz_block whole = sums[block];
        if (plan->late_bits > RDZ_CHUNK_BITS)
            rdz_block_add(&whole, high + block * RDZ_UNIT_BLOCK);
        rdz_block_add(&whole, low + block * RDZ_UNIT_BLOCK);
        rdz_activate_block(plan, 0, block, &whole, levels[0], features);
    }
    for (unsigned layer = 1; layer < plan->layer_count; layer++)
        for (size_t block = 0; block < plan->blocks[layer]; block++) {
            rdz_block whole = rdz_dense_block(net->layers + layer, block, levels[(layer - 1) % 2],
                                              rdz_quads(plan->blocks[layer - 1] * RDZ_UNIT_BLOCK));
            rdz_activate_block(plan, layer, block, &whole, levels[layer % 2], features);
        }
}

#endif
