/* The loop over one row of a subband, which takes each coefficient through the steps that
 * coefficients.h lists. Each kernel compiles it for its own instruction set. Read it from the
 * bottom up.
 *
 * With a coder the loop encodes or decodes. Without one it trains: it codes nothing, and the
 * network learns from every coefficient that it predicts.
 *
 * The mixture works on ranks, and on values in ranks (lib/learn/units.h). A coefficient's rank is
 * itself plus walk->largest. Here a "value" is one of the planes, and the other kind is "in steps".
 */
#ifndef RDZ_WSQ_ROW_H
#define RDZ_WSQ_ROW_H

#include "codec/coder/ranks.h"
#include "codec/wsq/model/walk.h"
#include "lib/learn/backprop.h"

enum {
    WSQ_LEAST_UNIT = LEARN_ONE_RANK / 4, /* in steps; it is added to the activity */
    WSQ_GAIN_BITS = 1,                   /* of the gains of the regressors */
    WSQ_TAP_BITS = LEARN_ONE_BITS + 1,   /* of an output that weighs a regressor */
    WSQ_MAX_CORRELATED = 4 * LEARN_ONE,  /* a greater error counts as this in the correlations */
    WSQ_CORRELATION_MEMORY_BITS = 3      /* each coefficient is one part in 2^this of them */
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

/* Steps 2 and 3: finds the unit, and measures the places in it. */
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
    const ptrdiff_t column = design->regressors;
    const int32_t *here = walk->correlations + (x + 1) * column;
    for (ptrdiff_t i = 0; i < column; i++)
        context->correlations[i] = (3 * (here[i - column] + here[i + column]) + 2 * here[i]) >> 3;
}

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

/* The part of the prediction that component k is placed at, in halves. Two components lie on either
 * side of it, so that the network can say how far it trusts the prediction. */
RDZ_INLINE int32_t wsq_halves_of(const wsq_design *design, unsigned k)
{
    if (design->mixture.components == 1)
        return 2;
    return k == 0 ? 3 : 1;
}

/* The network's first outputs are the TAPS, which weigh the regressors. This gives their weighted
 * sum, as a ratio. */
RDZ_INLINE int32_t wsq_apply_taps(const wsq_design *design, const int32_t *taps,
                                  const int32_t *regressors)
{
    uint32_t sum = 0;
    for (unsigned i = 0; i < design->regressors; i++)
        sum += (uint32_t)(taps[i] * regressors[i]);
    return learn_limit((int32_t)sum >> WSQ_TAP_BITS, LEARN_MAX_RATIO);
}

/* The network does not give the components' offsets, so their deltas pass on to the taps. */
RDZ_INLINE void wsq_teach_network(wsq_walk *walk, const wsq_design *design,
                                  const wsq_context *context, const learn_mixture *mixture,
                                  const int32_t *mixture_outputs, int32_t rank)
{
    int16_t *deltas = learn_next_deltas(walk->network, &design->network);
    int16_t *mixture_deltas = deltas + design->regressors;
    const int32_t mass = learn_differentiate(mixture, &design->mixture, &walk->curves,
                                             mixture_outputs, rank, mixture_deltas);
    walk->loss += LEARN_MASS_BITS * LEARN_LN_2 - learn_log(&walk->curves, mass);

    int32_t by_prediction = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->mixture.components; k++) {
        int16_t *by_offset = &mixture_deltas[learn_offset_output(&design->mixture, k)];
        by_prediction += *by_offset * wsq_halves_of(design, k);
        *by_offset = 0;
    }
    by_prediction >>= 1;
    for (unsigned i = 0; i < design->regressors; i++) {
        const int32_t delta = learn_round(by_prediction * context->ratios[i], WSQ_TAP_BITS);
        deltas[i] = (int16_t)learn_limit(delta, LEARN_MAX_DELTA);
    }
    learn_add_example(walk->network, &design->network);
}

/* Records the coefficient's value and error, and how that error went with each regressor. */
RDZ_INLINE void wsq_record(wsq_walk *walk, const wsq_design *design, int x,
                           const wsq_context *context, int32_t prediction, int32_t coefficient)
{
    const int16_t value = wsq_value_of(&walk->subband, coefficient);
    const int32_t error = value - context->base - learn_times(prediction, context->unit);
    context->place[0] = value;
    context->place[WSQ_PLANE_ERROR * walk->subband.plane_stride] =
        (int16_t)learn_limit(error, INT16_MAX);

    const int32_t ratio = learn_limit(learn_over(error, context->unit), WSQ_MAX_CORRELATED);
    int32_t *restrict correlations = walk->correlations + (ptrdiff_t)(x + 1) * design->regressors;
    for (unsigned i = 0; i < design->regressors; i++) {
        const int32_t product = ratio * context->ratios[i] >> LEARN_ONE_BITS;
        const int32_t before = context->correlations[i];
        correlations[i] = before + learn_round(product - before, WSQ_CORRELATION_MEMORY_BITS);
    }
}

/* Steps 2 to 6. Returns the coefficient; a decoder's `coefficient` is ignored. */
RDZ_INLINE int32_t wsq_model_coefficient(wsq_walk *walk, const wsq_design *design, rdz_coder *coder,
                                         int x, int16_t *place, int32_t activity,
                                         int32_t coefficient)
{
    wsq_context context;
    context.place = place;
    wsq_gather(walk, design, x, activity, &context);
    wsq_write_inputs(walk, design, x, &context, learn_next_inputs(walk->network, &design->network));

    /* Step 4: the distribution. */
    _Alignas(32) int32_t outputs[WSQ_MAX_OUTPUTS];
    learn_predict(walk->network, &design->network, outputs);
    const int32_t prediction = wsq_apply_taps(design, outputs, context.ratios);
    const int32_t origin = learn_value_of(walk->largest) +
                           wsq_in_steps(&walk->subband, context.base, 0, LEARN_VALUE_BITS);
    int32_t *mixture_outputs = outputs + design->regressors;
    int32_t origins[LEARN_MAX_COMPONENTS];
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->mixture.components; k++) {
        const int32_t offset = prediction * wsq_halves_of(design, k) >> 1;
        mixture_outputs[learn_offset_output(&design->mixture, k)] = offset;
        origins[k] = origin;
    }
    learn_mixture mixture;
    learn_mix(&mixture, &design->mixture, &walk->curves, mixture_outputs, origins,
              context.steps_unit, 2 * walk->largest);

    /* Step 5: coding. */
    int32_t rank = coefficient + walk->largest;
    if (coder)
        rank = rdz_code_rank(coder, &mixture, &design->mixture, &walk->curves, rank);
    coefficient = rank - walk->largest;

    /* Step 6: learning. */
    wsq_record(walk, design, x, &context, prediction, coefficient);
    walk->since_example++;
    if (walk->since_example == design->interval || !coder) {
        walk->since_example = 0;
        wsq_teach_network(walk, design, &context, &mixture, mixture_outputs, rank);
    }
    return coefficient;
}

/* The magnitude in unary, and then the sign. The last flag says that the rest of a magnitude
 * follows as a number, which is seldom. */
RDZ_INLINE int32_t wsq_code_quiet(rdz_coder *coder, rdz_flag ends_at[WSQ_QUIET_FLAGS],
                                  int32_t coefficient, int32_t largest)
{
    if (rdz_code_flag(coder, &ends_at[0], coefficient == 0))
        return 0;
    int32_t magnitude = 1;
    while (magnitude < WSQ_QUIET_FLAGS &&
           !rdz_code_flag(coder, &ends_at[magnitude], abs(coefficient) == magnitude))
        magnitude++;
    if (magnitude == WSQ_QUIET_FLAGS)
        magnitude += abs(rdz_code_signed(coder, abs(coefficient) - magnitude, 0));
    magnitude = rdz_min(magnitude, largest); /* only a damaged code goes beyond it */
    return rdz_code_bit(coder, coefficient < 0, RDZ_CERTAIN / 2) ? -magnitude : magnitude;
}

/* The classes are half an octave of activity wide. */
RDZ_INLINE int wsq_quiet_class(int32_t activity)
{
    return learn_bit_length((uint32_t)(activity * activity) | 1) - 1;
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

RDZ_INLINE void wsq_code_row(wsq_walk *walk, const wsq_design *design, rdz_coder *coder,
                             int32_t *coefficients)
{
    const wsq_subband *subband = &walk->subband;
    const bool decoding = coder && !coder->writer;
    const int width = subband->node->region.width;
    int16_t *values = subband->origin + walk->y * subband->row_stride;
    int16_t *errors = values + WSQ_PLANE_ERROR * subband->plane_stride;
    const bool is_fine = subband->node->depth == WSQ_FINE_DEPTH;
    const int32_t quiet_limit = is_fine ? design->fine_quiet_limit : design->quiet_limit;
    rdz_flag(*flags)[WSQ_QUIET_FLAGS] = walk->quiet[is_fine];
    wsq_weigh_surroundings(subband, values, walk->surroundings);

    for (int x = 0; x < width; x++) {
        int32_t coefficient = decoding ? 0 : coefficients[x];
        const int32_t activity = wsq_activity(subband, values + x, walk->surroundings[x]);
        if (activity >= quiet_limit) {
            coefficient =
                wsq_model_coefficient(walk, design, coder, x, values + x, activity, coefficient);
        } else {
            if (coder)
                coefficient = wsq_code_quiet(coder, flags[wsq_quiet_class(activity)], coefficient,
                                             walk->largest);
            if (coefficient != 0) {
                values[x] = wsq_value_of(subband, coefficient);
                errors[x] = values[x];
            }
        }
        if (decoding)
            coefficients[x] = coefficient;
    }
}

/* NOLINTEND(clang-analyzer-core.*) */

/* Compiles the loop once for each design. With the design a constant, the compiler unrolls and
 * vectorizes the loops over its sizes. */
RDZ_INLINE void wsq_code_row_by_design(wsq_walk *walk, rdz_coder *coder, int32_t *coefficients)
{
    switch (walk->design) {
    case WSQ_DESIGN_SMALL:
        wsq_code_row(walk, &wsq_designs[WSQ_DESIGN_SMALL], coder, coefficients);
        break;
    case WSQ_DESIGN_MEDIUM:
        wsq_code_row(walk, &wsq_designs[WSQ_DESIGN_MEDIUM], coder, coefficients);
        break;
    }
}

#endif
