/* The memory of a fit. fit.h tells what a fit is, and does its arithmetic. */
#ifndef RDZ_GREY_CELLS_H
#define RDZ_GREY_CELLS_H

#include "codec/grey/design.h"

enum {
    GREY_FIT_SPAN = 8192 /* columns this far apart share a cell, which bounds the memory */
};

typedef struct {
    /* A cell is sums[taps][taps], and then weights[taps]. An empty cell lies beyond either end. */
    int32_t *cells;
    int32_t *cell; /* that of the present block */
    /* The examples of that block that its sums still lack, as [column][tap]. The others are 0. */
    int16_t *examples;
    uint32_t block_end; /* the column after that block; set it to 0 before each row */
} grey_fit;

RDZ_INLINE size_t grey_sum_count(grey_fit_design design)
{
    return (size_t)design.taps * design.taps;
}

/* In numbers, not bytes. */
RDZ_INLINE size_t grey_cell_size(grey_fit_design design)
{
    return grey_sum_count(design) + design.taps;
}

/* Examples are multiplied in pairs, so a block has room for an even number of them. */
RDZ_INLINE size_t grey_example_count(grey_fit_design design)
{
    return rdz_round_up(design.block, 2);
}

RDZ_INLINE size_t grey_examples_bytes(grey_fit_design design)
{
    return grey_example_count(design) * design.taps * sizeof(int16_t);
}

#endif
