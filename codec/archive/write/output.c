/* Writing the members as records, and choosing the file that they go into. */
#include "codec/archive/write/writer.h"

#include "codec/archive/transfer.h"
#include "codec/archive/write/append.h"
#include "codec/archive/write/privacy.h"
#include "lib/base/monitor.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PUBLIC_MODE = 0666, /* less the umask */
    PRIVATE_MODE = 0600
};

typedef struct {
    ridgez_archive_writer *writer;
    rdz_append append;
    uint64_t *positions; /* of each member's record in the file; 0 until it is there */
} output;

/* Completes the record with the position of its reference, which is in the file already. */
static ridgez_status append_entry(output *out, const rdz_member *member, rdz_entry_record *stored)
{
    stored->reference = member->reference ? out->positions[member->reference->index] : 0;
    ridgez_status status = rdz_append_entry(&out->append, stored);
    out->positions[member->index] = stored->entry.position;
    return status;
}

static ridgez_status append_chunk(output *out, const ridgez_buffer *chunk)
{
    rdz_writer record = {0};
    rdz_put_record(&record, RDZ_RECORD_CHUNK, 0,
                   &(rdz_writer){.data = chunk->data, .size = chunk->size});
    return rdz_append_record(&out->append, &record);
}

/* An entry that was coded again holds what it did before, so it keeps its source sum. */
static ridgez_status inherit_source_sum(const rdz_member *member, rdz_entry_record *stored)
{
    if (!member->origin.archive)
        return RIDGEZ_OK;
    const rdz_summary *old;
    ridgez_status status = rdz_summary_read(member->origin.archive, member->origin.position, &old);
    if (status)
        return status;
    stored->has_source_sum = old->stored.has_source_sum;
    stored->source_sum = old->stored.source_sum;
    return RIDGEZ_OK;
}

/* The last of the member's spooled buffers goes into the entry's own record, and any others into
 * chunk records before it. A folder has none. */
static ridgez_status write_new(output *out, const rdz_member *member)
{
    ridgez_archive_writer *writer = out->writer;
    uint64_t start = out->append.file.end;
    ridgez_buffer buffer = {0};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < member->spooled.count && !status; i++) {
        ridgez_buffer_free(&buffer);
        status = rdz_spool_get(&writer->spool, &member->spooled.at[i], &buffer);
        if (!status && i + 1 < member->spooled.count)
            status = append_chunk(out, &buffer);
        if (!status)
            status = rdz_task_advance(&writer->task, 0);
    }
    rdz_entry_record stored = member->stored;
    stored.chunk_bytes = out->append.file.end - start;
    stored.data = buffer.data;
    stored.data_size = buffer.size;
    if (!status)
        status = inherit_source_sum(member, &stored);
    if (!status)
        status = append_entry(out, member, &stored);
    ridgez_buffer_free(&buffer);
    return status;
}

/* Carries over the chunk records that fill `size` bytes before a carried member's own record. They
 * go one by one, so that any damage in them is mended on the way. */
static ridgez_status carry_chunks(output *out, const rdz_member *member, uint64_t size)
{
    rdz_extent chunks = rdz_extent_up_to(&member->origin.archive->file, member->origin.position);
    uint64_t position = chunks.end - size;
    while (position < chunks.end) {
        rdz_record chunk;
        ridgez_status status = rdz_recover_record(&chunks, position, NULL, &chunk);
        if (status)
            return status;
        position += chunk.bytes.size;
        rdz_writer record = {.data = chunk.bytes.data, .size = chunk.bytes.size};
        status = rdz_append_record(&out->append, &record);
        if (!status)
            status = rdz_task_advance(&out->writer->task, 0);
        if (status)
            return status;
    }
    return RIDGEZ_OK;
}

static ridgez_status write_carried(output *out, const rdz_member *member)
{
    rdz_record record;
    rdz_entry_record stored;
    ridgez_status status =
        rdz_recover_record(&member->origin.archive->file, member->origin.position, NULL, &record);
    if (!status)
        status = rdz_parse_entry(&record, &stored);
    if (!status)
        status = carry_chunks(out, member, stored.chunk_bytes);
    if (!status) {
        stored.attributes = member->stored.attributes;
        status = append_entry(out, member, &stored);
    }
    ridgez_buffer_free(&record.bytes);
    return status;
}

/* A record can only point backwards, so a member's reference is written first. */
static ridgez_status write_member(output *out, const rdz_member *member)
{
    if (!rdz_is_present(member) || out->positions[member->index])
        return RIDGEZ_OK;
    if (rdz_stays_in_place(out->writer, member)) {
        out->positions[member->index] = member->origin.position;
        return RIDGEZ_OK;
    }
    if (member->reference) {
        ridgez_status status = write_member(out, member->reference);
        if (status)
            return status;
    }
    return rdz_is_carried(member) ? write_carried(out, member) : write_new(out, member);
}

static ridgez_status write_members(output *out)
{
    const rdz_members *all = &out->writer->members.all;
    out->positions = calloc(all->count + 1, sizeof *out->positions);
    if (!out->positions)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < all->count && !status; i++) {
        status = write_member(out, all->at[i]);
        if (!status)
            status = rdz_task_advance(&out->writer->task, 1);
    }
    free(out->positions);
    return status;
}

/* `old` is the archive that the file holds, or NULL if the file is an empty draft. Even without a
 * change, beginning the append clears away what a killed writer has left. */
static ridgez_status write_file(ridgez_archive_writer *writer, int fd, ridgez_archive *old)
{
    output out = {.writer = writer};
    ridgez_status status = rdz_append_begin(&out.append, fd, old);
    out.append.root.parity = rdz_parity_share(writer);
    out.append.monitor = writer->task.options.monitor;
    if (!status && writer->change != RDZ_CHANGE_NONE) {
        status = write_members(&out);
        if (!status)
            status = rdz_append_commit(&out.append);
    }
    writer->committed = old && out.append.committed; /* nobody reads a draft */
    rdz_append_end(&out.append);
    return status;
}

static ridgez_status write_and_publish_draft(ridgez_archive_writer *writer, bool overwrite)
{
    ridgez_status status = write_file(writer, writer->place.draft, NULL);
    if (!status)
        status = rdz_place_publish(&writer->place, overwrite);
    writer->committed = writer->place.published;
    return status;
}

static ridgez_status append_to_archive(ridgez_archive_writer *writer)
{
    ridgez_status status = rdz_keep_private(writer, writer->place.locked);
    if (!status)
        status = write_file(writer, writer->place.locked, writer->before);
    return status;
}

static void warn_of_hard_links(const rdz_place *place)
{
    if (place->old.st_nlink > 1)
        rdz_report(place->monitor, RIDGEZ_OK,
                   "its other hard links still lead to the old archive, with all that was in it");
}

/* The new file gets the old one's owner and permissions. */
static ridgez_status rewrite_archive(ridgez_archive_writer *writer)
{
    rdz_place *place = &writer->place;
    ridgez_status status = rdz_place_draft(place, PRIVATE_MODE);
    if (!status)
        status = rdz_place_inherit(place);
    if (!status)
        status = rdz_keep_private(writer, place->draft);
    if (!status)
        status = write_and_publish_draft(writer, true);
    if (!status)
        warn_of_hard_links(place);
    return status;
}

/* Waits for the writers of an archive that is to be overwritten. What they were about to commit
 * would otherwise be lost without a word. The file may be missing, or not ours to open. */
static ridgez_status lock_overwritten(rdz_place *place)
{
    ridgez_status status = rdz_place_lock(place);
    if (status == RIDGEZ_ERROR_IO && (errno == ENOENT || errno == EACCES))
        return RIDGEZ_OK;
    return status;
}

static ridgez_status create_archive(ridgez_archive_writer *writer)
{
    rdz_place *place = &writer->place;
    ridgez_status status = writer->overwrite ? lock_overwritten(place) : RIDGEZ_OK;
    if (status)
        return status;
    bool is_public = writer->readers == RDZ_ALL_READERS;
    if (place->locked >= 0) {
        /* An access control list on the overwritten file says who is meant to use this archive. It
         * is kept if the file has the owner and group that the sources were judged for. */
        const rdz_access *old = &place->access;
        if (old->grant_count && old->owner == geteuid() && old->group == writer->group)
            return rewrite_archive(writer);
        if (!(rdz_access_least(old) & S_IROTH))
            is_public = false;
    }
    status = rdz_place_draft(place, is_public ? PUBLIC_MODE : PRIVATE_MODE);
    if (!status)
        status = write_and_publish_draft(writer, writer->overwrite);
    return status;
}

static ridgez_status send_archive(ridgez_archive_writer *writer)
{
    int fd;
    ridgez_status status = rdz_transfer_scratch(writer->task.options.monitor, &fd);
    if (!status)
        status = write_file(writer, fd, NULL);
    if (!status)
        status = rdz_send_file(&writer->task, fd, writer->sink, writer->sink_context);
    rdz_close(fd);
    return status;
}

/* Gives the warnings and the refusal that writing would. A new archive has none. */
static ridgez_status foretell_output(const ridgez_archive_writer *writer)
{
    if (!writer->before)
        return RIDGEZ_OK;
    ridgez_status status = rdz_foretell_privacy(writer);
    if (!status && writer->change == RDZ_CHANGE_REWRITE)
        warn_of_hard_links(&writer->place);
    return status;
}

ridgez_status rdz_write_archive(ridgez_archive_writer *writer)
{
    ridgez_status status = rdz_task_stage(&writer->task, "writing", writer->members.all.count);
    if (status)
        return status;
    if (writer->task.options.dry_run)
        return foretell_output(writer);
    if (writer->sink)
        return send_archive(writer);
    if (!writer->before)
        return create_archive(writer);
    if (writer->change == RDZ_CHANGE_REWRITE)
        return rewrite_archive(writer);
    return append_to_archive(writer);
}
