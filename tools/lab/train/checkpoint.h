/* Work in progress on disk. It is for resuming on the same machine only. */
#ifndef TRAIN_CHECKPOINT_H
#define TRAIN_CHECKPOINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CHECKPOINT_BLOCKS = 5
};

typedef struct {
    const char *path; /* NULL for none */
    uint32_t run;     /* a checksum of all that decides the work's course */
    struct {
        void *data;
        size_t size;
    } blocks[CHECKPOINT_BLOCKS];
} checkpoint;

/* Leaves the blocks alone if there is no such file. */
bool checkpoint_load(const checkpoint *state);
bool checkpoint_save(const checkpoint *state);

#endif
