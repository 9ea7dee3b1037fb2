/* A scratch file for streams that wait to be written. */
#include "codec/archive/spool.h"

#include "codec/archive/file.h"

#include <stdlib.h>
#include <zlib.h>

static uint32_t checksum(const ridgez_buffer *bytes)
{
    return (uint32_t)crc32_z(0, bytes->data, bytes->size);
}

ridgez_status rdz_spool_put(rdz_spool *spool, const ridgez_buffer *bytes, rdz_span *span)
{
    *span = (rdz_span){.size = bytes->size, .checksum = checksum(bytes)};
    pthread_mutex_lock(&spool->lock);
    span->position = spool->size;
    spool->size += bytes->size;
    pthread_mutex_unlock(&spool->lock);
    return rdz_write_at(spool->fd, span->position, bytes->data, bytes->size);
}

ridgez_status rdz_spool_get(const rdz_spool *spool, const rdz_span *span, ridgez_buffer *bytes)
{
    *bytes = (ridgez_buffer){malloc(span->size), span->size};
    ridgez_status status = bytes->data
                               ? rdz_read_at(spool->fd, span->position, bytes->data, span->size)
                               : RIDGEZ_ERROR_MEMORY;
    if (status == RIDGEZ_ERROR_DAMAGED || (!status && checksum(bytes) != span->checksum))
        status = rdz_write_was_lost();
    if (status)
        ridgez_buffer_free(bytes);
    return status;
}
