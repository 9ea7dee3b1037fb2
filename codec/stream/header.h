/* The header of a page in a stream (.rdz), and the limits on all pages. ridgez(5) has both.
 *
 * A stream is one or more pages, each a header and then a payload:
 *
 *     signature, fields, check, [extension, check], payload
 *
 * Every version starts with the fields of version 1 and their check, so that any reader can tell a
 * newer stream from a damaged one. The extension holds what those fields cannot say: a grey page's
 * maxval, the recipe of the file, and the parts (parts.h). */
#ifndef RDZ_HEADER_H
#define RDZ_HEADER_H

#include "codec/stream/parts.h"
#include "codec/stream/payload/bands.h"
#include "codec/wsq/wsq.h"
#include "lib/base/bytes.h"

enum {
    RDZ_STREAM_VERSION = 3 /* the newest that this code reads */
};

/* The models of a stream that holds a file's bytes and no page. Any other reads as newer. */
enum {
    RDZ_BYTES_STORED,
    RDZ_BYTES_DEFLATED,
    RDZ_BYTES_WITH_WSQ, /* the list of the file's WSQ images, and then the rest in either way */
    RDZ_BYTES_MODELS
};

typedef struct {
    ridgez_image page; /* its pixels, appearance, text and next page are not used */
    uint32_t checksum; /* of the page's size and samples */
    rdz_coding coding; /* has no codec in a stream of bytes */
    size_t text_size, packed_text_size;
    uint32_t text_checksum;
    const uint8_t *packed_text;
    bool more_pages;
    rdz_parts parts;

    /* These describe the whole stream, and stand only in its first header. A file with no recipe
     * is plain Netpbm, whose size and checksum follow from its pixels. */
    ridgez_content holds;
    uint32_t file_size, file_checksum;
    const uint8_t *recipe;
    size_t recipe_size;

    /* Set on reading: the bytes that the text and the recipe take, with their own fields. */
    size_t text_bytes, recipe_bytes;
    /* Set on reading too: the file's WSQ images, from a part or from the payload of bytes. */
    rdz_wsq_list wsq;
} rdz_header;

/* The version that a header needs. A stream is written in the oldest version that can hold all its
 * pages, so that older releases read as much as they can. */
unsigned rdz_header_version(const rdz_header *header);

/* Each handles the header and the payload. A header that was read points into the reader's data. */
void rdz_header_write(rdz_writer *writer, const rdz_header *header, unsigned version);
ridgez_status rdz_header_read(rdz_reader *reader, rdz_header *header);

/* Gives the bands of a page whose header was read. False if their table is damaged, which reading
 * the header rules out. */
bool rdz_header_bands(const rdz_header *header, rdz_bands *bands);

/* Whether a header can hold the page's size, format, resolution and palette. */
bool rdz_page_valid(const ridgez_image *page);

/* What the pages of a stream add up to. Start from zero. */
typedef struct {
    uint64_t pixels, text;
} rdz_totals;

/* Adds a page. False if that goes past a limit; max_pixels is as in ridgez_options. */
bool rdz_totals_add(rdz_totals *totals, const ridgez_image *page, size_t text_size,
                    uint64_t max_pixels);

#endif
