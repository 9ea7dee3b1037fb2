/* Sets up a network from a file of weights, and writes such a file. */
#include "lib/learn/network.h"

#include "lib/learn/arena.h"

#include <stdbool.h>

enum {
    BYTES_A_WEIGHT = 2,
    FIRST_SHIFT = 10 << LEARN_SHIFT_BITS /* streams depend on it */
};

size_t rdz_learn_weights_size(const learn_design *design)
{
    size_t count = 0;
    for (unsigned l = 0; l < design->layers; l++)
        count += learn_layer_weights(design, l);
    return count * BYTES_A_WEIGHT;
}

static bool is_positive_multiple(unsigned count, unsigned factor)
{
    return count > 0 && count % factor == 0;
}

static bool design_is_valid(const learn_design *design)
{
    if (design->layers < 1 || design->layers > LEARN_MAX_LAYERS)
        return false;
    for (unsigned l = 0; l < design->layers; l++) {
        unsigned units = design->units[l];
        if (!is_positive_multiple(units, LEARN_LANES) || units > LEARN_MAX_UNITS)
            return false;
    }
    return is_positive_multiple(design->inputs, 2) && is_positive_multiple(design->batch, 2);
}

static void lay_out(learn_network *network, learn_arena *arena)
{
    const learn_design *design = network->design;
    const size_t batch_column = design->batch * sizeof(int16_t); /* one input or delta of each */
    for (unsigned l = 0; l < design->layers; l++) {
        learn_layer *layer = &network->layers[l];
        size_t count = learn_layer_weights(design, l);
        layer->fine_weights = learn_arena_take(arena, count * sizeof *layer->fine_weights);
        layer->shifts = learn_arena_take(arena, count * sizeof *layer->shifts);
        layer->forward = learn_arena_take(arena, count * sizeof *layer->forward);
        if (l > 0)
            layer->backward = learn_arena_take(arena, count * sizeof *layer->backward);
        layer->inputs = learn_arena_take(arena, batch_column * learn_layer_inputs(design, l));
        layer->deltas = learn_arena_take(arena, batch_column * design->units[l]);
    }
    size_t most_inputs = design->inputs > LEARN_MAX_UNITS ? design->inputs : LEARN_MAX_UNITS;
    network->paired_inputs = learn_arena_take(arena, batch_column * most_inputs);
    network->paired_deltas = learn_arena_take(arena, batch_column * LEARN_MAX_UNITS);
}

/* Returns where the next layer's weights start. */
static const uint8_t *load_layer(const learn_layer *layer, size_t inputs, size_t units,
                                 const uint8_t *bytes)
{
    /* A fine weight starts in the middle of the range that its weight stands for. */
    const int32_t fine_unit = 1 << LEARN_FINE_BITS;
    for (size_t i = 0; i < inputs; i++) {
        for (size_t u = 0; u < units; u++) {
            int16_t weight = (int16_t)(bytes[0] << 8 | bytes[1]);
            bytes += BYTES_A_WEIGHT;
            layer->fine_weights[i * units + u] = weight * fine_unit + fine_unit / 2;
            layer->shifts[i * units + u] = FIRST_SHIFT;
            layer->forward[(i / 2 * units + u) * 2 + i % 2] = weight;
            if (layer->backward)
                layer->backward[(u / 2 * inputs + i) * 2 + u % 2] = weight;
        }
    }
    return bytes;
}

ridgez_status rdz_learn_create(learn_network *network, const learn_design *design,
                               const uint8_t *weights, size_t size)
{
    *network =
        (learn_network){.design = design, .rate = design->rate, .used_inputs = design->inputs};
    if (!design_is_valid(design) || size != rdz_learn_weights_size(design))
        return RIDGEZ_ERROR_ARGUMENT;

    learn_arena arena = {0};
    lay_out(network, &arena);
    network->memory = learn_arena_allocate(&arena);
    if (!network->memory)
        return RIDGEZ_ERROR_MEMORY;
    lay_out(network, &arena);

    for (unsigned l = 0; l < design->layers; l++) {
        size_t inputs = learn_layer_inputs(design, l);
        weights = load_layer(&network->layers[l], inputs, design->units[l], weights);
    }
    return RIDGEZ_OK;
}

void rdz_learn_save(const learn_network *network, uint8_t *weights)
{
    const learn_design *design = network->design;
    for (unsigned l = 0; l < design->layers; l++) {
        for (size_t i = 0; i < learn_layer_weights(design, l); i++) {
            int32_t weight = network->layers[l].fine_weights[i] >> LEARN_FINE_BITS;
            weights = learn_put_weight(weights, weight);
        }
    }
}

void rdz_learn_free(learn_network *network)
{
    free(network->memory);
    network->memory = NULL;
}
