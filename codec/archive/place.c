/* Locking and replacing an archive's file, and judging who can reach a file. */
#include "codec/archive/place.h"

#include "codec/archive/file.h"
#include "codec/archive/format.h"
#include "lib/base/monitor.h"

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

/* Follows every link but one in the last part, which need not exist. */
static bool resolve_folders(const char *path, char result[PATH_MAX])
{
    char folder[PATH_MAX], resolved[PATH_MAX + 1];
    if (!sibling(path, ".", folder) || !realpath(folder, resolved))
        return false;
    size_t length = strlen(resolved);
    if (length > 1)
        memcpy(resolved + length, "/", 2);
    return sibling(resolved, base_name(path), result);
}

/* The path without links, in which a slash follows the name of each folder. */
static bool resolve(const char *path, char result[PATH_MAX + 1])
{
    struct stat status;
    if (!realpath(path, result))
        return errno == ENOENT && resolve_folders(path, result);
    if (result[1] && stat(result, &status) == 0 && S_ISDIR(status.st_mode))
        memcpy(result + strlen(result), "/", 2);
    return true;
}

unsigned ridgez_path_hidden(const char *path, const char *beside)
{
    char way[PATH_MAX + 1], other[PATH_MAX + 1];
    if (!path || !resolve(path, way))
        return RDZ_GROUP | RDZ_OTHERS;
    if (!beside || !resolve(beside, other))
        *other = 0;
    size_t shared = 0;
    while (way[shared] && way[shared] == other[shared])
        shared++;
    struct stat file;
    bool exists = stat(way, &file) == 0;
    unsigned hidden = 0;
    for (char *slash; (slash = strrchr(way, '/')) && (size_t)(slash - way) >= shared; *slash = 0) {
        struct stat folder;
        slash[1] = 0;
        if (stat(way, &folder) != 0 || !(folder.st_mode & (S_IXGRP | S_IXOTH)))
            hidden = RDZ_GROUP | RDZ_OTHERS;
        else if (!(folder.st_mode & S_IXOTH)) /* it lets its own group in, and no other */
            hidden |= exists && file.st_gid != folder.st_gid ? RDZ_GROUP | RDZ_OTHERS : RDZ_OTHERS;
    }
    return hidden;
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
    if (!(follow && realpath(path, place->path)) && !resolve_folders(path, place->path))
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
            return RIDGEZ_OK;
        }
        rdz_close(fd);
        if (status)
            return status;
    }
}

ridgez_status rdz_place_scratch(const rdz_place *place, int *fd)
{
    char path[PATH_MAX];
    *fd = sibling(place->path, ".ridgez-XXXXXX", path) ? mkstemp(path) : -1;
    if (*fd < 0)
        return rdz_report(place->monitor, RIDGEZ_ERROR_IO, "cannot create a file in its folder: %s",
                          strerror(errno));
    unlink(path);
    fcntl(*fd, F_SETFD, FD_CLOEXEC);
    return RIDGEZ_OK;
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
    const struct stat *old = &place->old;
    mode_t mode = old->st_mode & RDZ_ALL_PERMISSIONS;
    if (fchown(place->draft, old->st_uid, old->st_gid) != 0 &&
        fchown(place->draft, (uid_t)-1, old->st_gid) != 0) {
        /* It now has another group, which gets only what everybody had. */
        mode_t for_all = mode >> 3 & mode & RDZ_OTHERS;
        mode = (mode_t)((mode & S_IRWXU) | for_all << 3 | for_all);
    }
    /* Some file systems have no permissions, and the draft is private until now. */
    return fchmod(place->draft, mode) == 0 || errno != EIO ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
}

/* Makes a new name outlast a power cut. */
static ridgez_status sync_folder(const rdz_place *place)
{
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
