/* Finding what a damaged archive has lost, and mending it from a mirror.
 *
 * An entry that cannot be decoded is not given up at once. It becomes a casualty, since the rest of
 * the command may bring what it lacks. The commit settles the casualties: see rescue.c. */
#include "codec/archive/write/mirror.h"
#include "codec/archive/write/writer.h"
#include "lib/sys/array.h"

ridgez_status rdz_note_casualty(ridgez_archive_writer *writer, const ridgez_archive *from,
                                const ridgez_entry *entry, ridgez_status loss, unsigned hidden)
{
    rdz_casualties *list = &writer->casualties;
    char *name = strdup(entry->name);
    rdz_casualty casualty = {.from = from, .entry = *entry, .loss = loss, .hidden = hidden};
    casualty.entry.name = name;
    pthread_mutex_lock(&writer->task.lock);
    bool noted = name && ARRAY_APPEND(list->at, list->count, list->capacity, casualty);
    pthread_mutex_unlock(&writer->task.lock);
    if (!noted)
        free(name);
    return noted ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

/* Checks entries of the old archive. The members of the sound ones become present, and the others
 * become casualties. */
static ridgez_status admit_sound(ridgez_archive_writer *writer, const ridgez_entry *entries,
                                 size_t count, ridgez_archive_report *report)
{
    ridgez_status *losses = calloc(count + 1, sizeof *losses);
    if (!losses)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status =
        rdz_check_entries(&writer->task, writer->old, entries, count, losses, report);
    for (size_t i = 0; i < count && !status; i++) {
        rdz_member_latest(writer, entries[i].name)->present = !losses[i];
        if (losses[i])
            status = rdz_note_casualty(writer, writer->old, &entries[i], losses[i], 0);
    }
    free(losses);
    return status;
}

ridgez_status rdz_begin_repair(ridgez_archive_writer *writer)
{
    const ridgez_archive *old = writer->old;
    ridgez_archive_report report = {0};
    ridgez_status status = admit_sound(writer, old->table.entries, old->table.count, &report);
    if (!status)
        status = rdz_check_structure(&writer->task, old, &report);
    bool damaged = report.health || report.lost || report.corrected || report.damaged_bytes;
    /* Replaced entries and sensors' patterns keep something of prints that should be gone. */
    bool has_remains = old->commit.entries > old->table.count || old->root.sensors.count;
    writer->changed = writer->rewrite = damaged || has_remains;
    return status;
}

/* Whether the merged file has every sound entry where the old archive has it. It does not if bytes
 * were inserted into that, or removed from it. */
static ridgez_status check_positions(const ridgez_archive_writer *writer,
                                     const ridgez_archive *merged)
{
    for (size_t i = 0; i < writer->members.count; i++) {
        const rdz_member *member = writer->members.at[i];
        if (!member->present || member->from != writer->old)
            continue;
        rdz_chain chain;
        ridgez_entry entry = rdz_member_origin(member);
        ridgez_status status = rdz_chain_read(merged, &entry, &chain);
        if (status)
            return rdz_is_fatal(status) ? status : RIDGEZ_ERROR_FORMAT;
    }
    return RIDGEZ_OK;
}

static ridgez_status open_merged(ridgez_archive_writer *writer, const ridgez_archive *mirror,
                                 ridgez_archive **merged)
{
    int fd;
    ridgez_status status = rdz_place_scratch(&writer->place, &fd);
    if (!status)
        status = rdz_merge_mirrors(&writer->task, writer->old, mirror, fd);
    if (status) {
        rdz_close(fd);
        return status;
    }
    status = rdz_archive_adopt(fd, writer->place.path, merged);
    if (!status)
        status = rdz_archive_load_table(*merged);
    return status ? status : check_positions(writer, *merged);
}

static void replace_old(ridgez_archive_writer *writer, ridgez_archive *merged)
{
    for (size_t i = 0; i < writer->members.count; i++)
        if (writer->members.at[i]->from == writer->old)
            writer->members.at[i]->from = merged;
    for (size_t i = 0; i < writer->casualties.count; i++)
        if (writer->casualties.at[i].from == writer->old)
            writer->casualties.at[i].from = merged;
    if (writer->old != writer->before)
        ridgez_archive_close(writer->old);
    writer->old = merged;
}

/* Checks again the entries that were lost, and those that were not even listed. */
static ridgez_status admit_mended(ridgez_archive_writer *writer)
{
    const rdz_table *table = &writer->old->table;
    ridgez_entry *doubtful = calloc(table->count + 1, sizeof *doubtful);
    if (!doubtful)
        return RIDGEZ_ERROR_MEMORY;
    bool only_old_members = writer->members.count == writer->old_count;
    size_t count = 0;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < table->count && !status; i++) {
        const ridgez_entry *entry = &table->entries[i];
        rdz_member *member = rdz_member_latest(writer, entry->name);
        bool is_old = member && member->from == writer->old;
        bool is_this = is_old && member->origin == entry->position;
        if (member && (member->removed || (member->present && (is_this || !is_old))))
            continue;
        if (member) /* it may be an entry that this one once replaced */
            member->present = false;
        if (!is_this)
            status = rdz_enter_old_entry(writer, entry);
        doubtful[count++] = *entry;
    }
    if (only_old_members)
        rdz_sort_old_members(writer);
    if (!status)
        status = admit_sound(writer, doubtful, count, &(ridgez_archive_report){0});
    free(doubtful);
    return status;
}

ridgez_status rdz_mend_from_mirror(ridgez_archive_writer *writer, const ridgez_archive *mirror)
{
    const ridgez_archive *old = writer->old;
    if (!old || !writer->rewrite ||
        (!writer->casualties.count && old->health != RIDGEZ_ARCHIVE_INCOMPLETE))
        return RIDGEZ_OK;
    ridgez_archive *merged = NULL;
    ridgez_status status = open_merged(writer, mirror, &merged);
    if (status) {
        ridgez_archive_close(merged);
        return rdz_is_fatal(status) ? status : RIDGEZ_OK; /* it is no mirror after all */
    }
    replace_old(writer, merged);
    return admit_mended(writer);
}
