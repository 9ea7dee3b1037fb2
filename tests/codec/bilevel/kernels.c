/* This CPU's kernel against the plain C one, on models of every shape with random weights. */
#include "tests/support/kernels.h"
#include "codec/bilevel/model/builtin.h"
#include "codec/bilevel/pixels.h"
#include "codec/stream/payload/payload.h"
#include "lib/base/random.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum {
    MOST_WEIGHTS = 1 << 19
};

/* The shape, the rates and the sizes of the layers, with no weights yet. */
static ridgez_model random_model(rdz_random *random)
{
    ridgez_model model = {.layer_count = rdz_random_below(random, RDZ_MAX_LAYERS + 1)};
    model.rates.near = rdz_random_below(random, 256);
    model.rates.wide = rdz_random_below(random, 2) * 255;
    model.rates.head = rdz_random_below(random, 256);
    rdz_shape *shape = &model.shape;
    do {
        unsigned window = rdz_random_below(random, 2);
        window *= rdz_random_below(random, 5);
        *shape = (rdz_shape){.window_above = window, .window_below = window, .window_side = window};
        shape->step = 1U << rdz_random_below(random, 3);
        shape->rows = rdz_random_below(random, RDZ_MAX_LINES);
        shape->radius = rdz_random_below(random, RDZ_MAX_RADIUS + 1);
        shape->flags = rdz_random_below(random, RDZ_SHAPE_FLAGS + 1);
    } while (!rdz_shape_valid(shape) || rdz_shape_inputs(shape) > RDZ_MAX_UNITS);
    for (unsigned i = 0; i < model.layer_count; i++)
        model.layers[i].units = 1 + rdz_random_below(random, 140);
    return model;
}

static rdz_design random_design(rdz_random *random)
{
    const ridgez_model model = random_model(random);
    if (rdz_random_below(random, 4) == 0)
        return rdz_v1_design_of_model(&model);
    rdz_design design = rdz_design_of_model(&model);
    design.short_sums = design.layer_count && rdz_random_below(random, 2);
    if (design.statistics != RDZ_STATISTICS_NEVER && rdz_random_below(random, 2))
        design.mixer = RDZ_MIXER_FROM_COUNTS;
    return design;
}

/* All parts read the same bytes. At full range they saturate and wrap every sum. */
static ridgez_model model_of(const rdz_design *design, const int8_t *weights)
{
    static const uint8_t biases[4 * RDZ_MAX_UNITS];
    ridgez_model model = {.shape = design->shape,
                          .layer_count = design->layer_count,
                          .head_weights = weights,
                          .head_biases = (const uint8_t *)weights,
                          .table = (const uint8_t *)weights};
    unsigned inputs = rdz_shape_inputs(&design->shape);
    for (unsigned i = 0; i < design->layer_count; i++) {
        model.layers[i] = (rdz_layer){inputs, design->units[i], weights + i, biases};
        inputs = design->units[i];
    }
    return model;
}

static void check_design(const rdz_design *design, rdz_random *random)
{
    static int8_t weights[MOST_WEIGHTS];
    uint32_t range = rdz_random_below(random, 2) ? 256 : 16;
    for (size_t i = 0; i < MOST_WEIGHTS; i++)
        weights[i] = (int8_t)(rdz_random_below(random, range) - range / 2);
    const ridgez_model model = model_of(design, weights);
    uint32_t width = 60 + rdz_random_below(random, 30), height = 24;
    ridgez_bitmap bitmap = ridge_bitmap(width, height, width), copy = blank_bitmap(width, height);
    memset(bitmap.bits, 0, 2 * rdz_bitmap_stride(&bitmap));
    rdz_warped reference;
    rdz_omap map;
    cr_assert(!rdz_warped_from_reference(&reference, width, height, &RDZ_IDENTITY_WARP, &bitmap));
    cr_assert(!rdz_omap_estimate(&map, &bitmap, RDZ_OMAP_FINEST));
    rdz_omap given_map;
    cr_assert(!rdz_omap_estimate_fine(&given_map, &bitmap, RDZ_OMAP_SIGMA));
    const rdz_scene scene = {width, height, &map, &given_map, &reference, 1, NULL};

    rdz_engine engine;
    cr_assert(!rdz_engine_create(&engine, &model, design));
    rdz_cpu cpus[2] = {RDZ_CPU_C};
    cr_assert(rdz_cpu_find(NULL, &cpus[1]));
    rdz_writer codes[2] = {0};
    double ideal_bits[2] = {0};
    for (int i = 0; i < 2; i++) {
        engine.cpu = cpus[i];
        rdz_coder coder = rdz_encoder(codes + i);
        cr_assert(!rdz_code_pixels(&coder, &engine, design, &scene, &bitmap, NULL) &&
                  rdz_coder_finish(&coder));
        rdz_coder measurer = rdz_decoder(codes[i].data, codes[i].size);
        measurer.ideal_bits = ideal_bits + i;
        cr_assert(!rdz_code_pixels(&measurer, &engine, design, &scene, &copy, NULL));
    }
    cr_assert(ideal_bits[0] > 0 && ideal_bits[0] == ideal_bits[1]);
    memset(copy.bits, 0, height * rdz_bitmap_stride(&copy));
    cr_assert(codes[0].size == codes[1].size &&
              !memcmp(codes[0].data, codes[1].data, codes[0].size));
    rdz_coder decoder = rdz_decoder(codes[0].data, codes[0].size);
    cr_assert(!rdz_code_pixels(&decoder, &engine, design, &scene, &copy, NULL) &&
              rdz_bitmap_equal(&bitmap, &copy));
    rdz_writer_free(codes);
    rdz_writer_free(codes + 1);
    rdz_engine_free(&engine);
    rdz_omap_free(&map);
    rdz_omap_free(&given_map);
    rdz_warped_free(&reference);
    ridgez_bitmap_free(&bitmap);
    ridgez_bitmap_free(&copy);
}

Test(kernels, agree_on_any_design)
{
    need_a_vector_kernel();
    for (uint64_t seed = 0; seed < 80; seed++) {
        rdz_random random = {seed};
        rdz_design design = random_design(&random);
        check_design(&design, &random);
    }
}

/* These include every design that has a tuned loop. */
Test(kernels, agree_on_the_built_in_designs)
{
    need_a_vector_kernel();
    rdz_random random = {0};
    for (unsigned number = 0; number < RDZ_MODEL_FILE; number++) {
        for (int channel = 0; channel < 2; channel++) {
            const rdz_builtin *builtin = rdz_builtin_by_number(number, channel);
            for (int trial = 0; builtin && trial < 4; trial++)
                check_design(builtin->design, &random);
        }
    }
}

/* Makes an engine with RIDGEZ_CPU set to the name, and gives its choice of kernel. */
static ridgez_status cpu_of_engine(const char *name, rdz_cpu *cpu)
{
    cr_assert(!setenv("RIDGEZ_CPU", name, 1));
    rdz_engine own = {0};
    const rdz_engine *engine;
    ridgez_status status =
        rdz_builtin_engine(rdz_builtin_by_level(RIDGEZ_LEVEL_FAST, false), NULL, &own, &engine);
    *cpu = own.cpu;
    rdz_engine_free(&own);
    return status;
}

Test(kernels, are_found_by_name)
{
    rdz_cpu fastest = RDZ_CPU_C;
    if (!rdz_cpu_find("avx2", &fastest))
        rdz_cpu_find("neon", &fastest);
    rdz_cpu cpu;
    cr_assert(!cpu_of_engine("", &cpu) && cpu == fastest);
    cr_assert(!cpu_of_engine("c", &cpu) && cpu == RDZ_CPU_C);
    cr_assert_eq(cpu_of_engine("abacus", &cpu), RIDGEZ_ERROR_CPU);
}
