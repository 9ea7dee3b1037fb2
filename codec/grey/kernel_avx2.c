/* The grey kernel for AVX2 and BMI2. */
#define RDZ_VECTOR_KERNEL
#include "codec/grey/walk.h"

#include <immintrin.h>
#include <string.h>

enum {
    LANES = 8,
    MAX_TILE = 8 /* vectors of sums that stay in registers */
};

RDZ_INLINE void grey_product(int32_t *sums, size_t count, const int16_t *matrix,
                             const int16_t *vector, size_t stride, size_t pairs)
{
    size_t tile = MAX_TILE;
    RDZ_UNROLLED
    for (size_t t = 1; t <= MAX_TILE; t++)
        tile = count % (t * LANES) ? tile : t;
    for (size_t first = 0; first < count; first += tile * LANES) {
        __m256i totals[MAX_TILE];
        RDZ_UNROLLED
        for (size_t t = 0; t < tile; t++)
            totals[t] = _mm256_setzero_si256();
        _Pragma("GCC unroll 4") for (size_t p = 0; p < pairs; p++)
        {
            const __m256i *row = (const __m256i *)(matrix + 2 * (p * count + first));
            int32_t pair;
            memcpy(&pair, vector + p * stride, sizeof pair);
            RDZ_UNROLLED
            for (size_t t = 0; t < tile; t++)
                totals[t] =
                    _mm256_add_epi32(totals[t], _mm256_madd_epi16(row[t], _mm256_set1_epi32(pair)));
        }
        RDZ_UNROLLED
        for (size_t t = 0; t < tile; t++)
            _mm256_storeu_si256((__m256i *)(sums + first) + t, totals[t]);
    }
}

#include "codec/grey/row.h"

void rdz_grey_kernel_avx2(grey_walk *walk, rdz_coder *coder, uint16_t *levels)
{
    grey_code_row_by_design(walk, coder, levels);
}
