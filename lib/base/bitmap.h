/* Packed bi-level pixels. */
#ifndef RDZ_BITMAP_H
#define RDZ_BITMAP_H

#include "lib/base/integer.h"
#include <ridgez_types.h>

#include <stdbool.h>
#include <string.h>

static inline size_t rdz_bitmap_stride(const ridgez_bitmap *bitmap)
{
    return ((size_t)bitmap->width + 7) / 8;
}

static inline size_t rdz_bitmap_size(const ridgez_bitmap *bitmap)
{
    return rdz_bitmap_stride(bitmap) * bitmap->height;
}

static inline uint64_t rdz_bitmap_pixels(const ridgez_bitmap *bitmap)
{
    return (uint64_t)bitmap->width * bitmap->height;
}

static inline uint8_t *rdz_bitmap_row(const ridgez_bitmap *bitmap, uint32_t y)
{
    return bitmap->bits + y * rdz_bitmap_stride(bitmap);
}

/* The bits of a row's last byte that are pixels. */
static inline uint8_t rdz_bitmap_tail_mask(const ridgez_bitmap *bitmap)
{
    const uint32_t padding_bits = -bitmap->width & 7;
    return (uint8_t)(0xffU << padding_bits);
}

static inline void rdz_bitmap_set(ridgez_bitmap *bitmap, uint32_t x, uint32_t y, bool ink)
{
    uint8_t *byte = rdz_bitmap_row(bitmap, y) + x / 8;
    unsigned bit = 0x80U >> (x % 8);
    *byte = (uint8_t)(ink ? *byte | bit : *byte & ~bit);
}

/* Converts a word to or from big-endian order. */
RDZ_INLINE uint64_t rdz_big_endian(uint64_t word)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? word : __builtin_bswap64(word);
}

/* `count` pixels of a packed row from x on, the last in bit 0: at most 57, or 64 from the start of
 * a byte. It reads eight bytes, so the row needs a margin. */
RDZ_INLINE uint64_t rdz_bits_at(const uint8_t *row, int32_t x, unsigned count)
{
    uint64_t word;
    memcpy(&word, row + (x >> 3), sizeof word);
    const uint64_t from_x = rdz_big_endian(word) << (x & 7);
    return from_x >> (64 - count);
}

/* A max_pixels of 0 stands for the default limit. */
static inline uint64_t rdz_pixel_limit(uint64_t max_pixels)
{
    return max_pixels ? max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS;
}

/* Whether a size is legal, and within that limit. */
ridgez_status rdz_check_size(uint64_t width, uint64_t height, uint64_t max_pixels);

/* Whether a caller's bitmap has bits and legal sides. */
bool rdz_bitmap_valid(const ridgez_bitmap *bitmap);

/* The new bitmap is all paper. */
ridgez_status rdz_bitmap_create(ridgez_bitmap *bitmap, uint32_t width, uint32_t height);
ridgez_status rdz_bitmap_copy(ridgez_bitmap *copy, const ridgez_bitmap *bitmap);
/* Copies a square of a bitmap. The square may reach outside it, where it is paper. */
ridgez_status rdz_bitmap_cut(ridgez_bitmap *part, const ridgez_bitmap *whole, uint32_t left,
                             uint32_t top, uint32_t side);

void rdz_bitmap_invert(ridgez_bitmap *bitmap);
bool rdz_bitmap_equal(const ridgez_bitmap *a, const ridgez_bitmap *b);

/* CRC-32 of the size and the pixels. */
uint32_t rdz_bitmap_checksum(const ridgez_bitmap *bitmap);

#endif
