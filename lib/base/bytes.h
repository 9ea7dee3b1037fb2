/* Bytes in memory: writing and reading them, deflating them, and comparing their checksums.
 *
 * A writer's or a reader's failure is sticky, so callers check once, at the end. */
#ifndef RDZ_BYTES_H
#define RDZ_BYTES_H

#include <ridgez_types.h>

#include <stdbool.h>
#include <stdint.h>

ridgez_status rdz_buffer_copy(ridgez_buffer *copy, const uint8_t *data, size_t size);

/* Starts zeroed, and grows. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} rdz_writer;

void rdz_put_bytes(rdz_writer *writer, const void *bytes, size_t count);
/* An unsigned number of `count` bytes, high byte first. */
void rdz_put_uint(rdz_writer *writer, uint64_t value, unsigned count);
/* Seven bits a byte, low bits first. */
void rdz_put_varint(rdz_writer *writer, uint64_t value);
/* Hands the bytes over, or frees them if memory ran out. */
ridgez_status rdz_writer_finish(rdz_writer *writer, ridgez_buffer *buffer);
void rdz_writer_free(rdz_writer *writer);

/* A read past the end gives 0 or NULL, even if the position was set to beyond the end. */
typedef struct {
    const uint8_t *data;
    size_t size, position;
    bool failed;
} rdz_reader;

const uint8_t *rdz_get_bytes(rdz_reader *reader, uint64_t count);
uint64_t rdz_get_uint(rdz_reader *reader, unsigned count);
uint64_t rdz_get_varint(rdz_reader *reader);

/* deflate.c: raw deflate, for text and indexes whose size is stored beside them. */

enum {
    RDZ_DEFLATE_MAX_RATIO = 1032 /* no deflate stream expands more */
};

ridgez_status rdz_deflate(const uint8_t *data, size_t size, ridgez_buffer *packed);

/* Damaged unless the data inflates to exactly `size` bytes. */
ridgez_status rdz_inflate(const uint8_t *packed, size_t packed_size, size_t size,
                          ridgez_buffer *data);

/* A build for fuzzing accepts every checksum. Random changes would seldom get past one, though
 * anyone who crafts a file can, and the code behind it must be tested too. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define RDZ_IGNORE_CHECKSUMS true
#else
#define RDZ_IGNORE_CHECKSUMS false
#endif

/* Every checksum that a file holds is compared here. */
static inline bool rdz_checksum_matches(uint64_t computed, uint64_t stored)
{
    return RDZ_IGNORE_CHECKSUMS || computed == stored;
}

#endif
