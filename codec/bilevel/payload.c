/* Today's syntax of a bi-level payload, and the encoder and decoder that run a syntax. */
#include "codec/bilevel/payload.h"

#include "codec/bilevel/pixels.h"
#include "codec/coder/symbols.h"
#include "codec/stream/payload/warp_code.h"
#include "lib/base/bitmap.h"

enum {
    /* A quick estimate looks at one row in so many. A prime meets all the rows of a dither. */
    QUICK_SPACING = 11,
    /* Under this share of the quick estimate, the network has clearly done well. */
    CLEARLY_GOOD_PERCENT = 80
};

_Static_assert(RIDGEZ_MAX_DEFORM < 1 << RDZ_DEFORM_BITS, "the deformation's reach fits its field");

ridgez_status rdz_bilevel_run_network(rdz_bilevel_payload *payload, const rdz_design *design,
                                      const ridgez_bitmap *bitmap)
{
    const rdz_bilevel_setup *setup = payload->setup;
    rdz_scene scene = {.width = bitmap->width,
                       .height = bitmap->height,
                       .map = &payload->map,
                       .given_map = setup->given_map,
                       .monitor = setup->monitor};
    if (setup->reference) {
        rdz_warp warp = payload->choices.warp;
        warp.negated ^= payload->choices.inverted; /* the reference is inverted with the page */
        warp.band = setup->warp_band;
        ridgez_status status = rdz_warped_from_reference(&payload->warped, bitmap->width,
                                                         bitmap->height, &warp, setup->reference);
        if (status)
            return status;
        scene.reference = &payload->warped;
        scene.deform = payload->choices.deform;
    }
    payload->coder.ideal_bits = payload->pixel_bits;
    return rdz_code_pixels(&payload->coder, setup->engine, design, &scene, bitmap, payload->costs);
}

static bool by_counts_alone(const rdz_bilevel_setup *setup, const rdz_bilevel_choices *choices)
{
    return choices->statistics && setup->design.statistics == RDZ_STATISTICS_BY_COUNTS;
}

ridgez_status rdz_bilevel_syntax_v2(rdz_bilevel_payload *payload, const ridgez_bitmap *bitmap)
{
    const rdz_bilevel_setup *setup = payload->setup;
    rdz_coder *coder = &payload->coder;
    rdz_bilevel_choices *choices = &payload->choices;

    coder->ideal_bits = payload->pixel_bits;
    if (setup->design.statistics == RDZ_STATISTICS_NEVER)
        choices->statistics = false;
    else
        choices->statistics = rdz_code_bits(coder, choices->statistics, 1);
    if (by_counts_alone(setup, choices))
        return rdz_code_by_counts(coder, bitmap, setup->monitor, payload->costs);
    choices->inverted = rdz_code_rare(coder, choices->inverted);

    if (setup->reference) {
        coder->ideal_bits = payload->warp_bits;
        if (rdz_code_rare(coder, choices->deform != 0))
            choices->deform =
                (int32_t)rdz_code_bits(coder, (uint32_t)choices->deform, RDZ_DEFORM_BITS);
        if (!rdz_code_warp(coder, &choices->warp))
            return rdz_bilevel_invalid_warp(payload);
    }

    coder->ideal_bits = payload->map_bits;
    if (rdz_code_rare(coder, payload->map.cell_bits != 0)) {
        ridgez_status status = rdz_code_omap(coder, &payload->map, bitmap->width, bitmap->height);
        if (status)
            return status;
    }

    rdz_design design = setup->design;
    if (choices->statistics)
        design.mixer = RDZ_MIXER_FROM_COUNTS;
    return rdz_bilevel_run_network(payload, &design, bitmap);
}

static ridgez_status code_payload(rdz_bilevel_payload *payload, const ridgez_bitmap *bitmap)
{
    ridgez_status status = payload->setup->syntax(payload, bitmap);
    if (status)
        return status;
    if (!rdz_coder_finish(&payload->coder))
        return payload->coder.writer ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}

static void free_payload(rdz_bilevel_payload *payload)
{
    rdz_omap_free(&payload->map);
    rdz_warped_free(&payload->warped);
}

/* For a page that has just been encoded. A quick estimate serves at the fast level, and wherever
 * the network has clearly done well. Otherwise a few percent matter, and all rows are counted. */
static uint64_t estimate_bytes_by_counts(const rdz_bilevel_payload *payload,
                                         const ridgez_bitmap *bitmap)
{
    if (payload->setup->reference)
        return rdz_estimate_by_counts(bitmap, &payload->warped, 1);
    const uint64_t quick = rdz_estimate_by_counts(bitmap, NULL, QUICK_SPACING);
    const uint64_t coded = payload->coder.writer->size;
    if (payload->setup->design.statistics == RDZ_STATISTICS_BY_COUNTS)
        return quick;
    if (100 * coded < CLEARLY_GOOD_PERCENT * quick)
        return quick;
    return rdz_estimate_by_counts(bitmap, NULL, 1);
}

/* The bitmap has its colours as the model sees them. */
static ridgez_status encode_bitmap(const rdz_bilevel_setup *setup, const ridgez_bitmap *bitmap,
                                   const rdz_bilevel_choices *choices, ridgez_buffer *code,
                                   uint64_t *bytes_by_counts)
{
    rdz_writer writer = {0};
    rdz_bilevel_payload payload = {
        .setup = setup, .coder = rdz_encoder(&writer), .choices = *choices};
    ridgez_status status = RIDGEZ_OK;
    if (choices->cell_bits)
        status = rdz_omap_estimate(&payload.map, bitmap, choices->cell_bits);
    if (!status)
        status = code_payload(&payload, bitmap);
    if (!status && bytes_by_counts)
        *bytes_by_counts = estimate_bytes_by_counts(&payload, bitmap);
    if (!status)
        status = rdz_writer_finish(&writer, code);
    rdz_writer_free(&writer);
    free_payload(&payload);
    return status;
}

ridgez_status rdz_bilevel_encode(const rdz_bilevel_setup *setup, const ridgez_bitmap *bitmap,
                                 const rdz_bilevel_choices *choices, ridgez_buffer *code,
                                 uint64_t *bytes_by_counts)
{
    *code = (ridgez_buffer){0};
    /* Counts treat both colours alike, so their payload has no field for the polarity. */
    if (!choices->inverted || by_counts_alone(setup, choices))
        return encode_bitmap(setup, bitmap, choices, code, bytes_by_counts);
    ridgez_bitmap inverse = {0};
    ridgez_status status = rdz_bitmap_copy(&inverse, bitmap);
    if (!status) {
        rdz_bitmap_invert(&inverse);
        status = encode_bitmap(setup, &inverse, choices, code, bytes_by_counts);
    }
    ridgez_bitmap_free(&inverse);
    return status;
}

ridgez_status rdz_bilevel_decode(const rdz_bilevel_setup *setup, const uint8_t *code, size_t size,
                                 ridgez_bitmap *bitmap, rdz_account *account)
{
    rdz_bilevel_payload payload = {.setup = setup, .coder = rdz_decoder(code, size)};
    if (account) {
        payload.warp_bits = &account->warp_bits;
        payload.map_bits = &account->map_bits;
        payload.pixel_bits = &account->pixel_bits;
        payload.costs = account->costs;
    }
    ridgez_status status = code_payload(&payload, bitmap);
    if (!status && payload.choices.inverted)
        rdz_bitmap_invert(bitmap);
    if (account)
        account->cell_bits = payload.map.cell_bits;
    free_payload(&payload);
    return status;
}
