/* The loop over a grey row, compiled for NEON. */
#define RDZ_VECTOR_KERNEL
#include "codec/grey/loops.h"
#include "lib/learn/product_neon.h"

void rdz_grey_kernel_neon(grey_walk *walk, rdz_coder *coder, uint16_t *ranks)
{
    grey_loops[walk->design](walk, coder, ranks);
}
