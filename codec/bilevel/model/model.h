/* Model files (.rdzm). ridgez(5) has their layout. */
#ifndef RDZ_MODEL_H
#define RDZ_MODEL_H

#include "codec/bilevel/context/shape.h"
#include "codec/bilevel/model/training_prints.h"
#include <ridgez.h>

#define RDZ_MODEL_MAGIC 0x895a004dU

/* The numbers are those of the stream format, whose version 2 left model files as they were. */
enum {
    RDZ_MODEL_VERSION_1 = 1,
    RDZ_MODEL_VERSION = 3 /* adds the training record */
};

/* A view of a model file's bytes. */
struct ridgez_model {
    rdz_shape shape;
    unsigned near_rate, wide_rate, head_rate;
    unsigned layer_count;
    rdz_layer layers[RDZ_MAX_LAYERS];
    const int8_t *head_weights;
    const uint8_t *head_biases, *table; /* see rdz_model_logit */
    rdz_training_record training;
    uint32_t checksum;
    bool short_sums; /* see codec/bilevel/net/net.h; only for built-in weights, which are known to
                        fit */
    struct rdz_engine *engine; /* ready to run, if it came from ridgez_model_load */
};

/* For a built-in file: testing its checksum would take longer than a small print does. */
ridgez_status rdz_model_parse_trusted(const uint8_t *data, size_t size, ridgez_model *model);

static inline unsigned rdz_model_head_inputs(const ridgez_model *model)
{
    return model->layer_count ? model->layers[model->layer_count - 1].units
                              : rdz_shape_inputs(&model->shape);
}

static inline int16_t rdz_model_logit(const uint8_t *values, size_t index)
{
    return (int16_t)(values[2 * index] << 8 | values[2 * index + 1]);
}

#endif
