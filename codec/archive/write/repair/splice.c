/* Searching for the mix of two damaged copies of a record that has the right CRC. */
#include "codec/archive/write/repair/mirror.h"

#include "codec/archive/format/record.h"

#include <string.h>
#include <zlib.h>

enum {
    /* Disks lose data in units of these sizes. */
    DISK_BLOCK = 4096,
    DISK_SECTOR = 512,
    MAX_GAP = 16, /* differing bytes that lie closer than this belong to one stretch */
    MAX_STRETCHES = 20
};

typedef struct {
    size_t start, end;
} stretch;

/* The XOR of a record's computed and stored CRCs, which is 0 if it is whole. */
static uint32_t syndrome(const uint8_t *record, size_t size)
{
    size_t covered = size - RDZ_CRC_SIZE;
    rdz_reader stored = {.data = record + covered, .size = RDZ_CRC_SIZE};
    return (uint32_t)(crc32_z(0, record, covered) ^ rdz_get_uint(&stored, RDZ_CRC_SIZE));
}

bool rdz_record_crc_matches(const uint8_t *record, size_t size)
{
    return syndrome(record, size) == 0;
}

/* A block that could not be read is usually replaced by zeros. That needs no search. */
static bool fill_zeros(const rdz_record_pair *pair)
{
    for (size_t i = 0; i < pair->size; i++)
        pair->mended[i] = pair->ours[i] ? pair->ours[i] : pair->theirs[i];
    return rdz_record_crc_matches(pair->mended, pair->size);
}

/* No stretch crosses a multiple of `unit` in the file, since one copy's damage may end there and
 * the other's begin. */
static bool extends_stretch(const rdz_record_pair *pair, unsigned unit, stretch last, size_t offset)
{
    bool same_unit = (pair->position + offset) / unit == (pair->position + last.start) / unit;
    return same_unit && offset - last.end < MAX_GAP;
}

/* Returns how many stretches there are, or 0 if they are too many. */
static unsigned find_stretches(const rdz_record_pair *pair, unsigned unit,
                               stretch stretches[MAX_STRETCHES])
{
    unsigned count = 0;
    for (size_t i = 0; i < pair->size; i++) {
        if (pair->ours[i] == pair->theirs[i])
            continue;
        if (count && extends_stretch(pair, unit, stretches[count - 1], i))
            stretches[count - 1].end = i + 1;
        else if (count < MAX_STRETCHES)
            stretches[count++] = (stretch){i, i + 1};
        else
            return 0;
    }
    return count;
}

static void take_stretch(const rdz_record_pair *pair, const uint8_t *copy, stretch taken)
{
    memcpy(pair->mended + taken.start, copy + taken.start, taken.end - taken.start);
}

static bool splice_stretches(const rdz_record_pair *pair, unsigned unit)
{
    stretch stretches[MAX_STRETCHES];
    unsigned count = find_stretches(pair, unit, stretches);
    memcpy(pair->mended, pair->ours, pair->size);
    uint32_t remainder = syndrome(pair->mended, pair->size);

    /* Taking a stretch from theirs changes the syndrome by the same XOR, whichever other stretches
     * are taken. */
    uint32_t changes[MAX_STRETCHES];
    for (unsigned i = 0; i < count; i++) {
        take_stretch(pair, pair->theirs, stretches[i]);
        changes[i] = remainder ^ syndrome(pair->mended, pair->size);
        take_stretch(pair, pair->ours, stretches[i]);
    }

    /* A Gray code goes through all choices, and switches one stretch at each step. */
    uint32_t from_theirs = 0; /* a bit for each stretch */
    uint32_t choices = UINT32_C(1) << count;
    for (uint32_t step = 1; remainder && step < choices; step++) {
        int switched = __builtin_ctz(step);
        from_theirs ^= UINT32_C(1) << switched;
        remainder ^= changes[switched];
    }
    for (unsigned i = 0; i < count; i++)
        if (from_theirs & (UINT32_C(1) << i))
            take_stretch(pair, pair->theirs, stretches[i]);
    return remainder == 0;
}

bool rdz_splice_record(const rdz_record_pair *pair)
{
    if (fill_zeros(pair))
        return true;
    if (splice_stretches(pair, DISK_BLOCK))
        return true;
    return splice_stretches(pair, DISK_SECTOR);
}
