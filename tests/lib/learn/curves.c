/* The integer curves are close to the functions that they are named for. */
#include "lib/learn/curves.h"

#include <criterion/criterion.h>
#include <math.h>

static double probability(int32_t mass)
{
    return ldexp(mass, -LEARN_MASS_BITS);
}

Test(learn_curves, the_logistic_is_close_and_never_falls)
{
    learn_curves curves;
    rdz_learn_curves_init(&curves);
    int32_t last = 0;
    for (int32_t logit = -LEARN_MAX_LOGIT; logit <= LEARN_MAX_LOGIT; logit += 97) {
        const double exact = 1 / (1 + exp(-ldexp(logit, -LEARN_LOGIT_BITS)));
        const int32_t mass = learn_logistic(&curves, logit);
        cr_assert(mass >= last && fabs(probability(mass) - exact) < 2e-5);
        last = mass;
        const int32_t coarse_logit = logit >> (LEARN_LOGIT_BITS - LEARN_ONE_BITS);
        cr_assert_float_eq(probability(learn_rough_logistic(&curves, coarse_logit)), exact, 0.005);
    }
}

Test(learn_curves, the_logarithm_and_the_decay_are_close)
{
    learn_curves curves;
    rdz_learn_curves_init(&curves);
    for (int32_t x = 1; x < LEARN_ALL_MASS; x += x / 50 + 1)
        cr_assert_float_eq((double)learn_log(&curves, x) / LEARN_ONE, log(x), 0.01);
    cr_assert_float_eq(probability(learn_decay(&curves, 3 * LEARN_ONE)), exp(-3), 1e-7);
}
