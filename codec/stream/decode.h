/* Decoding with an account of each pixel. */
#ifndef RDZ_DECODE_H
#define RDZ_DECODE_H

#include "codec/ridgez.h"

/* As ridgez_measure. `costs` is NULL, or gets the ideal bits of each pixel of the first page. */
ridgez_status rdz_measure_pixels(const uint8_t *stream, size_t size, const ridgez_options *options,
                                 ridgez_image *image, ridgez_cost *cost, float *costs);

#endif
