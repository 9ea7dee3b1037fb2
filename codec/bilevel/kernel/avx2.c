/* The kernel for AVX2 and BMI2. Only this file gets their compiler flags. */
#define RDZ_VECTOR_KERNEL
#include "codec/bilevel/net/blocks_avx2.h"

#include "codec/bilevel/kernel/tuned.h"

void rdz_bilevel_kernel_avx2(rdz_pass *pass)
{
    rdz_vector_kernel(pass);
}
