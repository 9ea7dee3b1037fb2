/* The cost of examples under the float network, and its gradients. */
#include "tools/train/backprop.h"

#include "lib/base/integer.h"
#include "tools/common/message.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ACTIVATION (RDZ_MAX_LEVEL / ACTIVATION_SCALE)

/* The inputs of a layer that go through a matrix product. They are its last. */
static int dense_inputs(const network *net, int index)
{
    return index ? net->layers[index].inputs : (int)rdz_shape_levels(&net->shape);
}

static size_t dense_weights(const network *net, int index)
{
    const float_layer *layer = net->layers + index;
    return layer->weights + (size_t)(layer->inputs - dense_inputs(net, index));
}

bool backprop_create(backprop *work, const network *net)
{
    size_t chunks = (size_t)rdz_shape_lines(&net->shape) * RDZ_CHUNKS_PER_LINE;
    int widest = 0, columns = dense_inputs(net, 0);
    for (int i = 0; i <= net->hidden_count; i++) {
        widest = rdz_max(widest, net->layers[i].units);
        columns += net->layers[i].units;
    }
    size_t floats = net->size + lookup_table_size(chunks) + SLICE * (size_t)(columns + 2 * widest);
    *work = (backprop){.net = net, .gradients = calloc(floats, sizeof(float))};
    work->bits = (lookup){SLICE,
                          chunks,
                          calloc(SLICE, chunks),
                          (size_t)net->layers[0].units,
                          (size_t)net->layers[0].inputs,
                          NULL};
    if (!work->gradients || !work->bits.values) {
        backprop_free(work);
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    }
    work->errors[0] = work->gradients + net->size;
    work->errors[1] = work->errors[0] + SLICE * (size_t)widest;
    work->values[0] = work->errors[1] + SLICE * (size_t)widest;
    for (int i = 0; i <= net->hidden_count; i++)
        work->values[i + 1] = work->values[i] + SLICE * (size_t)dense_inputs(net, i);
    work->bits.tables = work->gradients + floats - lookup_table_size(chunks);
    return true;
}

void backprop_free(backprop *work)
{
    free(work->gradients);
    free(work->bits.values);
    *work = (backprop){0};
}

static void unpack(const rdz_shape *shape, const example *record, uint8_t *restrict chunks,
                   float *restrict inputs)
{
    unsigned lines = rdz_shape_lines(shape);
    for (unsigned line = 0; line < lines; line++)
        for (unsigned bit = 0; bit < RDZ_LINE_BITS; bit += RDZ_CHUNK_BITS)
            *chunks++ = (record->lines[line] >> bit) % RDZ_CHUNK_VALUES;
    const uint8_t *levels = (const uint8_t *)(record->lines + lines);
    for (size_t i = 0, count = rdz_shape_levels(shape); i < count; i++)
        inputs[i] = (float)(levels[i] - RDZ_MID_LEVEL) / (2 * RDZ_MID_LEVEL);
}

static void finish_layer(float *restrict sums, const float *biases, int units, float low,
                         float high)
{
    for (int unit = 0; unit < units; unit++) {
        float sum = sums[unit] + biases[unit];
        sum = sum > low ? sum : low;
        sums[unit] = sum < high ? sum : high;
    }
}

/* Only the nodes on the path of the step's pixels have an error. */
static void score(const example *record, const float *logits, float *errors, loss *total)
{
    float likelihood = 1;
    for (unsigned left = record->count, prefix = 1; left--;) {
        unsigned pixel = record->pixels >> left & 1U;
        float logit = pixel ? logits[prefix - 1] : -logits[prefix - 1];
        float right = 1 / (1 + expf(-logit));
        errors[prefix - 1] = pixel ? right - 1 : 1 - right;
        likelihood *= right;
        prefix = prefix << 1 | pixel;
    }
    total->bits -= log2f(likelihood);
    total->pixels += record->count;
}

void backprop_forward(backprop *work, const float *parameters, const example_pool *pool,
                      size_t first, loss *total)
{
    const float max_logit = 16; /* keeps likelihoods, and so gradients, clear of denormals */
    const network *net = work->net;
    for (size_t row = 0; row < SLICE; row++) {
        const uint8_t *soon = (const uint8_t *)examples_get(pool, first + (row + 8) % SLICE);
        for (size_t at = 0; at < pool->record_size + RDZ_CACHE_LINE; at += RDZ_CACHE_LINE)
            __builtin_prefetch(soon + (at < pool->record_size ? at : pool->record_size));
        unpack(&net->shape, examples_get(pool, first + row),
               work->bits.values + row * work->bits.chunks,
               work->values[0] + row * (size_t)dense_inputs(net, 0));
    }
    for (int i = 0; i <= net->hidden_count; i++) {
        const float_layer *layer = net->layers + i;
        bool hidden = i < net->hidden_count;
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, SLICE, layer->units,
                    dense_inputs(net, i), 1, work->values[i], dense_inputs(net, i),
                    parameters + dense_weights(net, i), layer->inputs, 0, work->values[i + 1],
                    layer->units);
        if (i == 0)
            lookup_forward(&work->bits, parameters, work->values[1]);
        for (size_t row = 0; row < SLICE; row++)
            finish_layer(work->values[i + 1] + row * (size_t)layer->units,
                         parameters + layer->biases, layer->units, hidden ? 0 : -max_logit,
                         hidden ? MAX_ACTIVATION : max_logit);
    }
    size_t nodes = rdz_shape_nodes(&net->shape);
    float *errors = memset(work->errors[net->hidden_count % 2], 0, SLICE * nodes * sizeof(float));
    for (size_t row = 0; row < SLICE; row++)
        score(examples_get(pool, first + row), work->values[net->hidden_count + 1] + row * nodes,
              errors + row * nodes, total);
}

static void mask_flat(float *restrict errors, const float *activations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        errors[i] = (activations[i] > 0) & (activations[i] < MAX_ACTIVATION) ? errors[i] : 0;
}

static void add_rows(float *restrict sums, const float *rows, size_t width, float scale)
{
    for (size_t row = 0; row < SLICE; row++)
        for (size_t i = 0; i < width; i++)
            sums[i] += scale * rows[row * width + i];
}

void backprop_backward(backprop *work, const float *parameters, float scale)
{
    const network *net = work->net;
    for (int i = net->hidden_count; i >= 0; i--) {
        const float_layer *layer = net->layers + i;
        float *errors = work->errors[i % 2], *earlier = work->errors[(i + 1) % 2];
        cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, layer->units, dense_inputs(net, i),
                    SLICE, scale, errors, layer->units, work->values[i], dense_inputs(net, i), 1,
                    work->gradients + dense_weights(net, i), layer->inputs);
        add_rows(work->gradients + layer->biases, errors, (size_t)layer->units, scale);
        if (i > 0) {
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SLICE, layer->inputs,
                        layer->units, 1, errors, layer->units, parameters + layer->weights,
                        layer->inputs, 0, earlier, layer->inputs);
            mask_flat(earlier, work->values[i], SLICE * (size_t)layer->inputs);
        }
    }
    lookup_backward(&work->bits, work->errors[0], scale, work->gradients);
}
