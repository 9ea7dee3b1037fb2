/* The adaptive end of the pixel model. */
#include "codec/model/predictor.h"

#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    LOGIT_BITS = RDZ_HEAD_BITS + RDZ_ACTIVATION_BITS, /* fraction bits of a sum */
    CURVE_BITS = 5,                                   /* fraction bits of an index to the curve */
    CURVE_END = 12 << CURVE_BITS,
    CORRECTION_BITS = 11, /* fraction bits of a correction */
    NEAR_BITS = 10,
    FAR_BITS = 15
};

struct rdz_predictor {
    const rdz_engine *engine;
    unsigned feature_count;
    uint16_t curve[2 * CURVE_END]; /* the logistic function */
    int16_t near[1 << NEAR_BITS], far[1 << FAR_BITS];
    int32_t biases[RDZ_MAX_NODES];
    uint32_t weights[]; /* by node, then feature */
};

ridgez_status rdz_engine_create(rdz_engine *engine, const ridgez_model *model)
{
    *engine = (rdz_engine){.model = *model, .kernels = rdz_kernels_find(getenv("RIDGEZ_CPU"))};
    if (!engine->kernels)
        return RIDGEZ_ERROR_CPU;
    return rdz_net_create(&engine->net, model->layers, model->layer_count,
                          rdz_shape_lines(&model->shape));
}

void rdz_engine_free(rdz_engine *engine)
{
    rdz_net_free(&engine->net);
}

/* Each entry is for the middle of its interval. The odds come from repeated integer products. */
static void fill_curve(uint16_t *curve)
{
    const uint64_t one = UINT64_C(1) << 32;
    const uint64_t half_step = 4228380000U, step = 4162825044U; /* e^(-1/64) and e^(-1/32) */
    uint64_t odds = half_step;
    for (int i = 0; i < CURVE_END; i++, odds = odds * step >> 32) {
        int32_t chance = rdz_max((int32_t)((odds * RDZ_CERTAIN + one / 2) / (one + odds)), 1);
        curve[CURVE_END - 1 - i] = (uint16_t)chance;
        curve[CURVE_END + i] = (uint16_t)(RDZ_CERTAIN - chance);
    }
}

rdz_predictor *rdz_predictor_create(const rdz_engine *engine)
{
    const ridgez_model *model = &engine->model;
    unsigned nodes = rdz_shape_nodes(&model->shape), count = rdz_net_features(&engine->net);
    rdz_predictor *self = calloc(1, sizeof *self + (size_t)nodes * count * sizeof(uint32_t));
    if (!self)
        return NULL;
    self->engine = engine;
    self->feature_count = count;
    fill_curve(self->curve);
    for (unsigned node = 0; node < nodes; node++) {
        self->biases[node] = rdz_model_head_bias(model, node) * (1 << RDZ_ACTIVATION_BITS);
        for (unsigned i = 0; i < rdz_model_features(model); i++)
            self->weights[node * count + i] =
                (uint32_t)rdz_model_head_weight(model, node, i) << RDZ_HALF_BITS | 0x8000;
    }
    return self;
}

/* The pixels nearest a step, whatever the model's radius: a row's bit 8 + n is n columns right of
 * the step's last pixel's... */
typedef struct {
    uint64_t above[3];
    uint32_t left;
} surroundings;

static void nudge(int16_t *correction, int32_t change)
{
    *correction = (int16_t)rdz_clamp(*correction + change, INT16_MIN, INT16_MAX);
}

unsigned rdz_code_step(rdz_predictor *self, rdz_coder *coder, const rdz_net_input *input,
                       unsigned pixels, unsigned count)
{
    const rdz_engine *engine = self->engine;
    const rdz_kernels *kernels = engine->kernels;
    const rdz_shape *shape = &engine->model.shape;
    uint32_t features[RDZ_MAX_UNITS];
    kernels->forward(&engine->net, input, features);

    /* The rows above, shifted so that bit 28 is over the pixel being coded. */
    unsigned align = 29 - shape->radius - shape->step;
    uint32_t above1 = input->lines[1] << align,
             above2 = shape->rows > 1 ? input->lines[2] << align : 0;
    uint32_t above3 = shape->rows > 2 ? input->lines[3] << align : 0;
    uint32_t left = input->lines[0];
    unsigned prefix = 1;
    for (unsigned rest = count; rest--; above1 <<= 1, above2 <<= 1, above3 <<= 1) {
        uint32_t close = (left & 3) | (above1 >> 26 & 31) << 2 | (above2 >> 27 & 7) << 7;
        uint32_t wide =
            (left & 15) | (above1 >> 25) << 4 | (above2 >> 25) << 11 | (above3 >> 26 & 31) << 18;
        int16_t *near = self->near + close,
                *far = self->far + (wide * 0x9e3779b1U >> (32 - FAR_BITS));
        uint32_t *weights = self->weights + (size_t)(prefix - 1) * self->feature_count;
        int64_t logit = (int64_t)kernels->dot(weights, features, self->feature_count) +
                        self->biases[prefix - 1] +
                        (*near + *far) * (1 << (LOGIT_BITS - CORRECTION_BITS));
        int32_t index =
            rdz_clamp((int32_t)(logit >> (LOGIT_BITS - CURVE_BITS)), -CURVE_END, CURVE_END - 1);
        int32_t chance = self->curve[CURVE_END + index];
        bool bit = rdz_code_bit(coder, pixels >> rest & 1, (uint32_t)chance);
        int32_t error = (bit ? RDZ_CERTAIN : 0) - chance;
        int32_t gain = (error * (int32_t)engine->model.head_rate + 256) >> 9;
        if (gain)
            kernels->learn(weights, features, self->feature_count, (int16_t)gain);
        int32_t change = (error * (int32_t)engine->model.correction_rate + (1 << 14)) >> 15;
        nudge(near, change);
        nudge(far, 2 * change);
        prefix = prefix << 1 | bit;
        left = left << 1 | bit;
    }
    return prefix - (1U << count);
}
