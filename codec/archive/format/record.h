/* Records, the checksummed frames that hold all of an archive but its commits. ridgez(5) has their
 * layout, which fixes every constant here. */
#ifndef RDZ_ARCHIVE_RECORD_H
#define RDZ_ARCHIVE_RECORD_H

#include "codec/archive/format/extent.h"
#include "lib/base/bytes.h"

enum {
    RDZ_RECORD_MARK = 0xb7,
    RDZ_MAX_RECORD_HEAD = 13, /* the mark, the longest size, and their check */
    RDZ_CRC_SIZE = 4
};

typedef enum {
    RDZ_RECORD_ALONE,       /* an image that needs no other */
    RDZ_RECORD_CONDITIONAL, /* an image coded given another */
    RDZ_RECORD_COPY,        /* an image with the pixels of another */
    RDZ_RECORD_BLOCK,       /* of the index */
    RDZ_RECORD_ROOT,        /* of the index */
    RDZ_RECORD_FOLDER,
    RDZ_RECORD_BYTES, /* a file that is not kept as an image */
    RDZ_RECORD_CHUNK, /* a part of such a file */
    RDZ_RECORD_SENSOR /* a sensor's pattern */
} rdz_record_type;

typedef struct {
    uint64_t position;
    ridgez_buffer bytes;  /* all of it; the caller frees them */
    unsigned type, extra; /* the meaning of `extra` depends on the type */
    rdz_reader content;
    bool corrected; /* one of the bytes differs from the file's */
} rdz_record;

void rdz_put_record(rdz_writer *out, rdz_record_type type, unsigned extra,
                    const rdz_writer *content);

/* The size of the record that begins with these bytes, or 0 if none does. */
uint64_t rdz_record_size(const uint8_t *head, size_t size);

ridgez_status rdz_read_record(const rdz_extent *file, uint64_t position, rdz_record *record);

/* The same, but it corrects one wrong byte. Worse damage can pass for that, so a checksum of what
 * the record holds must confirm it. The bytes that it reads are taken from `credit`, and a record
 * that would overdraw it is damaged; the credit may be NULL. */
ridgez_status rdz_recover_record(const rdz_extent *file, uint64_t position, uint64_t *credit,
                                 rdz_record *record);

/* Reads a distance from `in`, and gives the position that it points to. */
uint64_t rdz_get_distance(rdz_reader *in, const rdz_record *record);

/* Appends the low `size` bytes of the CRC of what `out` holds from `start` on. */
void rdz_put_check(rdz_writer *out, size_t start, unsigned size);
/* Whether the next `size` bytes are the low ones of the CRC of all that came before. */
bool rdz_get_check(rdz_reader *in, unsigned size);

#endif
