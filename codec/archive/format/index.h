/* The index, which finds an entry by its name.
 *
 * Committed bytes are never changed, so a writer cannot update a B-tree in place. Writing a whole
 * new tree for each batch would make a small add cost as much as the archive is large. So the index
 * is a short list of B-trees, oldest first, each at most half the size of the one before, as in a
 * log-structured merge tree. A batch writes one tree with its own entries, and merges into it the
 * older trees that are too small to stay.
 *
 * With n entries there are O(log n) trees to search, and an entry's row is written O(log n) times
 * in the life of the archive.
 *
 * A tree's nodes are deflated records, called blocks. A row of a leaf has an entry's name, position
 * and hash. A row of a higher block has the first name and the position of a block below it. The
 * root is the record that lists the trees. */
#ifndef RDZ_ARCHIVE_INDEX_H
#define RDZ_ARCHIVE_INDEX_H

#include "codec/archive/format/format.h"
#include "codec/archive/format/v2/pattern_list.h"

/* A table is a list of entries in memory. A reader loads the index into one, and a writer makes the
 * index from one. */

/* Starts zeroed. It owns the names of its entries. */
typedef struct {
    ridgez_entry *entries;
    size_t count, capacity;
} rdz_table;

/* Appends a copy of the entry. */
ridgez_status rdz_table_add(rdz_table *table, const ridgez_entry *entry);
/* Sorts by name, and drops the replaced entries: each name keeps only its current one. */
void rdz_table_sort(rdz_table *table);
void rdz_table_free(rdz_table *table);

/* A binary search among entries that are sorted by name. Returns how many come before `name`. */
size_t rdz_entries_before(const ridgez_entry *entries, size_t count, const char *name);

/* The index in the file. */

enum {
    RDZ_MAX_TREES = 40,
    RDZ_ROOT_STATES_PARITY = 256, /* in the `extra` field of a root */
    RDZ_BLOCK_ROWS = 128          /* the most that a block has */
};

/* A tree lists only entries that lie after the top block of the tree before it. */
typedef struct {
    uint64_t top;     /* the position of its top block */
    uint64_t entries; /* the number of rows in its leaves */
} rdz_tree;

typedef struct {
    size_t count;
    rdz_tree trees[RDZ_MAX_TREES]; /* oldest first */
    rdz_pattern_list patterns;     /* empty, unless ridgez 0.2.0 stored patterns in the archive */
    /* The share of parity that the archive is kept with, as in ridgez_archive_options. It is 0 if
     * the root states none, as those of released versions do. */
    int parity;
} rdz_root;

/* These three give RIDGEZ_ERROR_DAMAGED if the index is. They correct no wrong byte, because no
 * other checksum could confirm the correction, and a scan can rebuild the index anyway. */
ridgez_status rdz_read_root(const rdz_extent *file, uint64_t position, rdz_root *root);
/* Finds the current entry of a name, reading at most one path down each tree. The entry is set only
 * if it is found, and then points to the caller's name. */
ridgez_status rdz_index_find(const rdz_extent *file, const rdz_root *root, const char *name,
                             ridgez_entry *entry, bool *found);
/* Fills an empty table with all the entries that the trees list, replaced ones too. */
ridgez_status rdz_index_load(const rdz_extent *file, const rdz_root *root, rdz_table *table);

/* Makes the index of a batch. The table is sorted, and has all the archive's current entries.
 * `root` is the root of the batch before, and becomes the new one. The new blocks and the root's
 * record are appended to `out`, whose first byte will lie at position `start`. */
ridgez_status rdz_put_index(rdz_writer *out, uint64_t start, const rdz_table *table, rdz_root *root,
                            uint64_t *root_position);

#endif
