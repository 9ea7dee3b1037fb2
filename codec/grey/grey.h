/* The grey codec. */
#ifndef RDZ_GREY_H
#define RDZ_GREY_H

#include "codec/stream/payload/payload.h"

extern const rdz_codec rdz_grey_codec;

/* For training: the size that the raster's payload would have if a design had these weights. */
ridgez_status rdz_grey_try_weights(const ridgez_raster *raster, unsigned design,
                                   const uint8_t *weights, size_t *size);

#endif
