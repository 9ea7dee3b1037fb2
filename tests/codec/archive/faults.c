/* Adding to an archive on a disk that is interrupted, fills up, loses writes, or loses power.
 * The pwrite, fsync and posix_fadvise defined here take the place of the C library's. */
#include "tests/codec/archive/fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    OLD = 3, /* entries in the archive */
    NEW = 3, /* entries that are added */
    MAX_CALLS = 16,
    SHORT_WRITE = 5, /* the bytes that an interrupted write takes */
    FATES = 3        /* of a write that was not synced: it is lost, torn in half, or done */
};

typedef enum {
    NO_FAULT,
    FULL_DISK, /* half of the write is done, and all later calls fail */
    LOST_WRITE,
    ONLY_CACHED, /* the write seems done until its bytes leave the cache */
    STALLED      /* writes take nothing, and report no error */
} fault;

typedef struct {
    off_t position;
    size_t size; /* 0 for a sync */
    uint8_t data[256];
} call;

static struct {
    bool watched; /* calls are recorded, and the fault applies */
    /* Unless this is 0, it counts the calls. Every other one is interrupted, and writes are short.
     */
    unsigned interruptions;
    fault fault;
    size_t faulty_call, count;
    call calls[MAX_CALLS];
} disk;

static ssize_t really_write(int fd, const void *data, size_t size, off_t position)
{
    return lseek(fd, position, SEEK_SET) < 0 ? -1 : write(fd, data, size);
}

static bool is_full(size_t first_failure)
{
    errno = ENOSPC;
    return disk.fault == FULL_DISK && disk.count > first_failure;
}

static bool is_interrupted(void)
{
    errno = EINTR;
    return disk.interruptions && disk.interruptions++ % 2;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int fd, const void *data, size_t size, off_t position)
{
    if (is_interrupted())
        return -1;
    if (!disk.watched) {
        if (disk.interruptions && size > SHORT_WRITE)
            size = SHORT_WRITE;
        return really_write(fd, data, size, position);
    }
    cr_assert(disk.count < MAX_CALLS && size <= sizeof disk.calls->data);
    bool faulty = disk.count == disk.faulty_call;
    disk.calls[disk.count] = (call){position, size, {0}};
    memcpy(disk.calls[disk.count++].data, data, size);
    if (disk.fault == STALLED)
        return 0;
    if (faulty && disk.fault == LOST_WRITE)
        return (ssize_t)size;
    if (faulty && disk.fault == FULL_DISK)
        return really_write(fd, data, size / 2, position);
    return is_full(disk.faulty_call) ? -1 : really_write(fd, data, size, position);
}

int fsync(int fd)
{
    (void)fd;
    if (is_interrupted())
        return -1;
    if (!disk.watched)
        return 0;
    cr_assert(disk.count < MAX_CALLS);
    disk.calls[disk.count++] = (call){0};
    return is_full(disk.faulty_call) ? -1 : 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int posix_fadvise(int fd, off_t position, off_t size, int advice)
{
    if (!disk.watched || disk.fault != ONLY_CACHED || disk.count <= disk.faulty_call)
        return 0;
    const call *lost = &disk.calls[disk.faulty_call];
    if (advice == POSIX_FADV_DONTNEED && position <= lost->position &&
        lost->position + (off_t)lost->size <= position + size)
        really_write(fd, (call){0}.data, lost->size, lost->position);
    return 0;
}

static ridgez_status add_watched(int fd, unsigned first, fault kind, size_t faulty_call)
{
    disk.watched = true;
    disk.fault = kind;
    disk.faulty_call = faulty_call;
    disk.count = 0;
    ridgez_status status = add_numbered(fd, first, NEW);
    disk.watched = false;
    return status;
}

/* All of the add or none of it is there, and it can be run again. Gives whether it was there. */
static bool expect_all_or_none(int fd, unsigned old)
{
    ridgez_archive *archive = must_open(fd);
    bool added = entry_count(archive) > old;
    for (unsigned i = 0; i < (added ? old + NEW : old); i++)
        cr_assert_eq(read_numbered(archive, i), RIDGEZ_OK);
    ridgez_archive_close(archive);
    cr_assert(!add_numbered(fd, old, added ? 0 : NEW));
    expect_entries(fd, old + NEW);
    return added;
}

static void try_each_call(fault kind)
{
    int fd = scratch_file();
    cr_assert(!add_numbered(fd, 0, OLD));
    ridgez_buffer before = file_bytes(fd);
    cr_assert(!add_watched(fd, OLD, NO_FAULT, 0));
    for (size_t calls = disk.count, i = 0; i < calls; i++) {
        set_file_bytes(fd, before.data, before.size);
        ridgez_status status = add_watched(fd, OLD, kind, i);
        bool harmless = kind != FULL_DISK && !disk.calls[i].size;
        cr_assert_eq(status, harmless ? RIDGEZ_OK : RIDGEZ_ERROR_IO, "call %zu", i);
        ridgez_buffer after = file_bytes(fd);
        if (!expect_all_or_none(fd, OLD))
            cr_assert(status && after.size == before.size &&
                      memcmp(after.data, before.data, before.size) == 0);
        ridgez_buffer_free(&after);
    }
    ridgez_buffer_free(&before);
}

Test(faults, a_full_disk_at_each_call)
{
    try_each_call(FULL_DISK);
}

Test(faults, each_lost_write_is_noticed)
{
    try_each_call(LOST_WRITE);
    try_each_call(ONLY_CACHED);
}

Test(faults, a_write_that_takes_nothing_is_not_tried_for_ever)
{
    cr_assert_eq(add_watched(scratch_file(), 0, STALLED, 0), RIDGEZ_ERROR_IO);
}

Test(faults, signals_and_short_writes_do_no_harm)
{
    int fd = scratch_file();
    disk.interruptions = 1;
    cr_assert(!add_numbered(fd, 0, OLD) && !add_numbered(fd, OLD, NEW));
    cr_assert_gt(disk.interruptions, 100);
    expect_entries(fd, OLD + NEW);
}

/* Replays the calls before `end` on the old bytes. Those from `synced` on have not surely reached
 * the disk: each has a digit of `fates`, which tells how many of its halves are written. */
static void replay(int fd, const ridgez_buffer *before, size_t synced, size_t end, unsigned fates)
{
    set_file_bytes(fd, before->data, before->size);
    for (size_t i = 0; i < end; i++) {
        const call *made = &disk.calls[i];
        size_t size = made->size;
        if (i >= synced) {
            size = size * (fates % FATES) / 2;
            fates /= FATES;
        }
        cr_assert_eq(really_write(fd, made->data, size, made->position), (ssize_t)size);
    }
}

static void cut_power_everywhere(int fd, unsigned old)
{
    ridgez_buffer before = file_bytes(fd);
    cr_assert(!add_watched(fd, old, NO_FAULT, 0));
    cr_assert_eq(disk.calls[disk.count - 1].size, 0, "the add ends with a sync");
    unsigned outcomes = 1, survived = 0, undone = 0;
    for (size_t synced = 0, end = 0; end < disk.count; end++) {
        if (disk.calls[end].size) {
            outcomes *= FATES;
            continue;
        }
        for (unsigned fates = 0; fates < outcomes; fates++) {
            replay(fd, &before, synced, end, fates);
            if (expect_all_or_none(fd, old))
                survived++;
            else
                undone++;
        }
        synced = end;
        outcomes = 1;
    }
    cr_assert(survived > 0 && undone > 80);
    ridgez_buffer_free(&before);
}

Test(faults, a_power_cut_with_any_of_the_unsynced_writes_on_the_disk)
{
    int fd = scratch_file();
    cr_assert(!add_numbered(fd, 0, OLD));
    cut_power_everywhere(fd, OLD);
}

Test(faults, a_power_cut_after_an_add_that_died_before_its_last_write)
{
    int fd = scratch_file();
    cr_assert(!add_numbered(fd, 0, OLD));
    ridgez_buffer first = file_bytes(fd);
    cr_assert(!add_numbered(fd, OLD, 1));
    cr_assert_eq(really_write(fd, first.data, RDZ_COMMIT_SIZE, 0), RDZ_COMMIT_SIZE);
    cut_power_everywhere(fd, OLD + 1);
    ridgez_buffer_free(&first);
}
