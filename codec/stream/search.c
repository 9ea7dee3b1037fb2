/* The encoder's search for the smallest payload. */
#include "codec/stream/search.h"

#include "lib/base/bitmap.h"
#include "lib/orientation/omap.h"

typedef struct {
    const rdz_engine *engine;
    const ridgez_bitmap *bitmap, *given;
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
        self->status =
            rdz_payload_encode(self->engine, self->bitmap, self->given, &self->plan, &payload);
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
        ink += (uint32_t)rdz_bitmap_get(bitmap, x, 0) + rdz_bitmap_get(bitmap, x, height - 1);
    for (uint32_t y = 0; y < height; y++)
        ink += (uint32_t)rdz_bitmap_get(bitmap, 0, y) + rdz_bitmap_get(bitmap, width - 1, y);
    return 3 * ink > 2 * (width + height);
}

ridgez_status rdz_search_payload(const rdz_engine *engine, const ridgez_bitmap *bitmap,
                                 const ridgez_bitmap *given, ridgez_omap omap, const rdz_plan *plan,
                                 ridgez_buffer *payload)
{
    const unsigned usual = RDZ_OMAP_FINEST + 1;
    if (engine->model.shape.flags & RDZ_SHAPE_NO_MAP)
        omap = RIDGEZ_OMAP_NONE;
    search self = {engine, bitmap, given, *plan, {0}, RIDGEZ_OK};
    bool mapped = omap != RIDGEZ_OMAP_NONE, either = may_be_inverted(bitmap);
    attempt(&self, false, mapped ? usual : 0);
    bool inverted = either && attempt(&self, true, mapped ? usual : 0);
    if (mapped && !attempt(&self, inverted, RDZ_OMAP_COARSEST))
        attempt(&self, inverted, RDZ_OMAP_FINEST);
    /* `auto` tries all that the other two modes do, so it is never larger than either. */
    if (omap == RIDGEZ_OMAP_AUTO) {
        attempt(&self, false, 0);
        if (either)
            attempt(&self, true, 0);
    }
    if (self.status)
        ridgez_buffer_free(&self.best);
    *payload = self.best;
    return self.status;
}
