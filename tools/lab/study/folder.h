/* The files of a study's folder: the report's, and the finished parts that a run resumes from.
 * Those suit the same machine only. */
#ifndef STUDY_FOLDER_H
#define STUDY_FOLDER_H

#include <ridgez_types.h>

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

/* Saves a file under the folder, and frees the name. It fails if that is NULL. */
bool folder_save(const char *folder, char *name, const void *data, size_t size);

/* Removes an earlier study's files, by a glob pattern, from a subfolder, which it may create. */
bool folder_clear(const char *folder, const char *name, const char *pattern, bool create);

#endif
