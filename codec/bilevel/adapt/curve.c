/* The logistic function in integers. */
#include "codec/bilevel/adapt/curve.h"

#include "codec/coder/coder.h"

/* Each point is for the middle of its interval. The odds come from repeated integer products. */
void rdz_curve_fill(rdz_curve_point *curve, unsigned near_rate, unsigned wide_rate)
{
    const uint64_t one = UINT64_C(1) << 32;
    const uint64_t half_step = 4228380000U, step = 4162825044U; /* e^(-1/64) and e^(-1/32) */
    rdz_curve_point *middle = curve + RDZ_CURVE_REACH, ink = {0}, paper = {0};
    uint64_t odds = half_step;
    /* `rare` is the chance of the less likely colour. Once that is down to 1, the curve is flat. */
    for (int32_t i = 0, rare = RDZ_CERTAIN; i < RDZ_CURVE_REACH; i++) {
        if (rare > 1) {
            rare = (int32_t)((odds * RDZ_CERTAIN + one / 2) / (one + odds));
            odds = odds * step >> 32;
            uint16_t chance = (uint16_t)(RDZ_CERTAIN - rare);
            ink = (rdz_curve_point){chance, rdz_move(rare, near_rate), rdz_move(rare, wide_rate),
                                    (int16_t)rare};
            paper = (rdz_curve_point){chance, rdz_move(-rare, near_rate),
                                      rdz_move(-rare, wide_rate), (int16_t)-rare};
        }
        middle[i] = ink;
        middle[-1 - i] = paper;
    }
}

/* Squaring a number between 1 and 2 doubles its logarithm, and so brings the next bit of that
 * before the point. */
uint32_t rdz_log2(uint32_t value)
{
    enum {
        POINT = 31
    };
    uint32_t log = POINT - (uint32_t)__builtin_clz(value);
    uint64_t rest = value << (POINT - log);
    for (int bit = 0; bit < RDZ_LOG_BITS; bit++) {
        rest = rest * rest >> POINT;
        uint32_t carry = (uint32_t)(rest >> (POINT + 1));
        log = 2 * log + carry;
        rest >>= carry;
    }
    return log;
}
