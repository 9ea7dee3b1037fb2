/* Calls on a file that neither signals nor short counts cut off, and a scratch file. */
#include "codec/archive/format/file.h"

#include "lib/sys/array.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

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
            return rdz_io_error(EIO);
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_sync(int fd, uint64_t position, uint64_t size)
{
    while (sync_to_disk(fd) != 0)
        if (errno != EINTR)
            return RIDGEZ_ERROR_IO;
#ifdef POSIX_FADV_DONTNEED
    /* Only whole pages are dropped. */
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), before = position % page;
    posix_fadvise(fd, (off_t)(position - before), (off_t)(before + size + page),
                  POSIX_FADV_DONTNEED);
#else
    (void)position;
    (void)size;
#endif
    return RIDGEZ_OK;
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

static uint32_t checksum(const ridgez_buffer *bytes)
{
    return (uint32_t)crc32_z(0, bytes->data, bytes->size);
}

ridgez_status rdz_spool_put(rdz_spool *spool, const ridgez_buffer *bytes, rdz_spooled *spooled)
{
    pthread_mutex_lock(&spool->lock);
    uint64_t position = spool->size;
    spool->size += bytes->size;
    pthread_mutex_unlock(&spool->lock);
    *spooled = (rdz_spooled){position, bytes->size, checksum(bytes)};
    return rdz_write_at(spool->fd, position, bytes->data, bytes->size);
}

ridgez_status rdz_spool_get(const rdz_spool *spool, const rdz_spooled *spooled,
                            ridgez_buffer *bytes)
{
    *bytes = (ridgez_buffer){malloc(spooled->size + 1), spooled->size};
    ridgez_status status =
        bytes->data ? rdz_read_at(spool->fd, spooled->position, bytes->data, spooled->size)
                    : RIDGEZ_ERROR_MEMORY;
    if (status == RIDGEZ_ERROR_DAMAGED || (!status && checksum(bytes) != spooled->checksum))
        status = rdz_io_error(EIO);
    if (status)
        ridgez_buffer_free(bytes);
    return status;
}
