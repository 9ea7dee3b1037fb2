/* learn_product in plain C, which defines what the vector versions must compute. */
#ifndef RDZ_LEARN_PRODUCT_C_H
#define RDZ_LEARN_PRODUCT_C_H

#include "lib/learn/product.h"

RDZ_INLINE void learn_product(int32_t *restrict sums, size_t count, const int16_t *restrict matrix,
                              const int16_t *restrict vector, size_t stride, size_t pairs)
{
    for (size_t j = 0; j < count; j++)
        sums[j] = 0;
    for (size_t p = 0; p < pairs; p++, matrix += 2 * count, vector += stride) {
        for (size_t j = 0; j < count; j++) {
            uint32_t even = (uint32_t)(matrix[2 * j] * vector[0]);
            uint32_t odd = (uint32_t)(matrix[2 * j + 1] * vector[1]);
            sums[j] = (int32_t)((uint32_t)sums[j] + even + odd);
        }
    }
}

#endif
