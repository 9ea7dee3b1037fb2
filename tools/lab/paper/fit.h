/* Trains one of the paper's models.
 *
 * The network, its passes and the loop over batches are those of the codec's models, in ../train.
 * What is the paper's own is the source of examples, which is random crops, and a fixed schedule:
 * every model gets as many examples at the same falling rate, so that a difference between two
 * models does not come from their training. */
#ifndef PAPER_FIT_H
#define PAPER_FIT_H

#include "tools/lab/paper/set.h"
#include "tools/lab/train/network.h"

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

#endif
