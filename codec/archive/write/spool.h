/* The spool: a scratch file for coded data that wait to be written, so that a writer's memory does
 * not grow with the archive. Any thread may put and get. */
#ifndef RDZ_ARCHIVE_SPOOL_H
#define RDZ_ARCHIVE_SPOOL_H

#include "lib/sys/io.h"

#include <pthread.h>

typedef struct {
    int fd;
    uint64_t size;
    pthread_mutex_t lock; /* guards the size */
} rdz_spool;

/* Where some bytes lie in a spool. */
typedef struct {
    uint64_t position;
    size_t size;
    uint32_t checksum;
} rdz_spooled;

ridgez_status rdz_spool_put(rdz_spool *spool, const ridgez_buffer *bytes, rdz_spooled *spooled);
/* Bytes that do not come back as they were put give RIDGEZ_ERROR_IO: the fault is the disk's, and
 * not the archive's. */
ridgez_status rdz_spool_get(const rdz_spool *spool, const rdz_spooled *spooled,
                            ridgez_buffer *bytes);

#endif
