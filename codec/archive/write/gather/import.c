/* ridgez_archive_copy: making members of another archive's entries.
 *
 * They become carried members, so nothing is decoded here but the entries whose names are taken.
 * The plan decides later which records can be carried over as they are. A repair decodes all of
 * them first, and may also use the other archive as a mirror of the writer's own. */
#include "codec/archive/transfer.h"
#include "codec/archive/write/gather/gather.h"
#include "codec/archive/write/privacy.h"
#include "codec/archive/write/repair/repair.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ridgez_archive_writer *writer;
    const ridgez_archive *from;
    const ridgez_entry *entries;
    size_t count;
    bool *skipped; /* for each entry: it is not to be installed */

    /* Whoever could not read the other archive must not read its entries here. */
    unsigned hidden;      /* whom the folders above it keep out */
    unsigned readers;     /* as in rdz_privacy */
    bool has_other_group; /* than the writer's archive */

    ridgez_entry *taken;    /* the entries of files whose names the writer has */
    size_t *entry_of_taken; /* for each of those, its index among all entries */

    rdz_failure first_failure; /* of a single entry; the others go on */
} importing;

/* An archive that was received has no permissions or folders of its own. So it is as private as the
 * entries that are taken from it say that their files were. */
static void judge_received(importing *import)
{
    import->readers = RDZ_ALL_READERS;
    for (size_t i = 0; i < import->count; i++) {
        const rdz_summary *summary;
        if (rdz_summary_read(import->from, import->entries[i].position, &summary) == RIDGEZ_OK)
            import->readers &= rdz_readers_allowed_by(&summary->stored.attributes);
        else
            import->readers &= S_IRUSR;
    }
}

static ridgez_status judge_privacy(importing *import)
{
    const ridgez_archive *from = import->from;
    struct stat file;
    if (fstat(from->file.fd, &file) != 0)
        return RIDGEZ_ERROR_IO;
    rdz_access access;
    rdz_access_of_file(from->file.fd, &file, &access);
    import->has_other_group = access.group != import->writer->group;
    if (rdz_was_received(from)) {
        judge_received(import);
        return RIDGEZ_OK;
    }
    rdz_reach *reach = rdz_reach_for_sources(import->writer);
    if (!reach)
        return RIDGEZ_ERROR_MEMORY;
    rdz_reach_verdict folders = rdz_reach_judge(reach, from->path, false);
    free(reach);
    import->hidden = folders.hidden;
    import->readers = rdz_judge_privacy(import->writer, &access, folders).readers;
    return RIDGEZ_OK;
}

/* Whom an entry must be kept from in the writer's archive. If its record cannot be read, that is
 * everybody but the owner. */
static unsigned hidden_for(const importing *import, const ridgez_entry *entry)
{
    const rdz_summary *summary;
    if (rdz_summary_read(import->from, entry->position, &summary) != RIDGEZ_OK)
        return RDZ_GROUP | RDZ_OTHERS;
    const ridgez_attributes *attributes = &summary->stored.attributes;
    unsigned hidden = attributes->hidden | import->hidden;
    return import->has_other_group ? rdz_hidden_from_new_group(attributes->mode, hidden) : hidden;
}

/* Leaves a damaged entry to the commit, which will try to rescue it. */
static ridgez_status set_aside(importing *import, size_t index, ridgez_status loss)
{
    ridgez_archive_writer *writer = import->writer;
    const ridgez_entry *entry = &import->entries[index];
    import->skipped[index] = true;
    return rdz_note_lost(&writer->lost, &writer->task, import->from, entry, loss,
                         hidden_for(import, entry));
}

/* Gives a lost entry's name an absent member, so that the caller can still remove that name. An
 * earlier removal of the name does not apply to this entry. */
static ridgez_status reserve_name(rdz_member_table *members, const char *name)
{
    rdz_member *latest = rdz_member_latest(members, name);
    if (!latest)
        return rdz_member_enter(members, rdz_member_create(name, ""));
    if (latest->presence == RDZ_MEMBER_REMOVED)
        latest->presence = RDZ_MEMBER_ABSENT;
    return RIDGEZ_OK;
}

/* For a repair: mends the writer's archive from the other, and finds what the other has lost. */
static ridgez_status check_for_repair(importing *import)
{
    ridgez_archive_writer *writer = import->writer;
    ridgez_status *losses = calloc(import->count + 1, sizeof *losses);
    if (!losses)
        return RIDGEZ_ERROR_MEMORY;
    bool is_mirror;
    ridgez_status status = rdz_repair_from(writer, import->from, &is_mirror);
    if (!status)
        status = rdz_check_entries(&writer->task, import->from, import->entries, import->count,
                                   losses, &(ridgez_archive_report){0});
    for (size_t i = 0; i < import->count && !status; i++) {
        const ridgez_entry *entry = &import->entries[i];
        if (is_mirror && rdz_is_replaced_entry(writer, entry)) {
            import->skipped[i] = true;
        } else if (losses[i]) {
            status = reserve_name(&writer->members, entry->name);
            if (!status)
                status = set_aside(import, i, losses[i]);
        }
    }
    free(losses);
    return status;
}

/* The visit is that of the other archive's entry. */
static ridgez_status compare_entry(void *context, const rdz_visit *visit)
{
    importing *import = context;
    ridgez_archive_writer *writer = import->writer;
    size_t index = import->entry_of_taken[visit->index];
    const rdz_member *old = rdz_member_find(&writer->members, visit->entry->name);
    rdz_verdict verdict = rdz_judge_entry(visit, old);
    if (rdz_is_fatal(verdict.cause))
        return verdict.cause;

    switch (verdict.outcome) {
    case RDZ_TAKEN_REPLACE:
        return RIDGEZ_OK;
    case RDZ_TAKEN_NEW_LOST:
        return set_aside(import, index, verdict.cause);
    case RDZ_TAKEN_OLD_LOST: {
        ridgez_entry lost = rdz_member_entry(old);
        return rdz_note_lost(&writer->lost, &writer->task, old->origin.archive, &lost,
                             verdict.cause, 0);
    }
    default: /* it is the same, or refused */
        import->skipped[index] = true;
        rdz_note_failure(&writer->task, &import->first_failure, verdict.cause);
        rdz_listener_notify(visit->listener,
                            verdict.cause ? RIDGEZ_EVENT_FAILED : RIDGEZ_EVENT_SAME, verdict.cause);
        return RIDGEZ_OK;
    }
}

static ridgez_status compare_taken(importing *import)
{
    ridgez_archive_writer *writer = import->writer;
    size_t taken_count = 0;
    for (size_t i = 0; i < import->count; i++) {
        const ridgez_entry *entry = &import->entries[i];
        if (import->skipped[i] || !rdz_member_find(&writer->members, entry->name))
            continue;
        if (rdz_is_folder_name(entry->name)) {
            import->skipped[i] = true; /* a folder keeps the attributes that it has */
            continue;
        }
        import->taken[taken_count] = *entry;
        import->entry_of_taken[taken_count] = i;
        taken_count++;
    }
    return rdz_visit_entries(&writer->task, "comparing", import->from, import->taken, taken_count,
                             compare_entry, import);
}

/* A record that cannot be read still gets a member. The plan will find it lost. */
static ridgez_status make_member(const importing *import, const ridgez_entry *entry,
                                 rdz_member **result)
{
    rdz_chain chain;
    ridgez_status chain_status = rdz_chain_read(import->from, entry, &chain);
    if (rdz_is_fatal(chain_status))
        return chain_status;
    rdz_member *member = rdz_member_create_carried(import->from, entry);
    if (!member)
        return RIDGEZ_ERROR_MEMORY;
    if (!chain_status) {
        member->stored.attributes = rdz_chain_entry(&chain)->stored.attributes;
        member->new_attributes = true;
    }
    member->stored.attributes.hidden = hidden_for(import, entry);
    *result = member;
    return RIDGEZ_OK;
}

static ridgez_status install_entry(importing *import, const ridgez_entry *entry)
{
    ridgez_archive_writer *writer = import->writer;
    if (rdz_name_clashes(&writer->members, writer->old, entry->name)) {
        rdz_note_failure(&writer->task, &import->first_failure, RIDGEZ_ERROR_ARGUMENT);
        rdz_task_notify(&writer->task, (ridgez_event){.kind = RIDGEZ_EVENT_FAILED,
                                                      .name = entry->name,
                                                      .status = RIDGEZ_ERROR_ARGUMENT,
                                                      .text = RDZ_NAME_CLASH_TEXT});
        return RIDGEZ_OK;
    }
    bool replaces = rdz_member_find(&writer->members, entry->name) != NULL;
    rdz_member *member = NULL;
    ridgez_status status = make_member(import, entry, &member);
    if (!status)
        status = rdz_install_member(writer, member);
    if (status)
        return status;
    rdz_require_change(writer, RDZ_CHANGE_APPEND);
    ridgez_event_kind kind = replaces ? RIDGEZ_EVENT_REPLACED : RIDGEZ_EVENT_STORED;
    if (!rdz_is_folder_name(entry->name))
        rdz_task_notify(&writer->task, (ridgez_event){.kind = kind, .name = entry->name});
    return RIDGEZ_OK;
}

static ridgez_status import_entries(importing *import)
{
    ridgez_archive_writer *writer = import->writer;
    bool is_repair = writer->task.options.repair;
    if (import->from->health == RIDGEZ_ARCHIVE_INCOMPLETE && !is_repair)
        return RIDGEZ_ERROR_INCOMPLETE;
    if (!rdz_archives_add(&writer->lost.pattern_sources, import->from))
        return RIDGEZ_ERROR_MEMORY;
    size_t lost_before = writer->lost.count;
    ridgez_status status = judge_privacy(import);
    if (!status && is_repair)
        status = check_for_repair(import);
    if (!status)
        status = compare_taken(import);

    bool takes_any = writer->lost.count > lost_before; /* those may yet be rescued */
    for (size_t i = 0; i < import->count && !status; i++) {
        if (import->skipped[i])
            continue;
        takes_any = true;
        status = install_entry(import, &import->entries[i]);
    }
    if (takes_any)
        writer->readers &= import->readers;
    return status;
}

static bool entries_valid(const ridgez_entry *entries, size_t count)
{
    if (count && !entries)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = entries[i].name;
        if (!name || !*name || strlen(name) > RIDGEZ_MAX_NAME)
            return false;
    }
    return true;
}

ridgez_status ridgez_archive_copy(ridgez_archive_writer *writer, ridgez_archive *from,
                                  const ridgez_entry *entries, size_t count)
{
    if (!writer || !from || !entries_valid(entries, count))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_halt_status(writer);
    if (status)
        return status;
    importing import = {.writer = writer, .from = from, .entries = entries, .count = count};
    import.skipped = calloc(count + 1, sizeof *import.skipped);
    import.taken = calloc(count + 1, sizeof *import.taken);
    import.entry_of_taken = calloc(count + 1, sizeof *import.entry_of_taken);
    if (!import.skipped || !import.taken || !import.entry_of_taken)
        status = RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = rdz_archive_load_table(from);
    if (!status && from->root.parity > writer->copied_parity)
        writer->copied_parity = from->root.parity;
    if (!status)
        status = import_entries(&import);
    rdz_halt(writer, status);

    free(import.skipped);
    free(import.taken);
    free(import.entry_of_taken);
    return status ? rdz_halt_status(writer) : rdz_failure_status(&import.first_failure);
}
