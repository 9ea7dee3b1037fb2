/* Recognises the public prints that the built-in models were made from. */
#include "codec/model/training_prints.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

/* In ascending order. Another print has about one chance in a million of being taken for one. */
static const uint32_t checksums[] = {
#include "codec/weights/training_prints.list"
};

/* The samples go in high byte first, so that every CPU agrees. */
static uint32_t raster_checksum(const ridgez_raster *raster, size_t channels)
{
    uint8_t bytes[BUFSIZ];
    uLong crc = (uLong)raster->width << 16 | raster->height;
    size_t count = (size_t)raster->width * raster->height * channels;
    for (size_t at = 0; at < count;) {
        size_t size = 0;
        for (; at < count && size + 1 < sizeof bytes; at++) {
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
    return raster_checksum(&page->raster, page->kind == RIDGEZ_KIND_COLOUR ? 4 : 1);
}

static int by_value(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

bool ridgez_seen_in_training(const ridgez_image *page)
{
    if (!page || (page->kind == RIDGEZ_KIND_BILEVEL ? !rdz_bitmap_valid(&page->bitmap)
                                                    : !page->raster.samples))
        return false;
    uint32_t checksum = rdz_training_checksum(page);
    return bsearch(&checksum, checksums, RDZ_COUNT(checksums), sizeof *checksums, by_value);
}
