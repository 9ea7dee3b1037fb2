/* learn_product for NEON. Two registers, `low` and `high`, hold LEARN_LANES sums. */
#ifndef RDZ_LEARN_PRODUCT_NEON_H
#define RDZ_LEARN_PRODUCT_NEON_H

#include "lib/learn/product.h"

#include <arm_neon.h>

RDZ_INLINE void learn_product(int32_t *restrict sums, size_t count, const int16_t *restrict matrix,
                              const int16_t *restrict vector, size_t stride, size_t pairs)
{
    const size_t tile = learn_tile_size(count);
    for (size_t first = 0; first < count; first += tile * LEARN_LANES) {
        int32x4_t low[LEARN_MAX_TILE], high[LEARN_MAX_TILE];
        RDZ_UNROLLED
        for (size_t t = 0; t < tile; t++) {
            low[t] = vdupq_n_s32(0);
            high[t] = vdupq_n_s32(0);
        }
        for (size_t p = 0; p < pairs; p++) {
            const int16_t even = vector[p * stride];
            const int16_t odd = vector[p * stride + 1];
            RDZ_UNROLLED
            for (size_t t = 0; t < tile; t++) {
                /* This load parts the pairs: val[0] gets the even terms, and val[1] the odd. */
                int16x8x2_t row = vld2q_s16(matrix + 2 * (p * count + first + t * LEARN_LANES));
                low[t] = vmlal_n_s16(low[t], vget_low_s16(row.val[0]), even);
                low[t] = vmlal_n_s16(low[t], vget_low_s16(row.val[1]), odd);
                high[t] = vmlal_high_n_s16(high[t], row.val[0], even);
                high[t] = vmlal_high_n_s16(high[t], row.val[1], odd);
            }
        }
        RDZ_UNROLLED
        for (size_t t = 0; t < tile; t++) {
            vst1q_s32(sums + first + t * LEARN_LANES, low[t]);
            vst1q_s32(sums + first + t * LEARN_LANES + LEARN_LANES / 2, high[t]);
        }
    }
}

#endif
