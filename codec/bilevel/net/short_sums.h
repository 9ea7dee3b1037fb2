/* Layers with short sums, as net.h describes them. Include one of the blocks_*.h before it.
 *
 * Most inputs of a layer are zero, so a mask first marks the pairs of them that are not. Each group
 * of units then keeps its sums in registers while it goes through the marked pairs. */
#ifndef RDZ_SHORT_SUMS_H
#define RDZ_SHORT_SUMS_H

#include "codec/bilevel/net/net.h"

enum {
    RDZ_SHORT_FEATURE_SHIFT = 2, /* bits that a feature loses to fit; the format fixes it */
    RDZ_MASK_PAIRS = 64
};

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

#endif
