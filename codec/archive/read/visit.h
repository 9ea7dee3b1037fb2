/* Decoding many entries on all threads, each of them once, and checking an archive that way. */
#ifndef RDZ_ARCHIVE_VISIT_H
#define RDZ_ARCHIVE_VISIT_H

#include "codec/archive/read/decode.h"
#include "codec/archive/task.h"

typedef struct {
    size_t index;
    const ridgez_entry *entry;
    ridgez_status status; /* of decoding it */
    rdz_cursor *cursor;   /* whose present entry it is */
    rdz_listener *listener;
} rdz_visit;

/* A failure ends the run. */
typedef ridgez_status rdz_visitor(void *context, const rdz_visit *visit);

/* The stage may be NULL. */
ridgez_status rdz_visit_entries(rdz_task *task, const char *stage, const ridgez_archive *archive,
                                const ridgez_entry *entries, size_t count, rdz_visitor *visitor,
                                void *context);

/* Gives the event that the status calls for, if any: lost, failed or corrected. */
void rdz_visit_notify(const rdz_visit *visit, ridgez_status status);

/* Verifies the entries, gives events, and counts them in the report. A loss is no failure here. If
 * `losses` is not NULL, a lost entry's status goes there in place of an event. */
ridgez_status rdz_check_entries(rdz_task *task, const ridgez_archive *archive,
                                const ridgez_entry *entries, size_t count, ridgez_status *losses,
                                ridgez_archive_report *report);

/* Fills the rest of the report, for an archive whose table is loaded. */
ridgez_status rdz_check_structure(rdz_task *task, const ridgez_archive *archive,
                                  ridgez_archive_report *report);

/* The event for an archive whose entries may be missing. */
void rdz_notify_missing(rdz_task *task, const ridgez_archive *archive);

#endif
