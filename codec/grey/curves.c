/* Fills the tables of the curves. The format fixes these recurrences. */
#include "codec/grey/curves.h"

enum {
    DECAY_STEP = 1040706261, /* e^(-1/32) as a probability */
    LOG_BITS = 20            /* fraction bits of the sum that makes the logarithm */
};

void rdz_grey_curves_init(grey_curves *curves)
{
    int64_t decay = GREY_ALL_MASS;
    for (int i = 0; i <= GREY_STEPS; i++) {
        int32_t tail = (int32_t)((decay << GREY_MASS_BITS) / (GREY_ALL_MASS + decay));
        curves->decay[i] = (int32_t)decay;
        curves->logistic[GREY_STEPS - i] = tail;
        curves->logistic[GREY_STEPS + i] = GREY_ALL_MASS - tail;
        decay = decay * DECAY_STEP >> GREY_MASS_BITS;
    }
    /* The integral of 1/x, by the midpoint rule. */
    const int32_t count = 1 << GREY_MANTISSA_BITS;
    for (int32_t i = 0, sum = 0; i < count; i++) {
        curves->log[i] = (int16_t)(sum >> (LOG_BITS - GREY_UNIT_BITS));
        sum += (2 << LOG_BITS) / (2 * (count + i) + 1);
    }
}
