/* Between the float network and a model file. */
#include "tools/lab/train/quantize.h"

#include "codec/bilevel/model/model.h"
#include "lib/base/bytes.h"
#include "lib/base/integer.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

static int32_t to_fixed(float value, float scale, int32_t limit)
{
    return (int32_t)lrintf(fminf(fmaxf(value * scale, (float)-limit), (float)limit));
}

static float nearest(float value, float scale)
{
    const float rounder = 0x1.8p23F / scale, limit = INT8_MAX / scale; /* leaves no finer bits */
    value = (float)(value + rounder) - rounder;
    value = value < limit ? value : limit;
    return value > -limit ? value : -limit;
}

void quantize_parameters(const network *net, float *rounded)
{
    memcpy(rounded, net->parameters, net->size * sizeof *rounded);
    for (int i = 0; i < net->hidden_count; i++)
        for (size_t at = net->layers[i].weights; at < net->layers[i].biases; at++)
            rounded[at] = nearest(rounded[at], WEIGHT_SCALE);
    float *shared = rounded + net->layers[net->hidden_count].weights;
    size_t count = head_weights(net);
    for (float *added = rounded + net->gates; added < rounded + net->table; added += count)
        for (size_t i = 0; i < count; i++)
            added[i] = nearest(shared[i] + added[i], HEAD_SCALE) - shared[i];
    for (size_t i = 0; net->hidden_count && net->gates == net->table && i < count; i++)
        shared[i] = nearest(shared[i], HEAD_SCALE);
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
    return layer == 0 ? half - RDZ_MID_INPUT * weight_sum : half;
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

static void put_logit(rdz_writer *writer, float logit)
{
    rdz_put_uint(writer, (uint32_t)to_fixed(logit, LOGIT_SCALE, INT16_MAX), 2);
}

static void put_head(rdz_writer *writer, const network *net)
{
    const float_layer *head = net->layers + net->hidden_count;
    const float *added = net->parameters + net->gates;
    bool gated = net->shape.flags & RDZ_SHAPE_GATED;
    for (unsigned gate = 0; gate < rdz_shape_gates(&net->shape); gate++)
        for (size_t at = head->weights; at < head->biases; at++)
            rdz_put_uint(writer,
                         (uint32_t)to_fixed(net->parameters[at] + (gated ? *added++ : 0),
                                            HEAD_SCALE, INT8_MAX),
                         1);
    for (size_t at = head->biases; at < net->gates; at++)
        put_logit(writer, net->parameters[at]);
    for (size_t at = net->table; at < net->size; at++)
        put_logit(writer, TABLE_GAIN * net->parameters[at]);
}

ridgez_status quantize_to_file(const network *net, const rdz_design *design,
                               training_record *record, ridgez_buffer *file)
{
    const rdz_shape *shape = &net->shape;
    const unsigned fields[] = {RDZ_MODEL_VERSION,
                               shape->step,
                               shape->rows,
                               shape->radius,
                               shape->window_above,
                               shape->window_below,
                               shape->window_side,
                               shape->match_radius,
                               shape->flags,
                               design->near_rate,
                               design->wide_rate,
                               design->head_rate,
                               (unsigned)net->hidden_count};
    rdz_writer writer = {0};
    rdz_put_uint(&writer, RDZ_MODEL_MAGIC, 4);
    for (size_t i = 0; i < RDZ_COUNT(fields); i++)
        rdz_put_uint(&writer, fields[i], 1);
    for (int i = 0; i < net->hidden_count; i++)
        put_layer(&writer, net, i);
    put_head(&writer, net);
    record_write(record, &writer);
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
        (ours->flags ^ theirs->flags) & ~(unsigned)(RDZ_SHAPE_OVERLAP | RDZ_SHAPE_NO_MAP) ||
        (rdz_shape_is_channel(theirs) && (ours->window_above != theirs->window_above ||
                                          ours->window_below != theirs->window_below ||
                                          ours->window_side != theirs->window_side)) ||
        net->hidden_count != (int)model->layer_count)
        return false;
    for (int i = 0; i < net->hidden_count; i++)
        if (net->layers[i].units < (int)model->layers[i].units)
            return false;
    return true;
}

/* The shared weights become the gates' mean. */
static void take_node(network *net, const ridgez_model *model, unsigned node)
{
    const float_layer *head = net->layers + net->hidden_count;
    size_t gates = rdz_shape_gates(&net->shape), features = rdz_model_head_inputs(model);
    size_t nodes = rdz_shape_nodes(&net->shape);
    float *row = cleared_row(net, net->hidden_count, node), weights[RDZ_GATES];
    for (size_t feature = 0; feature < features; feature++) {
        for (size_t gate = 0; gate < gates; gate++) {
            size_t at = (gate * nodes + node) * features + feature;
            weights[gate] = (float)model->head_weights[at] / HEAD_SCALE;
            row[feature] += weights[gate] / (float)gates;
        }
        float *added = net->parameters + net->gates + node * (size_t)head->inputs + feature;
        for (size_t gate = 0; gates > 1 && gate < gates; gate++)
            added[gate * head_weights(net)] = weights[gate] - row[feature];
    }
    net->parameters[head->biases + node] =
        (float)rdz_model_logit(model->head_biases, node) / LOGIT_SCALE;
}

bool start_from_model(network *net, const ridgez_model *model)
{
    if (!fits(net, model))
        return false;
    for (int i = 0; i < net->hidden_count; i++)
        take_layer(net, i, model->layers + i);
    for (unsigned node = 0; node < rdz_shape_nodes(&net->shape); node++)
        take_node(net, model, node);
    for (size_t i = 0; i < rdz_shape_table_size(&net->shape); i++)
        net->parameters[net->table + i] =
            (float)rdz_model_logit(model->table, i) / (TABLE_GAIN * LOGIT_SCALE);
    return true;
}
