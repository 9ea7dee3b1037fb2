/* System calls on a descriptor, repeated until their work is done. */
#include "lib/sys/io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* In place of a position: use the descriptor's own offset. */
#define AT_OFFSET NULL

/* Whether a read (POLLIN) or a write (POLLOUT) that has just failed should be repeated. Another
 * program may have left a pipe or a terminal non-blocking; this then waits until it is ready. */
static bool should_repeat(int fd, short event)
{
    struct pollfd wanted = {.fd = fd, .events = event};
    if (errno == EAGAIN && poll(&wanted, 1, -1) > 0)
        return true;
    return errno == EINTR;
}

/* A file that has positions is always "ready", so polling it after EAGAIN would only spin. */
static bool should_repeat_at(int fd, const uint64_t *position, short event)
{
    return position ? errno == EINTR : should_repeat(fd, event);
}

static ridgez_status read_whole(int fd, const uint64_t *position, uint8_t *data, size_t size,
                                size_t *done)
{
    *done = 0;
    while (*done < size) {
        ssize_t count = position ? pread(fd, data + *done, size - *done, (off_t)(*position + *done))
                                 : read(fd, data + *done, size - *done);
        if (count == 0)
            break;
        if (count > 0)
            *done += (size_t)count;
        else if (!should_repeat_at(fd, position, POLLIN))
            return RIDGEZ_ERROR_IO;
    }
    return RIDGEZ_OK;
}

static ridgez_status write_whole(int fd, const uint64_t *position, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = position ? pwrite(fd, data + done, size - done, (off_t)(*position + done))
                                 : write(fd, data + done, size - done);
        if (count == 0) /* repeating a write that makes no progress would never end */
            return rdz_io_error(EIO);
        if (count > 0)
            done += (size_t)count;
        else if (!should_repeat_at(fd, position, POLLOUT))
            return RIDGEZ_ERROR_IO;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_read_at(int fd, uint64_t position, uint8_t *data, size_t size)
{
    size_t count;
    ridgez_status status = read_whole(fd, &position, data, size, &count);
    if (!status && count < size)
        return RIDGEZ_ERROR_DAMAGED;
    return status;
}

ridgez_status rdz_write_at(int fd, uint64_t position, const uint8_t *data, size_t size)
{
    return write_whole(fd, &position, data, size);
}

ridgez_status rdz_read_next(int fd, uint8_t *data, size_t size, size_t *count)
{
    return read_whole(fd, AT_OFFSET, data, size, count);
}

ridgez_status rdz_write_next(int fd, const uint8_t *data, size_t size)
{
    return write_whole(fd, AT_OFFSET, data, size);
}

ridgez_status rdz_read_some(int fd, uint8_t *data, size_t size, size_t *count)
{
    ssize_t result = read(fd, data, size);
    while (result < 0 && should_repeat(fd, POLLIN))
        result = read(fd, data, size);
    if (result < 0)
        return RIDGEZ_ERROR_IO;
    *count = (size_t)result;
    return RIDGEZ_OK;
}

ridgez_status rdz_sync_file(int fd)
{
#ifdef F_FULLFSYNC
    /* On macOS, fsync stops at the drive's cache. Only some file systems offer this full sync. */
    if (fcntl(fd, F_FULLFSYNC) == 0)
        return RIDGEZ_OK;
#endif
    while (fsync(fd) != 0)
        if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
    return RIDGEZ_OK;
}

static void drop_from_cache(int fd, uint64_t position, uint64_t size)
{
#ifdef POSIX_FADV_DONTNEED
    /* The system drops only pages that lie wholly in the range, so the range is widened. */
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t start = position - position % page;
    uint64_t end = position + size + page;
    posix_fadvise(fd, (off_t)start, (off_t)(end - start), POSIX_FADV_DONTNEED);
#else
    (void)fd;
    (void)position;
    (void)size;
#endif
}

ridgez_status rdz_sync_and_uncache(int fd, uint64_t position, uint64_t size)
{
    ridgez_status status = rdz_sync_file(fd);
    if (!status)
        drop_from_cache(fd, position, size);
    return status;
}

ridgez_status rdz_truncate(int fd, uint64_t size)
{
    while (ftruncate(fd, (off_t)size) != 0)
        if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
    return RIDGEZ_OK;
}

void rdz_close(int fd)
{
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
}

ridgez_status rdz_io_error(int cause)
{
    errno = cause;
    return RIDGEZ_ERROR_IO;
}
