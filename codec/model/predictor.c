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
    FAR_BITS = 15,
    LANE = 16,
    OVER = 8,
    /* Fraction bits of the rates. The first keeps a gain within 16 bits. */
    HEAD_RATE_BITS = 9,
    CORRECTION_RATE_BITS = 15
};

struct rdz_predictor {
    const rdz_engine *engine;
    uint16_t curve[2 * CURVE_END]; /* the logistic function */
    int16_t near[1 << NEAR_BITS], far[1 << FAR_BITS];
    int32_t biases[RDZ_MAX_NODES];
    uint32_t weights[]; /* by node, then feature */
};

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
    unsigned nodes = rdz_shape_nodes(&model->shape), count = engine->feature_count;
    rdz_predictor *self = calloc(1, sizeof *self + (size_t)nodes * count * sizeof(uint32_t));
    if (!self)
        return NULL;
    self->engine = engine;
    fill_curve(self->curve);
    for (unsigned node = 0; node < nodes; node++) {
        self->biases[node] = rdz_model_head_bias(model, node) * (1 << RDZ_ACTIVATION_BITS);
        for (unsigned i = 0; i < rdz_model_features(model); i++)
            self->weights[node * count + i] =
                (uint32_t)rdz_model_head_weight(model, node, i) << RDZ_HALF_BITS | 0x8000;
    }
    return self;
}

/* The coded pixels around one, in lanes of 16 bits that a single shift moves to the next pixel.
 * Lane 0 is its row, the nearest pixel in bit 0. Lane n is n rows up, bit OVER straight above. */
static uint64_t surroundings_of(const rdz_shape *shape, const uint32_t *lines)
{
    uint64_t around = lines[0] & 15;
    unsigned over = shape->radius + shape->step - 1;
    for (unsigned row = 1; row <= 3 && row <= shape->rows; row++)
        around |= (uint64_t)(uint16_t)((uint64_t)lines[row] << OVER >> over) << LANE * row;
    return around;
}

#define CENTRED(row, radius)                                                                       \
    (((UINT64_C(2) << 2 * (radius)) - 1) << (LANE * (row) + OVER - (radius)))

/* The product moves the three fields side by side into the top bits. */
static size_t near_context(uint64_t around)
{
    const uint64_t gather = (UINT64_C(1) << 54) + (UINT64_C(1) << 34) + (UINT64_C(1) << 22);
    return (size_t)((around & (3 | CENTRED(1, 2) | CENTRED(2, 1))) * gather >> (64 - NEAR_BITS));
}

static size_t far_context(uint64_t around)
{
    uint64_t pixels = around & (15 | CENTRED(1, 3) | CENTRED(2, 3) | CENTRED(3, 2));
    return (size_t)(pixels * UINT64_C(0x9e3779b97f4a7c15) >> (64 - FAR_BITS));
}

static int32_t rounded_shift(int32_t value, unsigned shift)
{
    return (value + (1 << (shift - 1))) >> shift;
}

/* What the model's table adds to the logit, if it has one. */
static int32_t table_logit(const ridgez_model *model, const rdz_net_input *input)
{
    if (!(model->shape.flags & RDZ_SHAPE_TABLE))
        return 0;
    return rdz_model_table_logit(model, rdz_shape_table_index(&model->shape, input->lines)) *
           (1 << RDZ_ACTIVATION_BITS);
}

unsigned rdz_code_step(rdz_predictor *self, rdz_coder *coder, const rdz_net_input *input,
                       unsigned pixels, unsigned count)
{
    const rdz_engine *engine = self->engine;
    const rdz_kernels kernels = *engine->kernels;
    const unsigned feature_count = engine->feature_count;
    const int32_t head_rate = (int32_t)engine->model.head_rate;
    const int32_t correction_rate = (int32_t)engine->model.correction_rate;
    const int32_t listed = table_logit(&engine->model, input);
    uint32_t features[RDZ_MAX_UNITS];
    rdz_engine_features(engine, input, features);
    uint64_t around = surroundings_of(&engine->model.shape, input->lines);
    unsigned prefix = 1;
    for (unsigned rest = count; rest--;) {
        int16_t *near = self->near + near_context(around), *far = self->far + far_context(around);
        uint32_t *weights = self->weights + (size_t)(prefix - 1) * feature_count;
        int32_t offset = self->biases[prefix - 1] + listed +
                         (*near + *far) * (1 << (LOGIT_BITS - CORRECTION_BITS));
        int64_t logit = (int64_t)kernels.dot(weights, features, feature_count) + offset;
        int32_t index = (int32_t)(logit >> (LOGIT_BITS - CURVE_BITS));
        int32_t chance = self->curve[CURVE_END + rdz_clamp(index, -CURVE_END, CURVE_END - 1)];
        bool pixel = rdz_code_bit(coder, pixels >> rest & 1, (uint32_t)chance);

        /* Like the weights, corrections would wrap around; errors vanish long before that. */
        int32_t error = pixel * RDZ_CERTAIN - chance;
        int32_t change = rounded_shift(error * correction_rate, CORRECTION_RATE_BITS);
        *near = (int16_t)(*near + change);
        *far = (int16_t)(*far + 2 * change);
        kernels.learn(weights, features, feature_count,
                      (int16_t)rounded_shift(error * head_rate, HEAD_RATE_BITS));
        prefix = prefix << 1 | pixel;
        around = around << 1 | pixel;
    }
    return prefix - (1U << count);
}
