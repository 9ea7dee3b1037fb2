/* Commits and entries to and from bytes. */
#include "codec/archive/format/format.h"

#include "lib/base/deflate.h"
#include "lib/base/image.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const uint8_t magic[] = {0x8a, 'R', 'Z', 'A', '\r', '\n', 0x1a};

enum {
    TELLING_BYTES = 4, /* of the magic; a transfer in text mode changes the rest */
    POSITION_SIZE = 6,
    COUNT_SIZE = 4,
    NANOSECONDS_SIZE = 4,
    NANOSECONDS_PER_SECOND = 1000000000,

    /* In an entry's `extra`, above the permissions. */
    HAS_NANOSECONDS = 01000,
    HAS_FLAGS = 02000,
    /* In its flags. */
    HIDDEN_FROM_OTHERS = 1,
    HIDDEN_FROM_GROUP = 2,
    HAS_SENSOR = 4,
    HAS_FILE_SIZE = 8, /* of a copy */
    IS_LINK = 16,
    IS_STICKY = 32,
    IS_SETGID = 64,
    VERSION_3_FLAGS = IS_LINK | IS_STICKY | IS_SETGID,
    KNOWN_FLAGS = 127
};

bool ridgez_is_archive(const uint8_t *data, size_t size)
{
    return data && size >= TELLING_BYTES && memcmp(data, magic, TELLING_BYTES) == 0;
}

void rdz_put_commit(rdz_writer *out, const rdz_commit *commit)
{
    size_t start = out->size;
    rdz_put_bytes(out, magic, sizeof magic);
    rdz_put_uint(out, commit->version, 1);
    rdz_put_uint(out, commit->end, POSITION_SIZE);
    rdz_put_uint(out, commit->root, POSITION_SIZE);
    rdz_put_uint(out, commit->entries, COUNT_SIZE);
    rdz_put_check(out, start, RDZ_CRC_SIZE);
}

ridgez_status rdz_parse_commit(const uint8_t *data, size_t size, rdz_commit *commit)
{
    if (!size || memcmp(data, magic, size < TELLING_BYTES ? size : TELLING_BYTES) != 0)
        return RIDGEZ_ERROR_FORMAT;
    rdz_reader in = {.data = data, .size = size};
    rdz_get_bytes(&in, sizeof magic);
    commit->version = (unsigned)rdz_get_uint(&in, 1);
    commit->end = rdz_get_uint(&in, POSITION_SIZE);
    commit->root = rdz_get_uint(&in, POSITION_SIZE);
    commit->entries = rdz_get_uint(&in, COUNT_SIZE);
    if (!rdz_get_check(&in, RDZ_CRC_SIZE) || memcmp(data, magic, sizeof magic) != 0)
        return RIDGEZ_ERROR_DAMAGED;
    if (commit->version == 0 || commit->version > RDZ_ARCHIVE_VERSION)
        return RIDGEZ_ERROR_UNSUPPORTED;
    bool ordered = commit->root >= RDZ_COMMIT_SIZE && commit->root + RDZ_COMMIT_SIZE < commit->end;
    return ordered ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

/* Numbers 0, -1, 1, -2 and so on in turn, so that a small one of either sign is a short varint. */
static uint64_t to_zigzag(int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;
    return value < 0 ? ~doubled : doubled;
}

static int64_t from_zigzag(uint64_t code)
{
    return code & 1 ? ~(int64_t)(code >> 1) : (int64_t)(code >> 1);
}

static unsigned flags_of(const rdz_stored *stored)
{
    const ridgez_attributes *attributes = &stored->attributes;
    unsigned flags = 0;
    if (attributes->hidden & RDZ_OTHERS)
        flags |= HIDDEN_FROM_OTHERS;
    if (attributes->hidden & RDZ_GROUP)
        flags |= HIDDEN_FROM_GROUP;
    if (stored->sensor)
        flags |= HAS_SENSOR;
    if (stored->type == RDZ_RECORD_COPY && stored->file_size)
        flags |= HAS_FILE_SIZE;
    if (stored->is_link)
        flags |= IS_LINK;
    if (stored->type == RDZ_RECORD_FOLDER && attributes->mode & RDZ_STICKY)
        flags |= IS_STICKY;
    if (stored->type == RDZ_RECORD_FOLDER && attributes->mode & RDZ_SETGID)
        flags |= IS_SETGID;
    return flags;
}

unsigned rdz_entry_version(const rdz_stored *stored)
{
    unsigned version = flags_of(stored) & VERSION_3_FLAGS ? 3 : RDZ_USUAL_ARCHIVE_VERSION;
    ridgez_info stream;
    if (rdz_holds_image(stored->type) &&
        !ridgez_inspect(stored->data, stored->data_size, &stream) && stream.version > version)
        version = stream.version;
    return version;
}

void rdz_put_entry(rdz_writer *out, const rdz_stored *stored)
{
    const ridgez_attributes *attributes = &stored->attributes;
    unsigned flags = flags_of(stored);
    unsigned extra = (attributes->mode & RDZ_ALL_PERMISSIONS) |
                     (attributes->nanoseconds ? HAS_NANOSECONDS : 0) | (flags ? HAS_FLAGS : 0);
    rdz_writer content = {0};
    if (flags)
        rdz_put_uint(&content, flags, 1);
    rdz_put_varint(&content, to_zigzag(attributes->seconds));
    if (attributes->nanoseconds)
        rdz_put_uint(&content, attributes->nanoseconds, NANOSECONDS_SIZE);
    rdz_put_uint(&content, stored->entry.hash, RDZ_HASH_SIZE);
    if (rdz_has_reference(stored->type))
        rdz_put_varint(&content, stored->entry.position - stored->reference);
    if (stored->sensor)
        rdz_put_uint(&content, stored->sensor, RDZ_CRC_SIZE);
    rdz_put_bytes(&content, stored->entry.name, strlen(stored->entry.name) + 1);
    if (stored->type == RDZ_RECORD_BYTES || flags & HAS_FILE_SIZE)
        rdz_put_varint(&content, stored->file_size);
    if (stored->type == RDZ_RECORD_BYTES) {
        rdz_put_uint(&content, stored->file_checksum, RDZ_CRC_SIZE);
        rdz_put_varint(&content, stored->chunk_bytes);
    }
    rdz_put_bytes(&content, stored->data, stored->data_size);
    rdz_put_record(out, stored->type, extra, &content);
    rdz_writer_free(&content);
}

const char *rdz_get_name(rdz_reader *in)
{
    size_t length = strnlen((const char *)in->data + in->position, in->size - in->position);
    in->failed = in->failed || length == 0 || length > RIDGEZ_MAX_NAME;
    return (const char *)rdz_get_bytes(in, length + 1);
}

bool rdz_is_folder_name(const char *name)
{
    return *name && name[strlen(name) - 1] == '/';
}

static ridgez_attributes get_attributes(rdz_reader *in, unsigned extra, unsigned flags)
{
    ridgez_attributes attributes = {.mode = extra & RDZ_ALL_PERMISSIONS,
                                    .hidden = (flags & HIDDEN_FROM_OTHERS ? RDZ_OTHERS : 0) |
                                              (flags & HIDDEN_FROM_GROUP ? RDZ_GROUP : 0)};
    if (flags & IS_STICKY)
        attributes.mode |= RDZ_STICKY;
    if (flags & IS_SETGID)
        attributes.mode |= RDZ_SETGID;
    attributes.seconds = from_zigzag(rdz_get_varint(in));
    if (extra & HAS_NANOSECONDS)
        attributes.nanoseconds = (uint32_t)rdz_get_uint(in, NANOSECONDS_SIZE);
    in->failed = in->failed || attributes.nanoseconds >= NANOSECONDS_PER_SECOND;
    return attributes;
}

ridgez_status rdz_parse_entry(const rdz_record *record, rdz_stored *stored)
{
    rdz_reader in = record->content;
    unsigned flags = record->extra & HAS_FLAGS ? (unsigned)rdz_get_uint(&in, 1) : 0;
    if (!rdz_is_entry(record->type) || record->extra >= 2 * HAS_FLAGS || flags > KNOWN_FLAGS)
        return RIDGEZ_ERROR_DAMAGED;
    *stored =
        (rdz_stored){.entry.position = record->position, .type = (rdz_record_type)record->type};
    stored->is_link = flags & IS_LINK;
    stored->attributes = get_attributes(&in, record->extra, flags);
    stored->entry.hash = (uint32_t)rdz_get_uint(&in, RDZ_HASH_SIZE);
    if (rdz_has_reference(stored->type))
        stored->reference = rdz_get_distance(&in, record);
    if (flags & HAS_SENSOR)
        stored->sensor = (uint32_t)rdz_get_uint(&in, RDZ_CRC_SIZE);
    stored->entry.name = rdz_get_name(&in);
    if (stored->type == RDZ_RECORD_BYTES || flags & HAS_FILE_SIZE)
        stored->file_size = rdz_get_varint(&in);
    if (stored->type == RDZ_RECORD_BYTES) {
        stored->file_checksum = (uint32_t)rdz_get_uint(&in, RDZ_CRC_SIZE);
        stored->chunk_bytes = rdz_get_varint(&in);
    }
    stored->data = in.data + in.position;
    stored->data_size = in.size - in.position;
    if (in.failed)
        return RIDGEZ_ERROR_DAMAGED;
    bool is_folder = stored->type == RDZ_RECORD_FOLDER;
    bool has_target = stored->type == RDZ_RECORD_BYTES && stored->file_size &&
                      stored->file_size <= RIDGEZ_MAX_NAME;
    bool valid = rdz_is_folder_name(stored->entry.name) == is_folder &&
                 (is_folder || !(flags & (IS_STICKY | IS_SETGID))) &&
                 (has_target || !stored->is_link);
    return valid ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

/* A hash is the low bits of a CRC over the pages' checksums, each with its high byte first. */
static uLong add_checksum(uLong crc, uint32_t sum)
{
    uint8_t bytes[] = {(uint8_t)(sum >> 24), (uint8_t)(sum >> 16), (uint8_t)(sum >> 8),
                       (uint8_t)sum};
    return crc32_z(crc, bytes, sizeof bytes);
}

uint32_t rdz_page_hash(uint32_t checksum)
{
    return (uint32_t)add_checksum(0, checksum) % (1U << 8 * RDZ_HASH_SIZE);
}

uint32_t rdz_pixels_hash(const ridgez_image *image)
{
    uLong crc = 0;
    for (const ridgez_image *page = image; page; page = page->next)
        crc = add_checksum(crc, rdz_page_checksum(page));
    return (uint32_t)crc % (1U << 8 * RDZ_HASH_SIZE);
}

/* A chunk is stored with 1 added to each byte. Otherwise an archive within an archive, which does
 * not deflate, would show its records to a scan for the outer one's. */
static ridgez_status copy_shifted(const uint8_t *data, size_t size, int shift, ridgez_buffer *copy)
{
    *copy = (ridgez_buffer){malloc(size + 1), size};
    for (size_t i = 0; copy->data && i < size; i++)
        copy->data[i] = (uint8_t)(data[i] + shift);
    return copy->data ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_pack_chunk(const uint8_t *data, size_t size, ridgez_buffer *packed)
{
    ridgez_buffer deflated;
    *packed = (ridgez_buffer){0};
    ridgez_status status = rdz_deflate(data, size, &deflated);
    if (!status)
        status = deflated.size < size ? copy_shifted(deflated.data, deflated.size, 1, packed)
                                      : copy_shifted(data, size, 1, packed);
    ridgez_buffer_free(&deflated);
    return status;
}

ridgez_status rdz_unpack_chunk(const uint8_t *packed, size_t packed_size, size_t size,
                               ridgez_buffer *data)
{
    *data = (ridgez_buffer){0};
    if (packed_size > size)
        return RIDGEZ_ERROR_DAMAGED;
    if (packed_size == size)
        return copy_shifted(packed, size, -1, data);
    ridgez_buffer deflated;
    ridgez_status status = copy_shifted(packed, packed_size, -1, &deflated);
    if (!status)
        status = rdz_inflate(deflated.data, deflated.size, size, data);
    ridgez_buffer_free(&deflated);
    return status;
}

uint32_t rdz_sensor_id(const ridgez_buffer *pattern)
{
    return (uint32_t)crc32_z(0, pattern->data, pattern->size) | 1;
}

ridgez_status rdz_parse_sensor(const rdz_record *record, uint32_t *id, ridgez_buffer *pattern)
{
    rdz_reader in = record->content;
    *id = (uint32_t)rdz_get_uint(&in, RDZ_CRC_SIZE);
    *pattern = (ridgez_buffer){(uint8_t *)in.data + in.position, in.size - in.position};
    bool valid = record->type == RDZ_RECORD_SENSOR && !record->extra && !in.failed && pattern->size;
    return valid ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}
