/* Every set of kernels against the plain C one, and that against the arithmetic written out. */
#include "lib/net/kernels.h"
#include "lib/base/bytes.h"
#include "lib/base/integer.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>

typedef struct {
    rdz_layer layers[RDZ_MAX_LAYERS];
    rdz_writer weights[RDZ_MAX_LAYERS], biases[RDZ_MAX_LAYERS];
    unsigned count, lines, levels;
    rdz_net net;
} fixture;

/* Extreme weights are at the ends of their range, where saturation and wrapping would show. */
static void make_net(fixture *f, rdz_random *random, bool extreme)
{
    *f = (fixture){.count = 1 + rdz_random_below(random, RDZ_MAX_LAYERS)};
    f->lines = 2 + rdz_random_below(random, RDZ_MAX_LINES - 1);
    f->levels = 1 + rdz_random_below(random, RDZ_MAX_LEVELS);
    unsigned inputs = f->lines * RDZ_LINE_BITS + f->levels;
    for (unsigned i = 0; i < f->count; i++) {
        unsigned units = 1 + rdz_random_below(random, i ? 100 : 300);
        for (unsigned unit = 0; unit < units; unit++) {
            for (unsigned input = 0; input < inputs; input++)
                rdz_put_uint(f->weights + i,
                             extreme ? 127 + unit % 2 : rdz_random_below(random, 61) - 30, 1);
            uint32_t bias = extreme ? RDZ_MAX_BIAS : 4000;
            rdz_put_uint(f->biases + i, rdz_random_below(random, 2 * bias) - bias, 4);
        }
        f->layers[i] = (rdz_layer){inputs, units, (int8_t *)f->weights[i].data, f->biases[i].data};
        inputs = units;
    }
    cr_assert_eq(rdz_net_create(&f->net, f->layers, f->count, f->lines), RIDGEZ_OK);
}

static void free_net(fixture *f)
{
    rdz_net_free(&f->net);
    for (unsigned i = 0; i < f->count; i++) {
        rdz_writer_free(f->weights + i);
        rdz_writer_free(f->biases + i);
    }
}

static rdz_net_input make_input(rdz_random *random, bool extreme)
{
    rdz_net_input input;
    for (int i = 0; i < RDZ_MAX_LINES; i++)
        input.lines[i] = (extreme ? UINT32_MAX : rdz_random_next(random)) % (1 << RDZ_LINE_BITS);
    for (int i = 0; i < RDZ_MAX_LEVELS; i++)
        input.levels[i] = extreme ? RDZ_MAX_LEVEL : rdz_random_below(random, RDZ_MAX_LEVEL + 1);
    return input;
}

static void by_definition(const fixture *f, const rdz_net_input *input, int32_t *out)
{
    int32_t in[RDZ_MAX_UNITS] = {0};
    for (unsigned i = 0; i < f->levels; i++)
        in[i] = input->levels[i];
    for (unsigned i = 0; i < f->count; i++) {
        const rdz_layer *layer = f->layers + i;
        unsigned bits = i ? 0 : f->lines * RDZ_LINE_BITS;
        for (unsigned unit = 0; unit < layer->units; unit++) {
            const int8_t *row = layer->weights + (size_t)unit * layer->inputs;
            int32_t sum = rdz_layer_bias(layer, unit);
            for (unsigned k = bits; k < layer->inputs; k++)
                sum += row[k] * in[k - bits];
            sum = rdz_clamp(sum >> 7, INT16_MIN, INT16_MAX);
            for (unsigned k = 0; k < bits; k++)
                sum += input->lines[k / RDZ_LINE_BITS] >> k % RDZ_LINE_BITS & 1 ? row[k] : 0;
            out[unit] = rdz_clamp((int16_t)sum >> (i ? 0 : 2), 0, RDZ_MAX_LEVEL);
        }
        memcpy(in, out, layer->units * sizeof *in);
    }
}

static void check_forward(const rdz_kernels *kernels)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        rdz_random random = {seed};
        fixture f;
        make_net(&f, &random, seed % 4 == 3);
        for (int trial = 0; trial < 4; trial++) {
            rdz_net_input input = make_input(&random, trial == 0);
            int32_t expected[RDZ_MAX_UNITS] = {0};
            uint32_t features[RDZ_MAX_UNITS], wanted[RDZ_MAX_UNITS] = {0};
            by_definition(&f, &input, expected);
            for (unsigned i = 0; i < f.layers[f.count - 1].units; i++)
                wanted[i] = (uint32_t)expected[i] << 16;
            kernels->forward(&f.net, &input, features);
            cr_assert_arr_eq(features, wanted, rdz_net_features(&f.net) * sizeof *wanted);
        }
        free_net(&f);
    }
}

static const rdz_kernels *vector_kernels(void)
{
    const rdz_kernels *kernels = rdz_kernels_find("avx2");
    if (!kernels)
        cr_skip_test("no AVX2 here");
    return kernels;
}

Test(kernels, plain_forward_is_the_definition)
{
    check_forward(&rdz_kernels_c);
}

Test(kernels, avx2_forward_is_the_definition)
{
    check_forward(vector_kernels());
}

Test(kernels, avx2_head_matches_plain)
{
    const rdz_kernels *kernels = vector_kernels();
    rdz_random random = {5};
    for (unsigned count = RDZ_UNIT_BLOCK; count <= RDZ_MAX_UNITS; count += RDZ_UNIT_BLOCK) {
        uint32_t ours[RDZ_MAX_UNITS], theirs[RDZ_MAX_UNITS], features[RDZ_MAX_UNITS];
        for (unsigned i = 0; i < count; i++) {
            ours[i] = theirs[i] = rdz_random_next(&random);
            features[i] = (rdz_random_below(&random, 192) - 64) << 16;
        }
        int16_t gain = (int16_t)rdz_random_next(&random);
        cr_assert_eq(kernels->dot(ours, features, count), rdz_kernels_c.dot(ours, features, count));
        kernels->learn(ours, features, count, gain);
        rdz_kernels_c.learn(theirs, features, count, gain);
        cr_assert_arr_eq(ours, theirs, count * sizeof *ours);
    }
}

Test(kernels, are_found_by_name)
{
    cr_assert_eq(rdz_kernels_find("c"), &rdz_kernels_c);
    cr_assert_null(rdz_kernels_find("abacus"));
    const rdz_kernels *fastest = rdz_kernels_find("avx2");
    cr_assert_eq(rdz_kernels_find(NULL), fastest ? fastest : &rdz_kernels_c);
}
