/* The header of a page in a stream (.rdz). ridgez(5) has its layout. */
#ifndef RDZ_HEADER_H
#define RDZ_HEADER_H

#include "codec/page.h"
#include "lib/base/bytes.h"

enum {
    RDZ_STREAM_VERSION = 1
};

typedef struct {
    ridgez_image page; /* its bits, text and next page are not used */
    uint32_t checksum;
    rdz_coding coding;
    size_t text_size, packed_text_size;
    uint32_t text_checksum;
    const uint8_t *packed_text;
    bool more_pages;
    size_t text_bytes; /* set on reading: all that the text takes */
} rdz_header;

/* Whether a page's size, format, resolution and palette can be stored. */
bool rdz_page_valid(const ridgez_image *page);

/* Each takes the header and the payload. A header that was read points into the reader's data. */
void rdz_header_write(rdz_writer *writer, const rdz_header *header);
ridgez_status rdz_header_read(rdz_reader *reader, rdz_header *header);

#endif
