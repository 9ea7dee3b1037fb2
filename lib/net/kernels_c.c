/* The kernels in plain C: the definition of the network's arithmetic. */
#include "lib/base/integer.h"
#include "lib/net/kernels.h"

static void multiply(const rdz_dense *dense, const uint8_t *inputs, int16_t *sums)
{
    const int8_t *weights = dense->weights;
    for (unsigned first = 0; first < dense->units; first += RDZ_UNIT_BLOCK) {
        int32_t block[RDZ_UNIT_BLOCK] = {0};
        for (size_t quad = 0; quad < dense->quads; quad++) {
            const uint8_t *in = inputs + quad * RDZ_QUAD;
            for (unsigned unit = 0; unit < RDZ_UNIT_BLOCK; unit++, weights += RDZ_QUAD)
                block[unit] += weights[0] * in[0] + weights[1] * in[1] + weights[2] * in[2] +
                               weights[3] * in[3];
        }
        for (unsigned unit = 0; unit < RDZ_UNIT_BLOCK; unit++) {
            int32_t sum = (block[unit] + dense->biases[first + unit]) >> RDZ_WEIGHT_BITS;
            sums[first + unit] = (int16_t)rdz_clamp(sum, INT16_MIN, INT16_MAX);
        }
    }
}

/* The sums wrap around at 16 bits, which trained weights never reach. */
static void add_lines(const rdz_net *net, const uint32_t *lines, int16_t *restrict sums)
{
    size_t units = net->layers[0].units;
    for (size_t line = 0; line < net->line_count; line++) {
        const int16_t *tables = net->tables + line * RDZ_CHUNKS_PER_LINE * RDZ_TABLE_ROWS * units;
        for (size_t chunk = 0; chunk < RDZ_CHUNKS_PER_LINE; chunk++) {
            const int16_t *row = tables + rdz_table_row(chunk, lines[line]) * units;
            for (size_t unit = 0; unit < units; unit++)
                sums[unit] = (int16_t)(sums[unit] + row[unit]);
        }
    }
}

static void activate(const int16_t *sums, unsigned count, int shift, uint8_t *activations)
{
    for (unsigned i = 0; i < count; i++)
        activations[i] = (uint8_t)rdz_clamp(sums[i] >> shift, 0, RDZ_MAX_LEVEL);
}

static void forward(const rdz_net *net, const rdz_net_input *input, uint32_t *features)
{
    int16_t sums[RDZ_MAX_UNITS] = {0};
    uint8_t activations[RDZ_MAX_UNITS] = {0};
    multiply(net->layers, input->levels, sums);
    add_lines(net, input->lines, sums);
    activate(sums, net->layers[0].units, RDZ_WEIGHT_BITS - RDZ_ACTIVATION_BITS, activations);
    for (unsigned i = 1; i < net->layer_count; i++) {
        multiply(net->layers + i, activations, sums);
        activate(sums, net->layers[i].units, 0, activations);
    }
    for (unsigned i = 0, count = rdz_net_features(net); i < count; i++)
        features[i] = (uint32_t)activations[i] << RDZ_HALF_BITS;
}

static int32_t high_half(uint32_t value)
{
    return (int16_t)(value >> RDZ_HALF_BITS);
}

static int32_t dot(const uint32_t *weights, const uint32_t *features, unsigned count)
{
    int32_t sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += high_half(weights[i]) * high_half(features[i]);
    return sum;
}

static void learn(uint32_t *weights, const uint32_t *features, unsigned count, int16_t gain)
{
    for (unsigned i = 0; i < count; i++)
        weights[i] += (uint32_t)(high_half(features[i]) * gain);
}

const rdz_kernels rdz_kernels_c = {forward, dot, learn};
