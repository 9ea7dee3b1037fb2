/* Adding the entries of another archive to a writer. They become members that are carried. */
#include "codec/archive/source.h"
#include "codec/archive/write/mirror.h"
#include "codec/archive/write/writer.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ridgez_archive_writer *writer;
    const ridgez_archive *from;
    unsigned hidden;      /* whom its folders keep out */
    bool has_other_group; /* than the writer's archive */
    bool *skipped;        /* for each entry */
    ridgez_entry *taken;  /* those whose names the writer has */
    size_t *index_of, taken_count;
    rdz_failure failure;
} copying;

/* Whom an entry must be kept from in the writer's archive. */
static unsigned hidden_for(const copying *run, const ridgez_entry *entry)
{
    const rdz_summary *summary;
    if (rdz_summary_read(run->from, entry->position, &summary))
        return RDZ_GROUP | RDZ_OTHERS;
    const ridgez_attributes *attributes = &summary->stored.attributes;
    unsigned hidden = attributes->hidden | run->hidden;
    return run->has_other_group ? rdz_hidden_from_new_group(attributes->mode, hidden) : hidden;
}

static ridgez_status set_aside(copying *run, size_t index, const ridgez_entry *entry,
                               ridgez_status loss)
{
    run->skipped[index] = true;
    return rdz_note_casualty(run->writer, run->from, entry, loss, hidden_for(run, entry));
}

static ridgez_status compare_with_member(const rdz_visit *visit, const rdz_member *old, bool *same)
{
    rdz_cursor cursor;
    ridgez_entry entry = rdz_member_origin(old);
    rdz_cursor_init(&cursor, old->from, &visit->cursor->options);
    ridgez_status status = rdz_cursor_seek(&cursor, &entry);
    if (!status)
        status = rdz_compare_entries(visit->cursor, &cursor, same);
    rdz_cursor_free(&cursor);
    return status;
}

/* The rule of ridgez_archive_add. If either entry is lost, the other takes the name for now. */
static ridgez_status judge_taken_name(void *context, const rdz_visit *visit)
{
    copying *run = context;
    const rdz_member *old = rdz_member_find(run->writer, visit->entry->name);
    bool replace = run->writer->task.options.replace, same = false;
    ridgez_status status = visit->status;
    if (!status && old->from)
        status = compare_with_member(visit, old, &same);
    if (rdz_is_loss(status)) {
        ridgez_status own =
            visit->status ? visit->status : rdz_cursor_read_file(visit->cursor, NULL, NULL);
        if (rdz_is_fatal(own))
            return own;
        if (own)
            return set_aside(run, run->index_of[visit->index], visit->entry, own);
        ridgez_entry lost = rdz_member_origin(old);
        return rdz_note_casualty(run->writer, old->from, &lost, status, 0);
    }
    if (rdz_is_fatal(status))
        return status;
    if (replace && !same)
        return RIDGEZ_OK;
    status = status || same ? status : RIDGEZ_ERROR_EXISTS;
    run->skipped[run->index_of[visit->index]] = true;
    rdz_note_failure(&run->writer->task, &run->failure, status);
    rdz_listener_notify(visit->listener, same ? RIDGEZ_EVENT_SAME : RIDGEZ_EVENT_FAILED, status);
    return RIDGEZ_OK;
}

static ridgez_status install_carried(copying *run, const ridgez_entry *entry)
{
    ridgez_archive_writer *writer = run->writer;
    bool replaces = rdz_member_find(writer, entry->name) != NULL;
    rdz_chain chain;
    ridgez_status status = rdz_chain_read(run->from, entry, &chain);
    rdz_member *member = rdz_is_fatal(status) ? NULL : rdz_member_create(entry->name, "");
    if (!member)
        return rdz_is_fatal(status) ? status : RIDGEZ_ERROR_MEMORY;
    member->from = run->from;
    member->origin = entry->position;
    member->stored.entry.hash = entry->hash;
    if (!status) {
        member->new_attributes = true;
        member->stored.attributes = chain.links[0]->stored.attributes;
    }
    member->stored.attributes.hidden = hidden_for(run, entry);
    status = rdz_member_install(writer, member);
    ridgez_event event = {.kind = replaces ? RIDGEZ_EVENT_REPLACED : RIDGEZ_EVENT_STORED,
                          .name = entry->name};
    if (status == RIDGEZ_ERROR_EXISTS) {
        event.kind = RIDGEZ_EVENT_FAILED;
        event.status = RIDGEZ_ERROR_ARGUMENT;
        event.text =
            "the archive would have a file and a folder of one name; remove the old one first";
        rdz_note_failure(&writer->task, &run->failure, event.status);
    } else if (status) {
        return status;
    }
    writer->changed |= !status;
    if (status || !rdz_is_folder_name(entry->name))
        rdz_task_notify(&writer->task, event);
    return RIDGEZ_OK;
}

/* Whoever could not read the other archive must not read its entries here. */
static ridgez_status judge_privacy(copying *run, unsigned *readers)
{
    struct stat file;
    if (fstat(run->from->file.fd, &file) != 0)
        return RIDGEZ_ERROR_IO;
    rdz_access access;
    rdz_access_of_file(run->from->file.fd, &file, &access);
    rdz_reach *reach = rdz_writer_reach(run->writer);
    if (!reach)
        return RIDGEZ_ERROR_MEMORY;
    rdz_reach_verdict folders = rdz_reach_judge(reach, run->from->path, false);
    free(reach);
    run->hidden = folders.hidden;
    run->has_other_group = access.group != run->writer->group;
    *readers = rdz_judge_privacy(run->writer, &access, folders).readers;
    return RIDGEZ_OK;
}

/* A member that is not present stands for the name, so that the name can still be removed. */
static ridgez_status reserve_name(ridgez_archive_writer *writer, const char *name)
{
    rdz_member *latest = rdz_member_latest(writer, name);
    if (!latest)
        return rdz_member_enter(writer, rdz_member_create(name, ""));
    latest->removed = false;
    return RIDGEZ_OK;
}

/* Whether the writer's archive is whole, and has all that this likely mirror of it had. */
static bool covers(const ridgez_archive *old, const ridgez_archive *mirror)
{
    if (old->health == RIDGEZ_ARCHIVE_INCOMPLETE)
        return false;
    if (mirror->commit.end)
        return rdz_same_commit(&old->commit, &mirror->commit);
    return mirror->file.end <= old->commit.end;
}

/* A damaged mirror may list an entry whose replacement it has lost. */
static bool is_superseded(const ridgez_archive_writer *writer, const ridgez_entry *entry)
{
    const rdz_member *member = rdz_member_find(writer, entry->name);
    const rdz_summary *earlier;
    return member && member->from == writer->old && member->origin > entry->position &&
           !rdz_summary_read(writer->old, entry->position, &earlier) &&
           earlier->stored.entry.hash == entry->hash && strcmp(earlier->name, entry->name) == 0;
}

/* Mends the writer's archive from the other, and sets aside the entries that the other has lost. */
static ridgez_status begin_repair(copying *run, const ridgez_entry *entries, size_t count)
{
    ridgez_archive_writer *writer = run->writer;
    bool is_mirror = false;
    ridgez_status *losses = calloc(count + 1, sizeof *losses);
    ridgez_status status = losses ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    if (!status && writer->old)
        status = rdz_may_be_mirrors(writer->old, run->from, &is_mirror);
    if (!status && is_mirror)
        status = rdz_mend_from_mirror(writer, run->from);
    if (!is_mirror || !covers(writer->old, run->from))
        rdz_notify_missing(&writer->task, run->from);
    if (!status)
        status = rdz_check_entries(&writer->task, run->from, entries, count, losses,
                                   &(ridgez_archive_report){0});
    for (size_t i = 0; i < count && !status; i++) {
        run->skipped[i] = is_mirror && is_superseded(writer, &entries[i]);
        if (run->skipped[i])
            continue;
        if (losses[i])
            status = reserve_name(writer, entries[i].name);
        if (losses[i] && !status)
            status = set_aside(run, i, &entries[i], losses[i]);
    }
    free(losses);
    return status;
}

static ridgez_status copy_entries(copying *run, const ridgez_entry *entries, size_t count)
{
    ridgez_archive_writer *writer = run->writer;
    const ridgez_archive *from = run->from;
    unsigned readers = 0;
    size_t casualties = writer->casualties.count;
    if (!rdz_archives_add(&writer->archives, from))
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = judge_privacy(run, &readers);
    if (!status && writer->task.options.repair)
        status = begin_repair(run, entries, count);
    for (size_t i = 0; i < count; i++) {
        if (run->skipped[i] || !rdz_member_find(writer, entries[i].name))
            continue;
        run->skipped[i] = rdz_is_folder_name(entries[i].name); /* a folder keeps what it has */
        run->index_of[run->taken_count] = i;
        run->taken[run->taken_count] = entries[i];
        run->taken_count += !run->skipped[i];
    }
    if (!status)
        status = rdz_visit_entries(&writer->task, "comparing", from, run->taken, run->taken_count,
                                   judge_taken_name, run);
    bool takes_any = writer->casualties.count > casualties; /* those may yet be rescued */
    for (size_t i = 0; i < count && !status; i++) {
        takes_any |= !run->skipped[i];
        if (!run->skipped[i])
            status = install_carried(run, &entries[i]);
    }
    if (takes_any)
        writer->readers &= readers;
    return status;
}

ridgez_status ridgez_archive_copy(ridgez_archive_writer *writer, ridgez_archive *from,
                                  const ridgez_entry *entries, size_t count)
{
    if (!writer || !from || (!entries && count))
        return RIDGEZ_ERROR_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        if (!entries[i].name || !*entries[i].name || strlen(entries[i].name) > RIDGEZ_MAX_NAME)
            return RIDGEZ_ERROR_ARGUMENT;
    if (writer->failure.status)
        return rdz_failure_status(&writer->failure);
    copying run = {.writer = writer,
                   .from = from,
                   .skipped = calloc(count + 1, sizeof *run.skipped),
                   .taken = calloc(count + 1, sizeof *run.taken),
                   .index_of = calloc(count + 1, sizeof *run.index_of)};
    ridgez_status status = run.skipped && run.taken && run.index_of ? rdz_archive_load_table(from)
                                                                    : RIDGEZ_ERROR_MEMORY;
    if (!status && from->health == RIDGEZ_ARCHIVE_INCOMPLETE && !writer->task.options.repair)
        status = RIDGEZ_ERROR_INCOMPLETE;
    if (!status)
        status = copy_entries(&run, entries, count);
    rdz_writer_fail(writer, status);
    free(run.skipped);
    free(run.taken);
    free(run.index_of);
    return rdz_failure_status(status ? &writer->failure : &run.failure);
}
