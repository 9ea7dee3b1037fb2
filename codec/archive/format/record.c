/* Writing and reading records, and correcting one wrong byte in them. */
#include "codec/archive/format/record.h"

#include "lib/base/checksum.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    HEAD_CHECK_SIZE = 2,
    TYPE_SIZE = 2, /* of the field that holds the type and `extra` */
    EXTRA_BITS = 12
};

#define CRC_POLYNOMIAL UINT32_C(0xedb88320) /* of zlib's CRC-32, lowest power in the high bit */

void rdz_put_check(rdz_writer *out, size_t start, unsigned size)
{
    if (!out->failed)
        rdz_put_uint(out, crc32_z(0, out->data + start, out->size - start), size);
}

bool rdz_get_check(rdz_reader *in, unsigned size)
{
    uint64_t crc = crc32_z(0, in->data, in->position) & ((UINT64_C(1) << 8 * size) - 1);
    return rdz_checksum_matches(crc, rdz_get_uint(in, size)) && !in->failed;
}

void rdz_put_record(rdz_writer *out, rdz_record_type type, unsigned extra,
                    const rdz_writer *content)
{
    size_t start = out->size;
    out->failed = out->failed || content->failed;
    rdz_put_uint(out, RDZ_RECORD_MARK, 1);
    rdz_put_varint(out, TYPE_SIZE + content->size);
    rdz_put_check(out, start, HEAD_CHECK_SIZE);
    rdz_put_uint(out, (unsigned)type << EXTRA_BITS | extra, TYPE_SIZE);
    rdz_put_bytes(out, content->data, content->size);
    rdz_put_check(out, start, RDZ_CRC_SIZE);
}

/* Leaves `in` after the head, and gives the size of the body, or 0 if the head is damaged. */
static uint64_t get_head(rdz_reader *in)
{
    if (rdz_get_uint(in, 1) != RDZ_RECORD_MARK)
        return 0;
    uint64_t size = rdz_get_varint(in);
    bool valid = rdz_get_check(in, HEAD_CHECK_SIZE) && size >= TYPE_SIZE && size < SIZE_MAX / 2;
    return valid ? size : 0;
}

uint64_t rdz_record_size(const uint8_t *head, size_t size)
{
    rdz_reader in = {.data = head, .size = size};
    uint64_t body = get_head(&in);
    return body ? in.position + body + RDZ_CRC_SIZE : 0;
}

uint64_t rdz_get_distance(rdz_reader *in, const rdz_record *record)
{
    uint64_t distance = rdz_get_varint(in);
    in->failed = in->failed || distance == 0;
    /* Bytes lost from the file can make it point before the start. No record lies at 0. */
    return distance < record->position ? record->position - distance : 0;
}

static bool parse(rdz_record *record)
{
    rdz_reader in = {.data = record->bytes.data, .size = record->bytes.size};
    uint64_t size = get_head(&in);
    const uint8_t *body = rdz_get_bytes(&in, size);
    if (!size || !rdz_get_check(&in, RDZ_CRC_SIZE))
        return false;
    record->content = (rdz_reader){.data = body, .size = (size_t)size};
    unsigned field = (unsigned)rdz_get_uint(&record->content, TYPE_SIZE);
    record->type = field >> EXTRA_BITS;
    record->extra = field % (1U << EXTRA_BITS);
    return true;
}

/* Undoes what a zero byte does to the CRC's register. */
static uint32_t step_back(uint32_t crc)
{
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 31 ? (crc ^ CRC_POLYNOMIAL) << 1 | 1 : crc << 1;
    return crc;
}

/* A CRC is linear, so the XOR of the computed and the stored one, the syndrome, depends on the
 * error alone. For one wrong byte it is what the register holds after that byte's error and a zero
 * for each later byte. So run the register backwards: where it shrinks to a byte, that byte is the
 * error. If two places explain the syndrome, neither is trusted. */
static bool correct_body(ridgez_buffer *record)
{
    size_t covered = record->size - RDZ_CRC_SIZE, found = 0, place = 0;
    rdz_reader stored = {.data = record->data + covered, .size = RDZ_CRC_SIZE};
    uint32_t syndrome =
        (uint32_t)(crc32_z(0, record->data, covered) ^ rdz_get_uint(&stored, RDZ_CRC_SIZE));
    uint8_t error = 0;
    for (unsigned i = 0; i < RDZ_CRC_SIZE; i++) { /* the stored CRC may be what is wrong */
        if (!(syndrome & ~(UINT32_C(0xff) << 8 * i))) {
            found++;
            place = record->size - 1 - i;
            error = (uint8_t)(syndrome >> 8 * i);
        }
    }
    for (size_t i = covered; i-- > 0 && found < 2;) {
        syndrome = step_back(syndrome);
        if (syndrome <= UINT8_MAX) {
            found++;
            place = i;
            error = (uint8_t)syndrome;
        }
    }
    if (found == 1)
        record->data[place] ^= error;
    return found == 1;
}

/* The first bytes of what may be a record. */
typedef struct {
    uint8_t bytes[RDZ_MAX_RECORD_HEAD];
    size_t size;
    uint64_t room; /* from its start to the end of the file */
} record_head;

static ridgez_status read_head(const rdz_extent *file, uint64_t position, record_head *head)
{
    head->room = position < file->end ? file->end - position : 0;
    head->size = head->room < sizeof head->bytes ? (size_t)head->room : sizeof head->bytes;
    return rdz_extent_read(file, position, head->bytes, head->size);
}

/* Reads the record as if the file had this head. */
static ridgez_status read_body(const rdz_extent *file, const record_head *head, bool may_correct,
                               uint64_t *credit, rdz_record *record)
{
    uint64_t size = rdz_record_size(head->bytes, head->size);
    if (!size || size > head->room || (credit && size > *credit))
        return RIDGEZ_ERROR_DAMAGED;
    if (credit)
        *credit -= size;
    ridgez_buffer *bytes = &record->bytes;
    *bytes = (ridgez_buffer){malloc((size_t)size), (size_t)size};
    ridgez_status status = bytes->data
                               ? rdz_extent_read(file, record->position, bytes->data, bytes->size)
                               : RIDGEZ_ERROR_MEMORY;
    if (!status) {
        memcpy(bytes->data, head->bytes, head->size < bytes->size ? head->size : bytes->size);
        if (parse(record))
            return RIDGEZ_OK;
        record->corrected = may_correct && correct_body(bytes) && parse(record);
        status = record->corrected ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
    }
    if (status)
        ridgez_buffer_free(bytes);
    return status;
}

/* The head tells where the CRC lies, so the CRC cannot find an error in it. But a head is short:
 * try every value of each byte. Its own check rules out nearly all, and the CRC the rest. */
static ridgez_status correct_head(const rdz_extent *file, const record_head *head, uint64_t *credit,
                                  rdz_record *record)
{
    size_t suspects = head->size && head->bytes[0] != RDZ_RECORD_MARK ? 1 : head->size;
    for (size_t i = 0; i < suspects; i++) {
        for (unsigned error = 1; error <= UINT8_MAX; error++) {
            record_head guess = *head;
            guess.bytes[i] ^= (uint8_t)error;
            ridgez_status status = read_body(file, &guess, false, credit, record);
            record->corrected = !status;
            if (status != RIDGEZ_ERROR_DAMAGED)
                return status;
        }
    }
    return RIDGEZ_ERROR_DAMAGED;
}

ridgez_status rdz_read_record(const rdz_extent *file, uint64_t position, rdz_record *record)
{
    *record = (rdz_record){.position = position};
    record_head head;
    ridgez_status status = read_head(file, position, &head);
    return status ? status : read_body(file, &head, false, NULL, record);
}

ridgez_status rdz_recover_record(const rdz_extent *file, uint64_t position, uint64_t *credit,
                                 rdz_record *record)
{
    *record = (rdz_record){.position = position};
    record_head head;
    ridgez_status status = read_head(file, position, &head);
    if (status)
        return status;
    return rdz_record_size(head.bytes, head.size) ? read_body(file, &head, true, credit, record)
                                                  : correct_head(file, &head, credit, record);
}
