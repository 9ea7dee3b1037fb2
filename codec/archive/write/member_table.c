/* Finding members by name, and keeping the names of files apart from those of folders. */
#include "codec/archive/write/member_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    NAME_ROOM = RIDGEZ_MAX_NAME + 2 /* with a slash and a NUL */
};

/* The hash's base differs from run to run, so that no set of names collides for sure. Nothing that
 * is written depends on it. */
void rdz_member_table_init(rdz_member_table *table)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *table = (rdz_member_table){.hash_base = UINT8_MAX + 1 + (uint32_t)now.tv_nsec};
}

void rdz_member_table_free(rdz_member_table *table)
{
    for (size_t i = 0; i < table->all.count; i++)
        rdz_member_free(table->all.at[i]);
    rdz_members_free(&table->all);
    free((void *)table->buckets);
}

/* A polynomial hash, modulo a prime. */
static rdz_member **bucket_of(const rdz_member_table *table, const char *name)
{
    const uint64_t prime = INT32_MAX;
    uint64_t hash = 0;
    for (; *name; name++)
        hash = (hash * table->hash_base + (uint8_t)*name) % prime;
    return &table->buckets[hash % table->bucket_count];
}

rdz_member *rdz_member_latest(const rdz_member_table *table, const char *name)
{
    if (!table->bucket_count)
        return NULL;
    rdz_member *member = *bucket_of(table, name);
    while (member && strcmp(member->name, name) != 0)
        member = member->next_in_bucket;
    return member;
}

rdz_member *rdz_member_find(const rdz_member_table *table, const char *name)
{
    rdz_member *member = rdz_member_latest(table, name);
    return member && rdz_is_present(member) ? member : NULL;
}

/* The member goes first in its bucket, and so hides earlier ones of its name. */
static void link_name(const rdz_member_table *table, rdz_member *member)
{
    rdz_member **bucket = bucket_of(table, member->name);
    member->next_in_bucket = *bucket;
    *bucket = member;
}

/* Keeps at least one bucket for each member, the next one included. */
static ridgez_status reserve_bucket(rdz_member_table *table)
{
    if (table->all.count < table->bucket_count)
        return RIDGEZ_OK;
    size_t count = 2 * table->all.count + 1;
    rdz_member **buckets = (rdz_member **)calloc(count, sizeof(rdz_member *));
    if (!buckets)
        return RIDGEZ_ERROR_MEMORY;
    free((void *)table->buckets);
    table->buckets = buckets;
    table->bucket_count = count;
    for (size_t i = 0; i < table->all.count; i++)
        link_name(table, table->all.at[i]);
    return RIDGEZ_OK;
}

ridgez_status rdz_member_enter(rdz_member_table *table, rdz_member *member)
{
    if (!member)
        return RIDGEZ_ERROR_MEMORY;
    member->index = table->all.count;
    ridgez_status status = reserve_bucket(table);
    if (!status)
        status = rdz_members_add(&table->all, member);
    if (status) {
        rdz_member_free(member);
        return status;
    }
    link_name(table, member);
    return RIDGEZ_OK;
}

ridgez_status rdz_enter_old_entry(rdz_member_table *table, const ridgez_archive *old,
                                  const ridgez_entry *entry)
{
    rdz_member *member = rdz_member_create_carried(old, entry);
    if (member)
        member->presence = RDZ_MEMBER_PRESENT;
    return rdz_member_enter(table, member);
}

static int by_position(const void *first, const void *second)
{
    uint64_t a = (*(rdz_member *const *)first)->origin.position;
    uint64_t b = (*(rdz_member *const *)second)->origin.position;
    return (a > b) - (a < b);
}

void rdz_sort_old_members(rdz_member_table *table)
{
    rdz_members *all = &table->all;
    table->old_count = all->count;
    if (all->count)
        qsort((void *)all->at, all->count, sizeof(rdz_member *), by_position);
    for (size_t i = 0; i < all->count; i++)
        all->at[i]->index = i;
}

static rdz_entry_range with_prefix(const ridgez_entry *sorted, size_t count, const char *prefix)
{
    size_t length = strlen(prefix);
    size_t first = rdz_entries_before(sorted, count, prefix);
    size_t end = first;
    while (end < count && strncmp(sorted[end].name, prefix, length) == 0)
        end++;
    return (rdz_entry_range){sorted + first, end - first};
}

rdz_entry_range rdz_files_below(const ridgez_archive *archive, const char *prefix)
{
    if (!archive || !archive->table.count)
        return (rdz_entry_range){0};
    return with_prefix(archive->table.entries, archive->file_count, prefix);
}

rdz_entry_range rdz_folders_below(const ridgez_archive *archive, const char *prefix)
{
    if (!archive || !archive->table.count)
        return (rdz_entry_range){0};
    size_t files = archive->file_count;
    return with_prefix(archive->table.entries + files, archive->table.count - files, prefix);
}

/* Whether the folder has a member of its own, or a new name leads through it. */
static bool is_known_folder(const rdz_member_table *table, const char *folder)
{
    const rdz_member *member = rdz_member_latest(table, folder);
    return member && (rdz_is_present(member) || member->presence == RDZ_MEMBER_IMPLIED);
}

static bool any_present(const rdz_member_table *table, rdz_entry_range entries)
{
    for (size_t i = 0; i < entries.count; i++)
        if (rdz_member_find(table, entries.at[i].name))
            return true;
    return false;
}

/* The old archive may have names below a folder without an entry for the folder itself. */
static bool is_folder_in_use(const rdz_member_table *table, const ridgez_archive *old,
                             const char *folder)
{
    return is_known_folder(table, folder) || any_present(table, rdz_files_below(old, folder)) ||
           any_present(table, rdz_folders_below(old, folder));
}

/* The first `length` bytes of `name` name a file or folder. Returns the length of the folder that
 * holds it, with its slash, or 0 if none does. */
static size_t length_of_folder_above(const char *name, size_t length)
{
    size_t end = length - 1;
    while (end && name[end - 1] != '/')
        end--;
    return end;
}

bool rdz_name_clashes(const rdz_member_table *table, const ridgez_archive *old, const char *name)
{
    char path[NAME_ROOM];
    snprintf(path, sizeof path, "%s/", name);
    size_t length = strlen(name);
    if (!rdz_is_folder_name(name)) {
        if (!rdz_member_find(table, name) && is_folder_in_use(table, old, path))
            return true;
        length = length_of_folder_above(name, length);
    }
    /* No folder on the way may be a file. The way to a known folder has been checked before, so a
     * deep name costs no more than a shallow one. */
    for (; length; length = length_of_folder_above(name, length)) {
        path[length] = 0;
        if (is_known_folder(table, path))
            break;
        path[length - 1] = 0; /* without its slash, it is a file's name */
        if (rdz_member_find(table, path))
            return true;
    }
    return false;
}

ridgez_status rdz_imply_folders(rdz_member_table *table, const char *name)
{
    char path[NAME_ROOM];
    snprintf(path, sizeof path, "%s", name);
    size_t length = length_of_folder_above(name, strlen(name));
    for (; length; length = length_of_folder_above(name, length)) {
        path[length] = 0;
        if (is_known_folder(table, path))
            break;
        rdz_member *marker = rdz_member_create(path, "");
        if (marker)
            marker->presence = RDZ_MEMBER_IMPLIED;
        ridgez_status status = rdz_member_enter(table, marker);
        if (status)
            return status;
    }
    return RIDGEZ_OK;
}
