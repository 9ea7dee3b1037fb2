/* Lays a network's weights out for the kernels. */
#include "lib/net/net.h"

#include "lib/base/bytes.h"

#include <stdlib.h>
#include <string.h>

int32_t rdz_layer_bias(const rdz_layer *layer, unsigned unit)
{
    rdz_reader reader = {.data = layer->biases + (size_t)4 * unit, .size = 4};
    return (int32_t)rdz_get_uint(&reader, 4);
}

static ridgez_status create_dense(rdz_dense *dense, const rdz_layer *layer, unsigned first_input,
                                  size_t quads)
{
    size_t inputs = layer->inputs - first_input;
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
    size_t chunks = (size_t)plan->lines * RDZ_CHUNKS_PER_LINE;
    net->tables = aligned_alloc(RDZ_CACHE_LINE, chunks * RDZ_TABLE_ROWS * units * sizeof(int16_t));
    if (!net->tables)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        if (rdz_chunk_in_use(plan, chunk / RDZ_CHUNKS_PER_LINE, chunk % RDZ_CHUNKS_PER_LINE))
            fill_table(net->tables + chunk * RDZ_TABLE_ROWS * units, units, layer,
                       chunk * RDZ_CHUNK_BITS);
    return RIDGEZ_OK;
}

ridgez_status rdz_net_create(rdz_net *net, const rdz_net_plan *plan, const rdz_layer *layers)
{
    *net = (rdz_net){0};
    ridgez_status status =
        create_dense(net->layers, layers, plan->lines * RDZ_LINE_BITS, rdz_quads(plan->features));
    for (unsigned i = 1; i < plan->layer_count && !status; i++)
        status = create_dense(net->layers + i, layers + i, 0,
                              rdz_quads(plan->blocks[i - 1] * RDZ_UNIT_BLOCK));
    if (!status)
        status = create_tables(net, plan, layers);
    if (status)
        rdz_net_free(net);
    return status;
}

void rdz_net_free(rdz_net *net)
{
    for (unsigned i = 0; i < RDZ_MAX_LAYERS; i++) {
        free(net->layers[i].weights);
        free(net->layers[i].biases);
    }
    free(net->tables);
    *net = (rdz_net){0};
}
