/* Trains one of the codec's bi-level models.
 *
 * All the examples of a set would not fit in memory, so a run goes in rounds. Each round draws a
 * fresh pool of examples, learns from each of them once, and saves a checkpoint. */
#ifndef TRAIN_TRAINER_H
#define TRAIN_TRAINER_H

#include "tools/lab/train/backprop.h"

typedef struct {
    uint64_t seed;
    uint64_t steps;
    int batch_size; /* a multiple of SLICE */
    double rate;    /* the peak learning rate */
    /* For fine-tuning: end with the weights that did best on the held-out fingers, which may be
     * those that the run began with. */
    bool keep_best;
    const char *checkpoint; /* the run resumes from this file if it exists */
} schedule;

/* Costs on the held-out fingers with rounded weights, in bit/pixel. */
typedef struct {
    double initial; /* measured only with keep_best */
    double final;   /* of the weights that the run ends with */
    uint64_t step;  /* the step that those weights are from */
} validation_loss;

/* The same source and schedule give the same network, interrupted or not. */
bool train_network(network *net, const example_source *source, const schedule *plan,
                   validation_loss *validation);

#endif
