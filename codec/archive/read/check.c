/* Checking a whole archive. One pass checks every stored byte and the parity. Then every current
 * entry is decoded, and its file verified. A quick check does that only for the entries that damage
 * may have touched. */
#include "codec/archive/read/sound.h"
#include "codec/archive/read/v2/patterns.h"
#include "codec/archive/read/visit.h"
#include "lib/sys/io.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* One call of rdz_check_entries. */
typedef struct {
    ridgez_status *losses;
    ridgez_archive_report *report; /* guarded by the task's lock */
    rdz_failure failure;           /* the first that is no loss */
} entry_check;

static ridgez_status check_entry(void *context, const rdz_visit *visit)
{
    entry_check *check = context;
    rdz_task *task = visit->listener->task;
    ridgez_status status = visit->status;
    if (!status)
        status = rdz_cursor_read_file(visit->cursor, NULL, NULL);
    if (status == RIDGEZ_ERROR_CANCELLED)
        return status;

    bool is_lost = rdz_is_loss(status);
    if (!is_lost)
        rdz_note_failure(task, &check->failure, status);
    if (is_lost && check->losses)
        check->losses[visit->index] = status;
    else
        rdz_visit_notify(visit, status);

    pthread_mutex_lock(&task->lock);
    if (is_lost)
        check->report->lost++;
    else if (!status && visit->cursor->corrected)
        check->report->corrected++;
    pthread_mutex_unlock(&task->lock);
    return RIDGEZ_OK;
}

ridgez_status rdz_check_entries(rdz_task *task, const ridgez_archive *archive,
                                const ridgez_entry *entries, size_t count, ridgez_status *losses,
                                ridgez_archive_report *report)
{
    entry_check check = {.report = report};
    check.losses = losses;
    ridgez_status status =
        rdz_visit_entries(task, "testing", archive, entries, count, check_entry, &check);
    return status ? status : rdz_failure_status(&check.failure);
}

void rdz_notify_missing(rdz_task *task, const ridgez_archive *archive)
{
    if (archive->health != RIDGEZ_ARCHIVE_INCOMPLETE)
        return;
    char text[RDZ_MAX_CAUSE] = "an unknown number of entries";
    if (archive->missing > 0)
        snprintf(text, sizeof text, "%" PRIu64 " %s", archive->missing,
                 archive->missing == 1 ? "entry and its name" : "entries and their names");
    const ridgez_event event = {
        .kind = RIDGEZ_EVENT_LOST, .status = RIDGEZ_ERROR_INCOMPLETE, .text = text};
    rdz_task_notify(task, event);
}

bool rdz_shows_damage(const ridgez_archive_report *report)
{
    return report->health != RIDGEZ_ARCHIVE_SOUND || report->lost > 0 || report->corrected > 0 ||
           report->parity_used > 0;
}

/* In an archive with parity, a damaged byte that nothing else needs is one of the parity's. */
static bool needs_repair(const ridgez_archive *archive, const ridgez_archive_report *report)
{
    return rdz_shows_damage(report) || (archive->root.parity > 0 && report->damaged_bytes > 0);
}

static void report_parity(const rdz_healing *healing, ridgez_archive_report *report)
{
    const rdz_mending *mending = &healing->mending;
    report->parity_bytes = mending->parity_bytes;
    report->mended_bytes = mending->patches.count;
    report->parity_used = mending->parity_used;
    /* The first and the last commit stand in for each other. */
    const uint64_t safe =
        mending->covered_bytes + mending->parity_bytes + (uint64_t)2 * RDZ_COMMIT_SIZE;
    report->unprotected_bytes = healing->end > safe ? healing->end - safe : 0;
}

ridgez_status rdz_check_structure(rdz_task *task, const ridgez_archive *archive,
                                  ridgez_archive_report *report)
{
    report->health = archive->health;
    report->entries = archive->file_count;
    report->missing = archive->missing;
    /* A table from a scan has the entries of the whole file, so no part counts as unfinished. */
    if (!archive->rebuilt)
        report->unfinished_bytes = archive->file.end - archive->commit.end;

    ridgez_status status = rdz_extent_mend(&archive->file, task->options.monitor);
    if (status)
        return status;
    report_parity(&archive->healing, report);
    status = rdz_patterns_check(archive->patterns, task, &report->corrected);
    /* The report counts only the damaged bytes that nothing needs. If anything else is damaged, the
     * scan has counted its bytes too, and the two cannot be told apart. Nor can bad blocks. */
    if (!rdz_shows_damage(report) && !rdz_extent_is_unreadable(&archive->file))
        report->damaged_bytes = archive->healing.mending.damaged_bytes;
    return status;
}

static bool is_sound(rdz_task *task, const ridgez_archive *archive, const ridgez_entry *entry)
{
    rdz_chain chain;
    return rdz_chain_read(archive, entry, &chain) == RIDGEZ_OK &&
           rdz_chain_is_sound(task, archive, &chain);
}

static ridgez_status check_touched_entries(rdz_task *task, const ridgez_archive *archive,
                                           ridgez_archive_report *report)
{
    const rdz_mending *mending = &archive->healing.mending;
    if (!mending->damaged_bytes && !mending->is_unreadable && !archive->health)
        return RIDGEZ_OK;
    const rdz_table *table = &archive->table;
    ridgez_entry *entries = calloc(table->count + 1, sizeof *entries);
    if (!entries)
        return RIDGEZ_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        if (!is_sound(task, archive, &table->entries[i]))
            entries[count++] = table->entries[i];
    ridgez_status status = rdz_check_entries(task, archive, entries, count, NULL, report);
    free(entries);
    return status;
}

static ridgez_status check_entries(rdz_task *task, const ridgez_archive *archive,
                                   ridgez_archive_report *report)
{
    ridgez_status status = rdz_extent_mend(&archive->file, task->options.monitor);
    if (status)
        return status;
    if (task->options.quick)
        return check_touched_entries(task, archive, report);
    const rdz_table *table = &archive->table;
    return rdz_check_entries(task, archive, table->entries, table->count, NULL, report);
}

/* The check goes on after a failure, so that the report is as full as it can be. */
static ridgez_status check_archive(rdz_task *task, const ridgez_archive *archive,
                                   ridgez_archive_report *report)
{
    rdz_failure first_failure = {0};
    ridgez_status status = check_entries(task, archive, report);
    rdz_note_failure(task, &first_failure, status);
    if (status != RIDGEZ_ERROR_CANCELLED) {
        rdz_notify_missing(task, archive);
        status = rdz_check_structure(task, archive, report);
        rdz_note_failure(task, &first_failure, status);
    }
    if (status != RIDGEZ_ERROR_CANCELLED && rdz_extent_is_unreadable(&archive->file))
        rdz_note_failure(task, &first_failure, rdz_io_error(EIO));
    if (needs_repair(archive, report))
        rdz_note_failure(task, &first_failure, RIDGEZ_ERROR_DAMAGED);
    return rdz_failure_status(&first_failure);
}

ridgez_status ridgez_archive_check(ridgez_archive *archive, const ridgez_archive_options *options,
                                   ridgez_archive_report *report)
{
    ridgez_archive_report unwanted;
    if (!report)
        report = &unwanted;
    *report = (ridgez_archive_report){0};
    if (!archive)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_archive_load_table(archive);
    if (status)
        return status;
    rdz_task task;
    status = rdz_task_init(&task, options);
    if (status)
        return status;
    status = check_archive(&task, archive, report);
    rdz_task_free(&task);
    return status;
}
