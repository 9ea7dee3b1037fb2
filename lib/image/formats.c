/* The table of formats: their names, readers and writers, and what each can hold. */
#include "lib/image/formats.h"

#include "lib/base/integer.h"
#include "lib/image/bmp/bmp.h"
#include "lib/image/jpeg/jpeg.h"
#include "lib/image/jpeg2000/jpeg2000.h"
#include "lib/image/png/png.h"
#include "lib/image/pnm/pnm.h"
#include "lib/image/tiff/tiff.h"
#include "lib/image/wsq/wsq.h"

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

#define WRITES(writer, what) .write = (writer), .writable = true, .holds = (what)
#define AS_PNM .read = rdz_pnm_read, WRITES(rdz_pnm_write, RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT)

static const rdz_format_entry formats[] = {
    [RIDGEZ_FORMAT_UNKNOWN] = {"unknown", "", "", .read = NULL},
    [RIDGEZ_FORMAT_PBM] = {"pbm", "pbm", "PBM", AS_PNM},
    [RIDGEZ_FORMAT_PGM] = {"pgm", "pgm", "PGM", AS_PNM},
    [RIDGEZ_FORMAT_PPM] = {"ppm", "ppm", "PPM", AS_PNM},
    [RIDGEZ_FORMAT_PAM] = {"pam", "pam", "PAM", AS_PNM},
    [RIDGEZ_FORMAT_PLAIN_PBM] = {"plain-pbm", "pbm", "PBM", AS_PNM},
    [RIDGEZ_FORMAT_PLAIN_PGM] = {"plain-pgm", "pgm", "PGM", AS_PNM},
    [RIDGEZ_FORMAT_PLAIN_PPM] = {"plain-ppm", "ppm", "PPM", AS_PNM},
    [RIDGEZ_FORMAT_PNG] = {"png", "png", "PNG", .read = rdz_png_read,
                           WRITES(rdz_png_write,
                                  RDZ_HOLDS_TEXT | RDZ_HOLDS_RESOLUTION | RDZ_HOLDS_ASPECT)},
    [RIDGEZ_FORMAT_TIFF] = {"tiff", "tif", "TIFF", .read = rdz_tiff_read,
                            WRITES(rdz_tiff_write, RDZ_HOLDS_PAGES | RDZ_HOLDS_TEXT |
                                                       RDZ_HOLDS_RESOLUTION | RDZ_HOLDS_ASPECT)},
    [RIDGEZ_FORMAT_BMP] = {"bmp", "bmp", "BMP", .read = rdz_bmp_read,
                           WRITES(rdz_bmp_write, RDZ_HOLDS_RESOLUTION)},
    [RIDGEZ_FORMAT_WSQ] = {"wsq", "wsq", "WSQ", .read = rdz_wsq_read, .lossy = true},
    [RIDGEZ_FORMAT_JPEG] = {"jpeg", "jpg", "JPEG", .read = rdz_jpeg_read, .lossy = true},
    [RIDGEZ_FORMAT_JPEG2000] = {"jpeg2000", "jp2", "JPEG 2000", .read = rdz_jpeg2000_read,
                                .lossy = true},
    /* record/read.c reads these two. */
    [RIDGEZ_FORMAT_ANSI_NIST] = {"ansi-nist", "an2", "ANSI/NIST-ITL", .read = NULL},
    [RIDGEZ_FORMAT_ISO_19794] = {"iso-19794-4", "fir", "ISO 19794-4", .read = NULL},
    /* Raw pixels have no signature. read.c reads them if the caller gives their size. */
    [RIDGEZ_FORMAT_RAW] = {"raw", "raw", "raw", .read = NULL},
};

const rdz_format_entry *rdz_format_entry_of(ridgez_format format)
{
    bool known = (size_t)format < RDZ_COUNT(formats);
    return &formats[known ? format : RIDGEZ_FORMAT_UNKNOWN];
}

const char *ridgez_format_name(ridgez_format format)
{
    return rdz_format_entry_of(format)->name;
}

const char *ridgez_format_extension(ridgez_format format)
{
    return rdz_format_entry_of(format)->extension;
}

/* Of the formats that share an extension, the one with the lowest number is chosen. */
ridgez_format ridgez_format_parse(const char *name)
{
    if (!name)
        return RIDGEZ_FORMAT_UNKNOWN;
    for (size_t i = RIDGEZ_FORMAT_UNKNOWN + 1; i < RDZ_COUNT(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0 || strcasecmp(name, formats[i].extension) == 0)
            return (ridgez_format)i;
    return RIDGEZ_FORMAT_UNKNOWN;
}

bool ridgez_format_writable(ridgez_format format)
{
    return rdz_format_entry_of(format)->writable;
}

ridgez_status rdz_fail_without_library(const rdz_format_entry *format, rdz_messages *messages)
{
    return rdz_fail(messages, RIDGEZ_ERROR_UNSUPPORTED,
                    "this ridgez was built without %s; use PNG, or build it again with the library "
                    "that configure names",
                    format->title);
}

ridgez_status rdz_read_format(ridgez_format format, const uint8_t *data, size_t size,
                              rdz_sink *sink)
{
    const rdz_format_entry *entry = rdz_format_entry_of(format);
    if (entry->lossy && sink->skip_lossy) {
        sink->bytes_read = size; /* only its reader could tell where the file ends */
        return rdz_skip_lossy_image(sink);
    }
    sink->bytes_read = 0;
    if (!entry->read)
        return rdz_fail_without_library(entry, sink->messages);
    return entry->read(data, size, sink);
}
