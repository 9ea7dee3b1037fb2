/* learn_product for AVX2. One register holds LEARN_LANES sums. */
#ifndef RDZ_LEARN_PRODUCT_AVX2_H
#define RDZ_LEARN_PRODUCT_AVX2_H

#include "lib/learn/product.h"

#include <immintrin.h>
#include <string.h>

RDZ_INLINE void learn_product(int32_t *restrict sums, size_t count, const int16_t *restrict matrix,
                              const int16_t *restrict vector, size_t stride, size_t pairs)
{
    const size_t tile = learn_tile_size(count);
    for (size_t first = 0; first < count; first += tile * LEARN_LANES) {
        __m256i totals[LEARN_MAX_TILE];
        RDZ_UNROLLED
        for (size_t t = 0; t < tile; t++)
            totals[t] = _mm256_setzero_si256();
#pragma GCC unroll 4
        for (size_t p = 0; p < pairs; p++) {
            const __m256i *row = (const __m256i *)(matrix + 2 * (p * count + first));
            int32_t pair;
            memcpy(&pair, vector + p * stride, sizeof pair);
            RDZ_UNROLLED
            for (size_t t = 0; t < tile; t++) {
                __m256i terms = _mm256_madd_epi16(row[t], _mm256_set1_epi32(pair));
                totals[t] = _mm256_add_epi32(totals[t], terms);
            }
        }
        RDZ_UNROLLED
        for (size_t t = 0; t < tile; t++)
            _mm256_storeu_si256((__m256i *)(sums + first) + t, totals[t]);
    }
}

#endif
