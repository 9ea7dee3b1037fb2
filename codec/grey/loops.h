/* For a vector kernel: the loop of row.h, compiled once for each design. With the design a
 * constant, the compiler unrolls the loops over its sizes. Each copy is a function of its own,
 * since the compiler makes slower code of one function that holds them all. */
#ifndef RDZ_GREY_LOOPS_H
#define RDZ_GREY_LOOPS_H

#include "codec/grey/row.h"

#define GREY_DEFINE_LOOP(name, design)                                                             \
    static void name(grey_walk *walk, rdz_coder *coder, uint16_t *ranks)                           \
    {                                                                                              \
        grey_code_row(walk, &grey_designs[design], coder, ranks);                                  \
    }

GREY_DEFINE_LOOP(grey_small_loop, GREY_DESIGN_SMALL)
GREY_DEFINE_LOOP(grey_medium_loop, GREY_DESIGN_MEDIUM)
GREY_DEFINE_LOOP(grey_large_loop, GREY_DESIGN_LARGE)
GREY_DEFINE_LOOP(grey_small_v2_loop, GREY_DESIGN_SMALL_V2)
GREY_DEFINE_LOOP(grey_medium_v2_loop, GREY_DESIGN_MEDIUM_V2)

static grey_kernel *const grey_loops[] = {
    [GREY_DESIGN_SMALL] = grey_small_loop,         [GREY_DESIGN_MEDIUM] = grey_medium_loop,
    [GREY_DESIGN_LARGE] = grey_large_loop,         [GREY_DESIGN_SMALL_V2] = grey_small_v2_loop,
    [GREY_DESIGN_MEDIUM_V2] = grey_medium_v2_loop,
};

_Static_assert(RDZ_COUNT(grey_loops) == RDZ_COUNT(grey_designs), "each design needs a loop");

#endif
