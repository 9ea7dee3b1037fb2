/* The table of signatures, by which formats are told apart. */
#include "lib/image/signatures.h"

#include "lib/base/integer.h"
#include "lib/image/bmp/bmp.h"
#include "lib/image/jpeg/jpeg.h"
#include "lib/image/pnm/pnm.h"
#include "lib/image/record/ansi_nist.h"
#include "lib/image/wsq/wsq.h"

#include <string.h>

typedef struct {
    const char *bytes;
    size_t size;
} magic_bytes;

/* clang-format off */
#define MAGIC(literal) {literal, sizeof(literal) - 1}
/* clang-format on */

/* The first byte is tested on its own for speed, since a search calls this at every offset. */
static inline bool starts_with(const uint8_t *data, size_t size, const magic_bytes *start)
{
    return size >= start->size && data[0] == (uint8_t)start->bytes[0] &&
           memcmp(data, start->bytes, start->size) == 0;
}

enum {
    SECOND_MARKER = 3 /* the offset of its code, in a JPEG or a WSQ */
};

static bool has_jpeg_marker(const uint8_t *data, size_t size)
{
    return size > SECOND_MARKER && data[SECOND_MARKER] >= RDZ_JPEG_FIRST_FRAME;
}

/* Any number of 0xff may come before a marker's code. */
static bool has_wsq_marker(const uint8_t *data, size_t size)
{
    return size > SECOND_MARKER &&
           (rdz_wsq_starts_segment(data[SECOND_MARKER]) || data[SECOND_MARKER] == 0xff);
}

static const struct {
    ridgez_format format;
    magic_bytes start;
    /* If the magic bytes are too few to be sure, this looks at what follows them. */
    bool (*confirm)(const uint8_t *data, size_t size);
} signatures[] = {
    {RIDGEZ_FORMAT_PNG, MAGIC("\x89PNG"), NULL},
    {RIDGEZ_FORMAT_TIFF, MAGIC("II*\0"), NULL},
    {RIDGEZ_FORMAT_TIFF, MAGIC("MM\0*"), NULL},
    {RIDGEZ_FORMAT_TIFF, MAGIC("II+\0"), NULL}, /* BigTIFF */
    {RIDGEZ_FORMAT_TIFF, MAGIC("MM\0+"), NULL},
    {RIDGEZ_FORMAT_BMP, MAGIC("BM"), rdz_bmp_has_header},
    {RIDGEZ_FORMAT_WSQ, MAGIC("\xff\xa0\xff"), has_wsq_marker},
    {RIDGEZ_FORMAT_JPEG, MAGIC("\xff\xd8\xff"), has_jpeg_marker},
    {RIDGEZ_FORMAT_JPEG2000, MAGIC("\0\0\0\x0cjP  "), NULL},   /* a JP2 file */
    {RIDGEZ_FORMAT_JPEG2000, MAGIC("\xff\x4f\xff\x51"), NULL}, /* a bare codestream */
    {RIDGEZ_FORMAT_ANSI_NIST, MAGIC("1"), rdz_nist_starts_transaction},
    {RIDGEZ_FORMAT_ISO_19794, MAGIC("FIR\0"), NULL},
};

ridgez_format rdz_detect_except_pnm(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < RDZ_COUNT(signatures); i++) {
        if (!starts_with(data, size, &signatures[i].start))
            continue;
        if (!signatures[i].confirm || signatures[i].confirm(data, size))
            return signatures[i].format;
    }
    return RIDGEZ_FORMAT_UNKNOWN;
}

/* PNM has no row in the table, because blanks and comments may come before its magic number. */
ridgez_format ridgez_format_detect(const uint8_t *data, size_t size)
{
    if (!data)
        return RIDGEZ_FORMAT_UNKNOWN;
    ridgez_format format = rdz_detect_except_pnm(data, size);
    return format ? format : rdz_pnm_detect(data, size);
}

#define UTF_16 "UTF-16 text; if it is a plain PBM or PGM, save it as ASCII or UTF-8"

/* Files that people often hold, but that ridgez does not read. */
static const struct {
    magic_bytes start;
    const char *description;
} foreign[] = {
    {MAGIC("FMR\0"), "an ISO 19794-2 or INCITS 378 minutiae record, which holds no image; give "
                     "the print that it was made from"},
    /* It starts with the size of its header, as eight bytes of text. */
    {MAGIC("288\0\0\0\0\0"), "a NIST IHead image, which ridgez does not read; convert it to PNG"},
    {MAGIC("GIF8"), "a GIF image; convert it to PNM (giftopnm, from Netpbm)"},
    {MAGIC("<?xml"), "an XML document; if it is an ANSI/NIST-ITL transaction, export it in the "
                     "traditional encoding"},
    {MAGIC("%PDF"), "a PDF document; extract its images (pdfimages -png, from Poppler)"},
    {MAGIC("\x1f\x8b"), "a gzip file; unpack it first"},
    {MAGIC("PK\3\4"), "a ZIP archive; unpack it first"},
    {MAGIC("\xff\xfeP\0"), UTF_16},
    {MAGIC("\xfe\xff\0P"), UTF_16},
};

const char *rdz_describe_foreign(const uint8_t *data, size_t size)
{
    if (size == 0)
        return "the file is empty";
    for (size_t i = 0; i < RDZ_COUNT(foreign); i++)
        if (starts_with(data, size, &foreign[i].start))
            return foreign[i].description;
    return "not an image that ridgez reads (PNM, PNG, TIFF, BMP, WSQ, JPEG, JPEG 2000, "
           "ANSI/NIST-ITL, ISO 19794-4)";
}
