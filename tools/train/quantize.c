/* Between the float network and a model file. */
#include "tools/train/quantize.h"

#include "codec/model/model.h"
#include "lib/base/bytes.h"
#include "lib/base/integer.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

/* How fast the codec adapts: the best on the validation fingers. */
enum {
    HEAD_RATE = 32,
    CORRECTION_RATE = 32
};

static int32_t to_fixed(float value, float scale, int32_t limit)
{
    return (int32_t)lrintf(fminf(fmaxf(value * scale, (float)-limit), (float)limit));
}

void quantize_parameters(const network *net, float *rounded)
{
    const float rounder = 0x1.8p23F / WEIGHT_SCALE; /* adding it leaves no finer bits */
    memcpy(rounded, net->parameters, net->size * sizeof *rounded);
    for (int i = 0; i < net->hidden_count; i++)
        for (size_t at = net->layers[i].weights; at < net->layers[i].biases; at++)
            rounded[at] = (float)(rounded[at] + rounder) - rounder;
}

/* The integer bias is scale * bias + offset. It rounds the shifts that follow and, in the first
 * layer, centres the inputs. */
static float bias_scale(int layer)
{
    return WEIGHT_SCALE * (layer == 0 ? WEIGHT_SCALE : ACTIVATION_SCALE);
}

static int32_t bias_offset(int layer, int32_t weight_sum)
{
    int32_t half = (int32_t)(bias_scale(layer) / ACTIVATION_SCALE / 2);
    return layer == 0 ? half - RDZ_MID_LEVEL * weight_sum : half;
}

static void put_layer(rdz_writer *writer, const network *net, int index)
{
    const float_layer *layer = net->layers + index;
    const float *weight = net->parameters + layer->weights;
    int32_t sums[RDZ_MAX_UNITS] = {0};
    rdz_put_uint(writer, (unsigned)layer->units, 2);
    for (int unit = 0; unit < layer->units; unit++)
        for (int input = 0; input < layer->inputs; input++) {
            int32_t fixed = to_fixed(*weight++, WEIGHT_SCALE, INT8_MAX);
            sums[unit] += fixed;
            rdz_put_uint(writer, (uint32_t)fixed, 1);
        }
    for (int unit = 0; unit < layer->units; unit++) {
        int32_t bias = to_fixed(net->parameters[layer->biases + (size_t)unit], bias_scale(index),
                                RDZ_MAX_BIAS / 2);
        rdz_put_uint(writer, (uint32_t)(bias + bias_offset(index, sums[unit])), 4);
    }
}

ridgez_status quantize_to_file(const network *net, const float *table, ridgez_buffer *file)
{
    const rdz_shape *shape = &net->shape;
    bool adapts = !(shape->flags & RDZ_SHAPE_BARE);
    unsigned head_rate = adapts ? HEAD_RATE : 0, correction_rate = adapts ? CORRECTION_RATE : 0;
    const unsigned fields[] = {
        RDZ_MODEL_VERSION,   shape->step,         shape->rows,        shape->radius,
        shape->window_above, shape->window_below, shape->window_side, shape->match_radius,
        shape->flags,        head_rate,           correction_rate,    (unsigned)net->hidden_count};
    rdz_writer writer = {0};
    rdz_put_uint(&writer, RDZ_MODEL_MAGIC, 4);
    for (size_t i = 0; i < RDZ_COUNT(fields); i++)
        rdz_put_uint(&writer, fields[i], 1);
    for (int i = 0; i < net->hidden_count; i++)
        put_layer(&writer, net, i);
    for (size_t at = net->layers[net->hidden_count].weights; at < net->size; at++)
        rdz_put_uint(&writer, (uint32_t)to_fixed(net->parameters[at], HEAD_SCALE, INT16_MAX), 2);
    for (size_t at = 0; at < rdz_shape_table_size(shape); at++)
        rdz_put_uint(&writer, (uint32_t)to_fixed(table[at], HEAD_SCALE, INT16_MAX), 2);
    rdz_put_uint(&writer, crc32_z(0, writer.data, writer.size), 4);
    return rdz_writer_finish(&writer, file);
}

/* Inputs that the model lacks get no weight, so they change nothing until they are learned. */
static float *cleared_row(network *net, int index, unsigned unit)
{
    const float_layer *layer = net->layers + index;
    size_t inputs = (size_t)layer->inputs;
    return memset(net->parameters + layer->weights + unit * inputs, 0, inputs * sizeof(float));
}

static void take_layer(network *net, int index, const rdz_layer *layer)
{
    for (unsigned unit = 0; unit < layer->units; unit++) {
        const int8_t *fixed = layer->weights + (size_t)unit * layer->inputs;
        float *row = cleared_row(net, index, unit);
        int32_t sum = 0;
        for (unsigned input = 0; input < layer->inputs; input++) {
            row[input] = (float)fixed[input] / WEIGHT_SCALE;
            sum += fixed[input];
        }
        net->parameters[net->layers[index].biases + unit] =
            (float)(rdz_layer_bias(layer, unit) - bias_offset(index, sum)) / bias_scale(index);
    }
}

static bool fits(const network *net, const ridgez_model *model)
{
    const rdz_shape *ours = &net->shape, *theirs = &model->shape;
    if (ours->step != theirs->step || ours->rows != theirs->rows ||
        ours->radius != theirs->radius ||
        (rdz_shape_is_channel(theirs) && memcmp(ours, theirs, sizeof *ours) != 0) ||
        net->hidden_count != (int)model->layer_count)
        return false;
    for (int i = 0; i < net->hidden_count; i++)
        if (net->layers[i].units < (int)model->layers[i].units)
            return false;
    return true;
}

bool start_from_model(network *net, const ridgez_model *model)
{
    if (!fits(net, model))
        return false;
    int head = net->hidden_count;
    for (int i = 0; i < head; i++)
        take_layer(net, i, model->layers + i);
    for (unsigned node = 0; node < rdz_shape_nodes(&net->shape); node++) {
        float *row = cleared_row(net, head, node);
        for (unsigned feature = 0; feature < rdz_model_features(model); feature++)
            row[feature] = (float)rdz_model_head_weight(model, node, feature) / HEAD_SCALE;
        net->parameters[net->layers[head].biases + node] =
            (float)rdz_model_head_bias(model, node) / HEAD_SCALE;
    }
    return true;
}
