/* Archives with flipped bits, missing bytes, and records made to do harm. */
#include "tests/codec/archive/fixture.h"

#include "codec/archive/scan.h"
#include "lib/base/deflate.h"

#include <string.h>
#include <zlib.h>

enum {
    COUNT = 5
};

static int fd;
static ridgez_buffer whole;

static void pack_some(void)
{
    fd = scratch_file();
    cr_assert(!add_numbered(fd, 0, COUNT));
    whole = file_bytes(fd);
}

static void clean_up(void)
{
    ridgez_buffer_free(&whole);
}

TestSuite(damage, .init = pack_some, .fini = clean_up);

static unsigned count_lost(ridgez_archive *archive)
{
    unsigned lost = 0;
    for (unsigned i = 0; i < COUNT; i++)
        lost += read_numbered(archive, i) != RIDGEZ_OK;
    return lost;
}

static void expect_health(ridgez_archive_health health, unsigned lost)
{
    ridgez_archive *archive = must_open(fd);
    cr_assert_eq(count_lost(archive), lost);
    cr_assert_eq(ridgez_archive_get_health(archive), health);
    ridgez_archive_close(archive);
}

Test(damage, a_flipped_bit_loses_one_entry_or_is_mended)
{
    for (size_t i = 0; i < whole.size; i++) {
        uint8_t bit = (uint8_t)(1 << i % 8);
        whole.data[i] ^= bit;
        set_file_bytes(fd, whole.data, whole.size);
        whole.data[i] ^= bit;
        ridgez_archive *archive = must_open(fd);
        unsigned lost = count_lost(archive);
        bool mended = ridgez_archive_get_health(archive) == RIDGEZ_ARCHIVE_MENDED;
        cr_assert_eq(lost + mended, 1, "byte %zu", i);
        ridgez_archive_close(archive);
        if (mended) {
            cr_assert(!add_numbered(fd, COUNT, 1));
            expect_entries(fd, COUNT + 1);
        }
    }
}

Test(damage, a_cut_keeps_what_lies_before_it_and_is_noticed)
{
    unsigned lost_before = COUNT;
    for (size_t size = 4; size < whole.size; size++) {
        set_file_bytes(fd, whole.data, size);
        ridgez_archive *archive = must_open(fd);
        unsigned lost = count_lost(archive);
        cr_assert_leq(lost, lost_before);
        cr_assert_eq(ridgez_archive_get_health(archive),
                     lost ? RIDGEZ_ARCHIVE_INCOMPLETE : RIDGEZ_ARCHIVE_MENDED);
        lost_before = lost;
        ridgez_archive_close(archive);
        cr_assert(!add_numbered(fd, COUNT - lost, lost));
        expect_entries(fd, COUNT);
    }
    cr_assert_eq(lost_before, 0);
}

static void *count_lost_in_thread(void *archive)
{
    return count_lost(archive) ? NULL : archive;
}

Test(damage, threads_share_one_rebuilding)
{
    ridgez_archive *archive = must_open(fd);
    whole.data[archive->root.trees[0].top + 10] ^= 1;
    set_file_bytes(fd, whole.data, whole.size);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        cr_assert(!pthread_create(&threads[i], NULL, count_lost_in_thread, archive));
    for (int i = 0; i < 4; i++) {
        void *none_lost;
        cr_assert(!pthread_join(threads[i], &none_lost) && none_lost);
    }
    cr_assert_eq(entry_count(archive), COUNT);
    cr_assert_eq(ridgez_archive_get_health(archive), RIDGEZ_ARCHIVE_MENDED);
    ridgez_archive_close(archive);
}

Test(damage, a_cut_just_after_an_earlier_commit_is_noticed)
{
    cr_assert(!add_numbered(fd, COUNT, 1));
    ridgez_buffer longer = file_bytes(fd);
    set_file_bytes(fd, longer.data, whole.size);
    expect_health(RIDGEZ_ARCHIVE_INCOMPLETE, 0);
    ridgez_buffer_free(&longer);
}

Test(damage, entries_are_found_after_bytes_went_missing)
{
    size_t at = RDZ_COMMIT_SIZE + 10;
    memmove(whole.data + at, whole.data + at + 3, whole.size - at - 3);
    set_file_bytes(fd, whole.data, whole.size - 3);
    expect_health(RIDGEZ_ARCHIVE_INCOMPLETE, 1);
}

Test(damage, entries_are_found_without_either_end)
{
    memset(whole.data, 0, RDZ_COMMIT_SIZE);
    set_file_bytes(fd, whole.data, whole.size - 1);
    expect_health(RIDGEZ_ARCHIVE_INCOMPLETE, 0);
    /* It may as well be a tar file that holds an archive. */
    cr_assert_eq(add_numbered(fd, COUNT, 1), RIDGEZ_ERROR_FORMAT);
}

Test(damage, joined_archives_lose_nothing)
{
    int other = scratch_file();
    cr_assert(!add_numbered(other, COUNT, 2));
    ridgez_buffer second = file_bytes(other);
    rdz_writer joined = {0};
    rdz_put_bytes(&joined, whole.data, whole.size);
    rdz_put_bytes(&joined, second.data, second.size);
    set_file_bytes(fd, joined.data, joined.size);
    cr_assert(!add_numbered(fd, COUNT + 2, 1));
    expect_entries(fd, COUNT + 3);
    rdz_writer_free(&joined);
    ridgez_buffer_free(&second);
}

Test(damage, other_files_and_newer_versions_are_told_apart)
{
    ridgez_archive *archive;
    whole.data[7]++;
    uLong crc = crc32(0, whole.data, RDZ_COMMIT_SIZE - 4);
    for (int i = 0; i < 4; i++)
        whole.data[RDZ_COMMIT_SIZE - 1 - i] = (uint8_t)(crc >> 8 * i);
    set_file_bytes(fd, whole.data, whole.size);
    cr_assert_eq(try_open(fd, &archive), RIDGEZ_ERROR_UNSUPPORTED);
    for (size_t size = 0; size < 12; size += 11) {
        set_file_bytes(fd, (const uint8_t *)"P1 2 1 0 1\n", size);
        cr_assert_eq(try_open(fd, &archive), RIDGEZ_ERROR_FORMAT);
    }
    cr_assert_null(archive);
}

Test(damage, references_cannot_loop_or_chain_too_deep)
{
    int crafted = scratch_file();
    rdz_append append;
    cr_assert(!rdz_append_begin(&append, crafted, NULL));
    uint64_t previous = 0;
    for (unsigned i = 0; i <= RIDGEZ_MAX_DEPTH + 1; i++) {
        uint64_t position = append.file.end;
        cr_assert(!append_numbered(&append, i, i ? RDZ_CONDITIONAL : RDZ_ALONE, previous));
        previous = position;
    }
    cr_assert(!append_numbered(&append, 10, RDZ_CONDITIONAL, append.file.end + 100));
    cr_assert(!append_numbered(&append, 11, RDZ_COPY, RDZ_COMMIT_SIZE));
    cr_assert(!rdz_append_commit(&append));
    ridgez_archive *archive = must_open(crafted);
    cr_assert_eq(read_numbered(archive, RIDGEZ_MAX_DEPTH), RIDGEZ_OK);
    cr_assert_eq(read_numbered(archive, RIDGEZ_MAX_DEPTH + 1), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(read_numbered(archive, 10), RIDGEZ_ERROR_NEED_REFERENCE);
    cr_assert_eq(read_numbered(archive, 11), RIDGEZ_ERROR_NEED_REFERENCE);
    ridgez_archive_close(archive);

    cr_assert(!append_numbered(&append, 12, RDZ_CONDITIONAL, append.file.end));
    cr_assert_eq(rdz_append_commit(&append), RIDGEZ_ERROR_IO, "it does not read back");
    rdz_append_end(&append);
}

/* Appends a block whose rows all point to `target`, and gives its position. */
static uint64_t put_block(rdz_writer *file, unsigned height, uint64_t rows, uint64_t claimed_size,
                          uint64_t target)
{
    uint64_t position = file->size;
    rdz_writer plain = {0}, rest = {0};
    for (unsigned i = 1; i <= RDZ_BLOCK_ROWS; i++)
        rdz_put_uint(&plain, i << 8, 2);
    for (unsigned i = 0; i < RDZ_BLOCK_ROWS; i++)
        rdz_put_varint(&plain, position - target);
    for (unsigned i = 0; i < RDZ_BLOCK_ROWS && !height; i++)
        rdz_put_uint(&plain, 0, RDZ_HASH_SIZE);
    ridgez_buffer packed;
    cr_assert(!rdz_deflate(plain.data, plain.size, &packed));
    rdz_put_varint(&rest, rows);
    rdz_put_varint(&rest, claimed_size ? claimed_size : plain.size);
    rdz_put_bytes(&rest, packed.data, packed.size);
    rdz_put_record(file, RDZ_BLOCK, height, &rest);
    ridgez_buffer_free(&packed);
    rdz_writer_free(&plain);
    rdz_writer_free(&rest);
    return position;
}

static void expect_index_refused(unsigned heights, uint64_t rows, uint64_t claimed_size)
{
    static const uint8_t padding[8192]; /* room for the entries of one block */
    rdz_writer file = {0}, root = {0};
    rdz_put_bytes(&file, whole.data, whole.size);
    rdz_put_bytes(&file, padding, sizeof padding);
    uint64_t top = RDZ_COMMIT_SIZE;
    for (unsigned height = 0; height < heights; height++)
        top = put_block(&file, height, rows, claimed_size, top);
    rdz_commit commit = {.root = file.size, .entries = COUNT};
    rdz_put_varint(&root, commit.root - top);
    rdz_put_varint(&root, UINT64_C(1) << 7 * heights);
    rdz_put_record(&file, RDZ_ROOT, 0, &root);
    commit.end = file.size + RDZ_COMMIT_SIZE;
    rdz_put_commit(&file, &commit);
    set_file_bytes(fd, file.data, file.size);
    ridgez_archive *archive = must_open(fd);
    cr_assert_eq(entry_count(archive), COUNT);
    cr_assert_eq(ridgez_archive_get_health(archive), RIDGEZ_ARCHIVE_MENDED);
    ridgez_archive_close(archive);
    rdz_writer_free(&file);
    rdz_writer_free(&root);
}

Test(damage, huge_counts_and_sizes_in_the_index_cost_nothing)
{
    expect_index_refused(8, RDZ_BLOCK_ROWS, 0);
    expect_index_refused(1, UINT64_C(1) << 40, 0);
    expect_index_refused(1, RDZ_BLOCK_ROWS, INT32_MAX);
}

Test(damage, a_file_of_false_heads_is_scanned_to_its_end)
{
    rdz_writer file = {0}, body = {0};
    static const uint8_t zeros[1 << 20];
    rdz_put_bytes(&body, zeros, sizeof zeros);
    rdz_put_record(&file, RDZ_ROOT, 0, &body);
    for (size_t i = 6; i < file.size; i++)
        file.data[i] = file.data[i - 6];
    rdz_put_bytes(&file, zeros, sizeof zeros);
    size_t junk = file.size;
    rdz_put_bytes(&file, whole.data, whole.size);
    set_file_bytes(fd, file.data, file.size);
    rdz_table table = {0};
    uint64_t damaged;
    cr_assert(!rdz_scan(&(rdz_extent){fd, file.size}, 0, &table, &damaged));
    cr_assert(table.count == COUNT && damaged == junk);
    rdz_table_free(&table);
    rdz_writer_free(&file);
    rdz_writer_free(&body);
}
