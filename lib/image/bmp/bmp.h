/* BMP, of Windows and OS/2.
 *
 * A file has a file header, an info header in one of several sizes, a palette or colour masks, and
 * the raster. Numbers have their low byte first, rows are padded to four bytes, and the bottom row
 * usually comes first. */
#ifndef RDZ_BMP_H
#define RDZ_BMP_H

#include "lib/image/page_sink.h"
#include "lib/image/row_source.h"

rdz_format_reader rdz_bmp_read;
rdz_format_writer rdz_bmp_write;

/* Sizes in bytes: that of the file header, and those of the info headers. */
enum {
    RDZ_BMP_FILE_HEADER = 14,
    RDZ_BMP_OS2_HEADER = 12,
    RDZ_BMP_HEADER = 40,
    RDZ_BMP_V3_HEADER = 56, /* the first with a mask for alpha */
    RDZ_BMP_V4_HEADER = 108
};

/* The kinds of compression. */
enum {
    RDZ_BMP_UNCOMPRESSED = 0,
    RDZ_BMP_RLE8 = 1,
    RDZ_BMP_RLE4 = 2,
    RDZ_BMP_BITFIELDS = 3, /* uncompressed, with masks that tell the channels of a pixel apart */
    RDZ_BMP_ALPHA_BITFIELDS = 6
};

/* Both headers, as the file states them. A field that its header lacks is 0. */
typedef struct {
    uint32_t file_size;
    uint32_t raster_offset;
    uint32_t info_size;
    uint32_t width, height;
    bool upside_down;
    uint32_t depth; /* bits a pixel */
    uint32_t compression;
    uint32_t x_per_metre, y_per_metre;
} rdz_bmp_header;

/* Reads from the start of a file. It checks no field, so it fails only if the file is cut short. */
rdz_bmp_header rdz_bmp_read_header(rdz_reader *file);

/* Whether data that begins with "BM" goes on like a BMP, and not like a text. */
bool rdz_bmp_has_header(const uint8_t *data, size_t size);

/* Reads a number of at most four bytes. */
static inline uint32_t rdz_bmp_get(rdz_reader *file, unsigned count)
{
    return __builtin_bswap32((uint32_t)rdz_get_uint(file, count)) >> (32 - 8 * count);
}

static inline uint32_t rdz_bmp_stride(uint32_t width, uint32_t depth)
{
    return (width * depth + 31) / 32 * 4;
}

#endif
