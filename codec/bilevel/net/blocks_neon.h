/* The operations of blocks_c.h for NEON on 64-bit ARM. */
#ifndef RDZ_BLOCKS_NEON_H
#define RDZ_BLOCKS_NEON_H

#include "codec/bilevel/net/net.h"

#include <arm_neon.h>
#include <string.h>

/* The lanes of a vector. */
enum {
    RDZ_INTS = 4,
    RDZ_SHORTS = 8,
    RDZ_BYTES = 16,
    RDZ_BLOCK_VECTORS = RDZ_UNIT_BLOCK / RDZ_SHORTS
};

typedef struct {
    int16x8_t parts[RDZ_BLOCK_VECTORS];
} rdz_block;

/* The products of four units' weights and a quad of inputs, added in pairs. */
RDZ_INLINE int16x8_t rdz_quad_products(const int8_t *weights, const uint8_t *quad)
{
    int32_t four;
    memcpy(&four, quad, sizeof four);
    int8x16_t in = vreinterpretq_s8_s32(vdupq_n_s32(four));
    int8x16_t units = vld1q_s8(weights);
    return vpaddq_s16(vmull_s8(vget_low_s8(units), vget_low_s8(in)), vmull_high_s8(units, in));
}

/* It adds as unsigned, because overflow is undefined for signed vectors too. */
RDZ_INLINE int16x8_t rdz_wrapping_add(int16x8_t a, int16x8_t b)
{
    return vreinterpretq_s16_u16(vaddq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}

RDZ_INLINE rdz_block rdz_block_multiply(const int8_t *weights, const int32_t *biases,
                                        const uint8_t *inputs, size_t quads)
{
    int32x4_t sums[RDZ_UNIT_BLOCK / RDZ_INTS];
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_UNIT_BLOCK / RDZ_INTS; i++)
        sums[i] = vld1q_s32(biases + i * RDZ_INTS);
    for (size_t quad = 0; quad < quads; quad++) {
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_UNIT_BLOCK / RDZ_INTS; i++, weights += RDZ_BYTES)
            sums[i] = vpadalq_s16(sums[i], rdz_quad_products(weights, inputs + quad * RDZ_QUAD));
    }
    rdz_block block;
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++)
        block.parts[i] = vcombine_s16(vqshrn_n_s32(sums[2 * i], RDZ_WEIGHT_BITS),
                                      vqshrn_n_s32(sums[2 * i + 1], RDZ_WEIGHT_BITS));
    return block;
}

RDZ_INLINE void rdz_block_add(rdz_block *block, const int16_t *row)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++)
        block->parts[i] = rdz_wrapping_add(block->parts[i], vld1q_s16(row + i * RDZ_SHORTS));
}

RDZ_INLINE void rdz_block_subtract(rdz_block *block, const int16_t *row)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++)
        block->parts[i] =
            rdz_wrapping_add(block->parts[i], vnegq_s16(vld1q_s16(row + i * RDZ_SHORTS)));
}

RDZ_INLINE void rdz_block_activations(const rdz_block *block, int shift, uint8_t *activations)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++) {
        uint8x8_t positive = vqmovun_s16(vshlq_s16(block->parts[i], vdupq_n_s16((int16_t)-shift)));
        vst1_u8(activations + i * RDZ_SHORTS, vmin_u8(positive, vdup_n_u8(RDZ_MAX_INPUT)));
    }
}

RDZ_INLINE size_t rdz_head_index(size_t input)
{
    return input;
}

RDZ_INLINE void rdz_block_head_inputs(const rdz_block *block, int shift, uint8_t *head_inputs)
{
    rdz_block_activations(block, shift, head_inputs);
}

RDZ_INLINE void rdz_head_logits(const int8_t *weights, const int32_t *biases,
                                const uint8_t *head_inputs, size_t quads, int32_t *logits)
{
    int16x8_t sums[RDZ_NODE_SLOTS / RDZ_INTS] = {0};
    for (size_t quad = 0; quad < quads; quad++) {
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_NODE_SLOTS / RDZ_INTS; i++, weights += RDZ_BYTES)
            sums[i] = rdz_wrapping_add(sums[i],
                                       rdz_quad_products(weights, head_inputs + quad * RDZ_QUAD));
    }
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_NODE_SLOTS / RDZ_INTS; i++) {
        int32x4_t wide =
            vmlaq_n_s32(vld1q_s32(biases + i * RDZ_INTS), vpaddlq_s16(sums[i]), RDZ_HEAD_GAIN);
        vst1q_s32(logits + i * RDZ_INTS, vmovl_s16(vqmovn_s32(wide)));
    }
}

RDZ_INLINE rdz_block rdz_block_load(const int16_t *values)
{
    rdz_block block;
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++)
        block.parts[i] = vld1q_s16(values + i * RDZ_SHORTS);
    return block;
}

RDZ_INLINE void rdz_block_store(int16_t *values, rdz_block block)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++)
        vst1q_s16(values + i * RDZ_SHORTS, block.parts[i]);
}

RDZ_INLINE rdz_block rdz_block_saturated_sum(rdz_block a, rdz_block b)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++)
        a.parts[i] = vqaddq_s16(a.parts[i], b.parts[i]);
    return a;
}

RDZ_INLINE rdz_block rdz_block_shift_down(rdz_block block, int shift)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++)
        block.parts[i] = vshlq_s16(block.parts[i], vdupq_n_s16((int16_t)-shift));
    return block;
}

RDZ_INLINE rdz_block rdz_block_pair_products(const int8_t *weights, const uint8_t *pair)
{
    int8x8_t first = vdup_n_s8((int8_t)pair[0]);
    int8x8_t second = vdup_n_s8((int8_t)pair[1]);
    rdz_block block;
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++) {
        int8x8x2_t units = vld2_s8(weights + i * RDZ_BYTES);
        block.parts[i] = vmlal_s8(vmull_s8(units.val[0], first), units.val[1], second);
    }
    return block;
}

/* NEON cannot gather a bit from each lane, so each lane gets its own bit and they are added. */
RDZ_INLINE uint32_t rdz_nonzero_pairs(const uint8_t *inputs)
{
    static const uint8_t bits[RDZ_BYTES] = {1, 2, 4, 8, 16, 32, 64, 128,
                                            1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t either = vpmaxq_u8(vld1q_u8(inputs), vld1q_u8(inputs + RDZ_BYTES));
    uint8x16_t set = vandq_u8(vtstq_u8(either, either), vld1q_u8(bits));
    return (uint32_t)vaddv_u8(vget_high_u8(set)) << 8 | vaddv_u8(vget_low_u8(set));
}

RDZ_INLINE rdz_block rdz_block_centre(rdz_block block, int shift, int16_t *means)
{
    rdz_block mean = rdz_block_load(means);
    block = rdz_block_shift_down(block, shift);
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++) {
        int16x8_t positive = vmaxq_s16(block.parts[i], vdupq_n_s16(0));
        block.parts[i] = vsubq_s16(vminq_s16(positive, vdupq_n_s16(RDZ_MAX_INPUT)),
                                   vshrq_n_s16(mean.parts[i], RDZ_MEAN_BITS));
    }
    rdz_block_store(means, rdz_block_saturated_sum(mean, block));
    return block;
}

/* The instruction drops 15 bits of each product, so the values are first shifted up. */
RDZ_INLINE rdz_block rdz_block_scale(rdz_block block, int16_t gain)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++)
        block.parts[i] = vqrdmulhq_n_s16(vshlq_n_s16(block.parts[i], 15 - RDZ_GAIN_BITS), gain);
    return block;
}

typedef struct {
    int32x4_t low, high;
} rdz_dot;

RDZ_INLINE void rdz_dot_add(rdz_dot *dot, rdz_block a, rdz_block b)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_BLOCK_VECTORS; i++) {
        dot->low = vmlal_s16(dot->low, vget_low_s16(a.parts[i]), vget_low_s16(b.parts[i]));
        dot->high = vmlal_high_s16(dot->high, a.parts[i], b.parts[i]);
    }
}

RDZ_INLINE int32_t rdz_dot_total(rdz_dot dot)
{
    return (int32_t)vaddvq_u32(
        vaddq_u32(vreinterpretq_u32_s32(dot.low), vreinterpretq_u32_s32(dot.high)));
}

#endif
