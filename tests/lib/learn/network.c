/* Uses lib/learn alone, as a new codec would: a design of its own predicts a source of bits. */
#include "lib/base/random.h"
#include "lib/learn/backprop.h"
#include "lib/learn/curves.h"
#include "lib/learn/product_c.h"

#include <criterion/criterion.h>
#include <math.h>

enum {
    INPUT_CONSTANT,
    INPUT_X,
    INPUT_Y,
    INPUT_NOISE,
    INPUTS
};

enum {
    HIDDEN_UNITS = 24,
    OUTPUTS = LEARN_LANES, /* only the first is used: it is the logit of a 1 */
    WEIGHTS_SIZE = 2 * (INPUTS * HIDDEN_UNITS + HIDDEN_UNITS * OUTPUTS)
};

static const learn_design design = {.inputs = INPUTS,
                                    .layers = 2,
                                    .units = {HIDDEN_UNITS, OUTPUTS},
                                    .batch = 10,
                                    .rate = {.base = 3000, .boost = 9000}};

static learn_network random_network(void)
{
    const float limit = 0.5F * (1 << LEARN_WEIGHT_BITS);
    rdz_random random = {1};
    uint8_t weights[WEIGHTS_SIZE];
    for (uint8_t *next = weights; next < weights + sizeof weights;)
        next = learn_put_weight(next, (int32_t)rdz_random_between(&random, -limit, limit));
    learn_network network;
    cr_assert_eq(rdz_learn_create(&network, &design, weights, sizeof weights), RIDGEZ_OK);
    return network;
}

/* Returns the mean code length of so many bits. Each says whether x and y have the same sign, which
 * no linear predictor can tell, so the hidden layer has to learn too. */
static double code_bits(learn_network *network, unsigned count, uint64_t seed, bool learning)
{
    learn_curves curves;
    rdz_learn_curves_init(&curves);
    rdz_random random = {seed};
    double length = 0;
    for (unsigned n = 0; n < count; n++) {
        int16_t *inputs = learn_next_inputs(network, &design);
        inputs[INPUT_CONSTANT] = LEARN_ONE;
        for (unsigned i = INPUT_X; i < INPUTS; i++)
            inputs[i] = (int16_t)rdz_random_between(&random, -LEARN_ONE, LEARN_ONE);
        const bool bit = (inputs[INPUT_X] < 0) == (inputs[INPUT_Y] < 0);

        int32_t outputs[OUTPUTS] = {0};
        learn_predict(network, &design, outputs);
        const int32_t mass_of_1 = learn_rough_logistic(&curves, outputs[0]);
        length += LEARN_MASS_BITS - log2(bit ? mass_of_1 : LEARN_ALL_MASS - mass_of_1);
        if (!learning)
            continue;

        /* The derivative of the code length by the logit is the chance of a 1, less the bit. */
        const int32_t derivative = mass_of_1 - (bit ? LEARN_ALL_MASS : 0);
        learn_next_deltas(network, &design)[0] =
            (int16_t)learn_round(derivative, LEARN_MASS_BITS - LEARN_DELTA_BITS);
        learn_add_example(network, &design);
    }
    return length / count;
}

Test(learn_network, it_learns_while_it_predicts)
{
    learn_network network = random_network();
    cr_assert_gt(code_bits(&network, 2000, 2, false), 0.9);
    code_bits(&network, 20000, 3, true);
    cr_assert_lt(code_bits(&network, 2000, 2, false), 0.15);
    rdz_learn_free(&network);
}

Test(learn_network, it_learns_nothing_from_inputs_that_are_not_used)
{
    learn_network network = random_network();
    network.used_inputs = INPUT_Y;
    code_bits(&network, 20000, 3, true);
    cr_assert_gt(code_bits(&network, 2000, 2, false), 0.95);
    rdz_learn_free(&network);
}

Test(learn_network, saved_weights_predict_as_the_network_did)
{
    learn_network network = random_network();
    code_bits(&network, 5000, 3, true);
    uint8_t weights[WEIGHTS_SIZE];
    rdz_learn_save(&network, weights);
    learn_network loaded;
    cr_assert_eq(rdz_learn_create(&loaded, &design, weights, sizeof weights), RIDGEZ_OK);
    cr_assert_float_eq(code_bits(&loaded, 500, 2, false), code_bits(&network, 500, 2, false), 1e-9);
    rdz_learn_free(&network);
    rdz_learn_free(&loaded);
}

static ridgez_status create_from_zeros(const learn_design *tried, size_t size)
{
    static const uint8_t zeros[16 * WEIGHTS_SIZE];
    cr_assert_leq(size, sizeof zeros);
    learn_network network;
    const ridgez_status status = rdz_learn_create(&network, tried, zeros, size);
    rdz_learn_free(&network);
    return status;
}

Test(learn_network, a_design_that_the_kernels_cannot_run_is_refused)
{
    const learn_design faulty[] = {
        {.inputs = 3, .layers = 1, .units = {8}, .batch = 2},
        {.inputs = 2, .layers = 0, .units = {8}, .batch = 2},
        {.inputs = 2, .layers = 1, .units = {12}, .batch = 2},
        {.inputs = 2, .layers = 1, .units = {LEARN_MAX_UNITS + 8}, .batch = 2},
        {.inputs = 2, .layers = 1, .units = {8}, .batch = 3},
    };
    for (size_t i = 0; i < RDZ_COUNT(faulty); i++)
        cr_assert_eq(create_from_zeros(&faulty[i], rdz_learn_weights_size(&faulty[i])),
                     RIDGEZ_ERROR_ARGUMENT);
}

Test(learn_network, weights_of_the_wrong_size_are_refused)
{
    cr_assert_eq(create_from_zeros(&design, WEIGHTS_SIZE), RIDGEZ_OK);
    cr_assert_eq(create_from_zeros(&design, WEIGHTS_SIZE - 2), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(create_from_zeros(&design, WEIGHTS_SIZE + 2), RIDGEZ_ERROR_ARGUMENT);
}
