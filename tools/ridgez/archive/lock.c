/* The lock by which the writers of an archive take turns. */
#include "tools/ridgez/archive/lock.h"

#include "tools/common/message.h"
#include "tools/common/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static bool wait_for_lock(const char *path, int fd)
{
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return false;
    warning(path, "waiting for another writer to finish");
    return flock(fd, LOCK_EX) == 0;
}

int open_locked(const char *path, int flags)
{
    for (;;) {
        int fd = open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (fd < 0)
            return -1;
        struct stat opened, named;
        bool locked = wait_for_lock(path, fd) && !fstat(fd, &opened) && !stat(path, &named);
        /* The writer before may have been a `pack -f`, which puts another file in its place. */
        if (locked && is_same_file(&opened, &named))
            return fd;
        int cause = errno;
        close(fd);
        errno = cause;
        if (!locked)
            return -1;
    }
}
