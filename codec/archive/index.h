/* The index: a few trees of deflated blocks, each tree at most half the size of the one before.
 * An `add` writes one tree, which takes in the small ones, so both finding an entry and the index
 * bytes that an entry causes over the years grow with the logarithm of their number. */
#ifndef RDZ_ARCHIVE_INDEX_H
#define RDZ_ARCHIVE_INDEX_H

#include "codec/archive/format.h"
#include "codec/archive/table.h"

enum {
    RDZ_MAX_TREES = 40,
    RDZ_BLOCK_ROWS = 128
};

typedef struct {
    size_t count;
    struct {
        uint64_t top, entries;
    } trees[RDZ_MAX_TREES];
} rdz_root;

ridgez_status rdz_read_root(const rdz_extent *file, uint64_t position, rdz_root *root);
ridgez_status rdz_index_find(const rdz_extent *file, const rdz_root *root, const char *name,
                             ridgez_entry *entry);
/* Appends every row, those of replaced entries too. */
ridgez_status rdz_index_load(const rdz_extent *file, const rdz_root *root, rdz_table *table);

/* Extends `root` to all of a settled table. Appends the new blocks and the root record to `out`,
 * whose first byte will lie at `start`. */
ridgez_status rdz_put_index(rdz_writer *out, uint64_t start, const rdz_table *table, rdz_root *root,
                            uint64_t *root_position);

#endif
