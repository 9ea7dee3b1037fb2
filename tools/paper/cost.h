/* What a crop costs under a model: by the paper's protocol, and as a stream. */
#ifndef PAPER_COST_H
#define PAPER_COST_H

#include "codec/model/engine.h"
#include "tools/paper/crop.h"

typedef struct {
    double bits, pixels; /* the pixels are those that count: for a pair, the overlap */
} crop_cost;

/* The sum of -log2 q over the pixels that count, with the map and the borders free. `each` is NULL,
 * or gets the bits of every pixel of the crop by rows, and NAN for one that does not count. */
ridgez_status crop_estimate(const paper_set *set, const crop *cut, const rdz_engine *engine,
                            int32_t deform, crop_cost *cost, float *each);

/* Codes the crop alone, or given Y if the model is a channel's, and decodes and compares it.
 * The cost is the whole stream's. A NULL model is the built-in one. */
ridgez_status crop_stream(const paper_set *set, const crop *cut, const ridgez_model *model,
                          int32_t deform, crop_cost *cost, ridgez_cost *parts,
                          ridgez_buffer *stream);

#endif
