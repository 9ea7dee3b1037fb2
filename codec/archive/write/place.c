/* Locking and replacing an archive's file. */
#include "codec/archive/write/place.h"

#include "lib/base/monitor.h"
#include "lib/sys/identity.h"
#include "lib/sys/io.h"
#include "lib/sys/path.h"
#include "lib/sys/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

enum {
    LOCK_POLL_NANOSECONDS = 20 * 1000 * 1000
};

/* One pause in a wait for another writer. We poll, since the caller could not cancel a blocking
 * lock. `paused` starts false, so that the wait is announced once. */
static ridgez_status pause_for_writer(const rdz_place *place, bool *paused)
{
    if (!*paused)
        rdz_report(place->monitor, RIDGEZ_OK, "waiting for another writer to finish");
    *paused = true;
    if (rdz_progress(place->monitor, "waiting", 0, 0))
        return RIDGEZ_ERROR_CANCELLED;
    nanosleep(&(struct timespec){.tv_nsec = LOCK_POLL_NANOSECONDS}, NULL);
    return RIDGEZ_OK;
}

/* A writer that dies in the middle of publishing leaves its draft as a second name of the archive.
 * The usual test for a stale draft misses that one whenever the archive is locked, by us too. */
static ridgez_status remove_published_draft(const rdz_place *place)
{
    struct stat draft, archive;
    if (lstat(place->draft_path, &draft) != 0 || stat(place->path, &archive) != 0)
        return RIDGEZ_OK;
    if (!S_ISREG(draft.st_mode) || !rdz_same_file(&draft, &archive))
        return RIDGEZ_OK;
    return unlink(place->draft_path) == 0 || errno == ENOENT ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
}

/* The archive's name may be too long to add to, so its checksum stands for it. */
static bool name_draft(rdz_place *place)
{
    const char *base = rdz_path_base(place->path);
    unsigned checksum = (unsigned)crc32_z(0, (const uint8_t *)base, strlen(base));
    char name[sizeof ".ridgez-01234567.tmp"];
    snprintf(name, sizeof name, ".ridgez-%08x.tmp", checksum);
    return rdz_path_sibling(place->path, name, place->draft_path);
}

void rdz_place_init(rdz_place *place)
{
    *place = (rdz_place){.path = ".", .locked = -1, .draft = -1};
}

ridgez_status rdz_place_open(rdz_place *place, const char *path, bool follow,
                             const ridgez_monitor *monitor)
{
    place->monitor = monitor;
    bool followed = follow && realpath(path, place->path);
    if (!followed && !rdz_resolve_folders(path, place->path))
        return RIDGEZ_ERROR_IO;
    if (!name_draft(place))
        return RIDGEZ_ERROR_IO;
    return RIDGEZ_OK;
}

/* A failure here matters only to a writer that needs a draft, and it will try again. */
void rdz_place_tidy(const rdz_place *place)
{
    remove_published_draft(place);
    rdz_draft_remove_stale(AT_FDCWD, place->draft_path);
}

void rdz_place_close(rdz_place *place)
{
    rdz_draft_remove(place->draft, AT_FDCWD, place->draft_path);
    rdz_close(place->draft);
    rdz_close(place->locked);
    place->locked = -1;
    place->draft = -1;
}

static ridgez_status wait_for_lock(const rdz_place *place, int fd)
{
    bool paused = false;
    while (!rdz_try_lock(fd)) {
        if (errno != EWOULDBLOCK)
            return RIDGEZ_ERROR_IO;
        ridgez_status status = pause_for_writer(place, &paused);
        if (status)
            return status;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_place_lock(rdz_place *place)
{
    for (;;) {
        /* Without O_NONBLOCK, opening a FIFO would hang. */
        int fd = openat(AT_FDCWD, place->path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (fd < 0)
            return RIDGEZ_ERROR_IO;
        ridgez_status status = wait_for_lock(place, fd);
        struct stat named;
        if (!status && (fstat(fd, &place->old) != 0 || stat(place->path, &named) != 0))
            status = RIDGEZ_ERROR_IO;
        if (!status && rdz_same_file(&place->old, &named)) {
            place->locked = fd;
            rdz_access_of_file(fd, &place->old, &place->access);
            return RIDGEZ_OK;
        }
        rdz_close(fd);
        if (status)
            return status;
        /* The writer that we waited for has replaced the file, so we lock the new one. */
    }
}

ridgez_status rdz_place_scratch(const rdz_place *place, int *fd)
{
    char folder[PATH_MAX];
    *fd = rdz_path_sibling(place->path, ".", folder) ? rdz_create_nameless(folder) : -1;
    if (*fd >= 0)
        return RIDGEZ_OK;
    return rdz_report(place->monitor, RIDGEZ_ERROR_IO, "cannot create a file in its folder: %s",
                      strerror(errno));
}

ridgez_status rdz_place_draft(rdz_place *place, mode_t mode)
{
    bool paused = false;
    for (;;) {
        ridgez_status status = remove_published_draft(place);
        if (status)
            return status;
        rdz_draft_result result =
            rdz_draft_create(AT_FDCWD, place->draft_path, mode, RDZ_LOCK_REQUIRED, &place->draft);
        if (result != RDZ_DRAFT_IN_USE)
            return result == RDZ_DRAFT_OK ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
        status = pause_for_writer(place, &paused);
        if (status)
            return status;
    }
}

/* Only a fault of the disk is a failure. Some file systems have no permissions to give, and a
 * draft that gets none stays private. */
ridgez_status rdz_place_inherit(const rdz_place *place)
{
    if (!rdz_access_give(place->draft, &place->access) && errno == EIO)
        return RIDGEZ_ERROR_IO;
    return RIDGEZ_OK;
}

ridgez_status rdz_place_publish(rdz_place *place, bool overwrite)
{
    ridgez_status status =
        rdz_draft_publish(place->draft, AT_FDCWD, place->draft_path, place->path, overwrite);
    if (status)
        return status;
    place->published = true;
    return rdz_sync_folder_of(AT_FDCWD, place->path);
}
