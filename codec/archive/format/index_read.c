/* Looking a name up in the index, and reading all of it. */
#include "codec/archive/format/index.h"

#include "lib/base/deflate.h"

#include <stdlib.h>
#include <string.h>

/* The format fixes these. */
enum {
    MAX_HEIGHT = 7,
    MAX_BLOCK_SIZE = RDZ_BLOCK_ROWS * (RIDGEZ_MAX_NAME + 16),
    LEAST_ENTRY_SIZE = 15 /* of a record, beside its name */
};

typedef struct {
    unsigned height; /* 0 for a leaf, whose rows point to entries */
    size_t count;
    ridgez_entry rows[RDZ_BLOCK_ROWS];
    ridgez_buffer inflated; /* holds the names */
} block;

ridgez_status rdz_read_root(const rdz_extent *file, uint64_t position, rdz_root *root)
{
    rdz_record record;
    ridgez_status status = rdz_read_record(file, position, &record);
    if (status)
        return status;
    rdz_reader *in = &record.content;
    rdz_sensor_places *sensors = &root->sensors;
    sensors->count = record.extra <= RDZ_MAX_SENSORS ? record.extra : 0;
    for (size_t i = 0; i < sensors->count; i++) {
        sensors->at[i].id = (uint32_t)rdz_get_uint(in, RDZ_CRC_SIZE);
        sensors->at[i].first = rdz_get_distance(in, &record);
        sensors->at[i].spare = rdz_get_distance(in, &record);
    }
    for (root->count = 0; in->position < in->size && root->count < RDZ_MAX_TREES; root->count++) {
        root->trees[root->count].top = rdz_get_distance(in, &record);
        root->trees[root->count].entries = rdz_get_varint(in);
    }
    bool whole = record.type == RDZ_RECORD_ROOT && record.extra == sensors->count && !in->failed &&
                 in->position == in->size;
    if (!whole)
        root->count = sensors->count = 0;
    ridgez_buffer_free(&record.bytes);
    return whole ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

static bool parse_rows(const rdz_record *record, block *b)
{
    rdz_reader in = {.data = b->inflated.data, .size = b->inflated.size};
    for (size_t i = 0; i < b->count; i++) {
        b->rows[i] = (ridgez_entry){.name = rdz_get_name(&in)};
        if (in.failed || (i && strcmp(b->rows[i - 1].name, b->rows[i].name) >= 0))
            return false;
    }
    for (size_t i = 0; i < b->count; i++)
        b->rows[i].position = rdz_get_distance(&in, record);
    for (size_t i = 0; i < b->count && !b->height; i++)
        b->rows[i].hash = (uint32_t)rdz_get_uint(&in, RDZ_HASH_SIZE);
    return !in.failed && in.position == in.size;
}

static ridgez_status parse_block(rdz_record *record, unsigned max_height, block *b)
{
    rdz_reader *in = &record->content;
    uint64_t count = rdz_get_varint(in), size = rdz_get_varint(in);
    if (record->type != RDZ_RECORD_BLOCK || record->extra > max_height || in->failed ||
        count == 0 || count > RDZ_BLOCK_ROWS || size > MAX_BLOCK_SIZE)
        return RIDGEZ_ERROR_DAMAGED;
    b->height = record->extra;
    b->count = (size_t)count;
    ridgez_status status =
        rdz_inflate(in->data + in->position, in->size - in->position, (size_t)size, &b->inflated);
    if (status || parse_rows(record, b))
        return status;
    ridgez_buffer_free(&b->inflated);
    return RIDGEZ_ERROR_DAMAGED;
}

static ridgez_status read_block(const rdz_extent *file, uint64_t position, unsigned max_height,
                                block *b)
{
    rdz_record record;
    ridgez_status status = rdz_read_record(file, position, &record);
    if (!status)
        status = parse_block(&record, max_height, b);
    ridgez_buffer_free(&record.bytes);
    return status;
}

static ridgez_status find_in_tree(const rdz_extent *file, uint64_t position, const char *name,
                                  ridgez_entry *entry)
{
    block b;
    for (unsigned max_height = MAX_HEIGHT;; max_height = b.height - 1) {
        ridgez_status status = read_block(file, position, max_height, &b);
        if (status)
            return status;
        size_t i = rdz_entries_before(b.rows, b.count, name);
        bool exact = i < b.count && strcmp(b.rows[i].name, name) == 0;
        ridgez_buffer_free(&b.inflated);
        if (!exact && (i == 0 || !b.height))
            return RIDGEZ_ERROR_NOT_FOUND;
        position = b.rows[exact ? i : i - 1].position;
        if (!b.height) {
            *entry = (ridgez_entry){name, position, b.rows[i].hash, 0};
            return RIDGEZ_OK;
        }
    }
}

ridgez_status rdz_index_find(const rdz_extent *file, const rdz_root *root, const char *name,
                             ridgez_entry *entry)
{
    ridgez_status status = RIDGEZ_ERROR_NOT_FOUND;
    for (size_t i = root->count; i-- > 0 && status == RIDGEZ_ERROR_NOT_FOUND;)
        status = find_in_tree(file, root->trees[i].top, name, entry);
    return status;
}

/* Loading checks all the order that finding relies on. With it, no block can be read twice. */
typedef struct {
    const rdz_extent *file;
    rdz_table *table;
    uint64_t least_size;     /* of the entries listed so far, which must fit into the file */
    uint64_t least_position; /* of an entry of this tree */
    const char *last_name;   /* in this tree */
} loader;

static ridgez_status load_row(loader *l, const ridgez_entry *row)
{
    l->least_size += LEAST_ENTRY_SIZE + strlen(row->name);
    if (l->least_size > l->file->end || row->position < l->least_position ||
        strcmp(l->last_name, row->name) >= 0)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status status = rdz_table_add(l->table, row);
    if (!status)
        l->last_name = l->table->entries[l->table->count - 1].name;
    return status;
}

/* `link` points to the block, and has no name if that is the top. */
static ridgez_status load_tree(loader *l, const ridgez_entry *link, unsigned max_height)
{
    block b;
    ridgez_status status = read_block(l->file, link->position, max_height, &b);
    if (status)
        return status;
    if (link->name && (b.height != max_height || strcmp(link->name, b.rows[0].name) != 0))
        status = RIDGEZ_ERROR_DAMAGED;
    for (size_t i = 0; i < b.count && !status; i++)
        status = b.height ? load_tree(l, &b.rows[i], b.height - 1) : load_row(l, &b.rows[i]);
    ridgez_buffer_free(&b.inflated);
    return status;
}

static int by_position(const void *first, const void *second)
{
    const ridgez_entry *a = first, *b = second;
    return (a->position > b->position) - (a->position < b->position);
}

static bool has_distinct_records(rdz_table *table)
{
    if (table->count)
        qsort(table->entries, table->count, sizeof *table->entries, by_position);
    for (size_t i = 1; i < table->count; i++)
        if (table->entries[i].position == table->entries[i - 1].position)
            return false;
    return true;
}

ridgez_status rdz_index_load(const rdz_extent *file, const rdz_root *root, rdz_table *table)
{
    loader l = {.file = file, .table = table, .least_position = RDZ_COMMIT_SIZE};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < root->count && !status; i++) {
        size_t before = table->count;
        l.last_name = "";
        status = load_tree(&l, &(ridgez_entry){.position = root->trees[i].top}, MAX_HEIGHT);
        if (!status && table->count - before != root->trees[i].entries)
            status = RIDGEZ_ERROR_DAMAGED;
        l.least_position = root->trees[i].top + 1;
    }
    return status || has_distinct_records(table) ? status : RIDGEZ_ERROR_DAMAGED;
}
