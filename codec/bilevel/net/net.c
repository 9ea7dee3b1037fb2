/* Lays a network's weights out for the kernels. */
#include "codec/bilevel/net/net.h"

#include "lib/base/bytes.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

int32_t rdz_layer_bias(const rdz_layer *layer, unsigned unit)
{
    rdz_reader reader = {.data = layer->biases + (size_t)4 * unit, .size = 4};
    return (int32_t)rdz_get_uint(&reader, 4);
}

static ridgez_status create_dense(rdz_dense *dense, const rdz_layer *layer, unsigned first_input,
                                  size_t inputs, size_t quads)
{
    size_t units = (size_t)rdz_blocks(layer->units) * RDZ_UNIT_BLOCK;
    size_t size = quads * RDZ_QUAD * units;
    dense->weights = aligned_alloc(RDZ_CACHE_LINE, size);
    dense->biases = calloc(units, sizeof *dense->biases);
    if (!dense->weights || !dense->biases)
        return RIDGEZ_ERROR_MEMORY;
    memset(dense->weights, 0, size);
    for (unsigned unit = 0; unit < layer->units; unit++) {
        const int8_t *row = layer->weights + (size_t)unit * layer->inputs + first_input;
        for (size_t input = 0; input < inputs; input++) {
            size_t quad = unit / RDZ_UNIT_BLOCK * quads + input / RDZ_QUAD;
            size_t lane = quad * RDZ_UNIT_BLOCK + unit % RDZ_UNIT_BLOCK;
            dense->weights[lane * RDZ_QUAD + input % RDZ_QUAD] = row[input];
        }
        dense->biases[unit] = rdz_layer_bias(layer, unit);
    }
    return RIDGEZ_OK;
}

/* For the inputs from the first given to the layer's last. */
static ridgez_status create_short_dense(rdz_short_dense *dense, const rdz_layer *layer,
                                        unsigned first_input, bool biased)
{
    unsigned inputs = layer->inputs - first_input;
    size_t units = (size_t)rdz_blocks(layer->units) * RDZ_UNIT_BLOCK;
    dense->pairs = (inputs + 1) / 2;
    size_t size = dense->pairs * 2 * units, group_start = 0, group_units = 0;
    dense->weights = aligned_alloc(RDZ_CACHE_LINE, size);
    dense->biases = calloc(units, sizeof *dense->biases);
    if (!dense->weights || !dense->biases)
        return RIDGEZ_ERROR_MEMORY;
    memset(dense->weights, 0, size);
    for (unsigned unit = 0; unit < layer->units; unit++) {
        const int8_t *row = layer->weights + (size_t)unit * layer->inputs + first_input;
        if (unit == group_start + group_units) {
            group_start = unit;
            group_units = rdz_group_blocks((units - unit) / RDZ_UNIT_BLOCK) * RDZ_UNIT_BLOCK;
        }
        int8_t *column = dense->weights + 2 * (group_start * dense->pairs + unit - group_start);
        for (size_t input = 0; input < inputs; input++)
            column[input / 2 * 2 * group_units + input % 2] = row[input];
        if (biased)
            dense->biases[unit] =
                (int16_t)rdz_clamp(rdz_layer_bias(layer, unit), INT16_MIN, INT16_MAX);
    }
    return RIDGEZ_OK;
}

static void add_rows(int16_t *restrict sum, const int16_t *a, const int16_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] = (int16_t)(a[i] + b[i]);
}

/* Each row is the sum of the weights of the bits that are set in its index. */
static void fill_table(int16_t *table, size_t units, const rdz_layer *layer, size_t first_input)
{
    memset(table, 0, units * sizeof *table);
    for (size_t bit = 0; bit < RDZ_CHUNK_BITS; bit++) {
        size_t single = (size_t)1 << bit;
        int16_t *row = table + single * units;
        for (size_t unit = 0; unit < units; unit++)
            row[unit] = (int16_t)(unit < layer->units
                                      ? layer->weights[unit * layer->inputs + first_input + bit]
                                      : 0);
        for (size_t lower = 1; lower < single; lower++)
            add_rows(row + lower * units, row, table + lower * units, units);
    }
}

static ridgez_status create_tables(rdz_net *net, const rdz_net_plan *plan, const rdz_layer *layer)
{
    size_t units = (size_t)plan->blocks[0] * RDZ_UNIT_BLOCK;
    size_t chunks = (size_t)(rdz_plan_by_runs(plan) ? 1 : plan->lines) * RDZ_CHUNKS_PER_LINE;
    net->tables = aligned_alloc(RDZ_CACHE_LINE, chunks * RDZ_TABLE_ROWS * units * sizeof(int16_t));
    if (!net->tables)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        if (rdz_chunk_in_use(plan, chunk / RDZ_CHUNKS_PER_LINE, chunk % RDZ_CHUNKS_PER_LINE))
            fill_table(net->tables + chunk * RDZ_TABLE_ROWS * units, units, layer,
                       chunk * RDZ_CHUNK_BITS);
    return RIDGEZ_OK;
}

/* Each is the sum of a unit's weights for the bits before its place, wrapped to 16 bits. */
static ridgez_status create_running_sums(rdz_net *net, const rdz_net_plan *plan,
                                         const rdz_layer *layer)
{
    size_t places = rdz_plan_places(plan),
           size = places * plan->blocks[0] * RDZ_UNIT_BLOCK * sizeof(int16_t);
    net->running_sums = aligned_alloc(RDZ_CACHE_LINE, size);
    if (!net->running_sums)
        return RIDGEZ_ERROR_MEMORY;
    memset(net->running_sums, 0, size);
    for (size_t unit = 0; unit < layer->units; unit++) {
        const int8_t *weights = layer->weights + unit * layer->inputs + RDZ_LINE_BITS;
        int16_t *sum = net->running_sums + unit / RDZ_GROUP_UNITS * places * RDZ_GROUP_UNITS +
                       unit % RDZ_GROUP_UNITS;
        for (size_t bit = 0; bit + 1 < places; bit++, sum += RDZ_GROUP_UNITS)
            sum[RDZ_GROUP_UNITS] = (int16_t)(*sum + weights[bit]);
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_net_create(rdz_net *net, const rdz_net_plan *plan, const rdz_layer *layers)
{
    *net = (rdz_net){0};
    unsigned bits = plan->lines * RDZ_LINE_BITS;
    ridgez_status status =
        create_dense(net->layers, layers, bits, plan->features, rdz_quads(plan->features));
    if (!status && plan->short_features)
        status = create_short_dense(net->short_layers, layers, bits + plan->features, false);
    for (unsigned i = 1; i < plan->layer_count && !status; i++)
        status = plan->short_sums ? create_short_dense(net->short_layers + i, layers + i, 0, true)
                                  : create_dense(net->layers + i, layers + i, 0, layers[i].inputs,
                                                 rdz_quads(plan->blocks[i - 1] * RDZ_UNIT_BLOCK));
    if (!status)
        status = create_tables(net, plan, layers);
    if (!status && rdz_plan_by_runs(plan))
        status = create_running_sums(net, plan, layers);
    if (status)
        rdz_net_free(net);
    return status;
}

void rdz_net_add_feature(const rdz_net *net, const rdz_net_plan *plan, size_t feature,
                         int32_t value, int32_t *restrict sums)
{
    for (size_t block = 0; block < plan->blocks[0]; block++) {
        size_t quad = block * rdz_quads(plan->features) + feature / RDZ_QUAD;
        const int8_t *weights =
            net->layers[0].weights + quad * RDZ_UNIT_BLOCK * RDZ_QUAD + feature % RDZ_QUAD;
        for (size_t unit = 0; unit < RDZ_UNIT_BLOCK; unit++)
            *sums++ += value * weights[unit * RDZ_QUAD];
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
