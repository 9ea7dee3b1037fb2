/* The state of a training run on disk. It is for resuming on the same machine only. */
#ifndef TRAIN_CHECKPOINT_H
#define TRAIN_CHECKPOINT_H

#include "tools/train/optimizer.h"

typedef struct {
    const char *path;
    uint32_t run; /* a checksum of all that decides the run's course */
    network *net;
    optimizer *optimizer;
} checkpoint;

/* Leaves everything alone if there is no such file. */
bool checkpoint_load(const checkpoint *state, uint64_t *step);
bool checkpoint_save(const checkpoint *state, uint64_t step);

#endif
