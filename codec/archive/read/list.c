/* Listing an archive's entries, and finding one by its name.
 *
 * Finding a name reads only a few blocks of the index. The table of all entries is loaded when it
 * is first needed: for a list, or because a block proves damaged. It comes from the index if all of
 * that is sound, and otherwise from a scan of the file. */
#include "codec/archive/read/archive.h"

#include "codec/archive/read/scan.h"

#include <stdlib.h>
#include <string.h>

/* How many entry records the archive should have, by its commit or its root. */
static uint64_t expected_entries(const ridgez_archive *archive)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < archive->root.count; i++)
        rows += archive->root.trees[i].entries;
    return rows > archive->commit.entries ? rows : archive->commit.entries;
}

/* For a table that has every entry record that a scan found. */
static uint64_t count_missing(const ridgez_archive *archive)
{
    /* The entries of an unfinished batch must not make up for committed ones that are lost. */
    uint64_t committed = 0;
    for (size_t i = 0; i < archive->table.count; i++)
        if (archive->table.entries[i].position < archive->uncommitted_from)
            committed++;
    uint64_t expected = expected_entries(archive);
    return expected > committed ? expected - committed : 0;
}

/* A root that only a scan has found is of no use as an index. But it still tells what share of
 * parity the archive is kept with. */
static ridgez_status recover_parity_share(ridgez_archive *archive, uint64_t last_root)
{
    if (archive->has_root || !last_root)
        return RIDGEZ_OK;
    rdz_root root = {0};
    ridgez_status status = rdz_read_root(&archive->file, last_root, &root);
    archive->root.parity = root.parity;
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

/* Without a valid commit, nothing tells how many entries there were. But none is missing if the
 * grids reach from one commit's place to the other's, and the records up to the last are sound. */
static bool is_whole_by_parity(const ridgez_archive *archive, const rdz_scan_result *found)
{
    const rdz_grids *grids = found->grids;
    if (grids->count == 0 || grids->at[0].start != RDZ_COMMIT_SIZE)
        return false;
    const rdz_grid *last = &grids->at[grids->count - 1];
    const rdz_range records = {RDZ_COMMIT_SIZE, last->start + last->size};
    return rdz_grid_end(last) + RDZ_COMMIT_SIZE == archive->file.end &&
           !rdz_ranges_overlap(found->damage, records);
}

static void judge_scan(ridgez_archive *archive, const rdz_scan_result *found)
{
    const rdz_table *table = &archive->table;
    archive->rebuilt = true;
    archive->entry_records = table->count;
    archive->missing = count_missing(archive);
    bool is_complete = archive->missing == 0;
    if (!archive->commit.end)
        is_complete = is_whole_by_parity(archive, found);
    archive->health = is_complete ? RIDGEZ_ARCHIVE_MENDED : RIDGEZ_ARCHIVE_INCOMPLETE;

    const rdz_grids *grids = found->grids;
    if (grids->count > 0)
        archive->parity_end = rdz_grid_end(&grids->at[grids->count - 1]);
    /* A grid that begins after the first commit's place shows that the archive begins the file. */
    if (grids->count > 0 && grids->at[0].start == RDZ_COMMIT_SIZE)
        archive->recognized = true;
    /* If bytes are missing from the start, an entry may have moved to where the commit's copy
     * belongs. Appending would then overwrite it. */
    if (table->count > 0 && table->entries[0].position < RDZ_COMMIT_SIZE)
        archive->recognized = false;
}

static ridgez_status load_by_scan(ridgez_archive *archive)
{
    archive->root.patterns.count = 0;
    rdz_grids grids = {0};
    rdz_ranges damage = {0};
    rdz_scan_result found = {.table = &archive->table,
                             .patterns = &archive->root.patterns,
                             .grids = &grids,
                             .damage = &damage};
    ridgez_status status = rdz_scan(&archive->file, 0, &found);
    if (!status)
        status = recover_parity_share(archive, found.last_root);
    if (!status)
        judge_scan(archive, &found);
    free(grids.at);
    free(damage.at);
    return status;
}

/* A damaged index is no failure: it leaves the table empty, and `loaded` false. */
static ridgez_status load_from_index(ridgez_archive *archive, bool *loaded)
{
    ridgez_status status = rdz_index_load(&archive->file, &archive->root, &archive->table);
    *loaded = status == RIDGEZ_OK;
    if (status != RIDGEZ_ERROR_DAMAGED)
        return status;
    rdz_table_free(&archive->table);
    return RIDGEZ_OK;
}

static int files_before_folders(const void *first, const void *second)
{
    const ridgez_entry *a = first, *b = second;
    bool a_is_folder = rdz_is_folder_name(a->name);
    if (a_is_folder != rdz_is_folder_name(b->name))
        return a_is_folder ? 1 : -1;
    return strcmp(a->name, b->name);
}

/* The caller holds the lock. */
static ridgez_status load_table(ridgez_archive *archive)
{
    rdz_table *table = &archive->table;
    bool loaded = false;
    ridgez_status status = RIDGEZ_OK;
    if (archive->has_root)
        status = load_from_index(archive, &loaded);
    if (!status && !loaded)
        status = load_by_scan(archive);
    if (status) {
        rdz_table_free(table);
        return status;
    }

    rdz_table_sort(table);
    for (size_t i = 0; i < table->count; i++)
        if (!rdz_is_folder_name(table->entries[i].name))
            archive->file_count++;
    if (archive->file_count < table->count)
        qsort(table->entries, table->count, sizeof *table->entries, files_before_folders);
    archive->has_table = true;
    return RIDGEZ_OK;
}

ridgez_status rdz_archive_load_table(ridgez_archive *archive)
{
    pthread_mutex_lock(&archive->lock);
    ridgez_status status = archive->has_table ? RIDGEZ_OK : load_table(archive);
    pthread_mutex_unlock(&archive->lock);
    return status;
}

/* A loaded table has two parts, each sorted by name. */
typedef enum {
    FILES,
    FOLDERS
} table_part;

static const ridgez_entry *entries_of(const ridgez_archive *archive, table_part part, size_t *count)
{
    const rdz_table *table = &archive->table;
    if (part == FILES) {
        *count = archive->file_count;
        return table->entries;
    }
    *count = table->count - archive->file_count;
    return table->entries ? table->entries + archive->file_count : NULL;
}

static ridgez_status list(ridgez_archive *archive, table_part part, const ridgez_entry **entries,
                          size_t *count)
{
    if (entries)
        *entries = NULL;
    if (count)
        *count = 0;
    if (!archive || !entries || !count)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_archive_load_table(archive);
    if (!status)
        *entries = entries_of(archive, part, count);
    return status;
}

ridgez_status ridgez_archive_list(ridgez_archive *archive, const ridgez_entry **entries,
                                  size_t *count)
{
    return list(archive, FILES, entries, count);
}

ridgez_status ridgez_archive_list_folders(ridgez_archive *archive, const ridgez_entry **entries,
                                          size_t *count)
{
    return list(archive, FOLDERS, entries, count);
}

static const ridgez_entry *find_in_part(const ridgez_archive *archive, table_part part,
                                        const char *name)
{
    size_t count;
    const ridgez_entry *entries = entries_of(archive, part, &count);
    size_t before = rdz_entries_before(entries, count, name);
    if (!entries || before >= count || strcmp(entries[before].name, name) != 0)
        return NULL;
    return &entries[before];
}

const ridgez_entry *rdz_archive_find_file(const ridgez_archive *archive, const char *name)
{
    return find_in_part(archive, FILES, name);
}

const ridgez_entry *rdz_archive_find_folder(const ridgez_archive *archive, const char *name)
{
    return find_in_part(archive, FOLDERS, name);
}

static ridgez_status find_in_table(ridgez_archive *archive, const char *name, ridgez_entry *entry)
{
    ridgez_status status = rdz_archive_load_table(archive);
    if (status)
        return status;
    table_part part = rdz_is_folder_name(name) ? FOLDERS : FILES;
    const ridgez_entry *found = find_in_part(archive, part, name);
    if (!found)
        return RIDGEZ_ERROR_NOT_FOUND;
    *entry = *found;
    entry->name = name;
    return RIDGEZ_OK;
}

ridgez_status ridgez_archive_find(ridgez_archive *archive, const char *name, ridgez_entry *entry)
{
    if (entry)
        *entry = (ridgez_entry){0};
    if (!archive || !name || !entry)
        return RIDGEZ_ERROR_ARGUMENT;
    pthread_mutex_lock(&archive->lock);
    bool has_table = archive->has_table;
    pthread_mutex_unlock(&archive->lock);
    if (has_table)
        return find_in_table(archive, name, entry);

    bool found;
    ridgez_status status = rdz_index_find(&archive->file, &archive->root, name, entry, &found);
    if (status == RIDGEZ_ERROR_DAMAGED) /* the table does not depend on a sound index */
        return find_in_table(archive, name, entry);
    if (status)
        return status;
    return found ? RIDGEZ_OK : RIDGEZ_ERROR_NOT_FOUND;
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
