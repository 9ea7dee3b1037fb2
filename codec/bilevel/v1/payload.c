/* The syntax of a payload in format version 1. It has today's fields in today's order, except that
 * it has no choice of statistics, and spells every field out however usual its value is. */
#include "codec/bilevel/payload.h"

#include "codec/coder/symbols.h"
#include "codec/stream/payload/warp_code.h"

ridgez_status rdz_bilevel_syntax_v1(rdz_bilevel_payload *payload, const ridgez_bitmap *bitmap)
{
    rdz_coder *coder = &payload->coder;
    rdz_bilevel_choices *choices = &payload->choices;

    coder->ideal_bits = payload->pixel_bits;
    choices->inverted = rdz_code_bits(coder, choices->inverted, 1);

    if (payload->setup->reference) {
        coder->ideal_bits = payload->warp_bits;
        choices->deform = (int32_t)rdz_code_bits(coder, (uint32_t)choices->deform, RDZ_DEFORM_BITS);
        if (!rdz_code_warp_1(coder, &choices->warp))
            return rdz_bilevel_invalid_warp(payload);
    }

    coder->ideal_bits = payload->map_bits;
    ridgez_status status = rdz_code_omap(coder, &payload->map, bitmap->width, bitmap->height);
    if (status)
        return status;

    return rdz_bilevel_run_network(payload, &payload->setup->design, bitmap);
}
