/* The operations of blocks_c.h for AVX2. */
#ifndef RDZ_BLOCKS_AVX2_H
#define RDZ_BLOCKS_AVX2_H

#include "codec/bilevel/net/net.h"

#include <immintrin.h>
#include <string.h>

typedef struct {
    __m256i low, high; /* units 0 to 15, and 16 to 31 */
} rdz_block;

RDZ_INLINE __m256i rdz_load(const void *vectors, size_t index)
{
    return _mm256_loadu_si256((const __m256i *)vectors + index);
}

RDZ_INLINE __m256i rdz_broadcast(const void *four_bytes)
{
    int32_t value;
    memcpy(&value, four_bytes, sizeof value);
    return _mm256_set1_epi32(value);
}

/* Packing works within each half of a vector; this puts the quarters back in order. */
RDZ_INLINE __m256i rdz_in_order(__m256i packed)
{
    return _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
}

/* Drops the weights' fraction bits from sixteen sums, and saturates them to 16 bits. */
RDZ_INLINE __m256i rdz_narrow(__m256i low, __m256i high)
{
    return rdz_in_order(_mm256_packs_epi32(_mm256_srai_epi32(low, RDZ_WEIGHT_BITS),
                                           _mm256_srai_epi32(high, RDZ_WEIGHT_BITS)));
}

/* Adds the products of a quad of inputs to the sums of eight units. */
RDZ_INLINE __m256i rdz_add_quad(__m256i sums, __m256i inputs, __m256i weights)
{
    __m256i pairs = _mm256_maddubs_epi16(inputs, weights);
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

RDZ_INLINE rdz_block rdz_block_multiply(const int8_t *weights, const int32_t *biases,
                                        const uint8_t *inputs, size_t quads)
{
    /* Each has the sums of eight units, from the one that it is named for. */
    __m256i from_0 = rdz_load(biases, 0);
    __m256i from_8 = rdz_load(biases, 1);
    __m256i from_16 = rdz_load(biases, 2);
    __m256i from_24 = rdz_load(biases, 3);
#pragma GCC unroll 2
    for (size_t quad = 0; quad < quads; quad++) {
        __m256i in = rdz_broadcast(inputs + quad * RDZ_QUAD);
        from_0 = rdz_add_quad(from_0, in, rdz_load(weights, 4 * quad));
        from_8 = rdz_add_quad(from_8, in, rdz_load(weights, 4 * quad + 1));
        from_16 = rdz_add_quad(from_16, in, rdz_load(weights, 4 * quad + 2));
        from_24 = rdz_add_quad(from_24, in, rdz_load(weights, 4 * quad + 3));
    }
    return (rdz_block){rdz_narrow(from_0, from_8), rdz_narrow(from_16, from_24)};
}

RDZ_INLINE void rdz_block_add(rdz_block *block, const int16_t *row)
{
    block->low = _mm256_add_epi16(block->low, rdz_load(row, 0));
    block->high = _mm256_add_epi16(block->high, rdz_load(row, 1));
    /* Left to itself, GCC regroups a long run of these sums and spills their addresses. */
    __asm__("" : "+x"(block->low), "+x"(block->high));
}

RDZ_INLINE void rdz_block_subtract(rdz_block *block, const int16_t *row)
{
    block->low = _mm256_sub_epi16(block->low, rdz_load(row, 0));
    block->high = _mm256_sub_epi16(block->high, rdz_load(row, 1));
}

/* The activations, with the two middle quarters swapped by the packing. */
RDZ_INLINE __m256i rdz_activate(const rdz_block *block, int shift)
{
    __m256i packed = _mm256_packs_epi16(_mm256_srai_epi16(block->low, shift),
                                        _mm256_srai_epi16(block->high, shift));
    return _mm256_max_epi8(packed, _mm256_setzero_si256());
}

RDZ_INLINE void rdz_block_activations(const rdz_block *block, int shift, uint8_t *activations)
{
    _mm256_storeu_si256((__m256i *)activations, rdz_in_order(rdz_activate(block, shift)));
}

/* Putting the quarters in order is slow, so the head reads them as packing leaves them. That swaps
 * bits 3 and 4 of the index. */
RDZ_INLINE size_t rdz_head_index(size_t input)
{
    return (input & ~(size_t)(8 | 16)) | (input & 8) << 1 | (input & 16) >> 1;
}

RDZ_INLINE void rdz_block_head_inputs(const rdz_block *block, int shift, uint8_t *head_inputs)
{
    _mm256_storeu_si256((__m256i *)head_inputs, rdz_activate(block, shift));
}

/* The logits of eight nodes, from two 16-bit sums for each. */
RDZ_INLINE __m256i rdz_logits(__m256i sums, __m256i biases)
{
    __m256i wide =
        _mm256_add_epi32(_mm256_madd_epi16(sums, _mm256_set1_epi16(RDZ_HEAD_GAIN)), biases);
    return _mm256_min_epi32(_mm256_max_epi32(wide, _mm256_set1_epi32(INT16_MIN)),
                            _mm256_set1_epi32(INT16_MAX));
}

RDZ_INLINE void rdz_head_logits(const int8_t *weights, const int32_t *biases,
                                const uint8_t *head_inputs, size_t quads, int32_t *logits)
{
    enum {
        BLOCK_QUADS = RDZ_UNIT_BLOCK / RDZ_QUAD
    };
    __m256i low = _mm256_setzero_si256();  /* nodes 0 to 7 */
    __m256i high = _mm256_setzero_si256(); /* nodes 8 to 15 */
    for (size_t block = 0; block < quads / BLOCK_QUADS; block++) {
        /* Each quad of the block is copied across a vector. This order undoes rdz_head_index. */
        __m256i whole = rdz_load(head_inputs, block);
        __m256i front = _mm256_permute2x128_si256(whole, whole, 0x00);
        __m256i back = _mm256_permute2x128_si256(whole, whole, 0x11);
        const __m256i in[BLOCK_QUADS] = {
            _mm256_shuffle_epi32(front, 0x00), _mm256_shuffle_epi32(front, 0x55),
            _mm256_shuffle_epi32(back, 0x00),  _mm256_shuffle_epi32(back, 0x55),
            _mm256_shuffle_epi32(front, 0xaa), _mm256_shuffle_epi32(front, 0xff),
            _mm256_shuffle_epi32(back, 0xaa),  _mm256_shuffle_epi32(back, 0xff)};
        RDZ_UNROLLED
        for (size_t quad = 0; quad < BLOCK_QUADS; quad++, weights += 2 * sizeof *in) {
            low = _mm256_add_epi16(low, _mm256_maddubs_epi16(in[quad], rdz_load(weights, 0)));
            high = _mm256_add_epi16(high, _mm256_maddubs_epi16(in[quad], rdz_load(weights, 1)));
        }
    }
    _mm256_storeu_si256((__m256i *)logits, rdz_logits(low, rdz_load(biases, 0)));
    _mm256_storeu_si256((__m256i *)logits + 1, rdz_logits(high, rdz_load(biases, 1)));
}

RDZ_INLINE rdz_block rdz_block_load(const int16_t *values)
{
    return (rdz_block){rdz_load(values, 0), rdz_load(values, 1)};
}

RDZ_INLINE void rdz_block_store(int16_t *values, rdz_block block)
{
    _mm256_storeu_si256((__m256i *)values, block.low);
    _mm256_storeu_si256((__m256i *)values + 1, block.high);
}

RDZ_INLINE rdz_block rdz_block_saturated_sum(rdz_block a, rdz_block b)
{
    return (rdz_block){_mm256_adds_epi16(a.low, b.low), _mm256_adds_epi16(a.high, b.high)};
}

RDZ_INLINE rdz_block rdz_block_shift_down(rdz_block block, int shift)
{
    return (rdz_block){_mm256_srai_epi16(block.low, shift), _mm256_srai_epi16(block.high, shift)};
}

RDZ_INLINE rdz_block rdz_block_pair_products(const int8_t *weights, const uint8_t *pair)
{
    int16_t both;
    memcpy(&both, pair, sizeof both);
    __m256i in = _mm256_set1_epi16(both);
    return (rdz_block){_mm256_maddubs_epi16(in, rdz_load(weights, 0)),
                       _mm256_maddubs_epi16(in, rdz_load(weights, 1))};
}

RDZ_INLINE uint32_t rdz_nonzero_pairs(const uint8_t *inputs)
{
    __m128i pairs = _mm_packs_epi16(_mm_loadu_si128((const __m128i *)inputs),
                                    _mm_loadu_si128((const __m128i *)inputs + 1));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(pairs, _mm_setzero_si128()));
}

RDZ_INLINE __m256i rdz_centre(__m256i sums, int shift, __m256i means)
{
    __m256i positive = _mm256_max_epi16(_mm256_srai_epi16(sums, shift), _mm256_setzero_si256());
    __m256i activations = _mm256_min_epi16(positive, _mm256_set1_epi16(RDZ_MAX_INPUT));
    return _mm256_sub_epi16(activations, _mm256_srai_epi16(means, RDZ_MEAN_BITS));
}

RDZ_INLINE rdz_block rdz_block_centre(rdz_block block, int shift, int16_t *means)
{
    rdz_block mean = rdz_block_load(means);
    block = (rdz_block){rdz_centre(block.low, shift, mean.low),
                        rdz_centre(block.high, shift, mean.high)};
    rdz_block_store(means, rdz_block_saturated_sum(mean, block));
    return block;
}

/* The instruction drops 15 bits of each product, so the values are first shifted up. */
RDZ_INLINE rdz_block rdz_block_scale(rdz_block block, int16_t gain)
{
    __m256i gains = _mm256_set1_epi16(gain);
    return (rdz_block){
        _mm256_mulhrs_epi16(_mm256_slli_epi16(block.low, 15 - RDZ_GAIN_BITS), gains),
        _mm256_mulhrs_epi16(_mm256_slli_epi16(block.high, 15 - RDZ_GAIN_BITS), gains)};
}

typedef struct {
    __m256i sums;
} rdz_dot;

RDZ_INLINE void rdz_dot_add(rdz_dot *dot, rdz_block a, rdz_block b)
{
    __m256i low = _mm256_madd_epi16(a.low, b.low);
    __m256i high = _mm256_madd_epi16(a.high, b.high);
    dot->sums = _mm256_add_epi32(dot->sums, _mm256_add_epi32(low, high));
}

RDZ_INLINE int32_t rdz_dot_total(rdz_dot dot)
{
    __m128i sums =
        _mm_add_epi32(_mm256_castsi256_si128(dot.sums), _mm256_extracti128_si256(dot.sums, 1));
    sums = _mm_add_epi32(sums, _mm_shuffle_epi32(sums, _MM_SHUFFLE(1, 0, 3, 2)));
    sums = _mm_add_epi32(sums, _mm_shuffle_epi32(sums, _MM_SHUFFLE(2, 3, 0, 1)));
    return _mm_cvtsi128_si32(sums);
}

#endif
