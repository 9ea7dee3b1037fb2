/* Finding what the old archive has lost, and putting a mended copy in its place. */
#include "codec/archive/write/repair/repair.h"

#include "codec/archive/write/repair/mirror.h"
#include "lib/base/monitor.h"
#include "lib/sys/io.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Checks entries of the old archive. The members of the sound ones become present, and the other
 * entries are noted as lost. */
static ridgez_status admit_sound(ridgez_archive_writer *writer, const ridgez_entry *entries,
                                 size_t count, ridgez_archive_report *report)
{
    ridgez_status *losses = calloc(count + 1, sizeof *losses);
    if (!losses)
        return RIDGEZ_ERROR_MEMORY;
    rdz_task *task = &writer->task;
    ridgez_status status = rdz_check_entries(task, writer->old, entries, count, losses, report);
    for (size_t i = 0; i < count && !status; i++) {
        rdz_member *member = rdz_member_latest(&writer->members, entries[i].name);
        member->presence = losses[i] ? RDZ_MEMBER_ABSENT : RDZ_MEMBER_PRESENT;
        if (losses[i])
            status = rdz_note_lost(&writer->lost, task, writer->old, &entries[i], losses[i], 0);
    }
    free(losses);
    return status;
}

static ridgez_status refuse_bad_disk(const ridgez_archive_writer *writer)
{
    rdz_report(writer->task.options.monitor, RIDGEZ_ERROR_IO,
               "cannot be repaired where it is: %s; copy it with ddrescue, and repair the copy",
               strerror(EIO));
    return rdz_io_error(EIO);
}

ridgez_status rdz_begin_repair(ridgez_archive_writer *writer)
{
    const ridgez_archive *old = writer->old;
    ridgez_archive_report report = {0};
    ridgez_status status = admit_sound(writer, old->table.entries, old->table.count, &report);
    if (!status)
        status = rdz_check_structure(&writer->task, old, &report);
    /* The disk may recover, so nothing is dropped that its bad blocks might have saved. */
    bool is_unreadable = rdz_extent_is_unreadable(&old->file);
    bool has_losses = report.lost > 0 || old->health == RIDGEZ_ARCHIVE_INCOMPLETE;
    if (is_unreadable && (status == RIDGEZ_ERROR_IO || (!status && has_losses)))
        return refuse_bad_disk(writer);
    bool is_damaged = rdz_shows_damage(&report) || report.damaged_bytes > 0 || is_unreadable;
    bool lacks_parity = rdz_parity_share(writer) > 0 && report.unprotected_bytes > 0;
    /* Replaced entries and sensors' patterns keep something of prints that should be gone. */
    bool has_remains = old->commit.entries > old->table.count || old->root.patterns.count;
    if (is_damaged || lacks_parity || has_remains)
        rdz_require_change(writer, RDZ_CHANGE_REWRITE);
    return status;
}

/* Whether the merged file has every sound entry where the old archive has it. It does not if bytes
 * were inserted into that archive, or removed from it. */
static ridgez_status check_positions(const ridgez_archive_writer *writer,
                                     const ridgez_archive *merged, bool *all_kept)
{
    *all_kept = false;
    for (size_t i = 0; i < writer->members.all.count; i++) {
        const rdz_member *member = writer->members.all.at[i];
        if (!rdz_is_present(member) || !rdz_is_carried_from(member, writer->old))
            continue;
        ridgez_entry entry = rdz_member_entry(member);
        rdz_chain chain;
        ridgez_status status = rdz_chain_read(merged, &entry, &chain);
        if (status)
            return rdz_only_fatal(status);
    }
    *all_kept = true;
    return RIDGEZ_OK;
}

/* Merges the old archive with its likely mirror, and opens the result. That stays NULL if it is of
 * no use, because the other was no mirror after all. */
static ridgez_status open_merged(ridgez_archive_writer *writer, const ridgez_archive *mirror,
                                 ridgez_archive **result)
{
    *result = NULL;
    int fd;
    bool are_mirrors = false;
    ridgez_status status = rdz_place_scratch(&writer->place, &fd);
    if (!status)
        status = rdz_merge_mirrors(&writer->task, writer->old, mirror, fd, &are_mirrors);
    if (status || !are_mirrors) {
        rdz_close(fd);
        return rdz_only_fatal(status);
    }
    ridgez_archive *merged;
    bool all_kept = false;
    status = rdz_archive_adopt(fd, writer->place.path, &merged);
    if (!status)
        status = rdz_archive_load_table(merged);
    if (!status)
        status = check_positions(writer, merged, &all_kept);
    if (all_kept)
        *result = merged;
    else
        ridgez_archive_close(merged);
    return rdz_only_fatal(status);
}

static void replace_old(ridgez_archive_writer *writer, ridgez_archive *merged)
{
    for (size_t i = 0; i < writer->members.all.count; i++) {
        rdz_member *member = writer->members.all.at[i];
        if (member->origin.archive == writer->old)
            member->origin.archive = merged;
    }
    for (size_t i = 0; i < writer->lost.count; i++)
        if (writer->lost.at[i].archive == writer->old)
            writer->lost.at[i].archive = merged;
    if (writer->old != writer->before)
        ridgez_archive_close(writer->old);
    writer->old = merged;
}

/* Whether an entry of the mended archive is of interest. `holder` is the latest member of its name.
 * It is not if the name was removed or given to something new, or if the entry was sound before. */
static bool is_worth_checking(const ridgez_archive_writer *writer, const ridgez_entry *entry,
                              const rdz_member *holder)
{
    if (!holder)
        return true;
    if (!rdz_is_present(holder))
        return holder->presence != RDZ_MEMBER_REMOVED;
    /* The damaged archive may have listed an earlier entry, which this one had replaced. */
    return rdz_is_carried_from(holder, writer->old) && holder->origin.position != entry->position;
}

/* Checks again the entries that were lost, and those that were not even listed. */
static ridgez_status admit_mended(ridgez_archive_writer *writer)
{
    rdz_member_table *members = &writer->members;
    const rdz_table *table = &writer->old->table;
    ridgez_entry *to_check = calloc(table->count + 1, sizeof *to_check);
    if (!to_check)
        return RIDGEZ_ERROR_MEMORY;
    bool has_only_old_members = members->all.count == members->old_count;
    size_t count = 0;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < table->count && !status; i++) {
        const ridgez_entry *entry = &table->entries[i];
        rdz_member *holder = rdz_member_latest(members, entry->name);
        if (!is_worth_checking(writer, entry, holder))
            continue;
        if (holder)
            holder->presence = RDZ_MEMBER_ABSENT;
        if (!rdz_is_carried_entry(holder, writer->old, entry->position))
            status = rdz_enter_old_entry(members, writer->old, entry);
        to_check[count++] = *entry;
    }
    if (has_only_old_members)
        rdz_sort_old_members(members);
    if (!status)
        status = admit_sound(writer, to_check, count, &(ridgez_archive_report){0});
    free(to_check);
    return status;
}

static ridgez_status mend_from_mirror(ridgez_archive_writer *writer, const ridgez_archive *mirror)
{
    bool has_lost_any = writer->lost.count || writer->old->health == RIDGEZ_ARCHIVE_INCOMPLETE;
    if (!has_lost_any || writer->change != RDZ_CHANGE_REWRITE)
        return RIDGEZ_OK;
    ridgez_archive *merged;
    ridgez_status status = open_merged(writer, mirror, &merged);
    if (!merged)
        return status;
    replace_old(writer, merged);
    return admit_mended(writer);
}

/* Whether the old archive is whole, and has all that its mirror ever had. */
static bool covers_mirror(const ridgez_archive *old, const ridgez_archive *mirror)
{
    if (old->health == RIDGEZ_ARCHIVE_INCOMPLETE)
        return false;
    if (mirror->commit.end)
        return rdz_same_commit(&old->commit, &mirror->commit);
    return mirror->file.end <= old->commit.end;
}

ridgez_status rdz_repair_from(ridgez_archive_writer *writer, const ridgez_archive *other,
                              bool *is_mirror)
{
    *is_mirror = false;
    ridgez_status status = RIDGEZ_OK;
    if (writer->old)
        status = rdz_may_be_mirrors(writer->old, other, is_mirror);
    if (!status && *is_mirror)
        status = mend_from_mirror(writer, other);
    bool has_all_of_other = *is_mirror && covers_mirror(writer->old, other);
    if (!has_all_of_other)
        rdz_notify_missing(&writer->task, other);
    return status;
}

bool rdz_is_replaced_entry(const ridgez_archive_writer *writer, const ridgez_entry *entry)
{
    const rdz_member *holder = rdz_member_find(&writer->members, entry->name);
    if (!rdz_is_carried_from(holder, writer->old) || holder->origin.position <= entry->position)
        return false;
    const rdz_summary *earlier;
    if (rdz_summary_read(writer->old, entry->position, &earlier) != RIDGEZ_OK)
        return false;
    return earlier->stored.entry.hash == entry->hash && strcmp(earlier->name, entry->name) == 0;
}
