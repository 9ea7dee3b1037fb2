/* Records: the frames that hold everything in an archive but its commits.
 *
 *     head                              body
 *     mark | body's size | head's CRC | type and extra | content | CRC of all before it
 *
 * The head has a short CRC of its own. So a scan can reject a chance mark after a few bytes,
 * without reading the body that a false size claims. */
#ifndef RDZ_ARCHIVE_RECORD_H
#define RDZ_ARCHIVE_RECORD_H

#include "codec/archive/format/extent.h"
#include "lib/base/bytes.h"

enum {
    RDZ_RECORD_MARK = 0xb7,
    RDZ_MAX_RECORD_HEAD = 13, /* the mark, a varint of 10 bytes, and the head's CRC */
    RDZ_CRC_SIZE = 4
};

/* ridgez(5) calls these a record's kinds. Readers skip the types from 10 to 15. */
typedef enum {
    RDZ_RECORD_ALONE = 0,       /* an entry: an image that needs no reference */
    RDZ_RECORD_CONDITIONAL = 1, /* an entry: an image that is coded by its reference */
    RDZ_RECORD_COPY = 2,        /* an entry: an image with the same pixels as its reference */
    RDZ_RECORD_BLOCK = 3,       /* a block of the index */
    RDZ_RECORD_ROOT = 4,        /* the root of the index */
    RDZ_RECORD_FOLDER = 5,      /* an entry: a folder */
    RDZ_RECORD_BYTES = 6,       /* an entry: a file that is kept as bytes */
    RDZ_RECORD_CHUNK = 7,       /* a part of such a file */
    RDZ_RECORD_PATTERN = 8,     /* a sensor's pattern: see v2/pattern_list.h */
    RDZ_RECORD_PARITY = 9       /* a piece of a batch's parity: see parity/parity.h */
} rdz_record_type;

/* A record that has been read. */
typedef struct {
    uint64_t position;
    ridgez_buffer bytes; /* the whole record, which the caller frees; empty after a failure */
    unsigned type;       /* an rdz_record_type, or an unknown one */
    unsigned extra;      /* 12 bits, whose meaning depends on the type */
    rdz_reader content;  /* stands at the first byte of the content */
    bool corrected;      /* it is damaged in the file, and right in `bytes` */
    bool is_guessed;     /* that took the correction of one byte, which the CRC cannot confirm */
} rdz_record;

void rdz_put_record(rdz_writer *out, rdz_record_type type, unsigned extra,
                    const rdz_writer *content);

/* The size of a whole record with so much content. */
uint64_t rdz_record_size_for(size_t content_size);
/* The size of the whole record that begins with these bytes, or 0 if they are no valid head. */
uint64_t rdz_record_size(const uint8_t *head, size_t size);

/* Gives RIDGEZ_ERROR_DAMAGED unless a valid record begins at the position. */
ridgez_status rdz_read_record(const rdz_extent *file, uint64_t position, rdz_record *record);

/* Like rdz_read_record, but mends a damaged record by the archive's parity, or else corrects one
 * wrong byte. Worse damage can pass for that byte, so the caller must confirm a correction by a
 * checksum of what the record holds.
 *
 * `budget`, unless it is NULL, is the number of bytes that the caller can still afford to read. The
 * record's size is subtracted from it, and a record that is larger counts as damaged. This bounds
 * the time spent on a crafted file, each of whose records could span nearly all of it. */
ridgez_status rdz_recover_record(const rdz_extent *file, uint64_t position, uint64_t *budget,
                                 rdz_record *record);

/* The budget of a reader that reads each record once. The records of a sound archive do not
 * overlap, so their sizes add up to less than the file's, and such a reader never runs out. */
static inline uint64_t rdz_one_pass_budget(const rdz_extent *file)
{
    return 3 * file->end;
}

/* A distance points from the record at position `from` back to the one at `to`. Reading one gives
 * `to`. If that would lie before the start of the file, which bytes missing from the file can
 * cause, it gives 0, where no record lies. */
void rdz_put_distance(rdz_writer *out, uint64_t from, uint64_t to);
uint64_t rdz_get_distance(rdz_reader *in, uint64_t from);

/* Appends the low `size` bytes of the CRC of what `out` holds from `start` on. */
void rdz_put_check(rdz_writer *out, size_t start, unsigned size);
/* Reads `size` bytes, and tells whether they are the low ones of the CRC of all before them. */
bool rdz_get_check(rdz_reader *in, unsigned size);

#endif
