/* The network in floating point. */
#include "tools/lab/train/network.h"

#include "tools/common/message.h"

#include <math.h>
#include <stdlib.h>

bool network_create(network *net, const rdz_shape *shape, unsigned extra_inputs, const int *units,
                    int hidden_count, rdz_random *random)
{
    *net = (network){.shape = *shape, .hidden_count = hidden_count};
    int inputs = (int)(rdz_shape_inputs(shape) + extra_inputs);
    for (int i = 0; i <= hidden_count; i++) {
        int count = i < hidden_count ? units[i] : (int)rdz_shape_nodes(shape);
        size_t biases = net->size + (size_t)inputs * (size_t)count;
        net->layers[i] = (float_layer){inputs, count, net->size, biases};
        net->size = biases + (size_t)count;
        inputs = count;
    }
    net->gates = net->size;
    if (shape->flags & RDZ_SHAPE_GATED)
        net->size += RDZ_GATES * head_weights(net);
    net->table = net->size;
    net->size += rdz_shape_table_size(shape);
    net->parameters = calloc(net->size + 1, sizeof *net->parameters);
    if (!net->parameters)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (int i = 0; i <= hidden_count; i++) {
        const float_layer *layer = net->layers + i;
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
