/* The cost of examples under the float network, and its gradients. */
#include "tools/lab/train/backprop.h"

#include "codec/bilevel/context/context.h"
#include "lib/base/integer.h"
#include "tools/common/message.h"
#include "tools/lab/train/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ACTIVATION (RDZ_MAX_INPUT / ACTIVATION_SCALE)

/* The inputs of a layer that go through a matrix product. They are its last. */
static int dense_inputs(const network *net, int index)
{
    int bits = index ? 0 : (int)rdz_shape_lines(&net->shape) * RDZ_LINE_BITS;
    return net->layers[index].inputs - bits;
}

static size_t dense_weights(const network *net, int index)
{
    const float_layer *layer = net->layers + index;
    return layer->weights + (size_t)(layer->inputs - dense_inputs(net, index));
}

bool backprop_create(backprop *work, const network *net)
{
    size_t chunks = (size_t)rdz_shape_lines(&net->shape) * CHUNKS_PER_LINE;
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

WIDEST static void unpack(const rdz_shape *shape, const example *record, uint8_t *restrict chunks,
                          float *restrict inputs, size_t count)
{
    unsigned lines = rdz_shape_lines(shape);
    for (unsigned line = 0; line < lines; line++)
        for (unsigned bit = 0; bit < RDZ_LINE_BITS; bit += CHUNK_BITS)
            *chunks++ = (record->lines[line] >> bit) % CHUNK_VALUES;
    const uint8_t *levels = (const uint8_t *)(record->lines + lines);
    for (size_t i = 0; i < count; i++)
        inputs[i] = (float)(levels[i] - RDZ_MID_INPUT) / (2 * RDZ_MID_INPUT);
}

WIDEST static void activate(float *restrict sums, const float *biases, size_t units)
{
    for (size_t row = 0; row < SLICE; row++, sums += units)
        for (size_t unit = 0; unit < units; unit++) {
            float sum = sums[unit] + biases[unit];
            sum = sum > 0 ? sum : 0;
            sums[unit] = sum < MAX_ACTIVATION ? sum : MAX_ACTIVATION;
        }
}

static void trace(const rdz_shape *shape, const example *record, step_path *path)
{
    uint64_t above = rdz_above(shape, record->lines), left = record->lines[0];
    *path = (step_path){.count = record->count, .gate = (uint16_t)rdz_gate(shape, above, left)};
    for (unsigned i = 0, prefix = 1; i < record->count; i++) {
        bool pixel = record->pixels >> (record->count - 1 - i) & 1;
        path->nodes[i] = (uint16_t)(prefix - 1);
        path->entries[i] = (uint16_t)(rdz_near_group(above << i) + rdz_near_left(shape, left));
        prefix = prefix << 1 | pixel;
        left = left << 1 | pixel;
    }
}

static size_t gate_row(const network *net, const step_path *path, unsigned pixel)
{
    return net->gates + path->gate * head_weights(net) +
           path->nodes[pixel] * (size_t)net->layers[net->hidden_count].inputs;
}

WIDEST static float dot(const float *a, const float *b, size_t count)
{
    lanes sums = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        sums += *(const lanes *)(a + i) * *(const lanes *)(b + i);
    float sum =
        (sums[0] + sums[4] + (sums[1] + sums[5])) + (sums[2] + sums[6] + (sums[3] + sums[7]));
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

WIDEST static void add_scaled(float *restrict sums, const float *values, size_t count, float scale)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += scale * values[i];
}

/* Only the nodes on the path of the step's pixels have an error. */
static void score(backprop *work, const float *parameters, size_t row, unsigned pixels,
                  float *errors, loss *total)
{
    const float max_logit = 16; /* keeps likelihoods, and so gradients, clear of denormals */
    const network *net = work->net;
    const float_layer *head = net->layers + net->hidden_count;
    const step_path *path = work->paths + row;
    const float *sums = work->values[net->hidden_count + 1] + row * (size_t)head->units;
    float likelihood = 1;
    for (unsigned i = 0; i < path->count; i++) {
        size_t node = path->nodes[i], features = (size_t)head->inputs;
        float logit = sums[node] + parameters[head->biases + node];
        if (net->shape.flags & RDZ_SHAPE_GATED)
            logit += dot(work->values[net->hidden_count] + row * features,
                         parameters + gate_row(net, path, i), features);
        if (net->shape.flags & RDZ_SHAPE_TABLE)
            logit += TABLE_GAIN * parameters[net->table + path->entries[i]];
        float sign = (float)(pixels >> (path->count - 1 - i) & 1) * 2 - 1;
        logit = logit < max_logit ? logit : max_logit;
        logit = logit > -max_logit ? logit : -max_logit;
        float right = 1 / (1 + expf(-sign * logit));
        errors[node] = sign * (right - 1);
        likelihood *= right;
    }
    total->bits += work->costs[row] = -log2f(likelihood);
    total->pixels += path->count;
}

void backprop_forward(backprop *work, const float *parameters, const example_pool *pool,
                      size_t first, loss *total)
{
    const network *net = work->net;
    for (size_t row = 0; row < SLICE; row++) {
        const uint8_t *soon = (const uint8_t *)examples_get(pool, first + (row + 8) % SLICE);
        for (size_t at = 0; at < pool->record_size + RDZ_CACHE_LINE; at += RDZ_CACHE_LINE)
            __builtin_prefetch(soon + (at < pool->record_size ? at : pool->record_size));
        unpack(&net->shape, examples_get(pool, first + row),
               work->bits.values + row * work->bits.chunks,
               work->values[0] + row * (size_t)dense_inputs(net, 0), (size_t)dense_inputs(net, 0));
        trace(&net->shape, examples_get(pool, first + row), work->paths + row);
    }
    for (int i = 0; i <= net->hidden_count; i++) {
        const float_layer *layer = net->layers + i;
        matrix_multiply(AS_IS, TRANSPOSED, SLICE, layer->units, dense_inputs(net, i), 1,
                        work->values[i], dense_inputs(net, i), parameters + dense_weights(net, i),
                        layer->inputs, 0, work->values[i + 1], layer->units);
        if (i == 0)
            lookup_forward(&work->bits, parameters, work->values[1]);
        if (i < net->hidden_count)
            activate(work->values[i + 1], parameters + layer->biases, (size_t)layer->units);
    }
    size_t nodes = rdz_shape_nodes(&net->shape);
    float *errors = memset(work->errors[net->hidden_count % 2], 0, SLICE * nodes * sizeof(float));
    for (size_t row = 0; row < SLICE; row++)
        score(work, parameters, row, examples_get(pool, first + row)->pixels, errors + row * nodes,
              total);
}

WIDEST static void mask_flat(float *restrict errors, const float *activations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        errors[i] = (activations[i] > 0) & (activations[i] < MAX_ACTIVATION) ? errors[i] : 0;
}

WIDEST static void add_rows(float *restrict sums, const float *rows, size_t width, float scale)
{
    for (size_t row = 0; row < SLICE; row++)
        for (size_t i = 0; i < width; i++)
            sums[i] += scale * rows[row * width + i];
}

/* `earlier` holds the errors of the features. */
static void follow_paths(backprop *work, const float *parameters, float scale, float *earlier)
{
    const network *net = work->net;
    int head = net->hidden_count;
    size_t features = (size_t)net->layers[head].inputs, nodes = (size_t)net->layers[head].units;
    for (size_t row = 0; row < SLICE; row++) {
        const step_path *path = work->paths + row;
        for (unsigned i = 0; i < path->count; i++) {
            float error = work->errors[head % 2][row * nodes + path->nodes[i]];
            if (net->shape.flags & RDZ_SHAPE_TABLE)
                work->gradients[net->table + path->entries[i]] += scale * error;
            if (!(net->shape.flags & RDZ_SHAPE_GATED))
                continue;
            size_t gate = gate_row(net, path, i);
            add_scaled(work->gradients + gate, work->values[head] + row * features, features,
                       scale * error);
            add_scaled(earlier + row * features, parameters + gate, features, error);
        }
    }
}

void backprop_backward(backprop *work, const float *parameters, float scale)
{
    const network *net = work->net;
    for (int i = net->hidden_count; i >= 0; i--) {
        const float_layer *layer = net->layers + i;
        float *errors = work->errors[i % 2], *earlier = work->errors[(i + 1) % 2];
        matrix_multiply(TRANSPOSED, AS_IS, layer->units, dense_inputs(net, i), SLICE, scale, errors,
                        layer->units, work->values[i], dense_inputs(net, i), 1,
                        work->gradients + dense_weights(net, i), layer->inputs);
        add_rows(work->gradients + layer->biases, errors, (size_t)layer->units, scale);
        if (i > 0) {
            matrix_multiply(AS_IS, AS_IS, SLICE, layer->inputs, layer->units, 1, errors,
                            layer->units, parameters + layer->weights, layer->inputs, 0, earlier,
                            layer->inputs);
            if (i == net->hidden_count)
                follow_paths(work, parameters, scale, earlier);
            mask_flat(earlier, work->values[i], SLICE * (size_t)layer->inputs);
        }
    }
    lookup_backward(&work->bits, work->errors[0], scale, work->gradients);
}
