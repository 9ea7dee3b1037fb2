/* The payload of a grey page that a model codes. */
#ifndef RDZ_GREY_PAYLOAD_H
#define RDZ_GREY_PAYLOAD_H

#include "codec/coder/coder.h"
#include "codec/stream/payload/payload.h"
#include "lib/align/warp.h"

/* The syntax, in both directions. A warp makes the page conditional; a decoder passes a zeroed one,
 * and gets the raster filled. */
ridgez_status rdz_grey_code_payload(rdz_coder *coder, unsigned design, const uint8_t *weights,
                                    const rdz_page_job *job, rdz_warp *warp,
                                    const ridgez_raster *raster);

#endif
