/* The part of vector.h that differs between CPUs, for AVX2. vector_c.h describes it. */
#ifndef RDZ_LEARN_VECTOR_AVX2_H
#define RDZ_LEARN_VECTOR_AVX2_H

#include "lib/learn/fixed.h"

#include <immintrin.h>
#include <string.h>

typedef int32_t learn_vector __attribute__((vector_size(sizeof(__m256i))));

#define LEARN_LANE_NUMBERS ((learn_vector){0, 1, 2, 3, 4, 5, 6, 7})

/* Blends of broadcasts are quicker than the inserts that a compiler would choose. Lane 0 comes in
 * last, since it is often the number that is known last. */
RDZ_INLINE learn_vector learn_vector_join(const int32_t *numbers)
{
    __m256i vector = _mm256_set1_epi32(numbers[7]);
    vector = _mm256_blend_epi32(vector, _mm256_set1_epi32(numbers[6]), 1 << 6);
    vector = _mm256_blend_epi32(vector, _mm256_set1_epi32(numbers[5]), 1 << 5);
    vector = _mm256_blend_epi32(vector, _mm256_set1_epi32(numbers[4]), 1 << 4);
    vector = _mm256_blend_epi32(vector, _mm256_set1_epi32(numbers[3]), 1 << 3);
    vector = _mm256_blend_epi32(vector, _mm256_set1_epi32(numbers[2]), 1 << 2);
    vector = _mm256_blend_epi32(vector, _mm256_set1_epi32(numbers[1]), 1 << 1);
    return (learn_vector)_mm256_blend_epi32(vector, _mm256_set1_epi32(numbers[0]), 1 << 0);
}

RDZ_INLINE learn_vector learn_vector_min(learn_vector a, learn_vector b)
{
    return (learn_vector)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

RDZ_INLINE learn_vector learn_vector_max(learn_vector a, learn_vector b)
{
    return (learn_vector)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

RDZ_INLINE learn_vector learn_vector_abs(learn_vector vector)
{
    return (learn_vector)_mm256_abs_epi32((__m256i)vector);
}

RDZ_INLINE int32_t learn_vector_total(learn_vector vector)
{
    const __m128i low = _mm256_castsi256_si128((__m256i)vector);
    const __m128i high = _mm256_extracti128_si256((__m256i)vector, 1);
    const __m128i four = _mm_add_epi32(low, high);
    const __m128i two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    const __m128i one = _mm_add_epi32(two, _mm_srli_epi64(two, 32));
    return _mm_cvtsi128_si32(one);
}

RDZ_INLINE void learn_store_narrow(int16_t *numbers, learn_vector vector)
{
    const __m128i low = _mm256_castsi256_si128((__m256i)vector);
    const __m128i high = _mm256_extracti128_si256((__m256i)vector, 1);
    _mm_storeu_si128((__m128i *)numbers, _mm_packs_epi32(low, high));
}

/* learn_product loads a pair at once, which would have to wait for two separate stores. */
RDZ_INLINE void learn_store_pair(int16_t *pair, int32_t even, int32_t odd)
{
    const uint32_t both = (uint16_t)even | (uint32_t)odd << 16;
    memcpy(pair, &both, sizeof both);
}

#endif
