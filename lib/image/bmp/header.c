/* Parses the headers of a BMP, for the reader and for the codec that rebuilds the file. */
#include "lib/image/bmp/bmp.h"

rdz_bmp_header rdz_bmp_read_header(rdz_reader *file)
{
    rdz_bmp_header header = {0};
    rdz_get_bytes(file, 2); /* "BM" */
    header.file_size = rdz_bmp_get(file, 4);
    rdz_get_bytes(file, 4); /* reserved */
    header.raster_offset = rdz_bmp_get(file, 4);

    header.info_size = rdz_bmp_get(file, 4);
    unsigned side_size = header.info_size == RDZ_BMP_OS2_HEADER ? 2 : 4;
    header.width = rdz_bmp_get(file, side_size);
    /* A negative height means that the top row comes first. */
    uint32_t signed_height = rdz_bmp_get(file, side_size);
    header.upside_down = signed_height <= INT32_MAX;
    header.height = header.upside_down ? signed_height : -signed_height;
    rdz_get_bytes(file, 2); /* the number of planes, which is always 1 */
    header.depth = rdz_bmp_get(file, 2);
    if (header.info_size < RDZ_BMP_HEADER)
        return header;

    header.compression = rdz_bmp_get(file, 4);
    rdz_get_bytes(file, 4); /* the size of the raster */
    header.x_per_metre = rdz_bmp_get(file, 4);
    header.y_per_metre = rdz_bmp_get(file, 4);
    return header;
}

/* The info header's size is a small number of four bytes, and a text lacks the zeros in that. */
bool rdz_bmp_has_header(const uint8_t *data, size_t size)
{
    rdz_reader file = {.data = data, .size = size};
    uint32_t info_size = rdz_bmp_read_header(&file).info_size;
    return info_size >= RDZ_BMP_OS2_HEADER && info_size <= UINT8_MAX;
}
