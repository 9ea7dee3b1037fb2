/* Calls on a file that neither signals nor short counts cut off, and a scratch file. */
#ifndef RDZ_ARCHIVE_FILE_H
#define RDZ_ARCHIVE_FILE_H

#include <ridgez_types.h>

#include <pthread.h>

/* Damaged if the file ends first. */
ridgez_status rdz_read_at(int fd, uint64_t position, uint8_t *data, size_t size);
ridgez_status rdz_write_at(int fd, uint64_t position, const uint8_t *data, size_t size);
/* Syncs the file, and asks that the next read of these bytes come from the disk, not the cache. */
ridgez_status rdz_sync(int fd, uint64_t position, uint64_t size);
ridgez_status rdz_truncate(int fd, uint64_t size);
/* Keeps errno. A negative descriptor is passed over. */
void rdz_close(int fd);

/* RIDGEZ_ERROR_IO with that errno. */
ridgez_status rdz_io_error(int cause);

/* A scratch file for coded data that waits to be written, so that memory does not grow with it.
 * Any thread may put and get. */
typedef struct {
    int fd;
    uint64_t size;
    pthread_mutex_t lock;
} rdz_spool;

/* Where some bytes lie in a spool. */
typedef struct {
    uint64_t position;
    size_t size;
    uint32_t checksum;
} rdz_spooled;

ridgez_status rdz_spool_put(rdz_spool *spool, const ridgez_buffer *bytes, rdz_spooled *spooled);
ridgez_status rdz_spool_get(const rdz_spool *spool, const rdz_spooled *spooled,
                            ridgez_buffer *bytes);

#endif
