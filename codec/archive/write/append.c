/* Appending records to an archive, all of them or none.
 *
 * Three writes are synced in turn: the records, the commit after them, and its copy at the start of
 * the file. Whichever of them a crash cuts off, one whole commit points to records on the disk.
 * Each is also read back from the disk, since a disk can lose a write without reporting it. */
#include "codec/archive/write/append.h"

#include "codec/archive/parity/parity.h"
#include "codec/archive/read/scan.h"
#include "lib/sys/io.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

ridgez_status rdz_append_record(rdz_append *append, rdz_writer *bytes)
{
    ridgez_status status = RIDGEZ_ERROR_MEMORY;
    if (!bytes->failed)
        status = rdz_write_at(append->file.fd, append->file.end, bytes->data, bytes->size);
    /* A failed write may have left some bytes too, which rdz_append_end must cut off. */
    append->file.end += bytes->size;
    rdz_writer_free(bytes);
    return status;
}

/* This asks what the disk really holds, so it reads the descriptor and not an extent. */
static bool file_holds(int fd, uint64_t position, const uint8_t commit[RDZ_COMMIT_SIZE])
{
    uint8_t found[RDZ_COMMIT_SIZE];
    return rdz_read_at(fd, position, found, sizeof found) == RIDGEZ_OK &&
           memcmp(found, commit, sizeof found) == 0;
}

/* Makes sure that the disk has the commit at this position. It is written only if it is not there
 * yet, so that a writer with nothing to change leaves the file's time alone. */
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

/* Takes over the old archive's entries and index, and finds where the new records go. */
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
    append->file.healing = old->file.healing;
    if (old->rebuilt) {
        /* The old index is damaged, so the commit writes a whole new one at the file's end. */
        append->root.patterns = old->root.patterns;
        append->entries = old->entry_records;
        /* If the parity is cut off, records in its place would spoil what is left of it. */
        if (old->parity_end && append->start < old->parity_end + RDZ_COMMIT_SIZE)
            append->start = old->parity_end + RDZ_COMMIT_SIZE;
        append->file.end = append->start;
        return RIDGEZ_OK;
    }
    append->entries = old->commit.entries;
    append->root = old->root;
    /* If the last writer died before it made the copy, new records would hide its commit. */
    status = write_commit(append->file.fd, 0, &old->commit);
    /* The new parity will cover the last commit, and must not preserve any damage to it. */
    if (!status && old->health == RIDGEZ_ARCHIVE_MENDED)
        status = write_commit(append->file.fd, old->commit.end - RDZ_COMMIT_SIZE, &old->commit);
    if (status)
        return status;
    append->start = old->commit.end;
    append->file.end = old->commit.end;
    bool has_uncommitted_bytes = old->file.end > append->start;
    return has_uncommitted_bytes ? rdz_truncate(append->file.fd, append->start) : RIDGEZ_OK;
}

ridgez_status rdz_append_begin(rdz_append *append, int fd, ridgez_archive *old)
{
    uint64_t start = RDZ_COMMIT_SIZE; /* after the room for the commit's copy */
    if (old && old->file.end > start)
        start = old->file.end;
    *append = (rdz_append){.file = {.fd = fd, .end = start}, .start = start};
    return old ? resume(append, old) : RIDGEZ_OK;
}

ridgez_status rdz_append_entry(rdz_append *append, rdz_entry_record *stored)
{
    size_t length = strlen(stored->entry.name);
    if (length == 0 || length > RIDGEZ_MAX_NAME || append->entries == UINT32_MAX)
        return RIDGEZ_ERROR_LIMIT;
    stored->entry.position = append->file.end;
    append->entries++;
    rdz_writer bytes = {0};
    rdz_put_entry(&bytes, stored);
    ridgez_status status = rdz_append_record(append, &bytes);
    if (!status)
        status = rdz_table_add(&append->table, &stored->entry);
    return status;
}

/* Sets the commit's root. */
static ridgez_status append_index(rdz_append *append, rdz_commit *commit)
{
    rdz_writer index = {0};
    rdz_table_sort(&append->table);
    ridgez_status status =
        rdz_put_index(&index, append->file.end, &append->table, &append->root, &commit->root);
    if (!status)
        status = rdz_append_record(append, &index);
    rdz_writer_free(&index);
    return status;
}

static ridgez_status append_parity(rdz_append *append, unsigned percent)
{
    const rdz_grid grid = rdz_choose_grid(append->start, append->file.end, percent);
    /* If it covers earlier batches, it must not preserve any damage that they have. */
    ridgez_status status = RIDGEZ_OK;
    if (grid.start + RDZ_COMMIT_SIZE < append->start)
        status = rdz_extent_mend(&append->file, append->monitor);
    if (!status)
        status = rdz_write_parity(&append->file, &grid, append->monitor);
    append->file.end = rdz_grid_end(&grid); /* a failure may have left some of that too */
    return status;
}

/* Syncs the new records, and checks that each comes back from the disk whole. */
static ridgez_status sync_and_read_back(const rdz_append *append)
{
    uint64_t size = append->file.end - append->start;
    ridgez_status status = rdz_sync_and_uncache(append->file.fd, append->start, size);
    if (status)
        return status;
    rdz_scan_result found = {0};
    const rdz_extent on_the_disk = rdz_extent_unmended(&append->file);
    status = rdz_scan(&on_the_disk, append->start, &found);
    bool lost_a_write = status == RIDGEZ_ERROR_DAMAGED || (!status && found.damaged_bytes);
    return lost_a_write ? rdz_io_error(EIO) : status;
}

/* Cuts off a commit that could not be synced. False if it stays in the file, where readers will
 * find it. */
static bool take_back_commit(const rdz_append *append, const rdz_commit *commit)
{
    int cause = errno;
    bool stays = false;
    if (rdz_truncate(append->file.fd, append->start) != RIDGEZ_OK) {
        struct stat file;
        stays = fstat(append->file.fd, &file) == 0 && (uint64_t)file.st_size >= commit->end;
    }
    errno = cause;
    return !stays;
}

ridgez_status rdz_append_commit(rdz_append *append)
{
    const int parity = append->root.parity;
    rdz_commit commit = {.version = RDZ_ARCHIVE_VERSION, .entries = append->entries};
    ridgez_status status = append_index(append, &commit);
    if (!status && parity > 0)
        status = append_parity(append, (unsigned)parity);
    if (!status)
        status = sync_and_read_back(append);
    if (status)
        return status;

    commit.end = append->file.end + RDZ_COMMIT_SIZE;
    status = write_commit(append->file.fd, append->file.end, &commit);
    if (status) {
        bool is_taken_back = take_back_commit(append, &commit);
        if (is_taken_back)
            return status;
    }
    append->start = commit.end;
    append->file.end = commit.end;
    append->committed = true;
    if (status)
        return status;
    return write_commit(append->file.fd, 0, &commit);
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
