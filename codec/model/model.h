/* Model files. Numbers are stored high byte first.
 *
 *     4 bytes   0x89 'Z' 0 'M'
 *     1         version
 *     8         the members of rdz_shape
 *     2         learning rates of the head and of the corrections
 *     1         hidden layers; with none, the head weighs the inputs: logistic regression
 *     each:     units (2 bytes), a row of 8-bit weights for each unit, their 32-bit biases
 *     the head: a row of 16-bit weights for each node, their 16-bit biases
 *     the table, if the shape has one: 16-bit logits
 *     4         CRC-32 of all that, which names the model in streams */
#ifndef RDZ_MODEL_H
#define RDZ_MODEL_H

#include "codec/model/shape.h"
#include "codec/ridgez.h"

#define RDZ_MODEL_MAGIC 0x895a004dU

enum {
    RDZ_MODEL_VERSION = 1
};

/* A view of a model file's bytes. */
struct ridgez_model {
    rdz_shape shape;
    unsigned head_rate, correction_rate;
    unsigned layer_count;
    rdz_layer layers[RDZ_MAX_LAYERS];
    const uint8_t *head; /* and the table after it */
    uint32_t checksum;
};

ridgez_status rdz_model_parse(const uint8_t *data, size_t size, ridgez_model *model);

static inline unsigned rdz_model_features(const ridgez_model *model)
{
    return model->layer_count ? model->layers[model->layer_count - 1].units
                              : rdz_shape_inputs(&model->shape);
}

/* These have RDZ_HEAD_BITS fraction bits. */
int16_t rdz_model_head_weight(const ridgez_model *model, unsigned node, unsigned feature);
int16_t rdz_model_head_bias(const ridgez_model *model, unsigned node);
int16_t rdz_model_table_logit(const ridgez_model *model, unsigned index);

#endif
