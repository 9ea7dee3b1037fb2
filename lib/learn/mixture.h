/* The distribution of a rank, and the derivatives by which the network learns it.
 *
 * The distribution is a mixture of logistic distributions, its COMPONENTS. Each has a share of the
 * probability, a location and a scale. A component's mass below a point is the logistic function of
 * the point's LOGIT, which is (point - location) / scale. Rank r takes the mass between its EDGES,
 * r - 1/2 and r + 1/2. The lowest and the highest rank take the tails too, which is what a sensor
 * that clips does.
 *
 * The network gives three runs of outputs:
 *
 *     for each component        the logarithm of its odds; the shares are their softmax
 *     for each component        the logarithm of its scale, in the local unit of error, plus a
 *                               constant: scale = unit * e^output / 1.72 (learn_inverse_scale)
 *     for each free component   its location's offset from the prediction, in that unit
 *
 * The other components are fixed: the caller says where they sit. */
#ifndef RDZ_LEARN_MIXTURE_H
#define RDZ_LEARN_MIXTURE_H

#include "lib/learn/network.h"
#include "lib/learn/units.h"

#include <stdbool.h>

/* The fraction bits of each format. Outputs have LEARN_ONE_BITS, logits LEARN_LOGIT_BITS, and
 * masses LEARN_MASS_BITS. */
enum {
    LEARN_SHARE_BITS = 15,
    LEARN_LOCATION_BITS = 8,                  /* in ranks */
    LEARN_INVERSE_SCALE_BITS = 22,            /* the unit of error over the scale */
    LEARN_SLOPE_BITS = 24,                    /* logits to a rank, which is 1 / scale */
    LEARN_DERIVATIVE_BITS = LEARN_LOGIT_BITS, /* of one component's code length, in nats */
    LEARN_RECIPROCAL_BITS = 62                /* a likelihood over the sum of all */
};

enum {
    LEARN_MAX_COMPONENTS = 5,
    LEARN_HALF_A_RANK = 1 << (LEARN_LOCATION_BITS - 1), /* as a location */
    LEARN_MAX_LOG_SCALE = 5 * LEARN_ONE,                /* either way */
    LEARN_PULL_SHIFT = 3 /* how gently an output beyond that is pulled back */
};

typedef struct {
    unsigned components;
    unsigned free_components; /* the first so many */
} learn_mixture_design;

typedef struct {
    int32_t top; /* the highest rank */
    int32_t shares[LEARN_MAX_COMPONENTS];
    int32_t locations[LEARN_MAX_COMPONENTS];
    int32_t inverse_scales[LEARN_MAX_COMPONENTS];
    int64_t slopes[LEARN_MAX_COMPONENTS];
    int64_t rough_scales[LEARN_MAX_COMPONENTS]; /* about 1 / slope, in the format of a location */
    int32_t mean;                               /* a value, clamped to the ranks */
} learn_mixture;

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

/* Where component k has its scale and its offset among the outputs. Its odds are at k. */
RDZ_INLINE unsigned learn_scale_output(const learn_mixture_design *design, unsigned k)
{
    return design->components + k;
}

RDZ_INLINE unsigned learn_offset_output(const learn_mixture_design *design, unsigned k)
{
    return 2 * design->components + k;
}

/* The softmax. The first share takes what rounding leaves, so that they add up to exactly 1. */
RDZ_INLINE void learn_find_shares(int32_t *shares, unsigned count, const learn_curves *curves,
                                  const int32_t *log_odds)
{
    int32_t greatest = log_odds[0];
    RDZ_UNROLLED
    for (unsigned k = 1; k < count; k++)
        greatest = rdz_max(greatest, log_odds[k]);

    int32_t odds[LEARN_MAX_COMPONENTS];
    int32_t total = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < count; k++) {
        int32_t mass = learn_decay(curves, greatest - log_odds[k]);
        odds[k] = mass >> (LEARN_MASS_BITS - LEARN_SHARE_BITS);
        total += odds[k];
    }

    const int32_t inverse = (1 << 2 * LEARN_SHARE_BITS) / total;
    int32_t rest = 1 << LEARN_SHARE_BITS;
    RDZ_UNROLLED
    for (unsigned k = 1; k < count; k++) {
        shares[k] = odds[k] * inverse >> LEARN_SHARE_BITS;
        rest -= shares[k];
    }
    shares[0] = rest;
}

/* The table of e^-x has no negative x, so the logarithm is first raised by its bound. The result is
 * then read with LEARN_INVERSE_SCALE_BITS, which nearly undoes that: it is 1.72 * e^-output. The
 * network has learnt to allow for the factor. */
RDZ_INLINE int32_t learn_inverse_scale(const learn_curves *curves, int32_t output)
{
    return learn_decay(curves, learn_limit(output, LEARN_MAX_LOG_SCALE) + LEARN_MAX_LOG_SCALE);
}

RDZ_INLINE int64_t learn_slope(int32_t inverse_scale, learn_unit unit)
{
    const int per_rank_bits = LEARN_INVERSE_BITS - LEARN_VALUE_BITS; /* of unit.inverse */
    const int product_bits = LEARN_INVERSE_SCALE_BITS + per_rank_bits;
    return (int64_t)inverse_scale * unit.inverse >> (product_bits - LEARN_SLOPE_BITS);
}

/* The scale, for a decoder's guess, without the wait for a division. The table gives e^output over
 * the bound's exponential, and the factor is that exponential over 1.72. */
RDZ_INLINE int64_t learn_rough_scale(const learn_curves *curves, int32_t output, learn_unit unit)
{
    const int64_t factor = 86;
    const int finer_bits = LEARN_LOCATION_BITS - LEARN_VALUE_BITS;
    const int32_t below_bound = LEARN_MAX_LOG_SCALE - learn_limit(output, LEARN_MAX_LOG_SCALE);
    return learn_decay(curves, below_bound) * (factor * unit.size) >>
           (LEARN_MASS_BITS - finer_bits);
}

/* Makes the mixture that the outputs describe. `origins` has a value for each component: the one
 * that its offset is added to, if it is free, or else the one that it sits on. */
RDZ_INLINE void learn_mix(learn_mixture *mixture, const learn_mixture_design *design,
                          const learn_curves *curves, const int32_t *outputs,
                          const int32_t *origins, learn_unit unit, int32_t top)
{
    const int finer_bits = LEARN_LOCATION_BITS - LEARN_VALUE_BITS;
    mixture->top = top;
    learn_find_shares(mixture->shares, design->components, curves, outputs);

    int64_t weighted_locations = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++) {
        const int32_t log_scale = outputs[learn_scale_output(design, k)];
        const int32_t inverse_scale = learn_inverse_scale(curves, log_scale);
        int32_t location = origins[k] * (1 << finer_bits);
        if (k < design->free_components) {
            int64_t offset = (int64_t)outputs[learn_offset_output(design, k)] * unit.size;
            location += (int32_t)(offset >> (LEARN_ONE_BITS - finer_bits));
        }
        mixture->inverse_scales[k] = inverse_scale;
        mixture->slopes[k] = learn_slope(inverse_scale, unit);
        mixture->rough_scales[k] = learn_rough_scale(curves, log_scale, unit);
        mixture->locations[k] = location;
        weighted_locations += (int64_t)mixture->shares[k] * location;
    }
    const int32_t mean = (int32_t)(weighted_locations >> (LEARN_SHARE_BITS + finer_bits));
    mixture->mean = rdz_clamp(mean, 0, learn_value_of(top));
}

/* Makes the mixture of GROUPS, which are the ranks without so many low bits. It is fit only for
 * coding. */
RDZ_INLINE void learn_group_ranks(learn_mixture *restrict groups, const learn_mixture *mixture,
                                  const learn_mixture_design *design, unsigned bits)
{
    groups->top = mixture->top >> bits;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++) {
        /* The lower edge of rank 0 stays where it is. */
        const int32_t from_edge = mixture->locations[k] + LEARN_HALF_A_RANK;
        groups->locations[k] = (from_edge >> bits) - LEARN_HALF_A_RANK;
        groups->shares[k] = mixture->shares[k];
        groups->slopes[k] = mixture->slopes[k] << bits;
        groups->rough_scales[k] = mixture->rough_scales[k] >> bits;
    }
}

/* Component k's logit at the lower edge of a rank. */
RDZ_INLINE int32_t learn_edge_logit(const learn_mixture *mixture, unsigned k, int32_t rank)
{
    const int32_t edge = (2 * rank - 1) * LEARN_HALF_A_RANK;
    const int64_t product = (edge - mixture->locations[k]) * mixture->slopes[k];
    int64_t logit = product >> (LEARN_LOCATION_BITS + LEARN_SLOPE_BITS - LEARN_LOGIT_BITS);
    if (logit > LEARN_MAX_LOGIT)
        logit = LEARN_MAX_LOGIT;
    if (logit < -LEARN_MAX_LOGIT)
        logit = -LEARN_MAX_LOGIT;
    return (int32_t)logit;
}

/* The mass of all ranks below a given one, which is from 1 to `top`. */
RDZ_INLINE int32_t learn_mass_below(const learn_mixture *mixture,
                                    const learn_mixture_design *design, const learn_curves *curves,
                                    int32_t rank)
{
    int64_t sum = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++) {
        int32_t mass = learn_logistic(curves, learn_edge_logit(mixture, k, rank));
        sum += (int64_t)mixture->shares[k] * mass;
    }
    return (int32_t)(sum >> LEARN_SHARE_BITS);
}

/* The ranks from `low` to `high` - 1, whose masses take up `start` to `end` - 1 of some range. Both
 * ways of coding a rank narrow such a span until one rank is left. */
typedef struct {
    int32_t low, high;
    uint32_t start, end;
} learn_span;

/* Keeps the upper or the lower part of a span. The upper starts with rank `middle`, at `split`. */
RDZ_INLINE void learn_keep_half(learn_span *span, bool upper, int32_t middle, uint32_t split)
{
    span->low = upper ? middle : span->low;
    span->start = upper ? split : span->start;
    span->high = upper ? span->high : middle;
    span->end = upper ? span->end : split;
}

/* What one component makes of the rank that was coded. */
typedef struct {
    int64_t likelihood; /* its share times its mass there, with the fraction bits of both */
    /* The derivatives of the code length by two outputs, if this were the only component. */
    int64_t by_scale, by_offset;
} learn_component_loss;

/* w / (e^w - 1), where w is a rank's width in logits. (1 - w / 8)^4 is close enough to it. */
RDZ_INLINE int64_t learn_width_term(int64_t slope)
{
    const int32_t one = 1 << LEARN_DERIVATIVE_BITS;
    const int32_t eighth = (int32_t)(slope >> (LEARN_SLOPE_BITS - LEARN_DERIVATIVE_BITS + 3));
    const int64_t root = one - rdz_min(eighth, one);
    const int64_t square = root * root >> LEARN_DERIVATIVE_BITS;
    return square * square >> LEARN_DERIVATIVE_BITS;
}

/* Let the rank's edges have the logits `low` and `high`, and let the component have the masses
 * `below` and `above` beyond them. Its mass at the rank is then a product:
 *
 *     1 - below - above = (1 - below) * (1 - above) * (1 - e^(low - high))
 *
 * So the code length is a sum of three logarithms. Their derivatives need no division by the mass,
 * and stay exact far out in the tails. */
RDZ_INLINE learn_component_loss learn_component_loss_at(const learn_mixture *mixture, unsigned k,
                                                        const learn_curves *curves, int32_t rank)
{
    const bool has_low_edge = rank > 0;
    const bool has_high_edge = rank < mixture->top;
    const int32_t low = learn_edge_logit(mixture, k, rank);
    const int32_t high = learn_edge_logit(mixture, k, rank + 1);
    const int64_t below = has_low_edge ? learn_logistic(curves, low) : 0;
    const int64_t above = has_high_edge ? LEARN_ALL_MASS - learn_logistic(curves, high) : 0;
    const int64_t mass = LEARN_ALL_MASS - below - above + 1; /* the 1 keeps the sum above 0 */

    learn_component_loss loss = {.likelihood = mixture->shares[k] * mass};
    loss.by_scale = (high * above - low * below) >> LEARN_MASS_BITS;
    if (has_low_edge && has_high_edge)
        loss.by_scale += learn_width_term(mixture->slopes[k]);
    loss.by_offset = (above - below) * mixture->inverse_scales[k] >>
                     (LEARN_MASS_BITS + LEARN_INVERSE_SCALE_BITS - LEARN_DERIVATIVE_BITS);
    return loss;
}

/* Makes an output's delta from a derivative times a share. An output beyond LEARN_MAX_LOG_SCALE is
 * also pulled back, because one that has no effect there would drift without end. */
RDZ_INLINE int16_t learn_mixture_delta(int64_t derivative, int32_t output)
{
    const int spare_bits = LEARN_SHARE_BITS + LEARN_DERIVATIVE_BITS - LEARN_DELTA_BITS;
    const int32_t excess = output - learn_limit(output, LEARN_MAX_LOG_SCALE);
    const int32_t delta = (int32_t)learn_round_wide(derivative, spare_bits);
    return (int16_t)learn_limit(delta + (excess >> LEARN_PULL_SHIFT), LEARN_MAX_DELTA);
}

/* Writes the derivatives of the rank's code length by the outputs, and returns the rank's mass.
 * Each component counts by its RESPONSIBILITY, which is its part of that mass. */
RDZ_INLINE int32_t learn_differentiate(const learn_mixture *mixture,
                                       const learn_mixture_design *design,
                                       const learn_curves *curves, const int32_t *outputs,
                                       int32_t rank, int16_t *deltas)
{
    learn_component_loss losses[LEARN_MAX_COMPONENTS];
    int64_t total = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++) {
        losses[k] = learn_component_loss_at(mixture, k, curves, rank);
        total += losses[k].likelihood;
    }

    const int64_t reciprocal = (INT64_C(1) << LEARN_RECIPROCAL_BITS) / total;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++) {
        const int64_t responsibility = learn_round_wide(losses[k].likelihood * reciprocal,
                                                        LEARN_RECIPROCAL_BITS - LEARN_SHARE_BITS);
        const int64_t by_odds =
            (mixture->shares[k] - responsibility) * (1 << LEARN_DERIVATIVE_BITS);
        const unsigned scale = learn_scale_output(design, k);
        const unsigned offset = learn_offset_output(design, k);
        deltas[k] = learn_mixture_delta(by_odds, outputs[k]);
        deltas[scale] = learn_mixture_delta(responsibility * losses[k].by_scale, outputs[scale]);
        if (k < design->free_components)
            deltas[offset] =
                learn_mixture_delta(responsibility * losses[k].by_offset, outputs[offset]);
    }
    return (int32_t)(total >> LEARN_SHARE_BITS);
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
