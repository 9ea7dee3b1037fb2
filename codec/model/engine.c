/* A model made ready to run. */
#include "codec/model/engine.h"

#include "lib/base/integer.h"

#include <stdlib.h>

ridgez_status rdz_engine_create(rdz_engine *engine, const ridgez_model *model)
{
    *engine = (rdz_engine){
        .model = *model,
        .kernels = rdz_kernels_find(getenv("RIDGEZ_CPU")),
        .feature_count = rdz_round_up(rdz_model_features(model), RDZ_UNIT_BLOCK),
    };
    if (!engine->kernels)
        return RIDGEZ_ERROR_CPU;
    if (!model->layer_count)
        return RIDGEZ_OK;
    return rdz_net_create(&engine->net, model->layers, model->layer_count,
                          rdz_shape_lines(&model->shape));
}

void rdz_engine_free(rdz_engine *engine)
{
    rdz_net_free(&engine->net);
}

static void pass_inputs(const rdz_engine *engine, const rdz_net_input *input, uint32_t *features)
{
    const rdz_shape *shape = &engine->model.shape;
    const uint32_t *end = features + engine->feature_count;
    for (unsigned line = 0; line < rdz_shape_lines(shape); line++)
        for (unsigned bit = 0; bit < RDZ_LINE_BITS; bit++)
            *features++ = (input->lines[line] >> bit & 1) << (RDZ_ACTIVATION_BITS + RDZ_HALF_BITS);
    for (unsigned i = 0, count = rdz_shape_levels(shape); i < count; i++)
        *features++ = (uint32_t)(input->levels[i] - RDZ_MID_LEVEL) << RDZ_HALF_BITS;
    while (features < end)
        *features++ = 0;
}

void rdz_engine_features(const rdz_engine *engine, const rdz_net_input *input, uint32_t *features)
{
    if (engine->model.layer_count)
        engine->kernels->forward(&engine->net, input, features);
    else
        pass_inputs(engine, input, features);
}
