/* Whole reads and writes at a position of a file. */
#include "codec/archive/file.h"

#include <errno.h>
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
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_write_was_lost(void)
{
    errno = EIO;
    return RIDGEZ_ERROR_IO;
}
