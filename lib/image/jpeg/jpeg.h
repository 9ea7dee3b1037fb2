/* JPEG, which ridgez only reads. A file is a sequence of markers, each of which is 0xff and a code.
 * Most markers begin a segment, which states its length. */
#ifndef RDZ_JPEG_H
#define RDZ_JPEG_H

#include "lib/image/page_sink.h"

rdz_format_reader rdz_jpeg_read;

/* The codes of markers. Those between the last frame and the start of a scan have no segment. */
enum {
    RDZ_JPEG_FIRST_FRAME = 0xc0,
    RDZ_JPEG_LAST_FRAME = 0xcf,
    RDZ_JPEG_END_OF_IMAGE = 0xd9,
    RDZ_JPEG_START_OF_SCAN = 0xda,
    RDZ_JPEG_COMMENT = 0xfe
};

static inline bool rdz_jpeg_starts_segment(unsigned code)
{
    return (code >= RDZ_JPEG_FIRST_FRAME && code <= RDZ_JPEG_LAST_FRAME) ||
           (code >= RDZ_JPEG_START_OF_SCAN && code <= RDZ_JPEG_COMMENT);
}

/* Takes the content of an APP1 segment. Sets the resolution if that is Exif and states one. Damage
 * in Exif touches no pixel, so this fails only for lack of memory. */
ridgez_status rdz_exif_resolution(const uint8_t *data, size_t size, ridgez_resolution *resolution);

#endif
