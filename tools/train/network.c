/* The network in floating point: its cost on examples, and the gradients of that. */
#include "tools/train/network.h"

#include "lib/base/integer.h"
#include "tools/common/message.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ACTIVATION (RDZ_MAX_LEVEL / ACTIVATION_SCALE)

bool network_create(network *net, const rdz_shape *shape, const int *units, int hidden_count,
                    rdz_random *random)
{
    *net = (network){.shape = *shape, .hidden_count = hidden_count};
    int inputs = (int)rdz_shape_inputs(shape);
    for (int i = 0; i <= hidden_count; i++) {
        int count = i < hidden_count ? units[i] : (int)rdz_shape_nodes(shape);
        size_t biases = net->size + (size_t)inputs * (size_t)count;
        net->layers[i] = (float_layer){inputs, count, net->size, biases};
        net->size = biases + (size_t)count;
        inputs = count;
    }
    net->parameters = calloc(net->size + 1, sizeof *net->parameters);
    if (!net->parameters)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (int i = 0; i <= hidden_count; i++) {
        const float_layer *layer = net->layers + i;
        float bound = sqrtf(3 / (float)layer->inputs);
        for (size_t at = layer->weights; at < layer->biases; at++)
            net->parameters[at] = rdz_random_between(random, -bound, bound);
    }
    return true;
}

void network_free(network *net)
{
    free(net->parameters);
    *net = (network){0};
}

bool batch_create(batch *work, const network *net, int size)
{
    int widest = 0;
    size_t rows = (size_t)size, columns = (size_t)net->layers[0].inputs;
    for (int i = 0; i <= net->hidden_count; i++) {
        widest = rdz_max(widest, net->layers[i].units);
        columns += (size_t)net->layers[i].units;
    }
    *work = (batch){.size = size};
    work->gradients = calloc(net->size + rows * (columns + 2 * (size_t)widest), sizeof(float));
    if (!work->gradients)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    work->errors[0] = work->gradients + net->size;
    work->errors[1] = work->errors[0] + rows * (size_t)widest;
    work->values[0] = work->errors[1] + rows * (size_t)widest;
    for (int i = 0; i <= net->hidden_count; i++)
        work->values[i + 1] = work->values[i] + rows * (size_t)net->layers[i].inputs;
    return true;
}

void batch_free(batch *work)
{
    free(work->gradients);
    *work = (batch){0};
}

#define BITS_OF(n)                                                                                 \
    {                                                                                              \
        (n) % 2 - 0.5F, (n) / 2 % 2 - 0.5F, (n) / 4 % 2 - 0.5F, (n) / 8 % 2 - 0.5F                 \
    }
#define FOUR_FROM(n) BITS_OF(n), BITS_OF((n) + 1), BITS_OF((n) + 2), BITS_OF((n) + 3)

static void expand(const rdz_shape *shape, const example *record, float *restrict inputs)
{
    /* NOLINTNEXTLINE(bugprone-integer-division): the divisions pick bits. */
    static const float nibbles[16][4] = {FOUR_FROM(0), FOUR_FROM(4), FOUR_FROM(8), FOUR_FROM(12)};
    unsigned lines = rdz_shape_lines(shape);
    for (unsigned line = 0; line < lines; line++)
        for (unsigned bit = 0; bit < RDZ_LINE_BITS; bit += 4, inputs += 4)
            memcpy(inputs, nibbles[record->lines[line] >> bit & 15], sizeof *nibbles);
    const uint8_t *levels = (const uint8_t *)(record->lines + lines);
    for (size_t i = 0, count = rdz_shape_levels(shape); i < count; i++)
        inputs[i] = (float)(levels[i] - RDZ_MID_LEVEL) / (2 * RDZ_MID_LEVEL);
}

static void finish_layer(float *restrict sums, const float *biases, int units, float low, float high)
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

void network_forward(const network *net, const float *parameters, const example_pool *pool,
                     size_t first, batch *work, loss *total)
{
    const float max_logit = 16; /* keeps likelihoods, and so gradients, clear of denormals */
    size_t rows = (size_t)work->size, nodes = rdz_shape_nodes(&net->shape);
    for (size_t row = 0; row < rows; row++) {
        __builtin_prefetch(examples_get(pool, first + (row + 8) % rows));
        expand(&net->shape, examples_get(pool, first + row),
               work->values[0] + row * (size_t)net->layers[0].inputs);
    }
    for (int i = 0; i <= net->hidden_count; i++) {
        const float_layer *layer = net->layers + i;
        bool hidden = i < net->hidden_count;
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, work->size, layer->units,
                    layer->inputs, 1, work->values[i], layer->inputs, parameters + layer->weights,
                    layer->inputs, 0, work->values[i + 1], layer->units);
        for (size_t row = 0; row < rows; row++)
            finish_layer(work->values[i + 1] + row * (size_t)layer->units,
                         parameters + layer->biases, layer->units, hidden ? 0 : -max_logit,
                         hidden ? MAX_ACTIVATION : max_logit);
    }
    float *errors = work->errors[net->hidden_count % 2];
    memset(errors, 0, rows * nodes * sizeof *errors);
    for (size_t row = 0; row < rows; row++)
        score(examples_get(pool, first + row), work->values[net->hidden_count + 1] + row * nodes,
              errors + row * nodes, total);
}

static void mask_flat(float *restrict errors, const float *activations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        errors[i] = (activations[i] > 0) & (activations[i] < MAX_ACTIVATION) ? errors[i] : 0;
}

static void sum_rows(float *restrict sums, const float *rows, size_t count, size_t width, float scale)
{
    memset(sums, 0, width * sizeof *sums);
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < width; i++)
            sums[i] += scale * rows[row * width + i];
}

void network_backward(const network *net, const float *parameters, batch *work)
{
    float mean = 1 / (float)work->size;
    for (int i = net->hidden_count; i >= 0; i--) {
        const float_layer *layer = net->layers + i;
        float *errors = work->errors[i % 2], *earlier = work->errors[(i + 1) % 2];
        cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, layer->units, layer->inputs,
                    work->size, mean, errors, layer->units, work->values[i], layer->inputs, 0,
                    work->gradients + layer->weights, layer->inputs);
        sum_rows(work->gradients + layer->biases, errors, (size_t)work->size, (size_t)layer->units,
                 mean);
        if (i == 0)
            break;
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, work->size, layer->inputs,
                    layer->units, 1, errors, layer->units, parameters + layer->weights,
                    layer->inputs, 0, earlier, layer->inputs);
        mask_flat(earlier, work->values[i], (size_t)work->size * (size_t)layer->inputs);
    }
}
