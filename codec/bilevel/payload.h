/* The payload of a bi-level page. It is one arithmetic code, which holds the encoder's choices, the
 * warp of a conditional page, the orientation map, and then the pixels. */
#ifndef RDZ_BILEVEL_PAYLOAD_H
#define RDZ_BILEVEL_PAYLOAD_H

#include "codec/bilevel/context/warped.h"
#include "codec/bilevel/model/engine.h"
#include "codec/coder/coder.h"
#include "codec/stream/payload/payload.h"
#include "lib/align/warp.h"

typedef struct rdz_bilevel_payload rdz_bilevel_payload;

/* A syntax codes the fields of a payload in order. Each is written once, for both directions. The
 * bitmap has its colours as the model sees them. */
typedef ridgez_status rdz_bilevel_syntax(rdz_bilevel_payload *payload, const ridgez_bitmap *bitmap);
rdz_bilevel_syntax rdz_bilevel_syntax_v2; /* today's, in payload.c */
rdz_bilevel_syntax rdz_bilevel_syntax_v1; /* in v1/payload.c */

/* What an encoder and its decoder both have before they start. */
typedef struct {
    const rdz_engine *engine;
    rdz_design design;
    rdz_bilevel_syntax *syntax;
    const ridgez_bitmap *reference; /* for a channel model, and otherwise NULL */
    rdz_warp_band warp_band;        /* where the bitmap lies in the page that the warp is of */
    const rdz_omap *given_map;      /* for a model that needs one, and otherwise NULL */
    const ridgez_monitor *monitor;  /* may be NULL */
} rdz_bilevel_setup;

/* What the encoder chooses, and the decoder reads. */
typedef struct {
    bool statistics;    /* rely on the page's own statistics, in the way that the design says */
    bool inverted;      /* swap ink and paper, since the models know dark ridges on light paper */
    unsigned cell_bits; /* of the orientation map; 0 for no map */
    int32_t deform;     /* the reach of the deformation search */
    rdz_warp warp;
} rdz_bilevel_choices;

/* Codes the page with these choices. Unless `bytes_by_counts` is NULL, it gets an estimate of what
 * a model of counts would take for the same pixels. */
ridgez_status rdz_bilevel_encode(const rdz_bilevel_setup *setup, const ridgez_bitmap *bitmap,
                                 const rdz_bilevel_choices *choices, ridgez_buffer *code,
                                 uint64_t *bytes_by_counts);

/* Fills a bitmap of the right size. The account may be NULL. */
ridgez_status rdz_bilevel_decode(const rdz_bilevel_setup *setup, const uint8_t *code, size_t size,
                                 ridgez_bitmap *bitmap, rdz_account *account);

/* search.c: makes the choices that `start` leaves open, and codes the page with them. For a channel
 * model, `start` brings the warp and the deformation's reach. */
ridgez_status rdz_bilevel_search(const rdz_bilevel_setup *setup, const ridgez_bitmap *bitmap,
                                 ridgez_omap omap, const rdz_bilevel_choices *start,
                                 ridgez_buffer *code);

/* The rest is for the syntaxes. */

enum {
    RDZ_DEFORM_BITS = 3
};

/* A payload while it is being coded. */
struct rdz_bilevel_payload {
    const rdz_bilevel_setup *setup;
    rdz_coder coder;
    rdz_bilevel_choices choices;
    rdz_omap map;
    rdz_warped warped;
    /* Where the ideal bits of each part and of each pixel go. NULL unless a decoder measures. */
    double *warp_bits, *map_bits, *pixel_bits;
    float *costs;
};

/* A warp that is out of range is the caller's fault in an encoder, and damage in a decoder. */
static inline ridgez_status rdz_bilevel_invalid_warp(const rdz_bilevel_payload *payload)
{
    return payload->coder.writer ? RIDGEZ_ERROR_ARGUMENT : RIDGEZ_ERROR_DAMAGED;
}

/* omap_code.c: codes the size of the map's cells, or that there is no map, and then the cells. A
 * decoder creates the map. */
ridgez_status rdz_code_omap(rdz_coder *coder, rdz_omap *map, uint32_t width, uint32_t height);

/* The last part of a payload: it warps the reference, if there is one, and codes the pixels. */
ridgez_status rdz_bilevel_run_network(rdz_bilevel_payload *payload, const rdz_design *design,
                                      const ridgez_bitmap *bitmap);

#endif
