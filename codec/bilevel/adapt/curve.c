/* The logistic curve and the logarithm. They use only integers, so every CPU gets the same ones. */
#include "codec/bilevel/adapt/curve.h"

#include "codec/coder/coder.h"

enum {
    ODDS_BITS = 32 /* fraction bits */
};

static rdz_curve_point point_for(int32_t rare_chance, int32_t error, unsigned near_rate,
                                 unsigned wide_rate)
{
    return (rdz_curve_point){.chance = (uint16_t)(RDZ_CERTAIN - rare_chance),
                             .near_move = rdz_move(error, near_rate),
                             .wide_move = rdz_move(error, wide_rate),
                             .error = (int16_t)error};
}

/* It works outwards from logit 0, and multiplies the odds of the less likely colour by one step for
 * each point. A point stands for the middle of its interval. */
void rdz_curve_fill(rdz_curve_point *curve, unsigned near_rate, unsigned wide_rate)
{
    const uint64_t one = UINT64_C(1) << ODDS_BITS;
    const uint64_t half_step = 4228380000U; /* e^(-1/64) */
    const uint64_t step = 4162825044U;      /* e^(-1/32) */
    rdz_curve_point *middle = curve + RDZ_CURVE_REACH;
    rdz_curve_point for_ink = {0};
    rdz_curve_point for_paper = {0};
    uint64_t odds = half_step;
    int32_t rare_chance = RDZ_CERTAIN;
    for (int32_t i = 0; i < RDZ_CURVE_REACH; i++) {
        /* The coder has no chance below 1, so the curve is flat from there on. */
        if (rare_chance > 1) {
            rare_chance = (int32_t)((odds * RDZ_CERTAIN + one / 2) / (one + odds));
            odds = odds * step >> ODDS_BITS;
            for_ink = point_for(rare_chance, rare_chance, near_rate, wide_rate);
            for_paper = point_for(rare_chance, -rare_chance, near_rate, wide_rate);
        }
        middle[i] = for_ink;
        middle[-1 - i] = for_paper;
    }
}

/* The highest set bit gives the whole part, and leaves a mantissa between 1 and 2. Squaring that
 * doubles its logarithm, which brings the next bit of the fraction before the point. */
uint32_t rdz_log2(uint32_t value)
{
    enum {
        MANTISSA_BITS = 31 /* fraction bits */
    };
    uint32_t log = MANTISSA_BITS - (uint32_t)__builtin_clz(value);
    uint64_t mantissa = value << (MANTISSA_BITS - log);
    for (int i = 0; i < RDZ_LOG_BITS; i++) {
        mantissa = mantissa * mantissa >> MANTISSA_BITS;
        uint32_t next_bit = (uint32_t)(mantissa >> (MANTISSA_BITS + 1));
        log = 2 * log + next_bit;
        mantissa >>= next_bit;
    }
    return log;
}
