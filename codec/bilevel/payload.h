/* A page's payload: one arithmetic code of whether the colours are swapped, then for a channel
 * model the deformation radius and the warp, then the orientation map, then the pixels. */
#ifndef RDZ_PAYLOAD_H
#define RDZ_PAYLOAD_H

#include "codec/model/engine.h"
#include "codec/page.h"
#include "lib/warp/warp.h"

/* The encoder's choices. */
typedef struct {
    bool inverted;      /* models know dark ridges on light paper */
    unsigned cell_bits; /* of the map; 0 for none */
    int32_t deform;
    rdz_warp warp;
} rdz_plan;

/* What an encoder and its decoder both have. */
typedef struct {
    const rdz_engine *engine;
    const ridgez_bitmap *given;    /* for a channel model only */
    const ridgez_monitor *monitor; /* may be NULL */
} rdz_setup;

ridgez_status rdz_payload_encode(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                 const rdz_plan *plan, ridgez_buffer *payload);

/* Fills a bitmap of the right size. The account may be NULL. */
ridgez_status rdz_payload_decode(const rdz_setup *setup, const uint8_t *payload, size_t size,
                                 ridgez_bitmap *bitmap, rdz_account *account);

#endif
