/* Codes the pixels of a bitmap with a model. */
#include "codec/bilevel/pixels.h"

#include "codec/bilevel/adapt/mixer.h"
#include "lib/base/monitor.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIXELS_PER_REPORT = 1 << 15 /* a few hundredths of a second with the slowest model */
};

/* Blank areas mostly stay blank, and a page has too few breaks to learn that cheaply. So format
 * version 2 starts each flag as if it had counted so many breaks and stays. */
static rdz_flag usual_flag(unsigned kind)
{
    if ((kind & RDZ_BLANK_LAST_OF_RUN) == RDZ_BLANK_LAST_OF_RUN)
        return (rdz_flag){{32, 0}};
    if ((kind & RDZ_BLANK_WITHIN_RUN) == RDZ_BLANK_WITHIN_RUN)
        return (rdz_flag){{4, 16}};
    return (rdz_flag){{0, kind & (RDZ_BLANK_GIVEN_BREAKS | RDZ_BLANK_INK) ? 8 : 48}};
}

static void free_pass(rdz_pass *pass)
{
    rdz_walk_free(&pass->walk);
    free(pass->learner_weights);
    free(pass->second_heads);
    free(pass->tracker);
    free(pass->mixer);
    free(pass);
}

/* Zeroed, and aligned for vectors. */
static void *allocate(size_t size)
{
    size = rdz_round_up((unsigned)size, RDZ_CACHE_LINE);
    void *memory = aligned_alloc(RDZ_CACHE_LINE, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static rdz_pass *create_pass(const rdz_engine *engine, uint32_t width)
{
    const rdz_design *design = &engine->design;
    rdz_pass *pass =
        allocate(sizeof *pass + (design->wide_rate ? sizeof *pass->wide << RDZ_WIDE_BITS : 0));
    if (!pass)
        return NULL;
    size_t set_size = sizeof(int16_t) * rdz_design_learner_blocks(design) * RDZ_UNIT_BLOCK;
    if ((design->banks &&
         !(pass->learner_weights = allocate(set_size * RDZ_BANK_SETS * design->banks))) ||
        (design->head_rate &&
         !(pass->second_heads = allocate(RDZ_SECOND_HEAD_SETS * sizeof *pass->second_heads))) ||
        (design->deep &&
         !(pass->tracker = calloc(rdz_track_count(width), sizeof *pass->tracker))) ||
        (design->mixed &&
         !(pass->mixer = rdz_mixer_create(design->eager, rdz_shape_is_channel(&design->shape))))) {
        free_pass(pass);
        return NULL;
    }
    pass->engine = engine;
    rdz_curve_fill(pass->curve, design->near_rate, design->wide_rate);
    for (size_t i = 0, size = rdz_shape_table_size(&design->shape); i < size; i++)
        pass->near[i] = rdz_model_logit(engine->model.table, i);
    for (unsigned kind = 0; design->revised && kind < RDZ_BLANK_FLAGS; kind++)
        pass->stays[kind] = usual_flag(kind);
    return pass;
}

/* With no map, the map's and the page's features hold for a whole row, and few of them change from
 * one row to the next. So their products are kept within the first layer's biases. */
static void update_row_biases(rdz_pass *pass)
{
    const rdz_net *net = &pass->engine->net;
    const rdz_net_plan plan = rdz_design_plan(&pass->engine->design);
    if (pass->walk.y == 0)
        memcpy(pass->row_biases, net->layers[0].biases,
               sizeof(int32_t) * plan.blocks[0] * RDZ_UNIT_BLOCK);
    for (size_t i = 0; i < RDZ_ROW_FEATURES; i++) {
        uint8_t feature = i < RDZ_MAP_FEATURES
                              ? RDZ_MID_INPUT
                              : pass->walk.texture.page_features[i - RDZ_MAP_FEATURES];
        if (feature != pass->row_features[i])
            rdz_net_add_feature(net, &plan, i, feature - pass->row_features[i], pass->row_biases);
        pass->row_features[i] = feature;
    }
}

static void code_row(rdz_pass *pass, const ridgez_bitmap *bitmap, float *costs)
{
    uint32_t y = pass->walk.y;
    pass->costs = costs ? costs + (size_t)y * bitmap->width : NULL;
    pass->row = rdz_bitmap_row(bitmap, y);
    pass->cursor = rdz_walk_row_start(&pass->walk);
    pass->broken_run_end = 0;
    if (rdz_has_row_biases(pass, &pass->engine->design))
        update_row_biases(pass);
    pass->engine->code_row(pass);
    if (pass->tracker)
        rdz_tracker_next_row(pass->tracker, bitmap->width);
    if (!pass->coder.writer) {
        size_t stride = rdz_bitmap_stride(bitmap);
        uint8_t *row = memcpy(rdz_bitmap_row(bitmap, y), pass->walk.rows[1], stride);
        row[stride - 1] &= rdz_bitmap_tail_mask(bitmap);
    }
}

ridgez_status rdz_report_rows(const ridgez_monitor *monitor, const rdz_coder *coder, uint32_t rows,
                              const ridgez_bitmap *bitmap)
{
    if (!monitor || (rows % (1 + PIXELS_PER_REPORT / bitmap->width) && rows < bitmap->height))
        return RIDGEZ_OK;
    return rdz_progress(monitor, coder->writer ? "coding" : "decoding", rows, bitmap->height);
}

ridgez_status rdz_code_pixels(rdz_coder *coder, const rdz_engine *engine, const rdz_scene *scene,
                              const ridgez_bitmap *bitmap, float *costs)
{
    rdz_pass *pass = create_pass(engine, scene->width);
    if (!pass)
        return RIDGEZ_ERROR_MEMORY;
    pass->coder = *coder;
    ridgez_status status = rdz_walk_start(&pass->walk, &engine->model.shape, scene);
    while (!status && pass->walk.y < scene->height && !rdz_coder_failed(&pass->coder)) {
        code_row(pass, bitmap, costs);
        status = rdz_report_rows(scene->monitor, coder, pass->walk.y, bitmap);
    }
    *coder = pass->coder;
    free_pass(pass);
    return status;
}
