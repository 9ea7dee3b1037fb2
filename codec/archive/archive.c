/* Opening an archive at its last commit, and finding its entries. */
#include "codec/archive/archive.h"

#include "codec/archive/file.h"
#include "codec/archive/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads the commit that ends at `end`, or what the file has of it. */
static ridgez_status read_commit(int fd, uint64_t end, rdz_commit *commit)
{
    uint8_t bytes[RDZ_COMMIT_SIZE] = {0};
    uint64_t start = end > sizeof bytes ? end - sizeof bytes : 0;
    size_t size = (size_t)(end - start);
    if (rdz_read_at(fd, start, bytes, size) == RIDGEZ_ERROR_IO)
        return RIDGEZ_ERROR_IO;
    return rdz_parse_commit(bytes, size, commit);
}

static bool is_fatal(ridgez_status status)
{
    return status == RIDGEZ_ERROR_IO || status == RIDGEZ_ERROR_UNSUPPORTED;
}

static ridgez_status read_root(ridgez_archive *archive)
{
    rdz_extent committed = {archive->file.fd, archive->commit.end - RDZ_COMMIT_SIZE};
    ridgez_status status = rdz_read_root(&committed, archive->commit.root, &archive->root);
    archive->indexed = !status;
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

static ridgez_status find_commit(ridgez_archive *archive)
{
    /* A writer changes the start last, so reading it first never shows it ahead of the end. */
    int fd = archive->file.fd;
    rdz_commit first, last;
    ridgez_status first_status = read_commit(fd, RDZ_COMMIT_SIZE, &first);
    if (is_fatal(first_status))
        return first_status;
    struct stat file;
    if (fstat(fd, &file))
        return RIDGEZ_ERROR_IO;
    uint64_t size = archive->file.end = (uint64_t)file.st_size;
    ridgez_status last_status = read_commit(fd, size, &last);
    if (is_fatal(last_status))
        return last_status;

    if (size < RDZ_COMMIT_SIZE)
        first_status = last_status;
    bool cut_short = !first_status && first.end > size;
    bool ends_well = !last_status && last.end == size && !cut_short;
    archive->unfinished = !first_status && last_status ? first.end : size;
    archive->recognized = first_status != RIDGEZ_ERROR_FORMAT || ends_well;
    if (ends_well) {
        archive->commit = last;
        archive->health = first_status ? RIDGEZ_ARCHIVE_MENDED : RIDGEZ_ARCHIVE_SOUND;
        return read_root(archive);
    }
    if (!first_status || !last_status)
        archive->commit = first_status ? last : first;
    /* A whole commit in the wrong place means that bytes were inserted or removed. */
    if (first_status || cut_short || !last_status)
        return RIDGEZ_OK;
    if (read_commit(fd, first.end, &last))
        archive->health = RIDGEZ_ARCHIVE_MENDED;
    return read_root(archive);
}

static ridgez_status rebuild(ridgez_archive *archive)
{
    uint64_t damaged_bytes;
    rdz_table_free(&archive->table);
    ridgez_status status = rdz_scan(&archive->file, 0, &archive->table, &damaged_bytes);
    if (status)
        return status;
    archive->rebuilt = true;
    /* Bytes are missing before it, and the next commit's copy would overwrite it. */
    if (archive->table.count && archive->table.entries[0].position < RDZ_COMMIT_SIZE)
        archive->recognized = false;
    archive->entry_records = archive->table.count;
    /* What an unfinished add left must not make up for what is lost. */
    uint64_t committed = 0;
    for (size_t i = 0; i < archive->table.count; i++)
        committed += archive->table.entries[i].position < archive->unfinished;
    bool complete = archive->commit.end && committed >= archive->commit.entries;
    archive->health = complete ? RIDGEZ_ARCHIVE_MENDED : RIDGEZ_ARCHIVE_INCOMPLETE;
    return RIDGEZ_OK;
}

static ridgez_status fill_table(ridgez_archive *archive)
{
    ridgez_status status = archive->indexed
                               ? rdz_index_load(&archive->file, &archive->root, &archive->table)
                               : RIDGEZ_ERROR_DAMAGED;
    if (status == RIDGEZ_ERROR_DAMAGED)
        status = rebuild(archive);
    if (status)
        rdz_table_free(&archive->table);
    rdz_table_settle(&archive->table);
    archive->listed = !status;
    return status;
}

ridgez_status rdz_archive_adopt(int fd, ridgez_archive **archive)
{
    ridgez_archive *opened = calloc(1, sizeof *opened);
    *archive = NULL;
    if (!opened || pthread_mutex_init(&opened->lock, NULL)) {
        free(opened);
        close(fd);
        return RIDGEZ_ERROR_MEMORY;
    }
    opened->file.fd = fd;
    ridgez_status status = find_commit(opened);
    if (!status && !opened->indexed)
        status = fill_table(opened);
    if (!status && !opened->recognized && !opened->table.count)
        status = RIDGEZ_ERROR_FORMAT;
    if (status)
        ridgez_archive_close(opened);
    else
        *archive = opened;
    return status;
}

ridgez_status ridgez_archive_open(const char *path, ridgez_archive **archive)
{
    *archive = NULL;
    /* Without O_NONBLOCK a FIFO would hang here, instead of failing at the first read. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    return fd < 0 ? RIDGEZ_ERROR_IO : rdz_archive_adopt(fd, archive);
}

void ridgez_archive_close(ridgez_archive *archive)
{
    if (!archive)
        return;
    int cause = errno;
    close(archive->file.fd);
    rdz_table_free(&archive->table);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
    errno = cause;
}

ridgez_status ridgez_archive_list(ridgez_archive *archive, const ridgez_entry **entries,
                                  size_t *count)
{
    pthread_mutex_lock(&archive->lock);
    ridgez_status status = archive->listed ? RIDGEZ_OK : fill_table(archive);
    *entries = archive->table.entries;
    *count = archive->table.count;
    pthread_mutex_unlock(&archive->lock);
    return status;
}

ridgez_status ridgez_archive_find(ridgez_archive *archive, const char *name, ridgez_entry *entry)
{
    *entry = (ridgez_entry){0};
    pthread_mutex_lock(&archive->lock);
    bool listed = archive->listed;
    pthread_mutex_unlock(&archive->lock);
    ridgez_status status;
    if (!listed) {
        status = rdz_index_find(&archive->file, &archive->root, name, entry);
        if (status != RIDGEZ_ERROR_DAMAGED)
            return status;
    }
    const ridgez_entry *entries;
    size_t count;
    status = ridgez_archive_list(archive, &entries, &count);
    if (status)
        return status;
    size_t i = rdz_entries_before(entries, count, name);
    if (i == count || strcmp(entries[i].name, name) != 0)
        return RIDGEZ_ERROR_NOT_FOUND;
    *entry = (ridgez_entry){name, entries[i].position, entries[i].hash, 0};
    return RIDGEZ_OK;
}

ridgez_archive_health ridgez_archive_get_health(ridgez_archive *archive)
{
    pthread_mutex_lock(&archive->lock);
    ridgez_archive_health health = archive->health;
    pthread_mutex_unlock(&archive->lock);
    return health;
}
