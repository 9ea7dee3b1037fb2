/* A model made ready to run. */
#include "codec/bilevel/model/engine.h"

#include <stdlib.h>
#include <string.h>

/* A node's slot is its number, which in binary is a 1 and then the step's pixels so far. */
static ridgez_status create_heads(rdz_engine *engine)
{
    const ridgez_model *model = &engine->model;
    size_t gates = rdz_shape_gates(&model->shape), nodes = rdz_shape_nodes(&model->shape);
    size_t head_inputs = rdz_model_head_inputs(model);
    size_t head_size = (size_t)rdz_design_head_inputs(&engine->design) * RDZ_NODE_SLOTS;
    engine->heads = aligned_alloc(RDZ_CACHE_LINE, gates * head_size);
    if (!engine->heads)
        return RIDGEZ_ERROR_MEMORY;
    memset(engine->heads, 0, gates * head_size);
    const int8_t *row = model->head_weights;
    for (size_t gate = 0; gate < gates; gate++)
        for (size_t slot = 1; slot <= nodes; slot++, row += head_inputs) {
            int8_t *quad = engine->heads + gate * head_size + slot * RDZ_QUAD;
            size_t i = 0;
            for (; i + RDZ_QUAD <= head_inputs; i += RDZ_QUAD)
                memcpy(quad + i * RDZ_NODE_SLOTS, row + i, RDZ_QUAD);
            if (i < head_inputs)
                memcpy(quad + i * RDZ_NODE_SLOTS, row + i, head_inputs - i);
        }
    for (size_t slot = 1; slot <= nodes; slot++)
        engine->head_biases[slot] = rdz_model_logit(model->head_biases, slot - 1);
    return RIDGEZ_OK;
}

ridgez_status rdz_engine_create(rdz_engine *engine, const ridgez_model *model)
{
    *engine = (rdz_engine){
        .model = *model,
        .design = {.shape = model->shape,
                   .layer_count = model->layer_count,
                   .near_rate = model->near_rate,
                   .wide_rate = model->wide_rate,
                   .head_rate = model->head_rate,
                   .short_sums = model->short_sums},
        .code_row = rdz_kernel_find(getenv("RIDGEZ_CPU")),
    };
    if (!engine->code_row)
        return RIDGEZ_ERROR_CPU;
    for (unsigned i = 0; i < model->layer_count; i++)
        engine->design.units[i] = model->layers[i].units;
    rdz_net_plan plan = rdz_design_plan(&engine->design);
    ridgez_status status = create_heads(engine);
    if (!status && model->layer_count)
        status = rdz_net_create(&engine->net, &plan, model->layers);
    if (status)
        rdz_engine_free(engine);
    return status;
}

void rdz_engine_free(rdz_engine *engine)
{
    rdz_net_free(&engine->net);
    free(engine->heads);
    engine->heads = NULL;
}
