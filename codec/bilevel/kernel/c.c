/* The kernel for plain C, with one loop for all models. */
#include "codec/bilevel/net/blocks_c.h"

#include "codec/bilevel/kernel/row.h"

void rdz_kernel_c(rdz_pass *pass)
{
    rdz_code_any_row(pass);
    rdz_walk_next_row(&pass->walk);
}
