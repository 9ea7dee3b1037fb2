/* Tells formats by their first bytes, and names the files that people hold but ridgez does not
 * read. */
#include "lib/base/integer.h"
#include "lib/image/formats.h"

#include <string.h>

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static const struct {
    const char *bytes;
    size_t size;
    ridgez_format format;
} signatures[] = {
    {SIGNATURE("\x89PNG"), RIDGEZ_FORMAT_PNG},
    {SIGNATURE("II*\0"), RIDGEZ_FORMAT_TIFF},
    {SIGNATURE("MM\0*"), RIDGEZ_FORMAT_TIFF},
    {SIGNATURE("II+\0"), RIDGEZ_FORMAT_TIFF},
    {SIGNATURE("MM\0+"), RIDGEZ_FORMAT_TIFF},
    {SIGNATURE("\0\0\0\x0cjP  "), RIDGEZ_FORMAT_JPEG2000},
    {SIGNATURE("\xff\x4f\xff\x51"), RIDGEZ_FORMAT_JPEG2000},
    {SIGNATURE("FIR\0"), RIDGEZ_FORMAT_ISO_19794},
};

enum {
    FIRST_JPEG_MARKER = 0xc0
};

ridgez_format rdz_detect_binary(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < RDZ_COUNT(signatures); i++)
        if (size >= signatures[i].size && *data == (uint8_t)*signatures[i].bytes &&
            !memcmp(data, signatures[i].bytes, signatures[i].size))
            return signatures[i].format;
    if (size >= 4 && !memcmp(data, "\xff\xd8\xff", 3) && data[3] >= FIRST_JPEG_MARKER)
        return RIDGEZ_FORMAT_JPEG;
    if (rdz_is_wsq(data, size))
        return RIDGEZ_FORMAT_WSQ;
    if (rdz_is_ansi_nist(data, size))
        return RIDGEZ_FORMAT_ANSI_NIST;
    return rdz_is_bmp(data, size) ? RIDGEZ_FORMAT_BMP : RIDGEZ_FORMAT_UNKNOWN;
}

ridgez_format ridgez_format_detect(const uint8_t *data, size_t size)
{
    if (!data)
        return RIDGEZ_FORMAT_UNKNOWN;
    ridgez_format format = rdz_detect_binary(data, size);
    return format ? format : rdz_pnm_detect(data, size);
}

#define UTF_16 "UTF-16 text; if it is a plain PBM or PGM, save it as ASCII or UTF-8"

static const struct {
    const char *signature;
    size_t size;
    const char *description;
} foreign[] = {
    {SIGNATURE("FMR\0"), "an ISO 19794-2 or INCITS 378 minutiae record, which holds no image; give "
                         "the print that it was made from"},
    /* It starts with the size of its header, as eight bytes of text. */
    {SIGNATURE("288\0\0\0\0\0"),
     "a NIST IHead image, which ridgez does not read; convert it to PNG"},
    {SIGNATURE("GIF8"), "a GIF image; convert it to PNM (giftopnm, from Netpbm)"},
    {SIGNATURE("<?xml"), "an XML document; if it is an ANSI/NIST-ITL transaction, export it in the "
                         "traditional encoding"},
    {SIGNATURE("%PDF"), "a PDF document; extract its images (pdfimages -png, from Poppler)"},
    {SIGNATURE("\x1f\x8b"), "a gzip file; unpack it first"},
    {SIGNATURE("PK\3\4"), "a ZIP archive; unpack it first"},
    {SIGNATURE("\xff\xfeP\0"), UTF_16},
    {SIGNATURE("\xfe\xff\0P"), UTF_16},
};

const char *rdz_describe_foreign(const uint8_t *data, size_t size)
{
    if (size == 0)
        return "the file is empty";
    for (size_t i = 0; i < RDZ_COUNT(foreign); i++)
        if (size >= foreign[i].size && memcmp(data, foreign[i].signature, foreign[i].size) == 0)
            return foreign[i].description;
    return "not an image that ridgez reads (PNM, PNG, TIFF, BMP, WSQ, JPEG, JPEG 2000, "
           "ANSI/NIST-ITL, ISO 19794-4)";
}
