/* Reading the index: its root, the entry of one name, or all of its entries. */
#include "codec/archive/format/index.h"

#include "lib/base/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_HEIGHT = 7,
    MAX_ROW_OVERHEAD = 16, /* the bytes of a row beside its name */
    MAX_INFLATED_SIZE = RDZ_BLOCK_ROWS * (RIDGEZ_MAX_NAME + MAX_ROW_OVERHEAD),
    MIN_ENTRY_OVERHEAD = 15 /* the bytes of an entry's record beside its name */
};

static bool parse_root(rdz_record *record, rdz_root *root)
{
    rdz_reader *in = &record->content;
    root->parity = 0;
    if (record->extra & RDZ_ROOT_STATES_PARITY) {
        const int percent = (int)rdz_get_uint(in, 1);
        root->parity = percent ? percent : RIDGEZ_PARITY_NONE;
        record->extra -= RDZ_ROOT_STATES_PARITY;
    }
    if (record->type != RDZ_RECORD_ROOT || root->parity > RIDGEZ_MAX_PARITY ||
        !rdz_get_pattern_list(record, &root->patterns))
        return false;
    root->count = 0;
    while (in->position < in->size && root->count < RDZ_MAX_TREES) {
        rdz_tree *tree = &root->trees[root->count++];
        tree->top = rdz_get_distance(in, record->position);
        tree->entries = rdz_get_varint(in);
    }
    return !in->failed && in->position == in->size;
}

/* A record that the disk refuses counts as damaged, so that a scan takes the index's place. That
 * scan fails in its turn, unless the parity replaces the bad block. */
static ridgez_status read_index_record(const rdz_extent *file, uint64_t position,
                                       rdz_record *record)
{
    ridgez_status status = rdz_read_record(file, position, record);
    return status == RIDGEZ_ERROR_IO ? RIDGEZ_ERROR_DAMAGED : status;
}

ridgez_status rdz_read_root(const rdz_extent *file, uint64_t position, rdz_root *root)
{
    rdz_record record;
    ridgez_status status = read_index_record(file, position, &record);
    if (!status && !parse_root(&record, root)) {
        memset(root, 0, sizeof *root);
        status = RIDGEZ_ERROR_DAMAGED;
    }
    ridgez_buffer_free(&record.bytes);
    return status;
}

typedef struct {
    unsigned height; /* 0 for a leaf, whose rows point to entries */
    size_t count;
    ridgez_entry rows[RDZ_BLOCK_ROWS];
    ridgez_buffer inflated; /* the rows' names point into it */
} index_block;

static bool parse_rows(index_block *block, uint64_t position)
{
    rdz_reader in = {.data = block->inflated.data, .size = block->inflated.size};
    ridgez_entry *rows = block->rows;
    for (size_t i = 0; i < block->count; i++) {
        rows[i] = (ridgez_entry){.name = rdz_get_name(&in)};
        if (in.failed)
            return false;
        if (i > 0 && strcmp(rows[i - 1].name, rows[i].name) >= 0)
            return false;
    }
    for (size_t i = 0; i < block->count; i++)
        rows[i].position = rdz_get_distance(&in, position);
    if (block->height == 0)
        for (size_t i = 0; i < block->count; i++)
            rows[i].hash = (uint32_t)rdz_get_uint(&in, RDZ_HASH_SIZE);
    return !in.failed && in.position == in.size;
}

static ridgez_status parse_block(const rdz_record *record, unsigned max_height, index_block *block)
{
    if (record->type != RDZ_RECORD_BLOCK || record->extra > max_height)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_reader in = record->content;
    uint64_t count = rdz_get_varint(&in);
    uint64_t inflated_size = rdz_get_varint(&in);
    if (in.failed || count == 0 || count > RDZ_BLOCK_ROWS || inflated_size > MAX_INFLATED_SIZE)
        return RIDGEZ_ERROR_DAMAGED;
    block->height = record->extra;
    block->count = (size_t)count;

    ridgez_status status = rdz_inflate(in.data + in.position, in.size - in.position,
                                       (size_t)inflated_size, &block->inflated);
    if (status)
        return status;
    if (!parse_rows(block, record->position)) {
        ridgez_buffer_free(&block->inflated);
        return RIDGEZ_ERROR_DAMAGED;
    }
    return RIDGEZ_OK;
}

/* If this succeeds, the caller frees `block->inflated`. */
static ridgez_status read_block(const rdz_extent *file, uint64_t position, unsigned max_height,
                                index_block *block)
{
    rdz_record record;
    ridgez_status status = read_index_record(file, position, &record);
    if (!status)
        status = parse_block(&record, max_height, block);
    ridgez_buffer_free(&record.bytes);
    return status;
}

/* Each block must be lower than the one before, so this reads at most MAX_HEIGHT + 1 of them. */
static ridgez_status find_in_tree(const rdz_extent *file, const rdz_tree *tree, const char *name,
                                  ridgez_entry *entry, bool *found)
{
    uint64_t position = tree->top;
    unsigned max_height = MAX_HEIGHT;
    for (;;) {
        index_block block;
        ridgez_status status = read_block(file, position, max_height, &block);
        if (status)
            return status;
        size_t before = rdz_entries_before(block.rows, block.count, name);
        bool has_name = before < block.count && strcmp(block.rows[before].name, name) == 0;
        ridgez_buffer_free(&block.inflated);

        if (block.height == 0) {
            *found = has_name;
            if (has_name) {
                *entry = block.rows[before];
                entry->name = name;
            }
            return RIDGEZ_OK;
        }
        /* The search goes on below the last row whose name is not greater than the one sought. */
        size_t not_greater = has_name ? before + 1 : before;
        if (not_greater == 0)
            return RIDGEZ_OK;
        position = block.rows[not_greater - 1].position;
        max_height = block.height - 1;
    }
}

ridgez_status rdz_index_find(const rdz_extent *file, const rdz_root *root, const char *name,
                             ridgez_entry *entry, bool *found)
{
    *found = false;
    ridgez_status status = RIDGEZ_OK;
    /* The newest tree that has the name has its current entry. */
    for (size_t left = root->count; left > 0 && !status && !*found; left--)
        status = find_in_tree(file, &root->trees[left - 1], name, entry, found);
    return status;
}

/* Loading checks every rule that a search relies on, so an index that loads cannot mislead one. The
 * same rules bound the work on a crafted index. Since the names must ascend through a whole tree,
 * a tree cannot use a block twice. */
typedef struct {
    const rdz_extent *file;
    rdz_table *table;
    uint64_t min_file_size; /* what the records of the entries so far must take at least */
    uint64_t min_position;  /* of an entry of this tree */
    const char *last_name;  /* in this tree */
} index_loader;

static ridgez_status load_entry(index_loader *loader, const ridgez_entry *row)
{
    loader->min_file_size += MIN_ENTRY_OVERHEAD + strlen(row->name);
    if (loader->min_file_size > loader->file->end)
        return RIDGEZ_ERROR_DAMAGED;
    if (row->position < loader->min_position || strcmp(loader->last_name, row->name) >= 0)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_table *table = loader->table;
    ridgez_status status = rdz_table_add(table, row);
    if (!status)
        loader->last_name = table->entries[table->count - 1].name;
    return status;
}

/* Loads the entries in or below a block. For a tree's top block, `first_name` is NULL. Any other
 * block must begin with that name, and have exactly `max_height`. */
static ridgez_status load_block(index_loader *loader, uint64_t position, const char *first_name,
                                unsigned max_height)
{
    index_block block;
    ridgez_status status = read_block(loader->file, position, max_height, &block);
    if (status)
        return status;
    if (first_name && (block.height != max_height || strcmp(first_name, block.rows[0].name) != 0))
        status = RIDGEZ_ERROR_DAMAGED;
    for (size_t i = 0; i < block.count && !status; i++) {
        const ridgez_entry *row = &block.rows[i];
        if (block.height == 0)
            status = load_entry(loader, row);
        else
            status = load_block(loader, row->position, row->name, block.height - 1);
    }
    ridgez_buffer_free(&block.inflated);
    return status;
}

static int by_position(const void *first, const void *second)
{
    const ridgez_entry *a = first, *b = second;
    return (a->position > b->position) - (a->position < b->position);
}

/* Whether two rows point to one record. Sorts the table by position to find out. */
static bool has_shared_record(rdz_table *table)
{
    if (table->count == 0)
        return false;
    qsort(table->entries, table->count, sizeof *table->entries, by_position);
    for (size_t i = 1; i < table->count; i++)
        if (table->entries[i].position == table->entries[i - 1].position)
            return true;
    return false;
}

ridgez_status rdz_index_load(const rdz_extent *file, const rdz_root *root, rdz_table *table)
{
    index_loader loader = {.file = file, .table = table, .min_position = RDZ_COMMIT_SIZE};
    for (size_t i = 0; i < root->count; i++) {
        const rdz_tree *tree = &root->trees[i];
        size_t count_before = table->count;
        loader.last_name = "";
        ridgez_status status = load_block(&loader, tree->top, NULL, MAX_HEIGHT);
        if (status)
            return status;
        if (table->count - count_before != tree->entries)
            return RIDGEZ_ERROR_DAMAGED;
        loader.min_position = tree->top + 1;
    }
    return has_shared_record(table) ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}
