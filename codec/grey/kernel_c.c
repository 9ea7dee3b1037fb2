/* The grey kernel in plain C, which defines what the others must compute. */
#include "codec/grey/walk.h"

static void grey_product(int32_t *restrict sums, size_t count, const int16_t *restrict matrix,
                         const int16_t *restrict vector, size_t stride, size_t pairs)
{
    for (size_t j = 0; j < count; j++)
        sums[j] = 0;
    for (size_t p = 0; p < pairs; p++, matrix += 2 * count, vector += stride)
        for (size_t j = 0; j < count; j++)
            sums[j] = (int32_t)((uint32_t)sums[j] + (uint32_t)(matrix[2 * j] * vector[0]) +
                                (uint32_t)(matrix[2 * j + 1] * vector[1]));
}

#include "codec/grey/row.h"

void rdz_grey_kernel_c(grey_walk *walk, rdz_coder *coder, uint16_t *levels)
{
    grey_code_row(walk, &grey_designs[walk->network->design], coder, levels);
}
