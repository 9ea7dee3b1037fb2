/* The forward and backward pass.
 *
 * A slice of examples goes through each layer as one matrix product, except for the first layer's
 * bit inputs, which lookup.h handles. The head has a node for each prefix of a step, but an example
 * uses only the nodes along its own pixels, which are its path. The gates and the table are
 * therefore applied example by example, to those nodes alone. */
#include "tools/lab/train/backprop.h"

#include "codec/bilevel/context/nearby.h"
#include "lib/base/integer.h"
#include "tools/common/message.h"
#include "tools/lab/train/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PREFETCH_AHEAD = 8 /* examples; a shuffled pool is read at random places */
};

#define MAX_ACTIVATION (RDZ_MAX_INPUT / ACTIVATION_SCALE)
#define MAX_LOGIT 16.0F /* keeps likelihoods, and so gradients, clear of denormals */

/* How many of a layer's inputs go through a matrix product. They are its last. */
static int dense_inputs(const network *net, int index)
{
    int bits = index ? 0 : (int)rdz_shape_lines(&net->shape) * RDZ_LINE_BITS;
    return net->layers[index].inputs - bits;
}

/* The offset of the first weight of those inputs. */
static size_t dense_weights(const network *net, int index)
{
    const float_layer *layer = net->layers + index;
    return layer->weights + (size_t)(layer->inputs - dense_inputs(net, index));
}

static float *layer_errors(const backprop *work, int index)
{
    return work->errors[index % 2];
}

/* One block holds the gradients, the errors, the values and the look-up tables, in that order. So
 * lookup_backward can safely read past the errors. */
bool backprop_create(backprop *work, const network *net)
{
    size_t chunks = (size_t)rdz_shape_lines(&net->shape) * CHUNKS_PER_LINE;
    int widest = 0;
    int values = dense_inputs(net, 0);
    for (int i = 0; i <= net->hidden_count; i++) {
        widest = rdz_max(widest, net->layers[i].units);
        values += net->layers[i].units;
    }
    size_t before_tables = net->size + SLICE * (size_t)(2 * widest + values);
    *work = (backprop){
        .net = net,
        .gradients = calloc(before_tables + lookup_table_size(chunks), sizeof(float)),
        .bits = {.examples = SLICE,
                 .chunks = chunks,
                 .values = calloc(SLICE, chunks),
                 .units = (size_t)net->layers[0].units,
                 .inputs = (size_t)net->layers[0].inputs},
    };
    if (!work->gradients || !work->bits.values) {
        backprop_free(work);
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    }
    work->errors[0] = work->gradients + net->size;
    work->errors[1] = work->errors[0] + SLICE * (size_t)widest;
    work->values[0] = work->errors[1] + SLICE * (size_t)widest;
    for (int i = 0; i <= net->hidden_count; i++)
        work->values[i + 1] = work->values[i] + SLICE * (size_t)dense_inputs(net, i);
    work->bits.tables = work->gradients + before_tables;
    return true;
}

void backprop_free(backprop *work)
{
    free(work->gradients);
    free(work->bits.values);
    *work = (backprop){0};
}

/* Cuts an example's lines into chunks, and scales its `count` features. */
VECTORIZED static void unpack(const rdz_shape *shape, const example *record,
                              uint8_t *restrict chunks, float *restrict inputs, size_t count)
{
    unsigned lines = rdz_shape_lines(shape);
    for (unsigned line = 0; line < lines; line++)
        for (unsigned bit = 0; bit < RDZ_LINE_BITS; bit += CHUNK_BITS)
            *chunks++ = (record->lines[line] >> bit) % CHUNK_VALUES;
    const uint8_t *features = (const uint8_t *)(record->lines + lines);
    for (size_t i = 0; i < count; i++)
        inputs[i] = (float)(features[i] - RDZ_MID_INPUT) / (2 * RDZ_MID_INPUT);
}

/* Pixel `index` of a step of `count`. The last is in bit 0. */
static unsigned step_pixel(unsigned pixels, unsigned count, unsigned index)
{
    return pixels >> (count - 1 - index) & 1;
}

static void find_path(const rdz_shape *shape, const example *record, step_path *path)
{
    uint64_t above = rdz_above(shape, record->lines);
    uint64_t left = record->lines[0];
    *path = (step_path){.count = record->count, .gate = (uint16_t)rdz_gate(shape, above, left)};
    unsigned prefix = 1; /* the step's pixels so far, after a leading 1 */
    for (unsigned i = 0; i < record->count; i++) {
        unsigned pixel = step_pixel(record->pixels, record->count, i);
        path->nodes[i] = (uint16_t)(prefix - 1);
        path->entries[i] = (uint16_t)(rdz_near_group(above << i) + rdz_near_left(shape, left));
        prefix = prefix << 1 | pixel;
        left = left << 1 | pixel;
    }
}

static void prefetch_example(const example_pool *pool, size_t index)
{
    const uint8_t *record = (const uint8_t *)examples_get(pool, index);
    for (size_t at = 0; at < pool->record_size; at += RDZ_CACHE_LINE)
        __builtin_prefetch(record + at);
    __builtin_prefetch(record + pool->record_size);
}

static void load_slice(backprop *work, const example_pool *pool, size_t first)
{
    const rdz_shape *shape = &work->net->shape;
    size_t features = (size_t)dense_inputs(work->net, 0);
    for (size_t row = 0; row < SLICE; row++) {
        prefetch_example(pool, first + (row + PREFETCH_AHEAD) % SLICE);
        const example *record = examples_get(pool, first + row);
        unpack(shape, record, work->bits.values + row * work->bits.chunks,
               work->values[0] + row * features, features);
        find_path(shape, record, work->paths + row);
    }
}

VECTORIZED static void activate(float *restrict sums, const float *biases, size_t units)
{
    for (size_t row = 0; row < SLICE; row++, sums += units)
        for (size_t unit = 0; unit < units; unit++)
            sums[unit] = clamp_float(sums[unit] + biases[unit], 0, MAX_ACTIVATION);
}

/* The offset of the weights that a path's gate adds for one of its pixels. */
static size_t gate_row(const network *net, const step_path *path, unsigned pixel)
{
    const float_layer *head = network_head(net);
    size_t gate = net->gates + path->gate * layer_weight_count(head);
    return gate + path->nodes[pixel] * (size_t)head->inputs;
}

/* The order of the additions is fixed, so that every CPU gives the same sum. */
VECTORIZED static float dot(const float *a, const float *b, size_t count)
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

/* Finishes the logits on an example's path, and notes their cost and their errors. */
static void score(backprop *work, const float *parameters, size_t row, const example *record,
                  loss *total)
{
    const network *net = work->net;
    const float_layer *head = network_head(net);
    const step_path *path = work->paths + row;
    size_t input_count = (size_t)head->inputs;
    const float *sums = work->values[net->hidden_count + 1] + row * (size_t)head->units;
    float *errors = layer_errors(work, net->hidden_count) + row * (size_t)head->units;
    float likelihood = 1;
    for (unsigned i = 0; i < path->count; i++) {
        size_t node = path->nodes[i];
        float logit = sums[node] + parameters[head->biases + node];
        if (net->shape.flags & RDZ_SHAPE_GATED)
            logit += dot(work->values[net->hidden_count] + row * input_count,
                         parameters + gate_row(net, path, i), input_count);
        if (net->shape.flags & RDZ_SHAPE_TABLE)
            logit += TABLE_GAIN * parameters[net->table + path->entries[i]];
        logit = clamp_float(logit, -MAX_LOGIT, MAX_LOGIT);
        float sign = step_pixel(record->pixels, path->count, i) ? 1.0F : -1.0F; /* 1 for ink */
        float probability = 1 / (1 + expf(-sign * logit)); /* of the true pixel */
        errors[node] = sign * (probability - 1) - record->softening[i];
        likelihood *= probability;
    }
    work->costs[row] = -log2f(likelihood);
    total->bits += work->costs[row];
    total->pixels += path->count;
}

void backprop_forward(backprop *work, const float *parameters, const example_pool *pool,
                      size_t first, loss *total)
{
    const network *net = work->net;
    load_slice(work, pool, first);
    for (int i = 0; i <= net->hidden_count; i++) {
        const float_layer *layer = net->layers + i;
        int dense = dense_inputs(net, i);
        float *sums = work->values[i + 1];
        matrix_multiply(AS_IS, TRANSPOSED, SLICE, layer->units, dense, 1, work->values[i], dense,
                        parameters + dense_weights(net, i), layer->inputs, 0, sums, layer->units);
        if (i == 0)
            lookup_forward(&work->bits, parameters, sums);
        if (i < net->hidden_count)
            activate(sums, parameters + layer->biases, (size_t)layer->units);
    }
    /* The nodes off an example's path have no error. */
    size_t nodes = (size_t)network_head(net)->units;
    memset(layer_errors(work, net->hidden_count), 0, SLICE * nodes * sizeof(float));
    for (size_t row = 0; row < SLICE; row++)
        score(work, parameters, row, examples_get(pool, first + row), total);
}

float backprop_error(const backprop *work, size_t row, unsigned pixel)
{
    const size_t nodes = (size_t)network_head(work->net)->units;
    const float *errors = layer_errors(work, work->net->hidden_count) + row * nodes;
    return errors[work->paths[row].nodes[pixel]];
}

double backprop_measure(backprop *work, const float *parameters, const example_pool *pool,
                        float *costs)
{
    loss total = {0};
    for (size_t first = 0; first < pool->count; first += SLICE) {
        backprop_forward(work, parameters, pool, first, &total);
        if (costs)
            memcpy(costs + first, work->costs, sizeof work->costs);
    }
    return total.bits / total.pixels;
}

/* No error passes back through a unit whose activation was clipped. */
VECTORIZED static void mask_clipped(float *restrict errors, const float *activations, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool sloped = (activations[i] > 0) & (activations[i] < MAX_ACTIVATION);
        errors[i] = sloped ? errors[i] : 0;
    }
}

VECTORIZED static void add_rows(float *restrict sums, const float *rows, size_t width, float scale)
{
    for (size_t row = 0; row < SLICE; row++)
        for (size_t i = 0; i < width; i++)
            sums[i] += scale * rows[row * width + i];
}

/* Adds the gradients of the table and the gates, and the gates' share of the errors of the head's
 * inputs. The table's gradients lack the factor TABLE_GAIN, which Adam would divide out again. */
static void follow_paths(backprop *work, const float *parameters, float scale, float *input_errors)
{
    const network *net = work->net;
    size_t input_count = (size_t)network_head(net)->inputs;
    size_t nodes = (size_t)network_head(net)->units;
    const float *inputs = work->values[net->hidden_count];
    const float *errors = layer_errors(work, net->hidden_count);
    for (size_t row = 0; row < SLICE; row++) {
        const step_path *path = work->paths + row;
        for (unsigned i = 0; i < path->count; i++) {
            float error = errors[row * nodes + path->nodes[i]];
            if (net->shape.flags & RDZ_SHAPE_TABLE)
                work->gradients[net->table + path->entries[i]] += scale * error;
            if (!(net->shape.flags & RDZ_SHAPE_GATED))
                continue;
            size_t gate = gate_row(net, path, i);
            vector_add_scaled(work->gradients + gate, inputs + row * input_count, input_count,
                              scale * error);
            vector_add_scaled(input_errors + row * input_count, parameters + gate, input_count,
                              error);
        }
    }
}

/* Computes the errors of layer `index - 1` from those of layer `index`. */
static void pass_errors_back(backprop *work, const float *parameters, int index, float scale)
{
    const float_layer *layer = work->net->layers + index;
    float *input_errors = layer_errors(work, index - 1);
    matrix_multiply(AS_IS, AS_IS, SLICE, layer->inputs, layer->units, 1, layer_errors(work, index),
                    layer->units, parameters + layer->weights, layer->inputs, 0, input_errors,
                    layer->inputs);
    if (index == work->net->hidden_count)
        follow_paths(work, parameters, scale, input_errors);
    mask_clipped(input_errors, work->values[index], SLICE * (size_t)layer->inputs);
}

void backprop_backward(backprop *work, const float *parameters, float scale)
{
    const network *net = work->net;
    for (int i = net->hidden_count; i >= 0; i--) {
        const float_layer *layer = net->layers + i;
        const float *errors = layer_errors(work, i);
        int dense = dense_inputs(net, i);
        matrix_multiply(TRANSPOSED, AS_IS, layer->units, dense, SLICE, scale, errors, layer->units,
                        work->values[i], dense, 1, work->gradients + dense_weights(net, i),
                        layer->inputs);
        add_rows(work->gradients + layer->biases, errors, (size_t)layer->units, scale);
        if (i > 0)
            pass_errors_back(work, parameters, i, scale);
    }
    lookup_backward(&work->bits, layer_errors(work, 0), scale, work->gradients);
}
