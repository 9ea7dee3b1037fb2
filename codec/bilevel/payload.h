/* A page's payload: one arithmetic code of the encoder's choices, then for a channel model the
 * warp, then the orientation map, then the pixels. */
#ifndef RDZ_BILEVEL_PAYLOAD_H
#define RDZ_BILEVEL_PAYLOAD_H

#include "codec/bilevel/model/engine.h"
#include "codec/stream/payload/payload.h"
#include "lib/align/warp.h"

/* What an encoder and its decoder both have. */
typedef struct {
    const rdz_engine *engine;
    const ridgez_bitmap *given;    /* for a channel model only */
    const ridgez_monitor *monitor; /* may be NULL */
    bool revised;                  /* the model is run by rdz_revised_design */
} rdz_setup;

/* The encoder's choices. */
typedef struct {
    /* Lean on the page's own statistics, if the design adapts: by an eager mixer or, for a plain
     * model too quick to have a learner, alone. */
    bool statistics;
    bool inverted;      /* models know dark ridges on light paper */
    unsigned cell_bits; /* of the map; 0 for none */
    int32_t deform;
    rdz_warp warp;
} rdz_plan;

/* Whether a plan with statistics has the design code by counts alone. */
static inline bool rdz_design_counts(const rdz_design *design)
{
    return !design->wide_rate && !rdz_shape_is_channel(&design->shape);
}

/* Unless `counted` is NULL, it gets rdz_estimate_by_counts for the same pixels. */
ridgez_status rdz_payload_encode(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                 const rdz_plan *plan, ridgez_buffer *payload, uint64_t *counted);

/* Fills a bitmap of the right size. The account may be NULL. */
ridgez_status rdz_payload_decode(const rdz_setup *setup, const uint8_t *payload, size_t size,
                                 ridgez_bitmap *bitmap, rdz_account *account);

#endif
