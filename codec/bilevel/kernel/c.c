/* The kernel in plain C, which defines the format. It has only the general loop. */
#include "codec/bilevel/net/blocks_c.h"

#include "codec/bilevel/kernel/row.h"

void rdz_bilevel_kernel_c(rdz_pass *pass)
{
    rdz_general_loop(pass);
    rdz_walk_next_row(&pass->walk);
}
