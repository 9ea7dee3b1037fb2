/* The kernel for NEON, on 64-bit ARM. */
#define RDZ_VECTOR_KERNEL
#include "codec/bilevel/net/blocks_neon.h"

#include "codec/bilevel/kernel/tuned.h"

void rdz_bilevel_kernel_neon(rdz_pass *pass)
{
    rdz_vector_kernel(pass);
}
