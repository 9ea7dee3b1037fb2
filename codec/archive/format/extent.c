/* The one way to read an archive's bytes. */
#include "codec/archive/format/extent.h"

#include "lib/sys/io.h"

ridgez_status rdz_extent_read(const rdz_extent *file, uint64_t position, uint8_t *data, size_t size)
{
    if (rdz_extent_available(file, position, size) < size)
        return RIDGEZ_ERROR_DAMAGED;
    return rdz_read_at(file->fd, position, data, size);
}
