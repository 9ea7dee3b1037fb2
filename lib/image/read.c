/* Reads a file by its content, and any files that are joined to it. */
#include "lib/image/formats.h"

#include <errno.h>

ridgez_status rdz_read_format(ridgez_format format, const uint8_t *data, size_t size,
                              rdz_sink *sink)
{
    const rdz_format_entry *entry = rdz_format_entry_of(format);
    sink->bytes_read = size;
    if (sink->skip_lossy && rdz_format_is_lossy(format))
        return RIDGEZ_OK;
    return entry->read ? entry->read(data, size, sink) : rdz_fail_unbuilt(entry, sink->remark);
}

/* Looks for a file that was joined to the one that ends at `at`. Padding, a colour profile or a
 * program's own data may lie between. Returns where it starts, or the size. */
static size_t find_joined(const uint8_t *data, size_t size, size_t at, bool *adjacent)
{
    *adjacent = true;
    for (; at < size; at++) {
        if (rdz_detect_binary(data + at, size - at) ||
            (*adjacent && data[at] == 'P' && rdz_pnm_detect(data + at, size - at)))
            break;
        *adjacent = *adjacent && data[at] <= ' ';
    }
    return at;
}

static ridgez_status read_pages(const uint8_t *data, size_t size, rdz_sink *sink)
{
    if (!ridgez_format_detect(data, size))
        return rdz_fail(sink->remark, RIDGEZ_ERROR_FORMAT, "%s", rdz_describe_foreign(data, size));
    ridgez_status status = RIDGEZ_OK;
    bool adjacent = true;
    for (size_t at = 0; at < size; at = find_joined(data, size, at + sink->bytes_read, &adjacent))
        if ((status = rdz_read_format(ridgez_format_detect(data + at, size - at), data + at,
                                      size - at, sink)))
            break;
    /* Amid other data a signature may be chance, or belong to Exif, which has the form of a TIFF.
     */
    if (!adjacent && errno != ENOMEM &&
        (status == RIDGEZ_ERROR_DAMAGED || status == RIDGEZ_ERROR_UNSUPPORTED)) {
        status = rdz_report(sink->remark->monitor, RIDGEZ_OK,
                            "data after the image is not read (%s)", sink->remark->text);
        sink->remark->text[0] = 0;
    }
    if (!status && !sink->last)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_NOT_FOUND,
                        sink->skip_lossy ? "the file has no image that is stored without loss"
                                         : "the record has no fingerprint or palm image");
    return status;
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
    return rdz_explain(status, &remark);
}
