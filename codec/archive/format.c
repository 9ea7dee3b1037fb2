/* Commits, records and entries to and from bytes. */
#include "codec/archive/format.h"

#include "codec/archive/file.h"
#include "lib/base/bitmap.h"
#include "lib/base/checksum.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const uint8_t magic[] = {0x8a, 'R', 'Z', 'A', '\r', '\n', 0x1a};

enum {
    FORMAT_VERSION = 1,
    TELLING_BYTES = 4, /* of the magic; a transfer in text mode changes the rest */
    POSITION_SIZE = 6,
    CRC_SIZE = 4,
    HEAD_CHECK_SIZE = 2,
    KIND_SIZE = 2,
    KIND_SHIFT = 12,
    PERMISSIONS = 0777,
    HAS_NANOSECONDS = 01000
};

/* Appends the low bytes of the CRC of what `out` holds from `start` on. */
static void put_check(rdz_writer *out, size_t start, unsigned size)
{
    if (!out->failed)
        rdz_put_uint(out, crc32_z(0, out->data + start, out->size - start), size);
}

/* Whether the next bytes are the low ones of the CRC of all that came before. */
static bool get_check(rdz_reader *in, unsigned size)
{
    uint64_t crc = crc32_z(0, in->data, in->position) & ((UINT64_C(1) << 8 * size) - 1);
    return rdz_checksum_matches(crc, rdz_get_uint(in, size)) && !in->failed;
}

bool ridgez_is_archive(const uint8_t *data, size_t size)
{
    return size >= TELLING_BYTES && memcmp(data, magic, TELLING_BYTES) == 0;
}

void rdz_put_commit(rdz_writer *out, const rdz_commit *commit)
{
    size_t start = out->size;
    rdz_put_bytes(out, magic, sizeof magic);
    rdz_put_uint(out, FORMAT_VERSION, 1);
    rdz_put_uint(out, commit->end, POSITION_SIZE);
    rdz_put_uint(out, commit->root, POSITION_SIZE);
    rdz_put_uint(out, commit->entries, 4);
    put_check(out, start, CRC_SIZE);
}

ridgez_status rdz_parse_commit(const uint8_t *data, size_t size, rdz_commit *commit)
{
    if (!size || memcmp(data, magic, size < TELLING_BYTES ? size : TELLING_BYTES) != 0)
        return RIDGEZ_ERROR_FORMAT;
    rdz_reader in = {.data = data, .size = size};
    rdz_get_bytes(&in, sizeof magic);
    uint64_t version = rdz_get_uint(&in, 1);
    commit->end = rdz_get_uint(&in, POSITION_SIZE);
    commit->root = rdz_get_uint(&in, POSITION_SIZE);
    commit->entries = rdz_get_uint(&in, 4);
    if (!get_check(&in, CRC_SIZE) || memcmp(data, magic, sizeof magic) != 0)
        return RIDGEZ_ERROR_DAMAGED;
    if (version != FORMAT_VERSION)
        return RIDGEZ_ERROR_UNSUPPORTED;
    bool ordered = commit->root >= RDZ_COMMIT_SIZE && commit->root + RDZ_COMMIT_SIZE < commit->end;
    return ordered ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

void rdz_put_record(rdz_writer *out, rdz_kind kind, unsigned bits, const rdz_writer *rest)
{
    size_t start = out->size;
    out->failed = out->failed || rest->failed;
    rdz_put_uint(out, RDZ_RECORD_MARK, 1);
    rdz_put_varint(out, KIND_SIZE + rest->size);
    put_check(out, start, HEAD_CHECK_SIZE);
    rdz_put_uint(out, (unsigned)kind << KIND_SHIFT | bits, KIND_SIZE);
    rdz_put_bytes(out, rest->data, rest->size);
    put_check(out, start, CRC_SIZE);
}

/* Leaves `in` at the body, and gives its size or 0. */
static uint64_t get_head(rdz_reader *in)
{
    if (rdz_get_uint(in, 1) != RDZ_RECORD_MARK)
        return 0;
    uint64_t size = rdz_get_varint(in);
    return get_check(in, HEAD_CHECK_SIZE) && size >= KIND_SIZE && size < SIZE_MAX / 2 ? size : 0;
}

uint64_t rdz_record_size(const uint8_t *head, size_t size)
{
    rdz_reader in = {.data = head, .size = size};
    uint64_t body = get_head(&in);
    return body ? in.position + body + CRC_SIZE : 0;
}

static ridgez_status parse_record(rdz_record *record)
{
    rdz_reader in = {.data = record->bytes.data, .size = record->bytes.size};
    uint64_t size = get_head(&in);
    const uint8_t *body = rdz_get_bytes(&in, size);
    if (!size || !get_check(&in, CRC_SIZE))
        return RIDGEZ_ERROR_DAMAGED;
    record->rest = (rdz_reader){.data = body, .size = (size_t)size};
    unsigned word = (unsigned)rdz_get_uint(&record->rest, KIND_SIZE);
    record->kind = word >> KIND_SHIFT;
    record->bits = word % (1U << KIND_SHIFT);
    return RIDGEZ_OK;
}

ridgez_status rdz_read_record(const rdz_extent *file, uint64_t position, rdz_record *record)
{
    *record = (rdz_record){.position = position};
    uint8_t head[RDZ_MAX_RECORD_HEAD];
    uint64_t room = position < file->end ? file->end - position : 0;
    size_t head_size = room < sizeof head ? (size_t)room : sizeof head;
    ridgez_status status = rdz_read_at(file->fd, position, head, head_size);
    if (status)
        return status;
    uint64_t size = rdz_record_size(head, head_size);
    if (!size || size > room)
        return RIDGEZ_ERROR_DAMAGED;
    record->bytes = (ridgez_buffer){malloc((size_t)size), (size_t)size};
    status = record->bytes.data ? rdz_read_at(file->fd, position, record->bytes.data, (size_t)size)
                                : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = parse_record(record);
    if (status)
        ridgez_buffer_free(&record->bytes);
    return status;
}

uint64_t rdz_get_distance(rdz_reader *in, const rdz_record *record)
{
    uint64_t distance = rdz_get_varint(in);
    in->failed = in->failed || distance == 0;
    /* Bytes lost from the file can make it point before the start. No record lies at 0. */
    return distance < record->position ? record->position - distance : 0;
}

void rdz_put_entry(rdz_writer *out, const rdz_stored *stored)
{
    const ridgez_attributes *attributes = &stored->attributes;
    rdz_writer rest = {0};
    uint64_t doubled = (uint64_t)attributes->seconds << 1;
    rdz_put_varint(&rest, attributes->seconds < 0 ? ~doubled : doubled);
    if (attributes->nanoseconds)
        rdz_put_uint(&rest, attributes->nanoseconds, 4);
    rdz_put_uint(&rest, stored->entry.hash, RDZ_HASH_SIZE);
    if (stored->kind != RDZ_ALONE)
        rdz_put_varint(&rest, stored->entry.position - stored->reference);
    rdz_put_bytes(&rest, stored->entry.name, strlen(stored->entry.name) + 1);
    rdz_put_bytes(&rest, stored->stream, stored->stream_size);
    unsigned bits = attributes->mode & PERMISSIONS;
    rdz_put_record(out, stored->kind, attributes->nanoseconds ? bits | HAS_NANOSECONDS : bits,
                   &rest);
    rdz_writer_free(&rest);
}

const char *rdz_get_name(rdz_reader *in)
{
    size_t length = strnlen((const char *)in->data + in->position, in->size - in->position);
    in->failed = in->failed || length == 0 || length > RIDGEZ_MAX_NAME;
    return (const char *)rdz_get_bytes(in, length + 1);
}

ridgez_status rdz_parse_entry(const rdz_record *record, rdz_stored *stored)
{
    if (record->kind > RDZ_COPY || record->bits > (HAS_NANOSECONDS | PERMISSIONS))
        return RIDGEZ_ERROR_DAMAGED;
    rdz_reader in = record->rest;
    *stored = (rdz_stored){.entry.position = record->position,
                           .kind = (rdz_kind)record->kind,
                           .attributes.mode = record->bits & PERMISSIONS};
    uint64_t zigzag = rdz_get_varint(&in);
    stored->attributes.seconds = zigzag & 1 ? ~(int64_t)(zigzag >> 1) : (int64_t)(zigzag >> 1);
    if (record->bits & HAS_NANOSECONDS)
        stored->attributes.nanoseconds = (uint32_t)rdz_get_uint(&in, 4);
    stored->entry.hash = (uint32_t)rdz_get_uint(&in, RDZ_HASH_SIZE);
    if (stored->kind != RDZ_ALONE)
        stored->reference = rdz_get_distance(&in, record);
    stored->entry.name = rdz_get_name(&in);
    stored->stream = in.data + in.position;
    stored->stream_size = in.size - in.position;
    return in.failed || stored->attributes.nanoseconds > 999999999 ? RIDGEZ_ERROR_DAMAGED
                                                                   : RIDGEZ_OK;
}

uint32_t rdz_pixels_hash(const ridgez_image *image)
{
    uLong crc = 0;
    for (const ridgez_image *page = image; page; page = page->next) {
        uint32_t sum = rdz_bitmap_checksum(&page->bitmap);
        uint8_t bytes[] = {(uint8_t)(sum >> 24), (uint8_t)(sum >> 16), (uint8_t)(sum >> 8),
                           (uint8_t)sum};
        crc = crc32_z(crc, bytes, sizeof bytes);
    }
    return (uint32_t)crc % (1U << 8 * RDZ_HASH_SIZE);
}
