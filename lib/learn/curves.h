/* The exponential, the logarithm and the logistic function, from tables of integers. They turn a
 * network's outputs into probabilities, with the same result on every CPU. */
#ifndef RDZ_LEARN_CURVES_H
#define RDZ_LEARN_CURVES_H

#include "lib/learn/fixed.h"

enum {
    LEARN_MASS_BITS = 30, /* of a probability */
    LEARN_ALL_MASS = 1 << LEARN_MASS_BITS,
    LEARN_LOGIT_BITS = 16, /* of the argument of learn_logistic */

    /* The tables of the exponential and the logistic reach so far from 0, in steps of 1/32. */
    LEARN_CURVE_REACH = 16,
    LEARN_CURVE_STEP_BITS = 5,
    LEARN_CURVE_STEPS = LEARN_CURVE_REACH << LEARN_CURVE_STEP_BITS,
    LEARN_MAX_LOGIT = (LEARN_CURVE_REACH << LEARN_LOGIT_BITS) - 1,

    LEARN_MANTISSA_BITS = 9, /* the logarithm reads so many bits after the leading 1 */
    LEARN_LN_2 = 710         /* with LEARN_ONE_BITS */
};

typedef struct {
    int32_t decay[LEARN_CURVE_STEPS + 1];
    int32_t logistic[2 * LEARN_CURVE_STEPS + 1]; /* logit 0 is in the middle */
    int16_t log[1 << LEARN_MANTISSA_BITS];       /* of the numbers from 1 to 2 */
} learn_curves;

void rdz_learn_curves_init(learn_curves *curves);

/* e^-x as a probability, for x >= 0 with LEARN_ONE_BITS. */
RDZ_INLINE int32_t learn_decay(const learn_curves *curves, int32_t x)
{
    int32_t step = x >> (LEARN_ONE_BITS - LEARN_CURVE_STEP_BITS);
    return curves->decay[rdz_min(step, LEARN_CURVE_STEPS)];
}

/* The natural logarithm of an integer, with LEARN_ONE_BITS. */
RDZ_INLINE int32_t learn_log(const learn_curves *curves, int32_t positive)
{
    int exponent = learn_bit_length((uint32_t)positive) - 1;
    uint32_t normalized = (uint32_t)positive << (31 - exponent);
    uint32_t mantissa = normalized << 1 >> (32 - LEARN_MANTISSA_BITS);
    return exponent * LEARN_LN_2 + curves->log[mantissa];
}

/* 1 / (1 + e^-logit) as a probability, for a logit within LEARN_MAX_LOGIT of 0. It interpolates
 * between the table's steps, and never falls as the logit grows. */
RDZ_INLINE int32_t learn_logistic(const learn_curves *curves, int32_t logit)
{
    const int between_bits = LEARN_LOGIT_BITS - LEARN_CURVE_STEP_BITS;
    const int32_t *ends = curves->logistic + LEARN_CURVE_STEPS + (logit >> between_bits);
    int64_t between = logit & ((1 << between_bits) - 1);
    return ends[0] + (int32_t)((ends[1] - ends[0]) * between >> between_bits);
}

/* The same from the nearest step alone, which is quicker, for any logit with LEARN_ONE_BITS. */
RDZ_INLINE int32_t learn_rough_logistic(const learn_curves *curves, int32_t logit)
{
    int32_t step = learn_round(logit, LEARN_ONE_BITS - LEARN_CURVE_STEP_BITS);
    return curves->logistic[LEARN_CURVE_STEPS + learn_limit(step, LEARN_CURVE_STEPS)];
}

#endif
