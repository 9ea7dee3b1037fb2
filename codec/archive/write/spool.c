/* Putting bytes into the spool, and getting them back. */
#include "codec/archive/write/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <zlib.h>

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
    *bytes = (ridgez_buffer){0};
    uint8_t *data = malloc(spooled->size + 1); /* malloc(0) may give NULL */
    if (!data)
        return RIDGEZ_ERROR_MEMORY;
    *bytes = (ridgez_buffer){data, spooled->size};
    ridgez_status status = rdz_read_at(spool->fd, spooled->position, data, spooled->size);
    if (status == RIDGEZ_ERROR_DAMAGED || (!status && checksum(bytes) != spooled->checksum))
        status = rdz_io_error(EIO);
    if (status)
        ridgez_buffer_free(bytes);
    return status;
}
