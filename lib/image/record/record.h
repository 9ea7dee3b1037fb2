/* The images inside a biometric record, as its headers describe them. */
#ifndef RDZ_RECORD_H
#define RDZ_RECORD_H

#include "lib/image/formats.h"

typedef struct {
    const uint8_t *data;
    size_t size;
    /* These matter only if the data has no signature of its own. */
    uint32_t width, height, depth; /* bits a pixel */
    bool uncompressed, zero_is_white;
    ridgez_resolution resolution;
    char position[32]; /* the standard's codes of the fingers that it may show */
    const char *fault; /* if its header or length is wrong, how; then it has no data */
} rdz_record_image;

/* Starts zeroed. */
typedef struct {
    rdz_record_image *images; /* from malloc, also after a failure */
    size_t count, capacity;
    size_t size; /* of the record in its file, or of the part before the damage */
} rdz_record;

/* Checks all the lengths, and decodes nothing. Damage that hides the rest of the record is an
 * error, which stands for the last image. The images before that one are listed even then. */
typedef ridgez_status rdz_record_parser(const uint8_t *data, size_t size, rdz_record *record,
                                        rdz_remark *remark);

rdz_record_parser rdz_ansi_nist_parse, rdz_iso_19794_parse;

/* Whether the data is raw pixels of the stated size, or a file in a known format. */
bool rdz_record_holds_image(const rdz_record_image *image);

/* Both standards number the units of a resolution: 0 for none, 1 for inches, 2 for centimetres. */
static inline ridgez_resolution rdz_record_resolution(uint64_t unit, uint64_t x, uint64_t y)
{
    static const ridgez_unit units[] = {RIDGEZ_UNIT_ASPECT, RIDGEZ_UNIT_INCH,
                                        RIDGEZ_UNIT_CENTIMETRE};
    if (unit > 2 || !x || !y || x > UINT32_MAX || y > UINT32_MAX)
        return (ridgez_resolution){0};
    return (ridgez_resolution){units[unit], {(uint32_t)x, 1}, {(uint32_t)y, 1}};
}

#endif
