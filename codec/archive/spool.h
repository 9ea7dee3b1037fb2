/* A scratch file for streams that wait to be written, so that memory does not grow with them. */
#ifndef RDZ_ARCHIVE_SPOOL_H
#define RDZ_ARCHIVE_SPOOL_H

#include "lib/ridgez_types.h"

#include <pthread.h>

/* Any thread may put and get. */
typedef struct {
    int fd;
    uint64_t size;
    pthread_mutex_t lock;
} rdz_spool;

typedef struct {
    uint64_t position;
    size_t size;
    uint32_t checksum;
} rdz_spooled;

ridgez_status rdz_spool_put(rdz_spool *spool, const ridgez_buffer *bytes, rdz_spooled *spooled);
ridgez_status rdz_spool_get(const rdz_spool *spool, const rdz_spooled *spooled,
                            ridgez_buffer *bytes);

#endif
