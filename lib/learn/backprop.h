/* Runs a network, and trains it by backpropagation over batches of examples.
 *
 * Each prediction leaves its activations in the batch's next free place, and learn_add_example
 * keeps them there. When the batch is full, the deltas go back through the layers, and every weight
 * takes one step against its gradient.
 *
 * Each function takes the network's design as an argument, so that a kernel can pass a constant. */
#ifndef RDZ_LEARN_BACKPROP_H
#define RDZ_LEARN_BACKPROP_H

#include "lib/learn/product.h"
#include "lib/learn/vector.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEARN_BIAS_UNIT = 0,
    LEARN_MAX_ACTIVATION = INT16_MAX,
    LEARN_MAX_FINE_WEIGHT = (1 << 30) - 1,

    /* A weight's shift rises by LEARN_SHIFT_RISE after a step over LEARN_LARGE_STEP, and otherwise
     * falls by 1. So it settles where one step in nine is large. */
    LEARN_LARGE_STEP = 256,
    LEARN_SHIFT_RISE = 8,
    LEARN_LEAST_SHIFT = 2, /* is added to each shift */
    LEARN_MAX_STEP = 1024,

    LEARN_BOOST_HALF_LIFE = 256, /* steps */
    LEARN_FULL_RATE_INPUTS = 16  /* a later layer with so many inputs learns at the full rate */
};

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

/* Where the caller puts the inputs of the next prediction, with LEARN_ONE_BITS. */
RDZ_INLINE int16_t *learn_next_inputs(const learn_network *network, const learn_design *design)
{
    return network->layers[0].inputs + network->examples * design->inputs;
}

/* Where the caller puts the deltas of that prediction's outputs, each within LEARN_MAX_DELTA of 0.
 * An output whose delta is never written has a delta of 0. */
RDZ_INLINE int16_t *learn_next_deltas(const learn_network *network, const learn_design *design)
{
    const learn_layer *last = &network->layers[design->layers - 1];
    return last->deltas + network->examples * learn_output_count(design);
}

/* The ReLU. It is the narrow store that clamps to LEARN_MAX_ACTIVATION. */
RDZ_INLINE void learn_activate(int16_t *restrict activations, const int32_t *restrict sums,
                               unsigned units)
{
    RDZ_UNROLLED
    for (unsigned u = 0; u < units; u += LEARN_WIDTH) {
        learn_vector sum = learn_vector_round_any(learn_load(sums + u), LEARN_WEIGHT_BITS);
        if (u == LEARN_BIAS_UNIT)
            sum = learn_with_first(sum, LEARN_ONE);
        learn_store_narrow(activations + u, learn_vector_max(sum, learn_vector_of(0)));
    }
}

/* Adds to the first layer's sums what some of the next inputs give them. `first` and `count` are
 * even. A caller may so weigh the inputs that it knows early, while the CPU waits for the others.
 */
RDZ_INLINE void learn_weigh_inputs(const learn_network *network, const learn_design *design,
                                   unsigned first, unsigned count, int32_t *restrict sums)
{
    _Alignas(32) int32_t more[LEARN_MAX_UNITS];
    const unsigned units = design->units[0];
    const int16_t *weights = network->layers[0].forward + first * units;
    learn_product(more, units, weights, learn_next_inputs(network, design) + first, 2, count / 2);
    RDZ_UNROLLED
    for (unsigned u = 0; u < units; u += LEARN_WIDTH)
        learn_store(sums + u, learn_wrapping_sum(learn_load(sums + u), learn_load(more + u)));
}

/* Starts the first layer's sums with the first `count` inputs. There is room for LEARN_MAX_UNITS.
 */
RDZ_INLINE void learn_start_prediction(const learn_network *network, const learn_design *design,
                                       unsigned count, int32_t *restrict sums)
{
    const int16_t *inputs = learn_next_inputs(network, design);
    learn_product(sums, design->units[0], network->layers[0].forward, inputs, 2, count / 2);
}

/* Gives all the last layer's outputs, with LEARN_ONE_BITS and within LEARN_MAX_OUTPUT of 0. The
 * sums must have all the used inputs, and are overwritten. */
RDZ_INLINE void learn_finish_prediction(const learn_network *network, const learn_design *design,
                                        int32_t *restrict sums, int32_t *restrict outputs)
{
    RDZ_UNROLLED
    for (unsigned l = 1; l < design->layers; l++) {
        const unsigned inputs = design->units[l - 1];
        int16_t *activations = network->layers[l].inputs + network->examples * inputs;
        learn_activate(activations, sums, inputs);
        learn_product(sums, design->units[l], network->layers[l].forward, activations, 2,
                      inputs / 2);
    }
    RDZ_UNROLLED
    for (unsigned u = 0; u < learn_output_count(design); u += LEARN_WIDTH) {
        const learn_vector sum = learn_vector_round_any(learn_load(sums + u), LEARN_WEIGHT_BITS);
        learn_store(outputs + u, learn_vector_limit(sum, LEARN_MAX_OUTPUT));
    }
}

/* The whole prediction, for a caller that knows all its inputs at once. */
RDZ_INLINE void learn_predict(const learn_network *network, const learn_design *design,
                              int32_t *restrict outputs)
{
    _Alignas(32) int32_t sums[LEARN_MAX_UNITS];
    learn_start_prediction(network, design, network->used_inputs, sums);
    learn_finish_prediction(network, design, sums, outputs);
}

/* Passes the batch's deltas from a layer's units to its inputs, which are the units of the layer
 * before. `deltas` gets them. */
RDZ_INLINE void learn_pass_back(const learn_layer *layer, int16_t *restrict deltas, unsigned inputs,
                                unsigned units, unsigned batch)
{
    _Alignas(32) int32_t sums[LEARN_MAX_UNITS];
    for (size_t e = 0; e < batch; e++, deltas += inputs) {
        const int16_t *restrict activations = layer->inputs + e * inputs;
        learn_product(sums, inputs, layer->backward, layer->deltas + e * units, 2, units / 2);
        for (unsigned i = 0; i < inputs; i++) {
            int32_t sum = learn_round_any(sums[i], LEARN_WEIGHT_BITS);
            int16_t delta = (int16_t)learn_limit(sum, LEARN_MAX_DELTA);
            /* A unit that was clamped did not follow its sum. */
            deltas[i] = activations[i] > 0 && activations[i] < LEARN_MAX_ACTIVATION ? delta : 0;
        }
        deltas[LEARN_BIAS_UNIT] = 0;
    }
}

/* Moves the fine weights against their gradients, and gives them without their fine bits.
 *
 * As in RMSprop, every weight moves at about the same speed, however large its gradients are. But
 * in place of a division by their root mean square, a shift follows one of their quantiles. */
RDZ_INLINE void learn_descend(int32_t *restrict fine_weights, int32_t *restrict shifts,
                              int16_t *restrict weights, const int32_t *restrict gradients,
                              size_t count, int32_t rate)
{
    for (size_t i = 0; i < count; i++) {
        int32_t scaled = gradients[i] >> (shifts[i] >> LEARN_SHIFT_BITS);
        int32_t step = learn_round_any(scaled, LEARN_LEAST_SHIFT);
        /* A gradient of 0, as from an idle unit, says nothing of the usual size. */
        int32_t fall = gradients[i] != 0;
        int32_t change = abs(step) > LEARN_LARGE_STEP ? LEARN_SHIFT_RISE : -fall;
        shifts[i] = rdz_max(shifts[i] + change, 0);
        step = learn_limit(step, LEARN_MAX_STEP);
        fine_weights[i] = learn_limit(fine_weights[i] - step * rate, LEARN_MAX_FINE_WEIGHT);
        weights[i] = (int16_t)(fine_weights[i] >> LEARN_FINE_BITS);
    }
}

/* A weight's gradient is the sum, over the batch, of its input times its unit's delta. The inputs
 * are taken two at a time, since that is how `forward` holds their weights. */
RDZ_INLINE void learn_update_layer(const learn_network *network, const learn_design *design,
                                   unsigned l, int32_t rate)
{
    const learn_layer layer = network->layers[l];
    const unsigned inputs = learn_layer_inputs(design, l);
    const unsigned used_inputs = l ? inputs : network->used_inputs;
    const unsigned units = design->units[l];
    _Alignas(32) int32_t gradients[2 * LEARN_MAX_UNITS];
    _Alignas(32) int16_t weights[2 * LEARN_MAX_UNITS];

    learn_pair_rows(network->paired_inputs, layer.inputs, design->batch, inputs);
    learn_pair_rows(network->paired_deltas, layer.deltas, design->batch, units);
    for (size_t i = 0; i < used_inputs; i += 2) {
        for (size_t k = 0; k < 2; k++)
            learn_product(gradients + k * units, units, network->paired_deltas,
                          network->paired_inputs + 2 * (i + k), 2 * inputs, design->batch / 2);
        learn_descend(layer.fine_weights + i * units, layer.shifts + i * units, weights, gradients,
                      2 * units, rate);
        learn_pair_rows(layer.forward + i * units, weights, 2, units);
        if (l == 0)
            continue;
        for (size_t u = 0; u < units; u += 2) {
            int16_t *backward = layer.backward + u * inputs + 2 * i;
            memcpy(backward, weights + u, 2 * sizeof *weights);
            memcpy(backward + 2, weights + units + u, 2 * sizeof *weights);
        }
    }
}

RDZ_INLINE int32_t learn_present_rate(const learn_network *network)
{
    uint64_t boost = (uint64_t)network->rate.boost * LEARN_BOOST_HALF_LIFE;
    return network->rate.base + (int32_t)(boost / (LEARN_BOOST_HALF_LIFE + network->steps));
}

/* A later layer's inputs are never negative, so a unit's weights all step the same way, and their
 * effects add up. The more inputs such a layer has, the slower it must learn. */
RDZ_INLINE int32_t learn_layer_rate(const learn_design *design, unsigned l, int32_t rate)
{
    if (l == 0)
        return rate;
    return rate * LEARN_FULL_RATE_INPUTS / (int32_t)learn_layer_inputs(design, l);
}

/* Adds the last prediction and its deltas to the batch, and takes a step if that fills it. */
RDZ_INLINE void learn_add_example(learn_network *network, const learn_design *design)
{
    network->examples++;
    if (network->examples < design->batch)
        return;
    const int32_t rate = learn_present_rate(network);
    RDZ_UNROLLED
    for (unsigned l = design->layers - 1; l > 0; l--)
        learn_pass_back(&network->layers[l], network->layers[l - 1].deltas, design->units[l - 1],
                        design->units[l], design->batch);
    RDZ_UNROLLED
    for (unsigned l = 0; l < design->layers; l++)
        learn_update_layer(network, design, l, learn_layer_rate(design, l, rate));
    network->examples = 0;
    network->steps++;
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
