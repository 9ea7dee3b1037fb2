/* A linear predictor that is fitted by least squares to the pixels nearby, and so follows the
 * direction of the ridges.
 *
 * Each column of blocks has a cell with the sums of products of its examples, and the weights that
 * solve them. On entering a block, its cell is blended with those on either side and faded, so an
 * example counts for less the further away it lies. The weights start from the neighbours' too,
 * and one Gauss-Seidel sweep is enough to keep up.
 *
 * In an example, element 0 is the target and the others are the regressors. */
#ifndef RDZ_GREY_FIT_H
#define RDZ_GREY_FIT_H

#include "codec/grey/curves.h"

#include <stddef.h>

enum {
    GREY_FIT_SPAN = 8192, /* columns this far apart share a cell, which bounds the memory */
    GREY_TAP_BITS = 12,   /* fraction bits of a weight */
    GREY_MAX_TAP = 4 << GREY_TAP_BITS,
    /* Added to the diagonal, to keep the weights small where examples are few. */
    GREY_RIDGE = 1 << 13,
    GREY_ROW_RIDGE = 3 << 19,
    GREY_SOLVE_BITS = 17 /* the sums are cut to so many bits for solving */
};

typedef struct {
    int32_t *cells; /* each is `taps` rows of sums and one of weights; an empty one at each end */
    int32_t *cell;
    uint32_t next_x; /* where the block of `cell` ends */
} grey_fit;

RDZ_INLINE size_t grey_cell_size(grey_fit_design design)
{
    return (size_t)(design.taps + 1) * design.taps;
}

RDZ_INLINE void grey_blend_cell(int32_t *restrict cell, const int32_t *restrict left,
                                const int32_t *restrict right, grey_fit_design design)
{
    size_t sums = (size_t)design.taps * design.taps;
    for (size_t i = 0; i < sums; i++) {
        int32_t sum = (left[i] >> 2) + (cell[i] >> 1) + (right[i] >> 2);
        cell[i] = sum - (sum >> design.memory_bits);
    }
    for (size_t i = sums; i < sums + design.taps; i++)
        cell[i] = (left[i] + cell[i] + 1) >> 1;
}

/* The residuals are small though their terms are not, so they are summed modulo 2^32. */
RDZ_INLINE void grey_solve_cell(const int32_t *restrict sums, int32_t *restrict weights,
                                size_t taps, int32_t ridge)
{
    _Alignas(32) uint32_t residuals[GREY_MAX_TAPS];
    int32_t diagonal = 1 << (GREY_SOLVE_BITS - 1);
    for (size_t i = 0; i < taps; i++)
        diagonal |= sums[i * taps + i];
    int shift = grey_bit_length((uint32_t)diagonal) - GREY_SOLVE_BITS;
    ridge = (ridge >> shift) + 1;
    for (size_t j = 0; j < taps; j++)
        residuals[j] = ((uint32_t)(sums[j] >> shift) << GREY_TAP_BITS) -
                       (uint32_t)ridge * (uint32_t)weights[j];
    for (size_t i = 1; i < taps; i++)
        for (size_t j = 0; j < taps; j++)
            residuals[j] -= (uint32_t)(sums[i * taps + j] >> shift) * (uint32_t)weights[i];
    for (size_t i = 1; i < taps; i++) {
        int32_t change = (int32_t)residuals[i] / ((sums[i * taps + i] >> shift) + ridge);
        int32_t old = weights[i];
        weights[i] = rdz_clamp(old + rdz_clamp(change, -GREY_MAX_TAP, GREY_MAX_TAP), -GREY_MAX_TAP,
                               GREY_MAX_TAP);
        for (size_t j = 0; j < taps; j++)
            residuals[j] -= (uint32_t)(sums[i * taps + j] >> shift) * (uint32_t)(weights[i] - old);
    }
}

/* Makes the fit ready for a column. `next_x` must be 0 at the start of a row. */
RDZ_INLINE void grey_fit_move(grey_fit *fit, grey_fit_design design, uint32_t x)
{
    if (x < fit->next_x)
        return;
    size_t size = grey_cell_size(design);
    fit->next_x = (x / design.block + 1) * design.block;
    fit->cell = fit->cells + (x % GREY_FIT_SPAN / design.block + 1) * size;
    grey_blend_cell(fit->cell, fit->cell - size, fit->cell + size, design);
    grey_solve_cell(fit->cell, fit->cell + size - design.taps, design.taps, GREY_RIDGE);
}

/* The same for a fit of one cell, which is emptied for each row. A sensor that resamples its image
 * gives every row a filter of its own, which the rows above would only blur. */
RDZ_INLINE void grey_row_fit_move(grey_fit *fit, grey_fit_design design, uint32_t x)
{
    if (x < fit->next_x)
        return;
    const size_t sums = (size_t)design.taps * design.taps;
    fit->next_x = (x / design.block + 1) * design.block;
    for (size_t i = 0; i < sums; i++)
        fit->cell[i] -= fit->cell[i] >> design.memory_bits;
    grey_solve_cell(fit->cell, fit->cell + sums, design.taps, GREY_ROW_RIDGE);
}

/* The elements are within 8 * GREY_ONE of zero, and so is the result. Weight 0 is always 0. */
RDZ_INLINE int32_t grey_fit_predict(const grey_fit *fit, grey_fit_design design,
                                    const int32_t *example)
{
    const int32_t *weights = fit->cell + design.taps * design.taps;
    uint32_t sum = 0;
    for (size_t i = 0; i < design.taps; i++)
        sum += (uint32_t)(weights[i] * example[i]);
    return rdz_clamp((int32_t)sum >> GREY_TAP_BITS, -8 * GREY_ONE, 8 * GREY_ONE);
}

RDZ_INLINE void grey_fit_add(const grey_fit *fit, grey_fit_design design, const int32_t *example,
                             int32_t target)
{
    _Alignas(32) int32_t coarse[GREY_MAX_TAPS];
    int32_t *restrict sums = fit->cell;
    for (int32_t i = 0; i < (int32_t)design.taps; i++)
        coarse[i] = ((i ? example[i] : target) + 2) >> 2;
    for (size_t i = 0; i < design.taps; i++)
        for (size_t j = 0; j < design.taps; j++)
            sums[i * design.taps + j] += coarse[i] * coarse[j];
}

#endif
