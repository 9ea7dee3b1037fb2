/* Finds the header, the pixels and the end of a PNG.
 *
 * After its signature, a PNG is a sequence of chunks. Each has a length, a type of four letters,
 * its content and a checksum. The first chunk is the header. */
#include "lib/base/integer.h"
#include "lib/image/png/png.h"

#include <png.h>
#include <string.h>

enum {
    SIGNATURE_SIZE = 8,
    LENGTH_SIZE = 4,
    TYPE_SIZE = 4,
    CHECKSUM_SIZE = 4
};

static void read_header(rdz_reader file, rdz_png_outline *outline)
{
    static const uint8_t channels[] = {[PNG_COLOR_TYPE_GRAY] = 1,
                                       [PNG_COLOR_TYPE_RGB] = 3,
                                       [PNG_COLOR_TYPE_PALETTE] = 1,
                                       [PNG_COLOR_TYPE_GRAY_ALPHA] = 2,
                                       [PNG_COLOR_TYPE_RGB_ALPHA] = 4};
    rdz_get_bytes(&file, LENGTH_SIZE + TYPE_SIZE);
    rdz_get_bytes(&file, 8); /* the width and the height */
    outline->depth = (unsigned)rdz_get_uint(&file, 1);
    uint64_t colour_type = rdz_get_uint(&file, 1);
    outline->channels = colour_type < RDZ_COUNT(channels) ? channels[colour_type] : 0;
    rdz_get_bytes(&file, 2); /* the methods of compression and filtering */
    outline->interlaced = rdz_get_uint(&file, 1) != PNG_INTERLACE_NONE;
}

rdz_png_outline rdz_png_outline_of(const uint8_t *data, size_t size)
{
    rdz_png_outline outline = {0};
    rdz_reader file = {.data = data, .size = size};
    rdz_get_bytes(&file, SIGNATURE_SIZE);
    read_header(file, &outline);
    while (!outline.end) {
        size_t start = file.position;
        uint64_t length = rdz_get_uint(&file, LENGTH_SIZE);
        const uint8_t *type = rdz_get_bytes(&file, TYPE_SIZE);
        rdz_get_bytes(&file, length + CHECKSUM_SIZE);
        if (file.failed)
            break;
        if (memcmp(type, "IDAT", TYPE_SIZE) == 0) {
            if (!outline.pixels_start)
                outline.pixels_start = start;
            outline.pixels_end = file.position;
        } else if (memcmp(type, "IEND", TYPE_SIZE) == 0) {
            outline.end = file.position;
        }
    }
    return outline;
}
