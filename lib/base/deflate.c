/* Raw deflate, for text and indexes whose size is stored beside them. */
#include "lib/base/bytes.h"

#include <stdbool.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    RAW_WINDOW = -MAX_WBITS,
    MEMORY_LEVEL = 8
};

ridgez_status rdz_deflate(const uint8_t *data, size_t size, ridgez_buffer *packed)
{
    *packed = (ridgez_buffer){0};
    if (size > INT32_MAX)
        return RIDGEZ_ERROR_LIMIT;
    z_stream z = {.next_in = data, .avail_in = (uInt)size};
    if (deflateInit2(&z, Z_BEST_COMPRESSION, Z_DEFLATED, RAW_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return RIDGEZ_ERROR_MEMORY;
    z.avail_out = (uInt)deflateBound(&z, z.avail_in);
    packed->data = malloc(z.avail_out);
    z.next_out = packed->data;
    bool done = packed->data && deflate(&z, Z_FINISH) == Z_STREAM_END;
    packed->size = z.total_out;
    deflateEnd(&z);
    if (!done)
        ridgez_buffer_free(packed);
    return done ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_inflate(const uint8_t *packed, size_t packed_size, size_t size,
                          ridgez_buffer *data)
{
    *data = (ridgez_buffer){0};
    if (size > INT32_MAX || packed_size > INT32_MAX)
        return RIDGEZ_ERROR_LIMIT;
    if (size / RDZ_DEFLATE_MAX_RATIO > packed_size)
        return RIDGEZ_ERROR_DAMAGED;
    z_stream z = {.next_in = packed, .avail_in = (uInt)packed_size, .avail_out = (uInt)size};
    if (inflateInit2(&z, RAW_WINDOW) != Z_OK)
        return RIDGEZ_ERROR_MEMORY;
    *data = (ridgez_buffer){malloc(size + 1), size}; /* malloc(0) may give NULL */
    z.next_out = data->data;
    int result = data->data ? inflate(&z, Z_FINISH) : Z_MEM_ERROR;
    inflateEnd(&z);
    if (result == Z_STREAM_END && !z.avail_in && !z.avail_out)
        return RIDGEZ_OK;
    ridgez_buffer_free(data);
    return result == Z_MEM_ERROR ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;
}
