/* A page's payload. Its syntax is written once, for both directions. */
#include "codec/bilevel/payload.h"

#include "codec/bilevel/counting.h"
#include "codec/bilevel/omap_code.h"
#include "codec/bilevel/pixels.h"
#include "codec/coder/symbols.h"
#include "codec/stream/payload/warp_code.h"
#include "lib/base/bitmap.h"

enum {
    DEFORM_BITS = 3,
    /* A quick estimate looks at one row in so many. A prime meets all the rows of a dither. */
    QUICK_SPACING = 11,
    CLEARLY_GOOD_PERCENT = 80
};

_Static_assert(RIDGEZ_MAX_DEFORM < 1 << DEFORM_BITS, "the radius fits its field");

typedef struct {
    const rdz_setup *setup;
    rdz_coder coder;
    rdz_plan plan;
    rdz_omap map;
    rdz_reference reference;
    rdz_account *account; /* may be NULL */
} payload_state;

static ridgez_status code_reference(payload_state *state, rdz_scene *scene)
{
    rdz_coder *coder = &state->coder;
    rdz_plan *plan = &state->plan;
    bool revised = state->setup->revised;
    if (!revised || rdz_code_rare(coder, plan->deform))
        scene->deform = (int32_t)rdz_code_bits(coder, (uint32_t)plan->deform, DEFORM_BITS);
    if (!(revised ? rdz_code_warp : rdz_code_warp_1)(coder, &plan->warp))
        return coder->writer ? RIDGEZ_ERROR_ARGUMENT : RIDGEZ_ERROR_DAMAGED;
    rdz_warp warp = plan->warp;
    warp.negated ^= plan->inverted;
    scene->reference = &state->reference;
    return rdz_reference_warp(&state->reference, scene->width, scene->height, &warp,
                              state->setup->given);
}

/* The bitmap has its colours as the model sees them. */
static ridgez_status code_by_network(payload_state *state, const ridgez_bitmap *bitmap)
{
    const rdz_setup *setup = state->setup;
    rdz_coder *coder = &state->coder;
    rdz_account *account = state->account;
    rdz_engine engine = *setup->engine; /* the same weights, under the page's design */
    if (setup->revised)
        engine.design = rdz_revised_design(engine.design);
    if (state->plan.statistics)
        engine.design.mixed = engine.design.eager = true;
    rdz_scene scene = {.width = bitmap->width,
                       .height = bitmap->height,
                       .map = &state->map,
                       .monitor = setup->monitor};

    state->plan.inverted = setup->revised ? rdz_code_rare(coder, state->plan.inverted)
                                          : rdz_code_bits(coder, state->plan.inverted, 1);
    coder->ideal_bits = account ? &account->warp_bits : NULL;
    ridgez_status status = setup->given ? code_reference(state, &scene) : RIDGEZ_OK;
    coder->ideal_bits = account ? &account->map_bits : NULL;
    if (!status && (!setup->revised || rdz_code_rare(coder, state->map.cell_bits)))
        status = rdz_code_omap(coder, &state->map, bitmap->width, bitmap->height);
    coder->ideal_bits = account ? &account->pixel_bits : NULL;
    return status
               ? status
               : rdz_code_pixels(coder, &engine, &scene, bitmap, account ? account->costs : NULL);
}

static ridgez_status code_payload(payload_state *state, const ridgez_bitmap *bitmap)
{
    const rdz_design *design = &state->setup->engine->design;
    rdz_coder *coder = &state->coder;
    rdz_account *account = state->account;
    rdz_plan *plan = &state->plan;
    coder->ideal_bits = account ? &account->pixel_bits : NULL;
    plan->statistics = state->setup->revised && rdz_design_adapts(design) &&
                       rdz_code_bits(coder, plan->statistics, 1);
    ridgez_status status = plan->statistics && rdz_design_counts(design)
                               ? rdz_code_by_counts(coder, bitmap, state->setup->monitor,
                                                    account ? account->costs : NULL)
                               : code_by_network(state, bitmap);
    if (!status && !rdz_coder_finish(coder))
        status = coder->writer ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;
    return status;
}

/* A quick estimate serves at the fast level, and for a page that the network alone has coded in
 * clearly fewer bytes. Otherwise a few percent matter, and all rows are counted. */
static uint64_t estimate_counted(const payload_state *state, const ridgez_bitmap *bitmap)
{
    if (state->setup->given)
        return rdz_estimate_by_counts(bitmap, &state->reference, 1);
    uint64_t quick = rdz_estimate_by_counts(bitmap, NULL, QUICK_SPACING);
    bool enough = rdz_design_counts(&state->setup->engine->design) ||
                  100 * (uint64_t)state->coder.writer->size < CLEARLY_GOOD_PERCENT * quick;
    return enough ? quick : rdz_estimate_by_counts(bitmap, NULL, 1);
}

static void free_state(payload_state *state)
{
    rdz_omap_free(&state->map);
    rdz_reference_free(&state->reference);
}

ridgez_status rdz_payload_encode(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                 const rdz_plan *plan, ridgez_buffer *payload, uint64_t *counted)
{
    *payload = (ridgez_buffer){0};
    rdz_writer writer = {0};
    payload_state state = {.setup = setup, .coder = rdz_encoder(&writer), .plan = *plan};
    bool quick = rdz_design_counts(&setup->engine->design);
    ridgez_bitmap inverse = {0};
    ridgez_status status = RIDGEZ_OK;
    if (plan->inverted && !(plan->statistics && quick)) {
        status = rdz_bitmap_copy(&inverse, bitmap);
        rdz_bitmap_invert(&inverse);
        bitmap = &inverse;
    }
    if (!status && plan->cell_bits)
        status = rdz_omap_estimate(&state.map, bitmap, plan->cell_bits);
    if (!status)
        status = code_payload(&state, bitmap);
    if (!status && counted)
        *counted = estimate_counted(&state, bitmap);
    if (!status)
        status = rdz_writer_finish(&writer, payload);
    rdz_writer_free(&writer);
    ridgez_bitmap_free(&inverse);
    free_state(&state);
    return status;
}

ridgez_status rdz_payload_decode(const rdz_setup *setup, const uint8_t *payload, size_t size,
                                 ridgez_bitmap *bitmap, rdz_account *account)
{
    payload_state state = {.setup = setup, .coder = rdz_decoder(payload, size), .account = account};
    ridgez_status status = code_payload(&state, bitmap);
    if (!status && state.plan.inverted)
        rdz_bitmap_invert(bitmap);
    if (account)
        account->cell_bits = state.map.cell_bits;
    free_state(&state);
    return status;
}
