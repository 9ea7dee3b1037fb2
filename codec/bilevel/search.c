/* The encoder's search for the smallest payload. */
#include "codec/bilevel/search.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/orientation/omap.h"

enum {
    SAMPLE_ROWS = 24,
    SAMPLE_SHARE = 16
};

typedef struct {
    rdz_setup setup;
    const ridgez_bitmap *bitmap;
    rdz_plan plan;
    ridgez_buffer best;
    ridgez_status status;
} search;

/* Whether it is the best so far. */
static bool attempt(search *self, bool inverted, unsigned cell_bits)
{
    self->plan.inverted = inverted;
    self->plan.cell_bits = cell_bits;
    ridgez_buffer payload = {0};
    if (!self->status)
        self->status = rdz_payload_encode(&self->setup, self->bitmap, &self->plan, &payload);
    bool better = !self->status && (!self->best.data || payload.size < self->best.size);
    ridgez_buffer_free(better ? &self->best : &payload);
    if (better)
        self->best = payload;
    return better;
}

/* Light ridges come on a dark ground, or fill the picture to its border. */
static bool may_be_inverted(const ridgez_bitmap *bitmap)
{
    uint32_t width = bitmap->width, height = bitmap->height, ink = 0;
    for (uint32_t x = 0; x < width; x++)
        ink += (uint32_t)ridgez_bitmap_get(bitmap, x, 0) + ridgez_bitmap_get(bitmap, x, height - 1);
    for (uint32_t y = 0; y < height; y++)
        ink += (uint32_t)ridgez_bitmap_get(bitmap, 0, y) + ridgez_bitmap_get(bitmap, width - 1, y);
    return 3 * ink > 2 * (width + height);
}

/* A band across the middle is coded both ways, in a small part of the time of the whole. */
static bool better_inverted(search *self)
{
    ridgez_bitmap band = *self->bitmap;
    int32_t height = (int32_t)band.height;
    band.height = (uint32_t)rdz_min(height, rdz_max(SAMPLE_ROWS, height / SAMPLE_SHARE));
    band.bits = rdz_bitmap_row(&band, ((uint32_t)height - band.height) / 2);
    search sample = *self;
    sample.bitmap = &band;
    sample.setup.monitor = NULL;
    attempt(&sample, false, 0);
    bool inverted = attempt(&sample, true, 0);
    ridgez_buffer_free(&sample.best);
    self->status = sample.status;
    return inverted;
}

ridgez_status rdz_search_payload(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                 ridgez_omap omap, const rdz_plan *plan, ridgez_buffer *payload)
{
    const rdz_shape *shape = &setup->engine->model.shape;
    if (shape->flags & RDZ_SHAPE_NO_MAP)
        omap = RIDGEZ_OMAP_NONE;
    search self = {*setup, bitmap, *plan, {0}, RIDGEZ_OK};
    bool inverted = may_be_inverted(bitmap) && better_inverted(&self);
    if (omap != RIDGEZ_OMAP_CODED)
        attempt(&self, inverted, 0);
    /* The paper's models learn with maps of several sizes. */
    for (unsigned bits = RDZ_OMAP_FINEST; omap != RIDGEZ_OMAP_NONE && bits <= RDZ_OMAP_COARSEST;
         bits++)
        if (bits == rdz_shape_cell_bits(shape) || shape->flags & RDZ_SHAPE_BARE)
            attempt(&self, inverted, bits);
    if (self.status)
        ridgez_buffer_free(&self.best);
    *payload = self.best;
    return self.status;
}
