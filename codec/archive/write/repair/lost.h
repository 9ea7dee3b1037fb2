/* The entries that a writer could not decode from their own archives.
 *
 * Such an entry is not given up at once, since the rest of the command may bring what it lacks. Any
 * stage notes it here, and the commit tries to rescue it (repair.h). */
#ifndef RDZ_ARCHIVE_LOST_H
#define RDZ_ARCHIVE_LOST_H

#include "codec/archive/read/decode.h"
#include "codec/archive/task.h"

typedef enum {
    RDZ_LOST_PENDING,
    RDZ_LOST_RECOVERED, /* it was rescued, or the writer has what it held */
    RDZ_LOST_GIVEN_UP   /* and the caller has been told */
} rdz_lost_state;

typedef struct {
    const ridgez_archive *archive;
    ridgez_entry entry;  /* which owns its name */
    ridgez_status cause; /* of the failure to decode it */
    unsigned hidden;     /* whom a rescued entry must be kept from, as in ridgez_attributes */
    rdz_lost_state state;
} rdz_lost_entry;

/* Starts zeroed. */
typedef struct {
    rdz_lost_entry *at;
    size_t count, capacity;
    rdz_archives pattern_sources; /* where a lost sensor's pattern may still be found */
} rdz_lost_entries;

/* Any thread of the task may call. */
ridgez_status rdz_note_lost(rdz_lost_entries *lost, rdz_task *task, const ridgez_archive *archive,
                            const ridgez_entry *entry, ridgez_status cause, unsigned hidden);
void rdz_lost_entries_free(rdz_lost_entries *lost);

/* Sorts by archive and position, so a reference comes before the entries that depend on it. */
void rdz_lost_entries_sort(rdz_lost_entries *lost);
/* Searches a sorted list that is not empty. NULL if that entry is not in it. */
const rdz_lost_entry *rdz_find_lost(const rdz_lost_entries *lost, const ridgez_archive *archive,
                                    uint64_t position);

#endif
