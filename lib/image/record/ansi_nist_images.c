/* Finds the image in one record of an ANSI/NIST-ITL transaction, and what its header says of it. */
#include "lib/image/record/ansi_nist.h"
#include "lib/image/signatures.h"

#include <stdio.h>

/* The fields of a tagged record with an image. */
enum {
    WIDTH_FIELD = 6,
    HEIGHT_FIELD = 7,
    UNIT_FIELD = 8,
    X_RESOLUTION_FIELD = 9,
    Y_RESOLUTION_FIELD = 10,
    COMPRESSION_FIELD = 11,
    DEPTH_FIELD = 12,
    POSITION_FIELD = 13
};

/* The header of a binary record, in bytes. */
enum {
    LENGTH_AND_NUMBER = 5,    /* which every such header starts with */
    BINARY_POSITIONS = 6,     /* the fingers that the image may show */
    SIZE_AND_COMPRESSION = 5, /* which end the standard header */
    STANDARD_HEADER = 18      /* of types 3 to 6, and of the FBI's type 7 */
};

enum {
    NO_POSITION = 255,
    HIGH_PPI = 500,        /* of types 4 and 6; types 3 and 5 have half */
    MAX_USER_HEADER = 256, /* bytes that are searched for the image of a type 7 */
    MIN_GUESSED_SIDE = 16  /* smaller numbers fit a record's length too easily */
};

static const rdz_record_image no_image;

static bool is_readable(const rdz_record_image *image)
{
    return rdz_record_storage_of(image).format != RIDGEZ_FORMAT_UNKNOWN;
}

static void add_position(rdz_record_image *image, uint32_t position)
{
    size_t used = strlen(image->position);
    size_t room = sizeof image->position - used;
    if (position < NO_POSITION && room >= sizeof " 254")
        snprintf(image->position + used, room, "%s%u", used ? " " : "", position);
}

static uint32_t number_in(const rdz_nist_fields *fields, unsigned field)
{
    rdz_text_span value = fields->values[field];
    return rdz_nist_take_number(&value);
}

/* The standard's word is "NONE". Some writers use lower case, or the code of binary records. */
static bool names_no_compression(rdz_text_span value)
{
    return rdz_starts_with(value, "N") || rdz_starts_with(value, "n") ||
           rdz_starts_with(value, "0");
}

rdz_record_image rdz_nist_tagged_image(uint32_t type, rdz_text_span record)
{
    if (type <= RDZ_NIST_HIGH_BILEVEL) /* these types have no tagged form */
        return no_image;
    rdz_nist_fields fields = rdz_nist_split_fields(record);
    rdz_record_image image = {
        .data = fields.data.at,
        .size = rdz_span_size(fields.data),
        .width = number_in(&fields, WIDTH_FIELD),
        .height = number_in(&fields, HEIGHT_FIELD),
        .depth = number_in(&fields, DEPTH_FIELD),
        .uncompressed = names_no_compression(fields.values[COMPRESSION_FIELD]),
        .resolution = rdz_numbered_resolution(number_in(&fields, UNIT_FIELD),
                                              number_in(&fields, X_RESOLUTION_FIELD),
                                              number_in(&fields, Y_RESOLUTION_FIELD))};

    /* Users define what these two types hold. It need not be an image, and names no finger. */
    if (type == RDZ_NIST_USER_DEFINED || type == RDZ_NIST_TESTING) {
        bool claims_image = type == RDZ_NIST_TESTING && image.width && image.height;
        return claims_image || is_readable(&image) ? image : no_image;
    }
    rdz_text_span positions = fields.values[POSITION_FIELD];
    while (rdz_starts_with_digit(positions))
        add_position(&image, rdz_nist_take_subfield(&positions));
    return image;
}

/* A transaction states one resolution for all its binary records. Types 3 and 5 have half the
 * resolution of the others, so a high figure is halved for them. A low figure is doubled for the
 * others only if there is a type 3 or 5 that it was meant for. */
static uint32_t binary_ppi(const rdz_nist_resolutions *stated, uint32_t type, bool as_scanned)
{
    uint32_t ppi = stated->sent_ppi;
    if (!ppi && as_scanned)
        ppi = stated->scanned_ppi;
    if (!ppi)
        ppi = HIGH_PPI;
    bool stated_low = ppi < HIGH_PPI * 3 / 4;
    if (rdz_nist_is_low_resolution(type))
        return stated_low ? ppi : ppi / 2;
    return stated_low && stated->has_low_resolution ? ppi * 2 : ppi;
}

/* The grey image after a binary header of so many bytes, if that ends as the standard one does. */
static rdz_record_image image_after(rdz_text_span record, size_t header_size)
{
    rdz_reader fields = {.data = record.at + header_size - SIZE_AND_COMPRESSION,
                         .size = SIZE_AND_COMPRESSION};
    rdz_record_image image = {
        .data = record.at + header_size, .size = rdz_span_size(record) - header_size, .depth = 8};
    image.width = (uint32_t)rdz_get_uint(&fields, 2);
    image.height = (uint32_t)rdz_get_uint(&fields, 2);
    image.uncompressed = rdz_get_uint(&fields, 1) == 0;
    return image;
}

/* The grey image after the standard header, which the record must be long enough for. */
static rdz_record_image standard_image(uint32_t type, rdz_text_span record,
                                       const rdz_nist_resolutions *resolutions)
{
    rdz_record_image image = image_after(record, STANDARD_HEADER);
    rdz_reader header = {.data = record.at, .size = STANDARD_HEADER};
    rdz_get_bytes(&header, LENGTH_AND_NUMBER);
    rdz_get_bytes(&header, 1); /* the kind of impression */
    for (int i = 0; i < BINARY_POSITIONS; i++)
        add_position(&image, (uint32_t)rdz_get_uint(&header, 1));
    bool as_scanned = rdz_get_uint(&header, 1);
    uint32_t ppi = binary_ppi(resolutions, type, as_scanned);
    image.resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
    return image;
}

static rdz_record_image as_bilevel(rdz_record_image image)
{
    image.depth = 1;
    image.zero_is_white = true;
    return image;
}

/* Whether a guessed header is confirmed: by a width and a height that account for all the rest of
 * the record, or by a signature after it. */
static bool confirms_guess(const rdz_record_image *image)
{
    bool raw = image->uncompressed && image->width >= MIN_GUESSED_SIDE &&
               image->height >= MIN_GUESSED_SIDE &&
               (uint64_t)image->width * image->height == image->size;
    return raw || (rdz_detect_except_pnm(image->data, image->size) && is_readable(image));
}

/* The standard fixes only the length and number of a type 7. The FBI gives it the header of type 4,
 * and other agencies use headers of other sizes. So each size is tried, from the shortest. */
static rdz_record_image user_defined_image(rdz_text_span record,
                                           const rdz_nist_resolutions *resolutions)
{
    size_t size = rdz_span_size(record);
    for (size_t header = LENGTH_AND_NUMBER; header < size && header <= MAX_USER_HEADER; header++) {
        if (header == STANDARD_HEADER) {
            rdz_record_image grey = standard_image(RDZ_NIST_USER_DEFINED, record, resolutions);
            rdz_record_image bilevel = as_bilevel(grey);
            if (is_readable(&grey))
                return grey;
            if (bilevel.uncompressed && is_readable(&bilevel))
                return bilevel;
        }
        rdz_record_image guess = image_after(record, header);
        if (confirms_guess(&guess))
            return guess;
    }
    return no_image;
}

rdz_record_image rdz_nist_binary_image(uint32_t type, rdz_text_span record,
                                       const rdz_nist_resolutions *resolutions)
{
    if (type == RDZ_NIST_USER_DEFINED)
        return user_defined_image(record, resolutions);
    if (rdz_span_size(record) < STANDARD_HEADER)
        return (rdz_record_image){.fault = "its record is shorter than its header"};
    rdz_record_image image = standard_image(type, record, resolutions);
    bool bilevel = type == RDZ_NIST_LOW_BILEVEL || type == RDZ_NIST_HIGH_BILEVEL;
    return bilevel ? as_bilevel(image) : image;
}
