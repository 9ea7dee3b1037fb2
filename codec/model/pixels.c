/* Codes the pixels of a bitmap with a model. */
#include "codec/model/pixels.h"

#include "codec/model/pass.h"
#include "lib/base/monitor.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIXELS_PER_REPORT = 1 << 15 /* a few hundredths of a second with the slowest model */
};

static rdz_pass *create_pass(const rdz_engine *engine)
{
    const ridgez_model *model = &engine->model;
    rdz_pass *pass = calloc(1, sizeof *pass + (model->wide_rate ? 2U << RDZ_WIDE_BITS : 0));
    if (!pass)
        return NULL;
    if (model->shape.flags & RDZ_SHAPE_OVERLAP &&
        !(pass->learners = calloc(RDZ_LEARNER_SETS, sizeof *pass->learners))) {
        free(pass);
        return NULL;
    }
    pass->engine = engine;
    rdz_curve_fill(pass->curve, model->near_rate, model->wide_rate);
    for (size_t i = 0, size = rdz_shape_table_size(&model->shape); i < size; i++)
        pass->near[i] = rdz_model_logit(model->table, i);
    return pass;
}

static void code_row(rdz_pass *pass, const ridgez_bitmap *bitmap, float *costs)
{
    uint32_t y = pass->walk.y;
    pass->costs = costs ? costs + (size_t)y * bitmap->width : NULL;
    pass->row = rdz_bitmap_row(bitmap, y);
    pass->cursor = rdz_walk_row_start(&pass->walk);
    pass->engine->code_row(pass);
    const uint8_t *coded = rdz_walk_next_row(&pass->walk);
    if (!pass->coder.writer) {
        size_t stride = rdz_bitmap_stride(bitmap);
        uint8_t *row = memcpy(rdz_bitmap_row(bitmap, y), coded, stride);
        row[stride - 1] &= rdz_bitmap_tail_mask(bitmap);
    }
}

ridgez_status rdz_code_pixels(rdz_coder *coder, const rdz_engine *engine, const rdz_scene *scene,
                              const ridgez_bitmap *bitmap, float *costs)
{
    rdz_pass *pass = create_pass(engine);
    if (!pass)
        return RIDGEZ_ERROR_MEMORY;
    pass->coder = *coder;
    ridgez_status status = rdz_walk_start(&pass->walk, &engine->model.shape, scene);
    const char *stage = coder->writer ? "coding" : "decoding";
    uint32_t rows_per_report = 1 + PIXELS_PER_REPORT / scene->width;
    while (!status && pass->walk.y < scene->height && !rdz_coder_failed(&pass->coder)) {
        code_row(pass, bitmap, costs);
        if (pass->walk.y % rows_per_report == 0 || pass->walk.y == scene->height)
            status = rdz_progress(scene->monitor, stage, pass->walk.y, scene->height);
    }
    *coder = pass->coder;
    rdz_walk_free(&pass->walk);
    free(pass->learners);
    free(pass);
    return status;
}
