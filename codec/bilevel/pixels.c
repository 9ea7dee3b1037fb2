/* Codes a page's pixels by a network: sets up a pass, and has this CPU's kernel code each row. */
#include "codec/bilevel/pixels.h"

#include "codec/bilevel/kernel/pass.h"
#include "lib/base/monitor.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIXELS_PER_REPORT = 1 << 15 /* a few hundredths of a second with the slowest model */
};

static rdz_row_coder *const kernels[RDZ_CPU_COUNT] = {
    [RDZ_CPU_C] = rdz_bilevel_kernel_c,
#ifdef HAVE_X86
    [RDZ_CPU_AVX2] = rdz_bilevel_kernel_avx2,
#endif
#ifdef HAVE_ARM64
    [RDZ_CPU_NEON] = rdz_bilevel_kernel_neon,
#endif
};

static rdz_flag flag_that_counted(uint32_t breaks, uint32_t stays)
{
    return (rdz_flag){.counts = {breaks, stays}};
}

/* Blank areas mostly stay blank, and a page has too few breaks to learn that cheaply. So each flag
 * starts as if it had counted some steps already. The format fixes the counts. */
static void start_blank_flags(rdz_blank_flags *blanks)
{
    for (int ref_breaks = 0; ref_breaks < 2; ref_breaks++) {
        for (int kind = 0; kind < RDZ_BLANK_KINDS; kind++) {
            bool less_sure = ref_breaks || kind & RDZ_BLANK_INK;
            blanks->stay[kind][ref_breaks] = flag_that_counted(0, less_sure ? 8 : 48);
        }
        for (int colour = 0; colour < 2; colour++) {
            blanks->run[colour][ref_breaks] = blanks->stay[colour * RDZ_BLANK_INK][ref_breaks];
            blanks->within[colour][ref_breaks] = flag_that_counted(4, 16);
            blanks->last[colour][ref_breaks] = flag_that_counted(32, 0);
        }
    }
}

static void free_pass(rdz_pass *pass)
{
    rdz_walk_free(&pass->walk);
    free(pass->learner.weights);
    free(pass->tracks);
    free(pass->mixer);
    free(pass->curve_bits);
    free(pass->v1_second_heads);
    free(pass);
}

/* Returns false if memory runs out. */
static bool create_stages(rdz_pass *pass, uint32_t width)
{
    const rdz_design *design = &pass->design;
    if (design->learner.used) {
        pass->learner.weights = rdz_vector_calloc(rdz_learner_weights_size(design));
        if (!pass->learner.weights)
            return false;
    }
    if (design->learner.tracker) {
        pass->tracks = calloc(rdz_track_count(width), sizeof *pass->tracks);
        if (!pass->tracks)
            return false;
    }
    if (design->mixer != RDZ_MIXER_NONE) {
        pass->mixer = rdz_mixer_create(design->mixer, rdz_shape_is_channel(&design->shape));
        if (!pass->mixer)
            return false;
    }
    if (design->v1.second_head) {
        pass->v1_second_heads = rdz_vector_calloc(RDZ_SECOND_HEADS * sizeof(rdz_second_head));
        if (!pass->v1_second_heads)
            return false;
    }
    return true;
}

/* Returns false if memory runs out. */
static bool create_curve_bits(rdz_pass *pass)
{
    pass->curve_bits = calloc(RDZ_COUNT(pass->curve), sizeof *pass->curve_bits);
    if (!pass->curve_bits)
        return false;
    for (size_t i = 0; i < RDZ_COUNT(pass->curve); i++) {
        pass->curve_bits[i][false] = rdz_ideal_bits(false, pass->curve[i].chance);
        pass->curve_bits[i][true] = rdz_ideal_bits(true, pass->curve[i].chance);
    }
    return true;
}

/* Returns NULL if memory runs out. */
static rdz_pass *create_pass(const rdz_coder *coder, const rdz_engine *engine,
                             const rdz_design *design, const rdz_scene *scene)
{
    const size_t wide_table_size = design->v1.wide_table ? sizeof(int16_t) << RDZ_WIDE_BITS : 0;
    rdz_pass *pass = rdz_vector_calloc(sizeof *pass + wide_table_size);
    if (!pass)
        return NULL;
    pass->engine = engine;
    pass->design = *design;
    pass->coder = *coder;
    rdz_curve_fill(pass->curve, design->near_rate, design->v1.wide_rate);
    if (!create_stages(pass, scene->width) || (coder->ideal_bits && !create_curve_bits(pass)) ||
        rdz_walk_start(&pass->walk, &design->shape, scene) != RIDGEZ_OK) {
        free_pass(pass);
        return NULL;
    }
    const uint8_t *trained = engine->near_table;
    const size_t trained_size = rdz_shape_table_size(&design->shape);
    for (size_t i = 0; i < trained_size; i++)
        pass->near_table[i] = rdz_model_logit(trained, i);
    if (!design->v1.simple_blanks)
        start_blank_flags(&pass->blanks);
    return pass;
}

/* With no map, the map features and the page features hold for a whole row, and few of them change
 * from one row to the next. So their products are kept within the first layer's biases, and only
 * the changes are added. */
static void update_row_biases(rdz_pass *pass)
{
    const rdz_net *net = &pass->engine->net;
    const rdz_net_sizes sizes = rdz_design_sizes(&pass->design);
    if (pass->walk.y == 0)
        memcpy(pass->row_biases, net->layers[0].biases,
               sizeof *pass->row_biases * sizes.blocks[0] * RDZ_UNIT_BLOCK);
    uint8_t features[RDZ_ROW_FEATURES];
    memset(features, RDZ_MID_INPUT, RDZ_MAP_FEATURES);
    memcpy(features + RDZ_MAP_FEATURES, pass->walk.texture.page_features, RDZ_PAGE_FEATURES);
    for (size_t i = 0; i < RDZ_ROW_FEATURES; i++) {
        int32_t change = features[i] - pass->row_features[i];
        if (change != 0)
            rdz_net_add_feature(net, &sizes, i, change, pass->row_biases);
    }
    memcpy(pass->row_features, features, sizeof features);
}

/* Copies the row that the walk has just finished, without the margin in its last byte. */
static void store_decoded_row(const rdz_walk *walk, const ridgez_bitmap *bitmap, uint32_t y)
{
    const size_t stride = rdz_bitmap_stride(bitmap);
    uint8_t *row = rdz_bitmap_row(bitmap, y);
    memcpy(row, walk->rows[1], stride);
    row[stride - 1] &= rdz_bitmap_tail_mask(bitmap);
}

static void code_row(rdz_pass *pass, const ridgez_bitmap *bitmap, float *costs)
{
    const uint32_t y = pass->walk.y;
    pass->costs = costs ? costs + (size_t)y * bitmap->width : NULL;
    pass->row = rdz_bitmap_row(bitmap, y);
    pass->cursor = rdz_walk_row_start(&pass->walk);
    pass->blanks.run_end = 0;
    if (rdz_has_row_biases(pass, &pass->design))
        update_row_biases(pass);

    kernels[pass->engine->cpu](pass);

    if (pass->design.learner.tracker)
        rdz_tracker_next_row(pass->tracks, bitmap->width);
    if (!pass->coder.writer)
        store_decoded_row(&pass->walk, bitmap, y);
}

ridgez_status rdz_report_rows(const ridgez_monitor *monitor, const rdz_coder *coder, uint32_t rows,
                              const ridgez_bitmap *bitmap)
{
    if (!monitor)
        return RIDGEZ_OK;
    const uint32_t rows_per_report = 1 + PIXELS_PER_REPORT / bitmap->width;
    if (rows % rows_per_report != 0 && rows < bitmap->height)
        return RIDGEZ_OK;
    return rdz_progress(monitor, coder->writer ? "coding" : "decoding", rows, bitmap->height);
}

ridgez_status rdz_code_pixels(rdz_coder *coder, const rdz_engine *engine, const rdz_design *design,
                              const rdz_scene *scene, const ridgez_bitmap *bitmap, float *costs)
{
    rdz_pass *pass = create_pass(coder, engine, design, scene);
    if (!pass)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = RIDGEZ_OK;
    while (!status && pass->walk.y < scene->height && !rdz_coder_failed(&pass->coder)) {
        code_row(pass, bitmap, costs);
        status = rdz_report_rows(scene->monitor, coder, pass->walk.y, bitmap);
    }
    *coder = pass->coder;
    free_pass(pass);
    return status;
}
