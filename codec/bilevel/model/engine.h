/* An engine is a model made ready to run: its weights laid out for the kernels, and the choice of
 * kernel. Running does not change it, so threads can share one. */
#ifndef RDZ_ENGINE_H
#define RDZ_ENGINE_H

#include "codec/bilevel/model/designs.h"
#include "codec/bilevel/model/model.h"
#include "lib/base/cpu.h"

typedef struct rdz_engine {
    rdz_cpu cpu;
    rdz_net net;
    int8_t *heads; /* by gate, quad of inputs, node, then input; NULL until the engine is made */
    int32_t head_biases[RDZ_NODE_SLOTS];
    const uint8_t *near_table; /* the trained values, in the model's file */
} rdz_engine;

/* The design must have the model's network. The engine then runs any design with that network and
 * the same `short_sums`. The model's file must outlast it. */
ridgez_status rdz_engine_create(rdz_engine *engine, const ridgez_model *model,
                                const rdz_design *design);
void rdz_engine_free(rdz_engine *engine);

#endif
