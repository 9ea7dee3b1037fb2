/* Lists the images of an ISO/IEC 19794-4 finger image record.
 *
 * A record is a header and then its views, each of which begins with its length and holds one
 * image. The edition of 2005 describes all the images in the header, and that of 2011 describes
 * each in its view. INCITS 381 is the edition of 2005 with four more bytes in its header. */
#include "lib/image/parsing.h"
#include "lib/image/record/record.h"
#include "lib/sys/array.h"

#include <stdio.h>

/* Sizes in bytes, and codes. All are fixed by the standards. */
enum {
    SIGNATURE_SIZE = 4, /* "FIR" and a NUL */
    VERSION_SIZE = 4,   /* three digits and a NUL */
    VIEW_LENGTH_SIZE = 4,
    HEADER_2005 = 32,
    HEADER_INCITS = 36,
    CAPTURE_FIELDS_2011 = 14, /* the time, and the device's technology, vendor and type */
    QUALITY_BLOCK = 5,
    CERTIFICATION_BLOCK = 3,
    BIT_PACKED = 1 /* this kind of compression is none, and so is 0 */
};

typedef struct {
    bool of_2005;
    uint64_t length;              /* of the whole record, as it states it */
    uint64_t least_views;         /* that its count promises */
    bool certified;               /* 2011: the views have blocks of certification */
    rdz_record_image every_image; /* 2005: what holds for all views */
} record_header;

static ridgez_status damaged(rdz_messages *messages, const char *cause)
{
    return rdz_fail(messages, RIDGEZ_ERROR_DAMAGED, "damaged ISO 19794-4 record: %s", cause);
}

/* The same fields follow one another in the header of 2005 and before each image of 2011. */
static void read_image_fields(rdz_reader *in, rdz_record_image *image)
{
    uint64_t unit = rdz_get_uint(in, 1);
    uint32_t scanned_x = (uint32_t)rdz_get_uint(in, 2);
    uint32_t scanned_y = (uint32_t)rdz_get_uint(in, 2);
    uint32_t x = (uint32_t)rdz_get_uint(in, 2);
    uint32_t y = (uint32_t)rdz_get_uint(in, 2);
    /* Unlike in ANSI/NIST-ITL, a unit of 0 does not stand for an aspect ratio. */
    if (unit)
        image->resolution = rdz_numbered_resolution(unit, x ? x : scanned_x, y ? y : scanned_y);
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
    rdz_get_bytes(view, 1); /* reserved */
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

static rdz_record_image read_view(rdz_reader *view, const record_header *header)
{
    rdz_record_image image = header->every_image;
    if (header->of_2005)
        read_view_2005(view, &image);
    else
        read_view_2011(view, header->certified, &image);
    image.data = rdz_get_bytes(view, image.size);
    if (!image.data)
        return (rdz_record_image){.fault = "it does not fit the length of its view"};
    return image;
}

/* The end of the last whole view, if the header had this size. Gives 0 if there is none. */
static size_t views_end(rdz_reader file, size_t header_size)
{
    rdz_get_bytes(&file, header_size - file.position);
    if (!file.failed && file.position == file.size)
        return file.size;
    size_t end = 0;
    while (file.position < file.size && !rdz_get_segment(&file, VIEW_LENGTH_SIZE).failed)
        end = file.position;
    return end;
}

static void read_header_2005(rdz_reader *file, record_header *header)
{
    /* INCITS 381 has the same signature, so the lengths of the views must tell the two apart. */
    if (views_end(*file, HEADER_INCITS) > views_end(*file, HEADER_2005))
        rdz_get_bytes(file, HEADER_INCITS - HEADER_2005);
    rdz_get_bytes(file, 4);                      /* the device and its level of acquisition */
    header->least_views = rdz_get_uint(file, 1); /* the fingers; each has one view or more */
    read_image_fields(file, &header->every_image);
    rdz_get_bytes(file, 2); /* reserved */
}

static void read_header_2011(rdz_reader *file, record_header *header)
{
    header->least_views = rdz_get_uint(file, 2);
    header->certified = rdz_get_uint(file, 1);
    rdz_get_bytes(file, 1); /* the number of different fingers */
}

/* If the header is cut short after the record's length, only the reader fails. */
static ridgez_status read_header(rdz_reader *file, record_header *header, rdz_messages *messages)
{
    rdz_get_bytes(file, SIGNATURE_SIZE);
    const char *version = (const char *)rdz_get_bytes(file, VERSION_SIZE);
    if (!version)
        return damaged(messages, "the file is truncated");
    header->of_2005 = memcmp(version, "010", 3) == 0;
    if (!header->of_2005 && memcmp(version, "020", 3) != 0)
        return rdz_fail(
            messages, RIDGEZ_ERROR_UNSUPPORTED,
            "an ISO 19794-4 record of version %.3s; ridgez reads 010 (2005) and 020 (2011)",
            version);
    header->length = rdz_get_uint(file, header->of_2005 ? 6 : 4);
    if (file->failed)
        return damaged(messages, "the file is truncated");
    if (header->length < file->position)
        return damaged(messages, "its length is too short for a header");

    /* The rest of the header is read within the stated length, apart from any joined file. */
    size_t size = file->size;
    if (header->length < size)
        file->size = (size_t)header->length;
    if (header->of_2005)
        read_header_2005(file, header);
    else
        read_header_2011(file, header);
    file->size = size;
    return RIDGEZ_OK;
}

ridgez_status rdz_iso_19794_parse(const uint8_t *data, size_t size, rdz_record_contents *record,
                                  rdz_messages *messages)
{
    rdz_reader file = {.data = data, .size = size};
    record_header header = {0};
    ridgez_status status = read_header(&file, &header, messages);
    if (status)
        return status;
    /* Views are read until both the length and the count are reached, so that neither can hide an
     * image by being too small. */
    for (uint64_t views = 0;
         file.failed || file.position < header.length || views < header.least_views; views++) {
        rdz_reader view = rdz_get_segment(&file, VIEW_LENGTH_SIZE);
        if (view.failed)
            return damaged(messages,
                           "the file is truncated, or an image is missing or has a wrong length");
        record->size = file.position;
        rdz_record_image image = read_view(&view, &header);
        if (rdz_record_image_is_absent(&image))
            continue;
        if (!ARRAY_APPEND(record->images, record->count, record->capacity, image))
            return RIDGEZ_ERROR_MEMORY;
    }
    record->size = file.position;
    return RIDGEZ_OK;
}
