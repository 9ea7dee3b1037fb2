/* Making one whole record of two copies that are damaged in different places.
 *
 * The copies differ in a few stretches of bytes, and each stretch is right in one of them. The
 * record's CRC tells which: every choice of a copy for each stretch is tried. A CRC is linear, so a
 * try costs one XOR whatever the record's size, and there are at most 2^20 tries. A wrong choice
 * among so many passes a 32-bit CRC once in 4096 times. The entry's own checksums refuse it. */
#ifndef RDZ_ARCHIVE_SPLICE_H
#define RDZ_ARCHIVE_SPLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One record as two copies have it, and room for the mended one. */
typedef struct {
    uint64_t position; /* in the file */
    size_t size;
    const uint8_t *ours, *theirs;
    uint8_t *mended;
} rdz_record_pair;

bool rdz_record_crc_matches(const uint8_t *record, size_t size);

/* True if `mended` then holds a record whose CRC matches. */
bool rdz_splice_record(const rdz_record_pair *pair);

#endif
