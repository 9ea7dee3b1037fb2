/* Fills the tables of the curves. Streams depend on every entry, so these recurrences are fixed. */
#include "lib/learn/curves.h"

enum {
    DECAY_OF_A_STEP = 1040706261, /* e^(-1/32), with LEARN_MASS_BITS */
    INTEGRAL_BITS = 20            /* of the sum that makes the logarithm */
};

static void fill_decay_and_logistic(learn_curves *curves)
{
    int64_t decay = LEARN_ALL_MASS;
    for (int i = 0; i <= LEARN_CURVE_STEPS; i++) {
        int32_t tail = (int32_t)((decay << LEARN_MASS_BITS) / (LEARN_ALL_MASS + decay));
        curves->decay[i] = (int32_t)decay;
        curves->logistic[LEARN_CURVE_STEPS - i] = tail;
        curves->logistic[LEARN_CURVE_STEPS + i] = LEARN_ALL_MASS - tail;
        decay = decay * DECAY_OF_A_STEP >> LEARN_MASS_BITS;
    }
}

/* The logarithm is the integral of 1/x, which this takes by the midpoint rule. */
static void fill_log(learn_curves *curves)
{
    const int32_t count = 1 << LEARN_MANTISSA_BITS;
    int32_t integral = 0;
    for (int32_t i = 0; i < count; i++) {
        curves->log[i] = (int16_t)(integral >> (INTEGRAL_BITS - LEARN_ONE_BITS));
        integral += (2 << INTEGRAL_BITS) / (2 * (count + i) + 1);
    }
}

void rdz_learn_curves_init(learn_curves *curves)
{
    fill_decay_and_logistic(curves);
    fill_log(curves);
}
