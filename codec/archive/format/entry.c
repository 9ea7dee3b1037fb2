/* Writing and parsing an entry's record, and computing its hash. */
#include "codec/archive/format/format.h"

#include "lib/base/image.h"

#include <string.h>
#include <zlib.h>

/* The `extra` field of an entry's record has the nine permission bits, and these above them. */
enum {
    HAS_NANOSECONDS = 1 << 9,
    HAS_FLAGS = 1 << 10,
    HAS_SOURCE_SUM = 1 << 11
};

/* The flags. Most entries have none, and then their byte is left out. */
enum {
    HIDDEN_FROM_OTHERS = 1 << 0,
    HIDDEN_FROM_GROUP = 1 << 1,
    HAS_PATTERN = 1 << 2,
    HAS_FILE_SIZE = 1 << 3, /* for a copy, whose stream does not tell the size of its file */
    IS_LINK = 1 << 4,
    IS_STICKY = 1 << 5,
    IS_SETGID = 1 << 6,
    IS_STREAM = 1 << 7,

    FOLDER_FLAGS = IS_STICKY | IS_SETGID
};

enum {
    FLAGS_SIZE = 1,
    NANOSECONDS_SIZE = 4,
    SOURCE_SUM_SIZE = 8,
    NANOSECONDS_PER_SECOND = 1000000000,
    HASH_MASK = (1 << 8 * RDZ_HASH_SIZE) - 1
};

void rdz_put_name(rdz_writer *out, const char *name)
{
    rdz_put_bytes(out, name, strlen(name) + 1);
}

const char *rdz_get_name(rdz_reader *in)
{
    size_t length = strnlen((const char *)in->data + in->position, in->size - in->position);
    if (length == 0 || length > RIDGEZ_MAX_NAME)
        in->failed = true;
    return (const char *)rdz_get_bytes(in, length + 1);
}

bool rdz_is_folder_name(const char *name)
{
    size_t length = strlen(name);
    return length > 0 && name[length - 1] == '/';
}

/* The zigzag code counts 0, -1, 1, -2, 2, ..., so that a number of either sign can be a varint. */
static uint64_t to_zigzag(int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;
    return value < 0 ? ~doubled : doubled;
}

static int64_t from_zigzag(uint64_t code)
{
    int64_t half = (int64_t)(code >> 1);
    return code & 1 ? ~half : half;
}

static bool has_chunk_fields(const rdz_entry_record *stored)
{
    return stored->type == RDZ_RECORD_BYTES && !stored->is_stream;
}

static bool has_file_size_field(const rdz_entry_record *stored, unsigned flags)
{
    return has_chunk_fields(stored) || (flags & HAS_FILE_SIZE);
}

static unsigned flags_of(const rdz_entry_record *stored)
{
    const ridgez_attributes *attributes = &stored->attributes;
    unsigned flags = 0;
    if (attributes->hidden & RDZ_OTHERS)
        flags |= HIDDEN_FROM_OTHERS;
    if (attributes->hidden & RDZ_GROUP)
        flags |= HIDDEN_FROM_GROUP;
    if (stored->pattern_id)
        flags |= HAS_PATTERN;
    if (stored->type == RDZ_RECORD_COPY && stored->file_size)
        flags |= HAS_FILE_SIZE;
    if (stored->is_link)
        flags |= IS_LINK;
    if (stored->is_stream)
        flags |= IS_STREAM;
    if (stored->type == RDZ_RECORD_FOLDER && (attributes->mode & RDZ_STICKY))
        flags |= IS_STICKY;
    if (stored->type == RDZ_RECORD_FOLDER && (attributes->mode & RDZ_SETGID))
        flags |= IS_SETGID;
    return flags;
}

void rdz_put_entry(rdz_writer *out, const rdz_entry_record *stored)
{
    const ridgez_attributes *attributes = &stored->attributes;
    unsigned flags = flags_of(stored);
    unsigned extra = attributes->mode & RDZ_ALL_PERMISSIONS;
    rdz_writer content = {0};
    if (flags) {
        extra |= HAS_FLAGS;
        rdz_put_uint(&content, flags, FLAGS_SIZE);
    }
    rdz_put_varint(&content, to_zigzag(attributes->seconds));
    if (attributes->nanoseconds) {
        extra |= HAS_NANOSECONDS;
        rdz_put_uint(&content, attributes->nanoseconds, NANOSECONDS_SIZE);
    }
    rdz_put_uint(&content, stored->entry.hash, RDZ_HASH_SIZE);
    if (stored->has_source_sum) {
        extra |= HAS_SOURCE_SUM;
        rdz_put_uint(&content, stored->source_sum, SOURCE_SUM_SIZE);
    }
    if (rdz_has_reference(stored->type))
        rdz_put_distance(&content, stored->entry.position, stored->reference);
    if (flags & HAS_PATTERN)
        rdz_put_uint(&content, stored->pattern_id, RDZ_CRC_SIZE);
    rdz_put_name(&content, stored->entry.name);
    if (has_file_size_field(stored, flags))
        rdz_put_varint(&content, stored->file_size);
    if (has_chunk_fields(stored)) {
        rdz_put_uint(&content, stored->file_checksum, RDZ_CRC_SIZE);
        rdz_put_varint(&content, stored->chunk_bytes);
    }
    rdz_put_bytes(&content, stored->data, stored->data_size);
    rdz_put_record(out, stored->type, extra, &content);
    rdz_writer_free(&content);
}

static ridgez_attributes get_attributes(rdz_reader *in, unsigned extra, unsigned flags)
{
    ridgez_attributes attributes = {.mode = extra & RDZ_ALL_PERMISSIONS};
    if (flags & IS_STICKY)
        attributes.mode |= RDZ_STICKY;
    if (flags & IS_SETGID)
        attributes.mode |= RDZ_SETGID;
    if (flags & HIDDEN_FROM_OTHERS)
        attributes.hidden |= RDZ_OTHERS;
    if (flags & HIDDEN_FROM_GROUP)
        attributes.hidden |= RDZ_GROUP;
    attributes.seconds = from_zigzag(rdz_get_varint(in));
    if (extra & HAS_NANOSECONDS)
        attributes.nanoseconds = (uint32_t)rdz_get_uint(in, NANOSECONDS_SIZE);
    return attributes;
}

/* Whether the fields keep the rules that their layout cannot enforce. */
static bool is_consistent(const rdz_entry_record *stored, unsigned flags)
{
    if (stored->attributes.nanoseconds >= NANOSECONDS_PER_SECOND)
        return false;
    bool is_folder = stored->type == RDZ_RECORD_FOLDER;
    if (rdz_is_folder_name(stored->entry.name) != is_folder)
        return false;
    if ((flags & FOLDER_FLAGS) && !is_folder)
        return false;
    if (stored->has_source_sum && is_folder)
        return false;
    if (stored->is_stream)
        return stored->type == RDZ_RECORD_BYTES && !(flags & (IS_LINK | HAS_FILE_SIZE));
    if (!stored->is_link)
        return true;
    /* The bytes of a symbolic link are its target, which is no longer than a name. */
    return stored->type == RDZ_RECORD_BYTES && stored->file_size > 0 &&
           stored->file_size <= RIDGEZ_MAX_NAME;
}

ridgez_status rdz_parse_entry(const rdz_record *record, rdz_entry_record *stored)
{
    if (!rdz_is_entry(record->type))
        return RIDGEZ_ERROR_DAMAGED;
    rdz_reader in = record->content;
    unsigned flags = 0;
    if (record->extra & HAS_FLAGS)
        flags = (unsigned)rdz_get_uint(&in, FLAGS_SIZE);

    *stored = (rdz_entry_record){.entry.position = record->position,
                                 .type = (rdz_record_type)record->type,
                                 .has_source_sum = (record->extra & HAS_SOURCE_SUM) != 0,
                                 .is_link = (flags & IS_LINK) != 0,
                                 .is_stream = (flags & IS_STREAM) != 0};
    stored->attributes = get_attributes(&in, record->extra, flags);
    stored->entry.hash = (uint32_t)rdz_get_uint(&in, RDZ_HASH_SIZE);
    if (stored->has_source_sum)
        stored->source_sum = rdz_get_uint(&in, SOURCE_SUM_SIZE);
    if (rdz_has_reference(stored->type))
        stored->reference = rdz_get_distance(&in, record->position);
    if (flags & HAS_PATTERN)
        stored->pattern_id = (uint32_t)rdz_get_uint(&in, RDZ_CRC_SIZE);
    stored->entry.name = rdz_get_name(&in);
    if (has_file_size_field(stored, flags))
        stored->file_size = rdz_get_varint(&in);
    if (has_chunk_fields(stored)) {
        stored->file_checksum = (uint32_t)rdz_get_uint(&in, RDZ_CRC_SIZE);
        stored->chunk_bytes = rdz_get_varint(&in);
    }
    stored->data = in.data + in.position;
    stored->data_size = in.size - in.position;
    if (in.failed || !is_consistent(stored, flags))
        return RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}

/* A hash is the low bits of a CRC over the pages' checksums, each with its high byte first. */
static uint32_t add_to_crc(uint32_t crc, uint32_t checksum)
{
    const uint8_t bytes[] = {(uint8_t)(checksum >> 24), (uint8_t)(checksum >> 16),
                             (uint8_t)(checksum >> 8), (uint8_t)checksum};
    return (uint32_t)crc32_z(crc, bytes, sizeof bytes);
}

uint32_t rdz_bytes_hash(uint32_t checksum)
{
    return checksum & HASH_MASK;
}

uint32_t rdz_page_hash(uint32_t checksum)
{
    return add_to_crc(0, checksum) & HASH_MASK;
}

uint32_t rdz_pixels_hash(const ridgez_image *image)
{
    uint32_t crc = 0;
    for (const ridgez_image *page = image; page; page = page->next)
        crc = add_to_crc(crc, rdz_page_checksum(page));
    return crc & HASH_MASK;
}
