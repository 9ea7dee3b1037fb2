/* Locking and replacing an archive's file. */
#include "codec/archive/write/place.h"

#include "codec/archive/format/file.h"
#include "codec/archive/format/format.h"
#include "lib/base/monitor.h"
#include "lib/sys/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

/* Without O_NONBLOCK, opening a FIFO would hang. */
#define OPEN_FLAGS (O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)

enum {
    LOCK_POLL_NANOSECONDS = 20 * 1000 * 1000
};

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The path of another name in the same folder. */
static bool sibling(const char *path, const char *name, char result[PATH_MAX])
{
    int length = snprintf(result, PATH_MAX, "%.*s%s", (int)(base_name(path) - path), path, name);
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

unsigned ridgez_path_hidden(const char *path, const char *beside)
{
    return path ? rdz_path_hidden(path, beside) : RDZ_GROUP | RDZ_OTHERS;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool has_name(int fd, const char *path)
{
    struct stat opened, named;
    return !fstat(fd, &opened) && !stat(path, &named) && is_same_file(&opened, &named);
}

/* It polls, so that the caller can cancel the wait. */
static ridgez_status wait_for_lock(const rdz_place *place, int fd)
{
    for (bool first = true; flock(fd, LOCK_EX | LOCK_NB) != 0; first = false) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return RIDGEZ_ERROR_IO;
        if (first)
            rdz_report(place->monitor, RIDGEZ_OK, "waiting for another writer to finish");
        if (rdz_progress(place->monitor, "waiting", 0, 0))
            return RIDGEZ_ERROR_CANCELLED;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_POLL_NANOSECONDS}, NULL);
    }
    return RIDGEZ_OK;
}

/* A writer keeps its draft locked, so one that can be locked was left by a writer that died. */
static ridgez_status remove_stale_draft(const rdz_place *place, bool wait)
{
    int fd = openat(AT_FDCWD, place->draft_path, OPEN_FLAGS | O_NOFOLLOW);
    if (fd < 0)
        return errno == ENOENT ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
    /* If that writer died just after publishing, the draft is a second name of the archive. */
    bool stale = has_name(fd, place->path) || flock(fd, LOCK_EX | LOCK_NB) == 0;
    ridgez_status status = RIDGEZ_OK;
    if (!stale && wait) {
        status = wait_for_lock(place, fd);
        stale = !status;
    }
    if (stale && has_name(fd, place->draft_path) && unlink(place->draft_path) != 0 &&
        errno != ENOENT)
        status = RIDGEZ_ERROR_IO;
    rdz_close(fd);
    return status;
}

ridgez_status rdz_place_open(rdz_place *place, const char *path, bool follow,
                             const ridgez_monitor *monitor)
{
    place->locked = place->draft = -1;
    place->monitor = monitor;
    if (!(follow && realpath(path, place->path)) && !rdz_resolve_folders(path, place->path))
        return RIDGEZ_ERROR_IO;
    const char *base = base_name(place->path);
    char name[sizeof ".ridgez-01234567.tmp"];
    snprintf(name, sizeof name, ".ridgez-%08x.tmp",
             (unsigned)crc32_z(0, (const uint8_t *)base, strlen(base)));
    if (!sibling(place->path, name, place->draft_path))
        return RIDGEZ_ERROR_IO;
    remove_stale_draft(place, false); /* a failure matters only if a draft is needed */
    return RIDGEZ_OK;
}

void rdz_place_close(rdz_place *place)
{
    int cause = errno;
    if (place->draft >= 0 && has_name(place->draft, place->draft_path))
        unlink(place->draft_path);
    rdz_close(place->draft);
    rdz_close(place->locked);
    place->locked = place->draft = -1;
    errno = cause;
}

ridgez_status rdz_place_lock(rdz_place *place)
{
    for (;;) {
        int fd = openat(AT_FDCWD, place->path, OPEN_FLAGS);
        ridgez_status status = fd < 0 ? RIDGEZ_ERROR_IO : wait_for_lock(place, fd);
        struct stat named;
        if (!status && (fstat(fd, &place->old) != 0 || stat(place->path, &named) != 0))
            status = RIDGEZ_ERROR_IO;
        /* The writer before us may have put another file in its place. */
        if (!status && is_same_file(&place->old, &named)) {
            place->locked = fd;
            rdz_access_of_file(fd, &place->old, &place->access);
            return RIDGEZ_OK;
        }
        rdz_close(fd);
        if (status)
            return status;
    }
}

/* The file has its name only for a moment, and nobody needs that name. So all writers of one user
 * share it, and each removes it if it is there, as a writer that was killed just then leaves it. */
ridgez_status rdz_place_scratch(const rdz_place *place, int *fd)
{
    char name[sizeof ".ridgez-scratch-4294967295.tmp"], path[PATH_MAX];
    snprintf(name, sizeof name, ".ridgez-scratch-%u.tmp", (unsigned)geteuid());
    *fd = -1;
    for (bool possible = sibling(place->path, name, path); possible;) {
        *fd = openat(AT_FDCWD, path, OPEN_FLAGS | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
        if (*fd >= 0) {
            unlink(path);
            return RIDGEZ_OK;
        }
        possible = errno == EEXIST && (unlink(path) == 0 || errno == ENOENT);
    }
    return rdz_report(place->monitor, RIDGEZ_ERROR_IO, "cannot create a file in its folder: %s",
                      strerror(errno));
}

ridgez_status rdz_place_draft(rdz_place *place, mode_t mode)
{
    for (;;) {
        place->draft = openat(AT_FDCWD, place->draft_path, OPEN_FLAGS | O_CREAT | O_EXCL, mode);
        ridgez_status status = place->draft >= 0 ? wait_for_lock(place, place->draft)
                               : errno == EEXIST ? remove_stale_draft(place, true)
                                                 : RIDGEZ_ERROR_IO;
        /* Until it was locked, another writer could take it for stale. */
        if (status || (place->draft >= 0 && has_name(place->draft, place->draft_path)))
            return status;
        rdz_close(place->draft);
    }
}

ridgez_status rdz_place_inherit(const rdz_place *place)
{
    /* Some file systems have no permissions, and the draft is private until now. */
    bool given = rdz_access_give(place->draft, &place->access);
    return given || errno != EIO ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
}

/* Makes a new name outlast a power cut. */
static ridgez_status sync_folder(rdz_place *place)
{
    place->published = true;
    char path[PATH_MAX];
    sibling(place->path, ".", path);
    int fd = openat(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    ridgez_status status = fd < 0 ? RIDGEZ_ERROR_IO : rdz_sync(fd, 0, 0);
    rdz_close(fd);
    /* A folder may be unreadable, and file systems have several ways to say that they sync none. */
    bool impossible =
        errno == EACCES || errno == EINVAL || errno == EBADF || errno == ENOTSUP || errno == ENOSYS;
    return impossible ? RIDGEZ_OK : status;
}

ridgez_status rdz_place_publish(rdz_place *place, bool overwrite)
{
    struct stat other;
    if (!overwrite) {
        /* Unlike renaming, linking fails if the name is taken. Not every file system has links. */
        if (linkat(AT_FDCWD, place->draft_path, AT_FDCWD, place->path, 0) == 0) {
            unlink(place->draft_path);
            return sync_folder(place);
        }
        if (lstat(place->path, &other) == 0)
            return RIDGEZ_ERROR_EXISTS;
    }
    if (renameat(AT_FDCWD, place->draft_path, AT_FDCWD, place->path) != 0)
        return RIDGEZ_ERROR_IO;
    return sync_folder(place);
}
