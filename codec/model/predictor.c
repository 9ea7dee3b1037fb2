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
    OVER = 28,
    /* Fraction bits of the rates. The first keeps a gain within 16 bits. */
    HEAD_RATE_BITS = 9,
    NEAR_RATE_BITS = 15,
    FAR_RATE_BITS = 14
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

/* The coded pixels around one, the nearest on its left in bit 0 and the one above it in bit OVER.
 */
typedef struct {
    uint32_t left, above[3];
} surroundings;

static surroundings surroundings_of(const rdz_shape *shape, const uint32_t *lines)
{
    surroundings around = {.left = lines[0]};
    for (unsigned row = 0; row < 3 && row < shape->rows; row++)
        around.above[row] = lines[row + 1] << (OVER + 1 - shape->radius - shape->step);
    return around;
}

static void move_right(surroundings *around, bool pixel)
{
    around->left = around->left << 1 | pixel;
    around->above[0] <<= 1;
    around->above[1] <<= 1;
    around->above[2] <<= 1;
}

static uint32_t centred(uint32_t row, unsigned radius)
{
    return row >> (OVER - radius) & ((2U << 2 * radius) - 1);
}

static uint32_t near_context(const surroundings *around)
{
    return (around->left & 3) | centred(around->above[0], 2) << 2 |
           centred(around->above[1], 1) << 7;
}

static uint32_t far_context(const surroundings *around)
{
    uint32_t pixels = (around->left & 15) | centred(around->above[0], 3) << 4 |
                      centred(around->above[1], 3) << 11 | centred(around->above[2], 2) << 18;
    return pixels * 0x9e3779b1U >> (32 - FAR_BITS);
}

static void nudge(int16_t *correction, int32_t change)
{
    *correction = (int16_t)rdz_clamp(*correction + change, INT16_MIN, INT16_MAX);
}

static int32_t scale_rounded(int32_t value, unsigned factor, unsigned shift)
{
    return (value * (int32_t)factor + (1 << (shift - 1))) >> shift;
}

unsigned rdz_code_step(rdz_predictor *self, rdz_coder *coder, const rdz_net_input *input,
                       unsigned pixels, unsigned count)
{
    const rdz_engine *engine = self->engine;
    const ridgez_model *model = &engine->model;
    uint32_t features[RDZ_MAX_UNITS];
    rdz_engine_features(engine, input, features);
    int32_t listed = 0;
    if (model->shape.flags & RDZ_SHAPE_TABLE)
        listed = rdz_model_table_logit(model, rdz_shape_table_index(&model->shape, input->lines)) *
                 (1 << RDZ_ACTIVATION_BITS);
    surroundings around = surroundings_of(&model->shape, input->lines);
    unsigned prefix = 1;
    for (unsigned rest = count; rest--;) {
        int16_t *near = self->near + near_context(&around), *far = self->far + far_context(&around);
        uint32_t *weights = self->weights + (size_t)(prefix - 1) * engine->feature_count;
        int32_t offset = self->biases[prefix - 1] + listed +
                         (*near + *far) * (1 << (LOGIT_BITS - CORRECTION_BITS));
        int64_t logit =
            (int64_t)engine->kernels->dot(weights, features, engine->feature_count) + offset;
        int32_t index = (int32_t)(logit >> (LOGIT_BITS - CURVE_BITS));
        int32_t chance = self->curve[CURVE_END + rdz_clamp(index, -CURVE_END, CURVE_END - 1)];
        bool pixel = rdz_code_bit(coder, pixels >> rest & 1, (uint32_t)chance);

        int32_t error = (pixel ? RDZ_CERTAIN : 0) - chance;
        int32_t gain = scale_rounded(error, model->head_rate, HEAD_RATE_BITS);
        if (gain)
            engine->kernels->learn(weights, features, engine->feature_count, (int16_t)gain);
        nudge(near, scale_rounded(error, model->correction_rate, NEAR_RATE_BITS));
        nudge(far, scale_rounded(error, model->correction_rate, FAR_RATE_BITS));
        prefix = prefix << 1 | pixel;
        move_right(&around, pixel);
    }
    return prefix - (1U << count);
}
