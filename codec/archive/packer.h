/* Turns images into entries: codes each, finds equal ones and references, and appends them.
 * Every stream is decoded before it is accepted. The bytes do not depend on how jobs are run. */
#ifndef RDZ_ARCHIVE_PACKER_H
#define RDZ_ARCHIVE_PACKER_H

#include "codec/archive/append.h"

typedef void rdz_job(void *argument, size_t index);

typedef struct {
    ridgez_archive *old; /* what the entries are added to; NULL for a new archive */
    int scratch;         /* an empty file */
    bool references;
    uint64_t max_pixels;
    ridgez_level level;

    /* The caller owns the threads and the terminal. `run` calls the job for each index, in any
     * order; the other two tell it of a stage and its progress. */
    bool (*run)(const void *context, size_t count, rdz_job *job, void *argument);
    const void *context;
    void (*begin)(const char *stage, uint64_t steps);
    void (*advance)(uint64_t steps);
} rdz_pack_settings;

typedef struct rdz_packer rdz_packer;

/* For a listing of `count` files. */
ridgez_status rdz_packer_create(rdz_packer **packer, const rdz_pack_settings *settings,
                                size_t count);
void rdz_packer_free(rdz_packer *packer);

/* Any thread may call, at most once for each place in the listing. The name must last. */
ridgez_status rdz_packer_take(rdz_packer *packer, size_t index, const char *name,
                              const ridgez_attributes *attributes, const ridgez_image *image);

/* Appends all that was taken, and leaves the commit to the caller. */
ridgez_status rdz_packer_finish(rdz_packer *packer, rdz_append *append);

#endif
