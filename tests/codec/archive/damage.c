/* Archives with flipped bits and missing bytes. */
#include "tests/codec/archive/fixture.h"

#include "lib/base/integer.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    COUNT = 5,
    THREADS = 4,
    /* Offsets in a commit. */
    CARRIAGE_RETURN_AT = 4,
    VERSION_AT = 7
};

/* Each test starts with a sound archive of COUNT entries, and its bytes. */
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

Test(damage, one_wrong_byte_anywhere_loses_nothing_and_is_noticed)
{
    for (size_t i = 0; i < whole.size; i++) {
        uint8_t error = (uint8_t)(1 + i * 37 % 255);
        whole.data[i] ^= error;
        set_file_bytes(fd, whole.data, whole.size);
        whole.data[i] ^= error;
        ridgez_archive *archive = must_open(fd);
        ridgez_archive_report report;
        cr_assert_eq(count_lost(archive), 0, "byte %zu", i);
        cr_assert_eq(ridgez_archive_check(archive, NULL, &report), RIDGEZ_ERROR_DAMAGED);
        bool mended = report.health == RIDGEZ_ARCHIVE_MENDED;
        cr_assert_eq(report.corrected + mended, 1, "byte %zu", i);
        ridgez_archive_close(archive);
        if (mended) {
            cr_assert(!add_numbered(fd, COUNT, 1));
            expect_entries(fd, COUNT + 1);
        }
    }
}

Test(damage, a_scan_corrects_a_wrong_byte_too)
{
    ridgez_archive *archive = must_open(fd);
    /* The file is cut where its index begins, so that only a scan can find the entries. */
    size_t index = (size_t)archive->root.trees[0].top;
    ridgez_archive_close(archive);
    for (size_t i = RDZ_COMMIT_SIZE; i < index; i++) {
        whole.data[i] ^= 0x90;
        set_file_bytes(fd, whole.data, index);
        whole.data[i] ^= 0x90;
        expect_health(RIDGEZ_ARCHIVE_MENDED, 0);
    }
}

Test(damage, two_wrong_bytes_lose_one_entry_and_give_no_wrong_one)
{
    for (size_t i = RDZ_COMMIT_SIZE; i < RDZ_COMMIT_SIZE + 40; i++) {
        whole.data[i] ^= 0x11;
        whole.data[i + 3] ^= 0x80;
        set_file_bytes(fd, whole.data, whole.size);
        whole.data[i] ^= 0x11;
        whole.data[i + 3] ^= 0x80;
        expect_health(RIDGEZ_ARCHIVE_SOUND, 1);
    }
}

Test(damage, a_cut_keeps_what_lies_before_it_and_is_noticed)
{
    unsigned lost_before = COUNT;
    for (size_t size = 1; size < whole.size; size++) {
        set_file_bytes(fd, whole.data, size);
        ridgez_archive *archive = must_open(fd);
        unsigned lost = count_lost(archive);
        cr_assert_leq(lost, lost_before);
        cr_assert_eq(ridgez_archive_get_health(archive),
                     lost ? RIDGEZ_ARCHIVE_INCOMPLETE : RIDGEZ_ARCHIVE_MENDED);
        lost_before = lost;
        ridgez_archive_close(archive);
        cr_assert_eq(add_numbered(fd, COUNT, 1), lost ? RIDGEZ_ERROR_INCOMPLETE : RIDGEZ_OK);
        if (lost)
            cr_assert_eq(lseek(fd, 0, SEEK_END), (off_t)size);
        else
            expect_entries(fd, COUNT + 1);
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
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        cr_assert(!pthread_create(&threads[i], NULL, count_lost_in_thread, archive));
    for (int i = 0; i < THREADS; i++) {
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

/* A transfer in text mode turns the CR LF of the first commit into LF. */
Test(damage, an_entry_that_moved_into_the_first_commit_is_not_overwritten)
{
    uint8_t *dropped = whole.data + CARRIAGE_RETURN_AT;
    memmove(dropped, dropped + 1, whole.size - CARRIAGE_RETURN_AT - 1);
    set_file_bytes(fd, whole.data, whole.size - 1);
    cr_assert_eq(add_numbered(fd, COUNT, 1), RIDGEZ_ERROR_FORMAT);
    expect_health(RIDGEZ_ARCHIVE_MENDED, 0);
}

/* The first entry and the first batch's root are damaged, and the second batch has no commit. A
 * scan finds as many entries as the commit counts, but one of them is from the unfinished batch. */
Test(damage, an_unfinished_add_does_not_hide_a_loss)
{
    ridgez_archive *archive = must_open(fd);
    uint64_t root = archive->commit.root;
    ridgez_archive_close(archive);
    cr_assert(!add_numbered(fd, COUNT, 1));
    ridgez_buffer longer = file_bytes(fd);
    memcpy(longer.data, whole.data, RDZ_COMMIT_SIZE);
    memset(longer.data + RDZ_COMMIT_SIZE, 0, 2);
    longer.data[root] = 0;
    set_file_bytes(fd, longer.data, longer.size - RDZ_COMMIT_SIZE);
    expect_health(RIDGEZ_ARCHIVE_INCOMPLETE, 1);
    ridgez_buffer_free(&longer);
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
    whole.data[VERSION_AT] = RDZ_ARCHIVE_VERSION + 1;
    uLong crc = crc32(0, whole.data, RDZ_COMMIT_SIZE - RDZ_CRC_SIZE);
    for (int i = 0; i < RDZ_CRC_SIZE; i++)
        whole.data[RDZ_COMMIT_SIZE - 1 - i] = (uint8_t)(crc >> 8 * i);
    set_file_bytes(fd, whole.data, whole.size);
    cr_assert_eq(try_open(fd, &archive), RIDGEZ_ERROR_UNSUPPORTED);
    const char *other_files[] = {"", "P1 2 1 0 1\n"};
    for (size_t i = 0; i < RDZ_COUNT(other_files); i++) {
        set_file_bytes(fd, (const uint8_t *)other_files[i], strlen(other_files[i]));
        cr_assert_eq(try_open(fd, &archive), RIDGEZ_ERROR_FORMAT);
    }
    cr_assert_null(archive);
}

Test(damage, an_extent_gives_no_byte_past_its_end)
{
    const rdz_extent file = {fd, 4};
    uint8_t bytes[4];
    cr_assert_eq(rdz_extent_read(&file, 1, bytes, 3), RIDGEZ_OK);
    cr_assert_arr_eq(bytes, whole.data + 1, 3);
    cr_assert_eq(rdz_extent_read(&file, 1, bytes, 4), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(rdz_extent_read(&file, UINT64_MAX, bytes, 2), RIDGEZ_ERROR_DAMAGED);
    const rdz_extent longer = rdz_extent_up_to(&file, whole.size + 100);
    cr_assert_eq(rdz_extent_read(&longer, whole.size - 3, bytes, 4), RIDGEZ_ERROR_DAMAGED);
}
