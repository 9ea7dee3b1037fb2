/* The loop over a subband's row in plain C, which defines what the other kernels must compute. One
 * copy of the loop serves every design. */
#include "codec/wsq/model/row.h"
#include "lib/learn/product_c.h"

void rdz_wsq_kernel_c(wsq_walk *walk, rdz_coder *coder, int32_t *coefficients)
{
    wsq_code_row(walk, &wsq_designs[walk->design], coder, coefficients);
}
