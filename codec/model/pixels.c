/* Codes the pixels of a bitmap with a model. */
#include "codec/model/pixels.h"

#include "codec/coder/symbols.h"
#include "lib/base/bitmap.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    rdz_coder *coder;
    rdz_predictor *predictor;
    rdz_walk walk;
    rdz_flag breaks[RDZ_BLANK_KINDS];
    rdz_net_input input;
} pass;

static unsigned code_step(pass *self, unsigned pixels)
{
    int blank = rdz_walk_blank(&self->walk);
    if (blank != RDZ_NOT_BLANK) {
        unsigned same = rdz_walk_blank_pixels(&self->walk, blank);
        if (!rdz_code_flag(self->coder, self->breaks + blank, pixels != same))
            return same;
    }
    rdz_walk_gather(&self->walk, &self->input);
    return rdz_code_step(self->predictor, self->coder, &self->input, pixels,
                         rdz_walk_count(&self->walk));
}

static void code_row(pass *self, const ridgez_bitmap *bitmap, float *costs)
{
    rdz_walk *walk = &self->walk;
    const rdz_coder *coder = self->coder;
    uint32_t y = walk->y;
    while (walk->y == y) {
        double before = costs ? *coder->ideal_bits : 0;
        unsigned pixels = code_step(self, coder->writer ? rdz_walk_read(walk, bitmap) : 0);
        for (unsigned i = 0, count = rdz_walk_count(walk); costs && i < count; i++)
            costs[(size_t)y * bitmap->width + walk->x + i] =
                (float)((*coder->ideal_bits - before) / count);
        rdz_walk_advance(walk, pixels);
    }
    if (!coder->writer) {
        size_t stride = rdz_bitmap_stride(bitmap);
        uint8_t *row = memcpy(rdz_bitmap_row(bitmap, y), rdz_walk_last_row(walk), stride);
        row[stride - 1] &= rdz_bitmap_tail_mask(bitmap);
    }
}

ridgez_status rdz_code_pixels(rdz_coder *coder, const rdz_engine *engine, const rdz_scene *scene,
                              const ridgez_bitmap *bitmap, float *costs)
{
    pass self = {.coder = coder, .predictor = rdz_predictor_create(engine)};
    ridgez_status status = self.predictor ? rdz_walk_start(&self.walk, &engine->model.shape, scene)
                                          : RIDGEZ_ERROR_MEMORY;
    while (!status && self.walk.y < scene->height && !rdz_coder_failed(coder))
        code_row(&self, bitmap, costs);
    rdz_walk_free(&self.walk);
    free(self.predictor);
    return status;
}
