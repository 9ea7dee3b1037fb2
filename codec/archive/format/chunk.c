/* Packing the chunks of a file that is kept as bytes.
 *
 * A chunk is deflated if that makes it smaller, so its packed size tells whether it was. Then 1 is
 * added to each byte. Without that, an archive stored within another would lie there unchanged,
 * since it does not deflate, and a scan of the outer archive would find the inner one's records. */
#include "codec/archive/format/format.h"

#include "lib/base/bytes.h"

#include <stdlib.h>

enum {
    BYTE_OFFSET = 1
};

/* Copies the data, adding `offset` to each byte, modulo 256. */
static ridgez_status copy_with_offset(const uint8_t *data, size_t size, int offset,
                                      ridgez_buffer *copy)
{
    uint8_t *bytes = malloc(size + 1); /* malloc(0) may give NULL */
    if (!bytes)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(data[i] + offset);
    *copy = (ridgez_buffer){bytes, size};
    return RIDGEZ_OK;
}

ridgez_status rdz_pack_chunk(const uint8_t *data, size_t size, ridgez_buffer *packed)
{
    *packed = (ridgez_buffer){0};
    ridgez_buffer deflated;
    ridgez_status status = rdz_deflate(data, size, &deflated);
    if (!status && deflated.size < size)
        status = copy_with_offset(deflated.data, deflated.size, BYTE_OFFSET, packed);
    else if (!status)
        status = copy_with_offset(data, size, BYTE_OFFSET, packed);
    ridgez_buffer_free(&deflated);
    return status;
}

ridgez_status rdz_unpack_chunk(const uint8_t *packed, size_t packed_size, size_t size,
                               ridgez_buffer *data)
{
    *data = (ridgez_buffer){0};
    if (packed_size > size)
        return RIDGEZ_ERROR_DAMAGED;
    if (packed_size == size)
        return copy_with_offset(packed, size, -BYTE_OFFSET, data);

    ridgez_buffer deflated = {0};
    ridgez_status status = copy_with_offset(packed, packed_size, -BYTE_OFFSET, &deflated);
    if (!status)
        status = rdz_inflate(deflated.data, deflated.size, size, data);
    ridgez_buffer_free(&deflated);
    return status;
}
