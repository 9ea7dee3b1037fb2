/* Measures what a crop costs under a model, in two ways.
 *
 * The paper's protocol sums the model's log loss, and charges nothing for the orientation map or
 * the pixels around the crop, so it gives an estimate. A stream pays for all that its decoder
 * needs, so its size is a bound. */
#ifndef PAPER_COST_H
#define PAPER_COST_H

#include "tools/lab/paper/crop.h"
#include "tools/lab/paper/fit.h"
#include <ridgez.h>

typedef struct {
    double bits, pixels; /* the pixels are those that count: for a pair, the overlap */
} crop_cost;

/* The sum of -log2 q over the pixels that count, with the map and the borders free. `each` is NULL,
 * or gets the bits of every pixel of the crop by rows, and NAN for one that does not count. */
ridgez_status crop_estimate(const paper_set *set, const crop *cut, const paper_model *model,
                            int32_t deform, crop_cost *cost, float *each);

/* Codes the crop, and checks that it decodes. If the options' model is a channel, the whole of Y is
 * its reference, at the crop's pose. The cost is the whole stream's. */
ridgez_status crop_stream(const paper_set *set, const crop *cut, const ridgez_options *options,
                          crop_cost *cost, ridgez_cost *parts, ridgez_buffer *stream);

#endif
