/* Writing and reading records, and correcting one wrong byte in a record.
 *
 * A record has no bytes to spare for correction, but its CRC can locate a single wrong byte. There
 * are two cases. An error in the body is computed from the CRC, in one pass over the record. An
 * error in the head hides where the CRC lies, so every possible error is tried, 3,315 at most. */
#include "codec/archive/format/record.h"

#include "lib/base/bytes.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    MARK_SIZE = 1,
    VARINT_BITS = 7, /* in each byte */
    HEAD_CRC_SIZE = 2,
    TYPE_FIELD_SIZE = 2, /* it holds the type in its high bits, and `extra` in its low ones */
    EXTRA_BITS = 12,
    EXTRA_MASK = (1 << EXTRA_BITS) - 1
};

#define CRC_POLYNOMIAL UINT32_C(0xedb88320) /* of zlib's CRC-32, lowest power in the high bit */
#define CRC_HIGH_BIT UINT32_C(0x80000000)

void rdz_put_check(rdz_writer *out, size_t start, unsigned size)
{
    if (!out->failed)
        rdz_put_uint(out, crc32_z(0, out->data + start, out->size - start), size);
}

bool rdz_get_check(rdz_reader *in, unsigned size)
{
    uint64_t mask = (UINT64_C(1) << 8 * size) - 1;
    uint64_t computed = crc32_z(0, in->data, in->position) & mask;
    uint64_t stored = rdz_get_uint(in, size);
    return !in->failed && rdz_checksum_matches(computed, stored);
}

void rdz_put_distance(rdz_writer *out, uint64_t from, uint64_t to)
{
    rdz_put_varint(out, from - to);
}

uint64_t rdz_get_distance(rdz_reader *in, uint64_t from)
{
    uint64_t distance = rdz_get_varint(in);
    if (distance == 0)
        in->failed = true;
    return distance < from ? from - distance : 0;
}

void rdz_put_record(rdz_writer *out, rdz_record_type type, unsigned extra,
                    const rdz_writer *content)
{
    if (content->failed)
        out->failed = true;
    size_t start = out->size;
    rdz_put_uint(out, RDZ_RECORD_MARK, MARK_SIZE);
    rdz_put_varint(out, TYPE_FIELD_SIZE + content->size);
    rdz_put_check(out, start, HEAD_CRC_SIZE);
    rdz_put_uint(out, ((unsigned)type << EXTRA_BITS) | extra, TYPE_FIELD_SIZE);
    rdz_put_bytes(out, content->data, content->size);
    rdz_put_check(out, start, RDZ_CRC_SIZE);
}

/* Reads a head, and returns the size of the body, or 0 if the head is not valid. */
static uint64_t get_head(rdz_reader *in)
{
    if (rdz_get_uint(in, MARK_SIZE) != RDZ_RECORD_MARK)
        return 0;
    uint64_t body_size = rdz_get_varint(in);
    if (!rdz_get_check(in, HEAD_CRC_SIZE))
        return 0;
    /* The upper limit keeps the size of the whole record within a size_t. */
    if (body_size < TYPE_FIELD_SIZE || body_size >= SIZE_MAX / 2)
        return 0;
    return body_size;
}

uint64_t rdz_record_size_for(size_t content_size)
{
    const uint64_t body_size = TYPE_FIELD_SIZE + (uint64_t)content_size;
    uint64_t size = MARK_SIZE + HEAD_CRC_SIZE + body_size + RDZ_CRC_SIZE;
    for (uint64_t rest = body_size; rest > 0; rest >>= VARINT_BITS)
        size++;
    return size;
}

uint64_t rdz_record_size(const uint8_t *head, size_t size)
{
    rdz_reader in = {.data = head, .size = size};
    uint64_t body_size = get_head(&in);
    if (body_size == 0)
        return 0;
    return in.position + body_size + RDZ_CRC_SIZE;
}

/* Fills in the record's type, extra and content from its bytes. False if they are not valid. */
static bool parse_record(rdz_record *record)
{
    rdz_reader in = {.data = record->bytes.data, .size = record->bytes.size};
    uint64_t body_size = get_head(&in);
    if (body_size == 0)
        return false;
    const uint8_t *body = rdz_get_bytes(&in, body_size);
    if (!rdz_get_check(&in, RDZ_CRC_SIZE))
        return false;
    record->content = (rdz_reader){.data = body, .size = (size_t)body_size};
    unsigned type_field = (unsigned)rdz_get_uint(&record->content, TYPE_FIELD_SIZE);
    record->type = type_field >> EXTRA_BITS;
    record->extra = type_field & EXTRA_MASK;
    return true;
}

/* Undoes what a zero byte does to the CRC's register. A step forward shifts the register right, and
 * XORs the polynomial in if a 1 fell out. The polynomial's high bit shows whether it did. */
static uint32_t undo_zero_byte(uint32_t crc)
{
    for (int bit = 0; bit < 8; bit++) {
        if (crc & CRC_HIGH_BIT)
            crc = ((crc ^ CRC_POLYNOMIAL) << 1) | 1;
        else
            crc <<= 1;
    }
    return crc;
}

/* Corrects one wrong byte in a record whose size is known. False if no such byte can be found.
 *
 * A CRC is linear. So the syndrome, which is the XOR of the computed and the stored CRC, depends
 * only on the error. For one wrong byte, it is what the register would hold after the error of that
 * byte and then a zero for each later byte. This function therefore runs the register backward from
 * the syndrome. Where its value fits into one byte, that byte is the error. If errors at two
 * offsets would both explain the syndrome, neither is trusted. */
static bool correct_body(ridgez_buffer *record)
{
    size_t covered = record->size - RDZ_CRC_SIZE;
    rdz_reader crc_field = {.data = record->data + covered, .size = RDZ_CRC_SIZE};
    uint32_t stored = (uint32_t)rdz_get_uint(&crc_field, RDZ_CRC_SIZE);
    uint32_t syndrome = (uint32_t)crc32_z(0, record->data, covered) ^ stored;

    unsigned explanations = 0;
    size_t offset = 0;
    uint8_t error = 0;
    /* An error in the stored CRC itself appears unchanged in the syndrome. */
    for (unsigned i = 0; i < RDZ_CRC_SIZE; i++) {
        uint32_t other_bytes = ~(UINT32_C(0xff) << 8 * i);
        if ((syndrome & other_bytes) == 0) {
            explanations++;
            offset = record->size - 1 - i;
            error = (uint8_t)(syndrome >> 8 * i);
        }
    }
    for (size_t after = covered; after > 0 && explanations < 2; after--) {
        syndrome = undo_zero_byte(syndrome);
        if (syndrome <= UINT8_MAX) {
            explanations++;
            offset = after - 1;
            error = (uint8_t)syndrome;
        }
    }
    if (explanations != 1)
        return false;
    record->data[offset] ^= error;
    return true;
}

/* The first bytes at a position, which are enough for any head. */
typedef struct {
    uint8_t bytes[RDZ_MAX_RECORD_HEAD];
    size_t size; /* less than the most only at the end of the extent */
} record_start;

/* One call of rdz_read_record or rdz_recover_record. */
typedef struct {
    const rdz_extent *file;
    uint64_t *budget;
    rdz_record *record;
    bool found; /* `record` is valid */
} record_search;

/* Reads the record as if the file had these first bytes. Finding none is no failure here. */
static ridgez_status try_start(record_search *search, const record_start *start,
                               bool may_correct_body)
{
    rdz_record *record = search->record;
    size_t size = (size_t)rdz_record_size(start->bytes, start->size);
    if (size == 0 || rdz_extent_available(search->file, record->position, size) < size)
        return RIDGEZ_OK;
    if (search->budget) {
        if (size > *search->budget)
            return RIDGEZ_OK;
        *search->budget -= size;
    }

    uint8_t *bytes = malloc(size);
    if (!bytes)
        return RIDGEZ_ERROR_MEMORY;
    record->bytes = (ridgez_buffer){bytes, size};
    ridgez_status status = rdz_extent_read(search->file, record->position, bytes, size);
    if (!status) {
        memcpy(bytes, start->bytes, start->size < size ? start->size : size);
        search->found = parse_record(record);
        if (!search->found && may_correct_body && correct_body(&record->bytes)) {
            search->found = parse_record(record);
            record->is_guessed = search->found;
        }
    }
    if (!search->found)
        ridgez_buffer_free(&record->bytes);
    return status;
}

/* Tries every error in each byte of the head. The head's CRC rules out nearly all of them without a
 * read, and the record's CRC rules out the rest. */
static ridgez_status correct_head(record_search *search, const record_start *start)
{
    size_t suspect_bytes = start->size;
    if (start->size > 0 && start->bytes[0] != RDZ_RECORD_MARK)
        suspect_bytes = MARK_SIZE;
    for (size_t i = 0; i < suspect_bytes; i++) {
        for (unsigned error = 1; error <= UINT8_MAX; error++) {
            record_start guess = *start;
            guess.bytes[i] ^= (uint8_t)error;
            ridgez_status status = try_start(search, &guess, false);
            if (status || search->found) {
                search->record->is_guessed = search->found;
                return status;
            }
        }
    }
    return RIDGEZ_OK;
}

static ridgez_status find_record(record_search *search, uint64_t position, bool may_correct)
{
    *search->record = (rdz_record){.position = position};
    record_start start;
    start.size = rdz_extent_available(search->file, position, sizeof start.bytes);
    ridgez_status status = rdz_extent_read(search->file, position, start.bytes, start.size);
    if (status)
        return status;
    if (may_correct && rdz_record_size(start.bytes, start.size) == 0)
        status = correct_head(search, &start);
    else
        status = try_start(search, &start, may_correct);
    if (status)
        return status;
    return search->found ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

ridgez_status rdz_read_record(const rdz_extent *file, uint64_t position, rdz_record *record)
{
    record_search search = {.file = file, .record = record};
    return find_record(&search, position, false);
}

/* The parity comes first, since what the CRC takes for one wrong byte may be worse damage. */
ridgez_status rdz_recover_record(const rdz_extent *file, uint64_t position, uint64_t *budget,
                                 rdz_record *record)
{
    record_search search = {.file = file, .record = record};
    search.budget = budget;
    *record = (rdz_record){.position = position};
    ridgez_status status = RIDGEZ_OK;
    if (rdz_extent_may_mend(file)) {
        status = find_record(&search, position, false);
        if (status == RIDGEZ_ERROR_DAMAGED || status == RIDGEZ_ERROR_IO)
            status = rdz_extent_mend(file, NULL);
    }
    if (!status && !search.found)
        status = find_record(&search, position, true);
    if (!status)
        record->corrected =
            record->is_guessed || rdz_extent_is_patched(file, position, record->bytes.size);
    return status;
}
