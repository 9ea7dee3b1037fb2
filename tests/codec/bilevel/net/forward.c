/* The plain C network against its arithmetic written out. */
#include "codec/bilevel/net/blocks_c.h"

#include "codec/bilevel/net/forward.h"
#include "lib/base/bytes.h"
#include "lib/base/integer.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>

enum {
    LATE_BITS = 11
};

typedef struct {
    rdz_layer layers[RDZ_MAX_LAYERS];
    rdz_writer weights[RDZ_MAX_LAYERS], biases[RDZ_MAX_LAYERS];
    unsigned count, lines, features;
    rdz_net_sizes sizes;
    rdz_net net;
} fixture;

typedef struct {
    uint32_t lines[RDZ_MAX_LINES];
    uint8_t features[RDZ_MAX_FEATURES];
} net_input;

/* Extreme weights are at the ends of their range, where saturation and wrapping would show. */
static void make_net(fixture *test, rdz_random *random, bool extreme)
{
    *test = (fixture){.count = 1 + rdz_random_below(random, RDZ_MAX_LAYERS)};
    test->lines = 2 + rdz_random_below(random, RDZ_MAX_LINES - 1);
    test->features = 1 + rdz_random_below(random, RDZ_MAX_FEATURES);
    test->sizes =
        (rdz_net_sizes){test->lines, RDZ_LINE_BITS, LATE_BITS, test->features, test->count};
    unsigned inputs = test->lines * RDZ_LINE_BITS + test->features;
    for (unsigned i = 0; i < test->count; i++) {
        unsigned units = 1 + rdz_random_below(random, i ? 100 : 300);
        for (unsigned unit = 0; unit < units; unit++) {
            for (unsigned input = 0; input < inputs; input++)
                rdz_put_uint(test->weights + i,
                             extreme ? 127 + unit % 2 : rdz_random_below(random, 61) - 30, 1);
            uint32_t bias = extreme ? RDZ_MAX_BIAS : 4000;
            rdz_put_uint(test->biases + i, rdz_random_below(random, 2 * bias) - bias, 4);
        }
        test->layers[i] =
            (rdz_layer){inputs, units, (int8_t *)test->weights[i].data, test->biases[i].data};
        test->sizes.blocks[i] = rdz_blocks(units);
        inputs = units;
    }
    cr_assert_eq(rdz_net_create(&test->net, &test->sizes, test->layers), RIDGEZ_OK);
}

static void free_net(fixture *test)
{
    rdz_net_free(&test->net);
    for (unsigned i = 0; i < test->count; i++) {
        rdz_writer_free(test->weights + i);
        rdz_writer_free(test->biases + i);
    }
}

static net_input make_input(rdz_random *random, bool extreme)
{
    net_input input;
    for (int i = 0; i < RDZ_MAX_LINES; i++)
        input.lines[i] = (extreme ? UINT32_MAX : rdz_random_next(random)) % (1 << RDZ_LINE_BITS);
    for (int i = 0; i < RDZ_MAX_FEATURES; i++)
        input.features[i] = extreme ? RDZ_MAX_INPUT : rdz_random_below(random, RDZ_MAX_INPUT + 1);
    return input;
}

static void by_definition(const fixture *test, const net_input *input, int32_t *out)
{
    int32_t in[RDZ_MAX_UNITS] = {0};
    for (unsigned i = 0; i < test->features; i++)
        in[i] = input->features[i];
    for (unsigned i = 0; i < test->count; i++) {
        const rdz_layer *layer = test->layers + i;
        unsigned bits = i ? 0 : test->lines * RDZ_LINE_BITS;
        for (unsigned unit = 0; unit < layer->units; unit++) {
            const int8_t *row = layer->weights + (size_t)unit * layer->inputs;
            int32_t sum = rdz_layer_bias(layer, unit);
            for (unsigned k = bits; k < layer->inputs; k++)
                sum += row[k] * in[k - bits];
            sum = rdz_clamp(sum >> 7, INT16_MIN, INT16_MAX);
            for (unsigned k = 0; k < bits; k++)
                sum += input->lines[k / RDZ_LINE_BITS] >> k % RDZ_LINE_BITS & 1 ? row[k] : 0;
            out[unit] = rdz_clamp((int16_t)sum >> (i ? 0 : 2), 0, RDZ_MAX_INPUT);
        }
        memcpy(in, out, layer->units * sizeof *in);
    }
}

static void run(const fixture *test, net_input input, uint8_t *head_inputs)
{
    rdz_block base[RDZ_MAX_BLOCKS], sums[RDZ_MAX_BLOCKS];
    uint32_t late = input.lines[0] % (1 << LATE_BITS);
    input.lines[0] -= late;
    rdz_weigh_features(&test->net, &test->sizes, test->net.layers[0].biases, 0, input.features,
                       input.lines[0], base);
    rdz_weigh_lines(&test->net, &test->sizes, base, input.lines, sums);
    rdz_forward(&test->net, &test->sizes, sums, late, 1, base, head_inputs);
}

Test(forward, is_the_definition)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        rdz_random random = {seed};
        fixture test;
        make_net(&test, &random, seed % 4 == 3);
        for (int trial = 0; trial < 4; trial++) {
            net_input input = make_input(&random, trial == 0);
            int32_t expected[RDZ_MAX_UNITS] = {0};
            uint8_t head_inputs[RDZ_MAX_UNITS], wanted[RDZ_MAX_UNITS] = {0};
            by_definition(&test, &input, expected);
            for (unsigned i = 0; i < test.layers[test.count - 1].units; i++)
                wanted[i] = (uint8_t)expected[i];
            run(&test, input, head_inputs);
            cr_assert_arr_eq(head_inputs, wanted,
                             (size_t)test.sizes.blocks[test.count - 1] * RDZ_UNIT_BLOCK);
        }
        free_net(&test);
    }
}
