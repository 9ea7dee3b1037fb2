/* PNG. libpng reads and writes the pixels, but does not tell where anything lies in the file, so
 * outline.c walks through the chunks itself. */
#ifndef RDZ_PNG_H
#define RDZ_PNG_H

#include "lib/image/page_sink.h"
#include "lib/image/row_source.h"

rdz_format_reader rdz_png_read;
rdz_format_writer rdz_png_write;

typedef struct {
    /* From the header. An index into a palette counts as one channel, and a colour type that does
     * not exist has none. */
    unsigned depth;
    unsigned channels;
    bool interlaced;

    /* Offsets in the file. Each is 0 if the lengths of the chunks do not lead there. */
    size_t pixels_start; /* of the first IDAT chunk */
    size_t pixels_end;   /* of the last IDAT chunk */
    size_t end;          /* of the IEND chunk */
} rdz_png_outline;

/* It checks no checksum and inflates nothing, so it serves for a damaged file too. */
rdz_png_outline rdz_png_outline_of(const uint8_t *data, size_t size);

#endif
