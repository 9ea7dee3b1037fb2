/* The loop over a grey row, compiled for NEON. */
#define RDZ_VECTOR_KERNEL
#include "codec/grey/row.h"
#include "lib/learn/product_neon.h"

void rdz_grey_kernel_neon(grey_walk *walk, rdz_coder *coder, uint16_t *ranks)
{
    grey_code_row_by_design(walk, coder, ranks);
}
