/* Deflates and inflates the bytes around a file's pieces. */
#include "codec/recipe/skeleton.h"

#include <string.h>

/* The format fixes the dictionary. */
static const uint8_t png_start[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0";
static const uint8_t png_end[] = "\0\0\0\0IEND\xae\x42\x60\x82";

enum {
    GREYS = 256,
    PNG_ENTRY = 3, /* the bytes in an entry of a palette */
    BMP_ENTRY = 4,
    MAX_TEXT = 4096,
    MAX_DICTIONARY =
        (PNG_ENTRY + 2 * BMP_ENTRY) * GREYS + sizeof png_start + sizeof png_end + MAX_TEXT
};

enum {
    RAW_DEFLATE = -MAX_WBITS, /* a negative window tells zlib to use no header and no checksum */
    MEMORY_LEVEL = 7
};

typedef struct {
    uint8_t bytes[MAX_DICTIONARY];
    uInt size;
} dictionary;

static void add_bytes(dictionary *words, const uint8_t *bytes, size_t count)
{
    memcpy(words->bytes + words->size, bytes, count);
    words->size += (uInt)count;
}

/* In the grey palette of a BMP, the fourth byte of an entry is the grey again, or 0. */
static void add_palette(dictionary *words, size_t entry_size, bool ends_in_zero)
{
    for (unsigned i = 0; i < GREYS; i++) {
        uint8_t grey = (uint8_t)i;
        const uint8_t entry[BMP_ENTRY] = {grey, grey, grey, ends_in_zero ? 0 : grey};
        add_bytes(words, entry, entry_size);
    }
}

/* The stream holds the first page's text anyway, so the file's copy of it can be a match. */
static void make_dictionary(const ridgez_image *image, dictionary *words)
{
    words->size = 0;
    add_palette(words, PNG_ENTRY, false);
    add_palette(words, BMP_ENTRY, false);
    add_palette(words, BMP_ENTRY, true);
    add_bytes(words, png_start, sizeof png_start - 1);
    add_bytes(words, png_end, sizeof png_end - 1);
    const ridgez_buffer *text = &image->text;
    if (text->size)
        add_bytes(words, text->data, text->size < MAX_TEXT ? text->size : MAX_TEXT);
}

ridgez_status rdz_skeleton_start_writing(z_stream *stream, const ridgez_image *image)
{
    dictionary words;
    make_dictionary(image, &words);
    int result = deflateInit2(stream, Z_BEST_COMPRESSION, Z_DEFLATED, RAW_DEFLATE, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    if (result == Z_OK)
        result = deflateSetDictionary(stream, words.bytes, words.size);
    return result == Z_OK ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

void rdz_skeleton_write(z_stream *stream, const uint8_t *bytes, size_t count, bool last,
                        rdz_writer *out)
{
    uint8_t deflated[4096];
    stream->next_in = bytes;
    stream->avail_in = (uInt)count;
    do {
        stream->next_out = deflated;
        stream->avail_out = sizeof deflated;
        deflate(stream, last ? Z_FINISH : Z_NO_FLUSH);
        rdz_put_bytes(out, deflated, sizeof deflated - stream->avail_out);
    } while (!stream->avail_out);
    stream->next_out = NULL;
}

ridgez_status rdz_skeleton_start_reading(z_stream *stream, const ridgez_image *image,
                                         const uint8_t *deflated, size_t size)
{
    dictionary words;
    make_dictionary(image, &words);
    stream->next_in = deflated;
    stream->avail_in = (uInt)size;
    int result = inflateInit2(stream, RAW_DEFLATE);
    if (result == Z_OK)
        result = inflateSetDictionary(stream, words.bytes, words.size);
    return result == Z_OK ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_skeleton_read(z_stream *stream, uint8_t *bytes, size_t count, bool last)
{
    stream->next_out = bytes;
    stream->avail_out = (uInt)count;
    int result = inflate(stream, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        return RIDGEZ_ERROR_MEMORY;
    if (stream->avail_out)
        return RIDGEZ_ERROR_DAMAGED;
    bool ended = result == Z_STREAM_END && !stream->avail_in;
    return last && !ended ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}
