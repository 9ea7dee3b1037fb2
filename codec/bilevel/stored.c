/* The payload of a picture that no model shrinks. */
#include "codec/bilevel/stored.h"

#include "lib/base/bitmap.h"

#include <stdlib.h>

size_t rdz_stored_size(const ridgez_bitmap *bitmap)
{
    return (size_t)((rdz_bitmap_pixels(bitmap) + 7) / 8);
}

ridgez_status rdz_stored_encode(const ridgez_bitmap *bitmap, ridgez_buffer *payload)
{
    uint8_t *bytes = calloc(rdz_stored_size(bitmap), 1);
    if (!bytes)
        return RIDGEZ_ERROR_MEMORY;
    uint64_t at = 0;
    for (uint32_t y = 0; y < bitmap->height; y++)
        for (uint32_t x = 0; x < bitmap->width; x++, at++)
            bytes[at / 8] |= (uint8_t)(ridgez_bitmap_get(bitmap, x, y) << (7 - at % 8));
    *payload = (ridgez_buffer){bytes, rdz_stored_size(bitmap)};
    return RIDGEZ_OK;
}

ridgez_status rdz_stored_decode(const uint8_t *payload, size_t size, ridgez_bitmap *bitmap)
{
    if (size != rdz_stored_size(bitmap))
        return RIDGEZ_ERROR_DAMAGED;
    uint64_t at = 0;
    for (uint32_t y = 0; y < bitmap->height; y++)
        for (uint32_t x = 0; x < bitmap->width; x++, at++)
            rdz_bitmap_set(bitmap, x, y, payload[at / 8] >> (7 - at % 8) & 1);
    return RIDGEZ_OK;
}
