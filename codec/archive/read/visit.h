/* Decoding many entries on all threads (visit.c), and checking an archive that way (check.c).
 *
 * Decoding the entries in any order would decode a reference again for each entry that depends on
 * it. But the references join the entries into trees. Sorting the entries by their paths from the
 * tops of those trees puts them in depth-first order. A cursor that follows this order, and keeps
 * one chain, decodes each image once. Each tree is one job, so threads need not share any image. */
#ifndef RDZ_ARCHIVE_VISIT_H
#define RDZ_ARCHIVE_VISIT_H

#include "codec/archive/read/decode.h"
#include "codec/archive/task.h"

/* One entry, as a visitor gets it. */
typedef struct {
    size_t index; /* among the entries that were asked for */
    const ridgez_entry *entry;
    ridgez_status status; /* of moving the cursor to it; the visitor decides what a failure means */
    rdz_cursor *cursor;   /* which is on the entry, unless that has failed */
    rdz_listener *listener; /* for events about the entry */
} rdz_visit;

/* It may run on several threads at once. If it fails, the whole call ends with its status. */
typedef ridgez_status rdz_visitor(void *context, const rdz_visit *visit);

/* Calls the visitor once for each entry. If `stage` is named, this begins that stage of the task,
 * and each entry is one step. If it is NULL, no steps are counted. */
ridgez_status rdz_visit_entries(rdz_task *task, const char *stage, const ridgez_archive *archive,
                                const ridgez_entry *entries, size_t count, rdz_visitor *visitor,
                                void *context);

/* Sends the event for an entry whose reading has ended with this status: lost, failed, or
 * corrected. There is none if the entry was sound, or if the call was cancelled. */
void rdz_visit_notify(const rdz_visit *visit, ridgez_status status);

/* The parts of ridgez_archive_check, which a repair uses too. */

/* Decodes the entries and verifies their files. It counts the lost and the corrected ones in the
 * report, and sends their events. A lost entry is no failure of this call. If `losses` is not NULL,
 * a lost entry gets no event, and its status goes to its index in `losses`. */
ridgez_status rdz_check_entries(rdz_task *task, const ridgez_archive *archive,
                                const ridgez_entry *entries, size_t count, ridgez_status *losses,
                                ridgez_archive_report *report);

/* Checks all but the entries, and fills in the rest of the report. Call it after rdz_check_entries,
 * with the archive's table loaded. */
ridgez_status rdz_check_structure(rdz_task *task, const ridgez_archive *archive,
                                  ridgez_archive_report *report);

/* Whether the report shows damage to anything that a reader needs. */
bool rdz_shows_damage(const ridgez_archive_report *report);

/* Sends an event if entries are, or may be, lost together with their names. */
void rdz_notify_missing(rdz_task *task, const ridgez_archive *archive);

#endif
