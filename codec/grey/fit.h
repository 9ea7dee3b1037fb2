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

#include "codec/grey/cells.h"
#include "lib/learn/product.h"
#include "lib/learn/units.h"

enum {
    GREY_TARGET_TAP = 0,
    GREY_FIT_WEIGHT_BITS = 12,
    GREY_MAX_FIT_WEIGHT = 4 << GREY_FIT_WEIGHT_BITS,
    GREY_EXAMPLE_SHIFT = 2,  /* an example loses so many bits, for its products to fit the sums */
    GREY_SOLVING_WIDTH = 17, /* for solving, the sums are cut to so many significant bits */

    /* The regularizer is added to the diagonal. It keeps weights small where examples are few. */
    GREY_LAMBDA = 1 << 13,
    GREY_ROW_LAMBDA = 3 << 19
};

/* The left cell has seen this row already, and the right one has not. So the sums draw on both, but
 * the weights only on the left, which are fresher. */
RDZ_INLINE void grey_blend_cell(int32_t *restrict cell, const int32_t *restrict left,
                                const int32_t *restrict right, grey_fit_design design)
{
    RDZ_UNROLLED
    for (size_t i = 0; i < grey_sum_count(design); i += LEARN_WIDTH) {
        const learn_vector beside = (learn_load(left + i) >> 2) + (learn_load(right + i) >> 2);
        const learn_vector sum = beside + (learn_load(cell + i) >> 1);
        learn_store(cell + i, sum - (sum >> design.memory_bits));
    }
    RDZ_UNROLLED
    for (size_t i = grey_sum_count(design); i < grey_cell_size(design); i += LEARN_WIDTH)
        learn_store(cell + i, learn_vector_round(learn_load(left + i) + learn_load(cell + i), 1));
}

/* The shift that cuts the sums to GREY_SOLVING_WIDTH bits. The largest lies on the diagonal. */
RDZ_INLINE int grey_solving_shift(const int32_t *sums, size_t taps)
{
    int32_t any_bits = 1 << (GREY_SOLVING_WIDTH - 1);
    RDZ_UNROLLED
    for (size_t i = 0; i < taps; i++)
        any_bits |= sums[i * taps + i];
    return learn_bit_length((uint32_t)any_bits) - GREY_SOLVING_WIDTH;
}

/* A cell's system of equations, as it is solved. */
typedef struct {
    const int32_t *sums;
    int32_t *weights;
    size_t taps;
    int shift;      /* of each sum */
    int32_t lambda; /* with that shift */
} grey_system;

/* The residuals of a vector of equations, from number `first` on. They are small though their terms
 * are not, so they are summed modulo 2^32. */
RDZ_INLINE learn_wrapping_vector grey_find_residuals(const grey_system *system, size_t first)
{
    const learn_vector right_sides = learn_load(system->sums + first) >> system->shift;
    const learn_vector weights = learn_load(system->weights + first);
    learn_wrapping_vector residuals = (learn_wrapping_vector)right_sides << GREY_FIT_WEIGHT_BITS;
    residuals -= (learn_wrapping_vector)weights * (uint32_t)system->lambda;
    RDZ_UNROLLED
    for (size_t i = 1; i < system->taps; i++) {
        const learn_vector row = learn_load(system->sums + i * system->taps + first);
        residuals -= (learn_wrapping_vector)(row >> system->shift) * (uint32_t)system->weights[i];
    }
    return residuals;
}

/* Moves the weights of those equations in turn. Each move waits for the one before, and that wait
 * is shorter between plain numbers than between the lanes of vectors. */
RDZ_INLINE void grey_sweep_vector(const grey_system *system, size_t first)
{
    const learn_wrapping_vector residuals = grey_find_residuals(system, first);
    int32_t changes[LEARN_WIDTH] = {0};
    RDZ_UNROLLED
    for (size_t lane = 0; lane < LEARN_WIDTH; lane++) {
        const size_t i = first + lane;
        if (i == GREY_TARGET_TAP)
            continue;
        const int32_t *sums = system->sums + i * system->taps + first;
        uint32_t residual = residuals[lane];
        RDZ_UNROLLED
        for (size_t earlier = 0; earlier < lane; earlier++)
            residual -= (uint32_t)(sums[earlier] >> system->shift) * (uint32_t)changes[earlier];

        /* Neither the change nor the new weight may exceed GREY_MAX_FIT_WEIGHT. */
        const int32_t weight = system->weights[i];
        const int32_t least = -GREY_MAX_FIT_WEIGHT - rdz_min(weight, 0);
        const int32_t most = GREY_MAX_FIT_WEIGHT - rdz_max(weight, 0);
        const int32_t diagonal = (sums[lane] >> system->shift) + system->lambda;
        changes[lane] = rdz_clamp((int32_t)residual / diagonal, least, most);
    }
    learn_vector change;
    learn_make_list(&change, changes, LEARN_WIDTH);
    learn_store(system->weights + first, learn_load(system->weights + first) + change);
}

/* One Gauss-Seidel sweep: each weight in turn moves so as to cancel its equation's residual. */
RDZ_INLINE void grey_solve_cell(int32_t *cell, grey_fit_design design, int32_t lambda)
{
    const int shift = grey_solving_shift(cell, design.taps);
    const grey_system system = {.sums = cell,
                                .weights = cell + grey_sum_count(design),
                                .taps = design.taps,
                                .shift = shift,
                                .lambda = (lambda >> shift) + 1};
    RDZ_UNROLLED
    for (size_t first = 0; first < design.taps; first += LEARN_WIDTH)
        grey_sweep_vector(&system, first);
}

/* Adds the block's examples to its sums, and drops them. Taking them together needs half the
 * multiplications, and only one pass over the sums. */
RDZ_INLINE void grey_leave_block(const grey_fit *fit, grey_fit_design design)
{
    _Alignas(32) int16_t paired[GREY_MAX_BLOCK * GREY_MAX_TAPS];
    const size_t taps = design.taps;
    const size_t count = grey_example_count(design);
    learn_pair_rows(paired, fit->examples, count, taps);
    int16_t *examples = fit->examples;
    RDZ_UNROLLED
    for (size_t i = 0; i < count * taps; i += LEARN_WIDTH)
        learn_store_narrow(examples + i, learn_vector_of(0));

    int32_t *sums = fit->cell;
    for (size_t i = 0; i < taps; i++, sums += taps) {
        _Alignas(32) int32_t products[GREY_MAX_TAPS];
        learn_product(products, taps, paired, paired + 2 * i, 2 * taps, count / 2);
        RDZ_UNROLLED
        for (size_t j = 0; j < taps; j += LEARN_WIDTH)
            learn_store(sums + j, learn_load(sums + j) + learn_load(products + j));
    }
}

/* Returns whether column x lies in a new block, and if so leaves the old one. */
RDZ_INLINE bool grey_enter_block(grey_fit *fit, grey_fit_design design, uint32_t x)
{
    if (x < fit->block_end)
        return false;
    grey_leave_block(fit, design);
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
    grey_solve_cell(fit->cell, design, GREY_LAMBDA);
}

/* The same for the row fit, whose only cell is emptied before each row. */
RDZ_INLINE void grey_row_fit_move(grey_fit *fit, grey_fit_design design, uint32_t x)
{
    if (!grey_enter_block(fit, design, x))
        return;
    int32_t *cell = fit->cell;
    RDZ_UNROLLED
    for (size_t i = 0; i < grey_sum_count(design); i += LEARN_WIDTH) {
        const learn_vector sums = learn_load(cell + i);
        learn_store(cell + i, sums - (sums >> design.memory_bits));
    }
    grey_solve_cell(cell, design, GREY_ROW_LAMBDA);
}

/* Returns a ratio in the unit of the fit's targets. */
RDZ_INLINE int32_t grey_fit_predict(const grey_fit *fit, grey_fit_design design,
                                    const learn_vector *example)
{
    const int32_t *weights = fit->cell + grey_sum_count(design);
    learn_wrapping_vector sums = {0};
    RDZ_UNROLLED
    for (size_t v = 0; v < LEARN_VECTORS(design.taps); v++)
        sums += (learn_wrapping_vector)(learn_load(weights + v * LEARN_WIDTH) * example[v]);
    const int32_t sum = learn_vector_total((learn_vector)sums);
    return learn_limit(sum >> GREY_FIT_WEIGHT_BITS, LEARN_MAX_RATIO);
}

/* Gives the fit the example of column x. The weights follow at the next block. */
RDZ_INLINE void grey_fit_add(const grey_fit *fit, grey_fit_design design, uint32_t x,
                             const learn_vector *example, int32_t target)
{
    int16_t *coarse = fit->examples + x % design.block * design.taps;
    RDZ_UNROLLED
    for (size_t v = 0; v < LEARN_VECTORS(design.taps); v++) {
        const learn_vector taps = v == 0 ? learn_with_first(example[v], target) : example[v];
        learn_store_narrow(coarse + v * LEARN_WIDTH, learn_vector_round(taps, GREY_EXAMPLE_SHIFT));
    }
}

#endif
