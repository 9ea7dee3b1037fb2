/* Keeping the list of lost entries. */
#include "codec/archive/write/repair/lost.h"

#include "lib/sys/array.h"

#include <stdlib.h>
#include <string.h>

ridgez_status rdz_note_lost(rdz_lost_entries *lost, rdz_task *task, const ridgez_archive *archive,
                            const ridgez_entry *entry, ridgez_status cause, unsigned hidden)
{
    char *name = strdup(entry->name);
    if (!name)
        return RIDGEZ_ERROR_MEMORY;
    rdz_lost_entry noted = {.archive = archive, .entry = *entry, .cause = cause, .hidden = hidden};
    noted.entry.name = name;
    pthread_mutex_lock(&task->lock);
    bool added = ARRAY_APPEND(lost->at, lost->count, lost->capacity, noted);
    pthread_mutex_unlock(&task->lock);
    if (added)
        return RIDGEZ_OK;
    free(name);
    return RIDGEZ_ERROR_MEMORY;
}

void rdz_lost_entries_free(rdz_lost_entries *lost)
{
    for (size_t i = 0; i < lost->count; i++)
        free((char *)lost->at[i].entry.name);
    free(lost->at);
    free((void *)lost->pattern_sources.at);
}

static int by_archive_then_position(const void *first, const void *second)
{
    const rdz_lost_entry *a = first;
    const rdz_lost_entry *b = second;
    if (a->archive != b->archive)
        return (uintptr_t)a->archive < (uintptr_t)b->archive ? -1 : 1;
    return (a->entry.position > b->entry.position) - (a->entry.position < b->entry.position);
}

void rdz_lost_entries_sort(rdz_lost_entries *lost)
{
    if (lost->count)
        qsort(lost->at, lost->count, sizeof *lost->at, by_archive_then_position);
}

const rdz_lost_entry *rdz_find_lost(const rdz_lost_entries *lost, const ridgez_archive *archive,
                                    uint64_t position)
{
    rdz_lost_entry key = {.archive = archive, .entry.position = position};
    return bsearch(&key, lost->at, lost->count, sizeof key, by_archive_then_position);
}
