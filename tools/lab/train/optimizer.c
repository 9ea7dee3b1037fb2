/* Updates the parameters. */
#include "tools/lab/train/optimizer.h"

#include "lib/base/integer.h"
#include "tools/common/message.h"
#include "tools/lab/train/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const float MOMENTUM = 0.95F, SQUARE_MOMENTUM = 0.99F, WEIGHT_DECAY = 0.02F;
/* Gradients below these take shorter steps, so that rare contexts do not learn their noise. */
static const float DENSE_FLOOR = 1e-8F, SPARSE_FLOOR = 1e-5F;

bool optimizer_create(optimizer *self, const network *net)
{
    self->moments = calloc(6 * net->size, sizeof *self->moments);
    self->scratch = self->moments ? self->moments + 2 * net->size : NULL;
    return self->moments || fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

void optimizer_free(optimizer *self)
{
    free(self->moments);
    *self = (optimizer){0};
}

/* Brings all singular values near 1 by the quintic Newton-Schulz iteration of Jordan et al.
 * `matrix` has room for four of its size; the result is returned from somewhere in that. */
static const float *orthogonalize(float *matrix, int rows, int columns)
{
    int count = rows * columns, side = rdz_min(rows, columns);
    bool wide = rows <= columns;
    float *next = matrix + count, *gram = next + count, *polynomial = gram + count;
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += (double)matrix[i] * matrix[i];
    float shrink = (float)(1 / (sqrt(squares) + 1e-12));
    for (int i = 0; i < count; i++)
        matrix[i] *= shrink;
    for (int round = 0; round < 5; round++) {
        matrix_multiply(wide ? AS_IS : TRANSPOSED, wide ? TRANSPOSED : AS_IS, side, side,
                        rdz_max(rows, columns), 1, matrix, columns, matrix, columns, 0, gram, side);
        memcpy(polynomial, gram, (size_t)side * (size_t)side * sizeof *gram);
        matrix_multiply(AS_IS, AS_IS, side, side, side, 2.0315F, gram, side, gram, side, -4.775F,
                        polynomial, side);
        for (int i = 0; i < side; i++)
            polynomial[i * side + i] += 3.4445F;
        matrix_multiply(AS_IS, AS_IS, rows, columns, side, 1, wide ? polynomial : matrix,
                        wide ? side : columns, wide ? matrix : polynomial, columns, 0, next,
                        columns);
        float *previous = matrix;
        matrix = next;
        next = previous;
    }
    return matrix;
}

static void muon(optimizer *self, network *net, const float_layer *layer, const float *gradients,
                 float rate)
{
    const float limit = INT8_MAX / WEIGHT_SCALE;
    size_t count = layer->biases - layer->weights;
    float *restrict means = self->moments + layer->weights, *restrict ahead = self->scratch;
    float *restrict weights = net->parameters + layer->weights;
    gradients += layer->weights;
    for (size_t i = 0; i < count; i++) {
        means[i] = MOMENTUM * means[i] + gradients[i];
        ahead[i] = MOMENTUM * means[i] + gradients[i];
    }
    const float *direction = orthogonalize(self->scratch, layer->units, layer->inputs);
    /* This length makes a step about as large as Adam's at the same rate. */
    float length = rate * 0.2F * sqrtf((float)rdz_max(layer->units, layer->inputs));
    for (size_t i = 0; i < count; i++) {
        float weight = weights[i] * (1 - rate * WEIGHT_DECAY) - length * direction[i];
        weight = weight < limit ? weight : limit;
        weights[i] = weight > -limit ? weight : -limit;
    }
}

static void adam(optimizer *self, network *net, size_t first, size_t end, const float *gradients,
                 float rate, float floor)
{
    const float tiny = 1e-16F; /* keeps the moments of a dead unit from becoming denormal */
    float *restrict means = self->moments, *restrict squares = means + net->size;
    float *restrict parameters = net->parameters;
    for (size_t i = first; i < end; i++) {
        float gradient = gradients[i] + tiny;
        means[i] += (1 - MOMENTUM) * (gradient - means[i]);
        squares[i] += (1 - SQUARE_MOMENTUM) * (gradient * gradient - squares[i]);
        parameters[i] -= rate * means[i] / (sqrtf(squares[i]) + floor);
    }
}

void optimizer_step(optimizer *self, network *net, const float *gradients, float rate,
                    uint64_t step)
{
    float unbiased =
        rate * sqrtf(1 - powf(SQUARE_MOMENTUM, (float)step)) / (1 - powf(MOMENTUM, (float)step));
    for (int i = 0; i < net->hidden_count; i++) {
        const float_layer *layer = net->layers + i;
        muon(self, net, layer, gradients, rate);
        adam(self, net, layer->biases, layer[1].weights, gradients, unbiased, DENSE_FLOOR);
    }
    adam(self, net, net->layers[net->hidden_count].weights, net->gates, gradients, unbiased,
         DENSE_FLOOR);
    adam(self, net, net->gates, net->size, gradients, unbiased, SPARSE_FLOOR);
}
