/* Codes the pixels of a bi-level page, alone or given another print. */
#ifndef RDZ_BILEVEL_H
#define RDZ_BILEVEL_H

#include "codec/stream/payload/coding.h"
#include "lib/align/warp.h"

/* Codes the bitmap given options->given under the warp, or alone if the warp is NULL. It fills
 * `coding` but for the payload, which the caller gets to keep. */
ridgez_status rdz_bilevel_encode(const ridgez_bitmap *bitmap, const ridgez_options *options,
                                 const rdz_warp *warp, rdz_coding *coding, ridgez_buffer *payload);

/* Fills a bitmap of the right size. The account may be NULL. */
ridgez_status rdz_bilevel_decode(const rdz_coding *coding, const ridgez_options *options,
                                 ridgez_bitmap *bitmap, rdz_account *account);

#endif
