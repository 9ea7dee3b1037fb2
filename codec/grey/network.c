/* Sets up a grey network from a file of weights, and writes one. */
#include "codec/grey/network.h"

#include "codec/grey/arena.h"

enum {
    FIRST_SHIFT = 10 << GREY_SHIFT_BITS /* fixed by the format */
};

size_t rdz_grey_weights_size(unsigned index)
{
    const grey_design *design = &grey_designs[index];
    size_t count = 0;
    for (unsigned l = 0; l < design->layers; l++)
        count += (size_t)grey_layer_inputs(design, l) * design->units[l];
    return 2 * count;
}

static void lay_out(grey_network *network, grey_arena *arena)
{
    const grey_design *design = &grey_designs[network->design];
    size_t column = design->batch * sizeof(int16_t);
    for (unsigned l = 0; l < design->layers; l++) {
        grey_layer *layer = &network->layers[l];
        size_t inputs = grey_layer_inputs(design, l), count = inputs * design->units[l];
        layer->weights = grey_take(arena, count * sizeof *layer->weights);
        layer->shifts = grey_take(arena, count * sizeof *layer->shifts);
        layer->forward = grey_take(arena, count * sizeof *layer->forward);
        layer->backward = grey_take(arena, l ? count * sizeof *layer->backward : 0);
        layer->inputs = grey_take(arena, column * inputs);
        layer->deltas = grey_take(arena, column * design->units[l]);
    }
    network->paired_inputs = grey_take(arena, column * GREY_MAX_UNITS);
    network->paired_deltas = grey_take(arena, column * GREY_MAX_UNITS);
}

ridgez_status rdz_grey_network_create(grey_network *network, unsigned index, const uint8_t *weights)
{
    const grey_design *design = &grey_designs[index];
    *network = (grey_network){.design = index, .features = grey_layer_inputs(design, 0)};
    grey_arena arena = {0};
    lay_out(network, &arena);
    network->memory = grey_arena_allocate(&arena);
    if (!network->memory)
        return RIDGEZ_ERROR_MEMORY;
    lay_out(network, &arena);
    for (unsigned l = 0; l < design->layers; l++) {
        const grey_layer *layer = &network->layers[l];
        size_t inputs = grey_layer_inputs(design, l), units = design->units[l];
        for (size_t i = 0; i < inputs; i++)
            for (size_t u = 0; u < units; u++, weights += 2) {
                int16_t weight = (int16_t)(weights[0] << 8 | weights[1]);
                layer->weights[i * units + u] = (2 * weight + 1) * (1 << (GREY_FINE_BITS - 1));
                layer->shifts[i * units + u] = FIRST_SHIFT;
                layer->forward[(i / 2 * units + u) * 2 + i % 2] = weight;
                if (l)
                    layer->backward[(u / 2 * inputs + i) * 2 + u % 2] = weight;
            }
    }
    return RIDGEZ_OK;
}

void rdz_grey_network_save(const grey_network *network, uint8_t *weights)
{
    const grey_design *design = &grey_designs[network->design];
    for (unsigned l = 0; l < design->layers; l++)
        for (size_t i = 0; i < (size_t)grey_layer_inputs(design, l) * design->units[l]; i++) {
            int32_t weight = network->layers[l].weights[i] >> GREY_FINE_BITS;
            *weights++ = (uint8_t)(weight >> 8);
            *weights++ = (uint8_t)weight;
        }
}

void rdz_grey_network_free(grey_network *network)
{
    free(network->memory);
    network->memory = NULL;
}
