/* NOTATION: bytes, the fields in them, and bitmaps. A broken rule ends the program. */
#ifndef REFERENCE_FIELDS_H
#define REFERENCE_FIELDS_H

#include "notation.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const uint8_t *data;
    Int size;
    Int at; /* of the next field */
} Bytes;

typedef struct {
    Int width, height;
    uint16_t *pixels;
    Int maxval; /* of a grey page; 0 for a bi-level one */
    /* The parts of a grey page, or NULL. The tints are red, green, blue and alpha by sample. */
    uint16_t *alpha, *tints;
    Int tint_maxval;
    Int above, below; /* of a band: the rows of its page that lie there */
} Bitmap;

_Noreturn void refuse(const char *reason);

static inline void require(bool rule, const char *otherwise)
{
    if (!rule)
        refuse(otherwise);
}

/* Zeroed, and kept until the program ends or free_since() takes it. */
void *allocate(Int count, size_t size);
const void *latest_allocation(void);
/* Frees all that was allocated after latest_allocation() gave this result. */
void free_since(const void *allocation);
Bytes read_file(const char *path);

Bytes take(Bytes *in, Int size);
Bytes take_rest(Bytes *in);
Int take_unsigned(Bytes *in, Int bits);
Int take_signed(Bytes *in, Int bits);
uint64_t take_varint(Bytes *in);
Int take_varint_in(Bytes *in, Int low, Int high);

Int crc(const uint8_t *data, Int size);
/* Takes so many low bits of the CRC of everything from `start` on. */
void take_crc(Bytes *in, Int start, Int bits, const char *otherwise);
Bytes inflated(Bytes in, Int size);

Bitmap new_bitmap(Int width, Int height);
Bitmap swapped(Bitmap bitmap);
Bytes packed_rows(Bitmap bitmap);
Int bitmap_checksum(Bitmap bitmap);

/* 0 outside the bitmap. */
static inline Int pixel_at(Bitmap bitmap, Int x, Int y)
{
    if (x < 0 || y < 0 || x >= bitmap.width || y >= bitmap.height)
        return 0;
    return bitmap.pixels[y * bitmap.width + x];
}

static inline void set_pixel(Bitmap bitmap, Int x, Int y, Int value)
{
    bitmap.pixels[y * bitmap.width + x] = (uint16_t)value;
}

#endif
