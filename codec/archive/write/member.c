/* Members and lists of them, and reading a carried member from its archive. */
#include "codec/archive/write/member.h"

#include "lib/sys/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

rdz_member *rdz_member_create(const char *name, const char *suffix)
{
    size_t name_size = strlen(name) + strlen(suffix) + 1;
    rdz_member *member = calloc(1, sizeof *member + name_size);
    if (!member)
        return NULL;
    snprintf(member->name, name_size, "%s%s", name, suffix);
    member->stored.entry.name = member->name;
    return member;
}

rdz_member *rdz_member_create_carried(const ridgez_archive *archive, const ridgez_entry *entry)
{
    rdz_member *member = rdz_member_create(entry->name, "");
    if (!member)
        return NULL;
    member->data = RDZ_DATA_CARRIED;
    member->origin.archive = archive;
    member->origin.position = entry->position;
    member->stored.entry.hash = entry->hash;
    return member;
}

void rdz_member_unload(rdz_member *member)
{
    if (!member->analysis || !member->analysis->loaded)
        return;
    rdz_loaded *loaded = member->analysis->loaded;
    rdz_content_free(&loaded->content);
    ridgez_print_free(loaded->print);
    free(loaded);
    member->analysis->loaded = NULL;
}

void rdz_member_drop_analysis(rdz_member *member)
{
    rdz_member_unload(member);
    free(member->analysis);
    member->analysis = NULL;
}

void rdz_member_free(rdz_member *member)
{
    if (!member)
        return;
    rdz_member_drop_analysis(member);
    free(member->spooled.at);
    free(member);
}

bool rdz_is_carried_from(const rdz_member *member, const ridgez_archive *archive)
{
    return member && rdz_is_carried(member) && member->origin.archive == archive;
}

bool rdz_is_carried_entry(const rdz_member *member, const ridgez_archive *archive,
                          uint64_t position)
{
    return rdz_is_carried_from(member, archive) && member->origin.position == position;
}

ridgez_entry rdz_member_entry(const rdz_member *member)
{
    return (ridgez_entry){.name = member->name,
                          .position = member->origin.position,
                          .hash = member->stored.entry.hash};
}

ridgez_status rdz_member_chain(const rdz_member *member, rdz_chain *chain)
{
    ridgez_entry entry = rdz_member_entry(member);
    return rdz_chain_read(member->origin.archive, &entry, chain);
}

ridgez_status rdz_member_seek(const rdz_member *member, const ridgez_options *options,
                              rdz_cursor *cursor)
{
    ridgez_entry entry = rdz_member_entry(member);
    rdz_cursor_init(cursor, member->origin.archive, options);
    return rdz_cursor_seek(cursor, &entry);
}

ridgez_status rdz_members_add(rdz_members *list, rdz_member *member)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    bool added = ARRAY_APPEND(list->at, list->count, list->capacity, member);
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

void rdz_members_free(rdz_members *list)
{
    free((void *)list->at);
    *list = (rdz_members){0};
}

static int by_hash_then_name(const void *first, const void *second)
{
    const rdz_member *a = *(rdz_member *const *)first;
    const rdz_member *b = *(rdz_member *const *)second;
    if (a->stored.entry.hash != b->stored.entry.hash)
        return a->stored.entry.hash < b->stored.entry.hash ? -1 : 1;
    return strcmp(a->name, b->name);
}

void rdz_members_sort_by_hash(rdz_members *list)
{
    if (list->count)
        qsort((void *)list->at, list->count, sizeof(rdz_member *), by_hash_then_name);
}

static size_t count_hashes_below(const rdz_members *sorted, uint64_t hash)
{
    size_t low = 0;
    size_t high = sorted->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sorted->at[middle]->stored.entry.hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

rdz_members rdz_members_with_hash(const rdz_members *sorted, uint32_t hash)
{
    size_t first = count_hashes_below(sorted, hash);
    size_t end = count_hashes_below(sorted, (uint64_t)hash + 1);
    if (first == end)
        return (rdz_members){0};
    return (rdz_members){.at = sorted->at + first, .count = end - first};
}

/* A run of members that come from one archive. */
typedef struct {
    size_t first; /* in the whole list */
    rdz_visitor *visitor;
    void *context;
} member_run;

static ridgez_status visit_in_run(void *context, const rdz_visit *visit)
{
    const member_run *run = context;
    rdz_visit renumbered = *visit;
    renumbered.index += run->first;
    return run->visitor(run->context, &renumbered);
}

ridgez_status rdz_visit_members(rdz_task *task, const char *stage, const rdz_members *list,
                                rdz_visitor *visitor, void *context)
{
    ridgez_entry *entries = calloc(list->count + 1, sizeof *entries);
    if (!entries)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = RIDGEZ_OK;
    for (size_t next = 0; next < list->count && !status;) {
        member_run run = {.first = next, .visitor = visitor, .context = context};
        const ridgez_archive *archive = list->at[next]->origin.archive;
        size_t count = 0;
        while (next < list->count && list->at[next]->origin.archive == archive)
            entries[count++] = rdz_member_entry(list->at[next++]);
        status = rdz_visit_entries(task, stage, archive, entries, count, visit_in_run, &run);
    }
    free(entries);
    return status;
}
