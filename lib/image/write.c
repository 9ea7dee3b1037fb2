/* Writes an image in the format that is asked for, and tells what that cannot hold. */
#include "lib/base/image.h"
#include "lib/image/formats.h"

#include <errno.h>

static unsigned needs(const ridgez_image *image)
{
    unsigned all = image->next ? RDZ_HOLDS_PAGES : 0;
    for (; image; image = image->next) {
        uint32_t x = 0, y = 0;
        if (image->resolution.unit == RIDGEZ_UNIT_ASPECT)
            all |=
                rdz_resolution_whole(&image->resolution, &x, &y) && x != y ? RDZ_HOLDS_ASPECT : 0;
        else if (image->resolution.unit)
            all |= RDZ_HOLDS_RESOLUTION;
        all |= image->text.size ? RDZ_HOLDS_TEXT : 0;
    }
    return all;
}

static void warn_of_loss(const rdz_format_entry *format, unsigned lost,
                         const ridgez_monitor *monitor)
{
    const char *what = lost & RDZ_HOLDS_RESOLUTION ? "resolution" : "pixels' aspect ratio";
    if (lost)
        rdz_report(monitor, RIDGEZ_OK, "%s cannot hold the %s%s; PNG and TIFF can", format->title,
                   lost == RDZ_HOLDS_TEXT ? "text" : what,
                   lost > RDZ_HOLDS_TEXT && lost & RDZ_HOLDS_TEXT ? " or the text" : "");
}

static ridgez_status write_pages(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                                 rdz_remark *remark)
{
    const rdz_format_entry *entry = rdz_format_entry_of(format);
    if (entry == rdz_format_entry_of(RIDGEZ_FORMAT_UNKNOWN))
        return rdz_fail(remark, RIDGEZ_ERROR_ARGUMENT, "no image format is chosen");
    if (!entry->holds)
        return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED,
                        "ridgez reads %s files, but does not write them", entry->title);
    if (!entry->write)
        return rdz_fail_unbuilt(entry, remark);
    unsigned lost = needs(image) & ~entry->holds;
    if (lost & RDZ_HOLDS_PAGES)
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
        if (!rdz_pixels_valid(page))
            return RIDGEZ_ERROR_ARGUMENT;
    rdz_remark remark = {.monitor = monitor};
    rdz_writer writer = {0};
    errno = 0;
    ridgez_status status = write_pages(image, format, &writer, &remark);
    if (!status)
        status = rdz_writer_finish(&writer, file);
    rdz_writer_free(&writer);
    return status ? rdz_explain(status, &remark) : RIDGEZ_OK;
}
