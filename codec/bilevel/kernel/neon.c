/* The kernel for NEON. */
#define RDZ_VECTOR_KERNEL
#include "codec/bilevel/net/blocks_neon.h"

#include "codec/bilevel/kernel/tuned.h"

void rdz_kernel_neon(rdz_pass *pass)
{
    rdz_code_tuned_row(pass);
}
