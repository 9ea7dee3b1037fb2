/* The call that writes an image file. It refuses a format that would lose pixels or pages, and
 * warns if the format loses the resolution or the text. */
#include "lib/image/formats.h"

#include <errno.h>

/* Square pixels are what a file without an aspect ratio means, so that ratio is never lost. */
static bool has_oblong_pixels(const ridgez_resolution *aspect)
{
    uint32_t x = 0;
    uint32_t y = 0;
    return rdz_resolution_whole(aspect, &x, &y) && x != y;
}

/* What the image has besides the pixels of one page, as RDZ_HOLDS flags. */
static unsigned extras_of(const ridgez_image *image)
{
    unsigned extras = image->next ? RDZ_HOLDS_PAGES : 0;
    for (const ridgez_image *page = image; page; page = page->next) {
        ridgez_unit unit = page->resolution.unit;
        if (unit == RIDGEZ_UNIT_ASPECT && has_oblong_pixels(&page->resolution))
            extras |= RDZ_HOLDS_ASPECT;
        if (unit && unit != RIDGEZ_UNIT_ASPECT)
            extras |= RDZ_HOLDS_RESOLUTION;
        if (page->text.size)
            extras |= RDZ_HOLDS_TEXT;
    }
    return extras;
}

static const char *name_of_loss(unsigned lost)
{
    bool text = lost & RDZ_HOLDS_TEXT;
    if (lost & RDZ_HOLDS_RESOLUTION)
        return text ? "resolution or the text" : "resolution";
    if (lost & RDZ_HOLDS_ASPECT)
        return text ? "pixels' aspect ratio or the text" : "pixels' aspect ratio";
    return "text";
}

static ridgez_status write_pages(const ridgez_image *image, ridgez_format format, rdz_writer *file,
                                 rdz_messages *messages)
{
    const rdz_format_entry *entry = rdz_format_entry_of(format);
    if (entry == rdz_format_entry_of(RIDGEZ_FORMAT_UNKNOWN))
        return rdz_fail(messages, RIDGEZ_ERROR_ARGUMENT, "no image format is chosen");
    if (!entry->writable)
        return rdz_fail(messages, RIDGEZ_ERROR_UNSUPPORTED,
                        "ridgez reads %s files, but does not write them", entry->title);
    if (!entry->write)
        return rdz_fail_without_library(entry, messages);
    unsigned lost = extras_of(image) & ~entry->holds;
    if (lost & RDZ_HOLDS_PAGES)
        return rdz_fail(messages, RIDGEZ_ERROR_UNSUPPORTED,
                        "%s cannot hold several pages; TIFF, PBM and PGM can", entry->title);

    ridgez_status status = entry->write(image, format, file, messages);
    if (status == RIDGEZ_ERROR_UNSUPPORTED) {
        bool bilevel = image->kind == RIDGEZ_KIND_BILEVEL;
        const char *advice = bilevel ? "write the format that it came from" : "PNG and TIFF can";
        return rdz_fail(messages, status, "%s cannot hold the image's greys or colours; %s",
                        entry->title, advice);
    }
    if (!status && !file->failed && lost)
        rdz_report(messages->monitor, RIDGEZ_OK, "%s cannot hold the %s; PNG and TIFF can",
                   entry->title, name_of_loss(lost));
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
    rdz_messages messages = {.monitor = monitor};
    rdz_writer writer = {0};
    errno = 0;
    ridgez_status status = write_pages(image, format, &writer, &messages);
    if (!status)
        status = rdz_writer_finish(&writer, file);
    rdz_writer_free(&writer);
    return status ? rdz_explain(status, &messages) : RIDGEZ_OK;
}
