/* Saves work in progress, so that an interrupted run can resume.
 *
 * The file holds the run's checksum, some blocks of memory as they are, and a CRC-32. It therefore
 * suits only the machine and the build that wrote it. */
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
    uint32_t run;     /* a checksum of the inputs and options; another run's file is refused */
    struct {
        void *data;
        size_t size;
    } blocks[CHECKPOINT_BLOCKS]; /* the unused ones come last, and have no size */
} checkpoint;

/* Leaves the blocks alone if there is no such file. */
bool checkpoint_load(const checkpoint *state);
bool checkpoint_save(const checkpoint *state);

#endif
