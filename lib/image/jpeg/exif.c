/* Reads the resolution from Exif, which is a prefix and then a TIFF with no image. */
#include "lib/image/jpeg/jpeg.h"
#include "lib/image/signatures.h"
#include "lib/image/tiff/tiff.h"

#include <stdlib.h>
#include <string.h>

/* All fixed by the format. */
enum {
    PREFIX_SIZE = 6, /* "Exif", a NUL, and one byte of padding */
    RATIONAL_SIZE = 8,
    /* Tags. */
    X_RESOLUTION = 282,
    Y_RESOLUTION = 283,
    RESOLUTION_UNIT = 296,
    /* Units. */
    INCH = 2,
    CENTIMETRE = 3
};

/* Zero if the tag is missing. Some programs write a whole number in place of a fraction. */
static ridgez_ratio ratio_of(const rdz_tiff_index *index, uint32_t tag)
{
    rdz_tiff_field field = rdz_tiff_find(index, index->directories[0], tag);
    if (field.size != RATIONAL_SIZE)
        return (ridgez_ratio){(uint32_t)rdz_tiff_value(index, &field, 0), 1};
    const rdz_tiff_field halves = {field.values, 2 * field.count, RATIONAL_SIZE / 2};
    ridgez_ratio ratio = {(uint32_t)rdz_tiff_value(index, &halves, 0),
                          (uint32_t)rdz_tiff_value(index, &halves, 1)};
    return ratio.denominator ? ratio : (ridgez_ratio){0, 1};
}

static void read_resolution(const rdz_tiff_index *index, ridgez_resolution *resolution)
{
    uint64_t unit = rdz_tiff_number(index, index->directories[0], RESOLUTION_UNIT, INCH);
    ridgez_ratio x = ratio_of(index, X_RESOLUTION);
    ridgez_ratio y = ratio_of(index, Y_RESOLUTION);
    if (!x.numerator || (unit != INCH && unit != CENTIMETRE))
        return;
    resolution->unit = unit == INCH ? RIDGEZ_UNIT_INCH : RIDGEZ_UNIT_CENTIMETRE;
    resolution->x = x;
    resolution->y = y.numerator ? y : x;
}

ridgez_status rdz_exif_resolution(const uint8_t *data, size_t size, ridgez_resolution *resolution)
{
    if (size <= PREFIX_SIZE || memcmp(data, "Exif", sizeof "Exif") != 0)
        return RIDGEZ_OK;
    data += PREFIX_SIZE;
    size -= PREFIX_SIZE;
    if (rdz_detect_except_pnm(data, size) != RIDGEZ_FORMAT_TIFF)
        return RIDGEZ_OK;
    rdz_tiff_index index;
    ridgez_status status = rdz_tiff_make_index(data, size, &index);
    if (index.count && index.directories[0] != RDZ_TIFF_LOST)
        read_resolution(&index, resolution);
    free(index.directories);
    return status == RIDGEZ_ERROR_MEMORY ? status : RIDGEZ_OK;
}
