/* The header of a page in a stream (.rdz), and the limits on all pages. ridgez(5) has both. */
#ifndef RDZ_HEADER_H
#define RDZ_HEADER_H

#include "codec/stream/parts.h"
#include "codec/stream/payload/coding.h"
#include "lib/base/bytes.h"

enum {
    RDZ_STREAM_VERSION = 3 /* the newest. A stream that has no parts is written as version 2. */
};

/* The models of a stream that holds bytes and no page. */
enum {
    RDZ_BYTES_STORED,
    RDZ_BYTES_DEFLATED
};

typedef struct {
    ridgez_image page; /* its pixels, appearance, text and next page are not used */
    uint32_t checksum;
    rdz_coding coding;
    size_t text_size, packed_text_size;
    uint32_t text_checksum;
    const uint8_t *packed_text;
    bool more_pages;
    rdz_parts parts;
    /* For writing: some page of the stream has parts. Every header is then of version 3, so that an
     * older reader knows from the first that the stream is newer. */
    bool stream_has_parts;

    /* Of the whole stream, in its first header. A file with no recipe is plain Netpbm, and then
     * its pixels tell its size and checksum. */
    ridgez_content holds;
    uint32_t file_size, file_checksum;
    const uint8_t *recipe;
    size_t recipe_size;

    size_t text_bytes, recipe_bytes; /* set on reading: what each takes with its own fields */
} rdz_header;

/* Whether a page's size, format, resolution and palette can be stored. */
bool rdz_page_valid(const ridgez_image *page);

/* Each takes the header and the payload. A header that was read points into the reader's data. */
void rdz_header_write(rdz_writer *writer, const rdz_header *header);
ridgez_status rdz_header_read(rdz_reader *reader, rdz_header *header);

/* What the pages of a stream add up to. Start from zero. */
typedef struct {
    uint64_t pixels, text;
} rdz_totals;

/* Adds a page. False if that goes past a limit; max_pixels is as in ridgez_options. */
bool rdz_totals_add(rdz_totals *totals, const ridgez_image *page, size_t text_size,
                    uint64_t max_pixels);

#endif
