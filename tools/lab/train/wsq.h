/* Trains the weights that a WSQ model starts from.
 *
 * It trains on grey prints, and not on WSQ files, since then it can vary the sensor and the rate.
 *
 *     wsq_encoder.c  quantizes a print's wavelet coefficients, as a WSQ encoder does
 *     wsq_trainer.c  draws varied prints, and takes the walk over them, for online.h */
#ifndef TRAIN_WSQ_H
#define TRAIN_WSQ_H

#include "codec/wsq/model/coefficients.h"

typedef struct {
    wsq_frame frame;
    int32_t *coefficients; /* from malloc; the caller frees them, even after a failure */
} wsq_example;

/* The print's maxval must be 255. `bin_width` is that of the lowest subband, from which the others
 * follow. It is about 25 at 0.75 bits a pixel, and 6 at 2.25. */
ridgez_status wsq_example_make(wsq_example *example, const ridgez_raster *print, float bin_width);

#endif
