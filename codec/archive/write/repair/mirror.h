/* Mending a damaged archive from a mirror: another copy of its file, which may be damaged too. */
#ifndef RDZ_ARCHIVE_MIRROR_H
#define RDZ_ARCHIVE_MIRROR_H

#include "codec/archive/read/archive.h"
#include "codec/archive/task.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the two end alike, or have a commit or a record at the same position. Copies of one file
 * do, even if one has been added to since. Their tables must be loaded. */
ridgez_status rdz_may_be_mirrors(const ridgez_archive *a, const ridgez_archive *b, bool *possible);

/* Writes the archive into an empty file, with each damaged record mended if the two copies hold all
 * of its bytes between them. If they prove to be different archives, `are_mirrors` is false and the
 * file is of no use. */
ridgez_status rdz_merge_mirrors(rdz_task *task, const ridgez_archive *archive,
                                const ridgez_archive *mirror, int fd, bool *are_mirrors);

/* splice.c: making one whole record of two copies that are damaged in different places.
 *
 * The copies differ in a few stretches of bytes, and each stretch is right in one of them. The
 * record's CRC tells which: every choice of a copy for each stretch is tried. A CRC is linear, so a
 * try costs one XOR whatever the record's size, and there are at most 2^20 tries. A wrong choice
 * among so many passes a 32-bit CRC once in 4096 times. The entry's own checksums refuse it. */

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
