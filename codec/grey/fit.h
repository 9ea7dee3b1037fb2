/* A fit: a linear predictor whose weights are fitted by least squares to the pixels nearby, so that
 * it follows the direction of the ridges.
 *
 * To gather and solve a system for each pixel would be far too slow. So a row is cut into blocks,
 * and each column of blocks has a CELL, with the sums of products of its examples and the weights
 * that solve them. When a row enters a block, the cell is blended with those on either side and
 * faded, so an example counts for less the further away it lies. The system changes little from one
 * block to the next, so one Gauss-Seidel sweep from the neighbours' weights keeps up with it. The
 * work is of the order of taps^2 a pixel.
 *
 * An example is `taps` ratios, but tap 0 is no regressor: its weight stays 0, so what the caller
 * puts there has no effect. The sums take the target in its place, which makes their row 0 the
 * right-hand side of the system. */
#ifndef RDZ_GREY_FIT_H
#define RDZ_GREY_FIT_H

#include "codec/grey/design.h"
#include "lib/learn/units.h"

enum {
    GREY_FIT_SPAN = 8192, /* columns this far apart share a cell, which bounds the memory */
    GREY_TARGET_TAP = 0,
    GREY_FIT_WEIGHT_BITS = 12,
    GREY_MAX_FIT_WEIGHT = 4 << GREY_FIT_WEIGHT_BITS,
    GREY_EXAMPLE_SHIFT = 2,  /* an example loses so many bits, for its products to fit the sums */
    GREY_SOLVING_WIDTH = 17, /* for solving, the sums are cut to so many significant bits */

    /* The regularizer is added to the diagonal. It keeps weights small where examples are few. */
    GREY_LAMBDA = 1 << 13,
    GREY_ROW_LAMBDA = 3 << 19
};

typedef struct {
    /* A cell is sums[taps][taps], and then weights[taps]. An empty cell lies beyond either end. */
    int32_t *cells;
    int32_t *cell;      /* that of the present block */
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

/* The left cell has seen this row already, and the right one has not. So the sums draw on both, but
 * the weights only on the left, which are fresher. */
RDZ_INLINE void grey_blend_cell(int32_t *restrict cell, const int32_t *restrict left,
                                const int32_t *restrict right, grey_fit_design design)
{
    for (size_t i = 0; i < grey_sum_count(design); i++) {
        int32_t sum = (left[i] >> 2) + (cell[i] >> 1) + (right[i] >> 2);
        cell[i] = sum - (sum >> design.memory_bits);
    }
    for (size_t i = grey_sum_count(design); i < grey_cell_size(design); i++)
        cell[i] = learn_round(left[i] + cell[i], 1);
}

/* The shift that cuts the sums to GREY_SOLVING_WIDTH bits. The largest lies on the diagonal. */
RDZ_INLINE int grey_solving_shift(const int32_t *sums, size_t taps)
{
    int32_t any_bits = 1 << (GREY_SOLVING_WIDTH - 1);
    for (size_t i = 0; i < taps; i++)
        any_bits |= sums[i * taps + i];
    return learn_bit_length((uint32_t)any_bits) - GREY_SOLVING_WIDTH;
}

/* The residuals are small though their terms are not, so they are summed modulo 2^32. */
RDZ_INLINE void grey_subtract_row(uint32_t *restrict residuals, const int32_t *restrict row,
                                  size_t taps, int shift, int32_t weight)
{
    for (size_t j = 0; j < taps; j++)
        residuals[j] -= (uint32_t)(row[j] >> shift) * (uint32_t)weight;
}

/* One Gauss-Seidel sweep: each weight in turn moves so as to cancel its equation's residual. */
RDZ_INLINE void grey_solve_cell(const int32_t *restrict sums, int32_t *restrict weights,
                                size_t taps, int32_t full_lambda)
{
    _Alignas(32) uint32_t residuals[GREY_MAX_TAPS];
    const int shift = grey_solving_shift(sums, taps);
    const int32_t lambda = (full_lambda >> shift) + 1;

    for (size_t j = 0; j < taps; j++) {
        uint32_t right_side = (uint32_t)(sums[j] >> shift) << GREY_FIT_WEIGHT_BITS;
        residuals[j] = right_side - (uint32_t)lambda * (uint32_t)weights[j];
    }
    for (size_t i = 1; i < taps; i++)
        grey_subtract_row(residuals, sums + i * taps, taps, shift, weights[i]);

    for (size_t i = 1; i < taps; i++) {
        const int32_t diagonal = (sums[i * taps + i] >> shift) + lambda;
        const int32_t change = learn_limit((int32_t)residuals[i] / diagonal, GREY_MAX_FIT_WEIGHT);
        const int32_t old = weights[i];
        weights[i] = learn_limit(old + change, GREY_MAX_FIT_WEIGHT);
        grey_subtract_row(residuals, sums + i * taps, taps, shift, weights[i] - old);
    }
}

/* Returns whether column x lies in a new block, and if so notes where that block ends. */
RDZ_INLINE bool grey_enter_block(grey_fit *fit, grey_fit_design design, uint32_t x)
{
    if (x < fit->block_end)
        return false;
    fit->block_end = (x / design.block + 1) * design.block;
    return true;
}

/* Makes the fit ready to predict column x. */
RDZ_INLINE void grey_fit_move(grey_fit *fit, grey_fit_design design, uint32_t x)
{
    if (!grey_enter_block(fit, design, x))
        return;
    const size_t size = grey_cell_size(design);
    const size_t block = x % GREY_FIT_SPAN / design.block;
    fit->cell = fit->cells + (block + 1) * size;
    grey_blend_cell(fit->cell, fit->cell - size, fit->cell + size, design);
    grey_solve_cell(fit->cell, fit->cell + grey_sum_count(design), design.taps, GREY_LAMBDA);
}

/* The same for the row fit, whose only cell is emptied before each row. */
RDZ_INLINE void grey_row_fit_move(grey_fit *fit, grey_fit_design design, uint32_t x)
{
    if (!grey_enter_block(fit, design, x))
        return;
    for (size_t i = 0; i < grey_sum_count(design); i++)
        fit->cell[i] -= fit->cell[i] >> design.memory_bits;
    grey_solve_cell(fit->cell, fit->cell + grey_sum_count(design), design.taps, GREY_ROW_LAMBDA);
}

/* Returns a ratio in the unit of the fit's targets. */
RDZ_INLINE int32_t grey_fit_predict(const grey_fit *fit, grey_fit_design design,
                                    const int32_t *example)
{
    const int32_t *weights = fit->cell + grey_sum_count(design);
    uint32_t sum = 0;
    for (size_t i = 0; i < design.taps; i++)
        sum += (uint32_t)(weights[i] * example[i]);
    return learn_limit((int32_t)sum >> GREY_FIT_WEIGHT_BITS, LEARN_MAX_RATIO);
}

/* Adds an example to the sums. The weights follow at the next block. */
RDZ_INLINE void grey_fit_add(const grey_fit *fit, grey_fit_design design, const int32_t *example,
                             int32_t target)
{
    _Alignas(32) int32_t coarse[GREY_MAX_TAPS];
    int32_t *restrict sums = fit->cell;
    for (int32_t i = 0; i < (int32_t)design.taps; i++) {
        int32_t element = i == GREY_TARGET_TAP ? target : example[i];
        coarse[i] = learn_round(element, GREY_EXAMPLE_SHIFT);
    }
    for (size_t i = 0; i < design.taps; i++)
        for (size_t j = 0; j < design.taps; j++)
            sums[i * design.taps + j] += coarse[i] * coarse[j];
}

#endif
