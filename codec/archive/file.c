/* Calls on a file that neither signals nor short counts cut off. */
#include "codec/archive/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

ridgez_status rdz_read_at(int fd, uint64_t position, uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, data + done, size - done, (off_t)(position + done));
        if (count == 0)
            return RIDGEZ_ERROR_DAMAGED;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_write_at(int fd, uint64_t position, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, data + done, size - done, (off_t)(position + done));
        if (count == 0)
            return rdz_write_was_lost();
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_sync(int fd, uint64_t position, uint64_t size)
{
    while (fsync(fd) != 0)
        if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
    /* Only whole pages are dropped. */
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), before = position % page;
    posix_fadvise(fd, (off_t)(position - before), (off_t)(before + size + page),
                  POSIX_FADV_DONTNEED);
    return RIDGEZ_OK;
}

ridgez_status rdz_truncate(int fd, uint64_t size)
{
    while (ftruncate(fd, (off_t)size) != 0)
        if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
    return RIDGEZ_OK;
}

ridgez_status rdz_write_was_lost(void)
{
    errno = EIO;
    return RIDGEZ_ERROR_IO;
}
