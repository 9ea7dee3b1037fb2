/* NOTATION: bytes, the fields in them, and bitmaps. */
#include "fields.h"
#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

void refuse(const char *reason)
{
    fprintf(stderr, "decode: %s\n", reason);
    exit(1);
}

/* The blocks are chained, so that a leak checker finds them all in use. */
static struct Block {
    struct Block *older;
    max_align_t space[];
} * newest;

void *allocate(Int count, size_t size)
{
    struct Block *block = calloc(1, sizeof *block + (size_t)count * size);
    require(block != NULL, "out of memory");
    block->older = newest;
    newest = block;
    return block->space;
}

const void *latest_allocation(void)
{
    return newest;
}

void free_since(const void *allocation)
{
    while (newest != allocation) {
        struct Block *block = newest;
        newest = block->older;
        free(block);
    }
}

Bytes read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, "cannot open a file");
    Int size = ftell(file);
    require(size >= 0 && fseek(file, 0, SEEK_SET) == 0, "cannot measure a file");
    uint8_t *data = allocate(size + 1, 1); /* the spare 00 ends it as a string */
    require(fread(data, 1, (size_t)size, file) == (size_t)size, "cannot read a file");
    fclose(file);
    return (Bytes){data, size, 0};
}

Bytes take(Bytes *in, Int size)
{
    require(size >= 0 && size <= in->size - in->at, "the data ends early");
    Bytes part = {in->data + in->at, size, 0};
    in->at += size;
    return part;
}

Bytes take_rest(Bytes *in)
{
    return take(in, in->size - in->at);
}

Int take_unsigned(Bytes *in, Int bits)
{
    Bytes field = take(in, bits / 8);
    Int value = 0;
    for (Int i = 0; i < field.size; i++)
        value = 256 * value + field.data[i];
    return value;
}

Int take_signed(Bytes *in, Int bits)
{
    Int value = take_unsigned(in, bits);
    return value < power(bits - 1) ? value : value - power(bits);
}

uint64_t take_varint(Bytes *in)
{
    uint64_t value = 0;
    for (int i = 0; i < 10; i++) {
        uint64_t byte = (uint64_t)take_unsigned(in, 8);
        value += (byte % 128) << (7 * i);
        if (byte < 128)
            return value;
    }
    refuse("a varint is too long");
}

Int take_varint_in(Bytes *in, Int low, Int high)
{
    uint64_t value = take_varint(in);
    require(value >= (uint64_t)low && value <= (uint64_t)high, "a varint is out of range");
    return (Int)value;
}

Int crc(const uint8_t *data, Int size)
{
    return (Int)crc32_z(0, data, (size_t)size);
}

void take_crc(Bytes *in, Int start, Int bits, const char *otherwise)
{
    Int expected = mod(crc(in->data + start, in->at - start), power(bits));
    require(take_unsigned(in, bits) == expected, otherwise);
}

Bytes inflated(Bytes in, Int size)
{
    uint8_t *data = allocate(size, 1);
    z_stream z = {
        .next_in = in.data, .avail_in = (uInt)in.size, .next_out = data, .avail_out = (uInt)size};
    require(inflateInit2(&z, -15) == Z_OK && inflate(&z, Z_FINISH) == Z_STREAM_END &&
                z.avail_in == 0 && z.avail_out == 0,
            "bad deflated bytes");
    inflateEnd(&z);
    return (Bytes){data, size, 0};
}

Bitmap new_bitmap(Int width, Int height)
{
    require(width >= 1 && height >= 1 && width <= 65535 && height <= 65535 &&
                width * height <= power(28),
            "a bitmap's size is out of range");
    return (Bitmap){width, height, .pixels = allocate(width * height, sizeof(uint16_t))};
}

Bitmap swapped(Bitmap bitmap)
{
    Bitmap result = new_bitmap(bitmap.width, bitmap.height);
    for (Int i = 0; i < bitmap.width * bitmap.height; i++)
        result.pixels[i] = (uint16_t)(max(bitmap.maxval, 1) - bitmap.pixels[i]);
    result.maxval = bitmap.maxval;
    return result;
}

Bytes packed_rows(Bitmap bitmap)
{
    Int row_size = (bitmap.width + 7) / 8;
    uint8_t *rows = allocate(row_size * bitmap.height, 1);
    for (Int y = 0; y < bitmap.height; y++)
        for (Int x = 0; x < bitmap.width; x++)
            rows[y * row_size + x / 8] |= (uint8_t)(pixel_at(bitmap, x, y) << (7 - x % 8));
    return (Bytes){rows, row_size * bitmap.height, 0};
}

static Int grey_checksum(Bitmap page)
{
    const Int head[3] = {page.width, page.height, page.maxval},
              count = 3 + page.width * page.height;
    uint8_t *bytes = allocate(count, 2);
    for (Int i = 0; i < 2 * count; i++)
        bytes[i] = (uint8_t)((i < 6 ? head[i / 2] : page.pixels[i / 2 - 3]) >> (i % 2 ? 0 : 8));
    return crc(bytes, 2 * count);
}

Int bitmap_checksum(Bitmap bitmap)
{
    if (bitmap.maxval)
        return grey_checksum(bitmap);
    uint8_t size[4] = {(uint8_t)(bitmap.width / 256), (uint8_t)(bitmap.width % 256),
                       (uint8_t)(bitmap.height / 256), (uint8_t)(bitmap.height % 256)};
    Bytes rows = packed_rows(bitmap);
    return (Int)crc32_z(crc32_z(0, size, 4), rows.data, (size_t)rows.size);
}
