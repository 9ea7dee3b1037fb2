/* The loop over a subband's row, compiled for AVX2 and BMI2. */
#define RDZ_VECTOR_KERNEL
#include "codec/wsq/model/row.h"
#include "lib/learn/product_avx2.h"

void rdz_wsq_kernel_avx2(wsq_walk *walk, rdz_coder *coder, int32_t *coefficients)
{
    wsq_code_row_by_design(walk, coder, coefficients);
}
