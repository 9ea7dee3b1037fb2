/* The table of formats: their names, readers and writers, and what each can hold. */
#include "lib/image/formats.h"
#include "lib/base/integer.h"

#include <strings.h>

#ifndef HAVE_TIFF
#define rdz_tiff_read NULL
#define rdz_tiff_write NULL
#endif
#ifndef HAVE_JPEG
#define rdz_jpeg_read NULL
#endif
#ifndef HAVE_JPEG2000
#define rdz_jpeg2000_read NULL
#endif

static const rdz_format_entry formats[] = {
    [RIDGEZ_FORMAT_UNKNOWN] = {"unknown", "", "", NULL, NULL, 0},
    [RIDGEZ_FORMAT_PBM] = {"pbm", "pbm", "PBM", rdz_pnm_read, rdz_pnm_write,
                           RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT},
    [RIDGEZ_FORMAT_PGM] = {"pgm", "pgm", "PGM", rdz_pnm_read, rdz_pnm_write,
                           RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT},
    [RIDGEZ_FORMAT_PNG] = {"png", "png", "PNG", rdz_png_read, rdz_png_write,
                           RDZ_HOLDS_TEXT | RDZ_HOLDS_RESOLUTION | RDZ_HOLDS_ASPECT},
    [RIDGEZ_FORMAT_TIFF] = {"tiff", "tif", "TIFF", rdz_tiff_read, rdz_tiff_write,
                            RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT | RDZ_HOLDS_RESOLUTION |
                                RDZ_HOLDS_ASPECT},
    [RIDGEZ_FORMAT_BMP] = {"bmp", "bmp", "BMP", rdz_bmp_read, rdz_bmp_write, RDZ_HOLDS_RESOLUTION},
    [RIDGEZ_FORMAT_PLAIN_PBM] = {"plain-pbm", "pbm", "PBM", rdz_pnm_read, rdz_pnm_write,
                                 RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT},
    [RIDGEZ_FORMAT_PLAIN_PGM] = {"plain-pgm", "pgm", "PGM", rdz_pnm_read, rdz_pnm_write,
                                 RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT},
    [RIDGEZ_FORMAT_PPM] = {"ppm", "ppm", "PPM", rdz_pnm_read, rdz_pnm_write,
                           RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT},
    [RIDGEZ_FORMAT_PLAIN_PPM] = {"plain-ppm", "ppm", "PPM", rdz_pnm_read, rdz_pnm_write,
                                 RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT},
    [RIDGEZ_FORMAT_PAM] = {"pam", "pam", "PAM", rdz_pnm_read, rdz_pnm_write,
                           RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT},
    [RIDGEZ_FORMAT_WSQ] = {"wsq", "wsq", "WSQ", rdz_wsq_read, NULL, 0},
    [RIDGEZ_FORMAT_JPEG] = {"jpeg", "jpg", "JPEG", rdz_jpeg_read, NULL, 0},
    [RIDGEZ_FORMAT_JPEG2000] = {"jpeg2000", "jp2", "JPEG 2000", rdz_jpeg2000_read, NULL, 0},
    [RIDGEZ_FORMAT_ANSI_NIST] = {"ansi-nist", "an2", "ANSI/NIST-ITL", rdz_record_read, NULL, 0},
    [RIDGEZ_FORMAT_ISO_19794] = {"iso-19794-4", "fir", "ISO 19794-4", rdz_record_read, NULL, 0},
    [RIDGEZ_FORMAT_RAW] = {"raw", "raw", "raw", NULL, NULL, 0},
};

const rdz_format_entry *rdz_format_entry_of(ridgez_format format)
{
    return &formats[(size_t)format < RDZ_COUNT(formats) ? format : RIDGEZ_FORMAT_UNKNOWN];
}

const char *ridgez_format_name(ridgez_format format)
{
    return rdz_format_entry_of(format)->name;
}

const char *ridgez_format_extension(ridgez_format format)
{
    return rdz_format_entry_of(format)->extension;
}

ridgez_format ridgez_format_parse(const char *name)
{
    for (size_t i = 1; name && i < RDZ_COUNT(formats); i++)
        if (!strcasecmp(name, formats[i].name) || !strcasecmp(name, formats[i].extension))
            return (ridgez_format)i;
    return RIDGEZ_FORMAT_UNKNOWN;
}

bool ridgez_format_writable(ridgez_format format)
{
    return rdz_format_entry_of(format)->holds != 0;
}

ridgez_status rdz_fail_unbuilt(const rdz_format_entry *format, rdz_remark *remark)
{
    return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED,
                    "this ridgez was built without %s; use PNG, or build it again with the library "
                    "that configure names",
                    format->title);
}
