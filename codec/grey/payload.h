/* The payload of a grey page that a model codes. */
#ifndef RDZ_GREY_PAYLOAD_H
#define RDZ_GREY_PAYLOAD_H

#include "codec/coder/coder.h"
#include "codec/stream/payload/coding.h"
#include "lib/align/warp.h"

/* The syntax, in both directions. With a warp, options->given_page is the other print; a decoder
 * passes a zeroed warp, and gets the raster filled. The account may be NULL. */
ridgez_status rdz_grey_code_payload(rdz_coder *coder, unsigned design, const uint8_t *weights,
                                    const ridgez_options *options, rdz_warp *warp,
                                    const ridgez_raster *raster, rdz_account *account);

#endif
