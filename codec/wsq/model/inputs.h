/* What the planes tell of one coefficient: its activity, its local unit, and the network's inputs.
 * These are steps 1 to 3 of those that coefficients.h lists.
 *
 * A size is given either as a value of the planes, or IN STEPS of the subband's quantizer. */
#ifndef RDZ_WSQ_INPUTS_H
#define RDZ_WSQ_INPUTS_H

#include "codec/wsq/model/walk.h"

#include <string.h>

enum {
    WSQ_LEAST_UNIT = LEARN_ONE_RANK / 4, /* in steps; it is added to the activity */
    WSQ_GAIN_BITS = 1                    /* of the gains of the regressors */
};

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

RDZ_INLINE int16_t wsq_value_of(const wsq_subband *subband, int32_t coefficient)
{
    if (coefficient == 0)
        return 0;
    const int64_t fine = (int64_t)abs(coefficient) * subband->step + subband->widening;
    const int64_t magnitude = fine >> WSQ_STEP_BITS;
    const int16_t value = (int16_t)(magnitude < INT16_MAX ? magnitude : INT16_MAX);
    return (int16_t)(coefficient < 0 ? -value : value);
}

/* Measures a value, which has `bits` more fraction bits, in steps with `wanted` of them. */
RDZ_INLINE int32_t wsq_in_steps(const wsq_subband *subband, int32_t value, int bits, int wanted)
{
    const int shift = WSQ_INVERSE_STEP_BITS - WSQ_STEP_BITS + bits - wanted;
    return (int32_t)((int64_t)value * subband->inverse_step >> shift);
}

/* The weights of the magnitudes that make an activity, with WSQ_WEIGHT_BITS. */
enum {
    WSQ_NEAR_WEIGHT = 20,    /* of the neighbours to the left and above */
    WSQ_FAR_WEIGHT = 10,     /* of the four others */
    WSQ_SUBBANDS_WEIGHT = 4, /* of the history and other subbands, some of which count twice */
    WSQ_FINE_SUBBANDS_WEIGHT = 2,
    WSQ_VIEW_WEIGHT = 6,
    WSQ_LOWEST_ACTIVITY = 4 << WSQ_ACTIVITY_BITS
};

/* Fills walk->surroundings, for the whole row at once so that the loop is vectorized. */
RDZ_INLINE void wsq_weigh_surroundings(const wsq_subband *subband, const int16_t *values,
                                       int32_t *restrict surroundings)
{
    const ptrdiff_t down = subband->row_stride;
    const int16_t *above = values - down;
    const int16_t *left = values + WSQ_PLANE_LEFT * subband->plane_stride;
    const int16_t *up = values + WSQ_PLANE_UP * subband->plane_stride;
    const int16_t *history = values + WSQ_PLANE_HISTORY * subband->plane_stride;
    const int16_t *view = values + WSQ_PLANE_FIRST_VIEW * subband->plane_stride;
    const bool is_fine = subband->node->depth == WSQ_FINE_DEPTH;
    const int32_t subbands_weight = is_fine ? WSQ_FINE_SUBBANDS_WEIGHT : WSQ_SUBBANDS_WEIGHT;
    const ptrdiff_t width = subband->node->region.width;
    for (ptrdiff_t x = 0; x < width; x++) {
        const int32_t far = abs(above[x - 1]) + abs(above[x + 1]) + abs(above[x - down]);
        const int32_t ahead = left[x + 1] + left[x + down] + up[x + 1] + up[x + down];
        const int32_t subbands = 2 * (left[x] + up[x] + history[x]) + ahead;
        surroundings[x] = WSQ_NEAR_WEIGHT * abs(above[x]) + WSQ_FAR_WEIGHT * far +
                          subbands_weight * subbands + WSQ_VIEW_WEIGHT * abs(view[x]);
    }
}

/* Step 1: the ACTIVITY is a weighted mean of the magnitudes around a coefficient. In the lowest
 * subband it is that of two errors, and never low. */
RDZ_INLINE int32_t wsq_activity(const wsq_subband *subband, const int16_t *place,
                                int32_t surroundings)
{
    if (__builtin_expect(subband->index == 0, 0)) {
        const int16_t *error = place + WSQ_PLANE_ERROR * subband->plane_stride;
        const int32_t two = abs(error[-1]) + abs(error[-subband->row_stride]);
        return wsq_in_steps(subband, two, 1, WSQ_ACTIVITY_BITS) + WSQ_LOWEST_ACTIVITY;
    }
    const int32_t sum =
        surroundings + WSQ_NEAR_WEIGHT * abs(place[-1]) + WSQ_FAR_WEIGHT * abs(place[-2]);
    return wsq_in_steps(subband, sum, WSQ_WEIGHT_BITS, WSQ_ACTIVITY_BITS);
}

/* What the model knows of one coefficient before it is coded. */
typedef struct {
    int16_t *place; /* in the first plane */
    int32_t base;   /* the value that it is predicted from; 0 but in the lowest subband */
    /* The local unit, in steps and as a value. */
    learn_unit steps_unit, unit;
    /* The regressors and then the other places, as ratios. */
    _Alignas(32) int32_t ratios[WSQ_MAX_REGRESSORS + WSQ_MAX_MAGNITUDES];
    _Alignas(32) int32_t correlations[WSQ_MAX_REGRESSORS];
} wsq_context;

/* The lowest subband is a small picture, so its coefficients are predicted from the mean of two
 * neighbours. The others' are predicted from 0. */
RDZ_INLINE int32_t wsq_base_of_lowest(const wsq_walk *walk, const int16_t *place, int x)
{
    const int32_t left = place[-1];
    const int32_t above = place[-walk->subband.row_stride];
    return x > 0 && walk->y > 0 ? (left + above) >> 1 : left + above;
}

/* Step 2: finds the unit, and measures the places in it. */
RDZ_INLINE void wsq_gather(const wsq_walk *walk, const wsq_design *design, int x, int32_t activity,
                           wsq_context *context)
{
    const wsq_subband *subband = &walk->subband;
    const unsigned count = design->regressors + design->magnitudes;
    int32_t *ratios = context->ratios;
    RDZ_UNROLLED
    for (unsigned i = 0; i < design->regressors; i++)
        ratios[i] = context->place[subband->offsets[i]];
    RDZ_UNROLLED
    for (unsigned i = design->regressors; i < count; i++)
        ratios[i] = context->place[subband->offsets[i]];

    context->base = 0;
    if (__builtin_expect(subband->index == 0, 0)) {
        context->base = wsq_base_of_lowest(walk, context->place, x);
        for (unsigned i = 0; i < WSQ_NEIGHBOURS; i++)
            ratios[i] = ratios[i] ? ratios[i] - context->base : 0;
    }

    const int32_t in_steps = (activity >> (WSQ_ACTIVITY_BITS - LEARN_VALUE_BITS)) + WSQ_LEAST_UNIT;
    const int64_t as_value =
        (int64_t)in_steps * subband->step >> (LEARN_VALUE_BITS + WSQ_STEP_BITS);
    context->steps_unit = learn_make_unit(&walk->curves, in_steps);
    context->unit = learn_make_unit(&walk->curves, (int32_t)as_value + 1);

    for (unsigned i = 0; i < design->regressors; i++)
        ratios[i] = ratios[i] * subband->gains[i] >> WSQ_GAIN_BITS;
    for (unsigned i = 0; i < count; i++)
        ratios[i] = learn_over(ratios[i], context->unit);

    /* The left column's correlations are of this row, and the other two of the row above. */
    const ptrdiff_t column = (ptrdiff_t)design->regressors;
    const int32_t *here = walk->correlations + (x + 1) * column;
    for (ptrdiff_t i = 0; i < column; i++)
        context->correlations[i] = (3 * (here[i - column] + here[i + column]) + 2 * here[i]) >> 3;
}

/* Step 3. */
RDZ_INLINE void wsq_write_inputs(const wsq_walk *walk, const wsq_design *design, int x,
                                 const wsq_context *context, int16_t *restrict inputs)
{
    /* These centre each kind of input on its usual value. */
    const int32_t usual_magnitude = LEARN_ONE / 4;
    const int32_t usual_log_unit = LEARN_VALUE_BITS * LEARN_LN_2;

    const wsq_subband *subband = &walk->subband;
    for (unsigned i = 0; i < design->regressors; i++)
        inputs[i] = (int16_t)learn_limit(2 * context->correlations[i], LEARN_MAX_RATIO);
    inputs += design->regressors;

    const unsigned count = design->regressors + design->magnitudes;
    for (unsigned i = 0; i < count; i++)
        inputs[i] = (int16_t)((abs(context->ratios[i]) >> 1) - usual_magnitude);
    inputs += count;

    memcpy(inputs, subband->scalars, design->scalars * sizeof *inputs);
    inputs[WSQ_SCALAR_UNIT] = (int16_t)(context->steps_unit.log - usual_log_unit);
    inputs[WSQ_SCALAR_AT_EDGE] = x == 0 || walk->y == 0 ? LEARN_ONE : 0;
    inputs += design->scalars;

    if (design->has_cells) {
        const int depth = subband->node->depth;
        const ptrdiff_t row = walk->y << depth >> WSQ_CELL_DEPTH;
        const ptrdiff_t width = wsq_lowest_region(&walk->transform, WSQ_CELL_DEPTH).width;
        const wsq_cell *cell = walk->picture.cells + row * width + (x << depth >> WSQ_CELL_DEPTH);
        memcpy(inputs, cell->features, sizeof cell->features);
    }
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
