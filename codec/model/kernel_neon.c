/* The kernel for NEON. */
#define RDZ_VECTOR_KERNEL
#include "lib/net/blocks_neon.h"

#include "codec/model/row.h"

void rdz_kernel_neon(rdz_pass *pass)
{
    rdz_code_row_quickly(pass);
}
