/* The bytes of an archive, format version 1.
 *
 * uN is an unsigned number of N bytes, high byte first; v is a varint, seven bits a byte, low bits
 * first; crc is zlib's CRC-32. A distance counts bytes back from the start of the record that holds
 * it and is never 0, so nothing can refer to itself in a cycle.
 *
 *   archive = commit, then for `pack` and for each `add`: entries, blocks, root, commit
 *
 *   commit  = 8A 'R' 'Z' 'A' 0D 0A 1A, u1 version, u6 end, u6 position of the root,
 *             u4 number of entry records so far, u4 crc of all that
 *
 * `end` is the length of the archive, this commit included. The commit at the start of the file is
 * a copy of the last one, and the only bytes that are ever overwritten. A reader takes the commit
 * that ends the file or else the copy; bytes past `end` are from an `add` that did not finish.
 * Later versions keep the commit's size, version byte and crc, which tell them from damage.
 *
 *   record  = B7, v size of the body, u2 low half of the crc of those two, body, u4 crc of all that
 *   body    = u2 kind << 12 | bits, then by kind:
 *
 *   0 alone, 1 conditional, 2 copy: an entry. The bits are the permissions, plus 01000 if
 *       nanoseconds follow. v seconds (zigzag), [u4 nanoseconds], u3 hash of the pixels,
 *       [v distance to the reference, unless alone], name, 00, stream.
 *       A conditional stream is decoded given the first page of the reference, and at most
 *       RIDGEZ_MAX_DEPTH of them are chained. The stream of a copy has pages of one pixel, which
 *       take the bitmaps of the reference's pages. No reference is a copy.
 *   3 block: the bits are its height. v number of rows, v inflated size, then raw deflate of:
 *       each row's name and 00, each row's v distance, and at height 0 each row's u3 hash.
 *       A row of height 0 points to an entry, and any other to a block of the next lower height
 *       whose first name is the row's. There are 1 to 128 rows, and the height is 7 at most.
 *   4 root: the bits are 0. For each of at most 40 trees of blocks, oldest first: v distance to its
 *       top, v number of entries. A tree lists entries that lie after the top of the tree before
 *       it, and their names ascend throughout it, as unsigned bytes.
 *   5 to 15 are for data that no entry needs, and are passed over.
 *
 * A name has 1 to RIDGEZ_MAX_NAME bytes. A record that breaks one of these rules is damaged.
 * Of entries with one name the last counts. So the index says nothing that the entries do not, and
 * a scan for records can replace it. */
#ifndef RDZ_ARCHIVE_FORMAT_H
#define RDZ_ARCHIVE_FORMAT_H

#include "codec/ridgez_archive.h"
#include "lib/base/bytes.h"

enum {
    RDZ_COMMIT_SIZE = 28,
    RDZ_RECORD_MARK = 0xb7,
    RDZ_MAX_RECORD_HEAD = 13,
    RDZ_HASH_SIZE = 3
};

typedef struct {
    uint64_t end, root, entries;
} rdz_commit;

void rdz_put_commit(rdz_writer *out, const rdz_commit *commit);
/* Tells other files, newer archives and damaged ones apart. */
ridgez_status rdz_parse_commit(const uint8_t *data, size_t size, rdz_commit *commit);

typedef enum {
    RDZ_ALONE,
    RDZ_CONDITIONAL,
    RDZ_COPY,
    RDZ_BLOCK,
    RDZ_ROOT
} rdz_kind;

/* The part of a file that records are read from. */
typedef struct {
    int fd;
    uint64_t end;
} rdz_extent;

typedef struct {
    uint64_t position;
    ridgez_buffer bytes;
    unsigned kind, bits;
    rdz_reader rest; /* of the body */
} rdz_record;

void rdz_put_record(rdz_writer *out, rdz_kind kind, unsigned bits, const rdz_writer *rest);
/* The size of the record that begins so, or 0 if none does. */
uint64_t rdz_record_size(const uint8_t *head, size_t size);
ridgez_status rdz_read_record(const rdz_extent *file, uint64_t position, rdz_record *record);
/* Reads a distance from `in`, and gives the position that it points to. */
uint64_t rdz_get_distance(rdz_reader *in, const rdz_record *record);

/* An entry as its record has it. */
typedef struct {
    ridgez_entry entry;
    rdz_kind kind;
    ridgez_attributes attributes;
    uint64_t reference; /* a position */
    const uint8_t *stream;
    size_t stream_size;
} rdz_stored;

void rdz_put_entry(rdz_writer *out, const rdz_stored *stored);
/* The result points into the record. */
ridgez_status rdz_parse_entry(const rdz_record *record, rdz_stored *stored);
/* A name and its NUL. */
const char *rdz_get_name(rdz_reader *in);

/* The low bits of a CRC-32 over each page's rdz_bitmap_checksum, as u4. */
uint32_t rdz_pixels_hash(const ridgez_image *image);

#endif
