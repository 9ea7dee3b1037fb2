/* A writer's members by name: finding, installing and removing them. */
#include "codec/archive/write/writer.h"

#include "lib/sys/array.h"

#include <stdio.h>
#include <string.h>

rdz_member *rdz_member_create(const char *name, const char *suffix)
{
    size_t size = strlen(name) + strlen(suffix) + 1;
    rdz_member *member = calloc(1, sizeof *member + size);
    if (member) {
        snprintf(member->name, size, "%s%s", name, suffix);
        member->stored.entry.name = member->name;
    }
    return member;
}

void rdz_member_free(rdz_member *member)
{
    if (!member)
        return;
    rdz_member_unload(member);
    free(member->descriptor);
    free(member->pieces);
    free(member);
}

ridgez_status rdz_members_add(rdz_members *members, rdz_member *member)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    return ARRAY_APPEND(members->at, members->count, members->capacity, member)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_MEMORY;
}

/* A polynomial hash. Its base differs from run to run, so that no set of names collides for sure.
 */
static rdz_member **bucket_of(const ridgez_archive_writer *writer, const char *name)
{
    const uint64_t prime = INT32_MAX;
    uint64_t hash = 0;
    for (; *name; name++)
        hash = (hash * writer->hash_base + (uint8_t)*name) % prime;
    return &writer->buckets.at[hash % writer->buckets.count];
}

rdz_member *rdz_member_latest(const ridgez_archive_writer *writer, const char *name)
{
    rdz_member *member = writer->buckets.count ? *bucket_of(writer, name) : NULL;
    while (member && strcmp(member->name, name) != 0)
        member = member->next;
    return member;
}

rdz_member *rdz_member_find(const ridgez_archive_writer *writer, const char *name)
{
    rdz_member *member = rdz_member_latest(writer, name);
    return member && member->present ? member : NULL;
}

static void link_name(const ridgez_archive_writer *writer, rdz_member *member)
{
    rdz_member **bucket = bucket_of(writer, member->name);
    member->next = *bucket;
    *bucket = member;
}

/* There are always more buckets than members. */
ridgez_status rdz_member_enter(ridgez_archive_writer *writer, rdz_member *member)
{
    rdz_members *members = &writer->members, *buckets = &writer->buckets;
    if (member && members->count == buckets->count) {
        size_t count = 2 * members->count + 1;
        rdz_member **grown = (rdz_member **)calloc(count, sizeof(rdz_member *));
        if (grown) {
            free((void *)buckets->at);
            *buckets = (rdz_members){grown, count, count};
            for (size_t i = 0; i < members->count; i++)
                link_name(writer, members->at[i]);
        }
    }
    if (!member || members->count == buckets->count || rdz_members_add(members, member)) {
        rdz_member_free(member);
        return RIDGEZ_ERROR_MEMORY;
    }
    link_name(writer, member);
    return RIDGEZ_OK;
}

ridgez_status rdz_enter_old_entry(ridgez_archive_writer *writer, const ridgez_entry *entry)
{
    rdz_member *member = rdz_member_create(entry->name, "");
    if (rdz_member_enter(writer, member))
        return RIDGEZ_ERROR_MEMORY;
    member->present = true;
    member->from = writer->old;
    member->origin = entry->position;
    member->stored.entry.hash = entry->hash;
    return RIDGEZ_OK;
}

static int by_origin(const void *first, const void *second)
{
    const rdz_member *a = *(rdz_member *const *)first, *b = *(rdz_member *const *)second;
    return (a->origin > b->origin) - (a->origin < b->origin);
}

void rdz_sort_old_members(ridgez_archive_writer *writer)
{
    writer->old_count = writer->members.count;
    if (writer->old_count)
        qsort((void *)writer->members.at, writer->old_count, sizeof(rdz_member *), by_origin);
}

static int by_hash(const void *first, const void *second)
{
    const rdz_member *a = *(rdz_member *const *)first, *b = *(rdz_member *const *)second;
    if (a->stored.entry.hash != b->stored.entry.hash)
        return a->stored.entry.hash < b->stored.entry.hash ? -1 : 1;
    return strcmp(a->name, b->name);
}

ridgez_status rdz_members_by_hash(const ridgez_archive_writer *writer,
                                  bool wanted(const rdz_member *), rdz_members *sorted)
{
    sorted->count = 0;
    for (size_t i = 0; i < writer->members.count; i++)
        if (wanted(writer->members.at[i]) && rdz_members_add(sorted, writer->members.at[i]))
            return RIDGEZ_ERROR_MEMORY;
    if (sorted->count)
        qsort((void *)sorted->at, sorted->count, sizeof(rdz_member *), by_hash);
    return RIDGEZ_OK;
}

static size_t count_hashes_below(const rdz_members *sorted, uint64_t hash)
{
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorted->at[middle]->stored.entry.hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

rdz_member **rdz_members_of_hash(const rdz_members *sorted, uint32_t hash, size_t *count)
{
    size_t first = count_hashes_below(sorted, hash);
    *count = count_hashes_below(sorted, (uint64_t)hash + 1) - first;
    return *count ? sorted->at + first : NULL;
}

/* The old archive's files, or its folders, whose names begin with the prefix. */
static const ridgez_entry *old_range(const ridgez_archive_writer *writer, bool folders,
                                     const char *prefix, size_t *count)
{
    const ridgez_entry *entries = NULL;
    size_t all = 0;
    if (writer->old)
        (folders ? ridgez_archive_list_folders : ridgez_archive_list)(writer->old, &entries, &all);
    size_t first = rdz_entries_before(entries, all, prefix), end = first;
    while (end < all && strncmp(entries[end].name, prefix, strlen(prefix)) == 0)
        end++;
    *count = end - first;
    return *count ? entries + first : NULL;
}

static bool is_folder_in_use(const ridgez_archive_writer *writer, const char *folder)
{
    const rdz_member *member = rdz_member_latest(writer, folder);
    if (member && (member->present || member->implied))
        return true;
    for (int folders = 0; folders < 2; folders++) {
        size_t count;
        const ridgez_entry *below = old_range(writer, folders, folder, &count);
        for (size_t i = 0; i < count; i++)
            if (rdz_member_find(writer, below[i].name))
                return true;
    }
    return false;
}

/* Cuts a name down to the folder that holds it, with its slash. False if no folder does. */
static bool go_up(char *name, size_t *length)
{
    size_t end = *length - 1;
    while (end && name[end - 1] != '/')
        end--;
    name[end] = 0;
    *length = end;
    return end != 0;
}

static bool is_known_folder(const ridgez_archive_writer *writer, const char *folder)
{
    const rdz_member *member = rdz_member_latest(writer, folder);
    return member && (member->present || member->implied);
}

/* No folder on the way to the name may be a file, and a file may not be a folder. The way to a
 * known folder has been checked before, so a deep name costs no more than a shallow one. */
static ridgez_status claim_name(ridgez_archive_writer *writer, const char *name)
{
    char part[RIDGEZ_MAX_NAME + 2];
    size_t length = strlen(name);
    bool is_folder = rdz_is_folder_name(name);
    snprintf(part, sizeof part, "%s/", name);
    if (!is_folder && !rdz_member_find(writer, name) && is_folder_in_use(writer, part))
        return RIDGEZ_ERROR_EXISTS;
    /* A folder's own name is on its way too. */
    for (size_t left = length + is_folder; go_up(part, &left) && !is_known_folder(writer, part);) {
        part[left - 1] = 0;
        if (rdz_member_find(writer, part))
            return RIDGEZ_ERROR_EXISTS;
    }
    memcpy(part, name, length + 1);
    while (go_up(part, &length) && !is_known_folder(writer, part)) {
        rdz_member *marker = rdz_member_create(part, "");
        if (rdz_member_enter(writer, marker))
            return RIDGEZ_ERROR_MEMORY;
        marker->implied = true;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_member_install(ridgez_archive_writer *writer, rdz_member *member)
{
    rdz_member *old = rdz_member_find(writer, member->name);
    ridgez_status status = claim_name(writer, member->name);
    if (status) {
        rdz_member_free(member);
        return status;
    }
    if (rdz_member_enter(writer, member))
        return RIDGEZ_ERROR_MEMORY;
    member->present = true;
    if (old)
        old->present = false;
    /* A folder's earlier time and permissions are no secret, so they may stay in the file. */
    writer->rewrite |= old && !rdz_is_folder_name(old->name);
    return RIDGEZ_OK;
}

static void remove_member(ridgez_archive_writer *writer, rdz_member *member, size_t *removed)
{
    if (!member)
        return;
    member->implied = false;
    member->removed = true;
    if (!member->present)
        return;
    member->present = false;
    writer->changed = writer->rewrite = true;
    ++*removed;
    rdz_task_notify(&writer->task,
                    (ridgez_event){.kind = RIDGEZ_EVENT_REMOVED, .name = member->name});
}

static void remove_folder(ridgez_archive_writer *writer, const char *folder, size_t *removed)
{
    const rdz_member *own = rdz_member_latest(writer, folder);
    if (own && own->removed) /* with all below it, which need not be gone through again */
        return;
    for (int folders = 0; folders < 2; folders++) {
        size_t count;
        const ridgez_entry *below = old_range(writer, folders, folder, &count);
        for (size_t i = 0; i < count; i++)
            remove_member(writer, rdz_member_latest(writer, below[i].name), removed);
    }
    const rdz_members *members = &writer->members;
    for (size_t i = writer->old_count; i < members->count; i++)
        if (strncmp(members->at[i]->name, folder, strlen(folder)) == 0)
            remove_member(writer, members->at[i], removed);
}

ridgez_status ridgez_archive_remove(ridgez_archive_writer *writer, const char *name)
{
    if (!writer || !name)
        return RIDGEZ_ERROR_ARGUMENT;
    if (writer->failure.status)
        return rdz_failure_status(&writer->failure);
    size_t removed = 0;
    char folder[RIDGEZ_MAX_NAME + 2];
    if (!rdz_is_folder_name(name))
        remove_member(writer, rdz_member_latest(writer, name), &removed);
    if (!removed && *name && strlen(name) <= RIDGEZ_MAX_NAME) {
        snprintf(folder, sizeof folder, "%s%s", name, rdz_is_folder_name(name) ? "" : "/");
        remove_folder(writer, folder, &removed);
    }
    return removed ? RIDGEZ_OK : RIDGEZ_ERROR_NOT_FOUND;
}

typedef struct {
    size_t first;
    rdz_visitor *visitor;
    void *context;
} member_visits;

static ridgez_status visit_member(void *context, const rdz_visit *visit)
{
    const member_visits *run = context;
    rdz_visit renumbered = *visit;
    renumbered.index += run->first;
    return run->visitor(run->context, &renumbered);
}

ridgez_status rdz_visit_members(ridgez_archive_writer *writer, const char *stage,
                                const rdz_members *members, rdz_visitor *visitor, void *context)
{
    ridgez_entry *entries = calloc(members->count + 1, sizeof *entries);
    ridgez_status status = entries ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (size_t first = 0, end = 0; first < members->count && !status; first = end) {
        const ridgez_archive *from = members->at[first]->from;
        for (; end < members->count && members->at[end]->from == from; end++)
            entries[end] = rdz_member_origin(members->at[end]);
        status = rdz_visit_entries(&writer->task, stage, from, entries + first, end - first,
                                   visit_member, &(member_visits){first, visitor, context});
    }
    free(entries);
    return status;
}
