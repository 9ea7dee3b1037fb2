/* Names the files that people hold but ridgez does not read. */
#include "lib/base/integer.h"
#include "lib/image/formats.h"

#include <string.h>

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1
#define THEN_BINARIZE ""
#define JPEG_2000                                                                                  \
    "a JPEG 2000 image; convert it to PNG (opj_decompress, from OpenJPEG)" THEN_BINARIZE
#define ANSI_NIST "an ANSI/NIST-ITL transaction; extract its images (an2ktool, from NIST's NBIS)"
#define UTF_16 "UTF-16 text; if it is a plain PBM or PGM, save it as ASCII or UTF-8"

static const struct {
    const char *signature;
    size_t size;
    const char *description;
} kinds[] = {
    {SIGNATURE("\xff\xa0"),
     "a WSQ image; decode it (dwsq, from NIST's NBIS), save it as PNG or PGM" THEN_BINARIZE},
    {SIGNATURE("\xff\xd8\xff"), "a JPEG image; convert it to PGM (djpeg -grayscale)" THEN_BINARIZE},
    {SIGNATURE("\0\0\0\x0cjP  "), JPEG_2000},
    {SIGNATURE("\xff\x4f\xff\x51"), JPEG_2000},
    {SIGNATURE("1.01:"), ANSI_NIST},
    {SIGNATURE("1.001:"), ANSI_NIST},
    {SIGNATURE("FIR\0"), "an ISO 19794-4 or INCITS 381 finger image record; export its images as "
                         "PNG with the software that wrote it"},
    {SIGNATURE("FMR\0"), "an ISO 19794-2 or INCITS 378 minutiae record, which holds no image; give "
                         "the print that it was made from"},
    {SIGNATURE("GIF8"), "a GIF image; convert it to PNM (giftopnm, from Netpbm)"},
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
    for (size_t i = 0; i < RDZ_COUNT(kinds); i++)
        if (size >= kinds[i].size && memcmp(data, kinds[i].signature, kinds[i].size) == 0)
            return kinds[i].description;
    return "not an image that ridgez reads (PBM, PGM, PPM, PNG, TIFF, BMP)";
}
