/* ARCHIVES: commits and the index. Only a finished and undamaged archive is opened. */
#include "record.h"
#include <string.h>

enum {
    COMMIT_SIZE = 28
};

typedef struct {
    Int end, root, entries;
} Commit;

/* A row at height 0. */
typedef struct {
    const char *name;
    Int position, hash;
} Row;

typedef struct {
    Row *rows;
    Int count, capacity;
} Rows;

static Commit commit_at(Bytes file, Int position)
{
    file.at = position;
    require(memcmp(take(&file, 7).data, "\x8ARZA\r\n\x1A", 7) == 0, "not a commit");
    Int version = take_unsigned(&file, 8);
    require(version >= 1 && version <= 3, "a commit of an unknown version");
    Commit commit;
    commit.end = take_unsigned(&file, 48);
    commit.root = take_unsigned(&file, 48);
    commit.entries = take_unsigned(&file, 32);
    take_crc(&file, position, 32, "a commit's CRC fails");
    require(COMMIT_SIZE <= commit.root && commit.root + COMMIT_SIZE < commit.end &&
                record_at(file, commit.root).end <= commit.end - COMMIT_SIZE,
            "a commit's root is out of place");
    return commit;
}

/* Appends the rows at height 0 under a block. */
static void list_block(Bytes file, Record block, Rows *out)
{
    Int height = block.extra;
    require(block.kind == BLOCK && height <= 7, "not a block");
    Int count = take_varint_in(&block.content, 1, 128);
    Int size = take_varint_in(&block.content, 0, 526208);
    Bytes in = inflated(take_rest(&block.content), size);
    Row rows[128] = {{0}};
    for (Int i = 0; i < count; i++)
        rows[i].name = take_name(&in);
    for (Int i = 0; i < count; i++)
        rows[i].position = take_distance(&in, &block);
    for (Int i = 0; i < count; i++)
        if (height == 0) {
            rows[i].hash = take_unsigned(&in, 24);
            require(out->count < out->capacity, "a tree has more rows than the root says");
            out->rows[out->count++] = rows[i];
        } else {
            Record lower = record_at(file, rows[i].position);
            require(lower.extra == height - 1, "a block has the wrong height");
            Int first = out->count;
            list_block(file, lower, out);
            require(strcmp(out->rows[first].name, rows[i].name) == 0, "a row misnames its block");
        }
    require(in.at == in.size, "bytes follow a block's rows");
}

/* Returns the number of trees, oldest first. */
static Int list_trees(Bytes file, Record root, Rows trees[40])
{
    Int count = 0, earlier_top = 0;
    while (root.content.at < root.content.size) {
        require(count < 40, "too many trees");
        Int top = take_distance(&root.content, &root);
        Int size = take_varint_in(&root.content, 1, file.size);
        Rows tree = {allocate(size, sizeof(Row)), 0, size};
        list_block(file, record_at(file, top), &tree);
        require(tree.count == size, "a tree has fewer rows than the root says");
        for (Int i = 0; i < size; i++) {
            require(i == 0 || strcmp(tree.rows[i - 1].name, tree.rows[i].name) < 0,
                    "names do not ascend");
            require(tree.rows[i].position > earlier_top, "an entry lies before its tree");
        }
        trees[count++] = tree;
        earlier_top = top;
    }
    return count;
}

static const Row *find(const Rows *trees, Int count, const char *name)
{
    for (Int t = count - 1; t >= 0; t--)
        for (Int i = 0; i < trees[t].count; i++)
            if (strcmp(trees[t].rows[i].name, name) == 0)
                return &trees[t].rows[i];
    refuse("the index lacks a name");
}

/* Reaches the checksums that the index no longer leads to, and holds the index to the entries. */
static void check_every_record(Bytes file, const Rows *trees, Int count)
{
    Int entries = 0;
    for (Int at = COMMIT_SIZE; at < file.size;) {
        if (file.data[at] == 0x8A) {
            Commit commit = commit_at(file, at);
            at += COMMIT_SIZE;
            require(commit.end == at && commit.entries == entries, "a commit miscounts");
            continue;
        }
        Record record = record_at(file, at);
        if (is_entry(record.kind)) {
            require(find(trees, count, name_of_entry(record))->position >= at,
                    "the index leads to a replaced entry");
            entries++;
        }
        if (record.kind == PARITY)
            check_piece(file, record);
        at = record.end;
    }
}

Entry *decode_archive(Bytes file, Supplies supplies)
{
    Commit commit = commit_at(file, 0);
    require(commit.end == file.size &&
                memcmp(file.data, file.data + file.size - COMMIT_SIZE, COMMIT_SIZE) == 0,
            "the first commit is no copy of the last");
    Rows trees[40];
    Record root = record_at(file, commit.root);
    Patterns patterns;
    take_patterns(file, &root, &patterns);
    Int count = list_trees(file, root, trees);
    check_every_record(file, trees, count);

    Entry *first = NULL, **next = &first;
    for (Int t = 0; t < count; t++)
        for (const Row *row = trees[t].rows; row < trees[t].rows + trees[t].count; row++)
            if (find(trees, count, row->name) == row) {
                Entry *entry = decode_entry(file, row->position, &patterns, supplies);
                require(strcmp(entry->name, row->name) == 0 && entry->hash == row->hash,
                        "a row disagrees with its entry");
                *next = entry;
                next = &entry->next;
            }
    return first;
}
