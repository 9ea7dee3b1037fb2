/* Opening an archive at its last commit, and finding its entries. */
#include "codec/archive/read/archive.h"

#include "codec/archive/read/chain.h"
#include "codec/archive/read/scan.h"
#include "codec/archive/v2/pattern.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A file with a commit at neither end is scanned only if a record lies this near to one. */
    PROBE_BYTES = 1 << 20
};

/* Reads the commit that ends at `end`, or what the file has of it. */
static ridgez_status read_commit(const rdz_extent *file, uint64_t end, rdz_commit *commit)
{
    uint8_t bytes[RDZ_COMMIT_SIZE] = {0};
    uint64_t start = end > sizeof bytes ? end - sizeof bytes : 0;
    size_t size = (size_t)(end - start);
    rdz_extent up_to_commit = rdz_extent_up_to(file, end);
    if (rdz_extent_read(&up_to_commit, start, bytes, size) == RIDGEZ_ERROR_IO)
        return RIDGEZ_ERROR_IO;
    return rdz_parse_commit(bytes, size, commit);
}

static bool is_fatal(ridgez_status status)
{
    return status == RIDGEZ_ERROR_IO || status == RIDGEZ_ERROR_UNSUPPORTED;
}

static ridgez_status read_root(ridgez_archive *archive)
{
    rdz_extent committed = rdz_extent_up_to(&archive->file, archive->commit.end - RDZ_COMMIT_SIZE);
    ridgez_status status = rdz_read_root(&committed, archive->commit.root, &archive->root);
    archive->indexed = !status;
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

/* Follows "Opening and recovery" in ridgez(5). Leaves `indexed` false if the file must be scanned.
 */
static ridgez_status find_commit(ridgez_archive *archive)
{
    /* A writer changes the start last, so reading it first never shows it ahead of the end. */
    int fd = archive->file.fd;
    rdz_commit first, last;
    ridgez_status first_status = read_commit(&archive->file, RDZ_COMMIT_SIZE, &first);
    if (is_fatal(first_status))
        return first_status;
    struct stat file;
    if (fstat(fd, &file))
        return RIDGEZ_ERROR_IO;
    uint64_t size = archive->file.end = (uint64_t)file.st_size;
    ridgez_status last_status = read_commit(&archive->file, size, &last);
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
    if (read_commit(&archive->file, first.end, &last) || !rdz_same_commit(&first, &last))
        archive->health = RIDGEZ_ARCHIVE_MENDED;
    return read_root(archive);
}

static ridgez_status probe_for_records(const rdz_extent *file)
{
    uint64_t reach = file->end < PROBE_BYTES ? file->end : PROBE_BYTES;
    rdz_findings found = {0};
    rdz_extent front = rdz_extent_up_to(file, reach);
    ridgez_status status = rdz_scan(&front, 0, &found);
    if (!status && file->end > reach)
        status = rdz_scan(file, file->end - reach, &found);
    return status || found.records ? status : RIDGEZ_ERROR_FORMAT;
}

/* How many entry records the archive says that it has. */
static uint64_t expected_entries(const ridgez_archive *archive)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < archive->root.count; i++)
        rows += archive->root.trees[i].entries;
    return rows > archive->commit.entries ? rows : archive->commit.entries;
}

static ridgez_status rebuild_index(ridgez_archive *archive, rdz_table *table)
{
    rdz_table_free(table);
    archive->root.sensors.count = 0;
    rdz_findings found = {.table = table, .sensors = &archive->root.sensors};
    ridgez_status status = rdz_scan(&archive->file, 0, &found);
    if (status)
        return status;
    archive->rebuilt = true;
    /* Bytes are missing before it, and the next commit's copy would overwrite it. */
    if (table->count && table->entries[0].position < RDZ_COMMIT_SIZE)
        archive->recognized = false;
    archive->entry_records = table->count;
    /* What an unfinished add left must not make up for what is lost. */
    uint64_t committed = 0, expected = expected_entries(archive);
    for (size_t i = 0; i < table->count; i++)
        committed += table->entries[i].position < archive->unfinished;
    archive->missing = expected > committed ? expected - committed : 0;
    bool complete = archive->commit.end && !archive->missing;
    archive->health = complete ? RIDGEZ_ARCHIVE_MENDED : RIDGEZ_ARCHIVE_INCOMPLETE;
    return RIDGEZ_OK;
}

/* Puts the files first and the folders after them, each in the order of their names. */
static int by_kind_then_name(const void *first, const void *second)
{
    const ridgez_entry *a = first, *b = second;
    int order = rdz_is_folder_name(a->name) - rdz_is_folder_name(b->name);
    return order ? order : strcmp(a->name, b->name);
}

static ridgez_status fill_table(ridgez_archive *archive)
{
    rdz_table *table = &archive->table;
    ridgez_status status = archive->indexed ? rdz_index_load(&archive->file, &archive->root, table)
                                            : RIDGEZ_ERROR_DAMAGED;
    if (status == RIDGEZ_ERROR_DAMAGED)
        status = rebuild_index(archive, table);
    if (status) {
        rdz_table_free(table);
        return status;
    }
    rdz_table_sort(table);
    for (size_t i = 0; i < table->count; i++)
        archive->file_count += !rdz_is_folder_name(table->entries[i].name);
    if (archive->file_count < table->count)
        qsort(table->entries, table->count, sizeof *table->entries, by_kind_then_name);
    archive->listed = true;
    return RIDGEZ_OK;
}

static ridgez_status read_archive(ridgez_archive *archive)
{
    ridgez_status status = find_commit(archive);
    if (!status && !archive->recognized)
        status = probe_for_records(&archive->file);
    if (!status && !archive->indexed)
        status = fill_table(archive);
    if (!status && !archive->recognized && !archive->table.count)
        status = RIDGEZ_ERROR_FORMAT;
    if (!status)
        status = rdz_summaries_create(archive->file.end, &archive->summaries);
    if (!status)
        status = rdz_sensors_create(archive->file.end, &archive->sensors);
    return status ? status : ridgez_cache_create(&archive->models);
}

ridgez_status rdz_archive_adopt(int fd, const char *path, ridgez_archive **archive)
{
    *archive = NULL;
    if (fd < 0)
        return RIDGEZ_ERROR_IO;
    ridgez_archive *opened = calloc(1, sizeof *opened + strlen(path) + 1);
    if (!opened || pthread_mutex_init(&opened->lock, NULL)) {
        free(opened);
        close(fd);
        return RIDGEZ_ERROR_MEMORY;
    }
    opened->file.fd = fd;
    memcpy(opened->path, path, strlen(path) + 1);
    ridgez_status status = read_archive(opened);
    if (status)
        ridgez_archive_close(opened);
    else
        *archive = opened;
    return status;
}

ridgez_status ridgez_archive_open(const char *path, ridgez_archive **archive)
{
    if (archive)
        *archive = NULL;
    if (!path || !archive)
        return RIDGEZ_ERROR_ARGUMENT;
    /* Without O_NONBLOCK a FIFO would hang here, instead of failing at the first read. */
    return rdz_archive_adopt(open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK), path,
                             archive);
}

void ridgez_archive_close(ridgez_archive *archive)
{
    if (!archive)
        return;
    int cause = errno;
    close(archive->file.fd);
    rdz_table_free(&archive->table);
    rdz_summaries_free(archive->summaries);
    rdz_sensors_free(archive->sensors);
    ridgez_cache_free(archive->models);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
    errno = cause;
}

uint64_t ridgez_archive_size(const ridgez_archive *archive)
{
    return archive ? archive->file.end : 0;
}

ridgez_status rdz_archive_load_table(ridgez_archive *archive)
{
    pthread_mutex_lock(&archive->lock);
    ridgez_status status = archive->listed ? RIDGEZ_OK : fill_table(archive);
    pthread_mutex_unlock(&archive->lock);
    return status;
}

static ridgez_status list(ridgez_archive *archive, bool folders, const ridgez_entry **entries,
                          size_t *count)
{
    if (entries)
        *entries = NULL;
    if (count)
        *count = 0;
    if (!archive || !entries || !count)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_archive_load_table(archive);
    if (!status && archive->table.count) {
        *entries = archive->table.entries + (folders ? archive->file_count : 0);
        *count = folders ? archive->table.count - archive->file_count : archive->file_count;
    }
    return status;
}

ridgez_status ridgez_archive_list(ridgez_archive *archive, const ridgez_entry **entries,
                                  size_t *count)
{
    return list(archive, false, entries, count);
}

ridgez_status ridgez_archive_list_folders(ridgez_archive *archive, const ridgez_entry **entries,
                                          size_t *count)
{
    return list(archive, true, entries, count);
}

ridgez_status ridgez_archive_find(ridgez_archive *archive, const char *name, ridgez_entry *entry)
{
    if (entry)
        *entry = (ridgez_entry){0};
    if (!archive || !name || !entry)
        return RIDGEZ_ERROR_ARGUMENT;
    pthread_mutex_lock(&archive->lock);
    bool listed = archive->listed;
    pthread_mutex_unlock(&archive->lock);
    ridgez_status status =
        listed ? RIDGEZ_ERROR_DAMAGED : rdz_index_find(&archive->file, &archive->root, name, entry);
    if (status != RIDGEZ_ERROR_DAMAGED)
        return status;
    const ridgez_entry *entries;
    size_t count;
    status = list(archive, rdz_is_folder_name(name), &entries, &count);
    if (status)
        return status;
    size_t i = rdz_entries_before(entries, count, name);
    if (i >= count || strcmp(entries[i].name, name) != 0)
        return RIDGEZ_ERROR_NOT_FOUND;
    *entry = entries[i];
    entry->name = name;
    return RIDGEZ_OK;
}

ridgez_archive_health ridgez_archive_get_health(ridgez_archive *archive)
{
    if (!archive)
        return RIDGEZ_ARCHIVE_INCOMPLETE;
    pthread_mutex_lock(&archive->lock);
    ridgez_archive_health health = archive->health;
    pthread_mutex_unlock(&archive->lock);
    return health;
}
