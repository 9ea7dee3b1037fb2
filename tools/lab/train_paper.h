/* ridgez-lab train --kind: makes one of the paper's models. */
#ifndef TOOLS_LAB_TRAIN_PAPER_H
#define TOOLS_LAB_TRAIN_PAPER_H

#include "tools/common/collection.h"
#include "tools/lab/paper/fit.h"

/* Zero is the default of every member. */
typedef struct {
    int kind; /* an index into MODEL_KINDS */
    int context, match_area, identity;
    bool map, strangers, brief;
} paper_request;

#define MODEL_KINDS "ridgez|lut|lr|nn"

/* Exits on options that make no model of the paper's. */
recipe paper_recipe(const paper_request *want, bool channel);

bool paper_train(const paper_request *want, const recipe *model, const collection *prints,
                 uint64_t seed, int threads, ridgez_buffer *file);

#endif
