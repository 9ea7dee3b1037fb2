/* Distillation: a larger network, the teacher, predicts each example for the one that is trained.
 *
 * A pixel is a noisy sample of its chance of ink, and the teacher's prediction is a steadier one.
 * So a network that learns a blend of the two gains more from each example. The teacher has its own
 * shape, and so follows the sampler's walk with a walk of its own. */
#ifndef TRAIN_TEACHER_H
#define TRAIN_TEACHER_H

#include "tools/lab/train/backprop.h"

typedef struct {
    rdz_walk walk;      /* the caller starts it on each print, and moves it along */
    example_pool queue; /* the teacher's own view of the last examples, up to a slice */
    backprop work;
} teacher;

/* Free it even after a failure. */
bool teacher_create(teacher *self, const network *net);
void teacher_free(teacher *self);

/* Call it for each example of the pool in turn, once that has been added. The examples get their
 * softening a slice at a time. */
void teacher_predict(teacher *self, const example_pool *pool, size_t index, rdz_walk_cursor at);

#endif
