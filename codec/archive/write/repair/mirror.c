/* Merging two damaged copies of an archive, record by record.
 *
 * The merged file starts as a copy of ours, the writer's own archive. A record that is damaged
 * there and whole in theirs, the mirror, is taken from the mirror. But a record can span many
 * blocks of the disk, and each copy may have lost another of them. splice.c mends such a record. */
#include "codec/archive/write/repair/mirror.h"

#include "lib/sys/io.h"

#include <stdlib.h>
#include <string.h>

enum {
    COPY_BYTES = 4096, /* at a time */
    MAX_PROBES = 256,  /* entries that are looked for in what may be a mirror */
    LOOK_AHEAD = 256,  /* past damage; chance bytes hold a record's mark about this often */
    /* Crafted heads could each claim a record of the whole file. So, as in a scan, records are read
     * on a budget, which grows by this much for each byte that the merge has passed. */
    BUDGET_PER_BYTE = 16
};

enum {
    OURS,
    THEIRS,
    COPIES
};

/* ---- Telling mirrors. */

static ridgez_status holds_commit(const ridgez_archive *archive, const rdz_commit *commit,
                                  bool *holds)
{
    uint8_t bytes[RDZ_COMMIT_SIZE];
    ridgez_status status =
        rdz_extent_read_padded(&archive->file, commit->end - sizeof bytes, bytes, sizeof bytes);
    if (status)
        return status;
    rdz_commit found;
    bool is_commit = rdz_parse_commit(bytes, sizeof bytes, &found) == RIDGEZ_OK;
    *holds = is_commit && rdz_same_commit(&found, commit);
    return RIDGEZ_OK;
}

static ridgez_status share_record(const ridgez_archive *a, const ridgez_archive *b,
                                  uint64_t position, bool *shared)
{
    rdz_record first;
    rdz_record second = {0};
    ridgez_status status = rdz_read_record(&a->file, position, &first);
    if (!status)
        status = rdz_read_record(&b->file, position, &second);
    *shared = !status && first.bytes.size == second.bytes.size &&
              memcmp(first.bytes.data, second.bytes.data, first.bytes.size) == 0;
    ridgez_buffer_free(&first.bytes);
    ridgez_buffer_free(&second.bytes);
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

/* If one has lost its commits, it must at least be as long as the other's commit says. */
static bool end_alike(const ridgez_archive *a, const ridgez_archive *b)
{
    if (a->commit.end && b->commit.end)
        return rdz_same_commit(&a->commit, &b->commit);
    return a->commit.end == b->file.end || b->commit.end == a->file.end;
}

ridgez_status rdz_may_be_mirrors(const ridgez_archive *a, const ridgez_archive *b, bool *possible)
{
    *possible = false;
    if (!a->commit.end && !b->commit.end)
        return RIDGEZ_OK; /* nothing tells where the merged file would end */
    *possible = end_alike(a, b);

    const ridgez_archive *shorter = a->file.end < b->file.end ? a : b;
    const ridgez_archive *longer = shorter == a ? b : a;
    ridgez_status status = RIDGEZ_OK;
    if (!*possible && shorter->commit.end)
        status = holds_commit(longer, &shorter->commit, possible);
    const rdz_table *table = &shorter->table;
    size_t step = table->count / MAX_PROBES + 1;
    for (size_t i = 0; i < table->count && !status && !*possible; i += step)
        status = share_record(shorter, longer, table->entries[i].position, possible);
    return status;
}

/* ---- Merging them. */

typedef struct {
    rdz_task *task;
    const rdz_extent *copies[COPIES];
    int fd;       /* of the merged file */
    uint64_t end; /* of the part that is merged: up to the end of our last commit */
    uint64_t
        last_commit;  /* the position of that commit, or UINT64_MAX if neither copy reaches it */
    uint64_t budget;  /* the bytes of records that may still be read */
    bool after_whole; /* a whole record or commit ends at the present position */
} merging;

/* What lies at one position. */
typedef struct {
    enum {
        FOUND_DAMAGE,  /* neither copy, nor any mix of them, has a record or commit here */
        FOUND_WHOLE,   /* the merged file now has one */
        FOUND_CONFLICT /* the copies hold different things, so they are no mirrors */
    } kind;
    uint64_t size; /* of what is whole */
} finding;

static ridgez_status read_both(const merging *merge, uint64_t position, uint8_t *ours,
                               uint8_t *theirs, size_t size)
{
    ridgez_status status = rdz_extent_read_padded(merge->copies[OURS], position, ours, size);
    if (!status)
        status = rdz_extent_read_padded(merge->copies[THEIRS], position, theirs, size);
    return status;
}

static ridgez_status mend_pair(const merging *merge, const rdz_record_pair *pair, finding *found)
{
    bool ours_whole = rdz_record_crc_matches(pair->ours, pair->size);
    bool theirs_whole = rdz_record_crc_matches(pair->theirs, pair->size);
    if (ours_whole && theirs_whole && memcmp(pair->ours, pair->theirs, pair->size) != 0) {
        found->kind = FOUND_CONFLICT;
        return RIDGEZ_OK;
    }
    if (!ours_whole && !theirs_whole && !rdz_splice_record(pair))
        return RIDGEZ_OK;
    *found = (finding){FOUND_WHOLE, pair->size};
    if (ours_whole)
        return RIDGEZ_OK;
    const uint8_t *whole = theirs_whole ? pair->theirs : pair->mended;
    return rdz_write_at(merge->fd, pair->position, whole, pair->size);
}

/* Tries for a record of this size. It leaves the finding alone if there is none. */
static ridgez_status mend_record(merging *merge, uint64_t position, uint64_t size, finding *found)
{
    const size_t buffers = COPIES + 1;
    if (size > merge->end - position || size > merge->budget || size > SIZE_MAX / buffers)
        return RIDGEZ_OK;
    merge->budget -= size;
    uint8_t *room = malloc(buffers * (size_t)size);
    if (!room)
        return RIDGEZ_ERROR_MEMORY;
    rdz_record_pair pair = {.position = position,
                            .size = (size_t)size,
                            .ours = room,
                            .theirs = room + size,
                            .mended = room + COPIES * size};
    ridgez_status status = read_both(merge, position, room, room + size, pair.size);
    if (!status)
        status = mend_pair(merge, &pair, found);
    free(room);
    return status;
}

/* A record's head tells its size, and the head too may begin in one copy and go on in the other. So
 * this tries the size that each such mix gives, starting with the two heads as they are. */
static ridgez_status mend_any_record(merging *merge, uint64_t position,
                                     uint8_t heads[COPIES][RDZ_COMMIT_SIZE], finding *found)
{
    uint64_t last_size = 0;
    for (unsigned split = 0; split < RDZ_MAX_RECORD_HEAD; split++) {
        for (int copy = OURS; copy < COPIES; copy++) {
            uint8_t head[RDZ_MAX_RECORD_HEAD];
            memcpy(head, heads[copy], sizeof head);
            memcpy(head, heads[copy == OURS ? THEIRS : OURS], split);
            uint64_t size = rdz_record_size(head, sizeof head);
            if (!size || size == last_size)
                continue;
            last_size = size;
            /* A true head whose record runs into our last commit shows that the two archives began
             * alike, and that different things have been added to them since. */
            if (merge->after_whole && !split && position + size > merge->last_commit) {
                found->kind = FOUND_CONFLICT;
                return RIDGEZ_OK;
            }
            ridgez_status status = mend_record(merge, position, size, found);
            if (status || found->kind != FOUND_DAMAGE)
                return status;
        }
    }
    return RIDGEZ_OK;
}

static ridgez_status mend_position(merging *merge, uint64_t position, finding *found)
{
    *found = (finding){FOUND_DAMAGE, 0};
    uint8_t heads[COPIES][RDZ_COMMIT_SIZE];
    ridgez_status status = read_both(merge, position, heads[OURS], heads[THEIRS], RDZ_COMMIT_SIZE);
    if (status)
        return status;
    /* A commit names its own end, except that the file starts with a copy of the last one. */
    uint64_t commit_end = position ? position + RDZ_COMMIT_SIZE : merge->end;
    for (int copy = OURS; copy < COPIES; copy++) {
        rdz_commit commit;
        bool is_commit = rdz_parse_commit(heads[copy], RDZ_COMMIT_SIZE, &commit) == RIDGEZ_OK;
        if (is_commit && commit.end == commit_end) {
            *found = (finding){FOUND_WHOLE, RDZ_COMMIT_SIZE};
            return rdz_write_at(merge->fd, position, heads[copy], RDZ_COMMIT_SIZE);
        }
    }
    return mend_any_record(merge, position, heads, found);
}

static bool may_begin_here(const uint8_t *bytes)
{
    return *bytes == RDZ_RECORD_MARK || ridgez_is_archive(bytes, RDZ_COMMIT_SIZE);
}

/* Gives the distance to the next byte at which a record or a commit may begin in either copy. */
static ridgez_status measure_damage(const merging *merge, uint64_t position, uint64_t *distance)
{
    uint8_t ours[LOOK_AHEAD + RDZ_COMMIT_SIZE];
    uint8_t theirs[sizeof ours];
    ridgez_status status = read_both(merge, position, ours, theirs, sizeof ours);
    if (status)
        return status;
    size_t next = 1;
    while (next < LOOK_AHEAD && !may_begin_here(ours + next) && !may_begin_here(theirs + next))
        next++;
    *distance = next;
    return RIDGEZ_OK;
}

static ridgez_status copy_ours(const merging *merge)
{
    const rdz_extent *ours = merge->copies[OURS];
    uint8_t bytes[COPY_BYTES];
    ridgez_status status = RIDGEZ_OK;
    for (uint64_t done = 0; done < ours->end && !status; done += sizeof bytes) {
        size_t size = rdz_extent_available(ours, done, sizeof bytes);
        status = rdz_extent_read(ours, done, bytes, size);
        if (!status)
            status = rdz_write_at(merge->fd, done, bytes, size);
        if (!status)
            status = rdz_task_advance(merge->task, 0);
    }
    return status;
}

static ridgez_status mend_all(merging *merge, bool *are_mirrors)
{
    uint64_t position = 0;
    while (position < merge->end) {
        finding found;
        ridgez_status status = mend_position(merge, position, &found);
        if (status || found.kind == FOUND_CONFLICT)
            return status;
        merge->after_whole = found.kind == FOUND_WHOLE;
        uint64_t step = found.size;
        if (found.kind == FOUND_DAMAGE)
            status = measure_damage(merge, position, &step);
        if (!status)
            status = rdz_task_advance(merge->task, step);
        if (status)
            return status;
        merge->budget += BUDGET_PER_BYTE * step;
        position += step;
    }
    *are_mirrors = true;
    return RIDGEZ_OK;
}

ridgez_status rdz_merge_mirrors(rdz_task *task, const ridgez_archive *archive,
                                const ridgez_archive *mirror, int fd, bool *are_mirrors)
{
    *are_mirrors = false;
    merging merge = {.task = task, .copies = {&archive->file, &mirror->file}, .fd = fd};
    merge.end = archive->commit.end ? archive->commit.end : mirror->commit.end;
    merge.last_commit = merge.end - RDZ_COMMIT_SIZE;
    uint64_t longer = archive->file.end > mirror->file.end ? archive->file.end : mirror->file.end;
    if (merge.end > longer) { /* both copies are cut short */
        merge.end = longer;
        merge.last_commit = UINT64_MAX;
    }
    merge.budget = merge.end;
    ridgez_status status = rdz_task_stage(task, "merging the copies", merge.end);
    if (!status)
        status = copy_ours(&merge);
    if (!status)
        status = mend_all(&merge, are_mirrors);
    return status;
}
