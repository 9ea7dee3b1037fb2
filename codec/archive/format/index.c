/* An index in memory, and writing it to the file as one more tree. */
#include "codec/archive/format/index.h"

#include "lib/base/deflate.h"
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
    table->entries[table->count++] = (ridgez_entry){name, entry->position, entry->hash, 0};
    return RIDGEZ_OK;
}

static int by_name_then_latest(const void *first, const void *second)
{
    const ridgez_entry *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->position < b->position) - (a->position > b->position);
}

void rdz_table_sort(rdz_table *table)
{
    if (!table->count)
        return;
    ridgez_entry *entries = table->entries;
    qsort(entries, table->count, sizeof *entries, by_name_then_latest);
    size_t kept = 1;
    for (size_t i = 1; i < table->count; i++)
        if (strcmp(entries[i].name, entries[kept - 1].name) == 0)
            free((char *)entries[i].name);
        else
            entries[kept++] = entries[i];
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
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (strcmp(entries[middle].name, name) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The columns are kept apart, since like bytes deflate better together. */
static void put_block(rdz_writer *out, uint64_t position, const ridgez_entry *rows, size_t count,
                      unsigned height)
{
    rdz_writer plain = {0}, content = {0};
    for (size_t i = 0; i < count; i++)
        rdz_put_bytes(&plain, rows[i].name, strlen(rows[i].name) + 1);
    for (size_t i = 0; i < count; i++)
        rdz_put_varint(&plain, position - rows[i].position);
    for (size_t i = 0; i < count && !height; i++)
        rdz_put_uint(&plain, rows[i].hash, RDZ_HASH_SIZE);
    ridgez_buffer packed = {0};
    content.failed = plain.failed || rdz_deflate(plain.data, plain.size, &packed) != RIDGEZ_OK;
    rdz_put_varint(&content, count);
    rdz_put_varint(&content, plain.size);
    rdz_put_bytes(&content, packed.data, packed.size);
    rdz_put_record(out, RDZ_RECORD_BLOCK, height, &content);
    ridgez_buffer_free(&packed);
    rdz_writer_free(&plain);
    rdz_writer_free(&content);
}

/* Gives the position of the top. Each height leaves the rows of the next at the front of `rows`. */
static uint64_t put_tree(rdz_writer *out, uint64_t start, ridgez_entry *rows, size_t count)
{
    for (unsigned height = 0; height == 0 || count > 1; height++) {
        size_t blocks = 0;
        for (size_t i = 0; i < count; i += RDZ_BLOCK_ROWS) {
            uint64_t position = start + out->size;
            put_block(out, position, rows + i,
                      count - i < RDZ_BLOCK_ROWS ? count - i : RDZ_BLOCK_ROWS, height);
            rows[blocks++] = (ridgez_entry){rows[i].name, position, 0, 0};
        }
        count = blocks;
    }
    return rows[0].position;
}

/* Copies the entries that no tree of the root lists: those that lie after its last tree. */
static size_t copy_unlisted(const rdz_table *table, const rdz_root *root, ridgez_entry *rows)
{
    uint64_t listed = root->count ? root->trees[root->count - 1].top : 0;
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        if (table->entries[i].position >= listed)
            rows[count++] = table->entries[i];
    return count;
}

static void put_root(rdz_writer *out, uint64_t position, const rdz_root *root)
{
    rdz_writer content = {0};
    for (size_t i = 0; i < root->sensors.count; i++) {
        rdz_put_uint(&content, root->sensors.at[i].id, RDZ_CRC_SIZE);
        rdz_put_varint(&content, position - root->sensors.at[i].first);
        rdz_put_varint(&content, position - root->sensors.at[i].spare);
    }
    for (size_t i = 0; i < root->count; i++) {
        rdz_put_varint(&content, position - root->trees[i].top);
        rdz_put_varint(&content, root->trees[i].entries);
    }
    rdz_put_record(out, RDZ_RECORD_ROOT, (unsigned)root->sensors.count, &content);
    rdz_writer_free(&content);
}

ridgez_status rdz_put_index(rdz_writer *out, uint64_t start, const rdz_table *table, rdz_root *root,
                            uint64_t *root_position)
{
    ridgez_entry *rows = calloc(table->count + 1, sizeof *rows);
    if (!rows)
        return RIDGEZ_ERROR_MEMORY;
    size_t count = copy_unlisted(table, root, rows);
    /* The new tree absorbs each one that is not twice its size. */
    while (root->count == RDZ_MAX_TREES ||
           (root->count && root->trees[root->count - 1].entries / 2 < count)) {
        root->count--;
        count = copy_unlisted(table, root, rows);
    }
    if (count) {
        root->trees[root->count].entries = count;
        root->trees[root->count++].top = put_tree(out, start, rows, count);
    }
    free(rows);
    *root_position = start + out->size;
    put_root(out, *root_position, root);
    return out->failed ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}
