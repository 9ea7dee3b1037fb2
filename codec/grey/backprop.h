/* Runs a grey network, and teaches it by backpropagation.
 *
 * All the heavy work is one function, which the kernel that includes this file defines:
 *
 *     grey_product(sums, count, matrix, vector, stride, pairs)
 *     sums[j] = sum over p < pairs and k < 2 of matrix[p][j][k] * vector[p * stride + k]
 *
 * modulo 2^32, for j below `count`, a multiple of 8. The compiler vectorizes the other loops. */
#ifndef RDZ_GREY_BACKPROP_H
#define RDZ_GREY_BACKPROP_H

#include "codec/grey/network.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

enum {
    GREY_USUAL_STEP = 256, /* one scaled gradient in GREY_SHIFT_RISE + 1 is larger than this */
    GREY_SHIFT_RISE = 8,
    GREY_MAX_STEP = 1024,
    GREY_FADE_STEPS = 256, /* after so many, the extra rate has halved */
    GREY_USUAL_FAN_IN = 16,
    GREY_MAX_WEIGHT = (1 << 30) - 1
};

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

RDZ_INLINE int32_t grey_unweight(int32_t sum, int32_t low, int32_t high)
{
    return rdz_clamp(((sum >> (GREY_WEIGHT_BITS - 1)) + 1) >> 1, low, high);
}

/* Where the features of the next example go. */
RDZ_INLINE int16_t *grey_next_features(const grey_network *network, const grey_design *design)
{
    return network->layers[0].inputs + network->examples * grey_layer_inputs(design, 0);
}

/* Where the derivatives by its outputs go. */
RDZ_INLINE int16_t *grey_next_deltas(const grey_network *network, const grey_design *design)
{
    unsigned last = design->layers - 1;
    return network->layers[last].deltas + network->examples * design->units[last];
}

RDZ_INLINE void grey_forward(const grey_network *network, const grey_design *design,
                             int32_t *restrict outputs)
{
    _Alignas(32) int32_t sums[GREY_MAX_UNITS];
    const int16_t *inputs = grey_next_features(network, design);
    RDZ_UNROLLED
    for (unsigned l = 0; l < design->layers; l++) {
        unsigned units = design->units[l], count = l ? design->units[l - 1] : network->features;
        grey_product(sums, units, network->layers[l].forward, inputs, 2, count / 2);
        if (l + 1 == design->layers)
            break;
        int16_t *restrict activations = network->layers[l + 1].inputs + network->examples * units;
        for (unsigned u = 0; u < units; u++)
            activations[u] =
                (int16_t)grey_unweight(sums[u], u ? 0 : GREY_ONE, u ? INT16_MAX : GREY_ONE);
        inputs = activations;
    }
    for (unsigned u = 0; u < design->units[design->layers - 1]; u++)
        outputs[u] = grey_unweight(sums[u], -16 * GREY_ONE, 16 * GREY_ONE);
}

/* Passes the batch's derivatives from a layer's units to those of the layer before. */
RDZ_INLINE void grey_backward(const grey_layer *layer, int16_t *restrict deltas, unsigned inputs,
                              unsigned units, unsigned batch)
{
    _Alignas(32) int32_t sums[GREY_MAX_UNITS];
    for (size_t e = 0; e < batch; e++, deltas += inputs) {
        const int16_t *restrict activations = layer->inputs + e * inputs;
        grey_product(sums, inputs, layer->backward, layer->deltas + e * units, 2, units / 2);
        for (unsigned i = 0; i < inputs; i++) {
            int16_t delta = (int16_t)grey_unweight(sums[i], -GREY_MAX_DELTA, GREY_MAX_DELTA);
            deltas[i] = activations[i] > 0 && activations[i] < INT16_MAX ? delta : 0;
        }
        deltas[0] = 0;
    }
}

/* Turns [row][column] into [row / 2][column][2]. */
RDZ_INLINE void grey_pair_rows(int16_t *restrict paired, const int16_t *restrict matrix,
                               size_t rows, size_t columns)
{
    for (size_t r = 0; r < rows; r += 2, matrix += 2 * columns, paired += 2 * columns)
        for (size_t c = 0; c < columns; c++) {
            paired[2 * c] = matrix[c];
            paired[2 * c + 1] = matrix[columns + c];
        }
}

/* Like RMSprop, every weight moves at about the same speed, however large its gradients are. In
 * place of a division by their mean square, a shift follows one of their quantiles. */
RDZ_INLINE void grey_descend(int32_t *restrict weights, int32_t *restrict shifts,
                             int16_t *restrict coarse, const int32_t *restrict gradients,
                             size_t count, int32_t rate)
{
    for (size_t i = 0; i < count; i++) {
        int32_t step = ((gradients[i] >> 1 >> (shifts[i] >> GREY_SHIFT_BITS)) + 1) >> 1;
        int32_t change = abs(step) > GREY_USUAL_STEP ? GREY_SHIFT_RISE : -(gradients[i] != 0);
        shifts[i] = rdz_max(shifts[i] + change, 0);
        step = rdz_clamp(step, -GREY_MAX_STEP, GREY_MAX_STEP);
        weights[i] = rdz_clamp(weights[i] - step * rate, -GREY_MAX_WEIGHT, GREY_MAX_WEIGHT);
        coarse[i] = (int16_t)(weights[i] >> GREY_FINE_BITS);
    }
}

RDZ_INLINE void grey_update_layer(const grey_network *network, const grey_design *design,
                                  unsigned l, int32_t rate)
{
    const grey_layer layer = network->layers[l];
    const unsigned inputs = grey_layer_inputs(design, l), units = design->units[l];
    _Alignas(32) int32_t gradients[2 * GREY_MAX_UNITS];
    _Alignas(32) int16_t coarse[2 * GREY_MAX_UNITS];
    grey_pair_rows(network->paired_inputs, layer.inputs, design->batch, inputs);
    grey_pair_rows(network->paired_deltas, layer.deltas, design->batch, units);
    for (size_t i = 0, used = l ? inputs : network->features; i < used; i += 2) {
        for (size_t k = 0; k < 2; k++)
            grey_product(gradients + k * units, units, network->paired_deltas,
                         network->paired_inputs + 2 * (i + k), 2 * inputs, design->batch / 2);
        grey_descend(layer.weights + i * units, layer.shifts + i * units, coarse, gradients,
                     2 * units, rate);
        grey_pair_rows(layer.forward + i * units, coarse, 2, units);
        for (size_t u = 0; l && u < units; u += 2) {
            int16_t *transposed = layer.backward + u * inputs + 2 * i;
            memcpy(transposed, coarse + u, 2 * sizeof *coarse);
            memcpy(transposed + 2, coarse + units + u, 2 * sizeof *coarse);
        }
    }
}

/* Adds the example that was run last to the batch, and takes a step if that fills it. */
RDZ_INLINE void grey_learn(grey_network *network, const grey_design *design)
{
    if (++network->examples < design->batch)
        return;
    int32_t rate = network->training_rate;
    if (!rate)
        rate = design->last_rate +
               design->extra_rate * GREY_FADE_STEPS / (GREY_FADE_STEPS + (int32_t)network->steps);
    RDZ_UNROLLED
    for (unsigned l = design->layers - 1; l > 0; l--)
        grey_backward(&network->layers[l], network->layers[l - 1].deltas, design->units[l - 1],
                      design->units[l], design->batch);
    /* Activations are never negative, so a unit's weights all step one way and their effects add
     * up. The more it has, the slower they must go. */
    RDZ_UNROLLED
    for (unsigned l = 0; l < design->layers; l++)
        grey_update_layer(network, design, l,
                          l ? rate * GREY_USUAL_FAN_IN / (int32_t)design->units[l - 1] : rate);
    network->examples = 0;
    network->steps++;
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
