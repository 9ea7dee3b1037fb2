/* A table of entries in memory. */
#include "codec/archive/format/index.h"

#include "lib/sys/array.h"

#include <stdlib.h>
#include <string.h>

ridgez_status rdz_table_add(rdz_table *table, const ridgez_entry *entry)
{
    if (!ARRAY_RESERVE(table->entries, table->capacity, table->count + 1))
        return RIDGEZ_ERROR_MEMORY;
    char *name = strdup(entry->name);
    if (!name)
        return RIDGEZ_ERROR_MEMORY;
    table->entries[table->count++] =
        (ridgez_entry){.name = name, .position = entry->position, .hash = entry->hash};
    return RIDGEZ_OK;
}

/* Among entries of one name, the current one comes first. */
static int by_name_then_latest(const void *first, const void *second)
{
    const ridgez_entry *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    if (order != 0)
        return order;
    return (a->position < b->position) - (a->position > b->position);
}

void rdz_table_sort(rdz_table *table)
{
    if (table->count == 0)
        return;
    ridgez_entry *entries = table->entries;
    qsort(entries, table->count, sizeof *entries, by_name_then_latest);
    size_t kept = 1;
    for (size_t i = 1; i < table->count; i++) {
        bool is_replaced = strcmp(entries[i].name, entries[kept - 1].name) == 0;
        if (is_replaced)
            free((char *)entries[i].name);
        else
            entries[kept++] = entries[i];
    }
    table->count = kept;
}

void rdz_table_free(rdz_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free((char *)table->entries[i].name);
    free(table->entries);
    *table = (rdz_table){0};
}

size_t rdz_entries_before(const ridgez_entry *entries, size_t count, const char *name)
{
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(entries[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
