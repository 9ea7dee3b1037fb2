/* The payload of a picture that no model shrinks: its pixels as bits, with no padding of rows. */
#ifndef RDZ_STORED_H
#define RDZ_STORED_H

#include <ridgez_types.h>

size_t rdz_stored_size(const ridgez_bitmap *bitmap);
ridgez_status rdz_stored_encode(const ridgez_bitmap *bitmap, ridgez_buffer *payload);

/* Fills a bitmap of the right size. */
ridgez_status rdz_stored_decode(const uint8_t *payload, size_t size, ridgez_bitmap *bitmap);

/* A conditional page with no model is a copy of the given print, and this byte is its payload. */
enum {
    RDZ_COPY_PAYLOAD = 0
};

#endif
