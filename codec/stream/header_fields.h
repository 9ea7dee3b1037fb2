/* What the writer and the reader of a page's header share. The format fixes every number here. */
#ifndef RDZ_HEADER_FIELDS_H
#define RDZ_HEADER_FIELDS_H

#include <ridgez_types.h>
#include <zlib.h>

/* Two bytes of magic, and the version. Later versions change only the last byte. */
static const uint8_t rdz_v1_signature[] = {0x89, 'Z', 1};

enum {
    MAGIC_SIZE = 2,
    VERSION_WITHOUT_PARTS = 2,
    VERSION_WITH_PARTS = 3,
    VERSION_WITH_WSQ = 3,

    /* The first byte of the fields has the form in its low four bits. Forms up to LAST_SHORT_FORM
     * stand for a bi-level image that came from the ridgez_format of that number. Forms 10 to
     * 12 are free, and read as newer. */
    LAST_SHORT_FORM = RIDGEZ_FORMAT_PLAIN_PPM,
    FORM_PBM_FILE = 13, /* a raw PBM file that needs no recipe */
    FORM_BYTES = 14,    /* a file's bytes, and no page */
    FORM_EXTENDED = 15, /* an extension follows */
    FORM_MASK = 15,
    /* Its high bits are flags. */
    HAS_RESOLUTION = 16,
    HAS_PALETTE = 32,
    HAS_TEXT = 64,
    HAS_NEXT = 128,

    /* The second byte has the model's number, and one flag. */
    MODEL_MASK = 127,
    IS_CONDITIONAL = 128,

    /* The first byte of an extension. */
    IS_FILE = 1,
    HAS_RECIPE = 2,
    IS_GREY = 4, /* the page has the grey codec, and not the bi-level one */
    IS_BINARIZED = 8,
    HAS_PARTS = 16,
    KNOWN_EXTENSION_FLAGS = 31
};

/* The check is that of version 1 plus the number of versions since. So it names the version even
 * when the signature is damaged, and no newer header passes for an older one. */
static inline uint16_t rdz_fields_check(const uint8_t *fields, size_t size, unsigned version)
{
    uLong crc = crc32_z(0, rdz_v1_signature, sizeof rdz_v1_signature);
    crc = crc32_z(crc, fields, size);
    return (uint16_t)(crc + version - 1);
}

static inline uint16_t rdz_extension_check(const uint8_t *extension, size_t size)
{
    return (uint16_t)crc32_z(0, extension, size);
}

#endif
