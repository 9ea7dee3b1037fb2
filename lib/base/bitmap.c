/* Packed bi-level pixels. */
#include "lib/base/bitmap.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

ridgez_status rdz_check_size(uint64_t width, uint64_t height, uint64_t max_pixels)
{
    if (width == 0 || height == 0)
        return RIDGEZ_ERROR_ARGUMENT;
    if (width > RIDGEZ_MAX_SIDE || height > RIDGEZ_MAX_SIDE ||
        width * height > rdz_pixel_limit(max_pixels))
        return RIDGEZ_ERROR_LIMIT;
    return RIDGEZ_OK;
}

bool rdz_bitmap_valid(const ridgez_bitmap *bitmap)
{
    return bitmap->bits && !rdz_check_size(bitmap->width, bitmap->height, UINT64_MAX);
}

ridgez_status rdz_bitmap_create(ridgez_bitmap *bitmap, uint32_t width, uint32_t height)
{
    *bitmap = (ridgez_bitmap){0};
    ridgez_status status = rdz_check_size(width, height, UINT64_MAX);
    if (status)
        return status;
    ridgez_bitmap made = {width, height, NULL};
    made.bits = calloc(height, rdz_bitmap_stride(&made));
    if (!made.bits)
        return RIDGEZ_ERROR_MEMORY;
    *bitmap = made;
    return RIDGEZ_OK;
}

static void clear_padding(ridgez_bitmap *bitmap)
{
    for (uint32_t y = 0; y < bitmap->height; y++)
        rdz_bitmap_row(bitmap, y)[rdz_bitmap_stride(bitmap) - 1] &= rdz_bitmap_tail_mask(bitmap);
}

ridgez_status rdz_bitmap_copy(ridgez_bitmap *copy, const ridgez_bitmap *bitmap)
{
    ridgez_status status = rdz_bitmap_create(copy, bitmap->width, bitmap->height);
    if (status)
        return status;
    memcpy(copy->bits, bitmap->bits, rdz_bitmap_size(bitmap));
    clear_padding(copy);
    return RIDGEZ_OK;
}

void ridgez_bitmap_free(ridgez_bitmap *bitmap)
{
    free(bitmap->bits);
    *bitmap = (ridgez_bitmap){0};
}

ridgez_status rdz_bitmap_cut(ridgez_bitmap *part, const ridgez_bitmap *whole, uint32_t left,
                             uint32_t top, uint32_t side)
{
    ridgez_status status = rdz_bitmap_create(part, side, side);
    for (uint32_t y = 0; !status && y < side; y++)
        for (uint32_t x = 0; top + y < whole->height && x < side; x++)
            if (left + x < whole->width)
                rdz_bitmap_set(part, x, y, ridgez_bitmap_get(whole, left + x, top + y));
    return status;
}

void rdz_bitmap_invert(ridgez_bitmap *bitmap)
{
    size_t size = rdz_bitmap_size(bitmap);
    for (size_t i = 0; i < size; i++)
        bitmap->bits[i] ^= 0xff;
    clear_padding(bitmap);
}

/* A row's last byte without its padding, which a caller's bitmap may have set. */
static uint8_t tail(const ridgez_bitmap *bitmap, uint32_t y)
{
    return rdz_bitmap_row(bitmap, y)[rdz_bitmap_stride(bitmap) - 1] & rdz_bitmap_tail_mask(bitmap);
}

bool rdz_bitmap_equal(const ridgez_bitmap *a, const ridgez_bitmap *b)
{
    if (a->width != b->width || a->height != b->height)
        return false;
    for (uint32_t y = 0; y < a->height; y++)
        if (memcmp(rdz_bitmap_row(a, y), rdz_bitmap_row(b, y), rdz_bitmap_stride(a) - 1) != 0 ||
            tail(a, y) != tail(b, y))
            return false;
    return true;
}

uint64_t ridgez_bitmap_count_ink(const ridgez_bitmap *bitmap)
{
    uint64_t count = 0;
    for (uint32_t y = 0; y < bitmap->height; y++) {
        const uint8_t *row = rdz_bitmap_row(bitmap, y);
        for (size_t i = 0; i + 1 < rdz_bitmap_stride(bitmap); i++)
            count += (unsigned)__builtin_popcount(row[i]);
        count += (unsigned)__builtin_popcount(tail(bitmap, y));
    }
    return count;
}

uint32_t rdz_bitmap_checksum(const ridgez_bitmap *bitmap)
{
    const uint8_t size[] = {(uint8_t)(bitmap->width >> 8), (uint8_t)bitmap->width,
                            (uint8_t)(bitmap->height >> 8), (uint8_t)bitmap->height};
    uLong crc = crc32_z(0, size, sizeof size);
    /* Padding counts as 0. zlib is several times quicker on a long run of bytes, so the run is
     * broken only at a row whose padding is not 0 already. */
    const size_t stride = rdz_bitmap_stride(bitmap);
    size_t done = 0;
    size_t end = 0;
    for (uint32_t y = 0; y < bitmap->height; y++) {
        uint8_t last = tail(bitmap, y);
        end += stride;
        if (bitmap->bits[end - 1] != last) {
            crc = crc32_z(crc, bitmap->bits + done, end - 1 - done);
            crc = crc32_z(crc, &last, 1);
            done = end;
        }
    }
    return (uint32_t)crc32_z(crc, bitmap->bits + done, end - done);
}
