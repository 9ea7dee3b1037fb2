/* The loop over one row of a subband, which takes each coefficient through the steps that
 * coefficients.h lists. Each kernel compiles it for its own instruction set. Read it from the
 * bottom up.
 *
 * With a coder the loop encodes or decodes. Without one it trains: it codes nothing, and the
 * network learns from every coefficient that it predicts.
 *
 * The mixture works on ranks (lib/learn/units.h). A coefficient's rank is itself plus
 * walk->largest. */
#ifndef RDZ_WSQ_ROW_H
#define RDZ_WSQ_ROW_H

#include "codec/coder/ranks.h"
#include "codec/wsq/model/inputs.h"
#include "lib/learn/backprop.h"

enum {
    WSQ_TAP_BITS = LEARN_ONE_BITS + 1,  /* of an output that weighs a regressor */
    WSQ_MAX_CORRELATED = 4 * LEARN_ONE, /* a greater error counts as this in the correlations */
    WSQ_CORRELATION_MEMORY_BITS = 3     /* each coefficient is one part in 2^this of them */
};

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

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
    int32_t *restrict correlations = walk->correlations + (size_t)(x + 1) * design->regressors;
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
