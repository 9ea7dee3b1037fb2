/* Reads, writes and searches the training records of models. */
#include "codec/bilevel/model/training_prints.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>
#include <zlib.h>

enum {
    CHECKSUM_SIZE = 4,
    COUNT_SIZE = 4,
    COLOUR_CHANNELS = 4,
    BUFFER_SIZE = 8192, /* even, so that it holds whole samples */
    KNOWN_FLAGS = RDZ_TRAINING_BUILT_IN | RDZ_TRAINING_INCOMPLETE
};

/* The public prints that the built-in models were made from, in ascending order. Another print has
 * about one chance in a million of being taken for one. */
static const uint32_t built_in_checksums[] = {
#include "codec/bilevel/weights/training_prints.list"
};

/* The samples go in high byte first, so that every CPU agrees. */
static uint32_t raster_checksum(const ridgez_raster *raster, size_t channels)
{
    uint8_t bytes[BUFFER_SIZE];
    uLong crc = (uLong)raster->width << 16 | raster->height;
    size_t count = (size_t)raster->width * raster->height * channels;
    for (size_t at = 0; at < count;) {
        size_t size = 0;
        for (; at < count && size < sizeof bytes; at++) {
            bytes[size++] = (uint8_t)(raster->samples[at] >> 8);
            bytes[size++] = (uint8_t)raster->samples[at];
        }
        crc = crc32_z(crc, bytes, size);
    }
    return (uint32_t)crc;
}

uint32_t rdz_training_checksum(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_checksum(&page->bitmap);
    return raster_checksum(&page->raster, page->kind == RIDGEZ_KIND_COLOUR ? COLOUR_CHANNELS : 1);
}

static int by_value(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static uint32_t stored_checksum(const uint8_t *bytes)
{
    rdz_reader reader = {.data = bytes, .size = CHECKSUM_SIZE};
    return (uint32_t)rdz_get_uint(&reader, CHECKSUM_SIZE);
}

uint32_t rdz_training_record_get(const rdz_training_record *record, size_t index)
{
    return stored_checksum(record->checksums + index * CHECKSUM_SIZE);
}

bool rdz_training_record_read(rdz_reader *reader, rdz_training_record *record)
{
    record->flags = (unsigned)rdz_get_uint(reader, 1);
    uint64_t count = rdz_get_uint(reader, COUNT_SIZE);
    record->checksums = rdz_get_bytes(reader, count * CHECKSUM_SIZE);
    if (reader->failed || record->flags & ~(unsigned)KNOWN_FLAGS)
        return false;
    record->count = (size_t)count;
    /* A binary search of an unsorted record would miss prints, and so certify a false bound. */
    for (size_t i = 1; i < record->count; i++)
        if (rdz_training_record_get(record, i - 1) >= rdz_training_record_get(record, i))
            return false;
    return true;
}

void rdz_training_record_write(rdz_writer *writer, unsigned flags, uint32_t *checksums,
                               size_t count)
{
    if (count > 0) /* the array may be NULL otherwise, which qsort forbids */
        qsort(checksums, count, sizeof *checksums, by_value);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || checksums[i] != checksums[distinct - 1])
            checksums[distinct++] = checksums[i];
    rdz_put_uint(writer, flags, 1);
    rdz_put_uint(writer, distinct, COUNT_SIZE);
    for (size_t i = 0; i < distinct; i++)
        rdz_put_uint(writer, checksums[i], CHECKSUM_SIZE);
}

static int by_stored_value(const void *wanted, const void *stored)
{
    uint32_t checksum = stored_checksum(stored);
    return by_value(wanted, &checksum);
}

static bool has_pixels(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_valid(&page->bitmap);
    return page->raster.samples != NULL;
}

static bool is_built_in_print(uint32_t checksum)
{
    return bsearch(&checksum, built_in_checksums, RDZ_COUNT(built_in_checksums), sizeof checksum,
                   by_value) != NULL;
}

static bool record_holds(const rdz_training_record *record, const ridgez_image *page)
{
    if (!has_pixels(page))
        return false;
    const uint32_t checksum = rdz_training_checksum(page);
    if (record->flags & RDZ_TRAINING_BUILT_IN && is_built_in_print(checksum))
        return true;
    if (record->count == 0)
        return false;
    return bsearch(&checksum, record->checksums, record->count, CHECKSUM_SIZE, by_stored_value) !=
           NULL;
}

const rdz_training_record rdz_built_in_record = {.flags = RDZ_TRAINING_BUILT_IN};

bool ridgez_seen_in_training(const ridgez_image *page)
{
    return page && record_holds(&rdz_built_in_record, page);
}

ridgez_recognition rdz_training_record_recognises(const rdz_training_record *record,
                                                  const ridgez_image *image)
{
    for (const ridgez_image *page = image; page; page = page->next)
        if (record_holds(record, page))
            return RIDGEZ_RECOGNISED;
    return record->flags & RDZ_TRAINING_INCOMPLETE ? RIDGEZ_NOT_RECORDED : RIDGEZ_NOT_RECOGNISED;
}
