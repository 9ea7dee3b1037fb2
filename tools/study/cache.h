/* Finished parts of a study on disk, so that a run resumes. They suit the same machine only. */
#ifndef STUDY_CACHE_H
#define STUDY_CACHE_H

#include "lib/ridgez_types.h"

#include <stdbool.h>

#define CACHE_FOLDER "study-cache"

typedef struct {
    const char *folder; /* of the report */
    const char *name;
    uint32_t inputs[4]; /* with the name and the program's version, all that the part depends on */
} cache_key;

/* False if the part is missing or damaged. */
bool cache_load(const cache_key *key, ridgez_buffer *part);
bool cache_save(const cache_key *key, const void *data, size_t size);

#endif
