/* Writes a network as a model file, and takes a model's weights back into a network. */
#include "tools/lab/train/model_file.h"

#include "codec/bilevel/model/training_prints.h"
#include "lib/base/bytes.h"
#include "lib/base/integer.h"
#include "lib/sys/array.h"
#include "tools/lab/train/matrix.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

static void record_add(training_record *record, uint32_t checksum)
{
    if (!ARRAY_APPEND(record->checksums, record->count, record->capacity, checksum))
        record->failed = true;
}

void record_add_print(training_record *record, uint32_t file_checksum, const ridgez_bitmap *bitmap)
{
    record_add(record, file_checksum);
    record_add(record, rdz_training_checksum(&(ridgez_image){.bitmap = *bitmap}));
}

void record_inherit(training_record *record, const ridgez_model *start)
{
    record->flags |= start->training.flags;
    for (size_t i = 0; i < start->training.count; i++)
        record_add(record, rdz_training_record_get(&start->training, i));
}

void record_free(training_record *record)
{
    free(record->checksums);
    *record = (training_record){0};
}

static int32_t to_fixed(float value, float scale, int32_t limit)
{
    return (int32_t)lrintf(clamp_float(value * scale, (float)-limit, (float)limit));
}

/* An integer bias is  bias_scale * bias + bias_offset. The scale is that of a weight times that of
 * an input, and the first layer's inputs have the weights' own. */
static float bias_scale(int layer)
{
    return WEIGHT_SCALE * (layer == 0 ? WEIGHT_SCALE : ACTIVATION_SCALE);
}

/* The codec shifts a sum down to an activation, and half a step makes that shift round. The codec's
 * first layer also reads inputs from 0 up, while the network's are centred on 0. */
static int32_t bias_offset(int layer, int32_t weight_sum)
{
    int32_t half_step = (int32_t)(bias_scale(layer) / ACTIVATION_SCALE / 2);
    return layer == 0 ? half_step - RDZ_MID_INPUT * weight_sum : half_step;
}

static void put_header(rdz_writer *writer, const network *net, const rdz_rates *rates)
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
                               rates->near,
                               rates->wide,
                               rates->head,
                               (unsigned)net->hidden_count};
    rdz_put_uint(writer, RDZ_MODEL_MAGIC, 4);
    for (size_t i = 0; i < RDZ_COUNT(fields); i++)
        rdz_put_uint(writer, fields[i], 1);
}

static void put_layer(rdz_writer *writer, const network *net, int index)
{
    const float_layer *layer = net->layers + index;
    const float *weight = net->parameters + layer->weights;
    const float *biases = net->parameters + layer->biases;
    int32_t weight_sums[RDZ_MAX_UNITS] = {0};
    rdz_put_uint(writer, (unsigned)layer->units, 2);
    for (int unit = 0; unit < layer->units; unit++)
        for (int input = 0; input < layer->inputs; input++) {
            int32_t fixed = to_fixed(*weight++, WEIGHT_SCALE, INT8_MAX);
            weight_sums[unit] += fixed;
            rdz_put_uint(writer, (uint32_t)fixed, 1);
        }
    for (int unit = 0; unit < layer->units; unit++) {
        /* Half of the format's range is left for the offset. */
        int32_t bias = to_fixed(biases[unit], bias_scale(index), RDZ_MAX_BIAS / 2);
        rdz_put_uint(writer, (uint32_t)(bias + bias_offset(index, weight_sums[unit])), 4);
    }
}

static void put_logit(rdz_writer *writer, float logit)
{
    rdz_put_uint(writer, (uint32_t)to_fixed(logit, LOGIT_SCALE, INT16_MAX), 2);
}

/* The file has a whole head for each gate: the shared weights, plus what the gate adds. */
static void put_head(rdz_writer *writer, const network *net)
{
    const float_layer *head = network_head(net);
    size_t count = layer_weight_count(head);
    for (unsigned gate = 0; gate < rdz_shape_gates(&net->shape); gate++)
        for (size_t i = 0; i < count; i++) {
            float weight = net->parameters[head->weights + i];
            if (net->shape.flags & RDZ_SHAPE_GATED)
                weight += net->parameters[net->gates + gate * count + i];
            rdz_put_uint(writer, (uint32_t)to_fixed(weight, HEAD_SCALE, INT8_MAX), 1);
        }
    for (size_t at = head->biases; at < net->gates; at++)
        put_logit(writer, net->parameters[at]);
    for (size_t at = net->table; at < net->size; at++)
        put_logit(writer, TABLE_GAIN * net->parameters[at]);
}

ridgez_status model_file_write(const network *net, const rdz_rates *rates, training_record *record,
                               ridgez_buffer *file)
{
    const rdz_rates frozen = {0};
    rdz_writer writer = {0};
    put_header(&writer, net, rates ? rates : &frozen);
    for (int i = 0; i < net->hidden_count; i++)
        put_layer(&writer, net, i);
    put_head(&writer, net);
    rdz_training_record_write(&writer, record->flags, record->checksums, record->count);
    writer.failed |= record->failed;
    rdz_put_uint(&writer, crc32_z(0, writer.data, writer.size), 4);
    return rdz_writer_finish(&writer, file);
}

static bool same_window(const rdz_shape *a, const rdz_shape *b)
{
    return a->window_above == b->window_above && a->window_below == b->window_below &&
           a->window_side == b->window_side;
}

static bool can_hold(const network *net, const ridgez_model *model)
{
    const unsigned free_flags = RDZ_SHAPE_OVERLAP | RDZ_SHAPE_NO_MAP; /* these move no input */
    const rdz_shape *ours = &net->shape;
    const rdz_shape *theirs = &model->shape;
    if (ours->step != theirs->step || ours->rows != theirs->rows || ours->radius != theirs->radius)
        return false;
    /* The features of a given map come last, so a network can gain them. */
    const unsigned gained_flags = ours->flags & RDZ_SHAPE_GIVEN_MAP;
    if ((ours->flags ^ theirs->flags) & ~(free_flags | gained_flags))
        return false;
    /* A plain model's inputs are the first of any channel's. */
    if (rdz_shape_is_channel(theirs) && !same_window(ours, theirs))
        return false;
    if (net->hidden_count != (int)model->layer_count)
        return false;
    for (int i = 0; i < net->hidden_count; i++)
        if (net->layers[i].units < (int)model->layers[i].units)
            return false;
    return true;
}

/* Clears and returns a unit's weights. Inputs that the model lacks keep that weight of zero, so
 * they change nothing until they are learned. */
static float *cleared_row(network *net, int index, unsigned unit)
{
    const float_layer *layer = net->layers + index;
    size_t inputs = (size_t)layer->inputs;
    return memset(net->parameters + layer->weights + unit * inputs, 0, inputs * sizeof(float));
}

static void take_layer(network *net, int index, const rdz_layer *layer)
{
    float *biases = net->parameters + net->layers[index].biases;
    for (unsigned unit = 0; unit < layer->units; unit++) {
        const int8_t *fixed = layer->weights + (size_t)unit * layer->inputs;
        float *row = cleared_row(net, index, unit);
        int32_t weight_sum = 0;
        for (unsigned input = 0; input < layer->inputs; input++) {
            row[input] = (float)fixed[input] / WEIGHT_SCALE;
            weight_sum += fixed[input];
        }
        int32_t bias = rdz_layer_bias(layer, unit) - bias_offset(index, weight_sum);
        biases[unit] = (float)bias / bias_scale(index);
    }
}

/* The node's shared weights become the mean over the gates, and each gate adds its difference. */
static void take_node(network *net, const ridgez_model *model, unsigned node)
{
    const float_layer *head = network_head(net);
    size_t gates = rdz_shape_gates(&net->shape);
    size_t nodes = rdz_shape_nodes(&net->shape);
    size_t inputs = rdz_model_head_inputs(model);
    float *shared = cleared_row(net, net->hidden_count, node);
    for (size_t input = 0; input < inputs; input++) {
        float weights[RDZ_GATES];
        for (size_t gate = 0; gate < gates; gate++) {
            size_t at = (gate * nodes + node) * inputs + input;
            weights[gate] = (float)model->head_weights[at] / HEAD_SCALE;
            shared[input] += weights[gate] / (float)gates;
        }
        if (gates == 1)
            continue;
        float *added = net->parameters + net->gates + node * (size_t)head->inputs + input;
        for (size_t gate = 0; gate < gates; gate++)
            added[gate * layer_weight_count(head)] = weights[gate] - shared[input];
    }
    net->parameters[head->biases + node] =
        (float)rdz_model_logit(model->head_biases, node) / LOGIT_SCALE;
}

bool start_from_model(network *net, const ridgez_model *model)
{
    if (!can_hold(net, model))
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
