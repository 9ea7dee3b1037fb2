/* The exponential, the logarithm and the logistic function, in integers. */
#ifndef RDZ_GREY_CURVES_H
#define RDZ_GREY_CURVES_H

#include "codec/grey/design.h"
#include "lib/base/integer.h"

enum {
    GREY_MASS_BITS = 30, /* fraction bits of a probability */
    GREY_ALL_MASS = 1 << GREY_MASS_BITS,
    GREY_LOGIT_BITS = 16,
    GREY_MAX_LOGIT = (16 << GREY_LOGIT_BITS) - 1,
    GREY_STEP_BITS = 5, /* the tables of the exponential and the logistic have 32 steps a unit */
    GREY_STEPS = 16 << GREY_STEP_BITS,
    GREY_MANTISSA_BITS = 9,
    GREY_LN_2 = 710 /* in units of GREY_ONE */
};

typedef struct {
    int32_t decay[GREY_STEPS + 1];
    int32_t logistic[2 * GREY_STEPS + 1];
    int16_t log[1 << GREY_MANTISSA_BITS];
} grey_curves;

void rdz_grey_curves_init(grey_curves *curves);

RDZ_INLINE int grey_bit_length(uint32_t positive)
{
    return 32 - __builtin_clz(positive);
}

/* e^-x as a probability, for x >= 0 in units of GREY_ONE. */
RDZ_INLINE int32_t grey_decay(const grey_curves *curves, int32_t x)
{
    return curves->decay[rdz_min(x >> (GREY_UNIT_BITS - GREY_STEP_BITS), GREY_STEPS)];
}

/* The natural logarithm, in units of GREY_ONE. */
RDZ_INLINE int32_t grey_log(const grey_curves *curves, int32_t positive)
{
    int exponent = grey_bit_length((uint32_t)positive) - 1;
    uint32_t mantissa = (uint32_t)positive << (31 - exponent) << 1;
    return exponent * GREY_LN_2 + curves->log[mantissa >> (32 - GREY_MANTISSA_BITS)];
}

/* For a logit within GREY_MAX_LOGIT of zero. It never falls as the logit grows. */
RDZ_INLINE int32_t grey_logistic(const grey_curves *curves, int32_t logit)
{
    const int between_bits = GREY_LOGIT_BITS - GREY_STEP_BITS;
    const int32_t *pair = curves->logistic + GREY_STEPS + (logit >> between_bits);
    int64_t between = logit & ((1 << between_bits) - 1);
    return pair[0] + (int32_t)((pair[1] - pair[0]) * between >> between_bits);
}

#endif
