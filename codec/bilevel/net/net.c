/* Lays a network's weights out for the kernels. */
#include "codec/bilevel/net/net.h"

#include "lib/base/bytes.h"
#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <stdlib.h>
#include <string.h>

enum {
    BIAS_SIZE = 4 /* bytes, in a model file */
};

void *rdz_vector_calloc(size_t size)
{
    size = rdz_round_up((unsigned)size, RDZ_CACHE_LINE); /* as aligned_alloc requires */
    void *memory = aligned_alloc(RDZ_CACHE_LINE, size);
    if (memory)
        memset(memory, 0, size);
    return memory;
}

int32_t rdz_layer_bias(const rdz_layer *layer, unsigned unit)
{
    rdz_reader reader = {.data = layer->biases + (size_t)BIAS_SIZE * unit, .size = BIAS_SIZE};
    return (int32_t)rdz_get_uint(&reader, BIAS_SIZE);
}

static size_t padded_units(const rdz_layer *layer)
{
    return (size_t)rdz_blocks(layer->units) * RDZ_UNIT_BLOCK;
}

static const int8_t *weights_of_unit(const rdz_layer *layer, size_t unit)
{
    return layer->weights + unit * layer->inputs;
}

/* Takes `inputs` of the layer's inputs from `first_input` on, and pads them to `quads`. */
static ridgez_status create_dense(rdz_dense *dense, const rdz_layer *layer, unsigned first_input,
                                  size_t inputs, size_t quads)
{
    const size_t units = padded_units(layer);
    dense->weights = rdz_vector_calloc(quads * RDZ_QUAD * units);
    dense->biases = calloc(units, sizeof *dense->biases);
    if (!dense->weights || !dense->biases)
        return RIDGEZ_ERROR_MEMORY;
    for (unsigned unit = 0; unit < layer->units; unit++) {
        const int8_t *row = weights_of_unit(layer, unit) + first_input;
        for (size_t input = 0; input < inputs; input++) {
            size_t quad = unit / RDZ_UNIT_BLOCK * quads + input / RDZ_QUAD;
            size_t lane = quad * RDZ_UNIT_BLOCK + unit % RDZ_UNIT_BLOCK;
            dense->weights[lane * RDZ_QUAD + input % RDZ_QUAD] = row[input];
        }
        dense->biases[unit] = rdz_layer_bias(layer, unit);
    }
    return RIDGEZ_OK;
}

/* Takes all of the layer's inputs from `first_input` on, and pads them to `pairs`. It leaves the
 * biases at zero. */
static ridgez_status create_short_dense(rdz_short_dense *dense, const rdz_layer *layer,
                                        unsigned first_input, size_t pairs)
{
    const unsigned inputs = layer->inputs - first_input;
    const size_t units = padded_units(layer);
    dense->weights = rdz_vector_calloc(pairs * 2 * units);
    dense->biases = calloc(units, sizeof *dense->biases);
    if (!dense->weights || !dense->biases)
        return RIDGEZ_ERROR_MEMORY;
    size_t group_start = 0;
    size_t group_units = 0;
    for (unsigned unit = 0; unit < layer->units; unit++) {
        if (unit == group_start + group_units) {
            group_start = unit;
            group_units = rdz_group_blocks((units - unit) / RDZ_UNIT_BLOCK) * RDZ_UNIT_BLOCK;
        }
        const int8_t *row = weights_of_unit(layer, unit) + first_input;
        int8_t *column = dense->weights + 2 * (group_start * pairs + unit - group_start);
        for (size_t input = 0; input < inputs; input++)
            column[input / 2 * 2 * group_units + input % 2] = row[input];
    }
    return RIDGEZ_OK;
}

static ridgez_status create_later_layer(rdz_net *net, const rdz_net_sizes *sizes, unsigned index,
                                        const rdz_layer *layer)
{
    const unsigned padded_inputs = sizes->blocks[index - 1] * RDZ_UNIT_BLOCK;
    if (!sizes->short_sums)
        return create_dense(&net->layers[index], layer, 0, layer->inputs, rdz_quads(padded_inputs));
    rdz_short_dense *dense = &net->short_layers[index];
    ridgez_status status = create_short_dense(dense, layer, 0, rdz_pairs(padded_inputs));
    if (status)
        return status;
    for (unsigned unit = 0; unit < layer->units; unit++)
        dense->biases[unit] = (int16_t)rdz_clamp(rdz_layer_bias(layer, unit), INT16_MIN, INT16_MAX);
    return RIDGEZ_OK;
}

static void add_rows(int16_t *restrict sum, const int16_t *a, const int16_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] = (int16_t)(a[i] + b[i]);
}

/* Each row of a chunk's table is the sum of the weights of the bits that are set in its index. So
 * it is the row of its highest bit alone plus an earlier row. */
static void fill_table(int16_t *table, size_t units, const rdz_layer *layer, size_t first_input)
{
    memset(table, 0, units * sizeof *table);
    for (size_t bit = 0; bit < RDZ_CHUNK_BITS; bit++) {
        const size_t bit_alone = (size_t)1 << bit;
        int16_t *row = table + bit_alone * units;
        memset(row, 0, units * sizeof *row);
        for (size_t unit = 0; unit < layer->units; unit++)
            row[unit] = (int16_t)weights_of_unit(layer, unit)[first_input + bit];
        for (size_t lower = 1; lower < bit_alone; lower++)
            add_rows(row + lower * units, row, table + lower * units, units);
    }
}

RDZ_VECTORIZED static ridgez_status create_tables(rdz_net *net, const rdz_net_sizes *sizes,
                                                  const rdz_layer *layer)
{
    const size_t units = (size_t)sizes->blocks[0] * RDZ_UNIT_BLOCK;
    const size_t lines = rdz_weighs_runs(sizes) ? 1 : sizes->lines;
    const size_t chunks = lines * RDZ_CHUNKS_PER_LINE;
    const size_t table_size = RDZ_TABLE_ROWS * units;
    /* Zeroing it all would touch pages that are never read. */
    net->tables = aligned_alloc(RDZ_CACHE_LINE, chunks * table_size * sizeof *net->tables);
    if (!net->tables)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        if (rdz_chunk_has_table(sizes, chunk / RDZ_CHUNKS_PER_LINE, chunk % RDZ_CHUNKS_PER_LINE))
            fill_table(net->tables + chunk * table_size, units, layer, chunk * RDZ_CHUNK_BITS);
    return RIDGEZ_OK;
}

/* A unit's running sum at a boundary adds its weights for all the bits before that boundary,
 * starting at line 1. It wraps around at 16 bits, which leaves differences right. */
static ridgez_status create_running_sums(rdz_net *net, const rdz_net_sizes *sizes,
                                         const rdz_layer *layer)
{
    const size_t boundaries = rdz_run_boundaries(sizes);
    const size_t count = boundaries * sizes->blocks[0] * RDZ_UNIT_BLOCK;
    net->running_sums = rdz_vector_calloc(count * sizeof *net->running_sums);
    if (!net->running_sums)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t unit = 0; unit < layer->units; unit++) {
        const int8_t *weights = weights_of_unit(layer, unit) + RDZ_LINE_BITS;
        int16_t *group = net->running_sums + unit / RDZ_GROUP_UNITS * boundaries * RDZ_GROUP_UNITS;
        int16_t *sum = group + unit % RDZ_GROUP_UNITS;
        for (size_t bit = 0; bit + 1 < boundaries; bit++, sum += RDZ_GROUP_UNITS)
            sum[RDZ_GROUP_UNITS] = (int16_t)(*sum + weights[bit]);
    }
    return RIDGEZ_OK;
}

static ridgez_status create_first_layer(rdz_net *net, const rdz_net_sizes *sizes,
                                        const rdz_layer *layer)
{
    const unsigned bits = sizes->lines * RDZ_LINE_BITS;
    ridgez_status status =
        create_dense(&net->layers[0], layer, bits, sizes->features, rdz_quads(sizes->features));
    if (!status && sizes->short_features)
        status = create_short_dense(&net->short_layers[0], layer, bits + sizes->features,
                                    rdz_pairs(sizes->short_features));
    if (!status)
        status = create_tables(net, sizes, layer);
    if (!status && rdz_weighs_runs(sizes))
        status = create_running_sums(net, sizes, layer);
    return status;
}

ridgez_status rdz_net_create(rdz_net *net, const rdz_net_sizes *sizes, const rdz_layer *layers)
{
    *net = (rdz_net){0};
    ridgez_status status = create_first_layer(net, sizes, &layers[0]);
    for (unsigned i = 1; i < sizes->layer_count && !status; i++)
        status = create_later_layer(net, sizes, i, &layers[i]);
    if (status)
        rdz_net_free(net);
    return status;
}

RDZ_VECTORIZED void rdz_net_add_feature(const rdz_net *net, const rdz_net_sizes *sizes,
                                        size_t feature, int32_t value, int32_t *restrict sums)
{
    for (size_t block = 0; block < sizes->blocks[0]; block++, sums += RDZ_UNIT_BLOCK) {
        size_t quad = block * rdz_quads(sizes->features) + feature / RDZ_QUAD;
        const int8_t *weights =
            net->layers[0].weights + quad * RDZ_UNIT_BLOCK * RDZ_QUAD + feature % RDZ_QUAD;
        for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
            sums[unit] += value * weights[unit * RDZ_QUAD];
    }
}

void rdz_net_free(rdz_net *net)
{
    for (unsigned i = 0; i < RDZ_MAX_LAYERS; i++) {
        free(net->layers[i].weights);
        free(net->layers[i].biases);
        free(net->short_layers[i].weights);
        free(net->short_layers[i].biases);
    }
    free(net->tables);
    free(net->running_sums);
    *net = (rdz_net){0};
}
