/* Checking an archive: its entries, its patterns, and the bytes between them. */
#include "codec/archive/read/scan.h"
#include "codec/archive/read/visit.h"
#include "codec/archive/v2/pattern.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    ridgez_status *losses;
    ridgez_archive_report *report;
    rdz_failure failure;
} checking;

static ridgez_status check_entry(void *context, const rdz_visit *visit)
{
    checking *run = context;
    rdz_task *task = visit->listener->task;
    ridgez_status status =
        visit->status ? visit->status : rdz_cursor_read_file(visit->cursor, NULL, NULL);
    if (status == RIDGEZ_ERROR_CANCELLED)
        return status;
    if (!rdz_is_loss(status))
        rdz_note_failure(task, &run->failure, status);
    if (run->losses && rdz_is_loss(status))
        run->losses[visit->index] = status;
    else
        rdz_visit_notify(visit, status);
    pthread_mutex_lock(&task->lock);
    run->report->lost += rdz_is_loss(status);
    run->report->corrected += !status && visit->cursor->corrected;
    pthread_mutex_unlock(&task->lock);
    return RIDGEZ_OK;
}

ridgez_status rdz_check_entries(rdz_task *task, const ridgez_archive *archive,
                                const ridgez_entry *entries, size_t count, ridgez_status *losses,
                                ridgez_archive_report *report)
{
    checking run = {.report = report};
    run.losses = losses;
    ridgez_status status =
        rdz_visit_entries(task, "testing", archive, entries, count, check_entry, &run);
    return status ? status : rdz_failure_status(&run.failure);
}

void rdz_notify_missing(rdz_task *task, const ridgez_archive *archive)
{
    if (archive->health != RIDGEZ_ARCHIVE_INCOMPLETE)
        return;
    char text[RDZ_MAX_CAUSE] = "an unknown number of entries";
    if (archive->missing)
        snprintf(text, sizeof text, "%" PRIu64 " %s", archive->missing,
                 archive->missing == 1 ? "entry and its name" : "entries and their names");
    rdz_task_notify(
        task,
        (ridgez_event){.kind = RIDGEZ_EVENT_LOST, .status = RIDGEZ_ERROR_INCOMPLETE, .text = text});
}

static ridgez_status check_sensors(rdz_task *task, const ridgez_archive *archive,
                                   ridgez_archive_report *report)
{
    for (size_t i = 0; i < archive->root.sensors.count; i++) {
        bool sound;
        ridgez_status status = rdz_check_sensor(archive, i, &sound);
        if (status)
            return status;
        report->corrected += !sound;
        if (!sound)
            rdz_task_notify(task,
                            (ridgez_event){.kind = RIDGEZ_EVENT_CORRECTED,
                                           .text = "a copy of a sensor's pattern is damaged"});
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_check_structure(rdz_task *task, const ridgez_archive *archive,
                                  ridgez_archive_report *report)
{
    report->health = archive->health;
    report->entries = archive->file_count;
    report->missing = archive->missing;
    rdz_extent committed = rdz_extent_up_to(&archive->file, archive->rebuilt ? archive->file.end
                                                                             : archive->commit.end);
    report->unfinished_bytes = archive->file.end - committed.end;
    rdz_findings found = {.monitor = task->options.monitor};
    ridgez_status status = rdz_scan(&committed, 0, &found);
    if (!status)
        status = check_sensors(task, archive, report);
    /* Otherwise the damage is accounted for. */
    if (!report->health && !report->lost && !report->corrected)
        report->damaged_bytes = found.damaged_bytes;
    return status;
}

ridgez_status ridgez_archive_check(ridgez_archive *archive, const ridgez_archive_options *options,
                                   ridgez_archive_report *report)
{
    ridgez_archive_report own;
    report = report ? report : &own;
    *report = (ridgez_archive_report){0};
    rdz_task task;
    ridgez_status status = archive ? rdz_archive_load_table(archive) : RIDGEZ_ERROR_ARGUMENT;
    if (status || (status = rdz_task_init(&task, options)))
        return status;
    const rdz_table *table = &archive->table;
    rdz_failure failure = {0};
    rdz_note_failure(&task, &failure,
                     rdz_check_entries(&task, archive, table->entries, table->count, NULL, report));
    if (failure.status != RIDGEZ_ERROR_CANCELLED) {
        rdz_notify_missing(&task, archive);
        rdz_note_failure(&task, &failure, rdz_check_structure(&task, archive, report));
    }
    if (report->health || report->lost || report->corrected)
        rdz_note_failure(&task, &failure, RIDGEZ_ERROR_DAMAGED);
    rdz_task_free(&task);
    return rdz_failure_status(&failure);
}
