/* Getting written bytes onto the disk.
 *
 * It is all in this header and needs nothing of the library, so the program uses it too. */
#ifndef RDZ_DISK_H
#define RDZ_DISK_H

#include <fcntl.h>
#include <unistd.h>

/* As fsync. That of macOS stops at the drive's cache, and only some of its file systems can do
 * more. */
static inline int sync_to_disk(int fd)
{
#ifdef F_FULLFSYNC
    if (fcntl(fd, F_FULLFSYNC) == 0)
        return 0;
#endif
    return fsync(fd);
}

#endif
