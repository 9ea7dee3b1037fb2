/* Archives that mend themselves. Their entries are files of random bytes, which are quick to store,
 * and which only the parity can bring back. */
#include "codec/archive/parity/parity.h"
#include "lib/base/random.h"
#include "tests/codec/archive/fixture.h"
#include "tests/faults/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_FILES = 200,
    BLOCK = 4096,
    ALL_LOST = MAX_FILES + 1
};

static const char *path;
static ridgez_buffer files[MAX_FILES];
static unsigned file_count;
static ridgez_buffer whole; /* the sound archive */
static uint8_t *spoilt;     /* a copy of it, for a test to damage */
static rdz_random chance;

/* The bytes that the disk refuses to read, in whichever file is the archive at first. */
static rdz_range bad_blocks;
static ino_t bad_file;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread(int fd, void *data, size_t size, off_t position)
{
    struct stat file;
    if ((uint64_t)position < bad_blocks.end && position + size > bad_blocks.start &&
        !fstat(fd, &file) && file.st_ino == bad_file) {
        errno = EIO;
        return -1;
    }
    return REAL_LARGE(pread)(fd, data, size, position);
}

static void refuse_blocks(size_t first, size_t count)
{
    struct stat file;
    cr_assert(!stat(path, &file));
    bad_file = file.st_ino;
    bad_blocks = (rdz_range){first * BLOCK, (first + count) * BLOCK};
}

static void begin(void)
{
    path = make_folder();
    chance = (rdz_random){1};
}

static void clean_up(void)
{
    for (unsigned i = 0; i < file_count; i++)
        ridgez_buffer_free(&files[i]);
    ridgez_buffer_free(&whole);
    free(spoilt);
    remove_folder();
}

TestSuite(parity, .init = begin, .fini = clean_up);

static void keep_bytes(void)
{
    const int fd = open(path, O_RDONLY);
    ridgez_buffer_free(&whole);
    whole = file_bytes(fd);
    close(fd);
    free(spoilt);
    spoilt = malloc(whole.size);
    memcpy(spoilt, whole.data, whole.size);
}

/* Adds so many files in one commit. */
static void add_files(unsigned count, size_t size, int parity)
{
    ridgez_source sources[MAX_FILES];
    test_name names[MAX_FILES];
    for (unsigned i = 0; i < count; i++, file_count++) {
        ridgez_buffer *file = &files[file_count];
        *file = (ridgez_buffer){malloc(size), size};
        for (size_t j = 0; j < size; j++)
            file->data[j] = (uint8_t)rdz_random_below(&chance, 256);
        names[i] = name_of(file_count);
        sources[i] = (ridgez_source){.name = names[i].text, .file = file};
    }
    cr_assert(
        !change_archive(path, &(ridgez_archive_options){.parity = parity}, NULL, sources, count));
    keep_bytes();
}

/* Makes the first bytes of the damaged copy the archive, and then mends that copy. */
static void publish(size_t size)
{
    const int fd = open(path, O_WRONLY);
    set_file_bytes(fd, spoilt, size);
    close(fd);
    memcpy(spoilt, whole.data, whole.size);
}

static bool gather(void *context, const uint8_t *data, size_t size)
{
    rdz_put_bytes(context, data, size);
    return true;
}

/* A wrong byte in a file that is said to be right fails the test. */
static bool comes_back(ridgez_archive *archive, unsigned number)
{
    const test_name name = name_of(number);
    ridgez_entry entry;
    rdz_writer bytes = {0};
    const bool is_read = !ridgez_archive_find(archive, name.text, &entry) &&
                         !ridgez_archive_read_file(archive, &entry, NULL, gather, &bytes);
    if (is_read)
        cr_assert(bytes.size == files[number].size &&
                  !memcmp(bytes.data, files[number].data, bytes.size));
    rdz_writer_free(&bytes);
    return is_read;
}

static unsigned count_lost(void)
{
    ridgez_archive *archive;
    if (ridgez_archive_open(path, &archive))
        return ALL_LOST;
    unsigned lost = 0;
    for (unsigned i = 0; i < file_count; i++)
        lost += !comes_back(archive, i);
    ridgez_archive_close(archive);
    return lost;
}

static ridgez_status check(bool quick, ridgez_archive_report *report)
{
    ridgez_archive *archive;
    cr_assert(!ridgez_archive_open(path, &archive));
    ridgez_status status =
        ridgez_archive_check(archive, &(ridgez_archive_options){.quick = quick}, report);
    ridgez_archive_close(archive);
    return status;
}

static void repair(void)
{
    cr_assert(!change_archive(path, &(ridgez_archive_options){.repair = true}, NULL, NULL, 0));
}

static void spoil_run(size_t start, size_t size, bool with_zeros)
{
    for (size_t i = start; i < start + size && i < whole.size; i++)
        spoilt[i] = with_zeros ? 0 : spoilt[i] ^ (1 + rdz_random_below(&chance, 255));
}

static void expect_any_block_to_be_mended(size_t step)
{
    for (size_t start = 0; start < whole.size; start += step) {
        spoil_run(start, BLOCK, start / step % 2);
        publish(whole.size);
        cr_assert_eq(count_lost(), 0, "from byte %zu", start);
        cr_assert_eq(check(true, NULL), RIDGEZ_ERROR_DAMAGED, "from byte %zu", start);
    }
}

Test(parity, a_large_archive_survives_the_loss_of_any_block)
{
    add_files(5, 41000, 0);
    expect_any_block_to_be_mended(1777);
}

Test(parity, so_does_one_that_has_grown_by_small_adds)
{
    for (int i = 0; i < 24; i++) {
        const size_t before = whole.size;
        const size_t size = i < 18 ? 12000 : 1 + 300 * (size_t)(i - 18);
        add_files(1, size, 0);
        cr_assert_leq(whole.size - before, size + 16000);
    }
    expect_any_block_to_be_mended(2311);
}

Test(parity, a_long_run_a_cut_and_scattered_bytes_are_mended)
{
    add_files(3, 1000000, 0);
    const size_t run = whole.size / 105;
    for (int trial = 0; trial < 4; trial++) {
        spoil_run(rdz_random_below(&chance, (uint32_t)whole.size), run, false);
        publish(whole.size);
        cr_assert_eq(count_lost(), 0);
        for (int i = 0; i < 100; i++)
            spoil_run(rdz_random_below(&chance, (uint32_t)whole.size), 1, false);
        publish(whole.size);
        cr_assert_eq(count_lost(), 0);
    }
    spoil_run(123456, 19 * whole.size / 1000, true); /* zeros count as erasures */
    publish(whole.size);
    cr_assert_eq(count_lost(), 0);
    spoil_run(123456, run / 2, false);
    publish(whole.size - run);
    cr_assert_eq(count_lost(), 0);
}

Test(parity, any_wrong_byte_is_noticed_and_repair_gives_the_archive_back)
{
    add_files(3, 100, 0);
    for (size_t i = 0; i < whole.size; i++) {
        spoil_run(i, 1, false);
        publish(whole.size);
        cr_assert_eq(check(i % 2, NULL), RIDGEZ_ERROR_DAMAGED, "byte %zu", i);
        if (i % 8)
            continue;
        repair();
        cr_assert_eq(check(false, NULL), RIDGEZ_OK);
        cr_assert_eq(count_lost(), 0);
    }
}

/* Each entry that the damage has not touched must come back, as it would without parity. */
Test(parity, too_much_damage_costs_only_the_entries_that_it_touches)
{
    const size_t size = 5000;
    add_files(60, size, 0);
    for (int trial = 0; trial < 30; trial++) {
        const size_t run = 9000 + rdz_random_below(&chance, 100000);
        spoil_run(1000 + rdz_random_below(&chance, 150000), run, trial % 2);
        publish(whole.size);
        const unsigned lost = count_lost();
        cr_assert(lost > 0 && lost <= run / size + 2, "%u lost to %zu bytes", lost, run);
        ridgez_archive_report quick, full;
        check(true, &quick);
        check(false, &full);
        cr_assert(quick.lost == lost && full.lost == lost);
    }
}

Test(parity, the_report_tells_how_much_is_used_up)
{
    add_files(4, 250000, 0);
    ridgez_archive_report report;
    cr_assert_eq(check(true, &report), RIDGEZ_OK);
    cr_expect(report.parity_bytes >= 20000 && report.parity_bytes < 20500);
    cr_expect(!report.unprotected_bytes && !report.mended_bytes && report.parity_used == 0);
    spoil_run(300000, 5000, false);
    publish(whole.size);
    cr_assert_eq(check(true, &report), RIDGEZ_ERROR_DAMAGED);
    cr_expect(report.mended_bytes == 5000 && report.corrected == 1 && report.lost == 0);
    cr_expect_float_eq(report.parity_used, 0.5, 0.01);
    spoil_run(300000, 10100, false);
    publish(whole.size);
    cr_assert_eq(check(true, &report), RIDGEZ_ERROR_DAMAGED);
    cr_expect(report.lost == 1 && report.parity_used == 1);
}

static uint64_t parity_percent(void)
{
    ridgez_archive_report report;
    cr_assert_eq(check(true, &report), RIDGEZ_OK);
    keep_bytes();
    return 100 * report.parity_bytes / (whole.size - report.parity_bytes);
}

Test(parity, an_archive_keeps_its_share_until_another_is_asked_for)
{
    add_files(2, 300000, 10);
    add_files(1, 300000, 0);
    cr_expect_eq(parity_percent(), 10);
    ridgez_archive *archive;
    cr_assert(!ridgez_archive_open(path, &archive));
    spoil_run(archive->commit.root, 8, false);
    ridgez_archive_close(archive);
    publish(whole.size);
    repair();
    cr_expect_eq(parity_percent(), 10);
    uint8_t *records = spoilt + RDZ_COMMIT_SIZE;
    memmove(records + 1, records, whole.size - RDZ_COMMIT_SIZE - 1);
    publish(whole.size);
    repair();
    cr_expect_eq(parity_percent(), 10);

    add_files(0, 0, RIDGEZ_PARITY_NONE);
    cr_assert(!change_archive(path, NULL, name_of(--file_count).text, NULL, 0));
    ridgez_buffer_free(&files[file_count]);
    cr_expect_eq(parity_percent(), 0);
    add_files(0, 0, 1);
    cr_expect_eq(parity_percent(), 1);
    add_files(0, 0, 50);
    cr_expect_eq(parity_percent(), 50);
    cr_expect_eq(count_lost(), 0);
    cr_expect_eq(change_archive(path, &(ridgez_archive_options){.parity = 101}, NULL, NULL, 0),
                 RIDGEZ_ERROR_ARGUMENT);
}

/* With 100%, the checks could give back a whole entry. None that were made with it may remain. */
Test(parity, erasing_an_entry_leaves_none_of_its_parity)
{
    add_files(1, 3000, 100);
    add_files(1, 3000, 0);
    cr_assert(!change_archive(path, NULL, name_of(0).text, NULL, 0));
    ridgez_archive_report report;
    cr_assert_eq(check(true, &report), RIDGEZ_OK);
    keep_bytes();
    cr_expect(report.unprotected_bytes == 0 && whole.size < 6600, "%zu bytes", whole.size);
}

Test(parity, zeros_after_the_end_are_no_damage)
{
    add_files(2, 110000, 0);
    for (int first_block_lost = 0; first_block_lost < 2; first_block_lost++) {
        spoil_run(0, first_block_lost ? BLOCK : 0, true);
        publish(whole.size);
        cr_assert(!truncate(path, (off_t)whole.size + 20000));
        ridgez_archive_report report;
        cr_expect_eq(check(false, &report), first_block_lost ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK);
        cr_expect(report.unfinished_bytes == 0 && report.health != RIDGEZ_ARCHIVE_INCOMPLETE);
        cr_expect_eq(count_lost(), 0);
    }
    publish(whole.size);
    cr_assert(!truncate(path, (off_t)whole.size + 20000));
    add_files(1, 100, 0);
    cr_expect_eq(check(false, NULL), RIDGEZ_OK);
    cr_expect_eq(count_lost(), 0);
}

Test(parity, any_block_that_the_disk_refuses_is_mended)
{
    add_files(5, 41000, 0);
    add_files(1, 100, 0);
    for (size_t block = 0; block * BLOCK < whole.size; block++) {
        publish(whole.size);
        refuse_blocks(block, 1);
        cr_assert_eq(count_lost(), 0, "block %zu", block);
        cr_assert_eq(check(block % 2, NULL), RIDGEZ_ERROR_DAMAGED, "block %zu", block);
        repair();
        cr_assert_eq(check(false, NULL), RIDGEZ_OK);
        cr_assert_eq(count_lost(), 0);
        bad_file = 0;
    }
}

/* The disk may recover, so a repair must not drop the entry. */
Test(parity, refused_blocks_that_are_past_mending_are_no_loss)
{
    for (int parity = RIDGEZ_PARITY_NONE; parity <= 2; parity += 3) {
        add_files(parity < 0 ? 10 : 0, 41000, parity);
        spoil_run(1000, 1, false);
        publish(whole.size);
        refuse_blocks(22, 5);
        cr_expect_eq(count_lost(), 1);
        for (int quick = 0; quick < 2; quick++) {
            ridgez_archive_report report;
            cr_expect_eq(check(quick, &report), RIDGEZ_ERROR_IO);
            cr_expect(report.lost == 0 && report.corrected == 1);
        }
        const ridgez_archive_options repairing = {.repair = true};
        cr_expect_eq(change_archive(path, &repairing, NULL, NULL, 0), RIDGEZ_ERROR_IO);
        bad_file = 0;
        cr_expect_eq(count_lost(), 0);
    }
}

Test(parity, a_refused_block_that_no_entry_needs_does_not_hinder_a_repair)
{
    /* The file is sized so that the last block holds just the parity and the commit. */
    ridgez_archive_report report;
    add_files(1, 8 * BLOCK, 0);
    cr_assert_eq(check(true, &report), RIDGEZ_OK);
    const size_t overhead = whole.size - RDZ_COMMIT_SIZE - report.parity_bytes - 8 * BLOCK;
    cr_assert(!unlink(path));
    ridgez_buffer_free(&files[--file_count]);
    add_files(1, 8 * BLOCK - overhead - 8, 0);
    refuse_blocks(8, 1);
    cr_expect_eq(count_lost(), 0);
    cr_expect_eq(check(true, NULL), RIDGEZ_ERROR_IO);
    repair();
    cr_expect_eq(check(false, NULL), RIDGEZ_OK);
    cr_expect_eq(count_lost(), 0);
}

Test(parity, adding_to_a_truncated_archive_spares_the_rest_of_its_parity)
{
    add_files(20, 100000, 0);
    spoil_run(409600, BLOCK, true);
    publish(whole.size - 10000);
    add_files(1, 20000, 0);
    cr_expect_eq(count_lost(), 0);
    repair();
    cr_expect_eq(check(false, NULL), RIDGEZ_OK);
    cr_expect_eq(count_lost(), 0);
}

Test(parity, adding_restores_a_damaged_last_commit)
{
    add_files(2, 110000, 0);
    spoil_run(whole.size - 20, 20, true);
    publish(whole.size);
    cr_assert(!truncate(path, (off_t)whole.size + 5000));
    ridgez_archive_report report;
    cr_expect(check(true, &report) == RIDGEZ_ERROR_DAMAGED && report.unfinished_bytes == 0);
    add_files(1, 100, 0);
    cr_expect_eq(check(false, NULL), RIDGEZ_OK);
}

/* If the end is cut off too, whole batches may have gone with it. */
Test(parity, an_archive_without_either_commit_can_be_repaired)
{
    add_files(2, 110000, 0);
    add_files(1, 100, 0);
    for (size_t cut = 0; cut <= 100; cut += 100) {
        spoil_run(0, BLOCK, true);
        spoil_run(whole.size - 9, 1, false);
        publish(whole.size - cut);
        ridgez_archive_report report;
        cr_expect_eq(check(true, &report), RIDGEZ_ERROR_DAMAGED);
        cr_expect_eq(report.health, cut ? RIDGEZ_ARCHIVE_INCOMPLETE : RIDGEZ_ARCHIVE_MENDED);
        repair();
        cr_expect_eq(check(false, NULL), RIDGEZ_OK);
        cr_expect_eq(count_lost(), 0);
    }
}

static void *read_all(void *archive)
{
    for (unsigned i = 0; i < file_count; i++)
        if (!comes_back(archive, i))
            return NULL;
    return archive;
}

Test(parity, threads_share_one_mending)
{
    add_files(40, 6000, 0);
    spoil_run(5000, BLOCK, true);
    publish(whole.size);
    ridgez_archive *archive;
    cr_assert(!ridgez_archive_open(path, &archive));
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        cr_assert(!pthread_create(&threads[i], NULL, read_all, archive));
    for (size_t i = 0; i < 4; i++) {
        void *result;
        cr_assert(!pthread_join(threads[i], &result) && result);
    }
    ridgez_archive_close(archive);
}
