/* Reads the images of a biometric record. Real records name the wrong compression, size or depth,
 * so an image's own bytes count for more than the header before them. */
#include "lib/image/record/record.h"

#include "lib/image/gaps.h"
#include "lib/image/record/places.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How an image is stored. The format is unknown if its bytes fit nothing. */
typedef struct {
    ridgez_format format;
    rdz_layout layout; /* if it is raw */
    bool unpadded;     /* then a row may begin within a byte */
} storage;

static storage raw_storage(const rdz_record_image *image, unsigned depth, unsigned channels)
{
    return (storage){RIDGEZ_FORMAT_RAW,
                     {image->width, image->height, depth, channels,
                      .maxval = (uint16_t)((1U << depth) - 1),
                      .zero_is_white = image->zero_is_white},
                     false};
}

static uint64_t raw_size(const storage *raw)
{
    uint64_t row_bits = (uint64_t)raw->layout.width * raw->layout.channels * raw->layout.depth;
    return raw->unpadded ? (row_bits * raw->layout.height + 7) / 8
                         : (row_bits + 7) / 8 * raw->layout.height;
}

/* The first layout that has just the data's size: by the stated depth, and then by the usual ones.
 * Failing that, uncompressed data may have a few bytes to spare. */
static storage find_layout(const rdz_record_image *image)
{
    unsigned channels = image->depth == 24 || image->depth == 48 ? 3 : 1,
             depth = image->depth / channels;
    depth = depth >= 1 && depth <= 16 ? depth : 8;
    storage choices[] = {raw_storage(image, depth, channels), raw_storage(image, depth, channels),
                         raw_storage(image, 8, 1), raw_storage(image, 16, 1),
                         raw_storage(image, 8, 3)};
    choices[1].unpadded = true;
    if (!image->width || !image->height || image->width > RIDGEZ_MAX_SIDE ||
        image->height > RIDGEZ_MAX_SIDE)
        return (storage){0};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (raw_size(&choices[i]) == image->size)
            return choices[i];
    bool padded = image->uncompressed && image->size - raw_size(&choices[0]) < sizeof(uint32_t);
    return padded ? choices[0] : (storage){0};
}

static storage storage_of(const rdz_record_image *image)
{
    storage raw = find_layout(image);
    ridgez_format format = ridgez_format_detect(image->data, image->size);
    if (!format || rdz_format_is_record(format))
        return raw;
    /* Raw pixels can begin like any signature but PNG's, since the others are short. */
    if (format != RIDGEZ_FORMAT_PNG && image->uncompressed && raw.format)
        return raw;
    return (storage){.format = format};
}

bool rdz_record_holds_image(const rdz_record_image *image)
{
    return storage_of(image).format != RIDGEZ_FORMAT_UNKNOWN;
}

/* Samples may fill only the low bits of their bytes, unless one shows that the depth is wrong. */
static uint16_t maxval_of(const rdz_record_image *image, const rdz_layout *layout)
{
    if (layout->channels > 1 || !image->depth || image->depth >= layout->depth)
        return layout->maxval;
    for (size_t i = 0; i < (size_t)layout->width * layout->height; i++)
        if (rdz_sample_at(image->data, i, layout->depth) >> image->depth)
            return layout->maxval;
    return (uint16_t)((1U << image->depth) - 1);
}

static ridgez_status read_unpadded(const rdz_record_image *image, const rdz_layout *layout,
                                   rdz_sink *sink)
{
    size_t stride = rdz_layout_stride(layout);
    uint8_t *row = malloc(stride);
    ridgez_status status = row ? rdz_sink_begin(sink, layout) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < layout->height && !status; y++) {
        uint64_t bit = (uint64_t)y * layout->width * layout->depth;
        for (size_t i = 0, at = (size_t)(bit / 8); i < stride; i++, at++) {
            unsigned pair =
                (unsigned)image->data[at] << 8 | (at + 1 < image->size ? image->data[at + 1] : 0);
            row[i] = (uint8_t)(pair >> (8 - bit % 8));
        }
        status = rdz_sink_row(sink, row, y);
    }
    free(row);
    return status ? status : rdz_sink_end(sink);
}

static ridgez_status read_pixels(const rdz_record_image *image, storage stored, rdz_sink *sink)
{
    if (!stored.format && image->uncompressed)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_DAMAGED,
                        "damaged: %zu bytes are not %ux%u pixels of %u bits", image->size,
                        image->width, image->height, image->depth);
    if (!stored.format)
        return rdz_fail(
            sink->remark, RIDGEZ_ERROR_UNSUPPORTED,
            "its compression is none that ridgez reads, such as WSQ, JPEG, JPEG 2000 or PNG");
    if (stored.format != RIDGEZ_FORMAT_RAW)
        return rdz_read_format(stored.format, image->data, image->size, sink);
    stored.layout.maxval = maxval_of(image, &stored.layout);
    return stored.unpadded ? read_unpadded(image, &stored.layout, sink)
                           : rdz_sink_page(sink, &stored.layout, image->data);
}

static void label_page(const rdz_record_image *image, ridgez_format format, ridgez_image *page)
{
    page->format = format;
    if (image->resolution.unit &&
        (image->resolution.unit != RIDGEZ_UNIT_ASPECT || !page->resolution.unit))
        page->resolution = image->resolution;
}

static ridgez_status read_image(const rdz_record_image *image, ridgez_format format, rdz_sink *sink)
{
    if (image->fault)
        return rdz_fail(sink->remark, RIDGEZ_ERROR_DAMAGED, "damaged: %s", image->fault);
    ridgez_status status = RIDGEZ_OK;
    if (*image->position)
        status = rdz_sink_text(sink, "Finger Position", image->position, strlen(image->position));
    if (status)
        return status;
    ridgez_image *before = sink->last;
    status = read_pixels(image, storage_of(image), sink);
    /* A file in a record may give several pages, or none. */
    ridgez_image *first = before ? before->next : sink->image;
    for (ridgez_image *page = first; sink->last && page; page = page->next)
        label_page(image, format, page);
    if (!status)
        rdz_sink_free(sink); /* the position of an image that was passed over */
    return status;
}

static ridgez_status parse(ridgez_format format, const uint8_t *data, size_t size,
                           rdz_record *record, rdz_remark *remark)
{
    if (format == RIDGEZ_FORMAT_ANSI_NIST)
        return rdz_ansi_nist_parse(data, size, record, remark);
    return format == RIDGEZ_FORMAT_ISO_19794 ? rdz_iso_19794_parse(data, size, record, remark)
                                             : RIDGEZ_ERROR_FORMAT;
}

ridgez_status rdz_record_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    ridgez_format format = ridgez_format_detect(data, size);
    rdz_record record = {0};
    rdz_remark damage = {0};
    ridgez_status parsed = parse(format, data, size, &record, &damage);
    ridgez_status status = parsed == RIDGEZ_ERROR_MEMORY ? parsed : RIDGEZ_OK;
    for (size_t i = 0; i < record.count && !status; i++)
        status = rdz_end_image(sink, read_image(&record.images[i], format, sink));
    if (!status && parsed)
        status = rdz_fail(sink->remark, parsed, "%s", damage.text);
    sink->bytes_read = record.size;
    free(record.images);
    return status;
}

/* What the images of a record have given so far. */
typedef struct {
    size_t pages;
    uint64_t pixels_left;
} progress;

/* Only decoding tells whether an image is sound and grey, and how many pages it has. Adds those to
 * `done`. RIDGEZ_ERROR_NOT_FOUND if some part of the image gives no page. */
static ridgez_status count_pages(const rdz_record_image *image, progress *done)
{
    ridgez_image pages = {0};
    rdz_gaps gaps = {0};
    rdz_sink sink = {.max_pixels = done->pixels_left,
                     .no_colour = true,
                     .skip_colour = true,
                     .skip_lossy = true,
                     .remark = &(rdz_remark){.gaps = &gaps},
                     .image = &pages};
    errno = 0;
    ridgez_status status = rdz_end_image(&sink, read_image(image, RIDGEZ_FORMAT_UNKNOWN, &sink));
    if (status != RIDGEZ_ERROR_MEMORY && (status || gaps.count))
        status = RIDGEZ_ERROR_NOT_FOUND;
    for (const ridgez_image *page = &pages; sink.last && page; page = page->next) {
        done->pages++;
        done->pixels_left -= (uint64_t)ridgez_image_width(page) * ridgez_image_height(page);
    }
    rdz_sink_free(&sink);
    rdz_gaps_free(&gaps);
    ridgez_image_free(&pages);
    return status;
}

ridgez_status rdz_image_places(const uint8_t *data, size_t size, uint64_t max_pixels,
                               rdz_place **places, size_t *count)
{
    rdz_record record = {0};
    *places = NULL;
    *count = 0;
    ridgez_status status =
        parse(ridgez_format_detect(data, size), data, size, &record, &(rdz_remark){0});
    if (status == RIDGEZ_ERROR_DAMAGED) /* the images before the damage have their places */
        status = RIDGEZ_OK;
    if (!status && !(*places = calloc(record.count + 1, sizeof **places)))
        status = RIDGEZ_ERROR_MEMORY;
    progress done = {.pixels_left = max_pixels};
    for (size_t i = 0; i < record.count && !status; i++) {
        const rdz_record_image *image = &record.images[i];
        size_t page = done.pages;
        ridgez_status outcome = count_pages(image, &done);
        if (outcome == RIDGEZ_ERROR_MEMORY)
            status = outcome;
        if (outcome)
            continue;
        storage stored = storage_of(image);
        bool raw = stored.format == RIDGEZ_FORMAT_RAW;
        if (!stored.unpadded)
            (*places)[(*count)++] = (rdz_place){(size_t)(image->data - data),
                                                raw ? (size_t)raw_size(&stored) : image->size, page,
                                                raw, stored.layout.depth * stored.layout.channels};
    }
    free(record.images);
    return status;
}
