/* The adaptive end of the pixel model. It turns the network's features into each pixel's chance,
 * and learns from every pixel: the head follows this image's sensor and binarizer, and corrections
 * kept by exact context take over on pictures that are unlike any print. */
#ifndef RDZ_PREDICTOR_H
#define RDZ_PREDICTOR_H

#include "codec/coder/coder.h"
#include "codec/model/engine.h"

typedef struct rdz_predictor rdz_predictor;

/* NULL if memory runs out. Release it with free. */
rdz_predictor *rdz_predictor_create(const rdz_engine *engine);

/* Codes the `count` pixels of a step, the last in bit 0, and returns them. */
unsigned rdz_code_step(rdz_predictor *self, rdz_coder *coder, const rdz_net_input *input,
                       unsigned pixels, unsigned count);

#endif
