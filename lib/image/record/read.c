/* Decodes the images of a biometric record, and tells where in the record they lie. */
#include "lib/image/formats.h"
#include "lib/image/record/record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static ridgez_status parse(const uint8_t *data, size_t size, rdz_record_contents *record,
                           rdz_messages *messages)
{
    switch (ridgez_format_detect(data, size)) {
    case RIDGEZ_FORMAT_ANSI_NIST:
        return rdz_ansi_nist_parse(data, size, record, messages);
    case RIDGEZ_FORMAT_ISO_19794:
        return rdz_iso_19794_parse(data, size, record, messages);
    default:
        return RIDGEZ_ERROR_FORMAT;
    }
}

/* Samples may fill only the low bits of their bytes, as 12 bits do in two. The stated depth then
 * gives the scale, unless some sample is too high for it. */
static uint16_t maxval_of(const rdz_record_image *image, const rdz_layout *layout)
{
    if (layout->channels > 1 || !image->depth || image->depth >= layout->depth)
        return layout->maxval;
    uint16_t stated = rdz_depth_maxval(image->depth);
    for (size_t i = 0; i < (size_t)layout->width * layout->height; i++)
        if (rdz_sample_at(image->data, i, layout->depth) > stated)
            return layout->maxval;
    return stated;
}

/* Copies `count` bytes of the image's bits, from any bit on. Bits past its end are 0. */
static void copy_bits(const rdz_record_image *image, uint64_t first_bit, uint8_t *to, size_t count)
{
    size_t start = (size_t)(first_bit / 8);
    unsigned shift = (unsigned)(first_bit % 8);
    for (size_t i = 0; i < count; i++) {
        size_t at = start + i;
        unsigned high = image->data[at];
        unsigned low = at + 1 < image->size ? image->data[at + 1] : 0;
        to[i] = (uint8_t)((high << 8 | low) >> (8 - shift));
    }
}

static ridgez_status read_unpadded(const rdz_record_image *image, const rdz_layout *layout,
                                   rdz_sink *sink)
{
    size_t stride = rdz_layout_stride(layout);
    uint8_t *row = malloc(stride);
    ridgez_status status = row ? rdz_sink_begin(sink, layout) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < layout->height && !status; y++) {
        copy_bits(image, (uint64_t)y * layout->width * layout->depth, row, stride);
        status = rdz_sink_row(sink, row, y);
    }
    free(row);
    return status ? status : rdz_sink_end(sink);
}

static ridgez_status read_pixels(const rdz_record_image *image, rdz_sink *sink)
{
    rdz_record_storage stored = rdz_record_storage_of(image);
    if (!stored.format && image->uncompressed)
        return rdz_fail(sink->messages, RIDGEZ_ERROR_DAMAGED,
                        "damaged: %zu bytes are not %ux%u pixels of %u bits", image->size,
                        image->width, image->height, image->depth);
    if (!stored.format)
        return rdz_fail(
            sink->messages, RIDGEZ_ERROR_UNSUPPORTED,
            "its compression is unknown; ridgez reads WSQ, JPEG, JPEG 2000 and PNG, among others");
    if (stored.format != RIDGEZ_FORMAT_RAW)
        return rdz_read_format(stored.format, image->data, image->size, sink);
    stored.layout.maxval = maxval_of(image, &stored.layout);
    if (stored.unpadded)
        return read_unpadded(image, &stored.layout, sink);
    return rdz_sink_page(sink, &stored.layout, image->data);
}

/* The record's resolution overrides that of a file inside it, unless it is only an aspect ratio. */
static void label_page(const rdz_record_image *image, ridgez_format format, ridgez_image *page)
{
    page->format = format;
    ridgez_unit unit = image->resolution.unit;
    if (unit && (unit != RIDGEZ_UNIT_ASPECT || !page->resolution.unit))
        page->resolution = image->resolution;
}

/* `format` is that of the record. */
static ridgez_status read_image(const rdz_record_image *image, ridgez_format format, rdz_sink *sink)
{
    if (image->fault)
        return rdz_fail(sink->messages, RIDGEZ_ERROR_DAMAGED, "damaged: %s", image->fault);
    ridgez_status status = RIDGEZ_OK;
    if (image->position[0])
        status = rdz_sink_text(sink, "Finger Position", image->position, strlen(image->position));
    if (status)
        return status;

    ridgez_image *last_before = sink->last_page;
    status = read_pixels(image, sink);
    /* A file in a record may give several pages, or none. */
    if (sink->last_page != last_before) {
        ridgez_image *first = last_before ? last_before->next : &sink->pages;
        for (ridgez_image *page = first; page; page = page->next)
            label_page(image, format, page);
    }
    if (!status)
        rdz_sink_drop_page(sink); /* if the image was skipped, its position is still there */
    return status;
}

ridgez_status rdz_record_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    ridgez_format format = ridgez_format_detect(data, size);
    rdz_record_contents record = {0};
    /* The parser's failure concerns what follows the images that it lists, so it waits for them. */
    rdz_messages of_parser = {0};
    ridgez_status parsed = parse(data, size, &record, &of_parser);
    ridgez_status status = parsed == RIDGEZ_ERROR_MEMORY ? parsed : RIDGEZ_OK;
    for (size_t i = 0; i < record.count && !status; i++)
        status = rdz_end_image(sink, read_image(&record.images[i], format, sink));
    if (!status && parsed)
        status = rdz_fail(sink->messages, parsed, "%s", of_parser.cause);
    sink->bytes_read = record.size;
    free(record.images);
    return status;
}

typedef struct {
    size_t pages;
    uint64_t pixels;
    bool complete; /* no part of the image failed or was skipped */
} image_yield;

/* Only decoding tells whether an image is sound and grey, and how many pages it has. This fails
 * only for lack of memory. */
static ridgez_status try_image(const rdz_record_image *image, uint64_t max_pixels,
                               image_yield *yield)
{
    rdz_messages ignored = {0};
    rdz_sink sink = {.max_pixels = max_pixels,
                     .accepted = RDZ_ACCEPT_NO_COLOUR,
                     .skip_unaccepted = true,
                     .skip_lossy = true,
                     .messages = &ignored};
    errno = 0;
    ridgez_status status = rdz_end_image(&sink, read_image(image, RIDGEZ_FORMAT_UNKNOWN, &sink));
    *yield = (image_yield){.pages = sink.page_count, .complete = !status && !sink.gaps.count};
    for (const ridgez_image *page = &sink.pages; page; page = page->next)
        yield->pixels += rdz_page_pixels(page);
    rdz_sink_free(&sink);
    return status == RIDGEZ_ERROR_MEMORY ? status : RIDGEZ_OK;
}

/* `locations` has room for all the record's images. */
static ridgez_status locate(const uint8_t *data, const rdz_record_contents *record,
                            uint64_t pixels_left, rdz_record_location *locations, size_t *count)
{
    size_t next_page = 0;
    for (size_t i = 0; i < record->count; i++) {
        const rdz_record_image *image = &record->images[i];
        image_yield yield;
        ridgez_status status = try_image(image, pixels_left, &yield);
        if (status)
            return status;
        rdz_record_storage stored = rdz_record_storage_of(image);
        bool raw = stored.format == RIDGEZ_FORMAT_RAW;
        if (yield.complete && !stored.unpadded) {
            locations[*count] = (rdz_record_location){
                .offset = (size_t)(image->data - data),
                .size = raw ? (size_t)rdz_layout_size(&stored.layout) : image->size,
                .page = next_page,
                .raw = raw,
                .depth = stored.layout.depth * stored.layout.channels};
            ++*count;
        }
        next_page += yield.pages;
        pixels_left -= yield.pixels;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_record_locate_images(const uint8_t *data, size_t size, uint64_t max_pixels,
                                       rdz_record_location **locations, size_t *count)
{
    *locations = NULL;
    *count = 0;
    rdz_record_contents record = {0};
    rdz_messages ignored = {0};
    ridgez_status status = parse(data, size, &record, &ignored);
    /* In a damaged record, the images before the damage are located. */
    if (!status || status == RIDGEZ_ERROR_DAMAGED) {
        *locations = calloc(record.count + 1, sizeof **locations);
        status = RIDGEZ_ERROR_MEMORY;
        if (*locations)
            status = locate(data, &record, max_pixels, *locations, count);
    }
    free(record.images);
    return status;
}
