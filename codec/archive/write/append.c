/* Appending records to an archive, all of them or none.
 *
 * Three writes are synced in turn: the records, the commit after them, and its copy at the start of
 * the file. Whichever of them a crash cuts off, one whole commit points to records on the disk. */
#include "codec/archive/write/append.h"

#include "codec/archive/read/scan.h"
#include "lib/sys/io.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

ridgez_status rdz_append_record(rdz_append *append, rdz_writer *bytes)
{
    ridgez_status status =
        bytes->failed ? RIDGEZ_ERROR_MEMORY
                      : rdz_write_at(append->file.fd, append->file.end, bytes->data, bytes->size);
    append->file.end += bytes->size;
    rdz_writer_free(bytes);
    return status;
}

static bool file_holds(int fd, uint64_t position, const uint8_t commit[RDZ_COMMIT_SIZE])
{
    uint8_t found[RDZ_COMMIT_SIZE];
    return rdz_read_at(fd, position, found, sizeof found) == RIDGEZ_OK &&
           memcmp(found, commit, sizeof found) == 0;
}

static ridgez_status write_commit(int fd, uint64_t position, const rdz_commit *commit)
{
    rdz_writer bytes = {0};
    rdz_put_commit(&bytes, commit);
    ridgez_status status = bytes.failed ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
    if (!status && !file_holds(fd, position, bytes.data))
        status = rdz_write_at(fd, position, bytes.data, bytes.size);
    if (!status)
        status = rdz_sync_and_uncache(fd, position, bytes.size);
    if (!status && !file_holds(fd, position, bytes.data))
        status = rdz_io_error(EIO);
    rdz_writer_free(&bytes);
    return status;
}

static ridgez_status resume(rdz_append *append, ridgez_archive *old)
{
    ridgez_status status = rdz_archive_load_table(old);
    for (size_t i = 0; !status && i < old->table.count; i++)
        status = rdz_table_add(&append->table, &old->table.entries[i]);
    if (status)
        return status;
    if (!old->recognized)
        return RIDGEZ_ERROR_FORMAT;
    if (old->health == RIDGEZ_ARCHIVE_INCOMPLETE)
        return RIDGEZ_ERROR_INCOMPLETE; /* a new commit would hide the loss */
    if (old->commit.version > append->version)
        append->version = old->commit.version;
    if (old->rebuilt) {
        append->root.sensors = old->root.sensors;
        append->entries = old->entry_records;
        return RIDGEZ_OK;
    }
    append->entries = old->commit.entries;
    append->root = old->root;
    /* If the last writer died before it made the copy, new records would hide its commit. */
    status = write_commit(append->file.fd, 0, &old->commit);
    if (status)
        return status;
    append->start = append->file.end = old->commit.end;
    bool unfinished = old->file.end > append->start;
    return unfinished ? rdz_truncate(append->file.fd, append->start) : RIDGEZ_OK;
}

ridgez_status rdz_append_begin(rdz_append *append, int fd, ridgez_archive *old)
{
    uint64_t start = old && old->file.end > RDZ_COMMIT_SIZE ? old->file.end : RDZ_COMMIT_SIZE;
    *append =
        (rdz_append){.file = {fd, start}, .start = start, .version = RDZ_USUAL_ARCHIVE_VERSION};
    return old ? resume(append, old) : RIDGEZ_OK;
}

ridgez_status rdz_append_entry(rdz_append *append, rdz_stored *stored)
{
    size_t length = strlen(stored->entry.name);
    if (length == 0 || length > RIDGEZ_MAX_NAME || append->entries == UINT32_MAX)
        return RIDGEZ_ERROR_LIMIT;
    stored->entry.position = append->file.end;
    append->entries++;
    unsigned version = rdz_entry_version(stored);
    if (version > append->version)
        append->version = version;
    rdz_writer bytes = {0};
    rdz_put_entry(&bytes, stored);
    ridgez_status status = rdz_append_record(append, &bytes);
    return status ? status : rdz_table_add(&append->table, &stored->entry);
}

static ridgez_status read_back(const rdz_append *append)
{
    rdz_findings found = {0};
    ridgez_status status = rdz_scan(&append->file, append->start, &found);
    bool lost = status == RIDGEZ_ERROR_DAMAGED || (!status && found.damaged_bytes);
    return lost ? rdz_io_error(EIO) : status;
}

/* For a commit that could not be synced. False if it stays in the file, where readers find it. */
static bool take_back_commit(rdz_append *append, const rdz_commit *commit)
{
    int cause = errno;
    struct stat file;
    bool cut = rdz_truncate(append->file.fd, append->start) == RIDGEZ_OK;
    bool stays =
        !cut && fstat(append->file.fd, &file) == 0 && (uint64_t)file.st_size >= commit->end;
    errno = cause;
    return !stays;
}

ridgez_status rdz_append_commit(rdz_append *append)
{
    rdz_commit commit = {.version = append->version, .entries = append->entries};
    rdz_writer index = {0};
    rdz_table_sort(&append->table);
    ridgez_status status =
        rdz_put_index(&index, append->file.end, &append->table, &append->root, &commit.root);
    if (!status)
        status = rdz_append_record(append, &index);
    rdz_writer_free(&index);
    if (!status)
        status =
            rdz_sync_and_uncache(append->file.fd, append->start, append->file.end - append->start);
    if (!status)
        status = read_back(append);
    if (status)
        return status;
    commit.end = append->file.end + RDZ_COMMIT_SIZE;
    status = write_commit(append->file.fd, append->file.end, &commit);
    if (status && take_back_commit(append, &commit))
        return status;
    append->start = append->file.end = commit.end;
    append->committed = true;
    return status ? status : write_commit(append->file.fd, 0, &commit);
}

void rdz_append_end(rdz_append *append)
{
    int cause = errno;
    /* If this fails too, readers ignore the bytes and the next writer removes them. */
    if (append->file.end > append->start)
        rdz_truncate(append->file.fd, append->start);
    rdz_table_free(&append->table);
    errno = cause;
}
