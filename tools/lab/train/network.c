/* Lays out a network's parameters, gives them their first values, and rounds them. */
#include "tools/lab/train/network.h"

#include "tools/common/message.h"
#include "tools/lab/train/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void lay_out(network *net, unsigned extra_inputs, const int *hidden_units)
{
    const rdz_shape *shape = &net->shape;
    int inputs = (int)(rdz_shape_inputs(shape) + extra_inputs);
    for (int i = 0; i <= net->hidden_count; i++) {
        int units = i < net->hidden_count ? hidden_units[i] : (int)rdz_shape_nodes(shape);
        size_t biases = net->size + (size_t)inputs * (size_t)units;
        net->layers[i] =
            (float_layer){.inputs = inputs, .units = units, .weights = net->size, .biases = biases};
        net->size = biases + (size_t)units;
        inputs = units;
    }
    net->gates = net->size;
    if (shape->flags & RDZ_SHAPE_GATED)
        net->size += RDZ_GATES * layer_weight_count(network_head(net));
    net->table = net->size;
    net->size += rdz_shape_table_size(shape);
}

bool network_create(network *net, const rdz_shape *shape, unsigned extra_inputs, const int *units,
                    int hidden_count, rdz_random *random)
{
    *net = (network){.shape = *shape, .hidden_count = hidden_count};
    lay_out(net, extra_inputs, units);
    net->parameters = calloc(net->size + 1, sizeof *net->parameters);
    if (!net->parameters)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (int i = 0; i <= hidden_count; i++) {
        const float_layer *layer = net->layers + i;
        /* LeCun's initialization: the weights have a variance of 1 / inputs. */
        float bound = sqrtf(3 / (float)layer->inputs);
        for (size_t at = layer->weights; at < layer->biases; at++)
            net->parameters[at] = rdz_random_between(random, -bound, bound);
    }
    return true;
}

void network_free(network *net)
{
    free(net->parameters);
    *net = (network){0};
}

/* The nearest value that a signed byte holds, when 1.0 is `scale`. */
static float round_to_byte(float value, float scale)
{
    /* A float this large has no bits finer than 1 / scale, so adding it rounds. Unlike a call to
     * rintf, that vectorizes on every CPU. */
    const float rounder = 0x1.8p23F / scale;
    const float limit = INT8_MAX / scale;
    float rounded = (float)(value + rounder) - rounder;
    return clamp_float(rounded, -limit, limit);
}

void network_round(const network *net, float *rounded)
{
    memcpy(rounded, net->parameters, net->size * sizeof *rounded);
    for (int i = 0; i < net->hidden_count; i++)
        for (size_t at = net->layers[i].weights; at < net->layers[i].biases; at++)
            rounded[at] = round_to_byte(rounded[at], WEIGHT_SCALE);

    float *shared = rounded + network_head(net)->weights;
    size_t count = layer_weight_count(network_head(net));
    if (net->shape.flags & RDZ_SHAPE_GATED) {
        /* A file holds a whole head for each gate, so it is the sums that are rounded. */
        for (float *added = rounded + net->gates; added < rounded + net->table; added += count)
            for (size_t i = 0; i < count; i++)
                added[i] = round_to_byte(shared[i] + added[i], HEAD_SCALE) - shared[i];
    } else if (net->hidden_count) {
        /* A regression's weights are left alone: they are rescaled before a file holds them. */
        for (size_t i = 0; i < count; i++)
            shared[i] = round_to_byte(shared[i], HEAD_SCALE);
    }
}
