/* Layers with short sums, as net.h describes them. A kernel includes its blocks_*.h first.
 *
 * Most inputs of a layer are zero, so a mask first marks the pairs of them that are not. Each group
 * of units then keeps its sums in registers while it goes through the marked pairs. */
#ifndef RDZ_SHORT_SUMS_H
#define RDZ_SHORT_SUMS_H

#include "codec/bilevel/net/net.h"

enum {
    RDZ_SHORT_FEATURE_SHIFT = 2, /* a feature drops these bits to fit; the format fixes it */
    RDZ_MASK_PAIRS = 64          /* that one word of the mask marks */
};

/* Marks those of the first `count` pairs, up to a mask's worth, that are not zero. */
RDZ_INLINE uint64_t rdz_mask_of(const uint8_t *inputs, size_t count)
{
    uint64_t mask = 0;
    RDZ_UNROLLED
    for (size_t pair = 0; pair < RDZ_MASK_PAIRS; pair += RDZ_UNIT_BLOCK / 2)
        if (pair < count)
            mask |= (uint64_t)rdz_nonzero_pairs(inputs + 2 * pair) << pair;
    return mask;
}

/* Adds the products of the pairs of inputs in a mask to a group of blocks. */
RDZ_INLINE void rdz_add_pairs(const int8_t *weights, const uint8_t *inputs, uint64_t pairs,
                              rdz_block *group, size_t blocks)
{
    for (; pairs; pairs &= pairs - 1) {
        size_t pair = (size_t)__builtin_ctzll(pairs);
        const int8_t *row = weights + pair * blocks * RDZ_PAIR_WEIGHTS;
        RDZ_KEEP_WHOLE(row);
        RDZ_UNROLLED
        for (size_t i = 0; i < blocks; i++) {
            rdz_block products =
                rdz_block_pair_products(row + i * RDZ_PAIR_WEIGHTS, inputs + 2 * pair);
            group[i] = rdz_block_saturated_sum(group[i], products);
        }
    }
}

/* The short sums of the group that starts at block `first`. `blocks` must be a constant, or the
 * sums would not stay in registers. */
RDZ_INLINE void rdz_sum_group(const rdz_short_dense *dense, const uint8_t *inputs, size_t pairs,
                              size_t first, size_t blocks, rdz_block *sums)
{
    const int8_t *weights = dense->weights + first * pairs * RDZ_PAIR_WEIGHTS;
    rdz_block group[RDZ_GROUP_BLOCKS];
    RDZ_UNROLLED
    for (size_t i = 0; i < blocks; i++)
        group[i] = rdz_block_load(dense->biases + (first + i) * RDZ_UNIT_BLOCK);
    for (size_t pair = 0; pair < pairs; pair += RDZ_MASK_PAIRS) {
        const uint64_t mask = rdz_mask_of(inputs + 2 * pair, pairs - pair);
        rdz_add_pairs(weights + pair * blocks * RDZ_PAIR_WEIGHTS, inputs + 2 * pair, mask, group,
                      blocks);
    }
    RDZ_UNROLLED
    for (size_t i = 0; i < blocks; i++)
        sums[first + i] = group[i];
}

/* A layer's short sums. The inputs are padded with zeros to whole blocks. */
RDZ_INLINE void rdz_short_sums(const rdz_short_dense *dense, const uint8_t *inputs, size_t pairs,
                               rdz_block *sums, size_t blocks)
{
    for (size_t first = 0; first < blocks;) {
        size_t count = rdz_group_blocks(blocks - first);
        if (count == RDZ_GROUP_BLOCKS)
            rdz_sum_group(dense, inputs, pairs, first, RDZ_GROUP_BLOCKS, sums);
        else if (count == 2)
            rdz_sum_group(dense, inputs, pairs, first, 2, sums);
        else
            rdz_sum_group(dense, inputs, pairs, first, 1, sums);
        first += count;
    }
}

/* Adds the share of the short features to the first layer's sums. The features are padded with
 * zeros to whole blocks. */
RDZ_INLINE void rdz_weigh_short_features(const rdz_net *net, const rdz_net_sizes *sizes,
                                         const uint8_t *features, rdz_block *sums)
{
    _Alignas(RDZ_CACHE_LINE) uint8_t coarse[RDZ_MAX_FEATURES];
    size_t input_blocks = rdz_blocks(sizes->short_features);
    for (size_t i = 0; i < input_blocks * RDZ_UNIT_BLOCK; i++) {
        /* It rounds within a byte, so that the compiler's vectors can be of bytes. */
        uint8_t plus_half = (uint8_t)(features[i] + (1 << (RDZ_SHORT_FEATURE_SHIFT - 1)));
        coarse[i] = plus_half >> RDZ_SHORT_FEATURE_SHIFT;
    }
    rdz_block shares[RDZ_MAX_BLOCKS];
    rdz_short_sums(&net->short_layers[0], coarse, rdz_pairs(sizes->short_features), shares,
                   sizes->blocks[0]);
    for (size_t block = 0; block < sizes->blocks[0]; block++) {
        const int shift = RDZ_WEIGHT_BITS - RDZ_SHORT_FEATURE_SHIFT;
        int16_t share[RDZ_UNIT_BLOCK];
        rdz_block_store(share, rdz_block_shift_down(shares[block], shift));
        rdz_block_add(sums + block, share);
    }
}

#endif
