/* Creating, publishing and cleaning up drafts.
 *
 * tests/faults replaces openat, linkat and renameat to make them fail, so this file uses those
 * forms of the calls throughout. */
#include "lib/sys/publish.h"

#include "lib/sys/identity.h"
#include "lib/sys/io.h"
#include "lib/sys/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define CREATE_FLAGS (O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC)

bool rdz_try_lock(int fd)
{
    while (flock(fd, LOCK_EX | LOCK_NB) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

/* Anything may have the draft's name, so this follows no link and does not hang on a FIFO. */
static int open_to_lock(int folder, const char *draft)
{
    const int flags = O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = openat(folder, draft, O_RDWR | flags); /* NFS locks only a file open for writing */
    if (fd < 0 && errno == EACCES)                  /* the draft of a read-only file */
        fd = openat(folder, draft, O_RDONLY | flags);
    return fd;
}

rdz_draft_result rdz_draft_remove_stale(int folder, const char *draft)
{
    int fd = open_to_lock(folder, draft);
    if (fd < 0)
        return errno == ENOENT ? RDZ_DRAFT_OK : RDZ_DRAFT_BLOCKED;
    rdz_draft_result result = RDZ_DRAFT_OK;
    if (!rdz_try_lock(fd))
        result = errno == EWOULDBLOCK ? RDZ_DRAFT_IN_USE : RDZ_DRAFT_BLOCKED;
    else if (!rdz_has_name(fd, folder, draft)) /* another writer was quicker */
        result = RDZ_DRAFT_IN_USE;
    else if (unlinkat(folder, draft, 0) != 0 && errno != ENOENT)
        result = RDZ_DRAFT_BLOCKED;
    rdz_close(fd);
    return result;
}

void rdz_draft_remove(int fd, int folder, const char *draft)
{
    int cause = errno;
    if (fd >= 0 && rdz_has_name(fd, folder, draft))
        unlinkat(folder, draft, 0);
    errno = cause;
}

/* Until the lock is ours, another writer can take the new draft for a stale one and remove it. */
static rdz_draft_result lock_new_draft(int fd, int folder, const char *draft, rdz_lock_need need)
{
    if (!rdz_try_lock(fd)) {
        if (errno == EWOULDBLOCK)
            return RDZ_DRAFT_IN_USE;
        if (need == RDZ_LOCK_REQUIRED) {
            rdz_draft_remove(fd, folder, draft);
            return RDZ_DRAFT_FAILED;
        }
    }
    return rdz_has_name(fd, folder, draft) ? RDZ_DRAFT_OK : RDZ_DRAFT_IN_USE;
}

rdz_draft_result rdz_draft_create(int folder, const char *draft, mode_t mode, rdz_lock_need need,
                                  int *fd)
{
    *fd = openat(folder, draft, CREATE_FLAGS, mode);
    if (*fd < 0 && errno == EEXIST) {
        rdz_draft_result removal = rdz_draft_remove_stale(folder, draft);
        if (removal != RDZ_DRAFT_OK)
            return removal;
        *fd = openat(folder, draft, CREATE_FLAGS, mode);
    }
    if (*fd < 0)
        return errno == EEXIST ? RDZ_DRAFT_IN_USE : RDZ_DRAFT_FAILED;
    rdz_draft_result result = lock_new_draft(*fd, folder, draft, need);
    if (result != RDZ_DRAFT_OK) {
        rdz_close(*fd);
        *fd = -1;
    }
    return result;
}

ridgez_status rdz_draft_publish(int fd, int folder, const char *draft, const char *path,
                                bool overwrite)
{
    if (!overwrite) {
        /* Unlike renaming, linking fails if the name is taken, even at the last moment. */
        if (linkat(folder, draft, folder, path, 0) == 0) {
            rdz_draft_remove(fd, folder, draft);
            return RIDGEZ_OK;
        }
        /* On a file system without hard links, the best we can do is to look, and then rename. */
        struct stat other;
        if (errno == EEXIST || fstatat(folder, path, &other, AT_SYMLINK_NOFOLLOW) == 0)
            return RIDGEZ_ERROR_EXISTS;
    }
    return renameat(folder, draft, folder, path) == 0 ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
}

int rdz_open_folder_of(int folder, const char *path)
{
    char holder[PATH_MAX];
    if (!rdz_path_sibling(path, ".", holder))
        return -1;
    return openat(folder, holder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

ridgez_status rdz_sync_and_close_folder(int fd)
{
    if (fd < 0) /* a folder may let us write to it, but not open it */
        return errno == EACCES ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
    ridgez_status status = rdz_sync_file(fd);
    rdz_close(fd);
    /* File systems have several ways of saying that they do not sync folders. */
    bool is_unsupported =
        errno == EINVAL || errno == EBADF || errno == EACCES || errno == ENOTSUP || errno == ENOSYS;
    return is_unsupported ? RIDGEZ_OK : status;
}

ridgez_status rdz_sync_folder_of(int folder, const char *path)
{
    return rdz_sync_and_close_folder(rdz_open_folder_of(folder, path));
}

int rdz_create_unlinked(const char *path)
{
    for (;;) {
        int fd = openat(AT_FDCWD, path, CREATE_FLAGS, S_IRUSR | S_IWUSR);
        if (fd >= 0) {
            unlinkat(AT_FDCWD, path, 0);
            return fd;
        }
        if (errno != EEXIST)
            return -1;
        /* The other file's process is about to remove the name, or was killed before it could. */
        if (unlinkat(AT_FDCWD, path, 0) != 0 && errno != ENOENT)
            return -1;
    }
}

int rdz_create_nameless(const char *folder)
{
#ifdef O_TMPFILE
    /* This leaves even the folder's time alone. The two errors mean that it is not supported. */
    int fd = openat(AT_FDCWD, folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return fd;
#endif
    /* The name includes the user, who may be unable to remove a name that another user left. */
    char path[PATH_MAX];
    int length =
        snprintf(path, sizeof path, "%s/.ridgez-scratch-%u.tmp", folder, (unsigned)geteuid());
    if (length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return rdz_create_unlinked(path);
}
