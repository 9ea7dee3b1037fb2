/* The encoder's search for a small payload. A print is coded once: its polarity and its map are
 * chosen on a sample. Only a picture on which the network does poorly is coded a second time. */
#include "codec/bilevel/search.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/print/omap.h"

/* The format fixes none of these. */
enum {
    /* A sample is a band across the middle: a sixteenth of the page, or at least so many rows. */
    SAMPLE_SHARE = 16,
    POLARITY_ROWS = 24,
    MAP_ROWS = 1 << RDZ_OMAP_COARSEST,
    /* The page's statistics are tried if the network takes over this many hundredths of what counts
     * are estimated to. On prints it takes 55 to 90, and the fast one a little more. */
    POOR_PERCENT = 95,
    POOR_QUICK_PERCENT = 98,
    SLACK_BYTES = 16, /* beyond that, or every blank page would be coded twice */
    /* They are slower to decode, so they must save a hundredth. */
    LEAST_SAVING_SHARE = 100
};

static ridgez_bitmap sample_of(const ridgez_bitmap *bitmap, int32_t least_rows)
{
    ridgez_bitmap band = *bitmap;
    int32_t height = (int32_t)band.height;
    band.height = (uint32_t)rdz_min(height, rdz_max(least_rows, height / SAMPLE_SHARE));
    band.bits = rdz_bitmap_row(bitmap, (bitmap->height - band.height) / 2);
    return band;
}

/* Keeps in `best` whichever of the plans codes the sample smallest; of equal ones, the first. */
static ridgez_status choose_plan(const rdz_setup *setup, ridgez_bitmap sample,
                                 const rdz_plan *plans, size_t count, rdz_plan *best)
{
    rdz_setup silent = *setup;
    silent.monitor = NULL;
    size_t least = SIZE_MAX;
    *best = plans[0];
    for (size_t i = 0; count > 1 && i < count; i++) {
        ridgez_buffer payload;
        ridgez_status status = rdz_payload_encode(&silent, &sample, plans + i, &payload, NULL);
        if (status)
            return status;
        if (payload.size < least) {
            least = payload.size;
            *best = plans[i];
        }
        ridgez_buffer_free(&payload);
    }
    return RIDGEZ_OK;
}

/* Light ridges come on a dark ground, or fill the picture to its border: over a third is ink. */
static bool may_be_inverted(const ridgez_bitmap *bitmap)
{
    uint32_t width = bitmap->width, height = bitmap->height, ink = 0;
    for (uint32_t x = 0; x < width; x++)
        ink += (uint32_t)ridgez_bitmap_get(bitmap, x, 0) + ridgez_bitmap_get(bitmap, x, height - 1);
    for (uint32_t y = 0; y < height; y++)
        ink += (uint32_t)ridgez_bitmap_get(bitmap, 0, y) + ridgez_bitmap_get(bitmap, width - 1, y);
    return 3 * ink > 2 * (width + height);
}

static ridgez_status choose_polarity(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                     rdz_plan *plan)
{
    if (!may_be_inverted(bitmap))
        return RIDGEZ_OK;
    rdz_plan plans[] = {*plan, *plan};
    plans[0].inverted = true; /* it wins a tie, since its flag weighs too much in a sample */
    return choose_plan(setup, sample_of(bitmap, POLARITY_ROWS), plans, RDZ_COUNT(plans), plan);
}

static ridgez_status choose_map(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                ridgez_omap omap, rdz_plan *plan)
{
    const rdz_shape *shape = &setup->engine->design.shape;
    if (omap == RIDGEZ_OMAP_NONE || shape->flags & RDZ_SHAPE_NO_MAP)
        return RIDGEZ_OK;
    rdz_plan plans[1 + RDZ_OMAP_COARSEST - RDZ_OMAP_FINEST + 1] = {*plan};
    size_t count = omap == RIDGEZ_OMAP_AUTO;
    /* The paper's models learn with maps of several sizes. They exist to be measured, so they get
     * the whole page as their sample. */
    bool bare = shape->flags & RDZ_SHAPE_BARE;
    for (unsigned bits = RDZ_OMAP_FINEST; bits <= RDZ_OMAP_COARSEST; bits++)
        if (bare || bits == rdz_shape_cell_bits(shape)) {
            plans[count] = *plan;
            plans[count++].cell_bits = bits;
        }
    return choose_plan(setup, bare ? *bitmap : sample_of(bitmap, MAP_ROWS), plans, count, plan);
}

/* Codes the page again with its own statistics, and keeps that if it saves enough. */
static ridgez_status try_statistics(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                    rdz_plan plan, ridgez_buffer *payload)
{
    ridgez_buffer other;
    plan.statistics = true;
    ridgez_status status = rdz_payload_encode(setup, bitmap, &plan, &other, NULL);
    bool mixed_anyway = rdz_revised_design(setup->engine->design).mixed;
    bool better = !status &&
                  other.size + (mixed_anyway ? 0 : other.size / LEAST_SAVING_SHARE) < payload->size;
    ridgez_buffer_free(status || better ? payload : &other);
    if (better)
        *payload = other;
    return status;
}

ridgez_status rdz_search_payload(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                 ridgez_omap omap, const rdz_plan *start, ridgez_buffer *payload)
{
    const rdz_design *design = &setup->engine->design;
    rdz_plan plan = *start;
    *payload = (ridgez_buffer){0};
    ridgez_status status = choose_polarity(setup, bitmap, &plan);
    if (!status)
        status = choose_map(setup, bitmap, omap, &plan);
    if (status)
        return status;
    bool quick = rdz_design_counts(design);
    if (!rdz_design_adapts(design))
        return rdz_payload_encode(setup, bitmap, &plan, payload, NULL);
    uint64_t counted = 0;
    status = rdz_payload_encode(setup, bitmap, &plan, payload, &counted);
    uint64_t tolerated = counted * (quick ? POOR_QUICK_PERCENT : POOR_PERCENT) / 100 + SLACK_BYTES;
    if (status || payload->size <= tolerated)
        return status;
    return try_statistics(setup, bitmap, plan, payload);
}
