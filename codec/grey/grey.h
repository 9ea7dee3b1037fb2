/* Codes the pixels of a grey page: alone, given another print, or with its sensor's pattern. */
#ifndef RDZ_GREY_H
#define RDZ_GREY_H

#include "codec/stream/payload/coding.h"
#include "lib/align/warp.h"

/* Codes the raster given options->given_page under the warp, or alone if the warp is NULL. It uses
 * options->pattern if that has the raster's size. It fills `coding` but for the payload, which the
 * caller gets to keep. */
ridgez_status rdz_grey_encode(const ridgez_raster *raster, const ridgez_options *options,
                              const rdz_warp *warp, rdz_coding *coding, ridgez_buffer *payload);

/* Fills a raster of the right size and maxval. The account may be NULL. */
ridgez_status rdz_grey_decode(const rdz_coding *coding, const ridgez_options *options,
                              ridgez_raster *raster, rdz_account *account);

/* For training: the size that the raster's payload would have if a design had these weights. */
ridgez_status rdz_grey_try_weights(const ridgez_raster *raster, unsigned design,
                                   const uint8_t *weights, size_t *size);

/* NULL for a number that is no grey model's. */
const char *rdz_grey_model_name(unsigned model);

#endif
