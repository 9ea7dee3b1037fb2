/* A page's payload. */
#include "codec/bilevel/payload.h"

#include "codec/coder/symbols.h"
#include "codec/model/pixels.h"
#include "codec/side/omap_code.h"
#include "codec/side/warp_code.h"
#include "lib/base/bitmap.h"

enum {
    DEFORM_BITS = 3
};

_Static_assert(RIDGEZ_MAX_DEFORM < 1 << DEFORM_BITS, "the radius fits its field");

/* Points `bitmap` to a copy with its colours swapped, if the plan says so. */
static ridgez_status set_polarity(const rdz_plan *plan, const ridgez_bitmap **bitmap,
                                  ridgez_bitmap *copy)
{
    *copy = (ridgez_bitmap){0};
    if (!plan->inverted)
        return RIDGEZ_OK;
    ridgez_status status = rdz_bitmap_copy(copy, *bitmap);
    rdz_bitmap_invert(copy);
    *bitmap = copy;
    return status;
}

static ridgez_status code_reference(rdz_coder *coder, const ridgez_bitmap *given, rdz_plan *plan,
                                    rdz_scene *scene, rdz_reference *reference)
{
    scene->deform = (int32_t)rdz_code_bits(coder, (uint32_t)plan->deform, DEFORM_BITS);
    scene->reference = reference;
    if (!rdz_code_warp(coder, &plan->warp))
        return coder->writer ? RIDGEZ_ERROR_ARGUMENT : RIDGEZ_ERROR_DAMAGED;
    ridgez_bitmap inverse;
    ridgez_status status = set_polarity(plan, &given, &inverse);
    if (!status)
        status = rdz_reference_warp(reference, scene->width, scene->height, &plan->warp, given);
    ridgez_bitmap_free(&inverse);
    return status;
}

/* The syntax, in both directions. The bitmap has its colours as the model sees them. */
static ridgez_status code_payload(rdz_coder *coder, const rdz_setup *setup,
                                  const ridgez_bitmap *bitmap, rdz_plan *plan, rdz_omap *map,
                                  rdz_account *account)
{
    rdz_reference reference = {0};
    rdz_scene scene = {bitmap->width, bitmap->height, map, NULL, 0, setup->monitor};
    coder->ideal_bits = account ? &account->pixel_bits : NULL;
    plan->inverted = rdz_code_bits(coder, plan->inverted, 1);
    coder->ideal_bits = account ? &account->warp_bits : NULL;
    ridgez_status status =
        setup->given ? code_reference(coder, setup->given, plan, &scene, &reference) : RIDGEZ_OK;
    coder->ideal_bits = account ? &account->map_bits : NULL;
    if (!status)
        status = rdz_code_omap(coder, map, bitmap->width, bitmap->height);
    coder->ideal_bits = account ? &account->pixel_bits : NULL;
    if (!status)
        status =
            rdz_code_pixels(coder, setup->engine, &scene, bitmap, account ? account->costs : NULL);
    if (!status && !rdz_coder_finish(coder))
        status = coder->writer ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;
    rdz_reference_free(&reference);
    return status;
}

ridgez_status rdz_payload_encode(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                 const rdz_plan *plan, ridgez_buffer *payload)
{
    *payload = (ridgez_buffer){0};
    rdz_plan coded = *plan;
    rdz_omap map = {0};
    rdz_writer writer = {0};
    rdz_coder coder = rdz_encoder(&writer);
    ridgez_bitmap inverse;
    ridgez_status status = set_polarity(plan, &bitmap, &inverse);
    if (!status && plan->cell_bits)
        status = rdz_omap_estimate(&map, bitmap, plan->cell_bits);
    if (!status)
        status = code_payload(&coder, setup, bitmap, &coded, &map, NULL);
    if (!status)
        status = rdz_writer_finish(&writer, payload);
    rdz_writer_free(&writer);
    rdz_omap_free(&map);
    ridgez_bitmap_free(&inverse);
    return status;
}

ridgez_status rdz_payload_decode(const rdz_setup *setup, const uint8_t *payload, size_t size,
                                 ridgez_bitmap *bitmap, rdz_account *account)
{
    rdz_plan plan = {0};
    rdz_omap map = {0};
    rdz_coder coder = rdz_decoder(payload, size);
    ridgez_status status = code_payload(&coder, setup, bitmap, &plan, &map, account);
    if (!status && plan.inverted)
        rdz_bitmap_invert(bitmap);
    if (account)
        account->cell_bits = map.cell_bits;
    rdz_omap_free(&map);
    return status;
}
