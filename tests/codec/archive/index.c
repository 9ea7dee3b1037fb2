/* Finding entries, after one pack and after many adds. */
#include "tests/codec/archive/fixture.h"

#include "lib/base/integer.h"

Test(index, sizes_around_a_block)
{
    const unsigned counts[] = {0, 1, RDZ_BLOCK_ROWS, RDZ_BLOCK_ROWS + 1, 3 * RDZ_BLOCK_ROWS + 5};
    for (size_t i = 0; i < RDZ_COUNT(counts); i++) {
        int fd = scratch_file();
        cr_assert_eq(add_numbered(fd, 0, counts[i]), RIDGEZ_OK);
        expect_entries(fd, counts[i]);
    }
}

Test(index, finding_reads_no_more_than_a_path_through_three_heights)
{
    enum {
        COUNT = RDZ_BLOCK_ROWS * RDZ_BLOCK_ROWS + 1
    };
    int fd = scratch_file();
    rdz_append append;
    ridgez_status status = rdz_append_begin(&append, fd, NULL);
    for (unsigned i = 0; i < COUNT && !status; i++) {
        test_name name = name_of(i);
        status = rdz_append_entry(&append, &(rdz_entry_record){.entry = {name.text, 0, i},
                                                               .data = (const uint8_t *)"no stream",
                                                               .data_size = 9});
    }
    cr_assert(!status && !rdz_append_commit(&append));
    rdz_append_end(&append);
    ridgez_archive *archive = must_open(fd);
    ridgez_entry entry;
    for (unsigned i = 0; i < COUNT; i += 97)
        cr_assert(!ridgez_archive_find(archive, name_of(i).text, &entry) && entry.hash == i);
    const char *absent[] = {"", "!", "5/print-", "~"};
    for (size_t i = 0; i < RDZ_COUNT(absent); i++)
        cr_assert_eq(ridgez_archive_find(archive, absent[i], &entry), RIDGEZ_ERROR_NOT_FOUND);
    cr_assert(!archive->has_table);
    cr_assert_eq(entry_count(archive), COUNT);
    cr_assert(!archive->rebuilt);
    ridgez_archive_close(archive);
}

Test(index, many_small_adds_leave_few_trees_and_few_bytes)
{
    enum {
        ADDS = 500,
        MAX_TREES = 9, /* each is at most half of the one before */
        MAX_BYTES_PER_ADD = 200
    };
    int fd = scratch_file();
    int at_once = scratch_file();
    for (unsigned i = 0; i < ADDS; i++)
        cr_assert_eq(add_numbered(fd, i, 1), RIDGEZ_OK);
    expect_entries(fd, ADDS);
    cr_assert_eq(add_numbered(at_once, 0, ADDS), RIDGEZ_OK);
    ridgez_archive *archive = must_open(fd);
    ridgez_archive *packed = must_open(at_once);
    cr_assert_leq(archive->root.count, MAX_TREES);
    cr_assert_lt(archive->file.end - packed->file.end, ADDS * MAX_BYTES_PER_ADD);
    ridgez_archive_close(archive);
    ridgez_archive_close(packed);
}

Test(index, the_last_entry_of_a_name_is_the_current_one)
{
    int fd = scratch_file();
    cr_assert(!add_numbered(fd, 0, 20));
    ridgez_archive *before = must_open(fd);
    cr_assert(!add_numbered(fd, 5, 1));
    expect_entries(fd, 20);
    ridgez_archive *after = must_open(fd);
    /* The first round searches the index. Counting then loads the table, for the second. */
    for (int listed = 0; listed < 2; listed++) {
        ridgez_entry entry;
        cr_assert(!ridgez_archive_find(after, name_of(5).text, &entry));
        cr_assert_geq(entry.position, before->file.end);
        cr_assert_eq(entry_count(after), 20);
    }
    cr_assert_eq(read_numbered(before, 5), RIDGEZ_OK);
    ridgez_archive_close(before);
    ridgez_archive_close(after);
}

Test(index, attributes_come_back)
{
    int fd = scratch_file();
    cr_assert(!add_numbered(fd, 7, 1));
    ridgez_archive *archive = must_open(fd);
    test_name name = name_of(7);
    ridgez_entry entry;
    ridgez_entry_info info;
    cr_assert(!ridgez_archive_find(archive, name.text, &entry));
    cr_assert(!ridgez_archive_inspect(archive, &entry, &info));
    cr_assert(info.attributes.seconds == -7000 && info.attributes.nanoseconds == 7);
    cr_assert_eq(info.attributes.mode, 0640);
    cr_assert(info.width == 16 && info.height == 4 && info.pages == 1);
    cr_assert(!info.depth && !info.copy && !*info.reference);
    ridgez_archive_close(archive);
}
