/* A scratch file for streams that wait to be written. */
#include "codec/archive/spool.h"

#include "codec/archive/file.h"

#include <stdlib.h>
#include <zlib.h>

static uint32_t checksum(const ridgez_buffer *bytes)
{
    return (uint32_t)crc32_z(0, bytes->data, bytes->size);
}

ridgez_status rdz_spool_put(rdz_spool *spool, const ridgez_buffer *bytes, rdz_spooled *spooled)
{
    *spooled = (rdz_spooled){.size = bytes->size, .checksum = checksum(bytes)};
    pthread_mutex_lock(&spool->lock);
    spooled->position = spool->size;
    spool->size += bytes->size;
    pthread_mutex_unlock(&spool->lock);
    return rdz_write_at(spool->fd, spooled->position, bytes->data, bytes->size);
}

ridgez_status rdz_spool_get(const rdz_spool *spool, const rdz_spooled *spooled,
                            ridgez_buffer *bytes)
{
    *bytes = (ridgez_buffer){malloc(spooled->size), spooled->size};
    ridgez_status status =
        bytes->data ? rdz_read_at(spool->fd, spooled->position, bytes->data, spooled->size)
                    : RIDGEZ_ERROR_MEMORY;
    if (status == RIDGEZ_ERROR_DAMAGED || (!status && checksum(bytes) != spooled->checksum))
        status = rdz_write_was_lost();
    if (status)
        ridgez_buffer_free(bytes);
    return status;
}
