/* The logistic function in integers. */
#include "codec/model/curve.h"

#include "codec/coder/coder.h"

/* Each point is for the middle of its interval. The odds come from repeated integer products. */
void rdz_curve_fill(rdz_curve_point *curve, unsigned near_rate, unsigned wide_rate)
{
    const uint64_t one = UINT64_C(1) << 32;
    const uint64_t half_step = 4228380000U, step = 4162825044U; /* e^(-1/64) and e^(-1/32) */
    rdz_curve_point *middle = curve + RDZ_CURVE_REACH, ink = {0}, paper = {0};
    uint64_t odds = half_step;
    for (int32_t i = 0, doubt = RDZ_CERTAIN; i < RDZ_CURVE_REACH; i++) {
        if (doubt > 1) {
            doubt = (int32_t)((odds * RDZ_CERTAIN + one / 2) / (one + odds));
            odds = odds * step >> 32;
            uint16_t chance = (uint16_t)(RDZ_CERTAIN - doubt);
            ink = (rdz_curve_point){chance, rdz_move(doubt, near_rate), rdz_move(doubt, wide_rate),
                                    0};
            paper = (rdz_curve_point){chance, rdz_move(-doubt, near_rate),
                                      rdz_move(-doubt, wide_rate), 0};
        }
        middle[i] = ink;
        middle[-1 - i] = paper;
    }
}
