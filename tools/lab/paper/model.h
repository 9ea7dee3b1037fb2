/* One of the paper's models.
 *
 *     fit.c   trains it
 *     cost.c  measures what a crop costs under it */
#ifndef PAPER_MODEL_H
#define PAPER_MODEL_H

#include "tools/lab/paper/crop.h"
#include "tools/lab/paper/set.h"
#include "tools/lab/train/network.h"

#include <ridgez.h>

/* ---- fit.c. The network, its passes and the loop over batches are those of the codec's models,
 * in ../train. What is the paper's own is the source of examples, which is random crops, and a
 * fixed schedule: every model gets as many examples at the same falling rate, so that a
 * difference between two models does not come from their training. */

typedef struct {
    uint64_t seed;
    bool brief; /* an eighth of the examples, for a preview */
} fit_plan;

typedef struct {
    double examples;   /* that it was trained on */
    double validation; /* its cost on the validation fingers, in bit/pixel */
} fit_outcome;

typedef struct {
    recipe design;
    network net;        /* with the weights rounded as in a file */
    ridgez_buffer file; /* empty unless recipe_has_file */
    fit_outcome outcome;
} paper_model;

/* Gives the model its untrained network. Free it even after a failure. */
ridgez_status paper_model_create(paper_model *model, const recipe *design, uint64_t seed);
void paper_model_free(paper_model *model);

/* Creates and trains a model. It validates on the training fingers if no others have room for a
 * crop, and gives RIDGEZ_ERROR_NOT_FOUND if those have none either. The same set and plan give the
 * same model. Any thread may call. */
ridgez_status paper_fit(const paper_set *set, const recipe *design, const fit_plan *plan,
                        paper_model *model);

/* ---- cost.c. It measures in two ways. The paper's protocol sums the model's log loss, and
 * charges nothing for the orientation map or the pixels around the crop, so it gives an
 * estimate. A stream pays for all that its decoder needs, so its size is a bound. */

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
