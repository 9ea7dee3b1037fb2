/* Gradient descent, which trains both the codec's models and the paper's.
 *
 *     optimizer.c  updates the parameters once, from their gradients
 *     descent.c    is the loop over batches */
#ifndef TRAIN_DESCENT_H
#define TRAIN_DESCENT_H

#include "tools/lab/train/backprop.h"
#include "tools/lab/train/network.h"

/* ---- optimizer.c. Muon updates the hidden layers' weights, and Adam the rest.
 *
 * Neighbouring pixels are so alike that a layer's gradient has few strong directions, and plain
 * descent learns the weak ones slowly. Muon replaces the gradient by the nearest orthogonal
 * matrix, which steps equally far along all directions, and so learns the same from fewer
 * examples. */

enum {
    OPTIMIZER_MOMENTS = 2 /* floats for each parameter that last from step to step */
};

typedef struct {
    float *moments; /* the running means of all the gradients, and then of their squares */
    float *scratch;
} optimizer;

bool optimizer_create(optimizer *self, const network *net);
void optimizer_free(optimizer *self);

/* Steps count from 1. */
void optimizer_step(optimizer *self, network *net, const float *gradients, float rate,
                    uint64_t step);

/* ---- descent.c. Each step takes the next batch of a pool, runs it forward and backward, and
 * updates the network. The caller draws the pools, and gives the schedule as a function of the
 * step. Threads share out the slices of a batch. */

typedef struct descent descent;

typedef struct {
    float rate;
    /* The gradients are taken at the rounded weights, but update the exact ones. The network then
     * learns to make up for the rounding that a model file will bring. */
    bool rounded;
} step_settings;

typedef struct {
    uint64_t steps;    /* of the whole run */
    size_t batch_size; /* a multiple of SLICE */
    size_t threads;    /* 0 counts as 1 */
    double peak_rate;
    step_settings (*next_step)(const descent *self);
    /* Optional. Clears the gradients of the parameters that must not change. */
    void (*mask_gradients)(const network *net, float *gradients);
    bool shows_progress; /* each step advances the progress line, which the caller has begun */
} descent_plan;

/* One thread's share of a batch. */
typedef struct {
    backprop work;
    loss cost;
} batch_share;

struct descent {
    network *net;
    descent_plan plan;
    uint64_t step; /* how many have been taken */
    batch_share *shares;
    size_t share_count;
    optimizer optimizer;
    float *rounded; /* the parameters as they were last rounded */
};

/* Free it even after a failure. */
bool descent_create(descent *self, network *net, const descent_plan *plan);
void descent_free(descent *self);

/* Takes a step for each batch of the pool, or until the run is over. Adds their cost to `total`. */
void descent_run(descent *self, const example_pool *pool, loss *total);

/* Rounds the weights, and returns the pool's cost under them in bit/pixel. */
double descent_validate(descent *self, const example_pool *pool);

#endif
