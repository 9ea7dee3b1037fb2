/* Raw deflate, for text and indexes whose size is stored beside them. */
#ifndef RDZ_DEFLATE_H
#define RDZ_DEFLATE_H

#include <ridgez_types.h>

enum {
    RDZ_DEFLATE_MAX_RATIO = 1032 /* no deflate stream expands more */
};

ridgez_status rdz_deflate(const uint8_t *data, size_t size, ridgez_buffer *packed);

/* Damaged unless the data inflates to exactly `size` bytes. */
ridgez_status rdz_inflate(const uint8_t *packed, size_t packed_size, size_t size,
                          ridgez_buffer *data);

#endif
