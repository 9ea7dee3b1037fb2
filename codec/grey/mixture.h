/* The distribution of a pixel: a mixture of logistics, whose weights, scales and means the network
 * gives. Level i takes the mass from i - 1/2 to i + 1/2. The lowest and highest take the tails
 * too, which is what a sensor that clips does. */
#ifndef RDZ_GREY_MIXTURE_H
#define RDZ_GREY_MIXTURE_H

#include "codec/grey/curves.h"
#include "codec/grey/network.h"

enum {
    GREY_SHARE_BITS = 15,           /* fraction bits of a component's weight */
    GREY_MEAN_BITS = 8,             /* and of its mean, in levels */
    GREY_INVERSE_BITS = 27,         /* `inverse` of a unit is 2^27 / size */
    GREY_SCALE_RANGE = 5 * GREY_ONE /* of the logarithm of a scale, either way */
};

/* A length in values that others are measured by. */
typedef struct {
    int32_t size, inverse, log;
} grey_unit;

typedef struct {
    int32_t top; /* the highest level */
    int32_t shares[GREY_MAX_COMPONENTS], means[GREY_MAX_COMPONENTS];
    int32_t narrowing[GREY_MAX_COMPONENTS]; /* the unit over the scale, with 22 fraction bits */
    int64_t slopes[GREY_MAX_COMPONENTS];    /* logits to a level, with 24 */
    int32_t mean;                           /* a value within the levels */
} grey_mixture;

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

/* The outputs are a logit and a log scale for each component, then a mean for each free one.
 * `anchors` are the values that the free ones start from, and those that the others sit on. */
RDZ_INLINE void grey_mix(grey_mixture *mixture, const grey_design *design,
                         const grey_curves *curves, const int32_t *outputs, const int32_t *anchors,
                         grey_unit unit)
{
    const unsigned count = design->components;
    const int finer = GREY_MEAN_BITS - GREY_VALUE_BITS;
    int32_t greatest = outputs[0], total = 0, odds[GREY_MAX_COMPONENTS];
    RDZ_UNROLLED
    for (unsigned k = 1; k < count; k++)
        greatest = rdz_max(greatest, outputs[k]);
    RDZ_UNROLLED
    for (unsigned k = 0; k < count; k++) {
        odds[k] = grey_decay(curves, greatest - outputs[k]) >> (GREY_MASS_BITS - GREY_SHARE_BITS);
        total += odds[k];
    }
    int32_t inverse = GREY_ALL_MASS / total, rest = 1 << GREY_SHARE_BITS;
    int64_t mean = 0;
    RDZ_UNROLLED
    for (unsigned k = count; k-- > 0;) {
        int32_t log_scale = rdz_clamp(outputs[count + k], -GREY_SCALE_RANGE, GREY_SCALE_RANGE);
        int64_t offset = k < design->free_components ? outputs[2 * count + k] : 0;
        rest -= mixture->shares[k] = k ? odds[k] * inverse >> GREY_SHARE_BITS : rest;
        mixture->narrowing[k] = grey_decay(curves, log_scale + GREY_SCALE_RANGE);
        mixture->slopes[k] = (int64_t)mixture->narrowing[k] * unit.inverse >> 21;
        mixture->means[k] =
            anchors[k] * (1 << finer) + (int32_t)(offset * unit.size >> (GREY_UNIT_BITS - finer));
        mean += (int64_t)mixture->shares[k] * mixture->means[k];
    }
    mixture->mean =
        rdz_clamp((int32_t)(mean >> (GREY_SHARE_BITS + finer)), 0, mixture->top << GREY_VALUE_BITS);
}

/* Of the edge below a level. */
RDZ_INLINE int32_t grey_edge_logit(const grey_mixture *mixture, unsigned k, int32_t level)
{
    int32_t edge = (2 * level - 1) * (1 << (GREY_MEAN_BITS - 1));
    int64_t logit = (edge - mixture->means[k]) * mixture->slopes[k] >> 16;
    logit = logit < GREY_MAX_LOGIT ? logit : GREY_MAX_LOGIT;
    return (int32_t)(logit > -GREY_MAX_LOGIT ? logit : -GREY_MAX_LOGIT);
}

/* The mass of all levels below one from 1 to `top`. */
RDZ_INLINE int32_t grey_mass_below(const grey_mixture *mixture, const grey_design *design,
                                   const grey_curves *curves, int32_t level)
{
    int64_t sum = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++)
        sum +=
            (int64_t)mixture->shares[k] * grey_logistic(curves, grey_edge_logit(mixture, k, level));
    return (int32_t)(sum >> GREY_SHARE_BITS);
}

/* w / (e^w - 1) for a level's width w in logits, which (1 - w / 8)^4 is close to. */
RDZ_INLINE int64_t grey_width_term(int64_t slope)
{
    const int32_t one = 1 << GREY_LOGIT_BITS;
    int64_t root = one - rdz_min((int32_t)(slope >> 11), one);
    int64_t square = root * root >> GREY_LOGIT_BITS;
    return square * square >> GREY_LOGIT_BITS;
}

/* An output beyond the range of a scale is pulled back, or one that has no effect would drift. */
RDZ_INLINE int16_t grey_delta(int64_t derivative, int32_t output)
{
    const int bits = GREY_SHARE_BITS + GREY_LOGIT_BITS - GREY_DELTA_BITS;
    int32_t excess = output - rdz_clamp(output, -GREY_SCALE_RANGE, GREY_SCALE_RANGE);
    int32_t delta = (int32_t)((derivative + (1 << (bits - 1))) >> bits) + (excess >> 3);
    return (int16_t)rdz_clamp(delta, -GREY_MAX_DELTA, GREY_MAX_DELTA);
}

/* The derivatives of the level's code length by the outputs. Returns the level's mass.
 *
 * With a and b the logistic at the logits l and h of the level's edges, a component's mass b - a
 * equals b (1 - a) (1 - e^(l - h)). The logarithm of that is a sum, whose derivatives need no
 * division and stay exact far out in the tails. */
RDZ_INLINE int32_t grey_differentiate(const grey_mixture *mixture, const grey_design *design,
                                      const grey_curves *curves, const int32_t *outputs,
                                      int32_t level, int16_t *deltas)
{
    const unsigned count = design->components;
    const bool has_low = level > 0, has_high = level < mixture->top;
    int64_t masses[GREY_MAX_COMPONENTS], by_scale[GREY_MAX_COMPONENTS],
        by_mean[GREY_MAX_COMPONENTS];
    int64_t total = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < count; k++) {
        int32_t low = grey_edge_logit(mixture, k, level);
        int32_t high = grey_edge_logit(mixture, k, level + 1);
        int64_t below = has_low ? grey_logistic(curves, low) : 0;
        int64_t above = has_high ? GREY_ALL_MASS - grey_logistic(curves, high) : 0;
        total += masses[k] = mixture->shares[k] * (GREY_ALL_MASS - below - above + 1);
        by_scale[k] = ((high * above - low * below) >> GREY_MASS_BITS) +
                      (has_low && has_high ? grey_width_term(mixture->slopes[k]) : 0);
        by_mean[k] = (above - below) * mixture->narrowing[k] >> 36;
    }
    int64_t inverse = (INT64_C(1) << 62) / total;
    RDZ_UNROLLED
    for (unsigned k = 0; k < count; k++) {
        int64_t responsibility = ((masses[k] * inverse >> (61 - GREY_SHARE_BITS)) + 1) >> 1;
        int64_t by_share = (mixture->shares[k] - responsibility) * (1 << GREY_LOGIT_BITS);
        deltas[k] = grey_delta(by_share, outputs[k]);
        deltas[count + k] = grey_delta(responsibility * by_scale[k], outputs[count + k]);
        if (k < design->free_components)
            deltas[2 * count + k] = grey_delta(responsibility * by_mean[k], outputs[2 * count + k]);
    }
    return (int32_t)(total >> GREY_SHARE_BITS);
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
