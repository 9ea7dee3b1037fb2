/* Merging two damaged copies of an archive, record by record.
 *
 * A record that is whole in either copy is taken from there. But a record can span many blocks of
 * the disk, and each copy may have lost another of them. The two then differ in a few stretches,
 * each of which is right in one copy, and the record's CRC tells which. */
#include "codec/archive/write/mirror.h"

#include "lib/sys/io.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    WINDOW_SIZE = 4096,
    MAX_PROBES = 256, /* entries that are looked for in what may be a mirror */
    DISK_BLOCK = 4096,
    DISK_SECTOR = 512,
    /* Differing bytes that lie this close belong to one stretch. */
    MAX_GAP = 16,
    /* Every choice of copies for the stretches is tried. With 2^20 choices, a wrong one passes a
     * 32-bit CRC once in 4096 times, and the entry's own checksums then still refuse it. */
    MAX_STRETCHES = 20,
    /* As in a scan, records are read on a credit, so that crafted heads cannot cost much time. */
    CREDIT_PER_BYTE = 16
};

typedef struct {
    rdz_task *task;
    rdz_extent copies[2]; /* the archive, and its mirror */
    rdz_extent merged;    /* up to the end of the archive's last commit */
    uint64_t last_commit; /* the position of that, or UINT64_MAX if neither copy reaches it */
    uint64_t credit;
    bool in_step; /* something whole ends where the next record is looked for */
} merging;

/* What a truncated copy lacks reads as zeros. */
static ridgez_status read_padded(const rdz_extent *file, uint64_t position, uint8_t *data,
                                 size_t size)
{
    uint64_t left = position < file->end ? file->end - position : 0;
    size_t present = left < size ? (size_t)left : size;
    memset(data + present, 0, size - present);
    return rdz_read_at(file->fd, position, data, present);
}

static ridgez_status read_both(const merging *run, uint64_t position, uint8_t *ours,
                               uint8_t *theirs, size_t size)
{
    ridgez_status status = read_padded(&run->copies[0], position, ours, size);
    return status ? status : read_padded(&run->copies[1], position, theirs, size);
}

static ridgez_status holds_commit(const ridgez_archive *archive, const rdz_commit *commit,
                                  bool *holds)
{
    uint8_t bytes[RDZ_COMMIT_SIZE];
    rdz_commit found;
    ridgez_status status =
        read_padded(&archive->file, commit->end - sizeof bytes, bytes, sizeof bytes);
    *holds = !status && !rdz_parse_commit(bytes, sizeof bytes, &found) &&
             rdz_same_commit(&found, commit);
    return status;
}

static ridgez_status holds_record(const ridgez_archive *archive, const ridgez_archive *other,
                                  uint64_t position, bool *holds)
{
    rdz_record ours, theirs = {0};
    ridgez_status status = rdz_read_record(&archive->file, position, &ours);
    if (!status)
        status = rdz_read_record(&other->file, position, &theirs);
    *holds = !status && ours.bytes.size == theirs.bytes.size &&
             memcmp(ours.bytes.data, theirs.bytes.data, ours.bytes.size) == 0;
    ridgez_buffer_free(&ours.bytes);
    ridgez_buffer_free(&theirs.bytes);
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

ridgez_status rdz_may_be_mirrors(const ridgez_archive *a, const ridgez_archive *b, bool *possible)
{
    const ridgez_archive *shorter = a->file.end < b->file.end ? a : b;
    const ridgez_archive *longer = shorter == a ? b : a;
    const rdz_commit *commit = &shorter->commit;
    *possible = false;
    ridgez_status status = RIDGEZ_OK;
    if (a->commit.end && b->commit.end)
        *possible = rdz_same_commit(&a->commit, &b->commit);
    else if (a->commit.end || b->commit.end)
        *possible = a->commit.end == b->file.end || b->commit.end == a->file.end;
    else
        return RIDGEZ_OK; /* nothing tells where the merged file would end */
    if (!*possible && commit->end)
        status = holds_commit(longer, commit, possible);
    const rdz_table *table = &shorter->table;
    size_t step = table->count / MAX_PROBES + 1;
    for (size_t i = 0; i < table->count && !status && !*possible; i += step)
        status = holds_record(shorter, longer, table->entries[i].position, possible);
    return status;
}

/* The XOR of a record's computed and stored CRCs, which is 0 if it is whole. */
static uint32_t syndrome(const uint8_t *record, size_t size)
{
    size_t covered = size - RDZ_CRC_SIZE;
    rdz_reader stored = {.data = record + covered, .size = RDZ_CRC_SIZE};
    return (uint32_t)(crc32_z(0, record, covered) ^ rdz_get_uint(&stored, RDZ_CRC_SIZE));
}

/* One record in both copies, and room for the mended one. */
typedef struct {
    uint64_t position;
    size_t size;
    uint8_t *ours, *theirs, *mended;
} record_pair;

/* A block that could not be read is usually replaced by zeros. */
static bool fill_zeros(const record_pair *pair)
{
    for (size_t i = 0; i < pair->size; i++)
        pair->mended[i] = pair->ours[i] ? pair->ours[i] : pair->theirs[i];
    return syndrome(pair->mended, pair->size) == 0;
}

typedef struct {
    size_t start, end;
} stretch;

/* No stretch crosses a multiple of `unit` in the file, since one copy's damage may end there and
 * the other's begin. Gives their number, or 0 if they are too many. */
static unsigned find_stretches(const record_pair *pair, unsigned unit, stretch *stretches)
{
    unsigned count = 0;
    for (size_t i = 0; i < pair->size; i++) {
        if (pair->ours[i] == pair->theirs[i])
            continue;
        stretch *last = count ? &stretches[count - 1] : NULL;
        if (last && i - last->end < MAX_GAP &&
            (pair->position + i) / unit == (pair->position + last->start) / unit)
            last->end = i + 1;
        else if (count == MAX_STRETCHES)
            return 0;
        else
            stretches[count++] = (stretch){i, i + 1};
    }
    return count;
}

static void take_stretch(const record_pair *pair, const uint8_t *copy, stretch taken)
{
    memcpy(pair->mended + taken.start, copy + taken.start, taken.end - taken.start);
}

/* A CRC is linear: taking a stretch from the mirror changes the syndrome by the same XOR, whichever
 * other stretches are taken. So a Gray code goes through all choices at one XOR each. */
static bool splice_stretches(const record_pair *pair, unsigned unit)
{
    stretch stretches[MAX_STRETCHES];
    uint32_t changes[MAX_STRETCHES];
    unsigned count = find_stretches(pair, unit, stretches);
    memcpy(pair->mended, pair->ours, pair->size);
    uint32_t left = syndrome(pair->mended, pair->size), taken = 0;
    for (unsigned i = 0; i < count; i++) {
        take_stretch(pair, pair->theirs, stretches[i]);
        changes[i] = left ^ syndrome(pair->mended, pair->size);
        take_stretch(pair, pair->ours, stretches[i]);
    }
    for (uint32_t step = 1; left && step < UINT32_C(1) << count; step++) {
        int switched = __builtin_ctz(step);
        taken ^= UINT32_C(1) << switched;
        left ^= changes[switched];
    }
    for (unsigned i = 0; i < count; i++)
        if (taken >> i & 1)
            take_stretch(pair, pair->theirs, stretches[i]);
    return left == 0;
}

static ridgez_status mend_pair(const merging *run, const record_pair *pair)
{
    bool ours_whole = syndrome(pair->ours, pair->size) == 0;
    bool theirs_whole = syndrome(pair->theirs, pair->size) == 0;
    if (ours_whole && theirs_whole && memcmp(pair->ours, pair->theirs, pair->size) != 0)
        return RIDGEZ_ERROR_FORMAT;
    if (ours_whole)
        return RIDGEZ_OK;
    if (theirs_whole)
        return rdz_write_at(run->merged.fd, pair->position, pair->theirs, pair->size);
    if (fill_zeros(pair) || splice_stretches(pair, DISK_BLOCK) ||
        splice_stretches(pair, DISK_SECTOR))
        return rdz_write_at(run->merged.fd, pair->position, pair->mended, pair->size);
    return RIDGEZ_ERROR_DAMAGED;
}

static ridgez_status mend_record(merging *run, uint64_t position, uint64_t size)
{
    if (size > run->merged.end - position || size > run->credit || size > SIZE_MAX / 3)
        return RIDGEZ_ERROR_DAMAGED;
    run->credit -= size;
    uint8_t *room = malloc(3 * (size_t)size);
    if (!room)
        return RIDGEZ_ERROR_MEMORY;
    record_pair pair = {position, (size_t)size, room, room + size, room + 2 * size};
    ridgez_status status = read_both(run, position, pair.ours, pair.theirs, pair.size);
    if (!status)
        status = mend_pair(run, &pair);
    free(room);
    return status;
}

/* Whether either copy has, at these bytes, a commit that ends at `end`. If so it is written. */
static bool mend_commit(const merging *run, uint64_t position, uint64_t end,
                        uint8_t heads[2][RDZ_COMMIT_SIZE], ridgez_status *status)
{
    for (int copy = 0; copy < 2; copy++) {
        rdz_commit commit;
        if (!rdz_parse_commit(heads[copy], RDZ_COMMIT_SIZE, &commit) && commit.end == end) {
            *status = rdz_write_at(run->merged.fd, position, heads[copy], RDZ_COMMIT_SIZE);
            return true;
        }
    }
    return false;
}

/* Gives the size of the commit or record at the position. Damaged if it cannot be mended. */
static ridgez_status mend_next(merging *run, uint64_t position, uint64_t *size)
{
    uint8_t heads[2][RDZ_COMMIT_SIZE];
    ridgez_status status = read_both(run, position, heads[0], heads[1], RDZ_COMMIT_SIZE);
    uint64_t commit_end = position ? position + RDZ_COMMIT_SIZE : run->merged.end;
    *size = RDZ_COMMIT_SIZE;
    if (status || mend_commit(run, position, commit_end, heads, &status))
        return status;
    /* The head tells the size, and it too may begin in one copy and go on in the other. */
    uint64_t tried = 0;
    for (unsigned split = 0; split < RDZ_MAX_RECORD_HEAD; split++) {
        for (int copy = 0; copy < 2; copy++) {
            uint8_t head[RDZ_MAX_RECORD_HEAD];
            memcpy(head, heads[copy], sizeof head);
            memcpy(head, heads[!copy], split);
            *size = rdz_record_size(head, sizeof head);
            if (!*size || *size == tried)
                continue;
            /* The two began alike, and different things were added to them since. */
            if (run->in_step && !split && position + *size > run->last_commit)
                return RIDGEZ_ERROR_FORMAT;
            tried = *size;
            status = mend_record(run, position, *size);
            if (status != RIDGEZ_ERROR_DAMAGED)
                return status;
        }
    }
    return RIDGEZ_ERROR_DAMAGED;
}

static bool may_begin(const uint8_t *bytes)
{
    return *bytes == RDZ_RECORD_MARK || ridgez_is_archive(bytes, RDZ_COMMIT_SIZE);
}

/* Gives the distance to the next byte at which a record or a commit may begin in either copy. */
static ridgez_status skip_damage(const merging *run, uint64_t position, uint64_t *distance)
{
    enum {
        LOOK_AHEAD = 256 /* chance bytes hold a record's mark about this often */
    };
    uint8_t ours[LOOK_AHEAD + RDZ_COMMIT_SIZE], theirs[sizeof ours];
    ridgez_status status = read_both(run, position, ours, theirs, sizeof ours);
    size_t next = 1;
    while (!status && next < LOOK_AHEAD && !may_begin(ours + next) && !may_begin(theirs + next))
        next++;
    *distance = next;
    return status;
}

static ridgez_status copy_file(const merging *run)
{
    const rdz_extent *from = &run->copies[0];
    uint8_t window[WINDOW_SIZE];
    ridgez_status status = RIDGEZ_OK;
    for (uint64_t done = 0; done < from->end && !status; done += sizeof window) {
        size_t size = from->end - done < sizeof window ? (size_t)(from->end - done) : sizeof window;
        status = rdz_read_at(from->fd, done, window, size);
        if (!status)
            status = rdz_write_at(run->merged.fd, done, window, size);
        if (!status)
            status = rdz_task_advance(run->task, 0);
    }
    return status;
}

ridgez_status rdz_merge_mirrors(rdz_task *task, const ridgez_archive *archive,
                                const ridgez_archive *mirror, int fd)
{
    uint64_t longer = archive->file.end > mirror->file.end ? archive->file.end : mirror->file.end;
    uint64_t end = archive->commit.end ? archive->commit.end : mirror->commit.end;
    uint64_t last_commit = end > longer ? UINT64_MAX : end - RDZ_COMMIT_SIZE;
    if (end > longer)
        end = longer;
    merging run = {task, {archive->file, mirror->file}, {fd, end}, last_commit, end, false};
    ridgez_status status = rdz_task_stage(task, "merging the copies", end);
    if (!status)
        status = copy_file(&run);
    for (uint64_t position = 0, size = 0; position < end && !status; position += size) {
        status = mend_next(&run, position, &size);
        run.in_step = !status;
        if (status == RIDGEZ_ERROR_DAMAGED)
            status = skip_damage(&run, position, &size);
        if (!status)
            status = rdz_task_advance(task, size);
        run.credit += CREDIT_PER_BYTE * size;
    }
    return status;
}
