/* Finds the images of an ISO/IEC 19794-4 finger image record, of 2005 or 2011. INCITS 381 is the
 * former with four more bytes in its header. */
#include "lib/image/record/record.h"
#include "lib/sys/array.h"

#include <stdio.h>

/* Sizes in bytes, and codes. All are fixed by the standards. */
enum {
    SIGNATURE_SIZE = 8, /* "FIR" and the version */
    HEADER_2005 = 32,
    HEADER_INCITS = 36,
    CAPTURE_FIELDS_2011 = 14, /* the time, and the device's technology, vendor and type */
    QUALITY_BLOCK = 5,
    CERTIFICATION_BLOCK = 3,
    BIT_PACKED = 1 /* the last kind of compression that is none */
};

static ridgez_status damaged(rdz_remark *remark, const char *cause)
{
    return rdz_fail(remark, RIDGEZ_ERROR_DAMAGED, "damaged ISO 19794-4 record: %s", cause);
}

/* The same fields follow one another in the header of 2005 and before each image of 2011. */
static void read_image_fields(rdz_reader *in, rdz_record_image *image)
{
    uint64_t unit = rdz_get_uint(in, 1);
    uint64_t scanned_x = rdz_get_uint(in, 2), scanned_y = rdz_get_uint(in, 2);
    uint64_t x = rdz_get_uint(in, 2), y = rdz_get_uint(in, 2);
    /* Unlike in ANSI/NIST-ITL, a unit of 0 does not stand for an aspect ratio. */
    if (unit)
        image->resolution = rdz_record_resolution(unit, x ? x : scanned_x, y ? y : scanned_y);
    image->depth = (uint32_t)rdz_get_uint(in, 1);
    image->uncompressed = rdz_get_uint(in, 1) <= BIT_PACKED;
}

static void read_position(rdz_reader *in, rdz_record_image *image)
{
    snprintf(image->position, sizeof image->position, "%u", (unsigned)rdz_get_uint(in, 1));
}

static void read_size(rdz_reader *in, rdz_record_image *image)
{
    image->width = (uint32_t)rdz_get_uint(in, 2);
    image->height = (uint32_t)rdz_get_uint(in, 2);
}

static void read_view_2005(rdz_reader *view, rdz_record_image *image)
{
    read_position(view, image);
    rdz_get_bytes(view, 4); /* the count of views, this one's number, its quality and impression */
    read_size(view, image);
    rdz_get_bytes(view, 1);
    image->size = view->size - view->position;
}

static void read_view_2011(rdz_reader *view, bool certified, rdz_record_image *image)
{
    rdz_get_bytes(view, CAPTURE_FIELDS_2011);
    rdz_get_bytes(view, QUALITY_BLOCK * rdz_get_uint(view, 1));
    if (certified)
        rdz_get_bytes(view, CERTIFICATION_BLOCK * rdz_get_uint(view, 1));
    read_position(view, image);
    rdz_get_bytes(view, 1); /* the view's number */
    read_image_fields(view, image);
    rdz_get_bytes(view, 1); /* the kind of impression */
    read_size(view, image);
    image->size = (size_t)rdz_get_uint(view, 4);
}

/* Each view begins with its length, which counts itself. */
static rdz_reader next_view(rdz_reader *file)
{
    uint64_t size = rdz_get_uint(file, 4) - 4;
    const uint8_t *data = rdz_get_bytes(file, size);
    return (rdz_reader){data, data ? (size_t)size : 0, 0, !data};
}

/* The two headers have the same signature, so the lengths of the views must tell them apart. This
 * gives the end of the last whole view, if the first one is at `start`. */
static size_t views_end(rdz_reader file, size_t start)
{
    size_t end = 0;
    rdz_get_bytes(&file, start - file.position);
    if (!file.failed && file.position == file.size)
        return file.size;
    while (file.position < file.size && !next_view(&file).failed)
        end = file.position;
    return end;
}

/* Returns the number of fingers, of which each has one view or more. */
static uint64_t read_header_2005(rdz_reader *file, rdz_record_image *shared)
{
    if (views_end(*file, HEADER_INCITS) > views_end(*file, HEADER_2005))
        rdz_get_bytes(file, HEADER_INCITS - HEADER_2005);
    rdz_get_bytes(file, 4); /* the device and its level of acquisition */
    uint64_t fingers = rdz_get_uint(file, 1);
    read_image_fields(file, shared);
    rdz_get_bytes(file, 2);
    return fingers;
}

ridgez_status rdz_iso_19794_parse(const uint8_t *data, size_t size, rdz_record *record,
                                  rdz_remark *remark)
{
    rdz_reader file = {.data = data, .size = size};
    if (!rdz_get_bytes(&file, SIGNATURE_SIZE))
        return damaged(remark, "the file is truncated");
    bool old = !memcmp(data + 4, "010", 3), certified = false;
    if (!old && memcmp(data + 4, "020", 3) != 0)
        return rdz_fail(
            remark, RIDGEZ_ERROR_UNSUPPORTED,
            "an ISO 19794-4 record of version %.3s; ridgez reads 010 (2005) and 020 (2011)",
            (const char *)data + 4);
    uint64_t length = rdz_get_uint(&file, old ? 6 : 4), least = 0;
    if (file.failed)
        return damaged(remark, "the file is truncated");
    if (length < file.position)
        return damaged(remark, "its length is too short for a header");
    file.size = length < size ? (size_t)length : size;
    rdz_record_image shared = {0};
    if (old) {
        least = read_header_2005(&file, &shared);
    } else {
        least = rdz_get_uint(&file, 2);
        certified = rdz_get_uint(&file, 1);
        rdz_get_bytes(&file, 1); /* the number of different fingers */
    }
    /* A length that is too short must not hide a view that the count promises. */
    file.size = size;
    while (file.failed || file.position < length || record->count < least) {
        rdz_reader view = next_view(&file);
        if (view.failed)
            return damaged(remark,
                           "the file is truncated, or an image is missing or has a wrong length");
        record->size = file.position;
        rdz_record_image image = shared;
        if (old)
            read_view_2005(&view, &image);
        else
            read_view_2011(&view, certified, &image);
        image.data = rdz_get_bytes(&view, image.size);
        if (!image.data)
            image = (rdz_record_image){.fault = "it does not fit the length of its view"};
        if (!image.size && !image.fault) /* a finger that could not be taken */
            least -= least != 0;
        else if (!ARRAY_APPEND(record->images, record->count, record->capacity, image))
            return RIDGEZ_ERROR_MEMORY;
    }
    record->size = file.position;
    return RIDGEZ_OK;
}
