/* The index: a few B-trees of deflated blocks, each tree at most half the size of the one before.
 * A commit writes one tree, which absorbs the smaller ones. So both the time to find an entry and
 * the index bytes that an entry causes over the years grow with the logarithm of their number. */
#ifndef RDZ_ARCHIVE_INDEX_H
#define RDZ_ARCHIVE_INDEX_H

#include "codec/archive/format/format.h"

/* The format fixes these. */
enum {
    RDZ_MAX_TREES = 40,
    RDZ_MAX_SENSORS = 255,
    RDZ_BLOCK_ROWS = 128
};

/* An index in memory: a list of entries, which owns their names. Starts zeroed. */
typedef struct {
    ridgez_entry *entries;
    size_t count, capacity;
} rdz_table;

ridgez_status rdz_table_add(rdz_table *table, const ridgez_entry *entry);
/* Sorts by name, and keeps the last entry of each. */
void rdz_table_sort(rdz_table *table);
void rdz_table_free(rdz_table *table);

/* How many of these sorted entries have a name before `name`. */
size_t rdz_entries_before(const ridgez_entry *entries, size_t count, const char *name);

/* Where the two records of a sensor's pattern lie. The spare is the first if it is not known. */
typedef struct {
    uint32_t id;
    uint64_t first, spare;
} rdz_sensor_place;

typedef struct {
    size_t count;
    rdz_sensor_place at[RDZ_MAX_SENSORS];
} rdz_sensor_places;

/* The index of an id, or the count if it is not there. */
static inline size_t rdz_find_sensor(const rdz_sensor_places *places, uint32_t id)
{
    size_t index = 0;
    while (index < places->count && places->at[index].id != id)
        index++;
    return index;
}

typedef struct {
    size_t count;
    struct {
        uint64_t top, entries; /* the position of its top block, and the rows of its leaves */
    } trees[RDZ_MAX_TREES];
    rdz_sensor_places sensors;
} rdz_root;

ridgez_status rdz_read_root(const rdz_extent *file, uint64_t position, rdz_root *root);
ridgez_status rdz_index_find(const rdz_extent *file, const rdz_root *root, const char *name,
                             ridgez_entry *entry);
/* Fills an empty table with every row, those of superseded entries too. */
ridgez_status rdz_index_load(const rdz_extent *file, const rdz_root *root, rdz_table *table);

/* Extends `root` to all of a sorted table. Appends the new blocks and the root record to `out`,
 * whose first byte will lie at `start`. */
ridgez_status rdz_put_index(rdz_writer *out, uint64_t start, const rdz_table *table, rdz_root *root,
                            uint64_t *root_position);

#endif
