/* A model made ready to run. Running does not change it. */
#ifndef RDZ_ENGINE_H
#define RDZ_ENGINE_H

#include "codec/bilevel/kernel/kernels.h"
#include "codec/bilevel/model/designs.h"
#include "codec/bilevel/model/model.h"

typedef struct rdz_engine {
    ridgez_model model;
    rdz_design design;
    rdz_kernel *code_row;
    rdz_net net;
    int8_t *heads; /* by gate, quad of features, node, then feature */
    int32_t head_biases[RDZ_NODE_SLOTS];
} rdz_engine;

/* The model's file must outlast the engine. */
ridgez_status rdz_engine_create(rdz_engine *engine, const ridgez_model *model);
void rdz_engine_free(rdz_engine *engine);

#endif
