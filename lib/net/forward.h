/* Runs the hidden layers. It is written once: include one of the blocks_*.h before it.
 * A caller that passes a constant plan gets loops that are unrolled for it. */
#ifndef RDZ_FORWARD_H
#define RDZ_FORWARD_H

#include "lib/net/net.h"

enum {
    RDZ_MAX_BLOCKS = RDZ_MAX_UNITS / RDZ_UNIT_BLOCK,
    RDZ_FIRST_SHIFT = RDZ_WEIGHT_BITS - RDZ_ACTIVATION_BITS,
    RDZ_SHORT_FEATURE_SHIFT =
        2, /* bits dropped from a feature to fit short sums; fixed by the format */
    RDZ_MASK_PAIRS = 64
};

RDZ_INLINE rdz_block rdz_dense_block(const rdz_dense *dense, size_t block, const uint8_t *inputs,
                                     size_t quads)
{
    return rdz_block_multiply(dense->weights + block * quads * RDZ_QUAD * RDZ_UNIT_BLOCK,
                              dense->biases + block * RDZ_UNIT_BLOCK, inputs, quads);
}

/* Adds the products of the pairs of inputs in a mask to a group of blocks. */
RDZ_INLINE void rdz_add_pairs(const int8_t *weights, const uint8_t *inputs, uint64_t pairs,
                              rdz_block *group, size_t blocks)
{
    for (; pairs; pairs &= pairs - 1) {
        size_t pair = (size_t)__builtin_ctzll(pairs);
        const int8_t *row = weights + pair * blocks * RDZ_PAIR_WEIGHTS;
        RDZ_UNROLLED
        for (size_t i = 0; i < blocks; i++)
            group[i] = rdz_block_saturated_sum(
                group[i], rdz_block_pair_products(row + i * RDZ_PAIR_WEIGHTS, inputs + 2 * pair));
    }
}

/* The short sums of the units in one group. `blocks` must be a constant. */
RDZ_INLINE void rdz_sum_group(const rdz_short_dense *dense, const uint8_t *inputs,
                              const uint64_t *masks, size_t first, size_t blocks, rdz_block *sums)
{
    const int8_t *weights = dense->weights + first * dense->pairs * RDZ_PAIR_WEIGHTS;
    rdz_block group[RDZ_GROUP_BLOCKS];
    RDZ_UNROLLED
    for (size_t i = 0; i < blocks; i++)
        group[i] = rdz_block_load(dense->biases + (first + i) * RDZ_UNIT_BLOCK);
    for (size_t pair = 0; pair < dense->pairs; pair += RDZ_MASK_PAIRS)
        rdz_add_pairs(weights + pair * blocks * RDZ_PAIR_WEIGHTS, inputs + 2 * pair, *masks++,
                      group, blocks);
    RDZ_UNROLLED
    for (size_t i = 0; i < blocks; i++)
        sums[first + i] = group[i];
}

/* A layer's short sums. The inputs are padded with zeros to whole blocks. */
static __attribute__((noinline, unused)) void
rdz_short_sums(const rdz_short_dense *dense, const uint8_t *inputs, rdz_block *sums, size_t blocks)
{
    uint64_t masks[RDZ_MAX_UNITS / 2 / RDZ_MASK_PAIRS] = {0};
    for (size_t pair = 0; pair < dense->pairs; pair += RDZ_UNIT_BLOCK / 2)
        masks[pair / RDZ_MASK_PAIRS] |= (uint64_t)rdz_nonzero_pairs(inputs + 2 * pair)
                                        << pair % RDZ_MASK_PAIRS;
    for (size_t first = 0, count; first < blocks; first += count) {
        count = rdz_group_blocks(blocks - first);
        if (count == RDZ_GROUP_BLOCKS)
            rdz_sum_group(dense, inputs, masks, first, RDZ_GROUP_BLOCKS, sums);
        else if (count == 2)
            rdz_sum_group(dense, inputs, masks, first, 2, sums);
        else
            rdz_sum_group(dense, inputs, masks, first, 1, sums);
    }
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

/* Adds the share of the plan's short features, which are padded with zeros to whole blocks. */
RDZ_INLINE void rdz_weigh_short_features(const rdz_net *net, const rdz_net_plan *plan,
                                         const uint8_t *features, rdz_block *sums)
{
    _Alignas(RDZ_CACHE_LINE) uint8_t coarse[RDZ_MAX_FEATURES];
    size_t input_blocks = rdz_blocks(plan->short_features);
    for (size_t i = 0; i < input_blocks * RDZ_UNIT_BLOCK; i++)
        coarse[i] = (uint8_t)(features[i] + (1 << (RDZ_SHORT_FEATURE_SHIFT - 1))) >>
                    RDZ_SHORT_FEATURE_SHIFT;
    rdz_block shares[RDZ_MAX_BLOCKS];
    rdz_short_sums(net->short_layers, coarse, shares, plan->blocks[0]);
    for (size_t block = 0; block < plan->blocks[0]; block++) {
        int16_t share[RDZ_UNIT_BLOCK];
        rdz_block_store(
            share, rdz_block_shift_down(shares[block], RDZ_WEIGHT_BITS - RDZ_SHORT_FEATURE_SHIFT));
        rdz_block_add(sums + block, share);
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

/* Lists the places where runs of ink start and end, by turns, as offsets into the running sums. */
RDZ_INLINE size_t rdz_list_runs(const uint32_t *lines, size_t count, uint16_t *offsets)
{
    enum {
        WORD_BITS = 2 * RDZ_LINE_BITS
    };
    size_t listed = 0;
    uint64_t last = 0;
    for (size_t line = 1; line <= count; line += 2) {
        uint64_t bits = (line < count ? lines[line] : 0) |
                        (uint64_t)(line + 1 < count ? lines[line + 1] : 0) << RDZ_LINE_BITS;
        uint64_t changes = (bits ^ (bits << 1 | last)) % (UINT64_C(1) << WORD_BITS);
        last = bits >> (WORD_BITS - 1);
        for (; changes; changes &= changes - 1)
            offsets[listed++] =
                (uint16_t)(((line - 1) * RDZ_LINE_BITS + (size_t)__builtin_ctzll(changes)) *
                           RDZ_GROUP_UNITS);
    }
    return listed;
}

/* rdz_weigh_lines for a plan that goes by runs. */
static __attribute__((noinline, unused)) void rdz_weigh_runs(const rdz_net *net,
                                                             const rdz_net_plan *plan,
                                                             const rdz_block *base,
                                                             const uint32_t *lines, rdz_block *sums)
{
    uint16_t offsets[RDZ_MAX_LINES * RDZ_LINE_BITS];
    size_t listed = rdz_list_runs(lines, plan->lines, offsets);
    const int16_t *row = rdz_table_row(net, plan, 0, 1, lines[0]);
    for (size_t first = 0; first < plan->blocks[0]; first += RDZ_GROUP_BLOCKS) {
        const int16_t *running = net->running_sums + first * RDZ_UNIT_BLOCK * rdz_plan_places(plan);
        rdz_block group[RDZ_GROUP_BLOCKS];
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++) {
            group[i] = base[first + i];
            rdz_block_add(group + i, row + (first + i) * RDZ_UNIT_BLOCK);
        }
        for (size_t next = 0; next + 1 < listed; next += 2) {
            const int16_t *start = running + offsets[next], *end = running + offsets[next + 1];
            RDZ_UNROLLED
            for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++) {
                rdz_block_subtract(group + i, start + i * RDZ_UNIT_BLOCK);
                rdz_block_add(group + i, end + i * RDZ_UNIT_BLOCK);
            }
        }
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++)
            sums[first + i] = group[i];
    }
}

/* Adds the rest of the lines to that, but for the bits that rdz_forward takes. Two blocks go at
 * once, which fit the registers and share the work of finding the rows. */
RDZ_INLINE void rdz_weigh_lines(const rdz_net *net, const rdz_net_plan *plan, const rdz_block *base,
                                const uint32_t *lines, rdz_block *sums)
{
    if (rdz_plan_by_runs(plan)) {
        rdz_weigh_runs(net, &(rdz_net_plan){.lines = plan->lines, .blocks = {plan->blocks[0]}},
                       base, lines, sums);
        return;
    }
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
