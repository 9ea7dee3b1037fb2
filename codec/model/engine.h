/* A model made ready to run. Running does not change it. */
#ifndef RDZ_ENGINE_H
#define RDZ_ENGINE_H

#include "codec/model/model.h"
#include "lib/net/kernels.h"

typedef struct {
    ridgez_model model;
    rdz_net net;
    const rdz_kernels *kernels;
    unsigned feature_count; /* the model's, rounded up for the kernels */
} rdz_engine;

/* The model's file must outlast the engine. */
ridgez_status rdz_engine_create(rdz_engine *engine, const ridgez_model *model);
void rdz_engine_free(rdz_engine *engine);

/* What the head weighs. Without hidden layers a bit is 0 or 1 and a level runs from -2 to 2. */
void rdz_engine_features(const rdz_engine *engine, const rdz_net_input *input, uint32_t *features);

#endif
