/* Chooses the reader by a file's content, and the writer by the format asked for. */
#include "lib/base/integer.h"
#include "lib/image/formats.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#ifndef HAVE_TIFF
#define rdz_tiff_read NULL
#define rdz_tiff_write NULL
#endif
#ifndef HAVE_BMP
#define rdz_bmp_read NULL
#define rdz_bmp_write NULL
#endif

enum {
    PAGES = 1,
    TEXT = 2,
    RESOLUTION = 4,
    ASPECT = 8
};

typedef struct {
    const char *name, *extension, *title;
    rdz_format_reader *read; /* both NULL if this build lacks the library */
    rdz_format_writer *write;
    unsigned holds;
} format_entry;

static const format_entry formats[] = {
    [RIDGEZ_FORMAT_UNKNOWN] = {"unknown", "", "", NULL, NULL, 0},
    [RIDGEZ_FORMAT_PBM] = {"pbm", "pbm", "PBM", rdz_pnm_read, rdz_pnm_write, PAGES | TEXT},
    [RIDGEZ_FORMAT_PGM] = {"pgm", "pgm", "PGM", rdz_pnm_read, rdz_pnm_write, PAGES | TEXT},
    [RIDGEZ_FORMAT_PNG] = {"png", "png", "PNG", rdz_png_read, rdz_png_write,
                           TEXT | RESOLUTION | ASPECT},
    [RIDGEZ_FORMAT_TIFF] = {"tiff", "tif", "TIFF", rdz_tiff_read, rdz_tiff_write,
                            PAGES | TEXT | RESOLUTION | ASPECT},
    [RIDGEZ_FORMAT_BMP] = {"bmp", "bmp", "BMP", rdz_bmp_read, rdz_bmp_write, RESOLUTION},
    [RIDGEZ_FORMAT_PLAIN_PBM] = {"plain-pbm", "pbm", "PBM", rdz_pnm_read, rdz_pnm_write,
                                 PAGES | TEXT},
    [RIDGEZ_FORMAT_PLAIN_PGM] = {"plain-pgm", "pgm", "PGM", rdz_pnm_read, rdz_pnm_write,
                                 PAGES | TEXT},
    [RIDGEZ_FORMAT_PPM] = {"ppm", "ppm", "PPM", rdz_pnm_read, rdz_pnm_write, PAGES | TEXT},
    [RIDGEZ_FORMAT_PLAIN_PPM] = {"plain-ppm", "ppm", "PPM", rdz_pnm_read, rdz_pnm_write,
                                 PAGES | TEXT},
};

static const format_entry *entry_of(ridgez_format format)
{
    return &formats[(size_t)format < RDZ_COUNT(formats) ? format : RIDGEZ_FORMAT_UNKNOWN];
}

const char *ridgez_format_name(ridgez_format format)
{
    return entry_of(format)->name;
}

const char *ridgez_format_extension(ridgez_format format)
{
    return entry_of(format)->extension;
}

ridgez_format ridgez_format_parse(const char *name)
{
    for (size_t i = 1; i < RDZ_COUNT(formats); i++)
        if (!strcasecmp(name, formats[i].name) || !strcasecmp(name, formats[i].extension))
            return (ridgez_format)i;
    return RIDGEZ_FORMAT_UNKNOWN;
}

static ridgez_format detect(const uint8_t *data, size_t size)
{
    if (size < 4)
        return RIDGEZ_FORMAT_UNKNOWN;
    if (!memcmp(data, "\x89PNG", 4))
        return RIDGEZ_FORMAT_PNG;
    if (!memcmp(data, "II*\0", 4) || !memcmp(data, "MM\0*", 4) || !memcmp(data, "II+\0", 4) ||
        !memcmp(data, "MM\0+", 4))
        return RIDGEZ_FORMAT_TIFF;
    /* Text can begin with "BM" too, but lacks the zeros in the header's size. */
    if (size >= 18 && !memcmp(data, "BM", 2) && !memcmp(data + 15, "\0\0\0", 3))
        return RIDGEZ_FORMAT_BMP;
    return rdz_is_pnm(data, size) ? RIDGEZ_FORMAT_PBM : RIDGEZ_FORMAT_UNKNOWN;
}

static ridgez_status fail_unbuilt(const format_entry *format, rdz_remark *remark)
{
    return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED,
                    "this ridgez was built without %s; use PNG, or build it again with the library "
                    "that configure names",
                    format->title);
}

/* Only errno tells whether a library failed for lack of memory, or for a fault of the file. */
static ridgez_status explain(ridgez_status status, rdz_remark *remark)
{
    if (errno == ENOMEM) {
        status = RIDGEZ_ERROR_MEMORY;
        remark->text[0] = 0;
    }
    return rdz_fail(remark, status, "%s", ridgez_status_text(status));
}

ridgez_status rdz_image_read_grey(const uint8_t *data, size_t size, uint64_t max_pixels,
                                  rdz_grey_handler *handler, void *context, ridgez_image *image,
                                  rdz_remark *remark)
{
    *image = (ridgez_image){0};
    remark->text[0] = 0;
    ridgez_format format = detect(data, size);
    if (!format)
        return rdz_fail(remark, RIDGEZ_ERROR_FORMAT, "%s", rdz_describe_foreign(data, size));
    if (!formats[format].read)
        return fail_unbuilt(&formats[format], remark);
    rdz_sink sink = {.max_pixels = max_pixels ? max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS,
                     .handler = handler,
                     .context = context,
                     .remark = remark,
                     .image = image};
    errno = 0;
    ridgez_status status = formats[format].read(data, size, &sink);
    rdz_sink_free(&sink);
    if (!status)
        return RIDGEZ_OK;
    ridgez_image_free(image);
    return explain(status, remark);
}

ridgez_status rdz_image_read(const uint8_t *data, size_t size, uint64_t max_pixels,
                             ridgez_image *image, rdz_remark *remark)
{
    return rdz_image_read_grey(data, size, max_pixels, NULL, NULL, image, remark);
}

static unsigned needs(const ridgez_image *image)
{
    unsigned all = image->next ? PAGES : 0;
    for (; image; image = image->next) {
        uint32_t x = 0, y = 0;
        if (image->resolution.unit == RIDGEZ_UNIT_ASPECT)
            all |= rdz_resolution_whole(&image->resolution, &x, &y) && x != y ? ASPECT : 0;
        else if (image->resolution.unit)
            all |= RESOLUTION;
        all |= image->text.size ? TEXT : 0;
    }
    return all;
}

static void remark_on_loss(const format_entry *format, unsigned lost, rdz_remark *remark)
{
    const char *what = lost & RESOLUTION ? "resolution" : "pixels' aspect ratio";
    if (lost)
        snprintf(remark->text, sizeof remark->text, "%s cannot hold the %s%s; PNG and TIFF can",
                 format->title, lost == TEXT ? "text" : what,
                 lost > TEXT && lost & TEXT ? " or the text" : "");
}

ridgez_status rdz_image_write(const ridgez_image *image, ridgez_format format, ridgez_buffer *file,
                              rdz_remark *remark)
{
    *file = (ridgez_buffer){0};
    remark->text[0] = 0;
    const format_entry *entry = entry_of(format);
    if (entry == formats)
        return rdz_fail(remark, RIDGEZ_ERROR_ARGUMENT, "no image format is chosen");
    if (!entry->write)
        return fail_unbuilt(entry, remark);
    unsigned lost = needs(image) & ~entry->holds;
    if (lost & PAGES)
        return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED,
                        "%s cannot hold several pages; TIFF and PBM can", entry->title);
    rdz_writer writer = {0};
    errno = 0;
    ridgez_status status = entry->write(image, format, &writer, remark);
    if (!status)
        status = rdz_writer_finish(&writer, file);
    rdz_writer_free(&writer);
    if (status == RIDGEZ_ERROR_UNSUPPORTED)
        return rdz_fail(remark, status,
                        "%s cannot hold the image's two colours, which are not black and white; "
                        "write the format that it came from",
                        entry->title);
    if (status)
        return explain(status, remark);
    remark_on_loss(entry, lost, remark);
    return RIDGEZ_OK;
}
