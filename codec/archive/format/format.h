/* The format of an archive (.rdza). Start here; read/archive.h then tells how an entry is read.
 * ridgez(5) is the specification, and has each field's size and limits.
 *
 * An archive holds many named files, and can code one print by another. It must survive a crash
 * while it is being written, and damage must cost few entries. So a writer only appends, and every
 * part has a checksum and can be recognized without the others:
 *
 *     archive:  copy of the last commit | batch | batch | ...
 *     batch:    entry | chunk | chunk | entry | ... | index block | ... | root | parity | commit
 *
 * - A batch is what a writer appends at one time. It counts only once its commit is on the disk.
 * - A commit has a fixed size, and points to the root of the index. The copy at the start of the
 *   file is the only committed data that is ever overwritten. If either end of the file is spoiled,
 *   the other still has a valid commit.
 * - Everything else is a record: a frame with a mark, a length and checksums.
 * - An entry is the record of one file or folder. An image is stored as a stream, which may be
 *   coded by an earlier entry, its reference. Any other file is kept as bytes: in deflated chunks,
 *   or in a stream of bytes if it has WSQ images to recompress.
 *   If several entries have one name, the last is the current entry, and the others are replaced.
 * - The index maps names to entries. It says nothing that the entries do not, so a scan of the file
 *   can rebuild it.
 * - The parity can mend any of the batch's other bytes (../parity/parity.h).
 *
 * A position counts bytes from the start of the file. A record points to another by their distance,
 * and only backward, so no cycle can be written.
 *
 * The files of this folder, from the bytes up:
 *
 *     extent.h                    reading the file, as its parity mends it
 *     ranges.h                    sets of positions
 *     record.h                    records, and correcting a wrong byte in one
 *     commit.c, entry.c, chunk.c  what this header declares
 *     index.h                     the index in the file, and a table of entries in memory
 *     v2/pattern_list.h           the sensors' patterns, which only ridgez 0.2.0 wrote */
#ifndef RDZ_ARCHIVE_FORMAT_H
#define RDZ_ARCHIVE_FORMAT_H

#include "codec/archive/format/record.h"
#include <ridgez_archive.h>

/* Commits. */

enum {
    RDZ_ARCHIVE_VERSION = 3, /* that this release writes, and the newest that it reads */
    RDZ_COMMIT_SIZE = 28
};

typedef struct {
    unsigned version;
    uint64_t end;     /* the position after the commit that closes the batch */
    uint64_t root;    /* the position of the index's root */
    uint64_t entries; /* the number of entry records so far, replaced ones included */
} rdz_commit;

static inline bool rdz_same_commit(const rdz_commit *a, const rdz_commit *b)
{
    return a->end == b->end && a->root == b->root && a->entries == b->entries;
}

void rdz_put_commit(rdz_writer *out, const rdz_commit *commit);
/* Succeeds if the data begins with a valid commit. Gives RIDGEZ_ERROR_FORMAT if it has no archive's
 * signature, RIDGEZ_ERROR_UNSUPPORTED for an unknown version, and else RIDGEZ_ERROR_DAMAGED. */
ridgez_status rdz_parse_commit(const uint8_t *data, size_t size, rdz_commit *commit);

/* Whether the data has an archive's whole signature anywhere. */
bool rdz_contains_archive(const uint8_t *data, size_t size);

/* Entries. */

enum {
    RDZ_HASH_SIZE = 3,
    /* Permission bits, with the values that POSIX gives them. */
    RDZ_ALL_PERMISSIONS = 0777,
    RDZ_GROUP = 070,
    RDZ_OTHERS = 007,
    RDZ_STICKY = 01000,
    RDZ_SETGID = 02000
};

/* The fields of an entry's record. */
typedef struct {
    ridgez_entry entry; /* its name, position and hash */
    rdz_record_type type;
    ridgez_attributes attributes;
    uint64_t reference;  /* the position of the reference, if the type has one */
    uint32_t pattern_id; /* the id of the sensor's pattern that it is coded with; nearly always 0 */
    uint64_t file_size;  /* of a copy, or of a file in chunks; otherwise the stream tells it */
    bool has_source_sum; /* folders, images from memory and entries of older releases have none */
    uint64_t source_sum; /* see codec/archive/source_sum.h */

    /* These four are for a file that is kept as bytes. */
    bool is_stream;       /* its data is a stream of bytes, and the next three are not used */
    uint64_t chunk_bytes; /* the size of its chunk records, which end where this record begins */
    uint32_t file_checksum;
    bool is_link; /* it is a symbolic link, and its bytes are the target */

    const uint8_t *data; /* a stream, or a file's last chunk */
    size_t data_size;
} rdz_entry_record;

static inline bool rdz_has_reference(unsigned type)
{
    return type == RDZ_RECORD_CONDITIONAL || type == RDZ_RECORD_COPY;
}

static inline bool rdz_holds_image(unsigned type)
{
    return type == RDZ_RECORD_ALONE || rdz_has_reference(type);
}

static inline bool rdz_holds_stream(const rdz_entry_record *stored)
{
    return rdz_holds_image(stored->type) || stored->is_stream;
}

static inline bool rdz_is_entry(unsigned type)
{
    return rdz_holds_image(type) || type == RDZ_RECORD_FOLDER || type == RDZ_RECORD_BYTES;
}

/* Appends the entry's whole record. Its position must be set, since distances count from it. */
void rdz_put_entry(rdz_writer *out, const rdz_entry_record *stored);
/* The name and the data of the result point into the record. */
ridgez_status rdz_parse_entry(const rdz_record *record, rdz_entry_record *stored);

/* A name is stored with its NUL. Reading one that is empty or too long makes the reader fail. */
void rdz_put_name(rdz_writer *out, const char *name);
const char *rdz_get_name(rdz_reader *in);
/* A folder's name ends in a slash, and no other name does. */
bool rdz_is_folder_name(const char *name);

/* An entry's hash serves to find images with equal pixels without decoding them. */
uint32_t rdz_pixels_hash(const ridgez_image *image);
/* The hash of a file that is kept as bytes, and has this CRC. */
uint32_t rdz_bytes_hash(uint32_t checksum);
/* The hash of an image whose only page has this rdz_page_checksum. */
uint32_t rdz_page_hash(uint32_t checksum);

/* Chunks. A file that is kept as bytes is cut into chunks, so that it never has to be in memory
 * whole. The last chunk lies in the entry's record, and each other one is a record of its own. */

enum {
    RDZ_CHUNK_SIZE = 1 << 18 /* of every chunk but the last, before it is packed */
};

/* These convert between a chunk of `size` bytes and the bytes that a record holds for it. */
ridgez_status rdz_pack_chunk(const uint8_t *data, size_t size, ridgez_buffer *packed);
ridgez_status rdz_unpack_chunk(const uint8_t *packed, size_t packed_size, size_t size,
                               ridgez_buffer *data);

/* Failures. Reading an entry can fail in three ways: the entry is lost, the failure is fatal, or
 * the entry is sound but cannot be decoded here, because it is too new or over a limit. */

/* Whether damage, to the entry or to something that it depends on, has made it unreadable. */
static inline bool rdz_is_loss(ridgez_status status)
{
    return status == RIDGEZ_ERROR_DAMAGED || status == RIDGEZ_ERROR_NEED_REFERENCE;
}

/* Whether the machine or the caller caused the failure, which then says nothing about the entry. */
static inline bool rdz_is_fatal(ridgez_status status)
{
    return status == RIDGEZ_ERROR_MEMORY || status == RIDGEZ_ERROR_IO ||
           status == RIDGEZ_ERROR_CANCELLED;
}

#endif
