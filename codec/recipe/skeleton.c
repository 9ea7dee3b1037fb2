/* Deflates and inflates the bytes between a file's pieces. */
#include "codec/recipe/skeleton.h"

#include <string.h>

/* The dictionary is part of the format. */
static const uint8_t png_start[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0";
static const uint8_t png_end[] = "\0\0\0\0IEND\xae\x42\x60\x82";

enum {
    MAX_TEXT = 4096,
    MAX_DICTIONARY = (3 + 4 + 4) * 256 + sizeof png_start + sizeof png_end + MAX_TEXT,
    MEMORY_LEVEL = 7
};

/* The grey palettes of PNG and BMP, the latter with either fourth byte; the ends of a PNG; and the
 * text that the first page holds. */
static uInt make_dictionary(const ridgez_image *image, uint8_t dictionary[MAX_DICTIONARY])
{
    size_t size = 0, text_size = image->text.size < MAX_TEXT ? image->text.size : MAX_TEXT;
    for (size_t kind = 0; kind < 3; kind++)
        for (size_t grey = 0; grey < 256; grey++)
            for (size_t i = 0; i < (kind ? 4 : 3); i++)
                dictionary[size++] = kind == 2 && i == 3 ? 0 : (uint8_t)grey;
    memcpy(dictionary + size, png_start, sizeof png_start - 1);
    size += sizeof png_start - 1;
    memcpy(dictionary + size, png_end, sizeof png_end - 1);
    size += sizeof png_end - 1;
    if (text_size)
        memcpy(dictionary + size, image->text.data, text_size);
    return (uInt)(size + text_size);
}

ridgez_status rdz_skeleton_start_writing(z_stream *z, const ridgez_image *image)
{
    uint8_t dictionary[MAX_DICTIONARY];
    return deflateInit2(z, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
                        Z_DEFAULT_STRATEGY) ||
                   deflateSetDictionary(z, dictionary, make_dictionary(image, dictionary))
               ? RIDGEZ_ERROR_MEMORY
               : RIDGEZ_OK;
}

void rdz_skeleton_write(z_stream *z, const uint8_t *bytes, size_t count, bool last, rdz_writer *out)
{
    uint8_t packed[4096];
    z->next_in = bytes;
    z->avail_in = (uInt)count;
    do {
        z->next_out = packed;
        z->avail_out = sizeof packed;
        deflate(z, last ? Z_FINISH : Z_NO_FLUSH);
        rdz_put_bytes(out, packed, sizeof packed - z->avail_out);
    } while (!z->avail_out);
    z->next_out = NULL;
}

ridgez_status rdz_skeleton_start_reading(z_stream *z, const ridgez_image *image,
                                         const uint8_t *packed, size_t size)
{
    uint8_t dictionary[MAX_DICTIONARY];
    z->next_in = packed;
    z->avail_in = (uInt)size;
    return inflateInit2(z, -MAX_WBITS) ||
                   inflateSetDictionary(z, dictionary, make_dictionary(image, dictionary))
               ? RIDGEZ_ERROR_MEMORY
               : RIDGEZ_OK;
}

ridgez_status rdz_skeleton_read(z_stream *z, uint8_t *bytes, size_t count, bool last)
{
    z->next_out = bytes;
    z->avail_out = (uInt)count;
    int result = inflate(z, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        return RIDGEZ_ERROR_MEMORY;
    return z->avail_out || (last && (result != Z_STREAM_END || z->avail_in)) ? RIDGEZ_ERROR_DAMAGED
                                                                             : RIDGEZ_OK;
}
