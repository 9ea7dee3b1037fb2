/* The commits and entries of an archive (.rdza). ridgez(5) has their layout, which fixes every
 * constant here. */
#ifndef RDZ_ARCHIVE_FORMAT_H
#define RDZ_ARCHIVE_FORMAT_H

#include "codec/archive/format/record.h"
#include <ridgez_archive.h>

enum {
    RDZ_ARCHIVE_VERSION = 3,
    /* A writer claims a later version only for entries that need it, so that ridgez 0.2.0 can read
     * all other archives. */
    RDZ_USUAL_ARCHIVE_VERSION = 2,
    RDZ_COMMIT_SIZE = 28,
    RDZ_HASH_SIZE = 3,
    RDZ_CHUNK_SIZE = 1 << 18,
    /* Permission bits. */
    RDZ_ALL_PERMISSIONS = 0777,
    RDZ_GROUP = 070,
    RDZ_OTHERS = 007,
    RDZ_STICKY = 01000,
    RDZ_SETGID = 02000
};

/* Closes each batch of records. A copy of the last one opens the file. */
typedef struct {
    unsigned version;
    uint64_t end, root; /* positions: after the commit, and of the index's root */
    uint64_t entries;   /* records so far, superseded ones included */
} rdz_commit;

static inline bool rdz_same_commit(const rdz_commit *a, const rdz_commit *b)
{
    return a->end == b->end && a->root == b->root && a->entries == b->entries;
}

void rdz_put_commit(rdz_writer *out, const rdz_commit *commit);
/* Tells other files, newer archives and damaged ones apart. */
ridgez_status rdz_parse_commit(const uint8_t *data, size_t size, rdz_commit *commit);

/* An entry as its record has it. */
typedef struct {
    ridgez_entry entry;
    rdz_record_type type;
    ridgez_attributes attributes;
    uint64_t reference; /* a position */
    uint32_t sensor;    /* the id of the pattern that it is coded with, or 0 */
    uint64_t file_size; /* unless the stream tells it */

    /* Of a file that is kept as bytes. All its chunks but the last are records of their own, which
     * fill the `chunk_bytes` before this one. */
    uint64_t chunk_bytes;
    uint32_t file_checksum;
    bool is_link; /* a symbolic link, whose target those bytes are */

    const uint8_t *data; /* the stream, or the last chunk */
    size_t data_size;
} rdz_stored;

static inline bool rdz_holds_image(unsigned type)
{
    return type <= RDZ_RECORD_COPY;
}

static inline bool rdz_has_reference(unsigned type)
{
    return type == RDZ_RECORD_CONDITIONAL || type == RDZ_RECORD_COPY;
}

static inline bool rdz_is_entry(unsigned type)
{
    return rdz_holds_image(type) || type == RDZ_RECORD_FOLDER || type == RDZ_RECORD_BYTES;
}

/* The version of the archives that can hold it. */
unsigned rdz_entry_version(const rdz_stored *stored);
void rdz_put_entry(rdz_writer *out, const rdz_stored *stored);
/* The result points into the record. */
ridgez_status rdz_parse_entry(const rdz_record *record, rdz_stored *stored);
/* A name and its NUL. */
const char *rdz_get_name(rdz_reader *in);
bool rdz_is_folder_name(const char *name);

/* Equal for images whose pages have equal pixels. */
uint32_t rdz_pixels_hash(const ridgez_image *image);
/* The same for an image of one page with this checksum. */
uint32_t rdz_page_hash(uint32_t checksum);

/* A chunk of a file to and from the bytes that a record holds of it. */
ridgez_status rdz_pack_chunk(const uint8_t *data, size_t size, ridgez_buffer *packed);
ridgez_status rdz_unpack_chunk(const uint8_t *packed, size_t packed_size, size_t size,
                               ridgez_buffer *data);

/* A pattern's checksum, which is never 0. */
uint32_t rdz_sensor_id(const ridgez_buffer *pattern);
/* The pattern points into the record. */
ridgez_status rdz_parse_sensor(const rdz_record *record, uint32_t *id, ridgez_buffer *pattern);

#endif
