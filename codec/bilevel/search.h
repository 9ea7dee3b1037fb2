/* The encoder's search for the smallest payload. */
#ifndef RDZ_SEARCH_H
#define RDZ_SEARCH_H

#include "codec/bilevel/payload.h"

/* Chooses the polarity, the map and whether to use the page's statistics. `start` brings the warp
 * and the deformation radius for a channel model. */
ridgez_status rdz_search_payload(const rdz_setup *setup, const ridgez_bitmap *bitmap,
                                 ridgez_omap omap, const rdz_plan *start, ridgez_buffer *payload);

#endif
