/* A gallery, and the search for those of its prints that are worth coding a probe by. */
#ifndef RDZ_GALLERY_H
#define RDZ_GALLERY_H

#include "codec/archive/task.h"
#include "lib/print/descriptor.h"
#include <ridgez.h>

typedef struct {
    char *name;
    ridgez_print *print;
    rdz_descriptor descriptor;
} rdz_gallery_entry;

struct ridgez_gallery {
    pthread_mutex_t lock; /* is held while an entry is appended */
    rdz_gallery_entry *entries;
    size_t count, capacity;
    ridgez_cache *cache; /* of the models that score the matches */
};

/* The alignment is zero until the candidate has been aligned. */
typedef struct {
    const rdz_gallery_entry *entry;
    uint32_t distance; /* between its descriptor and the probe's */
    ridgez_alignment alignment;
} rdz_candidate;

typedef struct {
    rdz_candidate *list; /* from malloc, the likeliest first */
    size_t count;
} rdz_candidates;

/* Finds the `wanted` prints that align best with the probe, or all if the gallery has no more.
 * `max_angle` is in radians. Free the list even if this fails. */
ridgez_status rdz_gallery_search(const ridgez_gallery *gallery, const ridgez_print *probe,
                                 double max_angle, size_t wanted, rdz_task *task,
                                 rdz_candidates *candidates);

#endif
