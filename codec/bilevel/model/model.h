/* Model files (.rdzm), whose layout is in ridgez(5).
 *
 * This folder goes from a model's number or file to something that can run: a file is parsed here,
 * designs.h says which stages run with it, and engine.h lays its weights out. builtin.h has the
 * table of the models that are compiled in. */
#ifndef RDZ_MODEL_H
#define RDZ_MODEL_H

#include "codec/bilevel/context/shape.h"
#include "codec/bilevel/model/training_prints.h"
#include <ridgez.h>

#define RDZ_MODEL_MAGIC 0x895a004dU

/* A file's version is that of the stream format which introduced its layout. */
enum {
    RDZ_MODEL_VERSION_1 = 1,
    RDZ_MODEL_VERSION = 3 /* adds the training record, and RDZ_SHAPE_GIVEN_MAP */
};

/* The learning rates as a file states them. rdz_design_of_model says what they come to mean. */
typedef struct {
    unsigned near, wide, head;
} rdz_rates;

/* A view of a model file, whose bytes must outlast it. */
struct ridgez_model {
    rdz_shape shape;
    rdz_rates rates;
    unsigned layer_count;
    rdz_layer layers[RDZ_MAX_LAYERS];
    const int8_t *head_weights;         /* by gate, node and input */
    const uint8_t *head_biases, *table; /* read these with rdz_model_logit */
    rdz_training_record training;
    uint32_t checksum;
    struct rdz_engine *engine; /* set only by ridgez_model_load */
};

ridgez_status rdz_model_parse(const uint8_t *data, size_t size, ridgez_model *model);

/* The same with no test of the checksum, which takes longer than coding a small print does. It is
 * for bytes that are compiled in, or tested already. */
ridgez_status rdz_model_parse_trusted(const uint8_t *data, size_t size, ridgez_model *model);

static inline unsigned rdz_model_head_inputs(const ridgez_model *model)
{
    return model->layer_count ? model->layers[model->layer_count - 1].units
                              : rdz_shape_inputs(&model->shape);
}

/* Reads an entry from an array of 16-bit logits, which are stored high byte first. */
static inline int16_t rdz_model_logit(const uint8_t *values, size_t index)
{
    return (int16_t)(values[2 * index] << 8 | values[2 * index + 1]);
}

#endif
