/* The loop over a grey row in plain C, which defines what the other kernels must compute. One copy
 * of the loop serves every design. */
#include "codec/grey/row.h"
#include "lib/learn/product_c.h"

void rdz_grey_kernel_c(grey_walk *walk, rdz_coder *coder, uint16_t *ranks)
{
    grey_code_row(walk, &grey_designs[walk->design], coder, ranks);
}
