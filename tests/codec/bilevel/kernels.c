/* This CPU's kernel against the plain C one, on models of every shape with random weights. */
#include "tests/support/kernels.h"
#include "codec/bilevel/model/builtin.h"
#include "codec/bilevel/pixels.h"
#include "lib/base/random.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>

enum {
    MOST_WEIGHTS = 1 << 19
};

static rdz_design random_design(rdz_random *random)
{
    rdz_design design = {.layer_count = rdz_random_below(random, RDZ_MAX_LAYERS + 1),
                         .near_rate = rdz_random_below(random, 256),
                         .wide_rate = rdz_random_below(random, 2) * 255,
                         .head_rate = rdz_random_below(random, 256)};
    do {
        unsigned window = rdz_random_below(random, 2) * rdz_random_below(random, 5);
        design.shape = (rdz_shape){1U << rdz_random_below(random, 3),
                                   rdz_random_below(random, 16),
                                   rdz_random_below(random, 12),
                                   window,
                                   window,
                                   window,
                                   0,
                                   rdz_random_below(random, RDZ_SHAPE_FLAGS + 1)};
    } while (!rdz_shape_valid(&design.shape) || rdz_shape_inputs(&design.shape) > RDZ_MAX_UNITS);
    for (unsigned i = 0; i < design.layer_count; i++)
        design.units[i] = 1 + rdz_random_below(random, 140);
    if (rdz_random_below(random, 4) == 0)
        return design;
    design.short_sums = design.layer_count && rdz_random_below(random, 2);
    design = rdz_revised_design(design);
    if (rdz_design_adapts(&design) && rdz_random_below(random, 2))
        design.mixed = design.eager = true;
    return design;
}

/* All parts read the same bytes. At full range they saturate and wrap every sum. */
static ridgez_model model_of(const rdz_design *design, const int8_t *weights)
{
    static const uint8_t biases[4 * RDZ_MAX_UNITS];
    ridgez_model model = {design->shape,
                          design->near_rate,
                          design->wide_rate,
                          design->head_rate,
                          design->layer_count,
                          .short_sums = design->short_sums,
                          .head_weights = weights,
                          .head_biases = (const uint8_t *)weights,
                          .table = (const uint8_t *)weights};
    for (unsigned i = 0; i < design->layer_count; i++)
        model.layers[i] = (rdz_layer){i ? design->units[i - 1] : rdz_shape_inputs(&design->shape),
                                      design->units[i], weights + i, biases};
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
    rdz_reference reference;
    rdz_omap map;
    cr_assert(!rdz_reference_warp(&reference, width, height, &RDZ_IDENTITY_WARP, &bitmap));
    cr_assert(!rdz_omap_estimate(&map, &bitmap, RDZ_OMAP_FINEST));
    const rdz_scene scene = {width, height, &map, &reference, 1, NULL};

    rdz_engine engine;
    cr_assert(!rdz_engine_create(&engine, &model));
    engine.design = *design;
    rdz_kernel *const kernels[] = {rdz_kernel_c, rdz_kernel_find(NULL)};
    rdz_writer codes[2] = {0};
    for (int i = 0; i < 2; i++) {
        engine.code_row = kernels[i];
        rdz_coder coder = rdz_encoder(codes + i);
        cr_assert(!rdz_code_pixels(&coder, &engine, &scene, &bitmap, NULL) &&
                  rdz_coder_finish(&coder));
    }
    cr_assert(codes[0].size == codes[1].size &&
              !memcmp(codes[0].data, codes[1].data, codes[0].size));
    rdz_coder decoder = rdz_decoder(codes[0].data, codes[0].size);
    cr_assert(!rdz_code_pixels(&decoder, &engine, &scene, &copy, NULL) &&
              rdz_bitmap_equal(&bitmap, &copy));
    rdz_writer_free(codes);
    rdz_writer_free(codes + 1);
    rdz_engine_free(&engine);
    rdz_omap_free(&map);
    rdz_reference_free(&reference);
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

static const struct {
    const rdz_design *design;
    unsigned model;
    bool channel;
} tuned[] = {
    {&rdz_fast_design, RDZ_MODEL_FAST_1, false},
    {&rdz_default_design, RDZ_MODEL_DEFAULT_1, false},
    {&rdz_revised_fast, RDZ_MODEL_FAST, false},
    {&rdz_revised_default, RDZ_MODEL_DEFAULT, false},
    {&rdz_revised_best, RDZ_MODEL_BEST, false},
    {&rdz_revised_default_channel, RDZ_MODEL_DEFAULT, true},
};

Test(kernels, agree_on_the_designs_with_tuned_loops)
{
    need_a_vector_kernel();
    for (uint64_t seed = 0; seed < 4 * RDZ_COUNT(tuned); seed++)
        check_design(tuned[seed % RDZ_COUNT(tuned)].design, &(rdz_random){seed});
}

/* Or they would fall back on the slow loop, unnoticed. */
Test(kernels, the_tuned_loops_are_for_built_in_models)
{
    for (size_t i = 0; i < RDZ_COUNT(tuned); i++) {
        ridgez_model model;
        rdz_engine engine;
        cr_assert(!rdz_builtin_model(tuned[i].model, tuned[i].channel, &model) &&
                  !rdz_engine_create(&engine, &model));
        rdz_design design =
            tuned[i].model < RDZ_MODEL_FAST ? engine.design : rdz_revised_design(engine.design);

        cr_assert_arr_eq(&design, tuned[i].design, sizeof design, "design %zu", i);
        rdz_engine_free(&engine);
    }
}

Test(kernels, are_found_by_name)
{
    cr_assert_eq(rdz_kernel_find("c"), rdz_kernel_c);
    cr_assert_null(rdz_kernel_find("abacus"));
    rdz_kernel *vector =
        rdz_kernel_find("avx2") ? rdz_kernel_find("avx2") : rdz_kernel_find("neon");
    cr_assert_eq(rdz_kernel_find(NULL), vector ? vector : rdz_kernel_c);
}
