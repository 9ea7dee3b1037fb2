/* Muon and Adam; descent.h says which updates what, and why. */
#include "tools/lab/train/descent.h"

#include "lib/base/integer.h"
#include "tools/common/message.h"
#include "tools/lab/train/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCRATCH_MATRICES = 4,
    NEWTON_SCHULZ_ROUNDS = 5
};

static const float MOMENTUM = 0.95F;
static const float SQUARE_MOMENTUM = 0.99F;
static const float WEIGHT_DECAY = 0.02F;
/* The root mean square of a typical step of Adam, over the rate. Muon's steps are scaled to it, so
 * that one rate suits both. */
static const float ADAM_STEP_SIZE = 0.2F;
/* Adam takes shorter steps for gradients below its epsilon. The gates and the table have a large
 * one, so that rare contexts do not learn their noise. */
static const float DENSE_EPSILON = 1e-8F;
static const float SPARSE_EPSILON = 1e-5F;

bool optimizer_create(optimizer *self, const network *net)
{
    float *floats = calloc((OPTIMIZER_MOMENTS + SCRATCH_MATRICES) * net->size, sizeof *floats);
    if (!floats)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    *self = (optimizer){.moments = floats, .scratch = floats + OPTIMIZER_MOMENTS * net->size};
    return true;
}

void optimizer_free(optimizer *self)
{
    free(self->moments);
    *self = (optimizer){0};
}

/* Divides by the Frobenius norm, which leaves no singular value above 1. */
static void normalize(float *matrix, int count)
{
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += (double)matrix[i] * matrix[i];
    float shrink = (float)(1 / (sqrt(squares) + 1e-12));
    for (int i = 0; i < count; i++)
        matrix[i] *= shrink;
}

/* Brings all singular values near 1 by the quintic Newton-Schulz iteration of Jordan et al.:
 * X becomes (a + b G + c G^2) X, where G is the Gram matrix X X'. For a tall X the smaller Gram
 * matrix X' X serves, from the right. `matrix` has room for SCRATCH_MATRICES of its size, and the
 * result is one of those. */
static const float *orthogonalize(float *matrix, int rows, int columns)
{
    const float a = 3.4445F, b = -4.775F, c = 2.0315F;
    int count = rows * columns;
    int side = rdz_min(rows, columns);
    bool wide = rows <= columns;
    float *next = matrix + count;
    float *gram = next + count;
    float *polynomial = gram + count;
    normalize(matrix, count);
    for (int round = 0; round < NEWTON_SCHULZ_ROUNDS; round++) {
        if (wide)
            matrix_multiply(AS_IS, TRANSPOSED, side, side, columns, 1, matrix, columns, matrix,
                            columns, 0, gram, side);
        else
            matrix_multiply(TRANSPOSED, AS_IS, side, side, rows, 1, matrix, columns, matrix,
                            columns, 0, gram, side);
        memcpy(polynomial, gram, (size_t)side * (size_t)side * sizeof *gram);
        matrix_multiply(AS_IS, AS_IS, side, side, side, c, gram, side, gram, side, b, polynomial,
                        side);
        for (int i = 0; i < side; i++)
            polynomial[i * side + i] += a;
        const float *left = wide ? polynomial : matrix;
        const float *right = wide ? matrix : polynomial;
        matrix_multiply(AS_IS, AS_IS, rows, columns, side, 1, left, side, right, columns, 0, next,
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
    const float limit = INT8_MAX / WEIGHT_SCALE; /* what a model file can hold */
    size_t count = layer_weight_count(layer);
    float *restrict means = self->moments + layer->weights;
    float *restrict nesterov = self->scratch;
    float *restrict weights = net->parameters + layer->weights;
    gradients += layer->weights;
    for (size_t i = 0; i < count; i++) {
        means[i] = MOMENTUM * means[i] + gradients[i];
        nesterov[i] = MOMENTUM * means[i] + gradients[i];
    }
    const float *direction = orthogonalize(nesterov, layer->units, layer->inputs);
    float length = rate * ADAM_STEP_SIZE * sqrtf((float)rdz_max(layer->units, layer->inputs));
    for (size_t i = 0; i < count; i++) {
        float weight = weights[i] * (1 - rate * WEIGHT_DECAY) - length * direction[i];
        weights[i] = clamp_float(weight, -limit, limit);
    }
}

/* Updates the parameters from `first` to before `end`. */
static void adam(optimizer *self, network *net, size_t first, size_t end, const float *gradients,
                 float rate, float epsilon)
{
    const float tiny = 1e-16F; /* keeps the moments of a dead unit from becoming denormal */
    float *restrict means = self->moments;
    float *restrict squares = self->moments + net->size;
    float *restrict parameters = net->parameters;
    for (size_t i = first; i < end; i++) {
        float gradient = gradients[i] + tiny;
        means[i] += (1 - MOMENTUM) * (gradient - means[i]);
        squares[i] += (1 - SQUARE_MOMENTUM) * (gradient * gradient - squares[i]);
        parameters[i] -= rate * means[i] / (sqrtf(squares[i]) + epsilon);
    }
}

void optimizer_step(optimizer *self, network *net, const float *gradients, float rate,
                    uint64_t step)
{
    /* Adam's moments start at zero, and this corrects their bias. */
    float adam_rate =
        rate * sqrtf(1 - powf(SQUARE_MOMENTUM, (float)step)) / (1 - powf(MOMENTUM, (float)step));
    for (int i = 0; i < net->hidden_count; i++) {
        const float_layer *layer = net->layers + i;
        size_t biases_end = layer->biases + (size_t)layer->units;
        muon(self, net, layer, gradients, rate);
        adam(self, net, layer->biases, biases_end, gradients, adam_rate, DENSE_EPSILON);
    }
    adam(self, net, network_head(net)->weights, net->gates, gradients, adam_rate, DENSE_EPSILON);
    adam(self, net, net->gates, net->size, gradients, adam_rate, SPARSE_EPSILON);
}
