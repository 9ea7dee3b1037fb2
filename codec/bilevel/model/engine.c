/* Makes a model ready to run. Loading a user's model file does so at once. */
#include "codec/bilevel/model/engine.h"

#include <stdlib.h>
#include <string.h>

/* Spreads one node's weights over its head, where the nodes take turns with a quad each. */
static void place_node(int8_t *head, size_t node, const int8_t *weights, size_t count)
{
    int8_t *first_quad = head + node * RDZ_QUAD;
    size_t input = 0;
    for (; input + RDZ_QUAD <= count; input += RDZ_QUAD)
        memcpy(first_quad + input * RDZ_NODE_SLOTS, weights + input, RDZ_QUAD);
    if (input < count)
        memcpy(first_quad + input * RDZ_NODE_SLOTS, weights + input, count - input);
}

/* The nodes are numbered from 1, and each has the slot of its number. */
static ridgez_status create_heads(rdz_engine *engine, const ridgez_model *model,
                                  const rdz_design *design)
{
    const size_t gates = rdz_shape_gates(&model->shape);
    const size_t nodes = rdz_shape_nodes(&model->shape);
    const size_t inputs = rdz_model_head_inputs(model);
    const size_t head_size = (size_t)rdz_design_head_inputs(design) * RDZ_NODE_SLOTS;
    int8_t *heads = rdz_vector_calloc(gates * head_size);
    if (!heads)
        return RIDGEZ_ERROR_MEMORY;
    const int8_t *weights = model->head_weights;
    for (size_t gate = 0; gate < gates; gate++)
        for (size_t node = 1; node <= nodes; node++, weights += inputs)
            place_node(heads + gate * head_size, node, weights, inputs);
    engine->heads = heads;
    for (size_t node = 1; node <= nodes; node++)
        engine->head_biases[node] = rdz_model_logit(model->head_biases, node - 1);
    return RIDGEZ_OK;
}

ridgez_status rdz_engine_create(rdz_engine *engine, const ridgez_model *model,
                                const rdz_design *design)
{
    *engine = (rdz_engine){.near_table = model->table};
    const rdz_net_sizes sizes = rdz_design_sizes(design);
    ridgez_status status = rdz_cpu_choose(&engine->cpu);
    if (!status)
        status = create_heads(engine, model, design);
    if (!status && model->layer_count > 0)
        status = rdz_net_create(&engine->net, &sizes, model->layers);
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

/* One allocation holds all three. The model comes first, so freeing it frees the whole. */
typedef struct {
    ridgez_model model;
    rdz_engine engine;
    uint8_t file[];
} loaded_model;

static ridgez_status prepare_loaded(loaded_model *loaded, size_t size)
{
    ridgez_status status = rdz_model_parse_trusted(loaded->file, size, &loaded->model);
    if (status)
        return status;
    const rdz_design design = rdz_design_of_model(&loaded->model);
    loaded->model.engine = &loaded->engine;
    return rdz_engine_create(&loaded->engine, &loaded->model, &design);
}

ridgez_status ridgez_model_load(const uint8_t *data, size_t size, ridgez_model **model)
{
    if (model)
        *model = NULL;
    if (!model || !data)
        return RIDGEZ_ERROR_ARGUMENT;
    /* The caller's bytes are checked before they are copied, since they may be any large file. */
    ridgez_model view;
    ridgez_status status = rdz_model_parse(data, size, &view);
    if (status)
        return status;
    loaded_model *loaded = malloc(sizeof *loaded + size);
    if (!loaded)
        return RIDGEZ_ERROR_MEMORY;
    memcpy(loaded->file, data, size);
    status = prepare_loaded(loaded, size);
    if (status) {
        free(loaded);
        return status;
    }
    *model = &loaded->model;
    return RIDGEZ_OK;
}

void ridgez_model_free(ridgez_model *model)
{
    if (model)
        rdz_engine_free(model->engine);
    free(model);
}
