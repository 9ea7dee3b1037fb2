/* Committing a writer: its members are appended to the archive, or written to a new file that takes
 * the archive's place. */
#include "codec/archive/write/writer.h"

#include "lib/base/monitor.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    PUBLIC_MODE = 0666, /* less the umask */
    PRIVATE_MODE = 0600
};

static ridgez_status append_chunk(rdz_append *append, const uint8_t *data, size_t size)
{
    rdz_writer bytes = {0};
    rdz_put_record(&bytes, RDZ_RECORD_CHUNK, 0,
                   &(rdz_writer){.data = (uint8_t *)data, .size = size});
    return rdz_append_record(append, &bytes);
}

/* The last piece goes into the entry's own record. */
static ridgez_status write_new(ridgez_archive_writer *writer, rdz_member *member,
                               rdz_append *append)
{
    rdz_stored *stored = &member->stored;
    uint64_t start = append->file.end;
    ridgez_buffer piece = {0};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < member->piece_count && !status; i++) {
        ridgez_buffer_free(&piece);
        status = rdz_spool_get(&writer->spool, &member->pieces[i], &piece);
        if (!status && i + 1 < member->piece_count)
            status = append_chunk(append, piece.data, piece.size);
        if (!status)
            status = rdz_task_advance(&writer->task, 0);
    }
    stored->chunk_bytes = append->file.end - start;
    stored->data = piece.data;
    stored->data_size = piece.size;
    if (!status)
        status = rdz_append_entry(append, stored);
    ridgez_buffer_free(&piece);
    return status;
}

static ridgez_status copy_chunks(ridgez_archive_writer *writer, const rdz_member *member,
                                 uint64_t bytes, rdz_append *append)
{
    rdz_extent chunks = {member->from->file.fd, member->origin};
    ridgez_status status = RIDGEZ_OK;
    for (uint64_t position = chunks.end - bytes; position < chunks.end && !status;) {
        rdz_record chunk;
        status = rdz_recover_record(&chunks, position, NULL, &chunk);
        position += chunk.bytes.size;
        if (!status)
            status = rdz_append_record(
                append, &(rdz_writer){.data = chunk.bytes.data, .size = chunk.bytes.size});
        if (!status)
            status = rdz_task_advance(&writer->task, 0);
    }
    return status;
}

static ridgez_status write_carried(ridgez_archive_writer *writer, rdz_member *member,
                                   rdz_append *append)
{
    rdz_record record;
    rdz_stored stored;
    ridgez_status status = rdz_recover_record(&member->from->file, member->origin, NULL, &record);
    if (!status)
        status = rdz_parse_entry(&record, &stored);
    if (!status)
        status = copy_chunks(writer, member, stored.chunk_bytes, append);
    if (!status) {
        stored.attributes = member->stored.attributes;
        stored.reference = member->stored.reference;
        status = rdz_append_entry(append, &stored);
        member->stored.entry.position = stored.entry.position;
    }
    ridgez_buffer_free(&record.bytes);
    return status;
}

static ridgez_status write_member(ridgez_archive_writer *writer, rdz_member *member,
                                  rdz_append *append)
{
    if (!member->present || member->stored.entry.position)
        return RIDGEZ_OK;
    if (member->parent) {
        ridgez_status status = write_member(writer, member->parent, append);
        if (status)
            return status;
        member->stored.reference = member->parent->stored.entry.position;
    }
    return member->from ? write_carried(writer, member, append) : write_new(writer, member, append);
}

/* `old` is the archive that the file holds, or NULL if it is empty. */
static ridgez_status write_members(ridgez_archive_writer *writer, int fd, ridgez_archive *old)
{
    rdz_append append;
    ridgez_status status = rdz_append_begin(&append, fd, old);
    for (size_t i = 0; writer->changed && i < writer->members.count && !status; i++)
        if (!(status = write_member(writer, writer->members.at[i], &append)))
            status = rdz_task_advance(&writer->task, 1);
    if (!status && writer->changed)
        status = rdz_append_commit(&append);
    writer->committed = old && append.committed;
    rdz_append_end(&append);
    return status;
}

/* A file must not become readable to more people by being stored. */
static ridgez_status keep_private(ridgez_archive_writer *writer, int fd)
{
    const ridgez_monitor *monitor = writer->task.options.monitor;
    const rdz_access *access = &writer->place.access;
    mode_t mode = rdz_access_most(access);
    bool too_open = mode & (S_IRGRP | S_IROTH) & ~writer->readers;
    bool wrong_owner = !(writer->readers & S_IRUSR) && access->owner != geteuid();
    if (!too_open && !wrong_owner)
        return RIDGEZ_OK;
    if ((wrong_owner && fchown(fd, geteuid(), (gid_t)-1) != 0) || fchmod(fd, mode & S_IRWXU) != 0)
        return rdz_report(monitor, RIDGEZ_ERROR_IO,
                          "cannot be made as private as the files to add: %s", strerror(errno));
    if (wrong_owner)
        return rdz_report(monitor, RIDGEZ_OK,
                          "is now yours alone, since its owner may not read the new files");
    return rdz_report(monitor, RIDGEZ_OK,
                      "is now for its owner alone, since not everyone may read the new files");
}

static ridgez_status append_members(ridgez_archive_writer *writer)
{
    ridgez_status status = keep_private(writer, writer->place.locked);
    return status ? status : write_members(writer, writer->place.locked, writer->before);
}

static ridgez_status rewrite_archive(ridgez_archive_writer *writer)
{
    rdz_place *place = &writer->place;
    ridgez_status status = rdz_place_draft(place, PRIVATE_MODE);
    if (!status)
        status = rdz_place_inherit(place);
    if (!status)
        status = keep_private(writer, place->draft);
    if (!status)
        status = write_members(writer, place->draft, NULL);
    if (!status)
        status = rdz_place_publish(place, true);
    if (!status && place->old.st_nlink > 1)
        rdz_report(place->monitor, RIDGEZ_OK,
                   "its other hard links still lead to the old archive, with all that was in it");
    return status;
}

static ridgez_status create_archive(ridgez_archive_writer *writer)
{
    rdz_place *place = &writer->place;
    /* What another writer was about to commit to the old file would be lost without a word. */
    ridgez_status status = writer->overwrite ? rdz_place_lock(place) : RIDGEZ_OK;
    if (status == RIDGEZ_ERROR_IO && (errno == ENOENT || errno == EACCES))
        status = RIDGEZ_OK;
    if (status)
        return status;
    bool replaces = place->locked >= 0;
    /* A list says who may use this archive. The files were judged for a new owner and group. */
    const rdz_access *old = &place->access;
    if (replaces && old->grant_count && old->owner == geteuid() && old->group == writer->group)
        return rewrite_archive(writer);
    bool public =
        writer->readers == RDZ_ALL_READERS && (!replaces || rdz_access_least(old) & S_IROTH);
    status = rdz_place_draft(place, public ? PUBLIC_MODE : PRIVATE_MODE);
    if (!status)
        status = write_members(writer, place->draft, NULL);
    return status ? status : rdz_place_publish(place, writer->overwrite);
}

/* Codes a member that no group has taken in. */
static ridgez_status code_alone(void *context, size_t index)
{
    ridgez_archive_writer *writer = context;
    rdz_member *member = writer->members.at[index];
    return member->present ? rdz_member_code(writer, member, NULL, NULL) : RIDGEZ_OK;
}

static ridgez_status code_members(ridgez_archive_writer *writer)
{
    ridgez_status status = rdz_tell_of_remaining_copies(writer);
    if (!status)
        status = rdz_carry_members(writer);
    if (!status && !writer->task.options.no_references) {
        status = rdz_find_copies(writer);
        if (!status)
            status = rdz_find_references(writer);
    }
    return status
               ? status
               : rdz_task_run(&writer->task, "coding", writer->members.count, code_alone, writer);
}

static ridgez_status write_archive(ridgez_archive_writer *writer)
{
    if (!writer->before)
        return create_archive(writer);
    return writer->rewrite ? rewrite_archive(writer) : append_members(writer);
}

ridgez_status ridgez_archive_commit(ridgez_archive_writer *writer)
{
    if (!writer)
        return RIDGEZ_ERROR_ARGUMENT;
    if (writer->failure.status)
        return rdz_failure_status(&writer->failure);
    const ridgez_archive_options *options = &writer->task.options;
    ridgez_status status = rdz_check_recognized(writer);
    if (!status)
        status = rdz_settle_casualties(writer, options->repair);
    if (!status && writer->old)
        rdz_notify_missing(&writer->task, writer->old);
    if (!status && writer->changed)
        status = code_members(writer);
    if (!status)
        status = rdz_task_stage(&writer->task, "writing", writer->members.count);
    if (!status)
        status = write_archive(writer);
    writer->committed |= !status || writer->place.published;
    if (status && writer->committed)
        rdz_report(options->monitor, status,
                   "the change is in the archive, but may not outlast a power cut, since the last "
                   "sync failed: %s",
                   strerror(errno));
    rdz_writer_fail(writer, RIDGEZ_ERROR_ARGUMENT); /* for any further call */
    return status;
}

bool ridgez_archive_committed(const ridgez_archive_writer *writer)
{
    return writer && writer->committed;
}
