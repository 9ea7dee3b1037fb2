/* Chooses the reader by a file's content, and the writer by the format asked for. */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/image/formats.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#ifndef HAVE_TIFF
#define rdz_tiff_read NULL
#define rdz_tiff_write NULL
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
    unsigned holds; /* 0 if the format is only read */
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
    [RIDGEZ_FORMAT_PAM] = {"pam", "pam", "PAM", rdz_pnm_read, rdz_pnm_write, PAGES | TEXT},
    [RIDGEZ_FORMAT_WSQ] = {"wsq", "wsq", "WSQ", NULL, NULL, 0},
    [RIDGEZ_FORMAT_JPEG] = {"jpeg", "jpg", "JPEG", NULL, NULL, 0},
    [RIDGEZ_FORMAT_JPEG2000] = {"jpeg2000", "jp2", "JPEG 2000", NULL, NULL, 0},
    [RIDGEZ_FORMAT_ANSI_NIST] = {"ansi-nist", "an2", "ANSI/NIST-ITL", NULL, NULL, 0},
    [RIDGEZ_FORMAT_ISO_19794] = {"iso-19794-4", "fir", "ISO 19794-4", NULL, NULL, 0},
    [RIDGEZ_FORMAT_RAW] = {"raw", "raw", "raw", NULL, NULL, 0},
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
    for (size_t i = 1; name && i < RDZ_COUNT(formats); i++)
        if (!strcasecmp(name, formats[i].name) || !strcasecmp(name, formats[i].extension))
            return (ridgez_format)i;
    return RIDGEZ_FORMAT_UNKNOWN;
}

bool ridgez_format_writable(ridgez_format format)
{
    return entry_of(format)->holds != 0;
}

ridgez_format ridgez_format_detect(const uint8_t *data, size_t size)
{
    if (!data || size < 4)
        return RIDGEZ_FORMAT_UNKNOWN;
    if (!memcmp(data, "\x89PNG", 4))
        return RIDGEZ_FORMAT_PNG;
    if (!memcmp(data, "II*\0", 4) || !memcmp(data, "MM\0*", 4) || !memcmp(data, "II+\0", 4) ||
        !memcmp(data, "MM\0+", 4))
        return RIDGEZ_FORMAT_TIFF;
    return rdz_is_bmp(data, size) ? RIDGEZ_FORMAT_BMP : rdz_pnm_detect(data, size);
}

static ridgez_status fail_unbuilt(const format_entry *format, rdz_remark *remark)
{
    return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED,
                    "this ridgez was built without %s; use PNG, or build it again with the library "
                    "that configure names",
                    format->title);
}

/* Only errno tells whether a library failed for lack of memory, or for a fault of the file. */
static ridgez_status explain(ridgez_status status, const rdz_remark *remark)
{
    if (errno == ENOMEM && status != RIDGEZ_ERROR_CANCELLED)
        return RIDGEZ_ERROR_MEMORY;
    return remark->text[0] ? rdz_report(remark->monitor, status, "%s", remark->text) : status;
}

static ridgez_status read_pages(const uint8_t *data, size_t size, rdz_sink *sink)
{
    const format_entry *format = entry_of(ridgez_format_detect(data, size));
    if (format == formats)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_FORMAT, "%s", rdz_describe_foreign(data, size));
    return format->read ? format->read(data, size, sink) : fail_unbuilt(format, sink->remark);
}

/* Pixels can begin like any signature, so the file is raw unless it reads as something else. */
static ridgez_status read_raw_or_pages(const uint8_t *data, size_t size, uint32_t width,
                                       uint32_t height, rdz_sink *sink)
{
    bool fits = size == (uint64_t)width * height;
    if (!fits && !ridgez_format_detect(data, size))
        return rdz_fail(sink->remark, RIDGEZ_ERROR_FORMAT,
                        "has %zu bytes, and raw pixels of %ux%u take %llu", size, width, height,
                        (unsigned long long)width * height);
    rdz_sink fresh = *sink;
    ridgez_status status = read_pages(data, size, sink);
    if (!fits || !status || status == RIDGEZ_ERROR_MEMORY || status == RIDGEZ_ERROR_CANCELLED ||
        status == RIDGEZ_ERROR_NOT_BILEVEL)
        return status;
    rdz_sink_free(sink);
    ridgez_image_free(sink->image);
    *sink = fresh;
    sink->remark->text[0] = 0;
    sink->page.format = RIDGEZ_FORMAT_RAW;
    return rdz_sink_page(sink, &(rdz_layout){width, height, 8, 1, .maxval = 255}, data);
}

ridgez_status ridgez_image_read(const uint8_t *data, size_t size,
                                const ridgez_read_options *options, ridgez_image *image)
{
    if (image)
        *image = (ridgez_image){0};
    if (!data || !image)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_read_options asked = options ? *options : (ridgez_read_options){0};
    rdz_remark remark = {.monitor = asked.monitor};
    rdz_sink sink = {.max_pixels = asked.max_pixels ? asked.max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS,
                     .bilevel_only = asked.bilevel_only,
                     .no_colour = asked.no_colour,
                     .skip_lossy = asked.skip_lossy,
                     .remark = &remark,
                     .image = image};
    errno = 0;
    ridgez_status status =
        asked.raw_width && asked.raw_height
            ? read_raw_or_pages(data, size, asked.raw_width, asked.raw_height, &sink)
            : read_pages(data, size, &sink);
    rdz_sink_free(&sink);
    if (!status)
        return RIDGEZ_OK;
    ridgez_image_free(image);
    return explain(status, &remark);
}

static bool is_valid_page(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_valid(&page->bitmap);
    const ridgez_raster *raster = &page->raster;
    if (page->kind > RIDGEZ_KIND_COLOUR || !raster->samples || !raster->maxval ||
        rdz_check_size(raster->width, raster->height, UINT64_MAX))
        return false;
    size_t count =
        (size_t)raster->width * raster->height * (page->kind == RIDGEZ_KIND_GREY ? 1 : 4);
    bool over = false;
    for (size_t i = 0; i < count; i++)
        over |= raster->samples[i] > raster->maxval;
    return !over;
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

static void warn_of_loss(const format_entry *format, unsigned lost, const ridgez_monitor *monitor)
{
    const char *what = lost & RESOLUTION ? "resolution" : "pixels' aspect ratio";
    if (lost)
        rdz_report(monitor, RIDGEZ_OK, "%s cannot hold the %s%s; PNG and TIFF can", format->title,
                   lost == TEXT ? "text" : what, lost > TEXT && lost & TEXT ? " or the text" : "");
}

static ridgez_status write_pages(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                                 rdz_remark *remark)
{
    const format_entry *entry = entry_of(format);
    if (entry == formats)
        return rdz_fail(remark, RIDGEZ_ERROR_ARGUMENT, "no image format is chosen");
    if (!entry->holds)
        return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED,
                        "ridgez reads %s files, but does not write them", entry->title);
    if (!entry->write)
        return fail_unbuilt(entry, remark);
    unsigned lost = needs(image) & ~entry->holds;
    if (lost & PAGES)
        return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED,
                        "%s cannot hold several pages; TIFF, PBM and PGM can", entry->title);
    ridgez_status status = entry->write(image, format, file, remark);
    if (status == RIDGEZ_ERROR_UNSUPPORTED)
        return rdz_fail(remark, status, "%s cannot hold the image's greys or colours; %s",
                        entry->title,
                        image->kind == RIDGEZ_KIND_BILEVEL ? "write the format that it came from"
                                                           : "PNG and TIFF can");
    if (!status && !file->failed)
        warn_of_loss(entry, lost, remark->monitor);
    return status;
}

ridgez_status ridgez_image_write(const ridgez_image *image, ridgez_format format,
                                 const ridgez_monitor *monitor, ridgez_buffer *file)
{
    if (file)
        *file = (ridgez_buffer){0};
    if (!image || !file)
        return RIDGEZ_ERROR_ARGUMENT;
    for (const ridgez_image *page = image; page; page = page->next)
        if (!is_valid_page(page))
            return RIDGEZ_ERROR_ARGUMENT;
    rdz_remark remark = {.monitor = monitor};
    rdz_writer writer = {0};
    errno = 0;
    ridgez_status status = write_pages(image, format, &writer, &remark);
    if (!status)
        status = rdz_writer_finish(&writer, file);
    rdz_writer_free(&writer);
    return status ? explain(status, &remark) : RIDGEZ_OK;
}
