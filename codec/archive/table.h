/* A growing list of entries, which owns their names. */
#ifndef RDZ_ARCHIVE_TABLE_H
#define RDZ_ARCHIVE_TABLE_H

#include "codec/ridgez_archive.h"

/* Starts zeroed. */
typedef struct {
    ridgez_entry *entries;
    size_t count, capacity;
} rdz_table;

ridgez_status rdz_table_add(rdz_table *table, const ridgez_entry *entry);
/* Sorts by name, and keeps the last entry of each. */
void rdz_table_settle(rdz_table *table);
void rdz_table_free(rdz_table *table);

/* How many of these sorted entries have a name before `name`. */
size_t rdz_entries_before(const ridgez_entry *entries, size_t count, const char *name);

#endif
