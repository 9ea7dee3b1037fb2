/* Writing the index of a batch: one new tree, and a root. */
#include "codec/archive/format/index.h"

#include "lib/base/bytes.h"

#include <stdlib.h>

/* A block stores its rows column by column, because similar bytes deflate better together. */
static void put_block(rdz_writer *out, uint64_t position, const ridgez_entry *rows, size_t count,
                      unsigned height)
{
    rdz_writer columns = {0};
    for (size_t i = 0; i < count; i++)
        rdz_put_name(&columns, rows[i].name);
    for (size_t i = 0; i < count; i++)
        rdz_put_distance(&columns, position, rows[i].position);
    if (height == 0)
        for (size_t i = 0; i < count; i++)
            rdz_put_uint(&columns, rows[i].hash, RDZ_HASH_SIZE);

    rdz_writer content = {.failed = columns.failed};
    ridgez_buffer deflated = {0};
    if (!columns.failed && rdz_deflate(columns.data, columns.size, &deflated) != RIDGEZ_OK)
        content.failed = true;
    rdz_put_varint(&content, count);
    rdz_put_varint(&content, columns.size);
    rdz_put_bytes(&content, deflated.data, deflated.size);
    rdz_put_record(out, RDZ_RECORD_BLOCK, height, &content);
    ridgez_buffer_free(&deflated);
    rdz_writer_free(&columns);
    rdz_writer_free(&content);
}

/* Writes the blocks of one height, and returns their number. Overwrites the front of `rows` with a
 * row for each block: these are the rows of the next height. */
static size_t put_blocks(rdz_writer *out, uint64_t start, ridgez_entry *rows, size_t count,
                         unsigned height)
{
    size_t blocks = 0;
    for (size_t first = 0; first < count; first += RDZ_BLOCK_ROWS) {
        size_t block_rows = count - first < RDZ_BLOCK_ROWS ? count - first : RDZ_BLOCK_ROWS;
        uint64_t position = start + out->size;
        put_block(out, position, rows + first, block_rows, height);
        rows[blocks++] = (ridgez_entry){.name = rows[first].name, .position = position};
    }
    return blocks;
}

/* Writes a tree of at least one row, from the leaves up. Overwrites `rows`. */
static rdz_tree put_tree(rdz_writer *out, uint64_t start, ridgez_entry *rows, size_t count)
{
    size_t blocks = put_blocks(out, start, rows, count, 0);
    for (unsigned height = 1; blocks > 1; height++)
        blocks = put_blocks(out, start, rows, blocks, height);
    return (rdz_tree){.top = rows[0].position, .entries = count};
}

/* Copies to `rows` the entries that the root's trees do not list, and returns their number. They
 * are the ones that lie after its newest tree. */
static size_t collect_unlisted(const rdz_table *table, const rdz_root *root, ridgez_entry *rows)
{
    uint64_t newest_top = root->count > 0 ? root->trees[root->count - 1].top : 0;
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        if (table->entries[i].position >= newest_top)
            rows[count++] = table->entries[i];
    return count;
}

/* Whether the root's newest tree must be merged into a new tree of so many rows. */
static bool must_merge(const rdz_root *root, size_t new_rows)
{
    if (root->count == 0)
        return false;
    return root->count == RDZ_MAX_TREES || root->trees[root->count - 1].entries / 2 < new_rows;
}

static void put_root(rdz_writer *out, uint64_t position, const rdz_root *root)
{
    rdz_writer content = {0};
    unsigned extra = 0;
    if (root->parity) {
        extra = RDZ_ROOT_STATES_PARITY;
        rdz_put_uint(&content, root->parity > 0 ? (unsigned)root->parity : 0, 1);
    }
    extra += rdz_put_pattern_list(&content, position, &root->patterns);
    for (size_t i = 0; i < root->count; i++) {
        rdz_put_distance(&content, position, root->trees[i].top);
        rdz_put_varint(&content, root->trees[i].entries);
    }
    rdz_put_record(out, RDZ_RECORD_ROOT, extra, &content);
    rdz_writer_free(&content);
}

ridgez_status rdz_put_index(rdz_writer *out, uint64_t start, const rdz_table *table, rdz_root *root,
                            uint64_t *root_position)
{
    ridgez_entry *rows = calloc(table->count + 1, sizeof *rows);
    if (!rows)
        return RIDGEZ_ERROR_MEMORY;
    size_t count = collect_unlisted(table, root, rows);
    /* To merge a tree, it is enough to drop it from the root: its entries are then unlisted too. */
    while (must_merge(root, count)) {
        root->count--;
        count = collect_unlisted(table, root, rows);
    }
    if (count > 0)
        root->trees[root->count++] = put_tree(out, start, rows, count);
    free(rows);

    *root_position = start + out->size;
    put_root(out, *root_position, root);
    return out->failed ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}
