/* What the reader and the writer of BMP share. */
#ifndef RDZ_BMP_H
#define RDZ_BMP_H

#include "lib/image/formats.h"

/* Sizes in bytes. One of the others follows the file header. */
enum {
    RDZ_BMP_FILE_HEADER = 14,
    RDZ_BMP_OS2_HEADER = 12,
    RDZ_BMP_HEADER = 40,
    RDZ_BMP_V4_HEADER = 108
};

enum {
    RDZ_BMP_BITFIELDS = 3 /* the kind of compression that has colour masks */
};

static inline uint32_t rdz_bmp_stride(uint32_t width, uint32_t depth)
{
    return (width * depth + 31) / 32 * 4;
}

#endif
