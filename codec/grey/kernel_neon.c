/* The grey kernel for NEON. */
#define RDZ_VECTOR_KERNEL
#include "codec/grey/walk.h"

#include <arm_neon.h>

enum {
    LANES = 8,
    MAX_TILE = 8 /* pairs of vectors of sums that stay in registers */
};

RDZ_INLINE void grey_product(int32_t *sums, size_t count, const int16_t *matrix,
                             const int16_t *vector, size_t stride, size_t pairs)
{
    size_t tile = MAX_TILE;
    RDZ_UNROLLED
    for (size_t t = 1; t <= MAX_TILE; t++)
        tile = count % (t * LANES) ? tile : t;
    for (size_t first = 0; first < count; first += tile * LANES) {
        int32x4_t low[MAX_TILE], high[MAX_TILE];
        RDZ_UNROLLED
        for (size_t t = 0; t < tile; t++)
            low[t] = high[t] = vdupq_n_s32(0);
        for (size_t p = 0; p < pairs; p++) {
            const int16_t even = vector[p * stride], odd = vector[p * stride + 1];
            RDZ_UNROLLED
            for (size_t t = 0; t < tile; t++) {
                int16x8x2_t row = vld2q_s16(matrix + 2 * (p * count + first + t * LANES));
                low[t] = vmlal_n_s16(low[t], vget_low_s16(row.val[0]), even);
                low[t] = vmlal_n_s16(low[t], vget_low_s16(row.val[1]), odd);
                high[t] = vmlal_high_n_s16(high[t], row.val[0], even);
                high[t] = vmlal_high_n_s16(high[t], row.val[1], odd);
            }
        }
        RDZ_UNROLLED
        for (size_t t = 0; t < tile; t++) {
            vst1q_s32(sums + first + t * LANES, low[t]);
            vst1q_s32(sums + first + t * LANES + LANES / 2, high[t]);
        }
    }
}

#include "codec/grey/row.h"

void rdz_grey_kernel_neon(grey_walk *walk, rdz_coder *coder, uint16_t *levels)
{
    grey_code_row_by_design(walk, coder, levels);
}
