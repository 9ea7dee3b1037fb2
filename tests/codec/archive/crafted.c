/* Archives whose checksums are right, but whose records break the rules or are made to do harm. */
#include "tests/codec/archive/fixture.h"

#include "codec/archive/read/scan.h"
#include "lib/base/bytes.h"

#include <string.h>

enum {
    COUNT = 4,
    HEIGHTS = 8, /* the most that a tree may have */
    /* Values that the format does not use. */
    UNUSED_TYPE = 15,
    ALL_EXTRA_BITS = (1 << 12) - 1
};

/* Each test starts with a sound archive, and puts an index of its own after it. */
static int fd;
static ridgez_archive *sound;
static const ridgez_entry *entries;
static rdz_writer file;

static void pack_some(void)
{
    fd = scratch_file();
    cr_assert(!add_numbered(fd, 0, COUNT));
    sound = must_open(fd);
    cr_assert(!ridgez_archive_list(sound, &entries, &(size_t){0}));
    ridgez_buffer bytes = file_bytes(fd);
    file = (rdz_writer){bytes.data, bytes.size, bytes.size, false};
}

static void clean_up(void)
{
    ridgez_archive_close(sound);
    rdz_writer_free(&file);
}

TestSuite(crafted, .init = pack_some, .fini = clean_up);

/* What a block states as its number of rows and its inflated size. 0 stands for the true value. */
typedef struct {
    uint64_t rows, size;
} false_counts;

/* Appends a block to the file, and returns the row that would point to it. */
static ridgez_entry put_block(unsigned height, const ridgez_entry *rows, size_t count,
                              false_counts stated)
{
    uint64_t position = file.size;
    rdz_writer columns = {0};
    rdz_writer content = {0};
    for (size_t i = 0; i < count; i++)
        rdz_put_bytes(&columns, rows[i].name, strlen(rows[i].name) + 1);
    for (size_t i = 0; i < count; i++)
        rdz_put_varint(&columns, position - rows[i].position);
    for (size_t i = 0; i < count && !height; i++)
        rdz_put_uint(&columns, rows[i].hash, RDZ_HASH_SIZE);
    ridgez_buffer packed;
    cr_assert(!rdz_deflate(columns.data, columns.size, &packed));
    rdz_put_varint(&content, stated.rows ? stated.rows : count);
    rdz_put_varint(&content, stated.size ? stated.size : columns.size);
    rdz_put_bytes(&content, packed.data, packed.size);
    rdz_put_record(&file, RDZ_RECORD_BLOCK, height, &content);
    ridgez_buffer_free(&packed);
    rdz_writer_free(&columns);
    rdz_writer_free(&content);
    return (ridgez_entry){.name = rows->name, .position = position};
}

static ridgez_entry put_leaf(size_t first, size_t count)
{
    return put_block(0, entries + first, count, (false_counts){0});
}

/* Appends a root to the file, and returns the commit that would close its batch. */
static rdz_commit put_root(const rdz_root *root, unsigned extra)
{
    rdz_commit commit = {.version = RDZ_ARCHIVE_VERSION, .root = file.size, .entries = COUNT};
    rdz_writer content = {0};
    for (size_t i = 0; i < root->count; i++) {
        rdz_put_varint(&content, commit.root - root->trees[i].top);
        rdz_put_varint(&content, root->trees[i].entries);
    }
    rdz_put_record(&file, RDZ_RECORD_ROOT, extra, &content);
    rdz_writer_free(&content);
    commit.end = file.size + RDZ_COMMIT_SIZE;
    return commit;
}

/* Closes the batch, and tells whether a reader then uses its index. Either way, every entry must be
 * readable. */
static bool is_trusted(rdz_commit commit)
{
    rdz_put_commit(&file, &commit);
    set_file_bytes(fd, file.data, file.size);
    ridgez_archive *archive = must_open(fd);
    cr_assert_eq(entry_count(archive), COUNT);
    for (unsigned i = 0; i < COUNT; i++)
        cr_assert_eq(read_numbered(archive, i), RIDGEZ_OK);
    bool trusted = ridgez_archive_get_health(archive) == RIDGEZ_ARCHIVE_SOUND;
    ridgez_archive_close(archive);
    return trusted;
}

static bool trusts_tree(ridgez_entry top, uint64_t count)
{
    return is_trusted(put_root(&(rdz_root){.count = 1, .trees = {{top.position, count}}}, 0));
}

static bool trusts_branch(unsigned height, ridgez_entry first, ridgez_entry second)
{
    return trusts_tree(put_block(height, (ridgez_entry[]){first, second}, 2, (false_counts){0}),
                       COUNT);
}

Test(crafted, an_index_that_would_mislead_a_search_is_rebuilt)
{
    ridgez_entry low = put_leaf(0, 2);
    ridgez_entry high = put_leaf(2, 2);
    cr_assert(trusts_branch(1, low, high));
    cr_assert(!trusts_branch(2, low, high), "a height is left out");
    cr_assert(
        !trusts_branch(1, low, (ridgez_entry){.name = entries[3].name, .position = high.position}),
        "a row has another name than its block");
    ridgez_entry outer =
        put_block(0, (ridgez_entry[]){entries[0], entries[3]}, 2, (false_counts){0});
    cr_assert(!trusts_branch(1, outer, put_leaf(1, 2)), "the names of two blocks overlap");
}

/* A writer assumes that entries before a tree's top block are in that tree or an older one. If this
 * index were trusted, the next add could leave the newer tree's entries out. */
Test(crafted, a_tree_cannot_list_what_lies_before_the_one_before_it)
{
    ridgez_entry low = put_leaf(0, 2);
    ridgez_entry high = put_leaf(2, 2);
    cr_assert(!is_trusted(
        put_root(&(rdz_root){.count = 2, .trees = {{low.position, 2}, {high.position, 2}}}, 0)));
}

/* The next add would take such a root for part of an unfinished batch, and cut it off. */
Test(crafted, a_root_cannot_lie_past_the_end)
{
    rdz_commit commit = put_root(&sound->root, 0);
    commit.end = sound->commit.end;
    rdz_writer first = {0};
    rdz_put_commit(&first, &commit);
    memcpy(file.data, first.data, first.size);
    rdz_writer_free(&first);
    set_file_bytes(fd, file.data, file.size);
    cr_assert_eq(add_numbered(fd, COUNT, 1), RIDGEZ_ERROR_INCOMPLETE);
    ridgez_buffer after = file_bytes(fd);
    cr_assert(after.size == file.size && !memcmp(after.data, file.data, file.size));
    ridgez_buffer_free(&after);
}

Test(crafted, unused_bits_are_refused_and_unused_kinds_are_passed_over)
{
    cr_assert(!is_trusted(put_root(&sound->root, RDZ_MAX_PATTERNS + 1)));

    rdz_put_record(&file, (rdz_record_type)UNUSED_TYPE, ALL_EXTRA_BITS, &(rdz_writer){0});
    cr_assert(is_trusted(put_root(&sound->root, 0)));
    rdz_scan_result found = {0};
    cr_assert(!rdz_scan(&(rdz_extent){fd, file.size}, 0, &found) && !found.damaged_bytes);
}

Test(crafted, huge_counts_and_sizes_in_the_index_cost_nothing)
{
    cr_assert(trusts_tree(put_leaf(0, COUNT), COUNT));
    cr_assert(!trusts_tree(put_leaf(0, COUNT), UINT64_MAX));
    cr_assert(!trusts_tree(put_block(0, entries, COUNT, (false_counts){.rows = UINT64_C(1) << 40}),
                           COUNT));
    cr_assert(!trusts_tree(put_block(0, entries, COUNT, (false_counts){.size = INT32_MAX}), COUNT));
}

/* All 128 rows of each block point to the one block below, so 8 blocks claim 2^56 entries. */
Test(crafted, blocks_cannot_be_shared)
{
    static const uint8_t padding[8192]; /* room for the entries of one block */
    rdz_put_bytes(&file, padding, sizeof padding);
    char names[RDZ_BLOCK_ROWS][2];
    ridgez_entry rows[RDZ_BLOCK_ROWS];
    ridgez_entry top = *entries;
    for (unsigned height = 0; height < HEIGHTS; height++) {
        for (int i = 0; i < RDZ_BLOCK_ROWS; i++) {
            memcpy(names[i], (uint8_t[]){(uint8_t)(i + 1), 0}, 2);
            rows[i] = (ridgez_entry){.name = names[i], .position = top.position};
        }
        top = put_block(height, rows, RDZ_BLOCK_ROWS, (false_counts){0});
    }
    cr_assert(!trusts_tree(top, UINT64_C(1) << 56));
}

Test(crafted, rows_cannot_share_a_record)
{
    ridgez_entry rows[COUNT];
    for (int i = 0; i < COUNT; i++)
        rows[i] = (ridgez_entry){.name = entries[i].name, .position = entries[0].position};
    cr_assert(!trusts_tree(put_block(0, rows, COUNT, (false_counts){0}), COUNT));
}

/* Each record is valid, and holds the next one as its data. The time to read them all would grow
 * with the square of the file's size. */
Test(crafted, records_within_records_are_not_all_read)
{
    enum {
        NESTED = 100
    };
    rdz_writer inner = {0};
    size_t sizes[NESTED];
    for (int i = 0; i < NESTED; i++) {
        rdz_writer outer = {0};
        rdz_put_entry(&outer, &(rdz_entry_record){.entry.name = "folder/",
                                                  .type = RDZ_RECORD_FOLDER,
                                                  .data = inner.data,
                                                  .data_size = inner.size});
        rdz_writer_free(&inner);
        inner = outer;
        sizes[i] = outer.size;
    }
    rdz_put_bytes(&file, inner.data, inner.size);
    set_file_bytes(fd, file.data, file.size);
    ridgez_archive *archive = must_open(fd);
    int read = 0;
    for (int i = NESTED - 1; i >= 0; i--) {
        size_t end = file.size - (size_t)(NESTED - 1 - i) * RDZ_CRC_SIZE;
        ridgez_entry entry = {.name = "folder/", .position = end - sizes[i]};
        read += !ridgez_archive_inspect(archive, &entry, &(ridgez_entry_info){0});
    }
    cr_assert(read >= 3 && read < 10, "%d", read);
    ridgez_archive_close(archive);
    rdz_writer_free(&inner);
}

Test(crafted, references_cannot_loop_or_chain_too_deep)
{
    set_file_bytes(fd, NULL, 0);
    rdz_append append;
    cr_assert(!rdz_append_begin(&append, fd, NULL));
    uint64_t previous = 0;
    for (unsigned i = 0; i <= RIDGEZ_MAX_DEPTH + 1; i++) {
        uint64_t position = append.file.end;
        rdz_record_type type = i == 0 ? RDZ_RECORD_ALONE : RDZ_RECORD_CONDITIONAL;
        cr_assert(!append_numbered(&append, i, type, previous));
        previous = position;
    }
    /* The reference of 10 lies ahead of it, and that of 11 has other pixels. */
    cr_assert(!append_numbered(&append, 10, RDZ_RECORD_CONDITIONAL, append.file.end + 100));
    cr_assert(!append_numbered(&append, 11, RDZ_RECORD_COPY, RDZ_COMMIT_SIZE));
    cr_assert(!rdz_append_commit(&append));
    ridgez_archive *archive = must_open(fd);
    cr_assert_eq(read_numbered(archive, RIDGEZ_MAX_DEPTH), RIDGEZ_OK);
    cr_assert_eq(read_numbered(archive, RIDGEZ_MAX_DEPTH + 1), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(read_numbered(archive, 10), RIDGEZ_ERROR_NEED_REFERENCE);
    cr_assert_eq(read_numbered(archive, 11), RIDGEZ_ERROR_NEED_REFERENCE);
    ridgez_archive_close(archive);

    /* This entry is its own reference. */
    cr_assert(!append_numbered(&append, 12, RDZ_RECORD_CONDITIONAL, append.file.end));
    cr_assert_eq(rdz_append_commit(&append), RIDGEZ_ERROR_IO, "it does not read back");
    rdz_append_end(&append);
}

/* A megabyte of valid heads, each claiming a body of a megabyte, lies before a sound archive. */
Test(crafted, a_file_of_false_heads_is_scanned_to_its_end)
{
    enum {
        HEAD_SIZE = 6
    };
    ridgez_buffer whole = file_bytes(fd);
    rdz_writer body = {0};
    file.size = 0;
    static const uint8_t zeros[1 << 20];
    rdz_put_bytes(&body, zeros, sizeof zeros);
    rdz_put_record(&file, RDZ_RECORD_ROOT, 0, &body);
    for (size_t i = HEAD_SIZE; i < file.size; i++)
        file.data[i] = file.data[i - HEAD_SIZE];
    rdz_put_bytes(&file, zeros, sizeof zeros);
    size_t junk = file.size;
    rdz_put_bytes(&file, whole.data, whole.size);
    set_file_bytes(fd, file.data, file.size);
    rdz_table table = {0};
    rdz_scan_result found = {.table = &table};
    cr_assert(!rdz_scan(&(rdz_extent){fd, file.size}, 0, &found));
    cr_assert(table.count == COUNT && found.damaged_bytes == junk);
    rdz_table_free(&table);
    ridgez_buffer_free(&whole);
    rdz_writer_free(&body);
}
