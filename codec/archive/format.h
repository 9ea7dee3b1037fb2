/* The commits, records and entries of an archive (.rdza). ridgez(5) has their layout. */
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

/* The low bits of a CRC-32 over each page's rdz_bitmap_checksum, high byte first. */
uint32_t rdz_pixels_hash(const ridgez_image *image);

#endif
