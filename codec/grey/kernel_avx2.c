/* The loop over a grey row, compiled for AVX2 and BMI2. */
#define RDZ_VECTOR_KERNEL
#include "codec/grey/loops.h"
#include "lib/learn/product_avx2.h"

void rdz_grey_kernel_avx2(grey_walk *walk, rdz_coder *coder, uint16_t *ranks)
{
    grey_loops[walk->design](walk, coder, ranks);
}
